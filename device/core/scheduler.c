/* The scheduler's choices, and the meaning of each gateway op. */
#include "device/core/scheduler.h"

#include <stdlib.h>

bool scheduler_create(struct scheduler *scheduler, uint32_t named_barriers, uint32_t most_items)
{
    *scheduler = (struct scheduler){.table.entries = malloc(most_items * sizeof(struct entry))};
    scheduler->gathering.table = &scheduler->table;
    return gateway_create(&scheduler->gateway, named_barriers, most_items, &scheduler->table.ready,
                          &scheduler->listener) &&
           scheduler->table.entries;
}

void scheduler_destroy(struct scheduler *scheduler)
{
    gateway_destroy(&scheduler->gateway);
    free(scheduler->gathering.items);
    free(scheduler->table.entries);
}

void scheduler_reset(struct scheduler *scheduler, const struct ir_module *module,
                     uint32_t sub_groups)
{
    table_reset(&scheduler->table, module->width, sub_groups);
    gateway_reset(&scheduler->gateway, module->width);
    gathering_reset(&scheduler->gathering, module);
    scheduler->sub_group = 0;
    scheduler->useful_turns = 0;
    scheduler->restless = false;
}

void scheduler_admit(struct scheduler *scheduler, uint32_t sub_group, uint64_t lanes)
{
    item_set_add(&scheduler->gateway.live,
                 (struct lanes){lanes, sub_group * scheduler->table.width});
}

static void take(struct scheduler *scheduler, struct entry entry)
{
    table_take(&scheduler->table, entry);
    scheduler->sub_group = entry.sub_group;
    scheduler->listener.op = entry.next;
    ANNOUNCE(&scheduler->listener, .kind = CORE_SWITCH,
             .lanes = table_lanes(&scheduler->table, entry));
}

bool scheduler_take_from(struct scheduler *scheduler, uint32_t sub_group, struct entry *entry)
{
    if (scheduler->gathering.is_in_use)
        gathering_settle(&scheduler->gathering, sub_group);
    *entry = policy_choose(&scheduler->policy, &scheduler->table, sub_group);
    if (entry->lanes)
        take(scheduler, *entry);
    return entry->lanes != 0;
}

static bool take_by_policy(struct scheduler *scheduler, struct entry *entry)
{
    uint32_t count = scheduler->table.sub_groups, first = scheduler->sub_group;
    if (scheduler->policy.kind == POLICY_RANDOM)
        first = (uint32_t)(turns_random(&scheduler->policy.chance) % count);
    for (uint32_t i = 0; i < count; i++)
        if (scheduler_take_from(scheduler, (first + i) % count, entry))
            return true;
    scheduler->sub_group = 0;
    return false;
}

static bool take_ready(struct scheduler *scheduler, struct entry *entry)
{
    if (scheduler->policy.kind != POLICY_SWITCHING)
        return take_by_policy(scheduler, entry);
    struct divergence_table *table = &scheduler->table;
    uint32_t item = item_set_next(&table->ready, scheduler->sub_group * table->width);
    if (item == NO_ITEM && scheduler->sub_group)
        item = item_set_next(&table->ready, 0);
    if (item == NO_ITEM) {
        scheduler->sub_group = 0;
        return false;
    }
    *entry = table_lowest_ready(table, item >> __builtin_ctz(table->width));
    take(scheduler, *entry);
    return true;
}

/* Whether a barrier holds up one of the awaited lanes, and cannot release without the company. */
static bool blocks_awaited(const struct scheduler *scheduler, struct company company)
{
    const struct gateway *gateway = &scheduler->gateway;
    struct lanes own = table_lanes(&scheduler->table, company.entry);
    struct lanes awaited = with_mask(own, company.awaited);
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        const struct barrier *barrier = &gateway->barriers[i];
        if (!item_set_among(&barrier->waiting, awaited) && !item_set_among(&barrier->held, awaited))
            continue;
        struct item_set silent = item_set_without(
            barrier->count ? &gateway->live : &barrier->registered, &barrier->signalled);
        bool has_own = item_set_among(&silent, own);
        item_set_remove(&silent, own);
        if (has_own &&
            (!barrier->count || item_set_count(&silent) < barrier->count - barrier->signals))
            return true;
    }
    return false;
}

/* Lanes that wait for an earlier gather op are never first. A shuffle that would read a missing
 * lane comes last. */
struct company scheduler_first_to_go(const struct scheduler *scheduler)
{
    const struct gathering *gathering = &scheduler->gathering;
    struct item_set left = gathering->waiting;
    struct company best = {0};
    unsigned best_rank = 0;
    EACH_ITEM (item, &left) {
        struct company company = gathering_company(gathering, item);
        struct lanes lanes = table_lanes(&scheduler->table, company.entry);
        item_set_remove(&left, lanes);
        unsigned rank = 1 + blocks_awaited(scheduler, company) + 2 * !company.reads_awaited;
        if (rank > best_rank &&
            !item_set_among(&gathering->waiting, with_mask(lanes, company.awaited))) {
            best = company;
            best_rank = rank;
        }
    }
    return best;
}

/* When all lanes that do not wait at a gather op are stalled on barriers, none of them can come. */
bool scheduler_free_gathered(struct scheduler *scheduler)
{
    struct divergence_table *table = &scheduler->table;
    struct item_set was_waiting = scheduler->gathering.waiting;
    for (uint32_t sub_group = 0; sub_group < table->sub_groups; sub_group++)
        gathering_settle(&scheduler->gathering, sub_group);
    if (!item_set_covers(&scheduler->gathering.waiting, &was_waiting))
        return true;
    if (!item_set_is_empty(&table->resting))
        return false;
    struct company company = scheduler_first_to_go(scheduler);
    if (company.entry.lanes)
        gathering_go_without(&scheduler->gathering, company);
    return company.entry.lanes != 0;
}

bool scheduler_take(struct scheduler *scheduler, struct entry *entry)
{
    if (!scheduler->gathering.is_in_use)
        return take_ready(scheduler, entry);
    gathering_settle(&scheduler->gathering, scheduler->sub_group);
    while (!take_ready(scheduler, entry))
        if (!scheduler_free_gathered(scheduler))
            return false;
    return true;
}

void scheduler_take_all(struct scheduler *scheduler)
{
    gathering_reset(&scheduler->gathering, scheduler->gathering.module);
    table_reset(&scheduler->table, scheduler->table.width, scheduler->table.sub_groups);
}

void scheduler_defer(struct scheduler *scheduler, struct entry entry)
{
    struct divergence_table *table = &scheduler->table;
    struct lanes lanes = table_lanes(table, entry);
    uint64_t others = item_set_among(&table->ready, with_mask(lanes, table_add(table, entry)));
    item_set_add(&table->ready, lanes);
    scheduler->listener.op = entry.next;
    if (others)
        ANNOUNCE(&scheduler->listener, .kind = CORE_MERGE, .lanes = lanes, .others = others);
}

void scheduler_split(struct scheduler *scheduler, uint32_t op, struct entry taken,
                     struct entry other)
{
    scheduler->listener.op = op;
    ANNOUNCE(&scheduler->listener, .kind = CORE_SPLIT,
             .lanes = table_lanes(&scheduler->table, taken), .others = other.lanes);
    scheduler_defer(scheduler, taken);
    scheduler_defer(scheduler, other);
}

/* A loop that gets work done is probably finite, and the code after it runs faster for all lanes.
 * So for a while the whole sub-group rests with it, and no lane runs ahead. Each work-group that
 * outlasts this tolerance halves it for the next. */
static bool keeps_together(struct scheduler *scheduler, struct turns *turns, bool useful)
{
    if (!useful || scheduler->restless || scheduler->policy.kind == POLICY_STACK)
        return false;
    if (scheduler->useful_turns++ < turns->tolerance)
        return true;
    turns->tolerance /= 2;
    return false;
}

void scheduler_give_up(struct scheduler *scheduler, struct turns *turns, struct entry entry,
                       bool useful)
{
    struct divergence_table *table = &scheduler->table;
    struct lanes lanes = table_lanes(table, entry);
    table_add(table, entry);
    if (keeps_together(scheduler, turns, useful))
        lanes.mask |= item_set_among(&table->ready, with_mask(lanes, first_lanes(table->width)));
    else
        scheduler->restless = true;
    item_set_remove(&table->ready, lanes);
    item_set_add(&table->resting, lanes);
    scheduler->listener.op = entry.next - 1;
    ANNOUNCE(&scheduler->listener, .kind = CORE_GIVE_UP, .lanes = lanes);
}

static bool call_gateway(struct scheduler *scheduler, const struct gateway_call *call,
                         struct lanes lanes)
{
    if (!gateway_call(&scheduler->gateway, call, lanes))
        return false;
    if (scheduler->listener.hear && call->action != GATEWAY_JOIN) {
        lanes.mask &= ~item_set_among(&scheduler->table.ready, lanes);
        if (lanes.mask)
            ANNOUNCE(&scheduler->listener, .kind = CORE_STALL, .lanes = lanes,
                     .barrier = call->barrier);
    }
    return true;
}

/* The lanes of `mask` whose value of an operand is that of the lowest. */
static uint64_t lanes_alike(const struct ir_op *operand, const uint64_t *values, uint64_t mask)
{
    if (operand->code == IR_CONSTANT)
        return mask;
    uint64_t first = values[__builtin_ctzll(mask)], alike = 0;
    EACH_LANE (lane, mask)
        alike |= (uint64_t)(values[lane] == first) << lane;
    return alike;
}

/* One call for each barrier that the lanes name. Those that name one barrier stay in lane order. */
static bool call_named(struct scheduler *scheduler, struct gateway_call call, struct lanes lanes,
                       const struct ir_op *op, const uint64_t *const operands[2])
{
    call.barrier.bank = op->immediate & IR_VENDOR_BANK ? BANK_VENDOR : BANK_NAMED;
    for (uint64_t left = lanes.mask; left; left &= ~lanes.mask) {
        unsigned first = (unsigned)__builtin_ctzll(left);
        call.barrier.number = (uint32_t)operands[0][first];
        lanes.mask = lanes_alike(op->operands[0], operands[0], left);
        if (call.counted) {
            uint64_t unlike = lanes.mask & ~lanes_alike(op->operands[1], operands[1], lanes.mask);
            lanes.mask &= ~unlike & (unlike - 1);
            call.count = (uint32_t)operands[1][first];
        }
        if (!call_gateway(scheduler, &call, lanes))
            return false;
    }
    return true;
}

static bool join(struct scheduler *scheduler, struct lanes lanes, const struct ir_op *op,
                 const uint64_t *const operands[2])
{
    uint64_t members = 0;
    EACH_LANE (lane, lanes.mask)
        members |= (operands[1][lane] & 1) << lane;
    struct gateway_call call = {.action = GATEWAY_JOIN};
    return call_named(scheduler, call, with_mask(lanes, members), op, operands);
}

bool scheduler_call(struct scheduler *scheduler, struct entry entry, const struct ir_op *op,
                    const uint64_t *const operands[2])
{
    struct lanes lanes = table_lanes(&scheduler->table, entry);
    const struct ir_op_info *info = &ir_op_infos[op->code];
    struct gateway_call call = {
        .action = info->action, .barrier.bank = info->bank, .counted = info->traits & COUNTED};
    bool is_gathered = scheduler->policy.kind != POLICY_STACK ||
                       policy_gathers(&scheduler->policy, &scheduler->table, entry.sub_group, op);
    table_add(&scheduler->table, entry);
    scheduler->listener.op = op->id;
    if (!is_gathered) {
        ANNOUNCE(&scheduler->listener, .kind = CORE_STALL, .lanes = lanes,
                 .barrier = {BANK_SUB_GROUP, entry.sub_group});
        return true;
    }
    if (call.barrier.bank == BANK_NAMED)
        return call_named(scheduler, call, lanes, op, operands);
    if (call.barrier.bank == BANK_SUB_GROUP)
        call.barrier.number = entry.sub_group;
    if (op->code == IR_REGISTER && !join(scheduler, lanes, op, operands))
        return false;
    return call_gateway(scheduler, &call, lanes);
}

bool scheduler_return(struct scheduler *scheduler, struct entry entry)
{
    struct lanes lanes = table_lanes(&scheduler->table, entry);
    scheduler->listener.op = entry.next;
    ANNOUNCE(&scheduler->listener, .kind = CORE_RETURN, .lanes = lanes);
    return gateway_return(&scheduler->gateway, lanes);
}

bool scheduler_gather(struct scheduler *scheduler, struct entry entry, const uint64_t *sources)
{
    struct gathering *gathering = &scheduler->gathering;
    if (!gathering_wait(gathering, entry, sources))
        return false;
    if (!scheduler->listener.hear)
        return true;
    struct lanes lanes = table_lanes(&scheduler->table, entry);
    uint64_t awaited =
        gathering_company(gathering, lanes.base + __builtin_ctzll(lanes.mask)).awaited;
    scheduler->listener.op = entry.next - 1;
    if (awaited)
        ANNOUNCE(&scheduler->listener, .kind = CORE_GATHER, .lanes = lanes, .others = awaited);
    return true;
}

enum round_end scheduler_round_end(const struct scheduler *scheduler)
{
    if (item_set_is_empty(&scheduler->gateway.live))
        return ROUND_FINISHED;
    return item_set_is_empty(&scheduler->table.resting) ? ROUND_DEADLOCK : ROUND_RESTING;
}

/* One lane in 2, 4, ... or 64. */
static uint64_t random_lanes(struct turns *turns)
{
    uint64_t lanes = turns_random(turns);
    for (uint64_t halvings = turns_random(turns) % 6; halvings; halvings--)
        lanes &= turns_random(turns);
    return lanes;
}

/* Lanes that try locks in opposite orders would stay in step for ever, unless a round now and then
 * splits their entry by a random mask. In a crowd, only a sparse one lets a lane through. */
static bool splits_round(const struct scheduler *scheduler, struct turns *turns)
{
    enum { ROUNDS_PER_SPLIT = 4 };
    return turns && scheduler->restless && turns_random(turns) % ROUNDS_PER_SPLIT == 0;
}

void scheduler_start_round(struct scheduler *scheduler, struct turns *turns)
{
    struct divergence_table *table = &scheduler->table;
    bool splits = splits_round(scheduler, turns);
    for (unsigned i = 0; i * 64 < table->sub_groups * table->width; i++) {
        uint64_t woken = table->resting.words[i] & (splits ? random_lanes(turns) : UINT64_MAX);
        table->ready.words[i] |= woken;
        table->resting.words[i] &= ~woken;
    }
}

bool scheduler_wake(struct scheduler *scheduler, uint32_t sub_group, struct turns *turns)
{
    struct divergence_table *table = &scheduler->table;
    struct lanes woken = {first_lanes(table->width), sub_group * table->width};
    woken.mask = item_set_among(&table->resting, woken);
    if (!woken.mask)
        return false;
    if (splits_round(scheduler, turns))
        woken.mask &= random_lanes(turns);
    item_set_add(&table->ready, woken);
    item_set_remove(&table->resting, woken);
    return true;
}
