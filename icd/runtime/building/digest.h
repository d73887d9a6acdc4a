/* Digests: 128-bit hashes that stand for their input. A zeroed one is where a key starts. */
#pragma once

#include "compiler/base/arena.h"

#include <string.h>
#include <xxhash.h>

typedef XXH128_hash_t digest;

/* Each piece is hashed apart, so that moving a boundary between pieces changes the result. */
static inline void digest_add(digest *key, const void *data, size_t size)
{
    const digest pair[] = {*key, XXH3_128bits(data, size)};
    *key = XXH3_128bits(pair, sizeof(pair));
}

static inline void digest_add_bytes(digest *key, struct bytes bytes)
{
    digest_add(key, bytes.data, bytes.size);
}

static inline void digest_add_text(digest *key, const char *text)
{
    digest_add(key, text, strlen(text));
}
