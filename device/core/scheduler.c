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
    struct policy *policy = &scheduler->policy;
    *entry = policy->rules ? policy->rules->choose_entry(policy, &scheduler->table, sub_group)
                           : table_lowest_ready(&scheduler->table, sub_group);
    if (entry->lanes)
        take(scheduler, *entry);
    return entry->lanes != 0;
}

static bool take_by_policy(struct scheduler *scheduler, struct entry *entry)
{
    uint32_t count = scheduler->table.sub_groups, first = scheduler->sub_group;
    for (uint32_t i = 0; i < count; i++)
        if (scheduler_take_from(scheduler, (first + i) % count, entry))
            return true;
    scheduler->sub_group = 0;
    return false;
}

static bool take_ready(struct scheduler *scheduler, struct entry *entry)
{
    if (scheduler->policy.rules)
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

void scheduler_rest(struct scheduler *scheduler, struct entry entry, bool with_sub_group)
{
    struct divergence_table *table = &scheduler->table;
    struct lanes lanes = table_lanes(table, entry);
    table_add(table, entry);
    if (with_sub_group)
        lanes.mask |= item_set_among(&table->ready, with_mask(lanes, first_lanes(table->width)));
    item_set_remove(&table->ready, lanes);
    item_set_add(&table->resting, lanes);
    scheduler->listener.op = entry.next - 1;
    ANNOUNCE(&scheduler->listener, .kind = CORE_GIVE_UP, .lanes = lanes);
}

void scheduler_hold(struct scheduler *scheduler, struct entry entry)
{
    struct lanes lanes = table_lanes(&scheduler->table, entry);
    table_add(&scheduler->table, entry);
    item_set_add(&scheduler->table.resting, lanes);
    scheduler->listener.op = entry.next - 1;
    ANNOUNCE(&scheduler->listener, .kind = CORE_HOLD, .lanes = lanes);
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
    const struct policy_rules *rules = scheduler->policy.rules;
    bool reaches_gateway = !rules || rules->reaches_gateway(&scheduler->policy, &scheduler->table,
                                                            entry.sub_group, op);
    table_add(&scheduler->table, entry);
    scheduler->listener.op = op->id;
    if (!reaches_gateway) {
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

void scheduler_wake(struct scheduler *scheduler, struct lanes lanes)
{
    lanes.mask = item_set_among(&scheduler->table.resting, lanes);
    item_set_remove(&scheduler->table.resting, lanes);
    item_set_add(&scheduler->table.ready, lanes);
}
