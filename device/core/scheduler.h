/* The divergence scheduler of one work-group. It owns the table and the gateway, and both engines
 * drive it alike: take an entry, run it, and hand its lanes back with one of the calls below.
 *
 * It runs the ready entry with the lowest pointer. On a stall it takes another entry, then another
 * sub-group. A round ends when nothing is ready; those that gave up their turn wait for the next.
 */
#pragma once

#include "device/core/divergence.h"
#include "device/core/gateway.h"
#include "device/core/gather.h"
#include "device/core/policy.h"

struct scheduler {
    struct divergence_table table;
    struct gateway gateway;
    struct gathering gathering;
    struct listener listener;
    struct policy policy;
    uint32_t sub_group; /* that ran last */
};

/* For work-groups of up to `most_items`, a multiple of 64. The scheduler must not move afterwards.
 * False if memory runs out; destroy it either way. */
bool scheduler_create(struct scheduler *scheduler, uint32_t named_barriers, uint32_t most_items);
void scheduler_destroy(struct scheduler *scheduler);

/* Starts a work-group. Every work-item is then admitted, as running, before any is handed back. */
void scheduler_reset(struct scheduler *scheduler, const struct ir_module *module,
                     uint32_t sub_groups);
void scheduler_admit(struct scheduler *scheduler, uint32_t sub_group, uint64_t lanes);

/* When nothing is ready, frees the lanes at a gather op that can wait no longer. False if none. */
bool scheduler_free_gathered(struct scheduler *scheduler);

/* Takes the entry to run next. False at the end of a round. */
bool scheduler_take(struct scheduler *scheduler, struct entry *entry);
/* The same from one sub-group, for a caller that runs them all side by side. */
bool scheduler_take_from(struct scheduler *scheduler, uint32_t sub_group, struct entry *entry);
/* Takes all other entries as well. They must be ready. */
void scheduler_take_all(struct scheduler *scheduler);

/* The lowest pointer of the sub-group's ready entries, or NOWHERE. A running entry that is not
 * before it should be handed back. */
static inline uint32_t scheduler_rival(const struct scheduler *scheduler, uint32_t sub_group)
{
    const struct divergence_table *table = &scheduler->table;
    return table->counts[sub_group] ? table_lowest_ready(table, sub_group).next : NOWHERE;
}

/* The entry is ready to go on. */
void scheduler_defer(struct scheduler *scheduler, struct entry entry);
/* The two sides of the branch `op` are. */
void scheduler_split(struct scheduler *scheduler, uint32_t op, struct entry taken,
                     struct entry other);
/* The entry has used up its turn, and rests until it is woken; if asked, so does all that is ready
 * in its sub-group. */
void scheduler_rest(struct scheduler *scheduler, struct entry entry, bool with_sub_group);
/* A schedule holds the entry back. It rests too. */
void scheduler_hold(struct scheduler *scheduler, struct entry entry);
/* Those of the lanes that are resting become ready. */
void scheduler_wake(struct scheduler *scheduler, struct lanes lanes);

/* These return false on a misuse of the gateway. The entry stands just after `op`, and `operands`
 * holds the values of its operands, by lane. */
bool scheduler_call(struct scheduler *scheduler, struct entry entry, const struct ir_op *op,
                    const uint64_t *const operands[2]);
bool scheduler_return(struct scheduler *scheduler, struct entry entry);

/* The entry stands just after a gather op. See gathering_wait. */
bool scheduler_gather(struct scheduler *scheduler, struct entry entry, const uint64_t *sources);

/* With nothing ready, the waiting lanes that should be the first to go on without those that they
 * wait for. It has no lanes if none wait. */
struct company scheduler_first_to_go(const struct scheduler *scheduler);

enum round_end {
    ROUND_FINISHED, /* every work-item has returned */
    ROUND_RESTING,  /* some have given up their turn */
    ROUND_DEADLOCK, /* all that are left are stalled */
};

enum round_end scheduler_round_end(const struct scheduler *scheduler);
