/* The proof that work-items undo their own writes for ever. */
#include "compiler/base/map.h"
#include "device/progress/residency.h"

enum { WORD_BYTES = 4, LIVELOCK_ROUNDS = 128 };

/* A record of each word that spinning lanes use. */
struct sharing {
    struct arena arena;
    struct map words;
};

struct word {
    const struct entry *user; /* the entries of the first sub-group to use it */
    bool is_shared, is_altered;
};

static bool use_word(struct sharing *sharing, uint64_t index, const struct entry *user, bool alters)
{
    struct word *word = map_find(&sharing->words, (struct map_key){index, 1});
    if (!word) {
        word = ARENA_NEW(&sharing->arena, struct word, 1);
        word->user = user;
        map_insert(&sharing->arena, &sharing->words, (struct map_key){index, 1}, word);
    }
    word->is_shared |= word->user != user;
    word->is_altered |= alters;
    return !word->is_shared || !word->is_altered;
}

/* Notes the accesses that resting lanes are about to make; only if `is_busy` can they alter memory.
 * False if one sub-group may alter what another uses. */
static bool use_all(struct sharing *sharing, const struct launch *launch,
                    const struct work_group *group, bool is_busy)
{
    for (struct spin spin = {0}; next_spin(launch, group, &spin);) {
        if (!spin.turn)
            return false;
        const struct entry *user = table_entries(&group->scheduler.table, spin.entry.sub_group);
        EACH_LANE (lane, spin.entry.lanes)
            for (uint64_t index = spin.addresses[lane] / WORD_BYTES;
                 index <= (spin.addresses[lane] + spin.turn->immediate - 1) / WORD_BYTES; index++)
                if (!use_word(sharing, index, user, is_busy && ir_access_writes(spin.turn->next)))
                    return false;
    }
    return true;
}

static bool sharing_stays_harmless(struct sharing *sharing, const struct launch *launch,
                                   const struct work_group *group, bool is_busy)
{
    jmp_buf no_memory;
    sharing->arena.escape = &no_memory;
    volatile bool is_harmless = false;
    if (!setjmp(no_memory))
        is_harmless = use_all(sharing, launch, group, is_busy);
    sharing->arena.escape = NULL;
    return is_harmless;
}

/* The rounds after which the work-group's own state repeats, whatever it does to memory; or 0. */
static uint32_t find_period(struct residency *residency, struct work_group *group)
{
    uint64_t earlier = 0;
    for (uint32_t round = 1, noted = 0; round <= LIVELOCK_ROUNDS; round++) {
        if (group->state != ROUND_RESTING || launch_is_interrupted(residency->launch))
            break;
        residency_resume(residency, group);
        uint64_t now = fingerprint_group(residency->launch, group);
        if (noted && now == earlier)
            return round - noted;
        if ((round & (round - 1)) == 0) {
            earlier = now;
            noted = round;
        }
    }
    return 0;
}

/* One period shows whether it alters memory, and the next that it puts everything back. */
static bool undoes_its_work(struct residency *residency, struct work_group *group,
                            struct sharing *sharing, enum reach *reach)
{
    const struct launch *launch = residency->launch;
    uint32_t period = find_period(residency, group);
    uint64_t progress = residency->turns.progress;
    for (uint32_t round = 0; round < period && group->state == ROUND_RESTING; round++)
        residency_resume(residency, group);
    if (!period)
        return false;
    bool is_busy = residency->turns.progress != progress;
    uint64_t state = fingerprint_group(launch, group), memory = fingerprint_memory(launch, true);
    for (uint32_t round = 0; round < period; round++) {
        if (group->state != ROUND_RESTING || launch_is_interrupted(launch) ||
            !sharing_stays_harmless(sharing, launch, group, is_busy))
            return false;
        widen_reach(reach, launch, group);
        residency_resume(residency, group);
    }
    return fingerprint_group(launch, group) == state && fingerprint_memory(launch, true) == memory;
}

bool is_livelocked(struct residency *residency, enum reach *reach)
{
    struct sharing sharing = {0};
    struct work_group *group = residency->groups;
    residency->turns.single_steps = true;
    while (group && undoes_its_work(residency, group, &sharing, reach))
        group = group->next;
    residency->turns.single_steps = false;
    arena_free(&sharing.arena);
    return !group;
}
