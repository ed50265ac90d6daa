#include "confirm/match/matching.h"

#include "base/demangle.h"

/* Each outweighs all below it. A fit of 0 is none. */
enum {
    FITS_NEARNESS = 1 << 16,
    FITS_RULE = 1 << 17,
    FITS_TYPE = 1 << 18,
    FITS_COLUMN = 1 << 19,
    FITS_PLACE = 1 << 20,
    FITS_THROW = 1 << 21,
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

/* The line is not enough, since it may have another call that throws. A call's column is the finding's, but
 * a throw's code has that of its end. A library's type may derive from the one that its model names. */
static uint32_t fit_at(const struct confirm_target *target, const struct source_frame *frame,
                       const char *quoted_type)
{
    if (!is_in_statement(target, frame))
        return 0;
    const struct location *start = &target->finding->location, *at = &frame->location;
    bool has_type = strstr(target->finding->message, quoted_type) != NULL;
    bool has_column = location_compare(start, at) == 0;
    bool follows_throw = target->is_throw && location_compare(start, at) <= 0;
    if (!has_type && !has_column && !follows_throw && at->column)
        return 0;
    return FITS_PLACE + (has_column || (follows_throw && has_type) ? FITS_COLUMN : 0U) +
           (has_type ? FITS_TYPE : 0U) + nearness(start->column, at->column);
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
    return (location->line <= frame->location.line ? FITS_RULE : 1U) +
           nearness(location->line, frame->location.line);
}

static uint32_t fit_of(const struct confirm_target *target, const struct diagnosis *diagnosis,
                       const char *quoted_type)
{
    bool has_rule = g_str_equal(target->finding->rule, diagnosis->rule);
    if (!has_rule && (is_distinct(target->finding->rule) || is_distinct(diagnosis->rule)))
        return 0;
    if (target->lacks_exception)
        return fit_without_exception(target, diagnosis);
    if (!*diagnosis->type)
        return 0;
    uint32_t fit = fit_at(target, diagnosis->thrown_at, quoted_type);
    /* What a library made out of the user's sight is placed at the call that rethrows it. */
    if (!diagnosis->thrown_at)
        fit = fit_at(target, diagnosis->ended_at, quoted_type);
    return fit ? fit + FITS_THROW + (has_rule ? FITS_RULE : 0U) : 0;
}

uint32_t match_target(const confirm_target_vec *targets, const struct diagnosis *diagnosis)
{
    if (!diagnosis->rule)
        return NO_ID;
    g_autofree char *type = demangle_type(diagnosis->type);
    g_autofree char *quoted_type = g_strconcat("'", type, "'", NULL);
    uint32_t found = NO_ID, best = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        uint32_t fit = fit_of(&targets->items[i], diagnosis, quoted_type);
        if (fit > best) {
            best = fit;
            found = i;
        }
    }
    return found;
}
