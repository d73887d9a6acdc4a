/* The checker of arguments that must be the same in all the work-items of a call: those of a
 * barrier, of a broadcast, of a group's pipe functions and of wait_group_events. */
#include "device/check/check.h"
#include "device/check/spares.h"

#include <string.h>
#include <xxhash.h>

struct arguments {
    struct check *check;
    uint32_t *places; /* by op id: its first meeting in a work-group */
    uint32_t meeting_count;
    struct spare *spares;
};

/* The work-items of one call. A barrier stands beside the note, so one that comes again has begun
 * the next. */
struct meeting {
    struct item_set come;
    uint64_t value;
    uint32_t first_item;
};

struct group_arguments {
    struct spare spare;
    struct arguments *launch;
    struct meeting meetings[];
};

static enum ir_scope scope_of(const struct ir_op *note)
{
    return is_note(note, IR_NOTE_SAME) ? note->operands[1]->immediate : IR_SCOPE_GROUP;
}

static uint64_t value_of(struct check *check, const struct step *step, unsigned lane)
{
    if (is_note(step->op, IR_NOTE_SAME))
        return operand_values(step, 2)[lane];
    uint64_t count = operand_values(step, 0)[lane];
    struct bytes events = events_awaited(check, step, lane);
    return XXH3_64bits_withSeed(events.data, events.size, count);
}

static void report_difference(struct check *check, const struct step *step, unsigned lane,
                              const struct meeting *meeting)
{
    static const char *const differences[] = {
        [IR_SAME_FLAGS] = "a barrier give different flags",
        [IR_SAME_SCOPE] = "a barrier give different scopes",
        [IR_SAME_SOURCE] = "a broadcast name different sources",
        [IR_SAME_PACKETS] = "a pipe function give different counts or reservations",
    };
    const char *difference = is_note(step->op, IR_NOTE_SAME)
                                 ? differences[step->op->operands[0]->immediate]
                                 : "wait_group_events give different events";
    struct report *report = count_fault(
        check, (struct fault_site){"barrier divergence", difference, .op = step->op}, 1);
    if (!report)
        return;
    report_summary(report, "the work-items of %s", difference);
    report_actor(report, check, step->op, (struct actor){step->group->index, meeting->first_item},
                 "called");
    report_actor(report, check, step->op, actor_of(step, lane), "called otherwise");
}

static void compare(void *state, const struct step *step)
{
    struct group_arguments *group = state;
    struct check *check = group->launch->check;
    enum ir_scope scope = scope_of(step->op);
    struct meeting *meeting = &group->meetings[group->launch->places[step->op->id] +
                                               (scope == IR_SCOPE_SUB_GROUP ? step->sub_group : 0)];
    if (scope == IR_SCOPE_ITEM || item_set_is_empty(&meeting->come) ||
        item_set_among(&meeting->come, step->lanes)) {
        unsigned first = first_lane(step->lanes.mask);
        *meeting =
            (struct meeting){NO_ITEMS, value_of(check, step, first), step->lanes.base + first};
    }
    item_set_add(&meeting->come, step->lanes);
    EACH_LANE (lane, step->lanes.mask)
        if (value_of(check, step, lane) != meeting->value)
            report_difference(check, step, lane, meeting);
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return (is_note(op, IR_NOTE_SAME) || is_note(op, IR_NOTE_COPY_WAIT)) << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    const struct ir_module *module = observed->module;
    struct arguments *launch = ARENA_NEW(observed->arena, struct arguments, 1);
    launch->check = check_of(observed);
    launch->places = ARENA_NEW(observed->arena, uint32_t, module->op_count);
    uint32_t sub_groups = (launch->check->items - 1) / module->width + 1;
    for (uint32_t id = 0; id < module->op_count; id++) {
        if (!hooks_for(launch, module->ops[id]))
            continue;
        launch->places[id] = launch->meeting_count;
        launch->meeting_count += scope_of(module->ops[id]) == IR_SCOPE_SUB_GROUP ? sub_groups : 1;
        *state = launch;
    }
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    (void)place;
    struct arguments *launch = launch_state;
    size_t bytes = launch->meeting_count * sizeof(struct meeting);
    struct group_arguments *group = *state =
        spare_take(&launch->spares, launch->check->arena, sizeof(*group) + bytes);
    group->launch = launch;
    memset(group->meetings, 0, bytes);
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_arguments *group = state;
    spare_give(&group->launch->spares, group);
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_BARRIERS;
}

const struct observer argument_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .before_op = compare,
    .end_group = end_group,
};
