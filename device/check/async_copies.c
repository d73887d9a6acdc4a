/* The checker of async copies. Every work-item must reach a copy, with the same arguments; the
 * work-group must wait for its event; and until then the copy may still be going on, whatever
 * barriers come between. */
#include "device/check/check.h"
#include "device/check/spares.h"

#include <string.h>

/* One that has begun and has not been waited for. */
struct copy {
    struct copy *next;
    const struct ir_op *call;
    uint64_t operands[IR_COPY_OPERANDS];
    uint32_t first_item;
    struct item_set reached;
};

struct copies {
    struct check *check;
    struct spare *spare_groups, *spare_copies;
};

struct group_copies {
    struct spare spare;
    struct copies *launch;
    const struct group_place *place;
    struct copy *first;
    struct copy *last_reached[]; /* by work-item; may be NULL */
};

static struct report *blame(struct group_copies *group, const struct copy *copy, const char *kind,
                            const char *variety)
{
    if (!(group->launch->check->wanted & CHECK_BARRIERS))
        return NULL;
    return count_fault(group->launch->check, (struct fault_site){kind, variety, .op = copy->call},
                       1);
}

static const char *group_name(struct report *report, const struct group_copies *group)
{
    return report_id(report, &group->launch->check->request->range, group->place->id);
}

static void compare_arguments(struct group_copies *group, const struct copy *copy,
                              const struct step *step, unsigned lane)
{
    static const char *const names[IR_COPY_OPERANDS] = {
        "destinations", "sources", "strides", "strides", "lengths", "types", "events"};
    unsigned i = 0;
    while (i < IR_COPY_OPERANDS && operand_values(step, i)[lane] == copy->operands[i])
        i++;
    struct report *report =
        i < IR_COPY_OPERANDS ? blame(group, copy, "barrier divergence", "arguments") : NULL;
    if (!report)
        return;
    const struct check *check = group->launch->check;
    report_summary(report, "the work-items of an async copy give different %s", names[i]);
    report_actor(report, check, copy->call, (struct actor){group->place->index, copy->first_item},
                 "called");
    report_actor(report, check, copy->call, actor_of(step, lane), "called otherwise");
}

static void reach_copy(struct group_copies *group, const struct step *step, unsigned lane)
{
    uint32_t item = step->lanes.base + lane;
    struct copy **link =
        group->last_reached[item] ? &group->last_reached[item]->next : &group->first;
    while (*link && ((*link)->call != step->op || item_set_has(&(*link)->reached, item)))
        link = &(*link)->next;
    if (*link) {
        compare_arguments(group, *link, step, lane);
    } else {
        *link =
            spare_take(&group->launch->spare_copies, group->launch->check->arena, sizeof(**link));
        **link = (struct copy){.call = step->op, .first_item = item};
        for (unsigned i = 0; i < IR_COPY_OPERANDS; i++)
            (*link)->operands[i] = operand_values(step, i)[lane];
    }
    item_set_add(&(*link)->reached, one_item(item));
    group->last_reached[item] = *link;
}

/* Returns whether all work-items had reached it. */
static bool judge_attendance(struct group_copies *group, const struct copy *copy)
{
    unsigned count = item_set_count(&copy->reached);
    struct report *report =
        count < group->place->items ? blame(group, copy, "barrier divergence", "copy") : NULL;
    if (report) {
        report_summary(report,
                       "only %u of the %u work-items of work-group %s reach this async copy", count,
                       group->place->items, group_name(report, group));
        report_note(report, location_near(copy->call), "reached by %s",
                    report_items(report, &copy->reached));
    }
    return count == group->place->items;
}

static void forget_copy(struct group_copies *group, struct copy **link)
{
    struct copy *copy = *link;
    *link = copy->next;
    spare_give(&group->launch->spare_copies, copy);
}

static bool is_among(const struct copy *copy, struct bytes events)
{
    for (size_t i = 0; i < events.size; i += sizeof(uint64_t))
        if (!memcmp((const char *)events.data + i, &copy->operands[IR_COPY_EVENT],
                    sizeof(uint64_t)))
            return true;
    return false;
}

struct bytes events_awaited(struct check *check, const struct step *step, unsigned lane)
{
    uint32_t item = step->lanes.base + lane;
    uint64_t count = operand_values(step, 0)[lane], events = operand_values(step, 1)[lane];
    const struct checked_object *list = object_at(check, step->group, item, events);
    uint64_t room = list ? (object_address(check, step->group, item, list) + list->size - events) /
                               sizeof(uint64_t)
                         : 0;
    return (struct bytes){(const void *)events, (count < room ? count : room) * sizeof(uint64_t)};
}

/* The note follows a barrier, so the first work-item to come speaks for all. */
static void end_copies(struct group_copies *group, const struct step *step)
{
    unsigned lane = first_lane(step->lanes.mask);
    uint32_t item = step->lanes.base + lane;
    struct bytes events = events_awaited(group->launch->check, step, lane);
    bool ended_any = false;
    for (struct copy **link = &group->first; *link;) {
        /* Work-items that are further on may have begun the next copy with the same event. */
        if (item_set_has(&(*link)->reached, item) && is_among(*link, events)) {
            judge_attendance(group, *link);
            forget_copy(group, link);
            ended_any = true;
        } else {
            link = &(*link)->next;
        }
    }
    if (ended_any)
        memset(group->last_reached, 0, group->place->items * sizeof(*group->last_reached));
}

static void before_note(void *state, const struct step *step)
{
    if (is_note(step->op, IR_NOTE_COPY_WAIT))
        end_copies(state, step);
    else
        EACH_LANE (lane, step->lanes.mask)
            reach_copy(state, step, lane);
}

/* `side` is IR_COPY_TO or IR_COPY_FROM. */
static bool touches(const struct copy *copy, enum ir_copy_operand side, uint64_t address,
                    uint64_t bytes)
{
    uint64_t element = copy->operands[IR_COPY_ELEMENT_BYTES], start = copy->operands[side];
    uint64_t pitch =
        element * copy->operands[side == IR_COPY_TO ? IR_COPY_TO_STRIDE : IR_COPY_FROM_STRIDE];
    uint64_t count = copy->operands[IR_COPY_COUNT], end = address + bytes;
    if (!count || end <= start || address >= start + (count - 1) * pitch + element)
        return false;
    uint64_t last_before_end = pitch ? start + (end - 1 - start) / pitch * pitch : start;
    return address < last_before_end + element;
}

static void report_early_access(struct group_copies *group, const struct copy *copy,
                                const struct step *step, const struct accessed *target,
                                uint64_t lanes)
{
    struct check *check = group->launch->check;
    struct fault_site site = {"data race", "race", step->op, copy->call, .object = target->object};
    struct report *report = count_fault(check, site, __builtin_popcountll(lanes));
    if (!report)
        return;
    report_summary(
        report, "an access during an async copy at %s",
        report_offset(report, target->object, check->targets.offsets[first_lane(lanes)]));
    report_note(report, location_near(copy->call), "copy by work-group %s",
                group_name(report, group));
    report_actor(report, check, step->op, actor_of(step, first_lane(lanes)),
                 report_access(report, step->op));
    report_note(report, NULL, "wait_group_events has not been called for the copy's event");
}

static uint64_t judge_access(void *state, const struct step *step)
{
    struct group_copies *group = state;
    const uint64_t *pointers = operand_values(step, 0);
    uint64_t bytes = ir_access_bytes(step->op);
    bool writes = ir_access_writes(step->op);
    for (const struct copy *copy = group->first; copy; copy = copy->next)
        EACH_ACCESSED (target, group->launch->check) {
            uint64_t early = 0;
            EACH_LANE (lane, target->valid)
                if (touches(copy, IR_COPY_TO, pointers[lane], bytes) ||
                    (writes && touches(copy, IR_COPY_FROM, pointers[lane], bytes)))
                    early |= lane_bit(lane);
            if (early)
                report_early_access(group, copy, step, target, early);
        }
    return step->lanes.mask;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct copies *launch = state;
    bool may_race = launch->check->wanted & CHECKS_OF_RACES && op->space != IR_PRIVATE &&
                    !launch->check->is_async[op->id];
    return may_race << HOOK_ACCESS | (is_note(op, IR_NOTE_COPY) || is_note(op, IR_NOTE_COPY_WAIT))
                                         << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    for (uint32_t id = 0; id < observed->module->op_count && !*state; id++) {
        if (!is_note(observed->module->ops[id], IR_NOTE_COPY))
            continue;
        struct copies *launch = *state = ARENA_NEW(observed->arena, struct copies, 1);
        launch->check = check_of(observed);
    }
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct copies *launch = launch_state;
    size_t bytes = launch->check->items * sizeof(struct copy *);
    struct group_copies *group = *state =
        spare_take(&launch->spare_groups, launch->check->arena, sizeof(*group) + bytes);
    *group = (struct group_copies){.launch = launch, .place = place};
    memset(group->last_reached, 0, bytes);
    return true;
}

/* The last return is heard while the launch can still fail for lack of memory. */
static void hear(void *state, const struct core_event *event)
{
    struct group_copies *group = state;
    if (event->kind != CORE_RETURN || !group->first ||
        item_set_count(&group->place->scheduler->gateway.live) !=
            (unsigned)__builtin_popcountll(event->lanes.mask))
        return;
    for (; group->first; forget_copy(group, &group->first)) {
        struct report *report = judge_attendance(group, group->first)
                                    ? blame(group, group->first, "unfinished copy", "unfinished")
                                    : NULL;
        if (!report)
            continue;
        report_summary(report, "work-group %s returns without waiting for an async copy",
                       group_name(report, group));
        report_note(report, location_near(group->first->call),
                    "its event is never given to wait_group_events");
    }
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_copies *group = state;
    spare_give(&group->launch->spare_groups, group);
}

static bool is_wanted(const struct options *options)
{
    return options->check & (CHECK_BARRIERS | CHECKS_OF_RACES);
}

const struct observer async_copy_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .before_op = before_note,
    .access = judge_access,
    .event = hear,
    .end_group = end_group,
};
