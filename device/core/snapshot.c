/* Saving and loading are one walk over the state, so that they cannot disagree. */
#include "device/core/snapshot.h"

#include <string.h>

struct walk {
    bool loads;
    char *bytes;
    size_t size, room;
    unsigned set_words; /* that the work-group's work-items fill */
};

static inline void move_bytes(struct walk *walk, void *field, size_t size)
{
    if (walk->loads)
        memcpy(field, walk->bytes + walk->size, size);
    else if (walk->size + size <= walk->room)
        memcpy(walk->bytes + walk->size, field, size);
    walk->size += size;
}

#define MOVE(walk, field) move_bytes(walk, &(field), sizeof(field))

static void move_set(struct walk *walk, struct item_set *set)
{
    for (unsigned i = 0; i < walk->set_words; i++)
        MOVE(walk, set->words[i]);
}

static void move_table(struct walk *walk, struct divergence_table *table)
{
    MOVE(walk, table->sub_groups);
    walk->set_words = (table->sub_groups * table->width + 63) / 64;
    move_set(walk, &table->ready);
    move_set(walk, &table->resting);
    move_bytes(walk, table->counts, table->sub_groups);
    for (uint32_t i = 0; i < table->sub_groups; i++)
        move_bytes(walk, table_entries(table, i), table->counts[i] * sizeof(struct entry));
}

static void move_barrier(struct walk *walk, struct gateway *gateway, struct barrier *barrier)
{
    MOVE(walk, barrier->count);
    MOVE(walk, barrier->signals);
    MOVE(walk, barrier->has_members);
    MOVE(walk, barrier->has_held);
    move_set(walk, &barrier->registered);
    move_set(walk, &barrier->signalled);
    move_set(walk, &barrier->waiting);
    move_set(walk, &barrier->has_signalled);
    if (gateway->has_joining)
        move_set(walk, &barrier->joining);
    if (!barrier->has_held)
        return;
    move_set(walk, &barrier->held);
    if (barrier->count)
        EACH_ITEM (item, &barrier->held)
            MOVE(walk, gateway->held_counts[item]);
}

static bool move_gateway(struct walk *walk, struct gateway *gateway)
{
    uint32_t count = gateway->barrier_count;
    MOVE(walk, count);
    MOVE(walk, gateway->has_joining);
    move_set(walk, &gateway->held_syncs);
    for (uint32_t i = 0; i < count; i++) {
        struct barrier_id id = walk->loads ? (struct barrier_id){0} : gateway->barriers[i].id;
        MOVE(walk, id);
        if (walk->loads && !gateway_set_up(gateway, id)) {
            gateway->misuse.kind = MISUSE_NO_MEMORY;
            return false;
        }
        move_barrier(walk, gateway, &gateway->barriers[i]);
    }
    move_set(walk, &gateway->live);
    return true;
}

static bool move_scheduler(struct walk *walk, struct scheduler *scheduler)
{
    MOVE(walk, scheduler->sub_group);
    move_table(walk, &scheduler->table);
    return move_gateway(walk, &scheduler->gateway);
}

size_t scheduler_save(const struct scheduler *scheduler, void *bytes, size_t room)
{
    struct walk walk = {.bytes = bytes, .room = room};
    move_scheduler(&walk, (struct scheduler *)scheduler);
    return walk.size;
}

bool scheduler_load(struct scheduler *scheduler, const void *bytes)
{
    scheduler_reset(scheduler, scheduler->gathering.module, 0);
    return move_scheduler(&(struct walk){.loads = true, .bytes = (char *)bytes}, scheduler);
}
