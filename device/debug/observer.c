/* The observer that keeps each work-item's variables and lines, and the debugger's time. */
#include "device/check/check.h"
#include "device/debug/run.h"
#include "device/engines/interpreter/observing.h"
#include "device/engines/print.h"
#include "device/progress/failure.h"

#include <stdlib.h>
#include <string.h>

struct live_group *find_group(const struct debug_run *run, uint64_t index)
{
    struct live_group *group = run->groups;
    while (group && group->place->index != index)
        group = group->next;
    return group;
}

const struct ir_op *position_of(const struct live_group *group, uint32_t item)
{
    const struct debug_run *run = group->run;
    const struct scheduler *scheduler = group->place->scheduler;
    if (!item_set_has(&scheduler->gateway.live, item))
        return NULL;
    return op_of_item(run->symbols.module, scheduler, item) ?: run->in_hand.op;
}

struct viewpoint view_of(const struct live_group *group, uint32_t item)
{
    const struct debug_run *run = group->run;
    const struct ir_op *op = position_of(group, item);
    return (struct viewpoint){
        run->launch,  &run->symbols,
        group->place, group->records + (size_t)item * run->symbols.record_bytes,
        item,         op ? location_near(op) : NULL};
}

void abandon_pass(struct debug_run *run)
{
    run->must_repeat = true;
    run->launch->printer->size = 0;
    launch_fail(run->launch, LAUNCH_FAILED);
}

/* A work-item arrives at a line from another, by a call, or by a loop that lies on that line or
 * ends by coming back to it. */
static uint64_t note_arrivals(struct live_group *group, const struct step *step)
{
    const struct symbols *symbols = &group->run->symbols;
    const struct ir_op *note = step->op;
    uint32_t depth = symbols->depths[note->location->id], id = note->id + 1, judged = 0;
    bool has_come_back = false; /* at the arrival `judged` */
    uint64_t arrived = 0;
    EACH_LANE (lane, step->lanes.mask) {
        struct trail *trail =
            &group->trails[(step->lanes.base + lane) * (symbols->most_depth + 1) + depth];
        if (id < trail->arrival && trail->arrival != judged) {
            judged = trail->arrival;
            has_come_back = !is_first_of_line(symbols->module->ops[judged - 1]);
        }
        bool has_looped = id < trail->arrival ? has_come_back : id <= trail->last;
        if (!trail->last || begins_call(note) || has_looped ||
            symbols->module->ops[trail->last - 1]->location->line != note->location->line) {
            arrived |= lane_bit(lane);
            trail->arrival = id;
        }
        trail->last = id;
    }
    return arrived;
}

static void keep_variable(struct live_group *group, const struct step *step)
{
    const struct symbols *symbols = &group->run->symbols;
    struct ir_op *const *operands = step->op->operands;
    bool is_place = step->op->immediate == IR_NOTE_PLACE;
    uint64_t offset = is_place ? 0 : operands[1]->immediate;
    uint64_t bytes = is_place ? sizeof(uint64_t) : operands[2]->immediate;
    const uint64_t *bits = operand_values(step, step->op->operand_count - 1);
    EACH_LANE (lane, step->lanes.mask) {
        uint8_t *state = group->records + (step->lanes.base + lane) * symbols->record_bytes +
                         symbols->items[operands[0]->immediate].place;
        *state = is_place ? VARIABLE_HAS_ADDRESS : bytes ? VARIABLE_HAS_VALUE : VARIABLE_UNSET;
        memcpy(state + 1 + offset, &bits[lane], bytes);
    }
}

/* What the kernel printed in an earlier pass is not printed again. */
static bool tick(struct live_group *group, const struct step *step)
{
    struct debug_run *run = group->run;
    if (run->must_repeat)
        return false;
    run->in_hand.group = group;
    run->in_hand.op = step->op;
    run->in_hand.lanes = step->lanes;
    if (++run->time >= run->furthest) {
        run->furthest = run->time;
        run->launch->printer->size = run->print_bytes;
    }
    return true;
}

static void send_new_findings(struct debug_run *run)
{
    if (run->check && run->check->findings_since && !run->must_repeat)
        send_findings(run->check);
}

static void before_op(void *state, const struct step *step)
{
    struct live_group *group = state;
    struct debug_run *run = group->run;
    bool is_new = run->time >= run->furthest;
    if (!tick(group, step))
        return;
    send_new_findings(run);
    uint64_t arrived = is_line_note(step->op) ? note_arrivals(group, step) : 0;
    if (arrived && run->prints)
        take_prints(group, step->op, with_mask(step->lanes, arrived), is_new);
    if (!run->must_repeat)
        consider_halting(run, arrived);
}

/* What the checkers know of a buffer's bytes outlasts a pass too. */
static void log_written_bits(struct debug_run *run, const struct step *step)
{
    EACH_ACCESSED (target, run->check) {
        const uint8_t *bits = target->object ? target->object->written_bits : NULL;
        EACH_LANE (lane, bits ? target->valid & step->lanes.mask : 0)
            undo_log(&run->undo, &run->inquiry.words.arena,
                     (uintptr_t)bits + run->check->targets.offsets[lane], ir_access_bytes(step->op),
                     true);
    }
}

static uint64_t log_write(void *state, const struct step *step)
{
    struct debug_run *run = ((struct live_group *)state)->run;
    const struct group_place *place = step->group;
    const struct interpretation *engine = run->launch->engine_state;
    EACH_LANE (lane, step->lanes.mask) {
        uint64_t address = operand_values(step, 0)[lane];
        if (address - (uintptr_t)place->local_memory >= run->launch->request->local_bytes &&
            address - (uintptr_t)place->private_memory >=
                place->items * engine->slots->private_stride)
            undo_log(&run->undo, &run->inquiry.words.arena, address, ir_access_bytes(step->op),
                     false);
    }
    if (run->check)
        log_written_bits(run, step);
    return step->lanes.mask;
}

static void after_op(void *state, const struct step *step)
{
    struct live_group *group = state;
    struct debug_run *run = group->run;
    bool is_access = ir_is_access(step->op);
    if (is_note(step->op, IR_NOTE_PLACE) || is_note(step->op, IR_NOTE_VALUE))
        keep_variable(group, step);
    if (!tick(group, step))
        return;
    send_new_findings(run);
    if (run->watch_count && !run->must_repeat)
        look_at_watches(run, is_access ? operand_values(step, 0) : NULL);
    if (!run->must_repeat)
        consider_halting(run, 0);
}

/* A checker may find a fault at any op that has an effect. */
static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct debug_run *run = state;
    if (is_note(op, IR_NOTE_PLACE) || is_note(op, IR_NOTE_VALUE))
        return 1 << HOOK_AFTER_OP;
    if (!ir_is_access(op))
        return (is_line_note(op) || op->code == IR_TRAP || op->code == IR_TURN ||
                (run->check && ir_effect_of(op) != EFFECT_NONE))
               << HOOK_BEFORE_OP;
    bool outlasts = op->space != IR_PRIVATE && op->space != IR_LOCAL && ir_access_writes(op);
    return 1 << HOOK_BEFORE_OP | (run->can_repeat && outlasts) << HOOK_ACCESS |
           (run->check || ir_access_writes(op)) << HOOK_AFTER_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct debug_run *run = *state = observed->request->debug_run;
    run->inquiry.words.arena.escape = observed->arena->escape;
    run->check = state_of_observer(observed, &origins_observer) ? check_of(observed) : NULL;
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct debug_run *run = launch_state;
    size_t trails = (size_t)place->items * (run->symbols.most_depth + 1) * sizeof(struct trail);
    struct live_group *group = *state =
        calloc(1, sizeof(*group) + trails + (size_t)place->items * run->symbols.record_bytes);
    if (!group)
        return false;
    *group = (struct live_group){run->groups, run, place, (uint8_t *)(group + 1) + trails,
                                 .trails = (struct trail *)(group + 1)};
    run->groups = group;
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct live_group *group = state, **link = &group->run->groups;
    send_new_findings(group->run);
    write_prints(group);
    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
    if (group->run->in_hand.group == group)
        group->run->in_hand.group = NULL;
    free(group->printed);
    free(group);
}

const struct observer debug_observer = {
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .before_op = before_op,
    .access = log_write,
    .after_op = after_op,
    .end_group = end_group,
};
