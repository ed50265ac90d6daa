/* Runs a loop. Its passes are run one by one while its test is decided, or has few outcomes left. The rest
 * are run once, from a state that rehearsals have shown to cover them all. */
#include "throws/values/loops/loops.h"
#include "throws/values/kept/watch.h"

enum {
    MOST_PASSES = 200,
    CHEAP_PASSES = 4,
    FEW_VALUES = 12,
    LONGEST_WALK = 40,
    CHECKED_CHARACTERS = 8,
    REHEARSALS = 6,
    UNROLLING_SHARE = 4
};

/* Returns the state that comes back to the head. */
static struct path_state run_pass(struct activation *frame, struct loop_pass *pass,
                                  const struct path_state *state)
{
    vertex_id header = frame->plan->order.items[pass->first];
    struct loop_pass *outer = frame->pass;
    frame->pass = pass;
    arrive(frame, header, state_fork(frame, state));
    run_vertex(frame, header);
    run_stretch(frame, pass->first + 1, pass->end);
    frame->pass = outer;
    return take_arrivals(frame, header);
}

static struct loop_pass pass_at(const struct activation *frame, uint32_t position)
{
    return (struct loop_pass){.first = position, .end = frame->plan->loop_ends[position]};
}

/* What leaves the loop meanwhile is dropped. */
static void rehearse(struct general_loop *loop)
{
    struct activation *frame = loop->frame;
    struct run *run = frame->run;
    size_t bytes = (cfg_vertex_count(&frame->plan->cfg) + 1) * sizeof *frame->arrivals;
    g_autofree void *arrivals = g_memdup2(frame->arrivals, bytes);
    struct loop_pass pass = pass_at(frame, loop->position);
    run->tests.count = loop->first_test;
    run->sizes.count = loop->first_size;
    run->rehearsals++;
    loop->back = run_pass(frame, &pass, &loop->head);
    run->rehearsals--;
    memcpy((void *)frame->arrivals, arrivals, bytes);
}

static uint32_t objects_made(const struct activation *frame)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->plan->slot_counts[SLOT_OBJECT]; i++)
        count += frame->objects[i] != NO_TERM;
    return count;
}

/* If an older object came within reach late in the pass, the next pass can reach it early. */
static bool exposed_older(const struct general_loop *loop, uint32_t first)
{
    const id_vec *births = &loop->frame->run->memory.exposures;
    for (uint32_t i = first; i < births->count; i++)
        if (births->items[i] <= loop->oldest)
            return true;
    return false;
}

static bool settles(struct general_loop *loop)
{
    struct activation *frame = loop->frame;
    struct run *run = frame->run;
    for (unsigned round = 0; round < REHEARSALS && !loop_runs_out_of_steps(loop); round++) {
        loop_generalise(loop);
        uint32_t objects = objects_made(frame), exposures = run->memory.exposures.count;
        rehearse(loop);
        if (!loop->back.path)
            return true;
        if (!loop_learn(loop) && objects_made(frame) == objects && !exposed_older(loop, exposures))
            return true;
        loop->oldest = objects_made(frame) == objects ? loop->oldest : run->terms.clock;
    }
    return false;
}

static struct path_state run_last_pass(struct general_loop *loop)
{
    struct loop_pass pass = pass_at(loop->frame, loop->position);
    return run_pass(loop->frame, &pass, &loop->head);
}

static void run_the_rest(struct general_loop *loop)
{
    struct run *run = loop->frame->run;
    loop->first_test = run->tests.count;
    loop->first_size = run->sizes.count;
    loop->oldest = run->terms.clock;
    loop_learn(loop);
    if (!settles(loop))
        loop_generalise_bluntly(loop);
    else if (loop->back.path)
        loop_assume_invariants(loop);
    watch_last_pass(loop, run_last_pass);
    if (!run->rehearsals)
        run->tests.count = run->sizes.count = 0;
    vec_free(&loop->carried);
    vec_free(&loop->blurs);
}

static bool counts_down(const struct terms *terms, const struct loop_pass *pass, term_id previous,
                        bool is_wide)
{
    const struct term *test = term_at(terms, term_affine(terms, pass->undecided).core);
    const struct term *earlier = term_at(terms, term_affine(terms, previous).core);
    return (is_wide || pass->spread.high - pass->spread.low <= FEW_VALUES) &&
           (!previous || (test != earlier && test->a == earlier->a));
}

/* The loop may be the check of the digits. */
static bool converts_text(const struct activation *frame)
{
    for (unsigned levels = 0; frame && levels < 2; levels++, frame = frame->caller)
        if (frame->observation && frame->plan->converts_text)
            return true;
    return false;
}

void run_loop(struct activation *frame, uint32_t position)
{
    struct run *run = frame->run;
    struct general_loop loop = {.frame = frame, .position = position};
    loop.back = take_arrivals(frame, frame->plan->order.items[position]);
    uint64_t start = run_steps(run);
    term_id previous = NO_TERM;
    for (unsigned count = 1; loop.back.path; count++) {
        struct loop_pass pass = pass_at(frame, position);
        loop.head = loop.back;
        loop.since = run->terms.clock;
        uint64_t literal_reads = run->memory.literal_reads;
        loop.back = run_pass(frame, &pass, &loop.head);
        /* A walk along one of several literals ends with the longest. */
        bool walks_literals =
            pass.undecided && run->memory.literal_reads > literal_reads && count < LONGEST_WALK;
        bool is_affordable =
            count < MOST_PASSES && run_steps(run) <= frame->last_step &&
            (count < CHEAP_PASSES || run_steps(run) - start < run->values->call_steps / UNROLLING_SHARE);
        if (!pass.is_tested ||
            (pass.undecided && !walks_literals &&
             !counts_down(&run->terms, &pass, previous, count <= CHECKED_CHARACTERS && converts_text(frame))))
            break;
        if (!is_affordable) {
            run->is_starved |= loop.back.path && count < MOST_PASSES;
            break;
        }
        previous = pass.undecided;
    }
    loop.entry = loop.back;
    if (loop.entry.path)
        run_the_rest(&loop);
}
