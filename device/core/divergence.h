/* The divergence table: for each sub-group of a work-group, the entries that it has split into.
 *
 * An entry is an active mask and an instruction pointer. Lanes that stand at one instruction are
 * always one entry. The ready state is kept for each lane, because the gateway releases individual
 * work-items. A lane in the table is ready, resting after giving up its turn, or else stalled.
 * Lanes that are running are not in the table. */
#pragma once

#include "device/base/item_set.h"

struct entry {
    uint64_t lanes;
    uint32_t next; /* the id of the op that runs next; at a stall point, the op after it */
    uint32_t sub_group;
};

struct divergence_table {
    uint32_t width, sub_groups;
    struct item_set ready, resting;
    uint8_t counts[MAX_SUB_GROUPS];
    struct entry *entries; /* room for `width` in each sub-group, highest pointer first */
};

#define NOWHERE UINT32_MAX

/* `entry` points at each entry of a sub-group in turn, from the lowest pointer. */
#define EACH_ENTRY(entry, table, index)                              \
    for (struct entry *entry##_end = table_entries(table, index),    \
                      *entry = entry##_end + (table)->counts[index]; \
         entry != entry##_end && (entry--, true);)

static inline struct entry *table_entries(const struct divergence_table *table, uint32_t sub_group)
{
    return table->entries + sub_group * table->width;
}

static inline struct lanes table_lanes(const struct divergence_table *table, struct entry entry)
{
    return (struct lanes){entry.lanes, entry.sub_group * table->width};
}

/* Empties the table. It must have room for `sub_groups` times `width` entries. */
void table_reset(struct divergence_table *table, uint32_t width, uint32_t sub_groups);

/* Adds lanes, as stalled. Returns the lanes that already stood at that instruction. */
uint64_t table_add(struct divergence_table *table, struct entry entry);

/* The ready lanes with the lowest pointer; no lanes, at NOWHERE, if none is ready. */
struct entry table_lowest_ready(const struct divergence_table *table, uint32_t sub_group);

/* Removes ready lanes, which are to run. */
void table_take(struct divergence_table *table, struct entry entry);

/* Where a work-item stands, or NOWHERE. */
uint32_t table_find(const struct divergence_table *table, uint32_t item);
