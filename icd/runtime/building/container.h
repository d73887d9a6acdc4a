/* The container that program binaries and cache entries share: a list of parts under a checksum.
 * docs/cache.md gives the layout. */
#pragma once

#include "compiler/base/arena.h"

#include <string.h>

enum { CONTAINER_VERSION = 1, CONTAINER_PART_LIMIT = 4 };

/* These numbers are in saved binaries. */
enum container_kind {
    CONTAINER_OBJECT = 1,
    CONTAINER_LIBRARY = 2,
    CONTAINER_EXECUTABLE = 3,
    CONTAINER_CACHE_ENTRY = 4,
};

struct container {
    enum container_kind kind;
    uint32_t part_count;
    struct bytes parts[CONTAINER_PART_LIMIT];
};

size_t container_size(const struct container *container);
void container_write(const struct container *container, void *out);

/* The parts point into `bytes`, are as aligned as it is up to 16, and are each followed by a zero
 * byte. Returns NULL, or what is wrong as in "it is truncated". */
const char *container_read(struct bytes bytes, struct container *container);

static inline struct bytes text_bytes(const char *text)
{
    return (struct bytes){text, strlen(text)};
}
