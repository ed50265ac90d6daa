/* Refutes the goal's negation. Dropping a row only weakens the system, so every limit here is sound. */
#include "analysis/terms/prover.h"

#include "analysis/budgets.h"
#include "analysis/terms/intervals.h"
#include "base/wrapping.h"

#include <assert.h>
#include <string.h>

enum { MOST_COLUMNS = 24, MOST_PREMISES = 64 /* the bits of `support` */ };

/* Together these keep every product and every row's sum within a wide. */
#define LARGEST_COEFFICIENT (INT64_C(1) << 20)
#define LARGEST_CONSTANT ((wide)1 << 96)

struct proof_row {
    wide constant;
    uint64_t support;
    int64_t coefficients[MOST_COLUMNS];
};

struct proof_column {
    uint32_t unknown;
    struct interval range;
    uint64_t low_support, high_support;
};

typedef VEC(struct proof_row) proof_row_vec;

struct elimination {
    struct prover *prover;
    struct proof_column columns[MOST_COLUMNS];
    uint32_t column_count;
    uint32_t chosen[MOST_PREMISES], chosen_count;
    proof_row_vec rows;
    bool is_refuted;
    uint64_t support;
};

void prover_assume(struct prover *prover, struct inequality premise, uint32_t tag)
{
    vec_push(&prover->premises,
             (struct premise){prover->addends.count, premise.count, tag, premise.constant});
    for (uint32_t i = 0; i < premise.count; i++)
        vec_push(&prover->addends, premise.addends[i]);
}

void prover_retract(struct prover *prover, uint32_t count)
{
    assert(count <= prover->premises.count);
    if (count < prover->premises.count)
        prover->addends.count = prover->premises.items[count].first;
    prover->premises.count = count;
}

void prover_free(struct prover *prover)
{
    vec_free(&prover->premises);
    vec_free(&prover->addends);
    vec_free(&prover->support);
}

int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = b == -1 ? 0 : a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? wrapping_product(a, -1) : a;
}

static void refute(struct elimination *system, uint64_t support)
{
    if (!system->is_refuted)
        system->support = support;
    system->is_refuted = true;
}

static bool is_bound(wide limit)
{
    return ABS(limit) <= LARGEST_CONSTANT;
}

/* The most that a row's sum can be, times `sign`. False if there is no limit. */
static bool extreme(const struct elimination *system, const struct proof_row *row, int sign, wide *sum,
                    uint64_t *support)
{
    *sum = row->constant * sign;
    for (uint32_t i = 0; i < system->column_count; i++) {
        int64_t coefficient = row->coefficients[i] * sign;
        const struct proof_column *column = &system->columns[i];
        wide limit = coefficient > 0 ? column->range.high : column->range.low;
        if (!coefficient)
            continue;
        if (!is_bound(limit))
            return false;
        *sum += coefficient * limit;
        *support |= coefficient > 0 ? column->high_support : column->low_support;
    }
    return true;
}

/* The row is `unknown + constant >= 0` or `-unknown + constant >= 0`, and says something new. */
static void narrow(struct proof_column *column, bool is_lower, const struct proof_row *row)
{
    if (is_lower) {
        column->range.low = -row->constant;
        column->low_support = row->support;
    } else {
        column->range.high = row->constant;
        column->high_support = row->support;
    }
}

static void keep(struct elimination *system, const struct proof_row *row)
{
    VEC_EACH (known, &system->rows)
        if (memcmp(known->coefficients, row->coefficients, sizeof row->coefficients) == 0) {
            if (row->constant < known->constant)
                *known = *row;
            return;
        }
    if (system->rows.count < LIMIT_PROOF_SIZE)
        vec_push(&system->rows, *row);
    else
        system->prover->ran_out = true;
}

static void add_row(struct elimination *system, struct proof_row *row)
{
    int64_t divisor = 0;
    uint32_t used = 0, last = 0;
    for (uint32_t i = 0; i < system->column_count; i++)
        if (row->coefficients[i]) {
            divisor = divisor == 1 ? 1 : common_divisor(ABS(row->coefficients[i]), divisor);
            used++;
            last = i;
        }
    row->constant = wide_floor_quotient(row->constant, MAX(divisor, 1));
    for (uint32_t i = 0; divisor && i <= last; i++) {
        if (divisor > 1)
            row->coefficients[i] /= divisor;
        if (ABS(row->coefficients[i]) > LARGEST_COEFFICIENT)
            return;
    }
    wide most = 0;
    uint64_t support = row->support, unused = 0;
    if (!is_bound(row->constant) || (extreme(system, row, -1, &most, &unused) && most <= 0))
        return;
    if (extreme(system, row, 1, &most, &support) && most < 0)
        refute(system, support);
    else if (used == 1)
        narrow(&system->columns[last], row->coefficients[last] > 0, row);
    else
        keep(system, row);
}

static uint32_t column_of(const struct elimination *system, uint32_t unknown)
{
    for (uint32_t i = 0; i < system->column_count; i++)
        if (system->columns[i].unknown == unknown)
            return i;
    return NO_ID;
}

static void add_inequality(struct elimination *system, struct inequality inequality, int sign,
                           uint64_t support)
{
    struct prover *prover = system->prover;
    struct proof_row row = {sign > 0 ? inequality.constant : -inequality.constant - 1, support, {0}};
    for (uint32_t i = 0; i < inequality.count; i++) {
        struct addend addend = inequality.addends[i];
        uint32_t column = column_of(system, addend.unknown);
        if (addend.coefficient > INT32_MAX || addend.coefficient < -INT32_MAX)
            return;
        if (column == NO_ID && system->column_count == MOST_COLUMNS) {
            prover->ran_out = true;
            return;
        }
        if (column == NO_ID) {
            column = system->column_count++;
            system->columns[column] = (struct proof_column){
                addend.unknown, prover->range ? prover->range(prover->context, addend.unknown) : INTERVAL_ALL,
                0, 0};
        }
        row.coefficients[column] += addend.coefficient * sign;
    }
    add_row(system, &row);
}

static struct inequality inequality_of(const struct prover *prover, const struct premise *premise)
{
    return (struct inequality){premise->count ? &prover->addends.items[premise->first] : NULL, premise->count,
                               premise->constant};
}

static bool is_chosen(const struct elimination *system, uint32_t premise)
{
    for (uint32_t i = 0; i < system->chosen_count; i++)
        if (system->chosen[i] == premise)
            return true;
    return false;
}

/* Nearest to the goal first, and among those the latest first. */
static void add_connected(struct elimination *system)
{
    struct prover *prover = system->prover;
    for (uint32_t near = 0, far = system->column_count; near < far; near = far, far = system->column_count)
        for (uint32_t id = prover->premises.count; !system->is_refuted && id-- > 0;) {
            const struct premise *premise = &prover->premises.items[id];
            bool is_connected = false;
            for (uint32_t i = 0; i < premise->count && !is_connected; i++)
                is_connected = column_of(system, prover->addends.items[premise->first + i].unknown) < far;
            if (!is_connected || is_chosen(system, id))
                continue;
            if (system->chosen_count == MOST_PREMISES) {
                prover->ran_out = true;
                return;
            }
            system->chosen[system->chosen_count] = id;
            add_inequality(system, inequality_of(prover, premise), 1, UINT64_C(1) << system->chosen_count++);
        }
}

/* The one whose elimination makes the fewest rows; NO_ID if no row is left. */
static uint32_t cheapest_column(const struct elimination *system)
{
    uint32_t best = NO_ID, least = UINT32_MAX;
    for (uint32_t i = 0; i < system->column_count; i++) {
        uint32_t below = 0, above = 0;
        VEC_EACH (row, &system->rows) {
            below += row->coefficients[i] > 0;
            above += row->coefficients[i] < 0;
        }
        if (below + above && (below + 1) * (above + 1) < least) {
            least = (below + 1) * (above + 1);
            best = i;
        }
    }
    return best;
}

static void add_bound_rows(const struct elimination *system, uint32_t id, proof_row_vec *rows)
{
    const struct proof_column *column = &system->columns[id];
    if (is_bound(column->range.low)) {
        vec_push(rows, (struct proof_row){-column->range.low, column->low_support, {0}});
        vec_last(rows).coefficients[id] = 1;
    }
    if (is_bound(column->range.high)) {
        vec_push(rows, (struct proof_row){column->range.high, column->high_support, {0}});
        vec_last(rows).coefficients[id] = -1;
    }
}

static void eliminate(struct elimination *system, uint32_t column)
{
    proof_row_vec bounds = {0};
    uint32_t kept = 0;
    VEC_EACH (row, &system->rows)
        if (row->coefficients[column])
            vec_push(&bounds, *row);
        else
            system->rows.items[kept++] = *row;
    system->rows.count = kept;
    add_bound_rows(system, column, &bounds);
    VEC_EACH (lower, &bounds)
        VEC_EACH (upper, &bounds) {
            int64_t a = lower->coefficients[column], b = -upper->coefficients[column];
            if (a <= 0 || b <= 0 || system->is_refuted)
                continue;
            struct proof_row sum = {
                lower->constant * b + upper->constant * a, lower->support | upper->support, {0}};
            for (uint32_t i = 0; i < system->column_count; i++)
                sum.coefficients[i] = lower->coefficients[i] * b + upper->coefficients[i] * a;
            add_row(system, &sum);
        }
    vec_free(&bounds);
}

static bool is_contradictory(struct elimination *system)
{
    while (!system->is_refuted && system->rows.count)
        eliminate(system, cheapest_column(system));
    vec_free(&system->rows);
    return system->is_refuted;
}

bool prover_refutes(struct prover *prover)
{
    struct elimination system = {.prover = prover};
    VEC_EACH (premise, &prover->premises)
        add_inequality(&system, inequality_of(prover, premise), 1, 0);
    return is_contradictory(&system);
}

bool prover_shows(struct prover *prover, struct inequality goal)
{
    struct elimination system = {.prover = prover};
    prover->ran_out = false;
    prover->support.count = 0;
    add_inequality(&system, goal, -1, 0);
    add_connected(&system);
    if (!is_contradictory(&system))
        return false;

    prover->ran_out = false;
    for (uint32_t i = 0; i < system.chosen_count; i++)
        if (system.support >> i & 1)
            vec_push(&prover->support, system.chosen[i]);
    ids_sort_unique(&prover->support);
    VEC_EACH (id, &prover->support)
        *id = prover->premises.items[*id].tag;
    return true;
}
