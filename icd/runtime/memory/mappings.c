/* An object keeps its maps for reading. The object that owns the bytes keeps all those for writing,
 * no two of which start at one address. */
#include "icd/runtime/memory/mappings.h"

#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/memory/mapped.h"

#include <stdlib.h>

struct mapping {
    struct span span; /* first, and from the first row to the last */
    struct place place;
    struct extent extent;
};

static struct span **set_of(struct memory *memory, bool for_writing)
{
    if (!for_writing)
        return &memory->read_maps;
    while (memory->parent)
        memory = memory->parent;
    return &memory->write_maps;
}

static bool shares_bytes(const struct span *span, const void *other)
{
    const struct mapping *first = (const void *)span, *second = other;
    return boxes_overlap(first->place, first->extent, second->place, second->extent);
}

static bool is_of(const struct span *span, const void *memory)
{
    return ((const struct mapping *)span)->place.memory == memory;
}

enum mapping_result mappings_add(struct place place, struct extent extent, bool for_writing)
{
    struct mapping *mapping = malloc(sizeof(*mapping));
    if (!mapping)
        return MAPPING_NO_MEMORY;
    *mapping = (struct mapping){span_of_box(place, extent), place, extent};
    struct span **set = set_of(place.memory, for_writing);
    lock_tables();
    bool overlaps = for_writing && spans_overlapping(*set, mapping->span, shares_bytes, mapping);
    if (!overlaps) {
        spans_add(set, &mapping->span);
        place.memory->map_count++;
    }
    unlock_tables();
    if (overlaps)
        free(mapping);
    return overlaps ? MAPPING_OVERLAPS : MAPPING_ADDED;
}

bool mappings_remove(struct memory *memory, const void *pointer, bool for_writing,
                     struct mapped_box *removed)
{
    struct span **set = set_of(memory, for_writing);
    lock_tables();
    struct span *span = spans_starting_at(*set, pointer);
    bool is_found = span && is_of(span, memory);
    if (is_found) {
        spans_remove(set, span);
        memory->map_count--;
        const struct mapping *mapping = (const struct mapping *)span;
        if (removed)
            *removed =
                (struct mapped_box){mapping->place, mapping->extent, for_writing,
                                    !spans_overlapping(*set_of(memory, true), *span, NULL, NULL)};
        free(span);
    }
    unlock_tables();
    return is_found;
}

void mappings_clear(struct memory *memory)
{
    while (memory->map_count) {
        bool for_writing = !memory->read_maps;
        lock_tables();
        const struct span *span = spans_overlapping(
            *set_of(memory, for_writing), span_at(memory->data, memory->size), is_of, memory);
        unlock_tables();
        const void *pointer = (const void *)span->start;
        mapped_remove(pointer);
        mappings_remove(memory, pointer, for_writing, NULL);
    }
}
