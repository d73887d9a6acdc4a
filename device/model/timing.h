/* Timing: the observer that gives each instruction its cycle on the modelled core.
 *
 * A sub-group issues in order. An instruction waits for its operands and then for its execution
 * engine, and every cycle of waiting is charged to a cause and to the line that caused it. Which
 * sub-group goes next is not decided here: device/model/cores.c asks when each could issue, and
 * runs the earliest.
 */
#pragma once

#include "device/model/costs.h"
#include "device/model/counters.h"
#include "device/model/traffic.h"
#include "device/model/trips.h"

extern const struct observer timing_observer;

/* The cycles from which the shared parts of a modelled core are free. */
struct timed_core {
    uint64_t local_port, global_port;
    uint64_t *engines;
};

/* When something that a sub-group may wait for is ready, and what to charge the wait to. */
struct cell {
    uint64_t time;
    uint32_t line;
    enum stall_cause cause;
};

struct timed_sub_group {
    uint64_t clock; /* the first cycle in which it could issue */
    uint64_t *engine;
    uint64_t lanes;               /* of the entry that it ran last */
    const struct ir_op *prepared; /* see timing_prepare; NULL once it has issued */
    struct cell *scoreboard;
    struct trips trips;
    struct cell stores_sent, stores_done;
};

struct timed_group {
    struct timing *timing;
    const struct group_place *place;
    struct timed_core *core;
    struct trace_group *trace; /* NULL unless it is traced */
    uint32_t issuer;           /* the sub-group that issued last */
    uint64_t issued;           /* and when */
    struct timed_sub_group sub_groups[];
};

struct timing {
    const struct observed_launch *launch;
    const struct description *description;
    struct costs costs;
    uint32_t issue_cycles; /* of one instruction */
    uint32_t sub_groups;   /* of a whole work-group */
    uint32_t groups_per_core;
    bool is_bound_by_local_memory;
    bool
        follows_schedule; /* which runs one entry at a time, and not in the order of their cycles */
    struct timed_core *cores;
    struct trace_launch *trace; /* may be NULL */

    uint64_t cycles, groups, suspensions;
    struct counters *lines;            /* see struct cost */
    struct barrier_counters *barriers; /* see barrier_place */

    struct cell *saved_phis;
    struct seen_units seen;
};

/* Makes the work-group resident from the cycle `now`, with its sub-groups on one engine after
 * another from `first_engine`. */
void timing_place(struct timed_group *group, uint32_t core, uint32_t first_engine, uint64_t now);

/* Lets the sub-group wait for all that `op` needs but its engine. Returns the cycle that it is
 * then.
 */
uint64_t timing_prepare(struct timed_group *group, uint32_t sub_group, const struct ir_op *op);

/* Holds the entry's sub-group back for so many cycles, which count as those of a switch. */
void timing_pause(struct timed_group *group, struct entry entry, uint64_t cycles);
