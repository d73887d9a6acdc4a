/* Knowledge: for each agent, the time before which its accesses are known to have happened. An
 * agent is a number, such as a work-item's in its launch.
 *
 * It is a vector clock, kept as a radix tree that never changes, so that versions share all that
 * they have in common. Passing a lock on then costs one path, however many have held it, and a run
 * of agents with one time costs one node.
 *
 * Work-items that each take many locks can still make a cost that grows as their square. So work
 * and memory may be rationed. Past the ration, knowledge is poured into one common stock, and its
 * holder knows all that is ever poured in. That never invents a race. It may hide one, and
 * `has_guessed` then says so. */
#pragma once

#include "device/check/spares.h"

#include <stdbool.h>

/* NULL is no knowledge. */
struct knowledge;

struct knowledge_store {
    struct arena *arena;
    struct spare *spares;
    uint64_t agents, nodes;
    uint32_t last_serial;
    struct knowledge *stock, *only_stock;
    int64_t credit;   /* of nodes that may yet be visited */
    bool is_rationed; /* for now */
    bool has_guessed;
    /* Neighbouring lanes mostly learn the same from the same. These are held. */
    struct knowledge *last_into, *last_from, *last_result;
};

#define LAST_KNOWN_TIME UINT32_MAX

void knowledge_store_init(struct knowledge_store *store, struct arena *arena, uint64_t agents);

/* Turns rationing on or off. Each lane of an atomic earns some credit. */
void knowledge_ration(struct knowledge_store *store, bool is_rationed, unsigned lanes);

/* Each of these replaces `*into`, which holds what it points at. */
void learn(struct knowledge_store *store, struct knowledge **into, struct knowledge *from);
void learn_of_agents(struct knowledge_store *store, struct knowledge **into, uint64_t first,
                     uint64_t count, uint64_t time);
void know_only(struct knowledge_store *store, struct knowledge **into, struct knowledge *from);

bool knows(struct knowledge_store *store, const struct knowledge *knowledge, uint64_t agent,
           uint64_t time);

/* The time before which it knows of the agent, in a store that is not rationed. */
uint32_t known_time(const struct knowledge *node, uint64_t agent);

/* A number that no other knowledge of the store has had, or else 0. */
uint32_t knowledge_serial(const struct knowledge *knowledge);
