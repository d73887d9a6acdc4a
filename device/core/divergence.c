/* The lists of the divergence table, kept in order. The entry that runs next is nearly always the
 * last of its list, so that adding and taking move nothing. */
#include "device/core/divergence.h"

#include <string.h>

void table_reset(struct divergence_table *table, uint32_t width, uint32_t sub_groups)
{
    table->width = width;
    table->sub_groups = sub_groups;
    table->ready = NO_ITEMS;
    table->resting = NO_ITEMS;
    memset(table->counts, 0, sizeof(table->counts));
}

uint64_t table_add(struct divergence_table *table, struct entry entry)
{
    struct entry *list = table_entries(table, entry.sub_group);
    unsigned count = table->counts[entry.sub_group], place = count;
    while (place && list[place - 1].next < entry.next)
        place--;
    if (place && list[place - 1].next == entry.next) {
        uint64_t others = list[place - 1].lanes;
        list[place - 1].lanes |= entry.lanes;
        return others;
    }
    if (place < count)
        memmove(&list[place + 1], &list[place], (count - place) * sizeof(*list));
    list[place] = entry;
    table->counts[entry.sub_group]++;
    return 0;
}

struct entry table_lowest_ready(const struct divergence_table *table, uint32_t sub_group)
{
    EACH_ENTRY (entry, table, sub_group) {
        uint64_t ready = item_set_among(&table->ready, table_lanes(table, *entry));
        if (ready)
            return (struct entry){ready, entry->next, sub_group};
    }
    return (struct entry){0, NOWHERE, sub_group};
}

void table_take(struct divergence_table *table, struct entry entry)
{
    struct entry *list = table_entries(table, entry.sub_group);
    unsigned last = table->counts[entry.sub_group] - 1u, place = last;
    while (list[place].next != entry.next)
        place--;
    item_set_remove(&table->ready, table_lanes(table, entry));
    list[place].lanes &= ~entry.lanes;
    if (list[place].lanes)
        return;
    if (place < last)
        memmove(&list[place], &list[place + 1], (last - place) * sizeof(*list));
    table->counts[entry.sub_group]--;
}

uint32_t table_find(const struct divergence_table *table, uint32_t item)
{
    EACH_ENTRY (entry, table, item / table->width)
        if (entry->lanes & lane_bit(item % table->width))
            return entry->next;
    return NOWHERE;
}
