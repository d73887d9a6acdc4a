/* A work-group in progress. It is just memory, so a core can set it aside and come back to it. */
#pragma once

#include "device/host/launch.h"

struct work_group {
    struct observed_group place; /* who it is, and where its local memory lies */
    uint8_t *registers;
    struct scheduler scheduler;
    enum round_end state;
    bool was_busy;                 /* its last round changed memory */
    uint64_t live[MAX_SUB_GROUPS]; /* for vector code */

    const struct observer *const *observers; /* the launch's */
    observer_set watchers;
    void *observer_states[MAX_OBSERVERS];

    struct work_group *next;
    struct work_group *next_waiting; /* for a modelled core, under timing */

    /* What it has room for. */
    uint32_t most_items, alignment;
    uint64_t most_local_bytes, most_register_bytes;
    bool is_fenced;
    void *mapping;
    size_t mapping_size;
};

/* With room for the launch's work-groups. NULL if memory runs out. A `fenced` one lies between
 * pages that fault, but a process can have only so many of those. */
struct work_group *work_group_new(const struct launch *launch, bool fenced);
void work_group_free(struct work_group *group);

static inline bool work_group_suits(const struct work_group *group, const struct launch *launch)
{
    return group->most_items >= launch->items && group->alignment >= launch->module->alignment &&
           group->most_local_bytes >= launch->request->local_bytes &&
           group->most_register_bytes >= launch->register_bytes;
}

/* About how much memory one of the launch's work-groups takes. */
uint64_t work_group_bytes(const struct launch *launch);

/* The lanes that a sub-group starts with. */
static inline uint64_t work_group_lanes(const struct work_group *group, uint32_t sub_group)
{
    uint32_t width = group->scheduler.table.width, rest = group->place.items - sub_group * width;
    return first_lanes(rest < width ? rest : width);
}
