/* Telling a spin that can never end by itself from a loop that is merely long: its work-group comes
 * back to the very same state. */
#pragma once

#include "device/progress/work_group.h"

struct residency;

/* The lanes of one entry that have given up their turn. */
struct spin {
    struct entry entry;
    const struct ir_op *turn;  /* NULL unless they stand before an access */
    const uint64_t *addresses; /* of that, by lane */
    uint32_t place;            /* in the sub-group's list of entries */
};

/* Starts with a zeroed one. False after the last. */
bool next_spin(const struct launch *launch, const struct work_group *group, struct spin *spin);

/* Who, outside the launch, could write the memory that it spins on. */
enum reach { REACH_NOBODY, REACH_COMMANDS, REACH_HOST };
void widen_reach(enum reach *reach, const struct launch *launch, const struct work_group *group);

uint64_t fingerprint_group(const struct launch *launch, const struct work_group *group);
/* Of its objects, and perhaps of all else that it may reach, which can be much more. */
uint64_t fingerprint_memory(const struct launch *launch, bool is_thorough);

/* Single-steps a resting work-group for a few rounds. True if its whole state comes back to what it
 * was, with no atomic or volatile write having altered memory. `reach` may be NULL. */
bool goes_in_circles(struct residency *residency, struct work_group *group, enum reach *reach);

/* Under the stack scheduler, lanes never fall out of step, so they can undo each other's writes for
 * ever. That is proved if every work-group goes in a circle, memory and all, and no sub-group
 * alters what another uses. */
bool is_livelocked(struct residency *residency, enum reach *reach);
