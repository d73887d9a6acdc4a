/* How long a core lets an entry run in a loop that may be a spin.
 *
 * Turns should be long in a loop that gets work done and short in one that waits. They should also
 * vary, so that no two loops can starve each other by staying in step. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct turns {
    uint64_t random;
    uint32_t patience; /* the longest turn that is handed out now */
    /* How many useful turns a work-group may use up before lanes run ahead of one another. */
    uint32_t tolerance;
    /* Rotations in a row that changed no memory. Then nothing is gained by changing over, and the
     * loops may be long computations that only look at a flag, so turns grow. */
    uint64_t lull;
};

struct turns turns_from_seed(uint64_t seed);
uint64_t turns_random(struct turns *turns);

/* The lull after which turns have grown by `length`. */
uint64_t turns_lull_for(uint64_t length);

/* The number of turn ops in a new turn. `restless` asks for lengths of every magnitude. */
int32_t turns_draw(struct turns *turns, bool restless);

/* Learns from a turn that was used up, in which `changes` writes altered memory. Returns whether it
 * was useful: whether there were enough of them that it does not look like waiting. */
bool turns_judge(struct turns *turns, int32_t length, uint32_t changes);
