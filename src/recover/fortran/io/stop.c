/* STOP, ERROR STOP and PAUSE. */
#include "recover/fortran/io/io.h"

#include <string.h>

static const struct stop {
    const char *callee;
    enum keyword keyword;
    uint32_t code_arguments; /* a number, or an address and a length; any that follows is QUIET= */
} STOPS[] = {
    {"_gfortran_stop_numeric", KEYWORD_STOP, 1},
    {"_gfortran_stop_string", KEYWORD_STOP, 2},
    {"_gfortran_error_stop_numeric", KEYWORD_ERROR_STOP, 1},
    {"_gfortran_error_stop_string", KEYWORD_ERROR_STOP, 2},
    {"_gfortran_pause_numeric", KEYWORD_PAUSE, 1},
    {"_gfortran_pause_string", KEYWORD_PAUSE, 2},
};

/* NULL if there is none. */
static struct expr *stop_code(struct fortran *f, const struct stop *stop, struct expr *const *arguments)
{
    if (stop->code_arguments == 1)
        return raise_index(f, arguments[0]);
    return expr_is_integer(arguments[0], 0) ? NULL : fortran_referent(f, arguments[0], arguments[1]);
}

void io_raise_stop(struct fortran *f, struct statement *statement)
{
    if (statement->kind != STATEMENT_CALL)
        return;
    struct expr *call = statement->value;
    const char *callee = expr_callee(call);
    for (const struct stop *stop = STOPS; stop < STOPS + G_N_ELEMENTS(STOPS); stop++) {
        if (strcmp(callee, stop->callee) != 0 || call->count <= stop->code_arguments)
            continue;
        if (call->count > stop->code_arguments + 1 &&
            !expr_is_integer(call->operands[stop->code_arguments + 1], 0))
            routine_refuse(&f->routine, "%s with QUIET=", fortran_keyword_spelling(stop->keyword));
        struct expr *code = stop_code(f, stop, call->operands + 1);
        statement->kind = STATEMENT_KEYWORD;
        statement->value = io_list(f, code ? 1 : 0, &code);
        statement->keyword = stop->keyword;
        return;
    }
}
