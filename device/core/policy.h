/* A rival of Heddle's own rule, "the ready entry with the lowest pointer", to compare it with. */
#pragma once

#include "device/core/divergence.h"

/* A zeroed one stands for Heddle's own rule. Each work-group has a copy. */
struct policy {
    const struct policy_rules *rules;
    struct ir_op *const *ops;
    uint32_t past_barriers; /* no gateway op can be reached from this pointer on */
};

struct policy_rules {
    /* The entry to run next in a sub-group; no lanes if none may run. */
    struct entry (*choose_entry)(struct policy *policy, const struct divergence_table *table,
                                 uint32_t sub_group);
    /* Whether the gateway hears of the running entry's call `op`. */
    bool (*reaches_gateway)(const struct policy *policy, const struct divergence_table *table,
                            uint32_t sub_group, const struct ir_op *op);
};

struct policy stack_policy(const struct ir_module *module);
