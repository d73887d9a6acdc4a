/* What a kernel can synchronise by, and how knowledge passes to and from work-items. */
#include "device/check/order.h"

#include "device/check/polls.h"

enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4 };

unsigned named_domains(const struct ir_op *op)
{
    unsigned flags = IR_ATOMIC_WHAT(op->immediate);
    return ((flags & FENCE_LOCAL) != 0) << DOMAIN_LOCAL |
           ((flags & (FENCE_GLOBAL | FENCE_IMAGE)) != 0) << DOMAIN_GLOBAL;
}

unsigned fenced_domains(const struct order *order, const struct ir_op *op)
{
    return order->domains & named_domains(op);
}

int level_of(const struct ir_op *op)
{
    if (op->code == IR_LOAD || op->code == IR_STORE)
        return LEVEL_DEVICE;
    switch (IR_ATOMIC_SCOPE(op->immediate)) {
    case IR_SCOPE_ITEM:
        return -1;
    case IR_SCOPE_SUB_GROUP:
        return LEVEL_SUB_GROUP;
    case IR_SCOPE_GROUP:
        return LEVEL_GROUP;
    default:
        return LEVEL_DEVICE;
    }
}

bool is_store(const struct ir_op *op)
{
    return op->code == IR_STORE ||
           (op->code == IR_ATOMIC && IR_ATOMIC_WHAT(op->immediate) == IR_ATOMIC_STORE);
}

bool has_no_order(const struct ir_op *op)
{
    return op->code == IR_LOAD || op->code == IR_STORE ||
           (op->code == IR_ATOMIC && IR_ATOMIC_ORDER(op->immediate) == IR_NO_ORDER);
}

bool has_acquire_order(const struct ir_op *op)
{
    enum ir_order order = IR_ATOMIC_ORDER(op->immediate);
    return has_no_order(op) ? op->code != IR_STORE : order != IR_RELAXED && order != IR_RELEASE;
}

bool has_sequential_order(const struct ir_op *op)
{
    return !has_no_order(op) && IR_ATOMIC_ORDER(op->immediate) == IR_SEQUENTIAL;
}

bool op_releases(const struct ir_op *op)
{
    enum ir_order order = IR_ATOMIC_ORDER(op->immediate);
    return !has_no_order(op) && order != IR_RELAXED && order != IR_ACQUIRE;
}

/* A work-item that ignores an atomic's result cannot tell whom it came after, so in another
 * schedule it comes first. Unless a relaxed read has told it, such an atomic acquires nothing. */
bool op_acquires(const struct order *order, const struct ir_op *op)
{
    if (!has_acquire_order(op))
        return false;
    if (op->code == IR_LOAD)
        return order->has_flags && order->is_used[op->id];
    return op->code != IR_ATOMIC || (IR_ATOMIC_WHAT(op->immediate) != IR_ATOMIC_STORE &&
                                     (order->is_used[op->id] || order->has_relaxed_reads));
}

/* A barrier with a wider scope than its own is a fence for those outside it. */
bool is_fence(const struct ir_op *op)
{
    if (IR_ATOMIC_ORDER(op->immediate) == IR_RELAXED)
        return false;
    if (op->code == IR_SUB_GROUP_BARRIER)
        return level_of(op) > LEVEL_SUB_GROUP;
    return op->code == IR_FENCE ||
           (ir_effect_of(op) == EFFECT_GATEWAY && level_of(op) > LEVEL_GROUP);
}

bool order_cares_for(const struct order *order, const struct ir_op *op)
{
    return order->has_acquires && (ir_communicates(op) || is_fence(op));
}

bool may_acquire(const struct ir_module *module)
{
    bool uses_a_read = false, has_order = false;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        has_order |= is_fence(op) || (ir_communicates(op) && has_acquire_order(op));
        for (unsigned i = 0; i < op->operand_count; i++)
            uses_a_read |= ir_communicates(op->operands[i]);
    }
    return uses_a_read && has_order;
}

static void survey_kernel(struct order *order)
{
    const struct ir_module *module = order->check->module;
    order->is_poll = find_polls(order->check);
    order->is_used = ARENA_NEW(order->check->arena, bool, module->op_count);
    for (uint32_t id = 0; id < module->op_count; id++)
        for (unsigned i = 0; i < module->ops[id]->operand_count; i++)
            order->is_used[module->ops[id]->operands[i]->id] = true;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        order->has_relaxed_reads |=
            ir_communicates(op) && order->is_used[id] && !has_acquire_order(op);
        order->has_flags |= op->code == IR_ATOMIC || order->is_poll[id];
        order->has_volatiles |= ir_communicates(op) && op->code != IR_ATOMIC && !order->is_poll[id];
        order->has_fences |= is_fence(op);
        order->has_partial_barriers |= ir_effect_of(op) == EFFECT_GATEWAY &&
                                       op->code != IR_BARRIER &&
                                       IR_ATOMIC_ORDER(op->immediate) != IR_RELAXED;
        if ((ir_communicates(op) || is_fence(op)) && level_of(op) >= 0)
            order->levels |= 1 << level_of(op);
    }
    order->has_acquires = order->has_fences && order->has_relaxed_reads;
    for (uint32_t id = 0; id < module->op_count; id++)
        order->has_acquires |=
            ir_communicates(module->ops[id]) && op_acquires(order, module->ops[id]);
}

void order_begin_launch(struct order *order, struct check *check, unsigned domains)
{
    const uint64_t *groups = check->request->range.group_count;
    *order = (struct order){.check = check, .domains = domains};
    while (1u << order->item_bits < check->items)
        order->item_bits++;
    EACH_DOMAIN (domain, domains)
        knowledge_store_init(&order->stores[domain], check->arena,
                             groups[0] * groups[1] * groups[2] << order->item_bits);
    survey_kernel(order);
}

struct knowledge **new_deposit(struct group_order *group, enum domain domain, uint32_t count)
{
    struct knowledge **holders = ARENA_NEW(&group->arena, struct knowledge *, count);
    LIST_PUSH(&group->arena, group->deposits, {domain, holders, count});
    return holders;
}

void order_begin_group(struct order *order, struct group_order *group,
                       const struct group_place *place)
{
    *group = (struct group_order){
        .launch = order,
        .place = place,
        .first_agent = place->index << order->item_bits,
        .arena.escape = order->check->arena->escape,
    };
}

void order_end_group(struct group_order *group)
{
    LIST_EACH (deposit, group->deposits)
        for (uint32_t i = 0; i < deposit->count; i++)
            know_only(&group->launch->stores[deposit->domain], &deposit->holders[i], NULL);
    arena_free(&group->arena);
}

void item_learns(struct group_order *group, enum domain domain, uint32_t item,
                 struct knowledge *from)
{
    struct outlook *outlook = &group->outlooks[domain];
    if (!from)
        return;
    if (!outlook->known)
        outlook->known = new_deposit(group, domain, group->place->items);
    learn(&group->launch->stores[domain], &outlook->known[item], from);
    outlook->knows_any = true;
}

static uint64_t time_of(const struct group_order *group, uint32_t item)
{
    return group->now + (group->ticks ? group->ticks[item] : 0);
}

void lanes_tick(struct group_order *group, struct lanes lanes)
{
    if (!group->ticks)
        group->ticks = ARENA_NEW(&group->arena, uint32_t, group->place->items);
    EACH_LANE (lane, lanes.mask) {
        uint32_t *ticks = &group->ticks[lanes.base + lane];
        *ticks += *ticks < UINT32_MAX;
        group->most_ticks = *ticks > group->most_ticks ? *ticks : group->most_ticks;
    }
}

void lanes_tell(struct group_order *group, enum domain domain, struct lanes lanes, bool and_did,
                struct knowledge **into)
{
    struct knowledge_store *store = &group->launch->stores[domain];
    const struct outlook *outlook = &group->outlooks[domain];
    const struct knowledge *told = NULL;
    EACH_LANE (lane, outlook->knows_any ? lanes.mask : 0) {
        struct knowledge *known = outlook->known[lanes.base + lane];
        if (known != told)
            learn(store, into, known);
        told = known;
    }

    learn_of_agents(store, into, group->first_agent, UINT64_C(1) << group->launch->item_bits,
                    outlook->barrier_time);
    for (uint64_t left = and_did ? lanes.mask : 0; left;) {
        uint32_t first = lanes.base + first_lane(left), count = 0;
        uint64_t time = time_of(group, first);
        for (; left && lanes.base + first_lane(left) == first + count &&
               time_of(group, first + count) == time;
             left &= left - 1)
            count++;
        learn_of_agents(store, into, group->first_agent + first, count, time + 1);
    }
}
