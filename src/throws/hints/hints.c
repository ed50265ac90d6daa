#include "throws/hints/parts.h"

static bool is_replaced(void *context, symbol_id symbol)
{
    const struct hinted_program *code = context;
    const struct model *model = model_find(code->library, code->linkage, symbol);
    return model && !model_uses_body(model);
}

static bool is_run(const struct reach *reach, definition_id function)
{
    const struct program *program = reach->targets.program;
    return function == program->main || reach->is_reached[definition_symbol(program->linkage, function)];
}

void search_hints_find(struct search_hints *hints, struct throws_answers *answers,
                       const struct program *program)
{
    struct hinted_program code = {program, answers->linkage, answers->library, NULL, {0}};
    struct reach reach;
    reach_compute(&reach, program, LIMIT_CONSTRUCTION_DEPTH, is_replaced, &code);
    /* A budget that runs out here costs no finding its precision, so the report does not list it. */
    struct monitor monitor = {.linkage = code.linkage};
    code.input = input_analysis_new(&reach, code.library, &monitor);

    id_vec functions = {0};
    program_functions(program, &functions);
    VEC_EACH (function, &functions)
        if (is_run(&reach, *function) && input_follows(code.input, *function))
            vec_push(&code.functions, *function);
    vec_free(&functions);

    hints_find_entries(hints, &code);
    hints_find_words(&hints->words, &code, &answers->findings);

    vec_free(&code.functions);
    input_analysis_free(code.input);
    monitor_free(&monitor);
    reach_free(&reach);
    linkage_release_pages(code.linkage);
}

static void dump_names(FILE *stream, const char *kind, const struct names *names)
{
    VEC_EACH (text, &names->texts) {
        g_autofree char *escaped = g_strescape(*text, NULL);
        fprintf(stream, "  %s \"%s\"\n", kind, escaped);
    }
}

void search_hints_dump(struct throws_answers *answers, const struct program_set *programs)
{
    VEC_EACH (program, &programs->programs) {
        FILE *stream = program->main == NO_ID ? NULL : monitor_dump(answers->monitor, "hints", program->main);
        if (!stream)
            continue;
        struct search_hints hints = {0};
        search_hints_find(&hints, answers, program);
        fputs(hints.reads_arguments ? "  reads arguments\n" : "", stream);
        fputs(hints.reads_standard_input ? "  reads standard input\n" : "", stream);
        fputs(hints.opens_arguments ? "  opens arguments\n" : "", stream);
        dump_names(stream, "variable", &hints.variables);
        dump_names(stream, "file", &hints.files);
        dump_names(stream, "word", &hints.words);
        search_hints_free(&hints);
    }
}
