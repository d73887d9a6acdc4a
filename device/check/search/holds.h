/* The holds that have not ended, as a heap with the earliest first. */
#pragma once

#include "device/check/search/schedule.h"

typedef LIST(struct hold) hold_heap;

static inline bool is_due_before(const struct hold *a, const struct hold *b)
{
    return a->due != b->due ? a->due < b->due : a->serial < b->serial;
}

/* Puts `hold` at `place` or wherever above or below it that it belongs. */
static inline void settle_hold(hold_heap *heap, uint32_t place, struct hold hold)
{
    struct hold *items = heap->items;
    for (; place && is_due_before(&hold, &items[(place - 1) / 2]); place = (place - 1) / 2)
        items[place] = items[(place - 1) / 2];
    for (uint32_t child; (child = 2 * place + 1) < heap->count; place = child) {
        child += child + 1 < heap->count && is_due_before(&items[child + 1], &items[child]);
        if (!is_due_before(&items[child], &hold))
            break;
        items[place] = items[child];
    }
    items[place] = hold;
}

static inline void add_hold(struct arena *arena, hold_heap *heap, struct hold hold)
{
    LIST_PUSH(arena, *heap, hold);
    settle_hold(heap, heap->count - 1, hold);
}

static inline struct hold take_hold(hold_heap *heap, uint32_t place)
{
    struct hold hold = heap->items[place];
    if (place < --heap->count)
        settle_hold(heap, place, heap->items[heap->count]);
    return hold;
}
