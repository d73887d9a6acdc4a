/* Regions: the stretches of memory that have a history each. Objects that overlap share one, and
 * the kernel's accesses decide how fine its cells are and whether it can race at all. */
#pragma once

#include "device/check/history.h"

/* What the accesses that may reach some memory have in common. */
struct usage {
    uint64_t sizes; /* all their sizes and alignments, ored */
    bool has_write, has_plain;
};

struct region {
    uint64_t start, end; /* as an object's */
    struct usage usage;
    bool can_race;
    unsigned cell_shift;
    uint32_t local_index;     /* of a local one: each work-group has its own history */
    struct history history;   /* of a global one */
    struct sparse flag_words; /* a bit for each byte at which an atomic or a poll has begun */
    struct sparse published; /* of a global one: for each word, the knowledge released through it */
};

struct regions {
    struct check *check;
    struct usage untraced[DOMAIN_COUNT]; /* of the accesses whose object is not known beforehand */
    LIST(struct region *) local, global; /* those that can race */
    unsigned domains;                    /* a bit for each in which something can */
};

void find_regions(struct regions *regions, struct check *check);

/* Of an object that is not private. */
struct region *region_of(struct regions *regions, struct checked_object *object);

static inline uint64_t region_cells(const struct region *region)
{
    return ((region->end - region->start) >> region->cell_shift) + 1;
}

static inline enum domain domain_of(const struct checked_object *object)
{
    return object->space == IR_LOCAL ? DOMAIN_LOCAL : DOMAIN_GLOBAL;
}

static inline uint64_t offset_in_region(const struct checked_object *object, uint64_t offset)
{
    return object->start - object->region->start + offset;
}

/* A volatile access to such a word counts as an atomic. */
static inline bool is_flag_word(const struct checked_object *object, uint64_t offset)
{
    uint64_t byte = offset_in_region(object, offset);
    return sparse_get(&object->region->flag_words, byte / 64) >> byte % 64 & 1;
}

/* Whether it is an atomic whose scope holds all the work-items that can reach that memory. */
static inline bool is_wide_atomic(const struct ir_op *op, enum domain domain)
{
    return op->code == IR_ATOMIC &&
           level_of(op) >= (domain == DOMAIN_LOCAL ? LEVEL_GROUP : LEVEL_DEVICE);
}
