/* Cuts a launch into shares, and those into chunks. */
#include "device/progress/group_queue.h"

enum { CHUNKS_PER_CORE = 32, MOST_IN_ORDERED_CHUNK = 32 };

/* With a share each, a core finds its part of the data in its cache when a launch is repeated. But
 * work-groups that may wait for one another start in order, from one share. */
void queue_init(struct group_queue *queue, struct share *shares, const struct launch *launch,
                bool in_order)
{
    uint32_t cores = launch->cores, count = in_order ? 1 : cores < MAX_SHARES ? cores : MAX_SHARES;
    uint64_t each = launch->group_count / count;
    for (uint32_t i = 0; i < count; i++) {
        atomic_init(&shares[i].next, i * each);
        shares[i].end = i + 1 == count ? launch->group_count : (i + 1) * each;
    }
    uint64_t most = launch->group_count / (cores * CHUNKS_PER_CORE) + 1;
    if (in_order && most > MOST_IN_ORDERED_CHUNK)
        most = MOST_IN_ORDERED_CHUNK;
    *queue = (struct group_queue){cores, count, most, .shares = shares};
}

static uint64_t left_in(const struct share *share)
{
    uint64_t next = share->next;
    return next < share->end ? share->end - next : 0;
}

/* Chunks shrink towards the end of a share, so that the cores finish together. An addition never
 * has to be tried again, however many cores claim at once. */
static bool claim_from(struct group_queue *queue, struct share *share, struct chunk *chunk)
{
    uint64_t left = left_in(share), fair = queue->cores == 1 ? left : (left + 3) / 4;
    uint64_t most = atomic_load_explicit(&queue->most_in_chunk, memory_order_relaxed);
    uint64_t count = fair < most ? fair : most;
    uint64_t next = count ? atomic_fetch_add(&share->next, count) : share->end;
    if (next >= share->end)
        return false;
    chunk->next = next;
    chunk->end = count < share->end - next ? next + count : share->end;
    return true;
}

bool queue_claim(struct group_queue *queue, uint32_t core, struct chunk *chunk)
{
    for (uint32_t i = 0; i < queue->share_count; i++)
        if (claim_from(queue, &queue->shares[(core + i) % queue->share_count], chunk))
            return true;
    return false;
}

bool queue_has_more(const struct group_queue *queue, uint32_t core)
{
    for (uint32_t i = 0; i < queue->share_count; i++)
        if (left_in(&queue->shares[(core + i) % queue->share_count]))
            return true;
    return false;
}

uint64_t queue_unclaimed(const struct group_queue *queue)
{
    uint64_t unclaimed = 0;
    for (uint32_t i = 0; i < queue->share_count; i++)
        unclaimed += left_in(&queue->shares[i]);
    return unclaimed;
}
