/* Steps the interpreter for an issuer, and finds it something to run next. */
#include "device/model/issue.h"

#include "device/engines/interpreter/interpreter.h"
#include "device/progress/polling.h"

static void set_ready(struct issuer *issuer, uint64_t cycle)
{
    *issuer->ready = cycle;
    issuer->engine->is_stale = true;
}

static void choose_issuer(struct execution_engine *engine)
{
    uint32_t first = 0;
    uint64_t ready = NEVER_READY;
    for (uint32_t i = 0; i < engine->issuer_count; i++) {
        first = engine->ready[i] < ready ? i : first;
        ready = engine->ready[i] < ready ? engine->ready[i] : ready;
    }
    engine->is_stale = false;
    engine->next = engine->issuer_count ? engine->issuers[first] : NULL;
    engine->next_cycle = ready > *engine->free_from ? ready : *engine->free_from;
}

struct execution_engine *earliest_engine(struct execution_engine *engines, uint32_t count)
{
    struct execution_engine *earliest = engines;
    for (struct execution_engine *engine = engines; engine < engines + count; engine++) {
        if (engine->is_stale)
            choose_issuer(engine);
        earliest = engine->next_cycle < earliest->next_cycle ? engine : earliest;
    }
    return earliest;
}

/* A work-group has rested when all that run in it have. One whose spin passes barriers never has
 * all at their turns' ends at once, so there the spinner speaks for the rest. */
static void note_rest(struct rotation *rotation, struct issuer *issuer)
{
    struct resident *resident = issuer->resident;
    issuer->rested_in = rotation->number;
    if (resident->rested_in == rotation->number)
        return;
    for (uint32_t i = 0; i < resident->group->place.sub_groups && !issuer->has_signalled; i++)
        if (resident->issuers[i].entry.lanes && resident->issuers[i].rested_in != rotation->number)
            return;
    resident->rested_in = rotation->number;
    rotation->rested++;
}

/* Spins on different execution engines would keep step for ever, and can starve each other so. One
 * that lasts therefore sits out now and then, for up to twice as long as its last turn took. */
static void fall_out_of_step(struct choices *choices, struct issuer *issuer)
{
    enum { TURNS_PER_PAUSE = 32 };
    struct timed_group *timed = issuer->resident->timed;
    const uint64_t *clock = &timed->sub_groups[issuer->entry.sub_group].clock;
    if (++issuer->turns > TURNS_PER_PAUSE && choose(choices, TURNS_PER_PAUSE) == 0)
        timing_pause(timed, issuer->entry, choose(choices, 2 * (*clock - issuer->turn_end) + 1));
    issuer->turn_end = *clock;
}

static void note_end_of_turn(struct issuing *issuing, struct issuer *issuer)
{
    note_rest(&issuing->rotation, issuer);
    fall_out_of_step(&issuing->residency->turns.choices, issuer);
    issuer->was_busy = issuer->turn.changes != 0;
    issuer->has_signalled = false;
}

static const struct ir_op *next_op(const struct issuing *issuing, const struct issuer *issuer)
{
    return issuing->residency->launch->module->ops[issuer->entry.next];
}

static void step(struct issuing *issuing, struct issuer *issuer)
{
    const struct ir_op *op = next_op(issuing, issuer);
    if (op->code == IR_CONSTANT) {
        issuer->entry.next++;
        return;
    }
    if (op->code == IR_TURN && issuer->turn.left == 1)
        note_end_of_turn(issuing, issuer);
    issuer->has_signalled |= ir_effect_of(op) == EFFECT_GATEWAY;
    issuer->entry.next = interpreter_step(issuing->residency->engine_core, issuer->resident->group,
                                          issuer->entry, &issuer->turn, issuer->temporaries);
    if (issuer->entry.next == NOWHERE) {
        issuer->entry.lanes = 0;
        issuer->resident->running--;
    }
}

/* Lanes that gave up their turn wait only until their sub-group has nothing else to run. Only
 * those that change memory can be in each other's way, and are split. */
static bool take_entry(struct issuing *issuing, struct issuer *issuer)
{
    struct work_group *group = issuer->resident->group;
    struct scheduler *scheduler = &group->scheduler;
    uint32_t sub_group = (uint32_t)(issuer - issuer->resident->issuers),
             width = scheduler->table.width;
    struct lanes all = {first_lanes(width), sub_group * width};
    while (!scheduler_take_from(scheduler, sub_group, &issuer->entry)) {
        if (go_without_spinners(issuing->residency->launch, scheduler, sub_group))
            continue;
        if (!item_set_among(&scheduler->table.resting, all))
            return false;
        turns_wake(&issuing->residency->turns, group, all.base, all.base + width,
                   issuer->was_busy || issuer->turn.changes);
    }
    issuer->resident->running++;
    return true;
}

/* Runs the ops that take no time, up to the next instruction. Every loop has one: its jump back. */
static void advance(struct issuing *issuing, struct issuer *issuer)
{
    const struct launch *launch = issuing->residency->launch;
    while (issuer->entry.lanes || (!launch_is_interrupted(launch) && take_entry(issuing, issuer))) {
        if (!issuing->timing->costs.by_op[issuer->entry.next].is_free) {
            set_ready(issuer, timing_prepare(issuer->resident->timed, issuer->entry.sub_group,
                                             next_op(issuing, issuer)));
            return;
        }
        step(issuing, issuer);
    }
    set_ready(issuer, NEVER_READY);
}

void resident_fill(struct issuing *issuing, struct resident *resident)
{
    const struct divergence_table *table = &resident->group->scheduler.table;
    for (uint32_t i = 0; i < table->sub_groups; i++) {
        struct lanes all = {first_lanes(table->width), i * table->width};
        if (!resident->issuers[i].entry.lanes &&
            (item_set_among(&table->ready, all) || item_set_among(&table->resting, all)))
            advance(issuing, &resident->issuers[i]);
    }
}

void resident_drain(struct issuing *issuing, struct resident *resident)
{
    for (uint32_t i = 0; i < resident->group->place.sub_groups; i++) {
        while (resident->issuers[i].entry.lanes)
            step(issuing, &resident->issuers[i]);
        set_ready(&resident->issuers[i], NEVER_READY);
    }
}

void resident_abandon(struct resident *resident)
{
    for (uint32_t i = 0; i < resident->group->place.sub_groups; i++)
        if (resident->issuers[i].entry.lanes)
            scheduler_defer(&resident->group->scheduler, resident->issuers[i].entry);
}

void issuer_issue(struct issuing *issuing, struct issuer *issuer)
{
    const struct ir_op *op = next_op(issuing, issuer);
    step(issuing, issuer);
    advance(issuing, issuer);
    if (ir_effect_of(op) == EFFECT_GATEWAY || op->code == IR_RETURN)
        resident_fill(issuing, issuer->resident);
}
