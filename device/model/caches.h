/* The way from a core to DRAM: its L1 cache, the L2 cache that all share, and their bandwidths. */
#pragma once

#include "device/engines/observer.h"
#include "device/model/traffic.h"

enum { SECTOR_BYTES = 32 };

struct caches;

/* `modelled` of the `busy` cores are run, and get their share of what all would share. A core holds
 * work-groups with so many `local_bytes`, which its L1 cache gives up. */
struct caches *caches_create(const struct observed_launch *launch, uint32_t modelled, uint32_t busy,
                             uint64_t local_bytes);

struct cache_request {
    const struct traffic *traffic;
    uint32_t core;
    uint64_t now;
    bool writes;
    bool skips_l1;    /* as an atomic or a volatile access does */
    uint32_t sharers; /* the work-groups on all cores that read the same bytes at about this time */
    uint64_t base;    /* of private memory, whose addresses are offsets from it; else 0 */
};

struct cache_answer {
    uint32_t lines;
    uint64_t wait, latency; /* for bandwidth, and then for the slowest level */
    uint64_t l2_bytes, dram_bytes;
};

struct cache_answer caches_access(struct caches *caches, const struct cache_request *request);

/* Takes up the core's way to the L2 cache, and gives the cycles until that starts. */
uint64_t caches_send(struct caches *caches, uint32_t core, uint64_t now, uint64_t bytes);

/* The cycle by which all that has been asked for has moved. */
uint64_t caches_drained(const struct caches *caches);

/* Of the whole device, in a cycle. */
double dram_bytes_per_cycle(const struct description *core);
