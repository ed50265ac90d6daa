#include "cli/net_checkers.h"

#include "base/diag.h"
#include "cli/output_names.h"
#include "net/export/checkers.h"
#include "net/export/coloured.h"
#include "throws/solve/colours.h"

bool is_checker_format(const struct options *options)
{
    return g_str_has_prefix(options->format, "pnml") || options_format_is(options, "promela");
}

bool checker_options_check(const struct checker_options *own, const struct options *options, bool is_partial)
{
    if (own->depth < 0 || own->depth > LARGEST_DEPTH)
        return diag_error("--depth takes a number from 0 to %d, not %d", LARGEST_DEPTH, own->depth);
    if (own->properties && !options_format_is(options, "pnml"))
        return diag_error("--properties asks about a place/transition net; add --format pnml");
    if (own->properties && output_is_same(own->properties, options->output))
        return diag_error("%s: would get both the net and the properties; name two files", own->properties);
    if (is_partial && is_checker_format(options))
        return diag_error(
            "%s holds whole programs, since a part cannot be run; --program and --reduce make it smaller",
            options->format);
    return plan_output(own->properties, false);
}

static void note_limits(const struct checker_options *own, const struct unfolding *unfolding)
{
    bool is_cut = false;
    VEC_EACH (step, &unfolding->transitions)
        is_cut |= step->kind == STEP_CUT;
    if (is_cut)
        diag_note("recursion is cut at depth %d; the file says where, and --depth N goes deeper", own->depth);
    if (unfolding->watches && !own->watches)
        diag_note("the net is large, so each of its runs names only one exception; --reduce and --program "
                  "make it smaller");
}

static bool write_pnml(const struct checker_options *own, const struct net_view *view,
                       const struct net_colours *colours, FILE *stream)
{
    struct output questions;
    if (own->properties && !output_open(&questions, own->properties))
        return false;
    struct unfolding unfolding;
    net_unfold(&unfolding, view->all, colours, (uint32_t)own->depth, own->watches);
    note_limits(own, &unfolding);
    net_write_pnml(view, colours, &unfolding, stream);
    if (own->properties)
        net_write_properties(colours, &unfolding, questions.stream);
    unfolding_free(&unfolding);
    return !own->properties || output_commit(&questions);
}

bool checker_write(const struct checker_options *own, const struct options *options,
                   struct exception_net *net)
{
    struct output output;
    if (!output_open(&output, options->output))
        return false;
    const bool reports[CAUSE_COUNT] = {[CAUSE_ORDINARY] = true,
                                       [CAUSE_MEMORY] = own->out_of_memory,
                                       [CAUSE_PRECONDITION] = own->preconditions};
    struct net_colours colours;
    exception_net_colour(&colours, net, reports);
    struct net_view view = {.all = &net->all,
                            .is_flat = true,
                            .context = net,
                            .describe_net = exception_net_describe,
                            .describe_instance = exception_net_describe_instance};
    bool is_whole = true;
    if (options_format_is(options, "pnml"))
        is_whole = write_pnml(own, &view, &colours, output.stream);
    else if (options_format_is(options, "promela"))
        net_write_promela(&view, &colours, (uint32_t)own->depth, output.stream);
    else
        net_write_coloured(&view, &colours, output.stream);
    net_colours_free(&colours);
    if (!is_whole)
        output_discard(&output);
    return is_whole && output_commit(&output);
}
