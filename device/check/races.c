/* The checker of `data race`: two accesses to the same byte, of which one writes, that are not both
 * atomic with a scope that holds the other, and of which neither happens before the other. order.h
 * says what happens before what, and history.h what is remembered. */
#include "device/check/races.h"

enum { FIRST_CROWD_BYTES = 8 << 20, CROWD_BYTES_PER_ITEM = 32, CROWD_BYTES_PER_BYTE = 4 };
enum { FIRST_CROWD_CREDIT = 1 << 26 };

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

static struct race race_with(const struct arrival *arrival, unsigned lane, uint64_t cell,
                             uint64_t record)
{
    const struct inquiry *inquiry = arrival->context;
    const struct races *launch = inquiry->group->launch;
    uint32_t width = launch->check->module->width;
    uint64_t agent = record_agent(&launch->archive, record), offset = arrival->offsets[lane];
    uint64_t cell_start = cell << arrival->cell_shift;
    struct actor later = actor_of(inquiry->step, lane),
                 earlier = {agent >> launch->order.item_bits,
                            agent & ((1u << launch->order.item_bits) - 1)};
    return (struct race){
        .earlier = site_of(launch, record),
        .later = inquiry->step->op,
        .earlier_actor = earlier,
        .later_actor = later,
        .object = inquiry->object,
        .offset = cell_start > arrival->origin + offset ? cell_start - arrival->origin : offset,
        .times = !(inquiry->racing >> lane & 1),
        .level = earlier.group != later.group                 ? LEVEL_DEVICE
                 : earlier.item / width != later.item / width ? LEVEL_GROUP
                                                              : LEVEL_SUB_GROUP,
        .is_across_barrier = record_time(&launch->archive, record) < arrival->order->now,
    };
}

static bool hear_conflict(const struct arrival *arrival, unsigned lane, uint64_t cell,
                          uint64_t earlier)
{
    struct inquiry *inquiry = arrival->context;
    struct races *launch = inquiry->group->launch;
    struct race race = race_with(arrival, lane, cell, earlier);
    bool are_in_scope = earlier & arrival->first_record & RECORD_ATOMIC &&
                        level_of(race.earlier) >= (int)race.level &&
                        level_of(race.later) >= (int)race.level;
    if (are_in_scope && (!(earlier & arrival->first_record & RECORD_WEAK) ||
                         race.earlier->code == IR_ATOMIC || race.later->code == IR_ATOMIC))
        return true;
    race.is_same_value = race.earlier->code == IR_STORE && race.later->code == IR_STORE &&
                         stores_same_value(arrival, inquiry->step, lane, cell);
    if (race.is_same_value && !launch->reports_same_value)
        return true;
    inquiry->racing |= lane_bit(lane);
    race.cure = find_cure(inquiry->group, &race);
    (are_in_scope ? doubt_race : report_race)(launch, &race);
    return race.is_same_value || are_in_scope;
}

/* `kind` is of a record. */
static void enter_history(struct group_races *group, const struct step *step,
                          struct checked_object *object, uint64_t lanes, uint64_t kind)
{
    struct races *launch = group->launch;
    struct archive *archive = &launch->archive;
    struct region *region = object->region;
    const struct ir_op *op = step->op;
    if (!lanes)
        return;
    if (group->order.now + group->order.most_ticks > archive->last_time) {
        launch->has_outrun_records = true;
        return;
    }
    uint64_t flags = kind | (launch->check->is_async[op->id] ? RECORD_ASYNC : 0);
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
        .origin = offset_in_region(object, 0),
        .bytes = ir_access_bytes(op),
        .cell_shift = region->cell_shift,
        .follows_updates = op->code == IR_ATOMIC && kind & RECORD_WRITES &&
                           launch->order.is_used[op->id] &&
                           (op_acquires(&launch->order, op) || launch->order.has_fences),
        .conflict = hear_conflict,
        .context = &(struct inquiry){.group = group, .step = step, .object = object},
    });
}

static bool is_shared(const struct accessed *target)
{
    return target->valid && target->object->space != IR_PRIVATE;
}

static bool can_race(struct races *launch, const struct accessed *target)
{
    return is_shared(target) && region_of(&launch->regions, target->object)->can_race;
}

/* Returns the lanes whose word is a flag, which an atomic or a poll makes it. */
static uint64_t find_flag_words(struct races *launch, const struct ir_op *op,
                                const struct accessed *target)
{
    const uint64_t *offsets = launch->check->targets.offsets;
    bool makes_flags = op->code == IR_ATOMIC || launch->order.is_poll[op->id];
    uint64_t lanes = makes_flags ? target->valid : 0;
    EACH_LANE (lane, launch->order.has_volatiles ? target->valid : 0) {
        uint64_t byte = offset_in_region(target->object, offsets[lane]);
        if (makes_flags)
            *sparse_at(&target->object->region->flag_words, launch->check->arena, byte / 64) |=
                UINT64_C(1) << byte % 64;
        else if (is_flag_word(target->object, offsets[lane]))
            lanes |= lane_bit(lane);
    }
    return lanes;
}

static uint64_t before_load_or_store(void *state, const struct step *step)
{
    struct group_races *group = state;
    struct races *launch = group->launch;
    uint64_t writes = step->op->code == IR_STORE ? RECORD_WRITES : 0;
    EACH_ACCESSED (target, launch->check) {
        if (!can_race(launch, target))
            continue;
        if (!ir_communicates(step->op) || !launch->order.has_flags) {
            enter_history(group, step, target->object, target->valid, writes);
            continue;
        }
        uint64_t at_flags = find_flag_words(launch, step->op, target);
        enter_history(group, step, target->object, at_flags, writes | RECORD_ATOMIC);
        enter_history(group, step, target->object, target->valid & ~at_flags,
                      writes | RECORD_ATOMIC | RECORD_WEAK);
    }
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

static bool hands_over(const struct order *order)
{
    return order->has_acquires || order->has_relaxed_reads;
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
        if (op->code == IR_ATOMIC && can_race(group->launch, target)) {
            uint64_t kind =
                RECORD_ATOMIC | (is_wide_atomic(op, domain_of(target->object)) ? 0 : RECORD_WEAK);
            find_flag_words(group->launch, op, target);
            enter_history(group, step, target->object, target->valid & ~wrote, kind);
            enter_history(group, step, target->object, wrote, kind | RECORD_WRITES);
        }
        if (hands_over(&group->launch->order))
            note_handovers(group, step, target, wrote);
        if (group->launch->order.has_acquires)
            synchronise(group, step, target, wrote);
    }
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct races *launch = state;
    bool is_site = launch->site_numbers[op->id];
    bool after = (is_site && op->code == IR_ATOMIC) || order_cares_for(&launch->order, op) ||
                 (ir_communicates(op) && hands_over(&launch->order));
    return (is_site && op->code != IR_ATOMIC) << HOOK_ACCESS | after << HOOK_AFTER_OP;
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
    if (!launch->regions.domains)
        return true;
    check->settle = settle_races;
    check->settled = launch;
    if ((launch->has_outrun_records = agent_bits + time_shift > 57))
        return true;
    uint64_t last_time = (UINT64_C(1) << (63 - agent_bits - time_shift)) - 1;
    launch->archive = (struct archive){
        .time_shift = time_shift,
        .agent_shift = 63 - agent_bits,
        .last_time = last_time & LAST_KNOWN_TIME >> 1,
        .keeps_everyone = launch->order.has_partial_barriers || launch->order.has_acquires,
        .crowds.arena = check->arena,
        .most_crowd_bytes =
            FIRST_CROWD_BYTES + CROWD_BYTES_PER_ITEM * range_items(&check->request->range),
        .credit = FIRST_CROWD_CREDIT,
    };
    LIST_EACH (region, launch->regions.global)
        launch->archive.most_crowd_bytes +=
            CROWD_BYTES_PER_BYTE * ((*region)->end - (*region)->start);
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
    group->reads = NULL;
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
    if (--launch->open_groups || launch->archive.keeps_everyone)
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
