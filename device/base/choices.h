/* The one source of every choice that a schedule leaves open: the length of a turn, the lanes that
 * sit a round out, the entry that the random scheduler takes. A seed repeats them all. So does a
 * tape, which can also be changed to try another schedule. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Its first `given` choices are replayed, and later ones are recorded as far as there is room. */
struct choice_tape {
    uint64_t *values;
    size_t room, given, used;
};

struct choices {
    uint64_t state;           /* at first, the seed */
    struct choice_tape *tape; /* may be NULL */
};

#define ANY_BITS 0

/* A number below `count`, or 64 bits for ANY_BITS. The generator is SplitMix64. */
static inline uint64_t choose(struct choices *choices, uint64_t count)
{
    uint64_t bits = choices->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    uint64_t value = count ? (uint64_t)((unsigned __int128)bits * count >> 64) : bits;

    struct choice_tape *tape = choices->tape;
    if (!tape || tape->used == tape->room)
        return value;
    if (tape->used < tape->given)
        value = count ? tape->values[tape->used] % count : tape->values[tape->used];
    return tape->values[tape->used++] = value;
}
