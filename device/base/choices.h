/* The one source of random choices: the length of a turn, the lanes that sit a round out, those
 * that the random scheduler holds back. A seed repeats them all. */
#pragma once

#include <stdint.h>

struct choices {
    uint64_t state; /* at first, the seed */
};

#define ANY_BITS 0

/* A number below `count`, or 64 bits for ANY_BITS. The generator is SplitMix64. */
static inline uint64_t choose(struct choices *choices, uint64_t count)
{
    uint64_t bits = choices->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    bits ^= bits >> 31;
    return count ? (uint64_t)((unsigned __int128)bits * count >> 64) : bits;
}
