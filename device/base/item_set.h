/* Sets of work-items of one work-group, by linear local ID. */
#pragma once

#include "compiler/ir/ir.h"

enum { ITEM_SET_WORDS = IR_MAX_GROUP / 64, MAX_SUB_GROUPS = IR_MAX_GROUP / 8 };

struct item_set {
    uint64_t words[ITEM_SET_WORDS];
};

/* Some lanes of one sub-group. Every width divides 64, so they lie in one word of a set. */
struct lanes {
    uint64_t mask;
    uint32_t base; /* the work-item that is lane 0 */
};

#define NO_ITEMS ((struct item_set){{0}})
#define NO_ITEM UINT32_MAX

/* `lane` is each set bit of `mask` in turn, from the lowest. */
#define EACH_LANE(lane, mask)                                                  \
    for (uint64_t lane##_left = (mask), lane;                                  \
         lane##_left && (lane = (uint64_t)__builtin_ctzll(lane##_left), true); \
         lane##_left &= lane##_left - 1)

#define EACH_ITEM(item, set)                                     \
    for (uint32_t item = item_set_next(set, 0); item != NO_ITEM; \
         item = item_set_next(set, item + 1))

static inline uint64_t lane_bit(uint64_t lane)
{
    return UINT64_C(1) << lane;
}

/* The lowest `count` lanes, from 1 to 64. */
static inline uint64_t first_lanes(unsigned count)
{
    return UINT64_MAX >> (64 - count);
}

static inline struct lanes with_mask(struct lanes lanes, uint64_t mask)
{
    return (struct lanes){mask, lanes.base};
}

static inline struct lanes one_item(uint32_t item)
{
    return (struct lanes){1, item};
}

/* Which of `lanes` are in the set. */
static inline uint64_t item_set_among(const struct item_set *set, struct lanes lanes)
{
    return set->words[lanes.base / 64] >> lanes.base % 64 & lanes.mask;
}

static inline bool item_set_has(const struct item_set *set, uint32_t item)
{
    return item_set_among(set, one_item(item));
}

static inline void item_set_add(struct item_set *set, struct lanes lanes)
{
    set->words[lanes.base / 64] |= lanes.mask << lanes.base % 64;
}

static inline void item_set_remove(struct item_set *set, struct lanes lanes)
{
    set->words[lanes.base / 64] &= ~(lanes.mask << lanes.base % 64);
}

static inline void item_set_add_all(struct item_set *restrict set, const struct item_set *more)
{
    for (unsigned i = 0; i < ITEM_SET_WORDS; i++)
        set->words[i] |= more->words[i];
}

static inline struct item_set item_set_without(const struct item_set *set,
                                               const struct item_set *less)
{
    struct item_set rest;
    for (unsigned i = 0; i < ITEM_SET_WORDS; i++)
        rest.words[i] = set->words[i] & ~less->words[i];
    return rest;
}

static inline bool item_set_is_empty(const struct item_set *set)
{
    uint64_t any = 0;
    for (unsigned i = 0; i < ITEM_SET_WORDS; i++)
        any |= set->words[i];
    return !any;
}

static inline bool item_set_covers(const struct item_set *set, const struct item_set *part)
{
    struct item_set rest = item_set_without(part, set);
    return item_set_is_empty(&rest);
}

static inline unsigned item_set_count(const struct item_set *set)
{
    unsigned count = 0;
    for (unsigned i = 0; i < ITEM_SET_WORDS; i++)
        count += (unsigned)__builtin_popcountll(set->words[i]);
    return count;
}

/* The lowest work-item of the set that is not below `from`, or NO_ITEM. */
static inline uint32_t item_set_next(const struct item_set *set, uint32_t from)
{
    for (; from < IR_MAX_GROUP; from = (from | 63) + 1) {
        uint64_t rest = set->words[from / 64] >> from % 64;
        if (rest)
            return from + (uint32_t)__builtin_ctzll(rest);
    }
    return NO_ITEM;
}
