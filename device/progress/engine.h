/* What an engine does for the cores: it runs the lanes that a scheduler gives it. Its state is its
 * own. `core` is always `launch->core_bytes` of memory, aligned to 64, for one core. */
#pragma once

#include "device/progress/group_queue.h"
#include "device/progress/turns.h"
#include "device/progress/work_group.h"

struct residency;

/* An access that the processor refused. */
struct fault {
    bool has_address; /* the processor does not always tell */
    bool is_write;
    const void *address;
};

/* What an engine was running when it faulted. */
struct running {
    const uint64_t *group_id;
    uint8_t *local_memory;
    const struct ir_op *op; /* NULL if the engine does not know, nor then the lanes */
    struct lanes lanes;
};

struct engine {
    /* Sets `register_bytes` and `core_bytes`, and may lower `cores`. False if memory runs out. */
    bool (*begin_launch)(struct launch *launch);
    void (*begin_core)(void *core, struct launch *launch, struct turns *turns);

    /* Starts the chunk's work-groups in `group`, one after another. True as soon as one needs its
     * scheduler, which is then set up. */
    bool (*start_groups)(void *core, struct chunk *chunk, struct work_group *group);

    /* Runs an entry, and hands its lanes back to the scheduler. */
    void (*run_entry)(void *core, struct work_group *group, struct entry entry);

    /* By lane, the addresses that resting lanes are about to access after the op `turn`. */
    const uint64_t *(*turn_addresses)(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *turn);
    struct running (*running_at)(const void *core, uint64_t address);

    /* These may be NULL. The first calls `run_groups`, or runs the work-groups in another order. */
    void (*serve)(struct residency *residency, void (*run_groups)(struct residency *residency));
    void (*end_group)(const struct launch *launch, struct work_group *group);
    enum launch_result (*end_launch)(struct launch *launch);
};
