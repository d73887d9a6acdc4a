/* Views, for weak memory. A work-item's view has, for each atomic word, the time of the newest
 * write that it must not go back behind. Its own accesses move it on, and synchronisation passes it
 * on.
 *
 * Sequential consistency is one more view for each scope. Sequential writes add themselves to it,
 * sequential accesses do not go back behind it, and a sequential fence exchanges all with it. */
#pragma once

#include "device/check/order.h"

typedef struct knowledge *view[DOMAIN_COUNT];

/* What an access, a fence or a barrier does to views. */
struct ordering {
    bool acquires, releases, is_sequential;
    uint8_t levels; /* a bit for each that it holds, among the kernel's */
};

struct views {
    const struct ir_module *module;
    struct knowledge_store store;
    struct ordering *orderings; /* by op id */
    bool has_fences, has_unordered;
    view sequential;
};

struct item_views {
    view now;
    view acquired; /* from others, or fenced by a barrier: what an atomic of OpenCL 1.x releases */
    view owed;     /* by barriers that it has signalled and not waited for */
    view fenced[LEVEL_COUNT], seen[LEVEL_COUNT]; /* as in struct outlook */
};

struct group_views {
    struct views *launch;
    const struct group_place *place;
    struct arena arena;
    struct map by_barrier;
    struct phase_views *phases;
    view sequential[1 + MAX_SUB_GROUPS];
    struct item_views *items;
};

/* `strengths` is as in struct schedule. */
void views_begin_launch(struct views *views, const struct observed_launch *launch,
                        const uint8_t *strengths);
/* `group` is zeroed. */
void views_begin_group(struct views *views, struct group_views *group,
                       const struct group_place *place);
void views_end_group(struct group_views *group);

void view_add(struct views *views, view to, const view from);
void view_clear(struct views *views, view own);
void item_acquires(struct views *views, struct item_views *item, const view from);
struct knowledge **sequential_view(struct group_views *group, enum level level, uint32_t item);

void views_fence(struct group_views *group, const struct ir_op *op, struct lanes lanes);
void views_hear(struct group_views *group, const struct core_event *event);

bool has_release_fence(const struct ir_module *module);

/* Whether an update that leaves its word as it is can be taken for a read. */
static inline bool releases_nothing(const struct ir_op *op, bool has_fences)
{
    return !has_fences && !has_no_order(op) && !op_releases(op);
}

static inline bool is_compare(const struct ir_op *op)
{
    return op->code == IR_ATOMIC && IR_ATOMIC_WHAT(op->immediate) == IR_ATOMIC_COMPARE_EXCHANGE;
}

/* After an atomic, for its first lane. */
static inline bool compare_has_failed(const struct step *step)
{
    unsigned lane = first_lane(step->lanes.mask);
    return is_compare(step->op) &&
           values_of(&step->values, step->op)[lane] != operand_values(step, 1)[lane];
}
