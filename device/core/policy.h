/* Which entry of a sub-group runs next: Heddle's own rule, and two others to compare it with. */
#pragma once

#include "device/core/divergence.h"
#include "device/progress/turns.h"

enum policy_kind {
    /* The ready entry with the lowest pointer. */
    POLICY_SWITCHING,
    /* The older design. A row of the table is a reconvergence stack with the lowest pointer on top,
     * and only the top runs. A barrier gathers the whole sub-group before the gateway hears of it.
     */
    POLICY_STACK,
    /* Any ready entry that need not wait for others at a join, often for one block only. */
    POLICY_RANDOM,
};

/* A zeroed one is POLICY_SWITCHING. */
struct policy {
    enum policy_kind kind;
    struct ir_op *const *ops;
    uint32_t past_barriers; /* no gateway op can be reached from this pointer on */
    bool may_spin;          /* the kernel has a turn op */
    struct turns chance;
    bool cuts_short; /* the entry last chosen is to be handed back at the end of its block */
};

struct policy policy_for(enum policy_kind kind, const struct ir_module *module);

/* The entry to run next in a sub-group; no lanes if none may run. */
struct entry policy_choose(struct policy *policy, const struct divergence_table *table,
                           uint32_t sub_group);

/* The first level of a two-level barrier, which the running entry has reached at `op`. False if
 * other lanes of its sub-group would have to come too: under it on the stack, they never will. */
bool policy_gathers(const struct policy *policy, const struct divergence_table *table,
                    uint32_t sub_group, const struct ir_op *op);

/* The work-group that POLICY_RANDOM starts in the place of `index`, of `count`. It is a near one,
 * so that a chain of work-groups that wait for one another does not have to be suspended whole. */
uint64_t policy_shuffle(uint64_t index, uint64_t count, uint64_t seed);
