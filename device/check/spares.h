/* Reuse of memory from an arena: lists of spare blocks of one size, and a pool of all sizes. */
#pragma once

#include "compiler/base/arena.h"

/* What a block starts with. The rest of it stays as it is while it is spare. */
struct spare {
    struct spare *next;
};

/* A new block is zeroed. */
static inline void *spare_take(struct spare **list, struct arena *arena, size_t size)
{
    struct spare *spare = *list;
    if (!spare)
        return arena_array(arena, 1, size);
    *list = spare->next;
    return spare;
}

static inline void spare_give(struct spare **list, void *block)
{
    ((struct spare *)block)->next = *list;
    *list = block;
}

/* A list for each power of two. */
struct pool {
    struct arena *arena;
    struct spare *lists[64];
    uint64_t bytes_in_use;
};

static inline unsigned size_class(size_t size)
{
    return 64 - (unsigned)__builtin_clzll(size - 1);
}

static inline void *pool_take(struct pool *pool, size_t size)
{
    pool->bytes_in_use += (size_t)1 << size_class(size);
    return spare_take(&pool->lists[size_class(size)], pool->arena, (size_t)1 << size_class(size));
}

static inline void pool_give(struct pool *pool, void *block, size_t size)
{
    pool->bytes_in_use -= (size_t)1 << size_class(size);
    spare_give(&pool->lists[size_class(size)], block);
}
