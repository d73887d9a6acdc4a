/* A work-group in progress. It is just memory, so a core can set it aside and come back to it. */
#pragma once

#include "device/core/scheduler.h"
#include "device/progress/launch.h"

/* Who a work-group is, and where its memory lies. It stays as it is while the work-group runs. */
struct group_place {
    uint64_t id[3], local_size[3];
    uint64_t index; /* linear */
    uint32_t items, sub_groups;
    uint32_t core; /* below the launch's `cores` */
    uint8_t *local_memory;
    uint8_t *private_memory;           /* on the interpreter: see `private_stride` in slots.h */
    const struct scheduler *scheduler; /* with the divergence table and the gateway */
};

struct work_group {
    struct group_place place;
    uint8_t *registers;
    struct scheduler scheduler;
    enum round_end state;
    bool was_busy;                 /* its last round changed memory */
    bool restless;                 /* it spins, or has looked like it for a long time */
    uint32_t useful_turns;         /* used up so far */
    uint64_t live[MAX_SUB_GROUPS]; /* for vector code */
    void *engine_state;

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

/* Makes it the launch's work-group with this linear index, with an empty scheduler. */
void work_group_begin(struct work_group *group, const struct launch *launch, uint64_t index,
                      const uint64_t id[3], const uint64_t local_size[3]);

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
