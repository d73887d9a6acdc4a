/* The heuristics for spins: the lengths of turns, who rests, and who wakes. None of them is needed
 * for the guarantee of progress but the variety of their choices. */
#include "device/progress/turns.h"

enum { SHORTEST_LIMIT = 4, LONGEST_LIMIT = 1024, FIRST_TOLERANCE = 64, OPS_PER_CHANGE = 4 };
enum { QUIET_ROTATIONS_PER_OP = 4, ROUNDS_PER_SPLIT = 4 };

struct turns turns_from_seed(uint64_t seed)
{
    return (struct turns){{.state = seed}, .longest = LONGEST_LIMIT, .tolerance = FIRST_TOLERANCE};
}

uint64_t quiet_rotations_for(uint64_t length)
{
    return length * QUIET_ROTATIONS_PER_OP;
}

static uint64_t choose_length(struct turns *turns, bool restless)
{
    uint64_t most = turns->longest, extra = turns->quiet_rotations / QUIET_ROTATIONS_PER_OP;
    extra = extra < LONGEST_LIMIT ? extra : LONGEST_LIMIT;
    if (restless)
        most >>= choose(&turns->choices, __builtin_ctzll(most));
    return extra + most - choose(&turns->choices, restless ? most : most / 2);
}

void turn_start(struct turns *turns, struct turn *turn, bool restless)
{
    turn->length = turn->left = (int32_t)(turn->most ? 1 + choose(&turns->choices, turn->most)
                                          : turns->single_steps ? 1
                                                                : choose_length(turns, restless));
    turn->changes = 0;
}

bool turn_end(struct turns *turns, struct turn *turn, bool restless)
{
    uint32_t length = (uint32_t)turn->length;
    bool useful = !turns->single_steps && turn->changes * OPS_PER_CHANGE >= length;
    if (useful && turns->longest < LONGEST_LIMIT && length > turns->longest / 2)
        turns->longest *= 2;
    else if (!useful && !turns->single_steps && turns->longest > SHORTEST_LIMIT)
        turns->longest /= 2;
    turns->ops += length;
    turn_start(turns, turn, restless);
    return useful;
}

/* A loop that gets work done is probably finite, and the code after it runs faster for all lanes.
 * So for a while the whole sub-group rests with it, and no lane runs ahead. Each work-group that
 * outlasts this tolerance halves it for the next. Under the stack, no lane runs ahead anyway. */
static bool keeps_together(struct turns *turns, struct work_group *group, bool useful)
{
    if (!useful || group->restless || group->scheduler.policy.rules)
        return false;
    if (group->useful_turns++ < turns->tolerance)
        return true;
    turns->tolerance /= 2;
    return false;
}

void turn_give_up(struct turns *turns, struct work_group *group, struct entry entry, bool useful)
{
    bool together = keeps_together(turns, group, useful);
    group->restless |= !together;
    scheduler_rest(&group->scheduler, entry, together);
}

/* One lane in 2, 4, ... or 64. */
static uint64_t choose_lanes(struct choices *choices)
{
    uint64_t lanes = choose(choices, ANY_BITS);
    for (uint64_t halvings = choose(choices, 6); halvings; halvings--)
        lanes &= choose(choices, ANY_BITS);
    return lanes;
}

/* Lanes that try locks in opposite orders would stay in step for ever, unless a round now and then
 * splits their entry by a random mask. In a crowd, only a sparse one lets a lane through. */
void turns_wake(struct turns *turns, struct work_group *group, uint32_t first, uint32_t end,
                bool may_split)
{
    bool splits = may_split && group->restless && !turns->single_steps &&
                  choose(&turns->choices, ROUNDS_PER_SPLIT) == 0;
    for (; first < end; first += 64) {
        uint64_t lanes = first_lanes(end - first < 64 ? end - first : 64);
        scheduler_wake(
            &group->scheduler,
            (struct lanes){splits ? lanes & choose_lanes(&turns->choices) : lanes, first});
    }
}
