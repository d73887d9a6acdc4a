/* Tells the laps of a loop that change nothing: no word of memory, and no value that the next lap
 * starts from. To leave one out changes no result, so a schedule need not repeat it. */
#pragma once

#include "device/engines/observer.h"

struct spin_loops {
    uint8_t *depths; /* by block id, of a loop that has a turn op: its depth among those, from 1 */
    uint32_t deepest;
};

struct group_spins {
    struct item_set spinning; /* have just made such a lap */
    /* By work-item and depth: a hash of the values that the lap began with; 0 after any change. */
    uint64_t *beginnings;
};

struct spin_loops find_spin_loops(struct arena *arena, const struct ir_module *module);

/* Whether `op` may be a change in such a loop. */
bool may_end_a_spin(const struct spin_loops *loops, const struct ir_op *op);

void spins_note_change(const struct spin_loops *loops, struct group_spins *spins,
                       struct lanes lanes);

/* As the observer's hook `edge`. */
void spins_take_edge(const struct spin_loops *loops, struct group_spins *spins,
                     const struct step *step, const struct ir_block *to, unsigned edge);

/* After an atomic: the lanes that have stored, or have altered their word. */
uint64_t lanes_that_altered(const struct step *step);
