/* The disk cache: entries of a few parts, each found by a key. It never fails a build: an entry
 * that cannot be read is a miss, and one that cannot be written is dropped. */
#pragma once

#include "icd/runtime/building/container.h"
#include "icd/runtime/building/digest.h"

#include <stdbool.h>

bool cache_is_on(void);

/* Each part is in the arena, aligned to 16 and followed by a zero byte. */
bool cache_load(struct arena *arena, digest key, struct bytes *parts, unsigned part_count);
void cache_store(digest key, const struct bytes *parts, unsigned part_count);
