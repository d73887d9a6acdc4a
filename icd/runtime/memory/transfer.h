/* The commands that move bytes. Buffers, images and host memory are all boxes of rows to them. */
#pragma once

#include "icd/runtime/commands/command.h"
#include "icd/runtime/memory/memory.h"

enum { PATTERN_LIMIT = 128 };

struct extent {
    size_t bytes, rows, slices;
};

/* Where a box lies. Its rows do not overlap, and their addresses rise. */
struct place {
    struct memory *memory; /* that the command holds, or NULL */
    char *start;
    size_t row_pitch, slice_pitch;
    bool is_lent; /* it is the host's own memory, and the call does not block */
};

struct mapped_box {
    struct place place;
    struct extent extent;
    bool for_writing;
    bool is_last; /* no other map lets the host write to the object */
};

static inline struct extent one_row(size_t bytes)
{
    return (struct extent){bytes, 1, 1};
}

/* From its first byte to its last. */
struct span span_of_box(struct place place, struct extent extent);

bool boxes_overlap(struct place first, struct extent first_extent, struct place second,
                   struct extent second_extent);

void copy_box(struct place to, struct place from, struct extent extent);

/* Each returns NULL when memory runs out. */
struct command *copy_command(struct place to, struct place from, struct extent extent);
struct command *fill_command(struct place to, struct extent extent, struct bytes pattern);

/* These move nothing, and have only to be noted. */
struct command *map_command(struct place place, struct extent extent, bool for_writing);
struct command *unmap_command(struct mapped_box box);
