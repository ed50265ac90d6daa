#include "confirm/match/diagnosis.h"

#include <signal.h>

static const struct resolved_address *resolve(struct symboliser *symboliser, const struct crash *crash,
                                              const struct stack_frame *frame)
{
    return symbolise(symboliser, crash->modules + frame->module, frame->address);
}

void users_frames(source_frame_vec *frames, struct symboliser *symboliser, const struct crash *crash,
                  const struct call_stack *stack)
{
    for (uint32_t i = 0; i < stack->count; i++) {
        const struct resolved_address *resolved = resolve(symboliser, crash, &stack->frames[i]);
        VEC_EACH (frame, &resolved->frames)
            if (frame->is_users)
                vec_push(frames, frame);
    }
}

/* From the frame `first` outwards. `depth` is how many frames that took. */
static const struct source_frame *innermost_users(struct symboliser *symboliser, const struct crash *crash,
                                                  const struct call_stack *stack, uint32_t first,
                                                  uint32_t *depth)
{
    for (*depth = first; *depth < stack->count;) {
        const struct resolved_address *resolved = resolve(symboliser, crash, &stack->frames[(*depth)++]);
        VEC_EACH (frame, &resolved->frames)
            if (frame->is_users)
                return frame;
    }
    return NULL;
}

/* The function of the frame just inside the user's innermost one. */
static const char *callee_of_users(struct symboliser *symboliser, const struct crash *crash)
{
    const char *callee = NULL;
    for (uint32_t i = 0; i < crash->thrown.count; i++) {
        const struct resolved_address *resolved = resolve(symboliser, crash, &crash->thrown.frames[i]);
        VEC_EACH (frame, &resolved->frames) {
            if (frame->is_users)
                return callee;
            callee = frame->function;
        }
        callee = resolved->symbol;
    }
    return NULL;
}

static bool is_threads_member(const struct resolved_address *caller)
{
    const char *name = caller->frames.count ? caller->frames.items[0].function : "";
    return g_str_has_prefix(name, "_ZNSt6thread") || g_str_has_prefix(caller->symbol, "_ZNSt6thread") ||
           g_str_has_prefix(name, "_ZSt11__terminatev") ||
           g_str_has_prefix(caller->symbol, "_ZSt11__terminatev");
}

static bool is_raise(const char *symbol)
{
    return g_str_equal(symbol, "__cxa_throw") || g_str_equal(symbol, "__cxa_rethrow") ||
           g_str_has_prefix(symbol, "_ZSt17rethrow_exception");
}

/* `depth` is how many frames it took to tell; any handler of the user's for std::terminate is among them. */
static enum death find_death(struct symboliser *symboliser, const struct crash *crash, uint32_t *depth)
{
    const struct call_stack *stack = &crash->ended;
    bool has_exception = crash->thrown.count;
    for (uint32_t i = 0; crash->signal == SIGABRT && i + 1 < stack->count; i++) {
        const char *symbol = resolve(symboliser, crash, &stack->frames[i])->symbol;
        *depth = i + 1;
        if (g_str_equal(symbol, "__gxx_personality_v0") || g_str_equal(symbol, "__cxa_call_unexpected") ||
            g_str_equal(symbol, "__cxa_call_terminate"))
            return has_exception ? DEATH_AT_BARRIER : DEATH_BY_SIGNAL;
        if (!g_str_equal(symbol, "_ZSt9terminatev"))
            continue;
        const struct resolved_address *caller = resolve(symboliser, crash, &stack->frames[i + 1]);
        if (is_threads_member(caller))
            return DEATH_JOINABLE;
        if (is_raise(caller->symbol)) {
            ++*depth;
            return has_exception                                  ? DEATH_UNHANDLED
                   : g_str_equal(caller->symbol, "__cxa_rethrow") ? DEATH_EMPTY_RETHROW
                                                                  : DEATH_BY_SIGNAL;
        }
        return !has_exception ? DEATH_BY_SIGNAL : crash->is_caught ? DEATH_IN_HANDLER : DEATH_AT_BARRIER;
    }
    *depth = 0;
    return crash->signal == SIGABRT && crash->is_caught ? DEATH_IN_HANDLER : DEATH_BY_SIGNAL;
}

static const char *likeliest_rule(enum death death, const struct crash *crash)
{
    switch (death) {
    case DEATH_IN_HANDLER: return "abort-in-handler";
    case DEATH_UNHANDLED:
        return crash->is_in_thread      ? "terminate-thread"
               : crash->is_outside_main ? "terminate-static"
                                        : "terminate-uncaught";
    case DEATH_AT_BARRIER:
        return crash->flying + crash->is_caught > 1 ? "terminate-unwinding" : "terminate-noexcept";
    case DEATH_EMPTY_RETHROW: return "terminate-rethrow";
    case DEATH_JOINABLE: return "terminate-joinable";
    default: return NULL;
    }
}

void diagnose(struct diagnosis *diagnosis, struct symboliser *symboliser, const struct crash *crash)
{
    uint32_t told_at = 0;
    enum death death = find_death(symboliser, crash, &told_at);
    *diagnosis = (struct diagnosis){.death = death,
                                    .signal = crash->signal,
                                    .rule = likeliest_rule(death, crash),
                                    .settlement.is_settled = true};
    struct settlement *depths = &diagnosis->settlement;
    diagnosis->ended_at = innermost_users(symboliser, crash, &crash->ended, told_at, &depths->ended_frames);
    /* A thread that a handler destroys owes nothing to the exception. */
    if (death == DEATH_BY_SIGNAL || (death == DEATH_JOINABLE && crash->is_caught))
        return;
    g_strlcpy(diagnosis->types, crash->types, sizeof diagnosis->types);
    g_strlcpy(diagnosis->type, crash->types, strcspn(crash->types, " ") + 1);
    diagnosis->thrown_at = innermost_users(symboliser, crash, &crash->thrown, 0, &depths->thrown_frames);
    diagnosis->callee = callee_of_users(symboliser, crash);
    diagnosis->is_too_deep = !diagnosis->thrown_at && crash->thrown.count == MOST_FRAMES;
}
