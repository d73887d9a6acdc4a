/* Merging, sharing and rationing of knowledge. */
#include "device/check/knowledge.h"

#include <string.h>

enum {
    MOST_MARKS = 4095,    /* above what the barriers of one work-group can need */
    MOST_NEW_MARKS = 128, /* in one call of learn_marks */
    FEW_MARKS = 15,       /* cost too little to ration */
    FIRST_CREDIT = 1 << 23,
    CREDIT_PER_LANE = 8,
    MOST_BYTES = 8 << 20,
};

static size_t bytes_for(uint32_t count)
{
    return sizeof(struct knowledge) + count * sizeof(struct mark);
}

void knowledge_store_init(struct knowledge_store *store, struct arena *arena, uint64_t agents)
{
    *store = (struct knowledge_store){
        .pool.arena = arena,
        .stock.length = agents,
        .only_stock = ARENA_NEW(arena, struct knowledge, 1),
        .credit = FIRST_CREDIT,
    };
    store->only_stock->holds = 1;
    store->only_stock->has_stock = true;
}

void knowledge_ration(struct knowledge_store *store, bool is_rationed, unsigned lanes)
{
    store->is_rationed = is_rationed;
    store->credit += lanes * CREDIT_PER_LANE;
}

void know_only(struct knowledge_store *store, struct knowledge **into, struct knowledge *from)
{
    struct knowledge *old = *into;
    *into = from;
    if (from)
        from->holds++;
    if (old && --old->holds == 0)
        pool_give(&store->pool, old, bytes_for(old->count));
}

struct marks {
    const struct mark *next, *end;
    uint64_t time;
    bool adds; /* it has a later time than the other, somewhere */
};

static struct marks marks_of(const struct knowledge *knowledge)
{
    if (!knowledge)
        return (struct marks){0};
    return (struct marks){.next = knowledge->marks, .end = knowledge->marks + knowledge->count};
}

static uint64_t next_agent(const struct marks *marks)
{
    return marks->next != marks->end ? marks->next->agent : UINT64_MAX;
}

/* Leaves the later of the two times for each agent in `merged`, and returns the count. */
static uint32_t merge(struct knowledge_store *store, struct marks *left, struct marks *right)
{
    if (!store->merged)
        store->merged = ARENA_NEW(store->pool.arena, struct mark, 2 * MOST_MARKS + MOST_NEW_MARKS);
    uint32_t count = 0;
    for (uint64_t time = 0; left->next != left->end || right->next != right->end;) {
        uint64_t agent =
            next_agent(left) < next_agent(right) ? next_agent(left) : next_agent(right);
        if (next_agent(left) == agent)
            left->time = left->next++->time;
        if (next_agent(right) == agent)
            right->time = right->next++->time;
        left->adds |= left->time > right->time;
        right->adds |= right->time > left->time;
        uint64_t later = left->time > right->time ? left->time : right->time;
        if (later != time)
            store->merged[count++] = (struct mark){agent, time = later};
    }
    store->credit -= store->is_rationed ? count : 0;
    return count;
}

static void pour_into_stock(struct knowledge_store *store, uint32_t count)
{
    for (const struct mark *mark = store->merged; mark < store->merged + count; mark++)
        for (uint64_t agent = mark->agent; mark->time && agent < mark[1].agent; agent++) {
            uint64_t *time = sparse_at(&store->stock, store->pool.arena, agent);
            *time = mark->time > *time ? mark->time : *time;
        }
}

static bool can_afford(const struct knowledge_store *store, uint32_t count)
{
    if (!store->is_rationed)
        return count <= MOST_MARKS;
    return count <= (store->credit > 0 ? MOST_MARKS : FEW_MARKS) &&
           store->pool.bytes_in_use < MOST_BYTES;
}

/* Nobody holds the result yet. */
static struct knowledge *keep_merged(struct knowledge_store *store, uint32_t count, bool has_stock)
{
    if (!can_afford(store, count)) {
        pour_into_stock(store, count);
        return store->only_stock;
    }
    struct knowledge *kept = pool_take(&store->pool, bytes_for(count));
    *kept = (struct knowledge){.count = count, .has_stock = has_stock};
    memcpy(kept->marks, store->merged, count * sizeof(struct mark));
    return kept;
}

static struct knowledge *joined(struct knowledge_store *store, struct knowledge *first,
                                struct knowledge *second)
{
    struct marks left = marks_of(first), right = marks_of(second);
    left.adds = first->has_stock && !second->has_stock;
    right.adds = second->has_stock && !first->has_stock;
    uint32_t count = merge(store, &left, &right);
    if (!left.adds)
        return second;
    return right.adds ? keep_merged(store, count, first->has_stock || second->has_stock) : first;
}

void learn(struct knowledge_store *store, struct knowledge **into, struct knowledge *from)
{
    if (!from || from == *into)
        return;
    if (!*into) {
        know_only(store, into, from);
        return;
    }
    if (*into != store->last_into || from != store->last_from) {
        know_only(store, &store->last_result, joined(store, *into, from));
        know_only(store, &store->last_into, *into);
        know_only(store, &store->last_from, from);
    }
    know_only(store, into, store->last_result);
}

void learn_marks(struct knowledge_store *store, struct knowledge **into, const struct mark *marks,
                 uint32_t count)
{
    struct marks left = marks_of(*into), right = {.next = marks, .end = marks + count};
    uint32_t merged = merge(store, &left, &right);
    if (right.adds)
        know_only(store, into, keep_merged(store, merged, *into && (*into)->has_stock));
}

bool knows(const struct knowledge_store *store, const struct knowledge *knowledge, uint64_t agent,
           uint64_t time)
{
    if (!knowledge)
        return false;
    if (knowledge->has_stock && time < sparse_get(&store->stock, agent))
        return true;
    uint32_t after = 0;
    for (uint32_t high = knowledge->count; after < high;) {
        uint32_t middle = (after + high) / 2;
        if (knowledge->marks[middle].agent <= agent)
            after = middle + 1;
        else
            high = middle;
    }
    return after && time < knowledge->marks[after - 1].time;
}
