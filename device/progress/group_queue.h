/* The work-groups of a launch that have not started. Cores claim them in chunks. */
#pragma once

#include "device/progress/launch.h"

enum { MAX_SHARES = 128 };

/* A run of work-groups that one core starts on. Others take from it when theirs is used up. */
struct share {
    _Alignas(CACHE_LINE) _Atomic uint64_t next; /* it may pass the end */
    uint64_t end;
};

struct group_queue {
    uint32_t cores, share_count;
    _Atomic uint64_t most_in_chunk;
    struct share *shares;
    /* Of those that have started and not finished. */
    _Alignas(CACHE_LINE) _Atomic uint64_t suspended_bytes;
};

/* Consecutive work-groups, by linear index, that one core has claimed. */
struct chunk {
    uint64_t next, end;
    uint64_t next_id[3];
};

/* `shares` has room for MAX_SHARES. */
void queue_init(struct group_queue *queue, struct share *shares, const struct launch *launch,
                bool in_order);

/* False if none is left; the chunk then stays as it is. It does not set `next_id`. */
bool queue_claim(struct group_queue *queue, uint32_t core, struct chunk *chunk);
/* It looks at other cores' shares only once the core's own is used up. */
bool queue_has_more(const struct group_queue *queue, uint32_t core);
uint64_t queue_unclaimed(const struct group_queue *queue);

/* Takes the chunk's next work-group. `local_size` must start as the enqueued size. */
static inline void chunk_take(struct chunk *chunk, const struct launch *launch, uint64_t id[3],
                              uint64_t local_size[3])
{
    const struct range *range = &launch->request->range;
    for (unsigned i = 0; i < 3; i++)
        id[i] = chunk->next_id[i];
    for (unsigned i = 0; i < 3 && launch->has_remainders; i++)
        local_size[i] = range_local_size(range, i, id[i]);
    chunk->next++;
    for (unsigned i = 0; i < 3 && ++chunk->next_id[i] == range->group_count[i]; i++)
        chunk->next_id[i] = 0;
}
