/* Says where the work-items of a failed launch stand, and what they wait for. */
#include "device/progress/failure.h"

#include "device/progress/find_object.h"
#include "device/progress/reliance.h"
#include "device/progress/residency.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_GROUPS = 3, MOST_NOTES = 16, MOST_ADDRESSES = 3 };

struct story {
    struct report report;
    const struct launch *launch;
    const struct work_group *group; /* that is being told of */
};

static struct story begin_story(const struct launch *launch, const struct work_group *group,
                                const char *kind)
{
    return (struct story){{.kind = kind,
                           .kernel = launch->module->signature.name,
                           .occasion = launch->request->occasion},
                          launch,
                          group};
}

const char *report_barrier(struct report *report, struct barrier_id id)
{
    switch (id.bank) {
    case BANK_NAMED:
        return report_phrase(report, "named barrier %u", id.number);
    case BANK_VENDOR:
        return "a named barrier of sub-groups";
    case BANK_GROUP:
        return "the work-group barrier";
    case BANK_SPLIT:
        return "the split work-group barrier";
    case BANK_SUB_GROUP:
        break;
    }
    return report_phrase(report, "the barrier of sub-group %u", id.number);
}

static const char *group_name(struct story *story)
{
    return report_id(&story->report, &story->launch->request->range, story->group->place.id);
}

static void name_first(struct story *story, const struct item_set *items)
{
    report_note_work_item(&story->report,
                          report_work_item(&story->launch->request->range,
                                           story->group->place.index, item_set_next(items, 0)));
}

/* "work-item 3 waits", "work-items 3-4 wait" */
static const char *items_do(struct story *story, const struct item_set *items, const char *verb)
{
    return report_phrase(&story->report, "%s %s%s", report_items(&story->report, items), verb,
                         item_set_count(items) == 1 ? "s" : "");
}

const struct ir_op *op_of_item(const struct ir_module *module, const struct scheduler *scheduler,
                               uint32_t item)
{
    const struct divergence_table *table = &scheduler->table;
    uint32_t next = table_find(table, item);
    if (next == NOWHERE)
        return NULL;
    const struct ir_op *op = module->ops[next];
    bool is_held_up =
        op->previous && ir_is_stall_point(op->previous) && !item_set_has(&table->ready, item);
    return is_held_up && op->previous->code != IR_PAUSE ? op->previous : op;
}

static const struct ir_op *op_of(const struct story *story, uint32_t item)
{
    return op_of_item(story->launch->module, &story->group->scheduler, item);
}

static const struct ir_location *location_of(const struct story *story, uint32_t item)
{
    const struct ir_op *op = op_of(story, item);
    return op ? location_near(op) : NULL;
}

/* At a barrier that counts sub-groups, one lane waits for its sub-group and the others for it. To
 * the user, they all wait on that barrier. */
static const struct barrier *as_written(const struct gateway *gateway, const struct barrier *inner)
{
    struct lanes lanes = {first_lanes(gateway->width), inner->id.number * gateway->width};
    for (uint32_t i = 0; i < gateway->barrier_count && inner->id.bank == BANK_SUB_GROUP; i++) {
        const struct barrier *outer = &gateway->barriers[i];
        if (outer->id.bank == BANK_VENDOR && item_set_among(&outer->waiting, lanes))
            return outer;
    }
    return inner;
}

const struct barrier *barrier_of_item(const struct gateway *gateway, uint32_t item)
{
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        const struct barrier *barrier = &gateway->barriers[i];
        if (item_set_has(&barrier->waiting, item) || item_set_has(&barrier->held, item))
            return as_written(gateway, barrier);
    }
    return NULL;
}

static const struct barrier *barrier_of(const struct story *story, uint32_t item)
{
    return barrier_of_item(&story->group->scheduler.gateway, item);
}

/* Removes from `items` all that wait on one line for the barrier of `first`, or stand at its op. */
static struct item_set take_company(const struct story *story, struct item_set *items,
                                    uint32_t first)
{
    const struct ir_op *op = op_of(story, first);
    const struct barrier *barrier = barrier_of(story, first);
    const struct ir_location *location = location_of(story, first);
    struct item_set company = NO_ITEMS;
    EACH_ITEM (item, items)
        if (barrier_of(story, item) == barrier &&
            (barrier ? location_of(story, item) == location : op_of(story, item) == op))
            item_set_add(&company, one_item(item));
    *items = item_set_without(items, &company);
    return company;
}

static const char *object_name(struct report *report, const struct found_object *object)
{
    return object->name && *object->name
               ? report_phrase(report, "%s %s", object->kind, object->name)
               : report_phrase(report, "the %s at 0x%" PRIx64, object->kind, object->base);
}

static const char *cell_and_value(struct story *story, uint64_t address, uint64_t bytes)
{
    struct report *report = &story->report;
    struct found_object object = find_object(story->launch, &story->group->place, address);
    uint64_t offset = address - object.base, bits = 0;
    bytes = bytes < sizeof(bits) ? bytes : sizeof(bits);
    if (!object.holds_address || offset + bytes > object.size || !bytes)
        return report_phrase(report, "address 0x%" PRIx64, address);
    memcpy(&bits, (const void *)address, bytes);
    int64_t value = (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
    const char *name = object_name(report, &object);
    if (object.size > bytes)
        name = offset % bytes || !object.name || !*object.name
                   ? report_phrase(report, "%s at byte %" PRIu64, name, offset)
                   : report_phrase(report, "%s[%" PRIu64 "]", name, offset / bytes);
    return report_phrase(report, "%s, which holds %" PRId64, name, value);
}

static void tell_of_spin(struct story *story, const struct item_set *items,
                         const struct ir_op *turn)
{
    const struct launch *launch = story->launch;
    uint32_t width = launch->module->width, count = 0;
    uint64_t seen[MOST_ADDRESSES];
    const char *cells = "";
    EACH_ITEM (item, items) {
        uint64_t address =
            launch->engine->turn_addresses(launch, story->group, item / width, turn)[item % width];
        uint32_t place = 0;
        while (place < count && seen[place] != address)
            place++;
        if (place < count)
            continue;
        if (count == MOST_ADDRESSES) {
            cells = report_phrase(&story->report, "%s; and on more", cells);
            break;
        }
        cells = report_phrase(&story->report, "%s%s on %s", cells, count ? ";" : "",
                              cell_and_value(story, address, turn->immediate));
        seen[count++] = address;
    }
    report_note(&story->report, location_near(turn), "%s%s", items_do(story, items, "spin"), cells);
}

static void tell_of_endless_loop(struct story *story, const struct item_set *items,
                                 const struct ir_op *turn)
{
    report_note(&story->report, location_near(turn), "%s in a loop that nothing can end",
                items_do(story, items, "spin"));
    name_first(story, items);
    report_note(&story->report, NULL,
                "  to see what others write, it must use an atomic function or a volatile pointer");
}

static void tell_of_missing(struct story *story, struct item_set missing)
{
    unsigned notes = 0;
    EACH_ITEM (item, &missing) {
        bool is_last = ++notes == MOST_ADDRESSES + 1;
        const struct ir_location *location = location_of(story, item);
        struct item_set company = is_last ? missing : take_company(story, &missing, item);
        report_note(&story->report, NULL, "  missing: %s, %s %s",
                    report_items(&story->report, &company), is_last ? "the first at" : "at",
                    report_place(&story->report, location));
        if (is_last)
            return;
    }
}

static void tell_of_barrier(struct story *story, const struct barrier *barrier)
{
    struct report *report = &story->report;
    const struct item_set *live = &story->group->scheduler.gateway.live;
    struct item_set missing =
        item_set_without(barrier->count ? live : &barrier->registered, &barrier->signalled);
    unsigned signals = item_set_count(&barrier->signalled);
    unsigned needed = barrier->count ? barrier->count : signals + item_set_count(&missing);
    unsigned returned = story->group->place.items - item_set_count(live);
    report_note(report, NULL, "%s has %u of the %u signals that it needs",
                report_barrier(report, barrier->id), signals, needed);
    if (barrier->id.bank != BANK_VENDOR)
        tell_of_missing(story, missing);
    if (barrier->count && returned)
        report_note(report, NULL, "  %u of the work-group's %u work-items %s returned", returned,
                    story->group->place.items, returned == 1 ? "has" : "have");
    else if (barrier->count > story->group->place.items)
        report_note(report, NULL, "  the work-group has only %u work-items",
                    story->group->place.items);
}

static void tell_of_company(struct story *story, const struct item_set *company, uint32_t first)
{
    struct report *report = &story->report;
    const struct barrier *barrier = barrier_of(story, first);
    const struct ir_op *op = op_of(story, first);
    if (barrier)
        report_note(report, location_of(story, first), "%s on %s%s",
                    items_do(story, company, "wait"), report_barrier(report, barrier->id),
                    item_set_has(&barrier->held, first) ? ", to signal it a second time" : "");
    else if (op && op->code == IR_TURN &&
             item_set_has(&story->group->scheduler.table.resting, first))
        (op->immediate ? tell_of_spin : tell_of_endless_loop)(story, company, op);
    else if (item_set_has(&story->group->scheduler.gathering.waiting, first))
        report_note(report, location_of(story, first), "%s for other lanes of the sub-group",
                    items_do(story, company, "wait"));
    else if (op && ir_effect_of(op) == EFFECT_GATEWAY &&
             op->id != table_find(&story->group->scheduler.table, first))
        report_note(report, location_of(story, first),
                    "%s for the rest of the sub-group, at a two-level barrier",
                    items_do(story, company, "wait"));
    else
        report_note(report, location_of(story, first), "%s here",
                    items_do(story, company, "stand"));
    if (report->last_note && report->last_note->location)
        name_first(story, company);
}

static void tell_of_group(struct story *story)
{
    const struct gateway *gateway = &story->group->scheduler.gateway;
    struct item_set left = gateway->live;
    unsigned notes = 0;
    EACH_ITEM (item, &left) {
        if (notes++ == MOST_NOTES) {
            report_note(&story->report, NULL, "%s elsewhere", items_do(story, &left, "stand"));
            break;
        }
        struct item_set company = take_company(story, &left, item);
        tell_of_company(story, &company, item);
    }
    notes = 0;
    for (uint32_t i = 0; i < gateway->barrier_count && notes < MOST_NOTES; i++) {
        const struct barrier *barrier = &gateway->barriers[i];
        bool holds_some = barrier->has_held || !item_set_is_empty(&barrier->waiting);
        if (holds_some && as_written(gateway, barrier) == barrier) {
            tell_of_barrier(story, barrier);
            notes++;
        }
    }
    report_reliance_on_switching(&story->report, story->launch, story->group);
}

void report_barrier_deadlock(const struct launch *launch, const struct work_group *group)
{
    struct story story = begin_story(launch, group, "deadlock");
    report_summary(&story.report, "no work-item of work-group %s can go on", group_name(&story));
    tell_of_group(&story);
    report_send(&story.report);
}

/* A few work-groups that stand for many: the first of each kind. */
struct examples {
    const struct work_group *groups[MOST_GROUPS];
    unsigned count;
    uint64_t total;
};

/* Work-groups are of one kind if their first work-items are in the same place. */
static const struct ir_location *kind_of(const struct launch *launch,
                                         const struct work_group *group)
{
    struct story story = begin_story(launch, group, NULL);
    uint32_t first = item_set_next(&group->scheduler.gateway.live, 0);
    return first == NO_ITEM ? NULL : location_of(&story, first);
}

static void choose_examples(struct examples *examples, const struct launch *launch,
                            const struct work_group *groups)
{
    for (const struct work_group *group = groups; group; group = group->next) {
        const struct ir_location *kind = kind_of(launch, group);
        unsigned place = 0;
        while (place < examples->count && kind_of(launch, examples->groups[place]) != kind)
            place++;
        examples->total++;
        if (place == examples->count && place < MOST_GROUPS)
            examples->groups[examples->count++] = group;
        else if (place < examples->count &&
                 group->place.index < examples->groups[place]->place.index)
            examples->groups[place] = group;
    }
}

static void tell_of_examples(struct story *story, const struct examples *examples)
{
    for (unsigned i = 0; i < examples->count; i++) {
        story->group = examples->groups[i];
        report_note(&story->report, NULL, "in work-group %s:", group_name(story));
        tell_of_group(story);
    }
    uint64_t more = examples->total - examples->count;
    if (more)
        report_note(&story->report, NULL, "and %" PRIu64 " more work-group%s", more,
                    more == 1 ? "" : "s");
}

void report_spin_deadlock(const struct launch *launch)
{
    struct story story = begin_story(launch, NULL, "deadlock");
    struct examples examples = {0};
    uint64_t unstarted = queue_unclaimed(launch->queue);
    for (const struct residency *core = launch->judge->parked; core;
         core = core->suspicion.next_parked) {
        choose_examples(&examples, launch, core->groups);
        unstarted += core->chunk.end - core->chunk.next;
    }
    report_summary(&story.report, "no work-item can go on, and memory no longer changes");
    tell_of_examples(&story, &examples);
    if (unstarted &&
        !report_reliance_on_suspension(&story.report, launch, examples.total, unstarted))
        report_note(&story.report, NULL,
                    "%" PRIu64 " work-groups cannot start, because the suspended ones take up "
                    "the %" PRIu64 " MB that --suspended-memory allows",
                    unstarted, launch->options->suspended_memory);
    report_send(&story.report);
}

void report_long_wait(const struct launch *launch, uint64_t seconds)
{
    struct story story = begin_story(launch, NULL, "long wait");
    struct examples examples = {0};
    for (const struct residency *core = launch->judge->parked; core;
         core = core->suspicion.next_parked)
        choose_examples(&examples, launch, core->groups);
    story.report.is_notice = true;
    report_summary(&story.report,
                   "for %" PRIu64 " s its work-items have only polled memory that does not change",
                   seconds);
    tell_of_examples(&story, &examples);
    report_note(&story.report, NULL, "the launch goes on waiting; --timeout would end it");
    report_send(&story.report);
}

void fail_at_trap(struct launch *launch, const struct work_group *group, const struct ir_op *op,
                  struct lanes lanes)
{
    if (!launch_fail(launch, LAUNCH_FAILED))
        return;
    struct story story = begin_story(launch, group, "trap");
    struct report *report = &story.report;
    const struct range *range = &launch->request->range;
    uint64_t item = lanes.base + __builtin_ctzll(lanes.mask);
    struct work_item_name first = report_work_item(range, group->place.index, item);
    report_summary(report,
                   "an assertion failed, or __builtin_trap or __builtin_unreachable was reached");
    report_note(report, location_near(op), "reached by %s of work-group %s, %sglobal ID %s",
                report_lanes(report, lanes), group_name(&story),
                lanes.mask & (lanes.mask - 1) ? "the first with " : "",
                report_id(report, range, first.global_id));
    report_note_work_item(report, first);
    report_send(report);
}

static void report_missed_shuffle(const struct launch *launch, const struct work_group *group)
{
    struct story story = begin_story(launch, group, "deadlock");
    struct report *report = &story.report;
    const struct gathering *gathering = &group->scheduler.gathering;
    const char *late = report_lanes(report, gathering->late);
    report_summary(report, "the lanes of a shuffle in work-group %s can never meet",
                   group_name(&story));
    report_note(report, location_near(gathering->missed.gather), "%s had to wait here for %s",
                report_lanes(report, with_mask(gathering->late, gathering->missed.gone)), late);
    report_note(report, location_near(gathering->missed.stall),
                "%s could not pass here until after that shuffle", late);
    report_send(report);
}

void report_livelock(const struct launch *launch, const struct work_group *groups)
{
    struct story story = begin_story(launch, NULL, "deadlock");
    struct examples examples = {0};
    choose_examples(&examples, launch, groups);
    report_summary(&story.report, "work-items undo their own writes and try again, for ever");
    tell_of_examples(&story, &examples);
    report_reliance_on_drift(&story.report);
    report_send(&story.report);
}

void report_timeout(const struct launch *launch, const struct work_group *groups)
{
    struct story story = begin_story(launch, NULL, "timeout");
    struct examples examples = {0};
    choose_examples(&examples, launch, groups);
    report_summary(&story.report, "the launch was ended after %g s", launch->options->timeout);
    tell_of_examples(&story, &examples);
    uint64_t unclaimed = queue_unclaimed(launch->queue);
    if (unclaimed)
        report_note(&story.report, NULL,
                    "at least %" PRIu64 " of its %" PRIu64 " work-groups had not started",
                    unclaimed, launch->group_count);
    report_send(&story.report);
}

static const char *misuse_text(struct story *story, const struct misuse *misuse)
{
    struct report *report = &story->report;
    const struct gateway *gateway = &story->group->scheduler.gateway;
    const char *barrier = report_barrier(report, misuse->barrier);
    switch (misuse->kind) {
    case MISUSE_ID_OUT_OF_RANGE:
        return report_phrase(report, "%s is out of range: the IDs are 0 to %u", barrier,
                             gateway->named_barriers - 1);
    case MISUSE_COUNT_OF_ZERO:
        return report_phrase(report, "a count of 0 for %s", barrier);
    case MISUSE_COUNTS_DISAGREE:
        return report_phrase(report, "counts disagree on %s: %u, in a phase that began with %u",
                             barrier, misuse->count,
                             gateway_barrier(gateway, misuse->barrier)->count);
    case MISUSE_COUNT_WITH_MEMBERS:
        return report_phrase(report, "a counted call on %s, which has members", barrier);
    case MISUSE_NOT_A_MEMBER:
        return report_phrase(report, "an uncounted signal to %s from a non-member", barrier);
    case MISUSE_WAIT_WITHOUT_SIGNAL:
        return report_phrase(report, "a wait on %s with no signal before it", barrier);
    case MISUSE_JOIN_IN_PHASE:
        return report_phrase(report, "joining %s in the middle of a phase", barrier);
    case MISUSE_NONE:
    case MISUSE_NO_MEMORY:
        break;
    }
    return "";
}

static void report_misuse(const struct launch *launch, const struct work_group *group)
{
    struct story story = begin_story(launch, group, "barrier misuse");
    struct report *report = &story.report;
    const struct gateway *gateway = &group->scheduler.gateway;
    const struct misuse *misuse = &gateway->misuse;
    report_summary(report, "%s", misuse_text(&story, misuse));
    report_note(report, location_of(&story, item_set_next(&misuse->items, 0)),
                "called by %s of work-group %s", report_items(report, &misuse->items),
                group_name(&story));
    name_first(&story, &misuse->items);

    const struct barrier *barrier =
        misuse->kind == MISUSE_ID_OUT_OF_RANGE ? NULL : gateway_barrier(gateway, misuse->barrier);
    if (barrier && barrier->has_members)
        report_note(report, NULL, "its members: %s", report_items(report, &barrier->registered));
    if (barrier && !item_set_is_empty(&barrier->signalled))
        report_note(report, NULL, "signalled in this phase: %s",
                    report_items(report, &barrier->signalled));
    report_send(report);
}

void fail_at_refusal(struct launch *launch, const struct work_group *group)
{
    const struct scheduler *scheduler = &group->scheduler;
    if (scheduler->gateway.misuse.kind == MISUSE_NO_MEMORY || scheduler->gathering.is_out_of_memory)
        launch_fail(launch, LAUNCH_NO_MEMORY);
    else if (launch_fail(launch, LAUNCH_FAILED))
        (scheduler->gathering.late.mask ? report_missed_shuffle : report_misuse)(launch, group);
}

void report_fault(const struct launch *launch, struct running running, const struct fault *fault)
{
    struct report report = {.kind = "memory fault",
                            .kernel = launch->module->signature.name,
                            .occasion = launch->request->occasion};
    const char *group = report_id(&report, &launch->request->range, running.group_id);
    uint64_t address = (uintptr_t)fault->address;
    if (fault->has_address)
        report_summary(&report, "work-group %s could not %s address 0x%" PRIx64, group,
                       fault->is_write ? "write to" : "read from", address);
    else
        report_summary(&report, "work-group %s used an invalid address", group);

    if (running.op) {
        const struct range *range = &launch->request->range;
        report_note(&report, location_near(running.op), "accessed by %s",
                    report_lanes(&report, running.lanes));
        report_note_work_item(
            &report, report_work_item(range, range_group_index(range, running.group_id),
                                      running.lanes.base + __builtin_ctzll(running.lanes.mask)));
    }
    struct group_place place = {.local_memory = running.local_memory};
    struct found_object object = find_object(launch, &place, address);
    if (fault->has_address && address < NEAR_NULL)
        report_note(&report, NULL, "that is a null pointer, or an offset from one");
    else if (fault->has_address && object.kind)
        report_note(&report, NULL,
                    "that is offset %" PRId64 " from the nearest object, %s of %" PRIu64 " bytes",
                    (int64_t)(address - object.base), object_name(&report, &object), object.size);
    if (!running.op)
        report_note(&report, NULL, "heddle --check finds the line and the work-item");
    report_send(&report);
}
