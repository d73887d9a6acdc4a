/* The older design. A sub-group's entries are a reconvergence stack with the lowest pointer on top,
 * and only the top runs. A barrier has two levels: it gathers the whole sub-group before the
 * gateway hears of it. */
#include "device/core/policy.h"

static uint32_t past_barriers(const struct ir_module *module)
{
    uint32_t past = 0;
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block) {
            if (ir_effect_of(op) != EFFECT_GATEWAY)
                continue;
            past = op->id + 1;
            for (const struct ir_block *loop = block->loop; loop; loop = loop->outer)
                past = loop->latch->last->id + 1;
        }
    return past;
}

/* The lanes of an entry go on together or not at all. While the top waits at a barrier, lanes that
 * have no barrier left may return, since a GPU does not wait for lanes that took an early exit. */
static struct entry choose_top(struct policy *policy, const struct divergence_table *table,
                               uint32_t sub_group)
{
    bool is_top = true;
    EACH_ENTRY (entry, table, sub_group) {
        struct lanes lanes = table_lanes(table, *entry);
        if (item_set_among(&table->resting, lanes))
            break;
        if (item_set_among(&table->ready, lanes) == lanes.mask &&
            (is_top || entry->next >= policy->past_barriers))
            return *entry;
        is_top = false;
    }
    return (struct entry){0, NOWHERE, sub_group};
}

/* False if other lanes of the sub-group would have to come too: under the running entry on the
 * stack, they never will. One lane calls another vendor's barrier for a gathered sub-group. */
static bool is_gathered(const struct policy *policy, const struct divergence_table *table,
                        uint32_t sub_group, const struct ir_op *op)
{
    if (op->code == IR_LEAVE || op->immediate & IR_VENDOR_BANK)
        return true;
    EACH_ENTRY (entry, table, sub_group)
        if (entry->next < policy->past_barriers)
            return false;
    return true;
}

struct policy stack_policy(const struct ir_module *module)
{
    static const struct policy_rules rules = {choose_top, is_gathered};
    return (struct policy){&rules, module->ops, .past_barriers = past_barriers(module)};
}
