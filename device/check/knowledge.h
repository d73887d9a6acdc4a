/* Knowledge: for each work-item of a launch, the time before which its accesses are known to have
 * happened. It is a vector clock, kept as the places where the time changes from one work-item to
 * the next, so that a whole work-group costs as little as one work-item.
 *
 * Atomics can make every work-item know of every other, at a cost that grows as their square. So
 * the work and the memory are rationed. Past the ration, knowledge is poured into one common stock,
 * and its holder knows all that is ever poured in. That may hide a race, and never invents one. */
#pragma once

#include "device/check/spares.h"
#include "device/check/sparse.h"

#include <stdbool.h>

/* The time holds from this agent up to the next mark's. The last mark's is 0. An agent is a
 * work-item's number in the launch. */
struct mark {
    uint64_t agent, time;
};

/* It never changes, and is shared. NULL is no knowledge. */
struct knowledge {
    uint64_t holds;
    uint32_t count;
    bool has_stock;
    struct mark marks[];
};

struct knowledge_store {
    struct pool pool;
    struct sparse stock; /* a time for each agent */
    struct knowledge *only_stock;
    int64_t credit;   /* of marks that may yet be merged */
    bool is_rationed; /* for now */
    /* Neighbouring lanes mostly learn the same from the same. These are held. */
    struct knowledge *last_into, *last_from, *last_result;
    struct mark *merged;
};

void knowledge_store_init(struct knowledge_store *store, struct arena *arena, uint64_t agents);

/* Turns rationing on or off. Each lane of an atomic earns some credit. */
void knowledge_ration(struct knowledge_store *store, bool is_rationed, unsigned lanes);

/* Each of these replaces `*into`, which holds what it points at. */
void learn(struct knowledge_store *store, struct knowledge **into, struct knowledge *from);
void learn_marks(struct knowledge_store *store, struct knowledge **into, const struct mark *marks,
                 uint32_t count);
void know_only(struct knowledge_store *store, struct knowledge **into, struct knowledge *from);

bool knows(const struct knowledge_store *store, const struct knowledge *knowledge, uint64_t agent,
           uint64_t time);
