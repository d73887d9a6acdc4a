/* A long array of words that starts as zeros, and takes memory only where it is written. */
#pragma once

#include "device/check/spares.h"

enum { SPARSE_CHUNK = 512 };

struct sparse {
    uint64_t length;
    uint64_t **chunks; /* NULL until the first write */
    uint64_t chunks_in_use;
    struct spare *spares;
};

static inline uint64_t sparse_chunk_count(const struct sparse *sparse)
{
    return sparse->chunks ? sparse->length / SPARSE_CHUNK + 1 : 0;
}

static inline uint64_t sparse_chunk_length(const struct sparse *sparse)
{
    return sparse->length < SPARSE_CHUNK ? sparse->length : SPARSE_CHUNK;
}

static inline uint64_t sparse_get(const struct sparse *sparse, uint64_t index)
{
    const uint64_t *chunk = sparse->chunks ? sparse->chunks[index / SPARSE_CHUNK] : NULL;
    return chunk ? chunk[index % SPARSE_CHUNK] : 0;
}

/* The word stays where it is. */
static inline uint64_t *sparse_at(struct sparse *sparse, struct arena *arena, uint64_t index)
{
    if (__builtin_expect(!sparse->chunks, 0))
        sparse->chunks = ARENA_NEW(arena, uint64_t *, sparse->length / SPARSE_CHUNK + 1);
    uint64_t **chunk = &sparse->chunks[index / SPARSE_CHUNK];
    if (__builtin_expect(!*chunk, 0)) {
        *chunk = spare_take(&sparse->spares, arena, sparse_chunk_length(sparse) * sizeof(uint64_t));
        **chunk = 0;
        sparse->chunks_in_use++;
    }
    return *chunk + index % SPARSE_CHUNK;
}

/* Takes back a chunk that is all zeros. */
static inline void sparse_give_back(struct sparse *sparse, uint64_t chunk)
{
    spare_give(&sparse->spares, sparse->chunks[chunk]);
    sparse->chunks[chunk] = NULL;
    sparse->chunks_in_use--;
}
