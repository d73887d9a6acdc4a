/* Keeps a record of each word that spinning lanes use. */
#include "device/progress/sharing.h"

enum { WORD_BYTES = 4 };

struct word {
    const struct entry *user; /* the row of the first sub-group to use it */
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

static bool use_words(struct sharing *sharing, const struct launch *launch,
                      const struct work_group *group, struct entry resting, bool is_busy)
{
    const struct ir_op *turn = launch->module->ops[resting.next - 1];
    if (turn->code != IR_TURN || !turn->immediate)
        return false;
    const struct entry *user = table_row(&group->scheduler.table, resting.sub_group);
    const uint64_t *addresses =
        launch->engine->turn_addresses(launch, group, resting.sub_group, turn);
    EACH_LANE (lane, resting.lanes)
        for (uint64_t index = addresses[lane] / WORD_BYTES;
             index <= (addresses[lane] + turn->immediate - 1) / WORD_BYTES; index++)
            if (!use_word(sharing, index, user, is_busy && ir_access_writes(turn->next)))
                return false;
    return true;
}

static bool use_all(struct sharing *sharing, const struct launch *launch,
                    const struct work_group *group, bool is_busy)
{
    const struct divergence_table *table = &group->scheduler.table;
    for (uint32_t sub_group = 0; sub_group < table->sub_groups; sub_group++)
        EACH_ENTRY (entry, table, sub_group) {
            struct entry resting = *entry;
            resting.lanes = item_set_among(&table->resting, table_lanes(table, *entry));
            if (resting.lanes && !use_words(sharing, launch, group, resting, is_busy))
                return false;
        }
    return true;
}

bool sharing_stays_harmless(struct sharing *sharing, const struct launch *launch,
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
