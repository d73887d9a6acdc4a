/* How the addresses of one access fall on cache lines and on the banks of local memory. */
#pragma once

#include "device/base/item_set.h"

/* One op's access, for the lanes of an entry. */
struct traffic {
    const uint64_t *addresses; /* by lane */
    uint64_t lanes;
    uint32_t bytes; /* of each lane */
    bool modifies;  /* it is an atomic whose lanes take turns at one address */
};

enum {
    WIDEST_ACCESS = 16 /* bytes of a lane in one instruction */,
    MOST_BANKS = 256,
    SEEN_PLACES = 4096
};

/* Room for counting. It starts zeroed. */
struct seen_units {
    uint64_t generation;
    struct {
        uint64_t unit, generation;
    } places[SEEN_PLACES];
};

/* One for each line that is touched, and one for each lane that has to wait for its turn. */
uint32_t count_transactions(struct seen_units *seen, const struct traffic *traffic,
                            uint32_t line_bytes);

struct bank_passes {
    uint32_t taken;  /* the most words that one bank has to serve */
    uint32_t needed; /* if the words were spread evenly */
};

/* A port takes so many bytes of requests at a time, so a wide access goes in phases of some lanes
 * each, which cannot share a word with one another. Calls `serve` for each, and gives the sum. */
typedef uint32_t phase_server(void *context, const struct traffic *phase);
uint32_t serve_in_phases(const struct traffic *traffic, uint32_t width, uint32_t phase_bytes,
                         phase_server *serve, void *context);

/* Lanes that share a word are served at once, unless they take turns. */
struct bank_passes count_bank_passes(struct seen_units *seen, const struct traffic *traffic,
                                     uint32_t banks);
