/* Steps the interpreter for the sub-group in a seat, and finds it something to run next. */
#include "device/model/issue.h"

#include "device/progress/polling.h"

static void set_ready(struct seat *seat, uint64_t cycle)
{
    *seat->ready = cycle;
    seat->engine->is_stale = true;
}

static void choose_seat(struct timed_engine *engine)
{
    uint32_t first = 0;
    uint64_t ready = NEVER_READY;
    for (uint32_t i = 0; i < engine->seat_count; i++) {
        first = engine->ready[i] < ready ? i : first;
        ready = engine->ready[i] < ready ? engine->ready[i] : ready;
    }
    engine->is_stale = false;
    engine->next = engine->seat_count ? engine->seats[first] : NULL;
    engine->next_cycle = ready > *engine->free_from ? ready : *engine->free_from;
}

struct timed_engine *earliest_engine(struct timed_engine *engines, uint32_t count)
{
    struct timed_engine *earliest = engines;
    for (struct timed_engine *engine = engines; engine < engines + count; engine++) {
        if (engine->is_stale)
            choose_seat(engine);
        earliest = engine->next_cycle < earliest->next_cycle ? engine : earliest;
    }
    return earliest;
}

/* A work-group has rested when all that run in it have. One whose spin passes barriers never has
 * all at their turns' ends at once, so there the spinner speaks for the rest. */
static void note_rest(struct rotation *rotation, struct seat *seat)
{
    struct berth *berth = seat->berth;
    seat->rested_in = rotation->number;
    if (berth->rested_in == rotation->number)
        return;
    for (uint32_t i = 0; i < berth->group->place.sub_groups && !seat->has_signalled; i++)
        if (berth->seats[i].entry.lanes && berth->seats[i].rested_in != rotation->number)
            return;
    berth->rested_in = rotation->number;
    rotation->rested++;
}

/* Spins on different engines would keep step for ever, and can starve each other so. One that lasts
 * therefore sits out now and then, for up to twice as long as its last turn took. */
static void fall_out_of_step(struct turns *turns, struct seat *seat)
{
    enum { TURNS_PER_PAUSE = 32 };
    struct timed_group *timed = seat->berth->timed;
    const uint64_t *clock = &timed->sub_groups[seat->entry.sub_group].clock;
    if (++seat->turns > TURNS_PER_PAUSE && turns_random(turns) % TURNS_PER_PAUSE == 0)
        timing_pause(timed, seat->entry, turns_random(turns) % (2 * (*clock - seat->turn_end) + 1));
    seat->turn_end = *clock;
}

/* Each sub-group has a turn of its own, where the interpreter knows only the core's. */
static void count_down_turn(struct issuing *issuing, struct seat *seat)
{
    struct core *core = issuing->core;
    if (!seat->turn_left) {
        uint32_t most = issuing->timing->description->turn_length;
        seat->turn_left = seat->turn_length = (int32_t)(1 + turns_random(&core->turns) % most);
        seat->changes = 0;
        seat->has_signalled = false;
    }
    core->frame.turn_left = seat->turn_left--;
    if (seat->turn_left)
        return;
    core->turn_length = seat->turn_length;
    core->frame.changed = seat->changes;
    note_rest(&issuing->rotation, seat);
    fall_out_of_step(&core->turns, seat);
}

static const struct ir_op *next_op(const struct issuing *issuing, const struct seat *seat)
{
    return issuing->core->launch->module->ops[seat->entry.next];
}

static void step(struct issuing *issuing, struct seat *seat)
{
    struct core *core = issuing->core;
    const struct ir_op *op = next_op(issuing, seat);
    if (op->code == IR_CONSTANT) {
        seat->entry.next++;
        return;
    }
    if (op->code == IR_TURN)
        count_down_turn(issuing, seat);
    seat->has_signalled |= ir_effect_of(op) == EFFECT_GATEWAY;
    seat->entry.next = interpreter_step(core, seat->berth->group, seat->entry, seat->temporaries);
    seat->changes += core->frame.changed;
    core->progress += core->frame.changed;
    core->frame.changed = 0;
    if (seat->entry.next == NOWHERE) {
        seat->entry.lanes = 0;
        seat->berth->running--;
    }
}

/* Lanes that gave up their turn wait only until their sub-group has nothing else to run. Only
 * those that change memory can be in each other's way, and are split. */
static bool take_entry(struct issuing *issuing, struct seat *seat)
{
    struct scheduler *scheduler = &seat->berth->group->scheduler;
    uint32_t sub_group = (uint32_t)(seat - seat->berth->seats);
    while (!scheduler_take_from(scheduler, sub_group, &seat->entry))
        if (!go_without_spinners(issuing->core->launch, scheduler, sub_group) &&
            !scheduler_wake(scheduler, sub_group, seat->changes ? &issuing->core->turns : NULL))
            return false;
    seat->berth->running++;
    return true;
}

/* Runs the ops that take no time, up to the next instruction. Every loop has one: its jump back. */
static void advance(struct issuing *issuing, struct seat *seat)
{
    const struct launch *launch = issuing->core->launch;
    while (seat->entry.lanes || (!launch_is_interrupted(launch) && take_entry(issuing, seat))) {
        if (!issuing->timing->costs.by_op[seat->entry.next].is_free) {
            set_ready(seat, timing_prepare(seat->berth->timed, seat->entry.sub_group,
                                           next_op(issuing, seat)));
            return;
        }
        step(issuing, seat);
    }
    set_ready(seat, NEVER_READY);
}

void berth_fill(struct issuing *issuing, struct berth *berth)
{
    const struct divergence_table *table = &berth->group->scheduler.table;
    core_enter(issuing->core, berth->group);
    for (uint32_t i = 0; i < table->sub_groups; i++) {
        struct lanes all = {first_lanes(table->width), i * table->width};
        if (!berth->seats[i].entry.lanes &&
            (item_set_among(&table->ready, all) || item_set_among(&table->resting, all)))
            advance(issuing, &berth->seats[i]);
    }
}

void berth_drain(struct issuing *issuing, struct berth *berth)
{
    core_enter(issuing->core, berth->group);
    for (uint32_t i = 0; i < berth->group->place.sub_groups; i++) {
        while (berth->seats[i].entry.lanes)
            step(issuing, &berth->seats[i]);
        set_ready(&berth->seats[i], NEVER_READY);
    }
}

void berth_abandon(struct berth *berth)
{
    for (uint32_t i = 0; i < berth->group->place.sub_groups; i++)
        if (berth->seats[i].entry.lanes)
            scheduler_defer(&berth->group->scheduler, berth->seats[i].entry);
}

void seat_issue(struct issuing *issuing, struct seat *seat)
{
    const struct ir_op *op = next_op(issuing, seat);
    core_enter(issuing->core, seat->berth->group);
    step(issuing, seat);
    advance(issuing, seat);
    if (ir_effect_of(op) == EFFECT_GATEWAY || op->code == IR_RETURN)
        berth_fill(issuing, seat->berth);
}
