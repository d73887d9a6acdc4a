/* A set of spans, which most launches need not lock. */
#include "icd/runtime/memory/mapped.h"

#include "icd/runtime/base/table_lock.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct span *ranges;
static atomic_bool has_ranges;

void mapped_add(struct span *range)
{
    lock_tables();
    spans_add(&ranges, range);
    has_ranges = true;
    unlock_tables();
}

/* False if there is no range. */
static bool forget(struct span *range)
{
    if (!range)
        return false;
    spans_remove(&ranges, range);
    has_ranges = ranges;
    free(range);
    return true;
}

void mapped_remove(const void *start)
{
    lock_tables();
    forget(spans_starting_at(ranges, start));
    unlock_tables();
}

void mapped_remove_all(const void *start, size_t size)
{
    if (!has_ranges)
        return;
    lock_tables();
    while (forget(spans_overlapping(ranges, span_at(start, size), NULL, NULL)))
        continue;
    unlock_tables();
}

bool is_mapped(const void *start, size_t size)
{
    if (!has_ranges)
        return false;
    lock_tables();
    bool overlaps = spans_overlapping(ranges, span_at(start, size), NULL, NULL);
    unlock_tables();
    return overlaps;
}
