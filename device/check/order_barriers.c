/* The order that barriers give, from what the gateway announces. A signal releases into its phase,
 * and a work-item acquires the phase once it has waited for it or signals again. */
#include "device/check/order.h"

#include <string.h>

/* A barrier other than the work-group's own. */
struct passage {
    uint64_t phase; /* that is open */
    struct item_set signalled;
    const struct ir_op *call;
    /* For the open phase, and for the next, which a leave may already stand in. */
    struct knowledge **phases[DOMAIN_COUNT];
    /* By work-item, a phase that it signalled in and has yet to wait for. May be NULL. */
    struct knowledge **owed[DOMAIN_COUNT];
};

static struct passage *passage_of(struct group_order *group, struct barrier_id id)
{
    struct map_key key = {id.bank, id.number};
    struct passage *passage = map_find(&group->barriers, key);
    if (!passage) {
        passage = ARENA_NEW(&group->arena, struct passage, 1);
        EACH_DOMAIN (domain, group->launch->domains)
            passage->phases[domain] = new_deposit(group, domain, 2);
        map_insert(&group->arena, &group->barriers, key, passage);
    }
    return passage;
}

static bool orders_memory(const struct ir_op *call)
{
    return IR_ATOMIC_ORDER(call->immediate) != IR_RELAXED;
}

static void pay_what_is_owed(struct group_order *group, struct passage *passage, struct lanes lanes)
{
    EACH_DOMAIN (domain, group->launch->domains)
        EACH_LANE (lane, passage->owed[domain] ? lanes.mask : 0) {
            struct knowledge **owed = &passage->owed[domain][lanes.base + lane];
            item_learns(group, domain, lanes.base + lane, *owed);
            know_only(&group->launch->stores[domain], owed, NULL);
        }
}

/* What a work-item has acquired passes through any barrier. Its own accesses need the flag. */
static void signal_passage(struct group_order *group, const struct core_event *event,
                           const struct ir_op *call)
{
    struct passage *passage = passage_of(group, event->barrier);
    unsigned fenced = fenced_domains(group->launch, call);
    pay_what_is_owed(group, passage, event->lanes);
    EACH_DOMAIN (domain, group->launch->domains)
        lanes_tell(group, domain, event->lanes, fenced >> domain & 1, &passage->phases[domain][0]);
    item_set_add(&passage->signalled, event->lanes);
    passage->call = call;
    lanes_tick(group, event->lanes);
}

static void leave_passage(struct group_order *group, const struct core_event *event)
{
    struct passage *passage = passage_of(group, event->barrier);
    EACH_DOMAIN (domain, group->launch->domains)
        lanes_tell(group, domain, event->lanes, true,
                   &passage->phases[domain][event->phase != passage->phase]);
    lanes_tick(group, event->lanes);
}

static void release_fences(struct group_order *group, const struct ir_op *call,
                           const struct item_set *items)
{
    for (uint32_t i = 0; i < ITEM_SET_WORDS && call && order_cares_for(group->launch, call); i++)
        if (items->words[i])
            order_release_fence(group, call, (struct lanes){items->words[i], 64 * i});
}

static void release_passage(struct group_order *group, const struct core_event *event)
{
    struct passage *passage = passage_of(group, event->barrier);
    struct item_set absent = item_set_without(&passage->signalled, event->items);
    EACH_DOMAIN (domain, group->launch->domains) {
        struct knowledge_store *store = &group->launch->stores[domain];
        struct knowledge **phases = passage->phases[domain];
        EACH_ITEM (item, event->items)
            if (item_set_has(&passage->signalled, item))
                item_learns(group, domain, item, phases[0]);
        EACH_ITEM (item, &absent) {
            if (!passage->owed[domain])
                passage->owed[domain] = new_deposit(group, domain, group->place->items);
            know_only(store, &passage->owed[domain][item], phases[0]);
        }
        know_only(store, &phases[0], phases[1]);
        know_only(store, &phases[1], NULL);
    }
    release_fences(group, passage->call, event->items);
    passage->signalled = NO_ITEMS;
    passage->call = NULL;
    passage->phase = event->phase + 1;
}

static void share_knowledge(struct group_order *group, enum domain domain, bool is_fenced)
{
    struct knowledge_store *store = &group->launch->stores[domain];
    struct outlook *outlook = &group->outlooks[domain];
    struct knowledge *all = NULL;
    /* In local memory there is nothing to know but what the work-group did. */
    bool is_needed = domain == DOMAIN_GLOBAL || !is_fenced;
    for (uint32_t item = 0; item < group->place->items && is_needed; item++)
        if (!item || outlook->known[item] != outlook->known[item - 1])
            learn(store, &all, outlook->known[item]);
    for (uint32_t item = 0; item < group->place->items; item++)
        know_only(store, &outlook->known[item], all);
    outlook->knows_any = all != NULL;
    know_only(store, &all, NULL);
}

/* What any work-item has fenced before a barrier, an atomic of any other releases after it. */
static void share_fenced(struct group_order *group, enum domain domain, struct knowledge **fenced)
{
    struct knowledge_store *store = &group->launch->stores[domain];
    struct knowledge *all = NULL;
    for (uint32_t item = 0; item < group->place->items; item++)
        learn(store, &all, fenced[item]);
    for (uint32_t item = 0; item < group->place->items; item++)
        know_only(store, &fenced[item], all);
    know_only(store, &all, NULL);
}

/* Every work-item is waiting or has returned, so one time stands for all that they did. */
static void release_group(struct group_order *group, const struct core_event *event)
{
    group->now += (uint64_t)group->most_ticks + 1;
    if (group->most_ticks)
        memset(group->ticks, 0, group->place->items * sizeof(*group->ticks));
    group->most_ticks = 0;
    EACH_DOMAIN (domain, group->launch->domains) {
        bool is_fenced = group->barrier_domains >> domain & 1;
        if (is_fenced)
            group->outlooks[domain].barrier_time = group->now;
        if (group->outlooks[domain].knows_any)
            share_knowledge(group, domain, is_fenced);
        if (!is_fenced && group->outlooks[domain].fenced[LEVEL_DEVICE])
            share_fenced(group, domain, group->outlooks[domain].fenced[LEVEL_DEVICE]);
    }
    release_fences(group, group->barrier_call, event->items);
    group->barrier_domains = 0;
    group->only_polled = NO_ITEMS;
}

static void hear_signal(struct group_order *group, const struct core_event *event)
{
    const struct ir_op *call = signalling_op(group->launch->check->module, group->place, event);
    if (!orders_memory(call))
        return;
    if (order_cares_for(group->launch, call))
        order_acquire_fence(group, call, event->lanes);
    if (event->barrier.bank == BANK_GROUP) {
        group->barrier_domains |= fenced_domains(group->launch, call);
        group->barrier_call = call;
    } else {
        signal_passage(group, event, call);
        item_set_remove(&group->only_polled, event->lanes);
    }
}

void order_hear(struct group_order *group, const struct core_event *event)
{
    bool is_passage = group->launch->has_partial_barriers && event->barrier.bank != BANK_GROUP;
    if (event->kind == CORE_SIGNAL)
        hear_signal(group, event);
    else if (event->kind == CORE_RELEASE && event->barrier.bank == BANK_GROUP)
        release_group(group, event);
    else if (event->kind == CORE_RELEASE && is_passage)
        release_passage(group, event);
    else if (event->kind == CORE_LEAVE && is_passage)
        leave_passage(group, event);
    else if (event->kind == CORE_PASS && is_passage)
        pay_what_is_owed(group, passage_of(group, event->barrier), event->lanes);
}
