/* The random scheduler: any ready entry that need not wait for others where branches meet, often
 * for one block only. It rests on the order of blocks: branches come before the block where they
 * meet, and a loop is contiguous. */
#include "device/core/policy.h"

enum { RUNS_PER_LONG_RUN = 8, SHUFFLED_TOGETHER = 64 };

/* Whether `block` lies on a side of a branch that no lane from the block `first` to the block
 * `last`, which both come before it, can still enter. */
static bool is_out_of_reach(const struct ir_block *block, const struct ir_block *first,
                            const struct ir_block *last)
{
    if (block == last)
        return false;
    while (block->dominator->id > last->id)
        block = block->dominator;
    const struct ir_block *around = block->latch ? block->outer : block->loop;
    LIST_EACH (from, block->predecessors)
        if (*from != block->latch && ((*from)->id >= first->id || (*from)->loop != around))
            return false;
    return true;
}

static struct entry choose_any(struct policy *policy, const struct divergence_table *table,
                               uint32_t sub_group)
{
    struct entry chosen = {0, NOWHERE, sub_group};
    const struct ir_block *first = NULL, *last = NULL;
    uint64_t candidates = 0;
    EACH_ENTRY (entry, table, sub_group) {
        uint64_t ready = item_set_among(&table->ready, table_lanes(table, *entry));
        if (!ready)
            continue;
        const struct ir_block *block = policy->ops[entry->next]->block;
        if ((!first || is_out_of_reach(block, first, last)) &&
            choose(policy->choices, ++candidates) == 0)
            chosen = (struct entry){ready, entry->next, sub_group};
        first = first ? first : block;
        last = block;
    }
    policy->cuts_short = choose(policy->choices, RUNS_PER_LONG_RUN) != 0;
    return chosen;
}

struct policy random_policy(const struct ir_module *module)
{
    static const struct policy_rules rules = {choose_any, .mixes_sub_groups = true};
    return (struct policy){&rules, .ops = module->ops};
}

uint64_t shuffled_group(uint64_t index, uint64_t count, uint64_t seed)
{
    uint64_t first = index - index % SHUFFLED_TOGETHER;
    struct choices choices = {.state = seed ^ first << 20};
    uint8_t order[SHUFFLED_TOGETHER] = {0};
    for (unsigned i = 1; i < SHUFFLED_TOGETHER && first + i < count; i++) {
        uint64_t place = choose(&choices, i + 1);
        order[i] = order[place];
        order[place] = (uint8_t)i;
    }
    return first + order[index - first];
}
