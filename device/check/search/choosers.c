/* Two makers of schedules: a list of departures, and a seed.
 *
 * No one kind of random schedule finds all bugs. Holding every access finds those that need many
 * switches; a random order at the start and a few long holds finds those that need one work-item to
 * stand still for long. So a seed first chooses the kind. */
#include "device/check/search/schedule.h"
#include "device/report/tally.h"

#include <stdlib.h>
#include <string.h>

static const struct departure *find_listed(const struct listed_chooser *own, struct point at,
                                           bool is_lag)
{
    return own->count ? bsearch(&(struct departure){at, .lag = is_lag}, own->departures, own->count,
                                sizeof(struct departure), compare_departures)
                      : NULL;
}

static uint64_t hold_listed(struct chooser *chooser, const struct pause *pause, uint64_t *due)
{
    const struct listed_chooser *own = (struct listed_chooser *)chooser;
    uint64_t held = 0;
    EACH_LANE (lane, own->count ? pause->lanes : 0) {
        const struct departure *found = find_listed(own, point_of_lane(pause, lane), false);
        held |= found ? lane_bit(lane) : 0;
        due[lane] = found ? found->rank : 0;
    }
    return held;
}

static uint32_t lag_listed(struct chooser *chooser, struct point at, uint32_t most)
{
    struct listed_chooser *own = (struct listed_chooser *)chooser;
    const struct departure *found = find_listed(own, at, true);
    own->was_refused |= found && found->lag > most;
    return !found ? 0 : found->lag < most ? found->lag : most;
}

struct listed_chooser listed_chooser(const struct departure *departures, size_t count)
{
    return (struct listed_chooser){{hold_listed, .lag = lag_listed}, departures, .count = count};
}

static bool happens(struct random_chooser *own, uint64_t one_in)
{
    return one_in && choose(&own->choices, one_in) == 0;
}

static uint64_t random_due(struct random_chooser *own, uint64_t now)
{
    enum { SHORTEST = 1024 };
    return now + 1 +
           choose(&own->choices, (uint64_t)SHORTEST << choose(&own->choices, own->spread));
}

/* Lanes go their own ways only at atomics and volatile accesses, since one that runs alone is slow.
 * Elsewhere an entry is split in two. */
static uint64_t hold_randomly(struct chooser *chooser, const struct pause *pause, uint64_t *due)
{
    enum { SPINS_PER_REST = 6 };
    struct random_chooser *own = (struct random_chooser *)chooser;
    bool holds = pause->spinning ? !happens(own, SPINS_PER_REST)
                                 : happens(own, pause->number ? own->holds : own->holds_at_start);
    if (!holds)
        return 0;
    uint64_t dues[] = {random_due(own, pause->now), random_due(own, pause->now)};
    bool splits = happens(own, own->splits);
    bool scatters = splits && ir_communicates(pause->op) && happens(own, 2);
    uint64_t sides = splits ? choose(&own->choices, ANY_BITS) : 0;
    EACH_LANE (lane, pause->lanes)
        due[lane] = scatters ? random_due(own, pause->now) : dues[sides >> lane & 1];
    return pause->lanes;
}

static uint32_t lag_randomly(struct chooser *chooser, struct point at, uint32_t most)
{
    (void)at;
    struct random_chooser *own = (struct random_chooser *)chooser;
    if (!most || !happens(own, own->lags))
        return 0;
    return happens(own, 2) ? most : 1 + (uint32_t)choose(&own->choices, most);
}

struct random_chooser random_chooser(uint64_t seed, uint64_t items)
{
    enum { ITEMS_THAT_SPLIT = 256, MOST_RARITY = 8 };
    static const uint8_t splits[] = {1, 1, 4, 0}, lags[] = {2, 2, 8, 32, 0},
                         spreads[] = {1, 3, 6, 12};
    struct random_chooser own = {{hold_randomly, .lag = lag_randomly}, .choices = {seed}};
    own.holds =
        happens(&own, 2) ? 1 : 2 << choose(&own.choices, MOST_RARITY) * choose(&own.choices, 4) / 3;
    own.holds_at_start = happens(&own, 8) ? own.holds : 1;
    own.splits = splits[choose(&own.choices, COUNT_OF(splits))] * (1 + items / ITEMS_THAT_SPLIT);
    own.lags = lags[choose(&own.choices, COUNT_OF(lags))];
    own.spread = spreads[choose(&own.choices, COUNT_OF(spreads))];
    return own;
}

uint64_t seed_for(const struct launch *launch, uint64_t trial)
{
    struct choices choices = {launch->options->seed};
    choices.state = choose(&choices, ANY_BITS) + launch->request->occasion.launch;
    choices.state = choose(&choices, ANY_BITS) + trial;
    return choose(&choices, UINT32_MAX);
}

struct schedule *choose_own_schedule(struct own_schedule *own, const struct launch *launch)
{
    const struct options *options = launch->options;
    const struct replay *replay = &options->replayed;
    bool replays = options->replay && replay->launch == launch->request->occasion.launch &&
                   !strcmp(replay->kernel, launch->module->signature.name);
    bool is_random = replays ? replay->is_random : options->scheduler == POLICY_RANDOM;
    if (options->replay)
        tally_add(&(struct tally){.replayed = replays});
    own->listed = listed_chooser(replay->departures, replays ? replay->count : 0);
    own->random = random_chooser(replays ? replay->seed : seed_for(launch, 0),
                                 range_items(&launch->request->range));
    own->schedule =
        (struct schedule){.chooser = is_random ? &own->random.chooser : &own->listed.chooser};
    return &own->schedule;
}
