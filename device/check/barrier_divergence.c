/* The checker of `barrier divergence`: a phase of a standard barrier must be made of all the
 * work-items of its work-group or sub-group, at one call and in one iteration of the loops around
 * it. Collectives are such barriers too. */
#include "device/check/check.h"
#include "device/check/spares.h"

#include <string.h>

struct barriers {
    struct check *check;
    uint32_t *loop_numbers; /* by the id of a header: from 1 if the loop holds a barrier, else 0 */
    uint32_t loop_count;
    struct spare *spares;
};

/* The open phase of one barrier. */
struct phase {
    const struct ir_op *call, *other_call; /* the first that was reached, and any second */
    struct item_set at_call, at_other_call, signalled;
    uint64_t iterations;         /* of the first work-item at `call` */
    struct item_set out_of_step; /* at `call`, in other iterations */
};

enum { PHASE_OF_GROUP, PHASE_OF_SPLIT, FIRST_PHASE_OF_SUB_GROUP };

struct group_barriers {
    struct spare spare;
    struct barriers *launch;
    const struct group_place *place;
    uint32_t *iterations; /* for each numbered loop, a row by work-item */
    struct phase phases[];
};

static struct phase *phase_of(struct group_barriers *group, struct barrier_id id)
{
    switch (id.bank) {
    case BANK_GROUP:
        return &group->phases[PHASE_OF_GROUP];
    case BANK_SPLIT:
        return &group->phases[PHASE_OF_SPLIT];
    case BANK_SUB_GROUP:
        return &group->phases[FIRST_PHASE_OF_SUB_GROUP + id.number];
    case BANK_NAMED:
    case BANK_VENDOR:
        break;
    }
    return NULL;
}

static struct item_set required_items(const struct group_barriers *group, struct barrier_id id)
{
    uint32_t width = group->launch->check->module->width, items = group->place->items;
    struct item_set required = NO_ITEMS;
    for (uint32_t base = 0; base < items; base += width)
        if (id.bank != BANK_SUB_GROUP || base == id.number * width)
            item_set_add(
                &required,
                (struct lanes){first_lanes(items - base < width ? items - base : width), base});
    return required;
}

static uint32_t *iterations_of(const struct group_barriers *group, const struct ir_block *header)
{
    const struct barriers *launch = group->launch;
    return group->iterations +
           (size_t)(launch->loop_numbers[header->id] - 1) * launch->check->items;
}

/* One number for a work-item's iterations of all the loops around a call. */
static inline uint64_t iterations_at(const struct group_barriers *group, const struct ir_op *call,
                                     uint32_t item)
{
    const uint64_t large_and_odd = 0x9e3779b97f4a7c15;
    uint64_t iterations = 0;
    for (const struct ir_block *loop = call->block->loop; loop; loop = loop->outer)
        iterations = iterations * large_and_odd + iterations_of(group, loop)[item];
    return iterations;
}

static void count_iteration(void *state, const struct step *step, const struct ir_block *header,
                            unsigned edge)
{
    (void)edge;
    uint32_t *iterations = iterations_of(state, header) + step->lanes.base;
    bool is_again = step->op->block == header->latch;
    EACH_LANE (lane, step->lanes.mask)
        iterations[lane] = is_again ? iterations[lane] + 1 : 0;
}

/* A work-group function first gathers each sub-group, so one call may diverge at two barriers. */
static void report_divergence(struct group_barriers *group, struct barrier_id id,
                              const struct phase *phase, const struct item_set *required)
{
    struct check *check = group->launch->check;
    struct fault_site site = {"barrier divergence", "barrier", phase->call,
                              .other = phase->other_call};
    struct report *report = count_fault(check, site, 1);
    if (!report)
        return;
    const char *name = report_id(report, &check->request->range, group->place->id);
    const char *whole =
        id.bank == BANK_SUB_GROUP
            ? report_phrase(report, "sub-group %u of work-group %s", id.number, name)
            : report_phrase(report, "work-group %s", name);
    if (item_set_covers(&phase->at_call, required)) {
        struct item_set in_step = item_set_without(required, &phase->out_of_step);
        report_summary(report,
                       "the work-items of %s reach this call in different iterations of a loop",
                       whole);
        report_note(report, location_near(phase->call), "reached in one by %s, and in others by %s",
                    report_items(report, &in_step), report_items(report, &phase->out_of_step));
        return;
    }
    report_summary(report, "only %u of the %u work-items of %s reach this call",
                   item_set_count(&phase->at_call), item_set_count(required), whole);
    report_note(report, location_near(phase->call), "reached by %s",
                report_items(report, &phase->at_call));
    if (phase->other_call)
        report_note(report, location_near(phase->other_call), "met here by %s",
                    report_items(report, &phase->at_other_call));
    struct item_set returned = item_set_without(required, &phase->signalled);
    if (!item_set_is_empty(&returned))
        report_note(report, NULL, "returned without reaching it: %s",
                    report_items(report, &returned));
}

static void note_signal(struct group_barriers *group, struct phase *phase,
                        const struct core_event *event)
{
    uint32_t first = event->lanes.base + first_lane(event->lanes.mask);
    const struct ir_op *call = signalling_op(group->launch->check->module, group->place, event);
    if (!phase->call) {
        phase->call = call;
        phase->iterations = iterations_at(group, call, first);
    } else if (call != phase->call && !phase->other_call) {
        phase->other_call = call;
    }
    EACH_LANE (lane, call == phase->call && call->block->loop ? event->lanes.mask : 0)
        if (iterations_at(group, call, event->lanes.base + lane) != phase->iterations)
            item_set_add(&phase->out_of_step, with_mask(event->lanes, lane_bit(lane)));
    item_set_add(&phase->signalled, event->lanes);
    if (call == phase->call || call == phase->other_call)
        item_set_add(call == phase->call ? &phase->at_call : &phase->at_other_call, event->lanes);
}

static void hear(void *state, const struct core_event *event)
{
    struct group_barriers *group = state;
    if (event->kind != CORE_SIGNAL && event->kind != CORE_RELEASE)
        return;
    struct phase *phase = phase_of(group, event->barrier);
    if (phase && event->kind == CORE_SIGNAL) {
        note_signal(group, phase, event);
    } else if (phase && phase->call) {
        struct item_set required = required_items(group, event->barrier);
        if (!item_set_covers(&phase->at_call, &required) || !item_set_is_empty(&phase->out_of_step))
            report_divergence(group, event->barrier, phase, &required);
        *phase = (struct phase){0};
    }
}

/* Only jumps lead to a loop's header. */
static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct barriers *launch = state;
    return (op->code == IR_JUMP && launch->loop_numbers[op->block->successors[0]->id]) << HOOK_EDGE;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    const struct ir_module *module = observed->module;
    struct barriers *launch = ARENA_NEW(observed->arena, struct barriers, 1);
    launch->check = check_of(observed);
    launch->loop_numbers = ARENA_NEW(observed->arena, uint32_t, module->blocks.count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        if (ir_effect_of(module->ops[id]) != EFFECT_GATEWAY)
            continue;
        *state = launch;
        for (const struct ir_block *loop = module->ops[id]->block->loop; loop; loop = loop->outer)
            if (!launch->loop_numbers[loop->id])
                launch->loop_numbers[loop->id] = ++launch->loop_count;
    }
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct barriers *launch = launch_state;
    uint32_t width = launch->check->module->width;
    size_t bytes = (FIRST_PHASE_OF_SUB_GROUP + round_up(launch->check->items, width) / width) *
                   sizeof(struct phase);
    struct group_barriers *group = *state =
        spare_take(&launch->spares, launch->check->arena, sizeof(*group) + bytes);
    if (!group->launch)
        group->iterations = ARENA_NEW(launch->check->arena, uint32_t,
                                      (size_t)launch->loop_count * launch->check->items);
    group->launch = launch;
    group->place = place;
    memset(group->phases, 0, bytes);
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_barriers *group = state;
    spare_give(&group->launch->spares, group);
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_BARRIERS;
}

const struct observer barrier_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .edge = count_iteration,
    .event = hear,
    .end_group = end_group,
};
