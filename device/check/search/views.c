/* What fences and barriers do to views. */
#include "device/check/search/views.h"

#include "device/check/search/schedule.h"

enum { ALL_DOMAINS = (1 << DOMAIN_COUNT) - 1 };

/* What a barrier's signals have brought. */
struct phase_views {
    struct phase_views *next;
    view fenced, unfenced; /* the latter goes on only through an atomic of OpenCL 1.x */
    view left;             /* by those who left, for all phases to come */
    struct item_set signalled;
    const struct ir_op *call;
};

static void add_domains(struct views *views, view to, const view from, unsigned domains)
{
    EACH_DOMAIN (domain, domains)
        if (from[domain] && from[domain] != to[domain])
            learn(&views->store, &to[domain], from[domain]);
}

void view_add(struct views *views, view to, const view from)
{
    add_domains(views, to, from, ALL_DOMAINS);
}

void view_clear(struct views *views, view own)
{
    EACH_DOMAIN (domain, ALL_DOMAINS)
        if (own[domain])
            know_only(&views->store, &own[domain], NULL);
}

static void acquire_domains(struct views *views, struct item_views *item, const view from,
                            unsigned domains)
{
    add_domains(views, item->now, from, domains);
    if (views->has_unordered)
        add_domains(views, item->acquired, from, domains);
}

void item_acquires(struct views *views, struct item_views *item, const view from)
{
    acquire_domains(views, item, from, ALL_DOMAINS);
}

struct knowledge **sequential_view(struct group_views *group, enum level level, uint32_t item)
{
    if (level == LEVEL_DEVICE)
        return group->launch->sequential;
    return group->sequential[level == LEVEL_GROUP ? 0 : 1 + item / group->launch->module->width];
}

static void acquire_fence(struct group_views *group, const struct ir_op *op, uint32_t index)
{
    struct views *views = group->launch;
    struct ordering ordering = views->orderings[op->id];
    struct item_views *item = &group->items[index];
    EACH_LANE (level, ordering.acquires ? ordering.levels : 0)
        acquire_domains(views, item, item->seen[level], named_domains(op));
    EACH_LANE (level, ordering.is_sequential ? ordering.levels : 0)
        acquire_domains(views, item, sequential_view(group, level, index), named_domains(op));
}

static void release_fence(struct group_views *group, const struct ir_op *op, uint32_t index)
{
    struct views *views = group->launch;
    struct ordering ordering = views->orderings[op->id];
    struct item_views *item = &group->items[index];
    EACH_LANE (level, ordering.is_sequential ? ordering.levels : 0)
        add_domains(views, sequential_view(group, level, index), item->now, named_domains(op));
    EACH_LANE (level, ordering.releases ? ordering.levels : 0)
        add_domains(views, item->fenced[level], item->now, named_domains(op));
}

void views_fence(struct group_views *group, const struct ir_op *op, struct lanes lanes)
{
    EACH_LANE (lane, lanes.mask) {
        acquire_fence(group, op, lanes.base + lane);
        release_fence(group, op, lanes.base + lane);
    }
}

static struct phase_views *phase_of(struct group_views *group, struct barrier_id id)
{
    struct map_key key = {id.bank, id.number};
    struct phase_views *phase = map_find(&group->by_barrier, key);
    if (!phase) {
        phase = ARENA_NEW(&group->arena, struct phase_views, 1);
        phase->next = group->phases;
        map_insert(&group->arena, &group->by_barrier, key, group->phases = phase);
    }
    return phase;
}

static void pay_what_is_owed(struct group_views *group, struct lanes lanes)
{
    EACH_LANE (lane, lanes.mask) {
        struct item_views *item = &group->items[lanes.base + lane];
        item_acquires(group->launch, item, item->owed);
        view_clear(group->launch, item->owed);
    }
}

static void hear_signal(struct group_views *group, const struct core_event *event)
{
    struct views *views = group->launch;
    const struct ir_op *call = signalling_op(views->module, group->place, event);
    if (IR_ATOMIC_ORDER(call->immediate) == IR_RELAXED)
        return;
    struct phase_views *phase = phase_of(group, event->barrier);
    if (ir_op_infos[call->code].action != GATEWAY_ARRIVE)
        pay_what_is_owed(group, event->lanes);
    EACH_LANE (lane, event->lanes.mask) {
        struct item_views *item = &group->items[event->lanes.base + lane];
        if (is_fence(call))
            acquire_fence(group, call, event->lanes.base + lane);
        add_domains(views, phase->fenced, item->now, named_domains(call));
        if (views->has_unordered) {
            view_add(views, phase->unfenced, item->acquired);
            view_add(views, phase->unfenced, item->fenced[LEVEL_DEVICE]);
        }
    }
    item_set_add(&phase->signalled, event->lanes);
    phase->call = call;
}

static void hear_release(struct group_views *group, const struct core_event *event)
{
    struct views *views = group->launch;
    struct phase_views *phase = phase_of(group, event->barrier);
    if (!phase->call)
        return;
    add_domains(views, phase->fenced, phase->left, named_domains(phase->call));
    EACH_ITEM (index, &phase->signalled) {
        struct item_views *item = &group->items[index];
        if (!item_set_has(event->items, index)) {
            view_add(views, item->owed, phase->fenced);
            continue;
        }
        item_acquires(views, item, phase->fenced);
        view_add(views, item->acquired, phase->unfenced);
        if (is_fence(phase->call))
            release_fence(group, phase->call, index);
    }
    view_clear(views, phase->fenced);
    view_clear(views, phase->unfenced);
    phase->signalled = NO_ITEMS;
    phase->call = NULL;
}

void views_hear(struct group_views *group, const struct core_event *event)
{
    if (event->kind == CORE_SIGNAL)
        hear_signal(group, event);
    else if (event->kind == CORE_RELEASE)
        hear_release(group, event);
    else if (event->kind == CORE_PASS)
        pay_what_is_owed(group, event->lanes);
    else if (event->kind == CORE_LEAVE)
        EACH_LANE (lane, event->lanes.mask)
            view_add(group->launch, phase_of(group, event->barrier)->left,
                     group->items[event->lanes.base + lane].now);
}

bool has_release_fence(const struct ir_module *module)
{
    for (uint32_t id = 0; id < module->op_count; id++)
        if (is_fence(module->ops[id]) && op_releases(module->ops[id]))
            return true;
    return false;
}

static struct ordering ordering_of(const struct ir_op *op, enum strength strength)
{
    int level = strength == AS_WRITTEN ? level_of(op) : LEVEL_DEVICE;
    return (struct ordering){
        .acquires = strength != AS_WRITTEN || has_acquire_order(op),
        .releases = strength != AS_WRITTEN || op_releases(op),
        .is_sequential = strength == SEQUENTIAL || has_sequential_order(op),
        .levels = (1 << (level + 1)) - 1,
    };
}

void views_begin_launch(struct views *views, const struct observed_launch *launch,
                        const uint8_t *strengths)
{
    const struct ir_module *module = views->module = launch->module;
    knowledge_store_init(&views->store, launch->arena, UINT32_MAX);
    views->orderings = ARENA_NEW(launch->arena, struct ordering, module->op_count);
    unsigned levels = 0;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (!ir_communicates(op) && !is_fence(op))
            continue;
        views->orderings[id] = ordering_of(op, strengths ? strengths[id] : AS_WRITTEN);
        levels |= (views->orderings[id].levels + 1) / 2;
        views->has_fences |= is_fence(op);
        views->has_unordered |= ir_communicates(op) && has_no_order(op);
    }
    for (uint32_t id = 0; id < module->op_count; id++)
        views->orderings[id].levels &= levels;
}

void views_begin_group(struct views *views, struct group_views *group,
                       const struct group_place *place)
{
    group->launch = views;
    group->place = place;
    group->arena.escape = views->store.arena->escape;
    group->items = ARENA_NEW(&group->arena, struct item_views, place->items);
}

void views_end_group(struct group_views *group)
{
    struct views *views = group->launch;
    for (uint32_t i = 0; group->items && i < group->place->items; i++) {
        struct item_views *item = &group->items[i];
        view_clear(views, item->now);
        view_clear(views, item->acquired);
        view_clear(views, item->owed);
        for (unsigned level = 0; level < LEVEL_COUNT; level++) {
            view_clear(views, item->fenced[level]);
            view_clear(views, item->seen[level]);
        }
    }
    for (uint32_t i = 0; i <= group->place->sub_groups; i++)
        view_clear(views, group->sequential[i]);
    for (struct phase_views *phase = group->phases; phase; phase = phase->next) {
        view_clear(views, phase->fenced);
        view_clear(views, phase->unfenced);
        view_clear(views, phase->left);
    }
    arena_free(&group->arena);
}
