/* Telling a spin that can never end from a loop that is merely long. */
#pragma once

#include "device/progress/polling.h"

/* Single-steps a suspended work-group for a few rounds. True if its whole state comes back to what
 * it was, with no atomic or volatile write having altered memory. */
bool goes_in_circles(struct core *core, struct work_group *group);

/* A core says when it joins and leaves a launch, and after each rotation whether that made any
 * progress. A quiet rotation counts only if the core can start no other work-group. It may put the
 * thread to sleep for a moment, or fail the launch. */
void deadlock_join(struct core *core);
void deadlock_leave(struct core *core);
void deadlock_note_progress(struct core *core);
void deadlock_note_quiet(struct core *core);

/* Whether the next quiet rotation will step the suspended work-groups. */
static inline bool deadlock_proof_is_due(const struct core *core)
{
    return core->quiet_rotations + 1 >= core->rotations_before_proof;
}

/* Under the stack scheduler, lanes never fall out of step, so they can undo each other's writes for
 * ever. That is proved if every work-group goes in a circle, memory and all, and no sub-group
 * alters what another uses. A core says when a rotation made progress, if it can start no
 * work-group. */
void deadlock_note_busy(struct core *core);

/* Whether the next such rotation will step the suspended work-groups. */
static inline bool livelock_proof_is_due(const struct core *core)
{
    enum { FIRST_BUSY_ROTATIONS = 64 };
    uint64_t count = core->busy_rotations;
    return core->launch->policy.kind == POLICY_STACK && count >= FIRST_BUSY_ROTATIONS &&
           !(count & (count - 1));
}

/* A spin that counts its tries never goes in a circle. A core that can start no work-group looks
 * for those whenever polling_is_due. This too may put the thread to sleep for a moment. */
bool polling_is_due(const struct core *core);
void deadlock_look_for_polling(struct core *core);

/* Drops whatever has been proved about the launch. */
void deadlock_forget(struct launch *launch);
