/* The checker of `data race`: two accesses to the same byte, of which one writes and one is not
 * atomic, and neither happens before the other. order.h says what happens before what, and
 * history.h what is remembered. */
#include "device/check/regions.h"

#include <string.h>

struct races {
    struct check *check;
    struct regions regions;
    struct order order;
    struct archive archive;
    uint32_t *site_numbers;           /* by op id; 0 if it cannot race */
    LIST(const struct ir_op *) sites; /* by number */
    bool reports_same_value;
    uint64_t open_groups;
    struct spare *spares;
};

struct group_races {
    struct spare spare;
    struct races *launch;
    struct group_order order;
    struct history local[]; /* by a region's local_index */
};

/* The context of an arrival. */
struct inquiry {
    struct group_races *group;
    const struct step *step;
    const struct checked_object *object;
    uint64_t racing; /* the lanes that have been counted */
};

static const struct ir_op *site_of(const struct races *launch, uint64_t record)
{
    uint64_t below_time = record & ((UINT64_C(1) << launch->archive.time_shift) - 1);
    return launch->sites.items[below_time >> RECORD_FLAG_BITS];
}

static uint8_t stored_byte(const struct step *step, unsigned lane, uint64_t index)
{
    unsigned bytes = ir_bytes(ir_access_type(step->op));
    return operand_values(step, 1 + index / bytes)[lane] >> index % bytes * 8;
}

/* The store has yet to be carried out, but lower lanes count as having done so. */
static uint8_t byte_before(const struct arrival *arrival, const struct step *step, unsigned lane,
                           uint64_t address)
{
    const uint64_t *pointers = operand_values(step, 0);
    for (unsigned other = lane; other--;)
        if (step->lanes.mask >> other & 1 && address - pointers[other] < arrival->bytes)
            return stored_byte(step, other, address - pointers[other]);
    return *(const volatile uint8_t *)address;
}

static bool stores_same_value(const struct arrival *arrival, const struct step *step, unsigned lane,
                              uint64_t cell)
{
    uint64_t start = arrival->origin + arrival->offsets[lane],
             pointer = operand_values(step, 0)[lane];
    for (uint64_t i = 0; i < arrival->bytes; i++)
        if ((start + i) >> arrival->cell_shift == cell &&
            stored_byte(step, lane, i) != byte_before(arrival, step, lane, pointer + i))
            return false;
    return true;
}

static const char *why_unordered(const struct arrival *arrival, struct actor earlier, uint64_t time,
                                 struct actor later)
{
    const struct group_order *order = arrival->order;
    uint32_t width = order->launch->check->module->width;
    if (earlier.group != later.group)
        return "they are in different work-groups, which only atomics can order";
    if (time < order->last_barrier_time)
        return arrival->domain == DOMAIN_LOCAL
                   ? "the barrier between them lacks CLK_LOCAL_MEM_FENCE"
                   : "the barrier between them lacks CLK_GLOBAL_MEM_FENCE";
    if (earlier.item / width == later.item / width && earlier.item != later.item)
        return "no barrier orders them, and running in one sub-group orders nothing";
    return "no barrier or atomic orders them";
}

static void report_side(struct report *report, const struct check *check, const struct ir_op *op,
                        struct actor actor)
{
    const char *access = report_access(report, op);
    report_actor(report, check, op, actor,
                 check->is_async[op->id] ? report_phrase(report, "async copy's %s", access)
                                         : access);
}

static void report_race(const struct arrival *arrival, unsigned lane, uint64_t cell,
                        uint64_t record, bool is_same_value)
{
    struct inquiry *inquiry = arrival->context;
    struct races *launch = inquiry->group->launch;
    const struct ir_op *op = inquiry->step->op, *other = site_of(launch, record);
    struct fault_site site = {"data race", is_same_value ? "same value" : "race", op, other,
                              inquiry->object};
    struct report *report = count_fault(launch->check, site, !(inquiry->racing >> lane & 1));
    inquiry->racing |= lane_bit(lane);
    if (!report)
        return;
    report->count += !report->count;
    uint64_t agent = record_agent(&launch->archive, record),
             cell_start = cell << arrival->cell_shift;
    struct actor earlier = {agent >> launch->order.item_bits,
                            agent & ((1u << launch->order.item_bits) - 1)};
    struct actor later = actor_of(inquiry->step, lane);
    uint64_t offset = cell_start > arrival->origin + arrival->offsets[lane]
                          ? cell_start - arrival->origin
                          : arrival->offsets[lane];
    report_summary(report, "%s at %s",
                   is_same_value ? "two writes of the same value"
                   : ir_access_writes(op) && ir_access_writes(other) ? "two writes"
                                                                     : "a read and a write",
                   report_offset(report, inquiry->object, offset));
    report_side(report, launch->check, other, earlier);
    report_side(report, launch->check, op, later);
    report_note(report, NULL, "%s",
                why_unordered(arrival, earlier, record_time(&launch->archive, record), later));
}

static bool hear_conflict(const struct arrival *arrival, unsigned lane, uint64_t cell,
                          uint64_t earlier)
{
    const struct inquiry *inquiry = arrival->context;
    const struct races *launch = inquiry->group->launch;
    bool is_same_value = inquiry->step->op->code == IR_STORE &&
                         site_of(launch, earlier)->code == IR_STORE &&
                         stores_same_value(arrival, inquiry->step, lane, cell);
    if (!is_same_value || launch->reports_same_value)
        report_race(arrival, lane, cell, earlier, is_same_value);
    return is_same_value;
}

/* A work-group whose clock has outrun the records is checked no further. */
static void enter_history(struct group_races *group, const struct step *step,
                          struct checked_object *object, uint64_t lanes, bool writes)
{
    struct races *launch = group->launch;
    struct archive *archive = &launch->archive;
    struct region *region = region_of(&launch->regions, object);
    const struct ir_op *op = step->op;
    if (!lanes || !region->can_race || group->order.now > archive->last_time)
        return;
    uint64_t flags = (writes ? RECORD_WRITES : 0) | (counts_as_atomic(op) ? RECORD_ATOMIC : 0) |
                     (launch->check->is_async[op->id] ? RECORD_ASYNC : 0);
    history_add(&(struct arrival){
        .archive = archive,
        .history =
            object->space == IR_LOCAL ? &group->local[region->local_index] : &region->history,
        .order = &group->order,
        .domain = domain_of(object),
        .lanes = lanes,
        .first_item = step->lanes.base,
        .first_record = (group->order.first_agent + step->lanes.base) << archive->agent_shift |
                        group->order.now << archive->time_shift |
                        (uint64_t)launch->site_numbers[op->id] << RECORD_FLAG_BITS | flags,
        .offsets = launch->check->targets.offsets,
        .origin = object->start - region->start,
        .bytes = ir_access_bytes(op),
        .cell_shift = region->cell_shift,
        .conflict = hear_conflict,
        .context = &(struct inquiry){.group = group, .step = step, .object = object},
    });
}

static bool is_shared(const struct accessed *target)
{
    return target->valid && target->object->space != IR_PRIVATE;
}

static uint64_t before_load_or_store(void *state, const struct step *step)
{
    struct group_races *group = state;
    EACH_ACCESSED (target, group->launch->check)
        if (is_shared(target))
            enter_history(group, step, target->object, target->valid, step->op->code == IR_STORE);
    item_set_remove(&group->order.only_polled, step->lanes);
    return step->lanes.mask;
}

/* A compare-and-exchange that fails only reads. */
static uint64_t lanes_that_wrote(const struct step *step, uint64_t lanes)
{
    const struct ir_op *op = step->op;
    if (op->code != IR_ATOMIC || IR_ATOMIC_WHAT(op->immediate) != IR_ATOMIC_COMPARE_EXCHANGE)
        return ir_access_writes(op) ? lanes : 0;
    EACH_LANE (lane, lanes)
        if (values_of(&step->values, op)[lane] != operand_values(step, 1)[lane])
            lanes &= ~lane_bit(lane);
    return lanes;
}

static void synchronise(struct group_races *group, const struct step *step,
                        const struct accessed *target, uint64_t wrote)
{
    struct races *launch = group->launch;
    struct region *region = region_of(&launch->regions, target->object);
    order_begin_accesses(&group->order, step);
    EACH_LANE (lane, target->valid) {
        uint64_t word = (operand_values(step, 0)[lane] - region->start) / sizeof(uint32_t);
        void *published =
            target->object->space == IR_GLOBAL && launch->order.domains >> DOMAIN_GLOBAL & 1
                ? sparse_at(&region->published, launch->check->arena, word)
                : NULL;
        order_access(&group->order, step, lane, wrote >> lane & 1, published);
    }
    order_end_accesses(&group->order);
}

/* An atomic is judged before it acquires, since it might as well have come too early. */
static void after_op(void *state, const struct step *step)
{
    struct group_races *group = state;
    const struct ir_op *op = step->op;
    if (op->code == IR_FENCE) {
        order_acquire_fence(&group->order, op, step->lanes);
        order_release_fence(&group->order, op, step->lanes);
        return;
    }
    EACH_ACCESSED (target, group->launch->check) {
        if (!is_shared(target))
            continue;
        uint64_t wrote = lanes_that_wrote(step, target->valid);
        if (op->code == IR_ATOMIC) {
            enter_history(group, step, target->object, target->valid & ~wrote, false);
            enter_history(group, step, target->object, wrote, true);
        }
        if (group->launch->order.has_acquires)
            synchronise(group, step, target, wrote);
    }
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct races *launch = state;
    bool can_race = launch->site_numbers[op->id];
    return (can_race && op->code != IR_ATOMIC) << HOOK_ACCESS |
           ((can_race && op->code == IR_ATOMIC) || order_cares_for(&launch->order, op))
               << HOOK_AFTER_OP;
}

static void hear(void *state, const struct core_event *event)
{
    order_hear(&((struct group_races *)state)->order, event);
}

static void number_sites(struct races *launch)
{
    const struct check *check = launch->check;
    launch->site_numbers = ARENA_NEW(check->arena, uint32_t, check->module->op_count);
    LIST_PUSH(check->arena, launch->sites, NULL);
    for (uint32_t id = 0; id < check->module->op_count; id++) {
        const struct ir_op *op = check->module->ops[id];
        if (!ir_is_access(op) || op->space == IR_PRIVATE)
            continue;
        const struct checked_object *object = fixed_object(check, op->operands[0]);
        if (object && !(object->region && object->region->can_race))
            continue;
        launch->site_numbers[id] = launch->sites.count;
        LIST_PUSH(check->arena, launch->sites, op);
    }
}

static unsigned bits_for(uint64_t count)
{
    return count > 1 ? size_class(count) : 0;
}

/* The time gets the bits of a record that the agents and the sites leave. */
static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct races *launch = ARENA_NEW(observed->arena, struct races, 1);
    struct check *check = launch->check = check_of(observed);
    find_regions(&launch->regions, check);
    number_sites(launch);
    order_begin_launch(&launch->order, check, launch->regions.domains);
    const uint64_t *groups = check->request->range.group_count;
    unsigned agent_bits = bits_for(groups[0] * groups[1] * groups[2]) + launch->order.item_bits;
    unsigned time_shift = RECORD_FLAG_BITS + bits_for(launch->sites.count);
    if (!launch->regions.domains || agent_bits + time_shift > 63)
        return true;
    launch->archive = (struct archive){
        .time_shift = time_shift,
        .agent_shift = 63 - agent_bits,
        .last_time = (UINT64_C(1) << (63 - agent_bits - time_shift)) - 1,
        .keeps_everyone = launch->order.has_partial_barriers || launch->order.has_acquires,
        .lists.arena = check->arena,
    };
    launch->reports_same_value = check->wanted & CHECK_SAME_VALUE;
    *state = launch;
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct races *launch = launch_state;
    uint32_t count = launch->regions.local.count;
    struct group_races *group = *state = spare_take(
        &launch->spares, launch->check->arena, sizeof(*group) + count * sizeof(struct history));
    for (uint32_t i = 0; i < count && !group->launch; i++)
        history_init(&group->local[i], region_cells(launch->regions.local.items[i]));
    group->launch = launch;
    launch->open_groups++;
    order_begin_group(&launch->order, &group->order, place);
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_races *group = state;
    struct races *launch = group->launch;
    for (uint32_t i = 0; i < launch->regions.local.count; i++)
        history_clear(&group->local[i], &launch->archive);
    order_end_group(&group->order);
    spare_give(&launch->spares, group);
    if (--launch->open_groups || launch->order.has_acquires)
        return;
    LIST_EACH (region, launch->regions.global)
        history_condense(&(*region)->history);
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECKS_OF_RACES;
}

const struct observer race_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .access = before_load_or_store,
    .after_op = after_op,
    .event = hear,
    .end_group = end_group,
};
