/* The trips that the lanes of one sub-group are making through the gateway. A lane is on one at
 * most, from its call until it runs again. */
#pragma once

#include <stdint.h>

struct trip {
    uint64_t lanes;
    uint64_t start, release, end;
    uint32_t line, barrier; /* see struct cost and barrier_place */
    uint32_t signaller;     /* the sub-group that ended the phase, or NOWHERE */
};

struct trips {
    struct trip *items; /* with room for one for each lane */
    uint32_t count;
};

/* Reorders and splits the trips, so that those of `lanes` come last and hold no other lane. Returns
 * the place of the first of them. */
static inline uint32_t trips_single_out(struct trips *trips, uint64_t lanes)
{
    uint32_t first = trips->count;
    for (uint32_t i = first; i-- > 0;) {
        struct trip trip = trips->items[i];
        if (!(trip.lanes & lanes))
            continue;
        if (trip.lanes & ~lanes) {
            trips->items[i].lanes &= ~lanes;
            trip.lanes &= lanes;
            trips->items[trips->count++] = trip;
        } else {
            trips->items[i] = trips->items[--first];
            trips->items[first] = trip;
        }
    }
    return first;
}
