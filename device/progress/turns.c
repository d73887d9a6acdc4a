/* The lengths of turns: seeded, and adapted to what recent turns achieved. */
#include "device/progress/turns.h"

enum { LEAST_PATIENCE = 4, MOST_PATIENCE = 1024, FIRST_TOLERANCE = 64, OPS_PER_CHANGE = 4 };
enum { LULL_PER_OP = 4 };

struct turns turns_from_seed(uint64_t seed)
{
    return (struct turns){.random = seed, .patience = MOST_PATIENCE, .tolerance = FIRST_TOLERANCE};
}

/* SplitMix64, which suits any seed. */
uint64_t turns_random(struct turns *turns)
{
    uint64_t bits = turns->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t turns_lull_for(uint64_t length)
{
    return length * LULL_PER_OP;
}

int32_t turns_draw(struct turns *turns, bool restless)
{
    uint64_t random = turns_random(turns);
    uint32_t most = turns->patience;
    uint64_t extra = turns->lull / LULL_PER_OP;
    extra = extra < MOST_PATIENCE ? extra : MOST_PATIENCE;
    if (!restless)
        return (int32_t)(extra + most - (random & (most / 2 - 1)));
    most >>= (uint32_t)(random >> 32) % (uint32_t)__builtin_ctz(most);
    return (int32_t)(extra + most - (random & (most - 1)));
}

bool turns_judge(struct turns *turns, int32_t length, uint32_t changes)
{
    bool useful = changes >= ((uint32_t)length + OPS_PER_CHANGE - 1) / OPS_PER_CHANGE;
    if (useful && turns->patience < MOST_PATIENCE && (uint32_t)length > turns->patience / 2)
        turns->patience *= 2;
    else if (!useful && turns->patience > LEAST_PATIENCE)
        turns->patience /= 2;
    return useful;
}
