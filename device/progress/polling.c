/* Samples what resting lanes are about to access, and remembers the waits that were in vain. */
#include "device/progress/polling.h"

#include "compiler/base/map.h"
#include "device/progress/find_object.h"

#include <string.h>

enum { FEWEST_ROUNDS = 16, RUNS_BETWEEN_LOOKS = 16 };

/* In turn ops. It takes some tens of milliseconds on either engine. */
static uint64_t length_of_run(const struct launch *launch)
{
    return launch->request->code->plan ? 1 << 20 : 1 << 16;
}

uint64_t next_look_for_polling(const struct residency *residency)
{
    uint64_t run = length_of_run(residency->launch), most = RUNS_BETWEEN_LOOKS * run;
    return residency->turns.ops + (residency->turns.ops < run    ? run
                                   : residency->turns.ops < most ? residency->turns.ops
                                                                 : most);
}

struct place {
    uint64_t value;
    bool is_read; /* by an op whose result is used */
};

struct watch {
    struct residency *residency;
    struct arena arena;
    struct map places; /* by address */
    bool has_new_place, has_new_value, is_working;
};

/* Memory outside the launch's objects may not be there, so any write stands for a change to it. */
static uint64_t value_at(const struct watch *watch, const struct work_group *group,
                         uint64_t address, uint64_t bytes)
{
    struct found_object object = find_object(watch->residency->launch, &group->place, address);
    uint64_t value = 0;
    bytes = bytes < sizeof(value) ? bytes : sizeof(value);
    if (!object.holds_address || address + bytes > object.base + object.size)
        return watch->residency->turns.progress;
    return *(uint64_t *)memcpy(&value, (const void *)address, bytes);
}

static void sample(struct watch *watch, const struct work_group *group, const struct ir_op *turn,
                   uint64_t address)
{
    struct map_key key = {address, 1};
    struct place *place = map_find(&watch->places, key);
    uint64_t value = value_at(watch, group, address, turn->immediate);
    if (!place) {
        place = ARENA_NEW(&watch->arena, struct place, 1);
        place->value = value;
        map_insert(&watch->arena, &watch->places, key, place);
    }
    bool is_read = turn->flags & IR_POLLS;
    watch->has_new_place |= is_read && !place->is_read;
    place->is_read |= is_read;
    watch->has_new_value |= place->is_read && place->value != value;
    place->value = value;
}

static void sample_group(struct watch *watch, const struct work_group *group)
{
    const struct launch *launch = watch->residency->launch;
    for (struct spin spin = {0}; next_spin(launch, group, &spin);) {
        if (!spin.turn)
            continue;
        watch->is_working |= (spin.turn->flags & IR_WORKING) != 0;
        uint64_t last = 0;
        EACH_LANE (lane, spin.entry.lanes)
            if (spin.addresses[lane] != last)
                sample(watch, group, spin.turn, last = spin.addresses[lane]);
    }
}

static bool watch_rounds(struct watch *watch, struct work_group *groups, uint64_t count,
                         uint64_t turn_ops)
{
    struct residency *residency = watch->residency;
    uint64_t end = residency->turns.ops + turn_ops;
    for (unsigned round = 0; round < FEWEST_ROUNDS / 2 || residency->turns.ops < end; round++) {
        struct work_group *group = groups;
        for (uint64_t i = 0; i < count; i++, group = group->next) {
            if (group->state == ROUND_RESTING)
                residency_resume(residency, group);
            if (group->state != ROUND_RESTING || launch_is_interrupted(residency->launch))
                return false;
            sample_group(watch, group);
            if (watch->has_new_value)
                return false;
        }
    }
    return true;
}

/* Half of the run learns the places, and the other half must find no new one. A spin over many
 * places takes longer to learn, but unlike a search it soon repeats some. */
static bool watch_run(struct watch *watch, struct work_group *groups, uint64_t count)
{
    enum { MOST_HALVES = 128 };
    uint64_t half = length_of_run(watch->residency->launch) / 2;
    if (!watch_rounds(watch, groups, count, half))
        return false;
    size_t first = watch->places.count;
    for (unsigned halves = 1; halves < MOST_HALVES; halves++) {
        size_t known = watch->places.count;
        watch->has_new_place = false;
        if (!watch_rounds(watch, groups, count, half))
            return false;
        if (!watch->has_new_place)
            return true;
        if (watch->places.count - known > first - first / 16)
            return false;
    }
    return false;
}

bool only_poll(struct residency *residency, struct work_group *groups, uint64_t count,
               bool *is_working)
{
    jmp_buf no_memory;
    struct watch watch = {residency, .arena.escape = &no_memory};
    uint64_t quiet = residency->turns.quiet_rotations;
    volatile bool polls = false;
    uint64_t entries = (count ?: 1) * residency->launch->sub_groups;
    residency->turns.quiet_rotations =
        quiet_rotations_for(length_of_run(residency->launch) / FEWEST_ROUNDS / entries);
    if (count && !setjmp(no_memory))
        polls = watch_run(&watch, groups, count);
    residency->turns.quiet_rotations = quiet;
    *is_working |= watch.is_working;
    arena_free(&watch.arena);
    return polls;
}

/* The gather op, and the loop that the first awaited lane is in. */
static uint64_t site_of(const struct launch *launch, const struct scheduler *scheduler,
                        struct company company)
{
    uint32_t item =
        table_lanes(&scheduler->table, company.entry).base + __builtin_ctzll(company.awaited);
    const struct ir_block *loop =
        launch->module->ops[table_find(&scheduler->table, item)]->block->loop;
    return (uint64_t)company.entry.next << 32 | (loop ? loop->id : 0);
}

void give_up_waiting(struct launch *launch, struct scheduler *scheduler)
{
    struct company company = scheduler_first_to_go(scheduler);
    if (!company.entry.lanes)
        return;
    if (!company.reads_awaited)
        launch->judge->vain_waits[launch->judge->vain_wait_count++ % MAX_VAIN_WAITS] =
            site_of(launch, scheduler, company);
    gathering_go_without(&scheduler->gathering, company);
}

bool go_without_spinners(const struct launch *launch, struct scheduler *scheduler,
                         uint32_t sub_group)
{
    struct gathering *gathering = &scheduler->gathering;
    if (!gathering->is_in_use || !launch->judge->vain_waits[0])
        return false;
    struct item_set left = gathering->waiting;
    EACH_ITEM (item, &left) {
        if (sub_group != ANY_SUB_GROUP && item / scheduler->table.width != sub_group)
            continue;
        struct company company = gathering_company(gathering, item);
        struct lanes lanes = table_lanes(&scheduler->table, company.entry);
        item_set_remove(&left, lanes);
        if (company.reads_awaited || !company.awaited ||
            item_set_among(&gathering->waiting, with_mask(lanes, company.awaited)))
            continue;
        uint64_t site = site_of(launch, scheduler, company);
        for (unsigned i = 0; i < MAX_VAIN_WAITS; i++)
            if (launch->judge->vain_waits[i] == site) {
                gathering_go_without(gathering, company);
                return true;
            }
    }
    return false;
}
