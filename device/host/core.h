/* A core: one host thread's part in a launch. It starts work-groups, runs each until it finishes or
 * all its entries have used their turns, and rotates through those that it had to suspend. */
#pragma once

#include "device/host/guard.h"
#include "device/progress/work_group.h"

struct core {
    struct frame frame; /* the work-group in hand, and the turn; the interpreter uses it too */
    struct launch *launch;
    uint32_t number;

    /* The chunk of work-groups that it has claimed. */
    uint64_t next_index, end_index;
    uint64_t next_id[3];

    struct work_group *spares; /* the first is where new work-groups start */
    struct work_group *suspended, **suspended_end;
    uint64_t suspended_count;

    struct turns turns;
    int32_t turn_length;
    bool single_steps; /* every turn op stops, and no entry is split */
    uint64_t progress; /* counts writes that altered memory, and work-groups that finished */

    /* For proving a deadlock. */
    uint64_t quiet_rotations, rotations_before_proof, quiet_since, busy_rotations;
    uint64_t turn_ops, polling_due; /* run in this launch; and when to look for polling next */
    bool is_polling;                /* when it last looked */
    struct core *next;              /* parked or idle */

    /* For the interpreter. */
    struct step step; /* `op` is NULL between entries */
    uint64_t *temporaries;
    uint64_t most_temporaries;

    void *stack;
    struct stop stops[IR_MAX_GROUP];
};

/* What differs between the vector engine and the interpreter. */
struct engine {
    /* Sets `register_bytes`. False if memory runs out. */
    bool (*begin_launch)(struct launch *launch);
    /* Starts the work-groups of the core's chunk in `group`, one after another. True as soon as one
     * needs its scheduler, which is then set up. */
    bool (*start_groups)(struct core *core, struct work_group *group);
    /* Runs an entry, and hands its lanes back to the scheduler. */
    void (*run_entry)(struct core *core, struct work_group *group, struct entry entry);
    /* By lane, the addresses that resting lanes are about to access after the op `turn`. */
    const uint64_t *(*turn_addresses)(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *turn);
    /* These may be NULL. */
    void (*end_group)(struct work_group *group);
    enum launch_result (*end_launch)(struct launch *launch);
};

extern const struct engine vector_engine, interpreter_engine;

/* Interprets one op of an entry, so that timing can interleave many entries. Each has `temporaries`
 * of its own, as large as that area and aligned to 64. Returns the op that the entry goes on with,
 * or NOWHERE once the scheduler has its lanes. */
uint32_t interpreter_step(struct core *core, struct work_group *group, struct entry entry,
                          uint64_t *temporaries);

/* Takes part in the launch until it has nothing left for this thread. */
void core_serve(struct launch *launch, uint32_t number);

/* Gives a suspended work-group one more round, and sets its state. */
void core_resume(struct core *core, struct work_group *group);

/* For timing, which runs many work-groups side by side. To the core they are all suspended. */

bool core_can_admit(const struct core *core);
/* Sets up the next work-group, and runs none of it. NULL if none can be started. */
struct work_group *core_start_group(struct core *core);
/* Makes it the work-group in the frame. */
void core_enter(struct core *core, struct work_group *group);
void core_retire(struct core *core, struct work_group *group);

/* For engines. */

/* Puts the chunk's next work-group in the frame, with a whole turn. */
static inline void core_advance(struct core *core)
{
    struct frame *frame = &core->frame;
    const struct range *range = &frame->range;
    for (unsigned i = 0; i < 3; i++)
        frame->group_id[i] = core->next_id[i];
    for (unsigned i = 0; i < 3 && core->launch->has_remainders; i++) {
        uint64_t rest = range->global_size[i] - frame->group_id[i] * range->enqueued_size[i];
        frame->local_size[i] = rest < range->enqueued_size[i] ? rest : range->enqueued_size[i];
    }
    core->next_index++;
    for (unsigned i = 0; i < 3 && ++core->next_id[i] == range->group_count[i]; i++)
        core->next_id[i] = 0;
    frame->turn_left = core->turn_length;
    frame->changed = 0;
}

/* Makes `group` the work-group in the frame, with an empty scheduler. */
void core_adopt(struct core *core, struct work_group *group);

/* The turn is used up. Returns whether it was useful, and starts another. */
bool core_end_turn(struct core *core, const struct work_group *group);

void core_trap(struct core *core, const struct work_group *group, const struct ir_op *op,
               struct lanes lanes);

/* The scheduler has refused a call. */
void core_misuse(struct core *core, const struct work_group *group);
