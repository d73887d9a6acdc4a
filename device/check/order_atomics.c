/* The order that atomics and fences give.
 *
 * An atomic object keeps what was released through it, once for each scope in which it could be
 * acquired. A release goes to its own scope and all narrower ones, and an acquire takes from the
 * same, so two work-items synchronise just if both their scopes hold both of them. */
#include "device/check/order.h"
#include "device/engines/interpreter/arithmetic.h"

/* One lane's access, in one domain. */
struct exchange {
    struct group_order *group;
    const struct step *step;
    enum domain domain;
    uint32_t item;
    uint64_t address;
    struct knowledge **published;
};

/* The kernel's levels, up to the op's. */
static unsigned levels_within(const struct order *order, const struct ir_op *op)
{
    return order->levels & ((1u << (level_of(op) + 1)) - 1);
}

static uint64_t instance_of(enum level level, const struct step *step)
{
    uint64_t group = level == LEVEL_DEVICE ? 0 : step->group->index;
    return 1 + group * MAX_SUB_GROUPS + (level == LEVEL_SUB_GROUP ? step->sub_group : 0);
}

struct release *release_to_acquire(struct release *releases, enum level level,
                                   const struct step *step)
{
    uint64_t within = releases[level].within;
    return within == instance_of(level, step) || within == WITHIN_SEVERAL ? &releases[level] : NULL;
}

struct release *release_to_add_to(struct release *releases, enum level level,
                                  const struct step *step)
{
    uint64_t *within = &releases[level].within, own = instance_of(level, step);
    *within = !*within || *within == own ? own : WITHIN_SEVERAL;
    return &releases[level];
}

static struct knowledge **kept_by_object(const struct exchange *exchange, enum level level)
{
    if (exchange->published && exchange->domain == DOMAIN_GLOBAL && level == LEVEL_DEVICE)
        return exchange->published;
    struct group_order *group = exchange->group;
    uint64_t instance = level == LEVEL_SUB_GROUP ? exchange->step->sub_group : 0;
    struct map_key key = {exchange->address,
                          (instance * LEVEL_COUNT + level) * DOMAIN_COUNT + exchange->domain};
    struct knowledge **kept = map_find(&group->objects, key);
    if (!kept) {
        kept = new_deposit(group, exchange->domain, 1);
        map_insert(&group->arena, &group->objects, key, kept);
    }
    return kept;
}

static struct knowledge **by_item(struct group_order *group, enum domain domain,
                                  struct knowledge ***array, uint32_t item)
{
    if (!*array)
        *array = new_deposit(group, domain, group->place->items);
    return &(*array)[item];
}

static struct knowledge *to_acquire(const struct exchange *exchange, enum level level)
{
    struct release *read = exchange->group->launch->read;
    if (!read)
        return *kept_by_object(exchange, level);
    read = release_to_acquire(read, level, exchange->step);
    return read ? read->order[exchange->domain] : NULL;
}

static void read_object(const struct exchange *exchange, bool has_failed)
{
    struct group_order *group = exchange->group;
    struct order *order = group->launch;
    const struct ir_op *op = exchange->step->op;
    bool acquires = op_acquires(order, op) && !(has_failed && op->flags & IR_FAILS_RELAXED);
    struct outlook *outlook = &group->outlooks[exchange->domain];
    EACH_LANE (level, acquires || order->has_fences ? levels_within(order, op) : 0) {
        struct knowledge *kept = to_acquire(exchange, level);
        if (acquires)
            item_learns(group, exchange->domain, exchange->item, kept);
        else if (kept)
            learn(&order->stores[exchange->domain],
                  by_item(group, exchange->domain, &outlook->seen[level], exchange->item), kept);
    }
}

/* An update continues what was released before it. A store that releases anything starts afresh. */
static void write_object(const struct exchange *exchange, bool is_store)
{
    struct group_order *group = exchange->group;
    struct knowledge_store *store = &group->launch->stores[exchange->domain];
    const struct ir_op *op = exchange->step->op;
    EACH_LANE (level, levels_within(group->launch, op)) {
        struct knowledge **fenced = group->outlooks[exchange->domain].fenced[level];
        const struct outlook *outlook = &group->outlooks[exchange->domain];
        bool tells =
            op_releases(op) || (has_no_order(op) && (outlook->barrier_time || outlook->knows_any));
        if (!tells && !(fenced && fenced[exchange->item]))
            continue;
        struct release *written = group->launch->written;
        struct knowledge **kept =
            written ? &release_to_add_to(written, level, exchange->step)->order[exchange->domain]
                    : kept_by_object(exchange, level);
        if (is_store && !written)
            know_only(store, kept, NULL);
        if (tells)
            lanes_tell(group, exchange->domain, one_item(exchange->item), op_releases(op), kept);
        if (!op_releases(op) && fenced)
            learn(store, kept, fenced[exchange->item]);
    }
}

bool write_alters(const struct step *step, unsigned lane)
{
    const struct ir_op *op = step->op;
    if (is_store(op))
        return true;
    uint64_t old = values_of(&step->values, op)[lane];
    uint64_t given = operand_values(step, op->operand_count - 1)[lane];
    return combine(IR_ATOMIC_WHAT(op->immediate), op->type, old, given) != old;
}

/* An update that leaves the object as it is, by a work-item that has done nothing else since its
 * last, is one more turn of a spin and has nothing new to release. */
static bool is_another_poll(struct group_order *group, const struct step *step, unsigned lane)
{
    if (step->op->code != IR_ATOMIC || is_store(step->op))
        return false;
    struct lanes own = with_mask(step->lanes, lane_bit(lane));
    bool polls = !write_alters(step, lane);
    bool polled = item_set_among(&group->only_polled, own);
    if (polls)
        item_set_add(&group->only_polled, own);
    else
        item_set_remove(&group->only_polled, own);
    return polls && polled;
}

void order_access(struct group_order *group, const struct step *step, unsigned lane, bool wrote,
                  struct knowledge **published)
{
    const struct ir_op *op = step->op;
    bool has_failed = !wrote;
    wrote = wrote && !is_another_poll(group, step, lane);
    EACH_DOMAIN (domain, group->launch->domains) {
        struct exchange exchange = {
            group, step, domain, step->lanes.base + lane, operand_values(step, 0)[lane], published};
        if (!is_store(op))
            read_object(&exchange, has_failed);
        if (wrote)
            write_object(&exchange, is_store(op));
    }
    if (wrote && op_releases(op))
        lanes_tick(group, one_item(step->lanes.base + lane));
}

void order_begin_accesses(struct group_order *group, const struct step *step)
{
    EACH_DOMAIN (domain, group->launch->domains)
        knowledge_ration(&group->launch->stores[domain], true,
                         __builtin_popcountll(step->lanes.mask));
}

void order_end_accesses(struct group_order *group)
{
    EACH_DOMAIN (domain, group->launch->domains)
        knowledge_ration(&group->launch->stores[domain], false, 0);
}

void order_acquire_fence(struct group_order *group, const struct ir_op *op, struct lanes lanes)
{
    struct order *order = group->launch;
    EACH_DOMAIN (domain, op_acquires(order, op) ? fenced_domains(order, op) : 0)
        EACH_LANE (level, levels_within(order, op)) {
            struct knowledge **seen = group->outlooks[domain].seen[level];
            EACH_LANE (lane, seen ? lanes.mask : 0) {
                item_learns(group, domain, lanes.base + lane, seen[lanes.base + lane]);
                know_only(&order->stores[domain], &seen[lanes.base + lane], NULL);
            }
        }
}

void order_release_fence(struct group_order *group, const struct ir_op *op, struct lanes lanes)
{
    struct order *order = group->launch;
    EACH_DOMAIN (domain, op_releases(op) ? fenced_domains(order, op) : 0)
        EACH_LANE (level, levels_within(order, op))
            EACH_LANE (lane, lanes.mask) {
                uint32_t item = lanes.base + lane;
                struct knowledge **fenced =
                    by_item(group, domain, &group->outlooks[domain].fenced[level], item);
                know_only(&order->stores[domain], fenced, NULL);
                lanes_tell(group, domain, one_item(item), true, fenced);
            }
    if (op_releases(op))
        lanes_tick(group, lanes);
}
