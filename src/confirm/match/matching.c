#include "confirm/match/matching.h"

#include "base/demangle.h"

/* Each outweighs all below it. A fit of 0 is none. */
enum {
    FITS_NEARNESS = 1 << 16,
    FITS_ORDER = 1 << 17, /* the finding does not start after the code */
    FITS_RULE = 1 << 18,
    FITS_TYPE = 1 << 19,
    FITS_CALLEE = 1 << 20,
    FITS_PLACE = 1 << 21,
    FITS_THROW = 1 << 22,
};

/* These deaths cannot be mistaken for others. The rest can: a thread's entry may be noexcept, say. */
static bool is_distinct(const char *rule)
{
    return g_str_equal(rule, "terminate-joinable") || g_str_equal(rule, "terminate-rethrow") ||
           g_str_equal(rule, "abort-in-handler");
}

static bool is_in_statement(const struct confirm_target *target, const struct source_frame *frame)
{
    const struct location *start = &target->finding->location;
    return frame && g_str_equal(frame->location.file, start->file) && frame->location.line >= start->line &&
           frame->location.line <= MAX(start->line, target->end_line);
}

static uint32_t nearness(uint32_t a, uint32_t b)
{
    return FITS_NEARNESS - MIN(a > b ? a - b : b - a, FITS_NEARNESS - 1);
}

static bool names_type(const struct confirm_target *target, const char *type)
{
    VEC_EACH (named, &target->types)
        if (g_str_equal(*named, type))
            return true;
    return false;
}

/* The line is not enough, since it may have another call that throws. Nor can the column decide: a finding
 * has that of the statement's start. A library's type may derive from the one that its model names. */
static uint32_t fit_at(const struct confirm_target *target, const struct source_frame *frame,
                       const string_vec *types)
{
    if (!is_in_statement(target, frame))
        return 0;
    bool has_base = target->takes_any_type;
    VEC_EACH (type, types)
        has_base |= names_type(target, *type);
    if (!has_base)
        return 0;
    const struct location *start = &target->finding->location, *at = &frame->location;
    return FITS_PLACE + (names_type(target, types->items[0]) ? FITS_TYPE : 0U) +
           (location_compare(start, at) <= 0 ? FITS_ORDER : 0U) + nearness(start->column, at->column);
}

/* A destructor runs at the end of a scope or of the program, and the finding is where the scope is left or
 * the thread is started. */
static uint32_t fit_without_exception(const struct confirm_target *target, const struct diagnosis *diagnosis)
{
    const struct source_frame *frame = diagnosis->ended_at;
    const struct location *location = &target->finding->location;
    if (is_in_statement(target, frame))
        return FITS_PLACE + nearness(location->column, frame->location.column);
    if (diagnosis->death != DEATH_JOINABLE)
        return 0;
    if (!frame || !g_str_equal(frame->location.file, location->file))
        return 1;
    return (location->line <= frame->location.line ? FITS_ORDER : 1U) +
           nearness(location->line, frame->location.line);
}

/* GCC adds a suffix such as `.cold` to the symbol of a function's part or copy. */
static bool names_callee(const struct confirm_target *target, const char *symbol)
{
    if (!target->callee || !symbol || !*symbol)
        return false;
    g_autofree char *whole = g_strndup(symbol, strcspn(symbol, ".@"));
    g_autofree char *bare = demangle_bare(whole), *shortened = demangle_short(whole);
    return g_str_equal(target->callee, bare) || g_str_equal(target->callee, shortened);
}

static uint32_t fit_of(const struct confirm_target *target, const struct diagnosis *diagnosis,
                       const string_vec *types)
{
    bool has_rule = g_str_equal(target->finding->rule, diagnosis->rule);
    if (!has_rule && (is_distinct(target->finding->rule) || is_distinct(diagnosis->rule)))
        return 0;
    if (!target->types.count)
        return fit_without_exception(target, diagnosis);
    if (!types->count)
        return 0;
    uint32_t fit = fit_at(target, diagnosis->thrown_at, types);
    /* What a library made out of the user's sight is placed at the call that rethrows it. */
    if (!diagnosis->thrown_at)
        fit = fit_at(target, diagnosis->ended_at, types);
    if (!fit)
        return 0;
    return fit + FITS_THROW + (has_rule ? FITS_RULE : 0U) +
           (names_callee(target, diagnosis->callee) ? FITS_CALLEE : 0U);
}

uint32_t match_target(const confirm_target_vec *targets, const struct diagnosis *diagnosis)
{
    if (!diagnosis->rule)
        return NO_ID;
    g_auto(GStrv) mangled = g_strsplit(diagnosis->types, " ", -1);
    string_vec types = {0};
    for (char **type = mangled; *type && **type; type++)
        vec_push(&types, demangle_type(*type));
    uint32_t found = NO_ID, best = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        uint32_t fit = fit_of(&targets->items[i], diagnosis, &types);
        if (fit > best) {
            best = fit;
            found = i;
        }
    }
    strings_free(&types);
    return found;
}
