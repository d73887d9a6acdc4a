/* A set of ranges of addresses, which may overlap: a search tree whose nodes are the caller's. NULL
 * is the empty set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    uintptr_t start, end;

    /* The tree's own. */
    uintptr_t furthest_end;
    struct span *lower, *higher;
};

static inline struct span span_at(const void *start, size_t size)
{
    return (struct span){.start = (uintptr_t)start, .end = (uintptr_t)start + size};
}

void spans_add(struct span **set, struct span *span);
/* It must be in the set. */
void spans_remove(struct span **set, struct span *span);

/* Each gives one that matches, or NULL. */
struct span *spans_starting_at(struct span *set, const void *start);
/* With `accepts` NULL, any overlap will do. */
struct span *spans_overlapping(struct span *set, struct span range,
                               bool (*accepts)(const struct span *span, const void *data),
                               const void *data);
