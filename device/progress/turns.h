/* How long a core lets an entry run in a loop that may be a spin.
 *
 * Turns should be long in a loop that gets work done and short in one that waits. They should also
 * vary, so that no two loops can starve each other by staying in step. */
#pragma once

#include "device/base/choices.h"
#include "device/progress/work_group.h"

/* Counted in turn ops. */
struct turn {
    int32_t length, left;
    uint32_t changes; /* atomic and volatile writes that altered memory */
    uint32_t most;    /* of a turn on a modelled core, which is simply random; otherwise 0 */
};

struct turns {
    struct choices choices;
    struct turn current;
    uint32_t longest;   /* that is handed out now */
    uint32_t tolerance; /* useful turns that a work-group may use up before lanes run ahead */
    /* Rotations in a row that changed no memory. Then nothing is gained by changing over, and the
     * loops may be long computations that only look at a flag, so turns grow. */
    uint64_t quiet_rotations;
    bool single_steps; /* every turn op stops, and no entry is split */

    uint64_t ops;      /* in all turns that were used up */
    uint64_t progress; /* counts changes, and work-groups that started or finished */
};

struct turns turns_from_seed(uint64_t seed);

/* The quiet rotations after which turns have grown by `length`. */
uint64_t quiet_rotations_for(uint64_t length);

/* `restless` asks for lengths of every magnitude. */
void turn_start(struct turns *turns, struct turn *turn, bool restless);

static inline void turn_note_changes(struct turns *turns, struct turn *turn, uint32_t changes)
{
    turn->changes += changes;
    turns->progress += changes;
}

/* Learns from a turn that is used up, and starts another. Returns whether it was useful: whether it
 * changed memory so often that it does not look like waiting. */
bool turn_end(struct turns *turns, struct turn *turn, bool restless);

/* Hands back an entry whose turn has ended. */
void turn_give_up(struct turns *turns, struct work_group *group, struct entry entry, bool useful);

/* Makes resting lanes ready, among those of the work-group's `first` to `end` - 1 work-items. If it
 * `may_split` them, a random part now and then sits this round out. */
void turns_wake(struct turns *turns, struct work_group *group, uint32_t first, uint32_t end,
                bool may_split);
