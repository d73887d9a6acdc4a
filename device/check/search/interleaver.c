/* The driver of an interleaved launch. It keeps many work-groups resident on one core, and holds
 * their lanes back as a schedule says.
 *
 * Progress holds under any schedule. Lanes that spin, or have long been in a loop that might, rest
 * until no hold is left. That ends a rotation, and residency takes stock as it does for any core.
 */
#include "device/base/clock.h"
#include "device/check/search/holds.h"
#include "device/check/search/spins.h"
#include "device/check/search/trial.h"
#include "device/check/search/views.h"
#include "device/progress/residency.h"

#include <stdlib.h>

enum { OVERLAPPING_GROUPS = 256, OVERLAPPING_ITEMS = 1 << 16 };
enum { SHORTEST_TURN = 32, LONGEST_TURN = 96, STEPS_PER_LOOK_AT_CLOCK = 256 };

struct interleaving {
    const struct observed_launch *observed;
    struct schedule *schedule;
    struct residency *residency;
    struct spin_loops loops;
    uint32_t *numbers,
        pause_count; /* by op id, of a pause op and of the op that it stands before */
    bool has_fences;

    hold_heap holds;
    uint64_t now, serial, steps;
    uint32_t rank;
    uint64_t most_resident;
    struct choices turn_lengths;
    uint32_t turn_length;
    bool is_proving;     /* residency runs the work-groups, and all is as usual */
    bool has_ended_turn; /* in this rotation */
    uint64_t progress, turns_at_progress;

    struct interleaved_group *running;
    const struct ir_op *last_op; /* the last whose order could matter, and its work-item */
    uint64_t last_item;
};

struct interleaved_group {
    struct interleaving *launch;
    struct group_spins spins;
    uint64_t first_item;
    uint32_t *visits; /* by pause and work-item */
    uint32_t *turns;  /* by work-item, since it last had to rest */
};

static uint32_t items_of(const struct interleaving *own)
{
    return own->residency->launch->items;
}

static void cut_short(struct interleaving *own)
{
    own->schedule->is_cut = true;
    launch_fail(own->residency->launch, LAUNCH_FAILED);
}

static void watch_limits(struct interleaving *own)
{
    struct schedule *schedule = own->schedule;
    if (schedule->meets_host)
        cut_short(own);
    if (!schedule->search || ++own->steps % STEPS_PER_LOOK_AT_CLOCK)
        return;
    if (own->progress != own->residency->turns.progress) {
        own->progress = own->residency->turns.progress;
        own->turns_at_progress = schedule->turns;
    }
    uint32_t none = INTERRUPT_NONE;
    const struct patience *patience = &schedule->search->patience;
    bool is_late = clock_now() > schedule->search->deadline;
    if (schedule->laps > (is_late ? patience->laps_when_late : patience->laps) ||
        schedule->turns - own->turns_at_progress > patience->idle_turns)
        atomic_compare_exchange_strong(&own->residency->launch->interrupt, &none,
                                       INTERRUPT_TIMEOUT);
    else if (is_late)
        cut_short(own);
}

static const struct ir_op *op_after(const struct ir_op *pause)
{
    const struct ir_op *op = pause->next;
    return op->code == IR_TURN && op->immediate ? op->next : op;
}

static void hold_lanes(struct interleaving *own, const struct pause *pause, uint64_t held,
                       const uint64_t *due)
{
    const struct step *step = pause->step;
    struct work_group *group = (struct work_group *)step->group;
    scheduler_hold(&group->scheduler, (struct entry){held, step->op->id + 1, step->sub_group});
    for (uint64_t together; held; held &= ~together) {
        struct hold hold = {due[first_lane(held)], own->serial++, group,
                            .first_record = count_of_records(own->schedule)};
        together = 0;
        EACH_LANE (lane, held) {
            if (due[lane] != hold.due)
                continue;
            together |= lane_bit(lane);
            add_record(
                own->schedule,
                (struct record){{point_of_lane(pause, lane), .rank = UINT32_MAX}, .op = pause->op});
        }
        hold.lanes = with_mask(step->lanes, together);
        add_hold(own->observed->arena, &own->holds, hold);
    }
}

/* Returns the lanes whose turn is over. */
static uint64_t count_turns(struct interleaved_group *group, struct lanes lanes)
{
    struct interleaving *own = group->launch;
    uint64_t over = 0;
    own->residency->turns.ops++;
    EACH_LANE (lane, lanes.mask)
        if (++group->turns[lanes.base + lane] >= own->turn_length) {
            group->turns[lanes.base + lane] = 0;
            over |= lane_bit(lane);
        }
    own->has_ended_turn |= over != 0;
    return over;
}

static uint64_t at_pause(void *state, const struct step *step)
{
    struct interleaved_group *group = state;
    struct interleaving *own = group->launch;
    struct lanes lanes = step->lanes;
    bool takes_turn = step->op->next->code == IR_TURN;
    own->schedule->turns += takes_turn;
    if (own->is_proving)
        return lanes.mask;

    uint32_t number = own->numbers[step->op->id];
    uint32_t *visits = group->visits + (size_t)number * items_of(own) + lanes.base;
    EACH_LANE (lane, lanes.mask)
        visits[lane]++;
    uint64_t over = takes_turn ? count_turns(group, lanes) : 0;
    uint64_t spinning = takes_turn ? item_set_among(&group->spins.spinning, lanes) : 0;
    item_set_remove(&group->spins.spinning, lanes);
    struct pause pause = {step,
                          op_after(step->op),
                          lanes.mask & ~over,
                          spinning,
                          group->first_item + lanes.base,
                          number,
                          visits,
                          own->now};
    struct chooser *chooser = own->schedule->chooser;
    uint64_t due[IR_MAX_WIDTH], held = pause.lanes ? chooser->hold(chooser, &pause, due) : 0;
    if (held)
        hold_lanes(own, &pause, held, due);

    /* The stack keeps an entry whole. */
    struct work_group *whole = (struct work_group *)step->group;
    uint64_t resting = (over | spinning) & ~held;
    if (whole->scheduler.policy.rules)
        resting = over || spinning == lanes.mask ? lanes.mask : 0;
    if (resting) {
        whole->restless = true;
        scheduler_rest(&whole->scheduler,
                       (struct entry){resting, step->op->id + 1, step->sub_group}, false);
    }
    return lanes.mask & ~held & ~resting;
}

uint32_t choose_lag(void *state, const struct step *step, uint32_t most, struct record **record)
{
    struct interleaving *own = state;
    if (own->is_proving)
        return 0;
    uint32_t number = own->numbers[step->op->id],
             item = step->lanes.base + first_lane(step->lanes.mask);
    struct point at = {own->running->first_item + item, number,
                       own->running->visits[(size_t)number * items_of(own) + item]};
    uint32_t lag = own->schedule->chooser->lag(own->schedule->chooser, at, most);
    own->schedule->lags += lag != 0;
    if (lag)
        *record = add_record(own->schedule, (struct record){{at, .lag = lag}, .op = step->op});
    return lag;
}

static void before_op(void *state, const struct step *step)
{
    struct interleaved_group *group = state;
    struct interleaving *own = group->launch;
    const struct ir_op *op = step->op;
    if (own->numbers[op->id])
        own->running = group;
    if (ir_communicates(op) || ir_has_trait(op, COUNTED)) {
        unsigned last_lane = 63 - __builtin_clzll(step->lanes.mask);
        own->last_op = op;
        own->last_item = group->first_item + step->lanes.base + last_lane;
    }
    if (op->code != IR_ATOMIC && may_end_a_spin(&own->loops, op))
        spins_note_change(&own->loops, &group->spins, step->lanes);
}

static void after_atomic(void *state, const struct step *step)
{
    struct interleaved_group *group = state;
    struct interleaving *own = group->launch;
    struct chooser *chooser = own->schedule->chooser;
    uint64_t altered = lanes_that_altered(step);
    spins_note_change(&own->loops, &group->spins, with_mask(step->lanes, altered));
    if (chooser->only_read && !altered && !own->is_proving &&
        (compare_has_failed(step) || releases_nothing(step->op, own->has_fences)))
        chooser->only_read(chooser);
}

static void take_edge(void *state, const struct step *step, const struct ir_block *to,
                      unsigned edge)
{
    struct interleaved_group *group = state;
    spins_take_edge(&group->launch->loops, &group->spins, step, to, edge);
    if (to->latch == step->op->block) {
        group->launch->schedule->laps++;
        watch_limits(group->launch);
    }
}

/* Its turn ops never end a turn, since its pause ops do. */
static void run_group(struct interleaving *own, struct work_group *group)
{
    own->residency->turns.current.left = INT32_MAX;
    if (group->state == ROUND_RESTING)
        residency_run_round(own->residency, group);
    watch_limits(own);
}

static void run_and_retire(struct interleaving *own, struct work_group *group)
{
    run_group(own, group);
    if (group->state != ROUND_FINISHED)
        return;
    struct work_group **link = &own->residency->groups;
    while (*link != group)
        link = &(*link)->next;
    residency_retire(own->residency, link);
}

static void start_group(struct interleaving *own)
{
    struct work_group *group = residency_start(own->residency);
    if (!group)
        return;
    residency_keep(own->residency, group);
    run_and_retire(own, group);
}

static void end_a_hold(struct interleaving *own)
{
    struct chooser *chooser = own->schedule->chooser;
    uint32_t place =
        chooser->release ? chooser->release(chooser, own->holds.items, own->holds.count) : 0;
    if (place == own->holds.count) {
        cut_short(own);
        return;
    }
    struct hold hold = take_hold(&own->holds, place);
    own->now = hold.due;
    own->rank++;
    for (int i = 0; i < __builtin_popcountll(hold.lanes.mask); i++) {
        struct record *record = find_record(own->schedule, hold.first_record + i);
        if (record) {
            record->departure.rank = own->rank;
            record->other_op = own->last_op;
            record->other_item = own->last_item;
        }
    }
    scheduler_wake(&hold.group->scheduler, hold.lanes);
    run_and_retire(own, hold.group);
}

static bool might_have_gone_on(const struct interleaving *own)
{
    const struct residency *residency = own->residency;
    for (const struct work_group *group = residency->groups; group; group = group->next)
        if (!item_set_is_empty(&group->scheduler.gathering.waiting))
            return true;
    return own->has_ended_turn;
}

static void rotate(struct interleaving *own)
{
    struct residency *residency = own->residency;
    struct chooser *chooser = own->schedule->chooser;
    if (chooser->run_out)
        chooser->run_out(chooser, might_have_gone_on(own));
    bool was_busy = residency->turns.progress != residency->old_progress;
    own->is_proving = true;
    own->most_resident += residency_end_rotation(residency);
    own->is_proving = own->has_ended_turn = false;
    own->turn_length = SHORTEST_TURN + choose(&own->turn_lengths, LONGEST_TURN - SHORTEST_TURN);
    for (struct work_group **link = &residency->groups;
         *link && !launch_is_interrupted(residency->launch);) {
        turns_wake(&residency->turns, *link, 0, (*link)->place.items, was_busy);
        run_group(own, *link);
        if ((*link)->state == ROUND_FINISHED)
            residency_retire(residency, link);
        else
            link = &(*link)->next;
    }
}

static void drive(void *state, struct residency *residency)
{
    struct interleaving *own = state;
    own->residency = residency;
    residency->turns.choices.state = 0; /* only the schedule tells runs apart */
    own->most_resident = OVERLAPPING_ITEMS / items_of(own);
    own->most_resident =
        own->most_resident < OVERLAPPING_GROUPS ? own->most_resident : OVERLAPPING_GROUPS;
    while (!launch_is_interrupted(residency->launch)) {
        if (residency->count < own->most_resident && residency_can_start(residency)) {
            start_group(own);
        } else if (own->holds.count) {
            own->schedule->is_inexact |= residency->chunk.next < residency->chunk.end ||
                                         queue_unclaimed(residency->launch->queue);
            end_a_hold(own);
        } else if (residency->count) {
            rotate(own);
        } else {
            return;
        }
    }
}

static bool starts_loop(const struct ir_block *block)
{
    return block && block->loop == block;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct interleaving *own = state;
    if (op->code == IR_PAUSE)
        return 1 << HOOK_TAKE_OVER;
    if (ir_effect_of(op) == EFFECT_CONTROL)
        return (starts_loop(op->block->successors[0]) || starts_loop(op->block->successors[1]))
               << HOOK_EDGE;
    return (own->numbers[op->id] || may_end_a_spin(&own->loops, op)) << HOOK_BEFORE_OP |
           (op->code == IR_ATOMIC && ir_access_writes(op)) << HOOK_AFTER_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    const struct ir_module *module = observed->module;
    struct interleaving *own = *state = ARENA_NEW(observed->arena, struct interleaving, 1);
    own->observed = observed;
    own->schedule = observed->schedule;
    own->loops = find_spin_loops(observed->arena, module);
    own->has_fences = has_release_fence(module);
    own->turn_length = LONGEST_TURN;
    own->numbers = ARENA_NEW(observed->arena, uint32_t, module->op_count);
    for (uint32_t id = 0; id < module->op_count; id++)
        if (module->ops[id]->code == IR_PAUSE)
            own->numbers[id] = own->numbers[op_after(module->ops[id])->id] = own->pause_count++;
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct interleaving *own = launch_state;
    size_t items = items_of(own), words = items * own->loops.deepest;
    struct interleaved_group *group = *state =
        calloc(1, sizeof(*group) + words * sizeof(uint64_t) +
                      (1 + own->pause_count) * items * sizeof(uint32_t));
    if (!group)
        return false;
    group->launch = own;
    group->first_item = place->index * items;
    group->spins.beginnings = (uint64_t *)(group + 1);
    group->turns = (uint32_t *)(group->spins.beginnings + words);
    group->visits = group->turns + items;
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    free(state);
}

const struct observer interleaver = {
    .is_wanted = options_interleave,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .drive = drive,
    .hooks_for = hooks_for,
    .before_op = before_op,
    .take_over = at_pause,
    .after_op = after_atomic,
    .edge = take_edge,
    .end_group = end_group,
};
