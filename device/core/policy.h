/* Two rivals of Heddle's own rule, "the ready entry with the lowest pointer", to compare it with.
 */
#pragma once

#include "device/base/choices.h"
#include "device/core/divergence.h"

enum policy_kind {
    POLICY_SWITCHING, /* Heddle's own, which scheduler.c carries out */
    POLICY_STACK,
    POLICY_RANDOM,
};

/* A zeroed one stands for Heddle's own rule. Each work-group has a copy. */
struct policy {
    const struct policy_rules *rules;
    struct ir_op *const *ops;
    uint32_t past_barriers; /* no gateway op can be reached from this pointer on */
    struct choices *choices;
    bool cuts_short; /* the entry last chosen is to be handed back at the end of its block */
};

struct policy_rules {
    /* The entry to run next in a sub-group; no lanes if none may run. */
    struct entry (*choose_entry)(struct policy *policy, const struct divergence_table *table,
                                 uint32_t sub_group);
    /* Whether the gateway hears of the running entry's call `op`. NULL if it always does. */
    bool (*reaches_gateway)(const struct policy *policy, const struct divergence_table *table,
                            uint32_t sub_group, const struct ir_op *op);
    bool mixes_sub_groups; /* any sub-group may run next, not just the one that ran last */
};

struct policy stack_policy(const struct ir_module *module);
struct policy random_policy(const struct ir_module *module);

/* The work-group that POLICY_RANDOM starts in the place of `index`, of `count`. It is a near one,
 * so that a chain of work-groups that wait for one another does not have to be suspended whole. */
uint64_t shuffled_group(uint64_t index, uint64_t count, uint64_t seed);
