/* Timing: the observer that gives each instruction its cycle on the modelled core.
 *
 * A sub-group issues in order. An instruction waits for its operands and then for its execution
 * engine, and every cycle of waiting is charged to a cause and to the line that caused it. Which
 * sub-group goes next is not decided here: device/model/cores.c asks when each could issue, and
 * runs the earliest.
 */
#pragma once

#include "device/model/caches.h"
#include "device/model/costs.h"
#include "device/model/counters.h"
#include "device/model/sample.h"
#include "device/model/traffic.h"
#include "device/model/trips.h"

extern const struct observer timing_observer;

/* The cycles from which the shared parts of a modelled core are free. */
struct timed_core {
    uint64_t local_port, global_port; /* with caches, the first serves for both */
    uint64_t *engines;
    uint64_t (*pipes)[PIPE_COUNT]; /* by engine */
};

/* When something that a sub-group may wait for is ready, and what to charge the wait to. */
struct cell {
    uint64_t time;
    uint32_t line;
    enum stall_cause cause;
};

struct timed_sub_group {
    uint64_t clock; /* the first cycle in which it could issue */
    uint64_t *engine, *pipes;
    uint64_t lanes;               /* of the entry that it ran last */
    const struct ir_op *prepared; /* see timing_prepare; NULL once it has issued */
    struct cell *scoreboard;
    struct trips trips;
    struct cell stores_sent, stores_done;

    /* The cycles that no instruction can be moved up past. */
    uint64_t region_start, last_store[IR_GENERIC + 1], recent[WIDEST_WINDOW];
    uint32_t recent_place;
};

struct timed_group {
    struct timing *timing;
    const struct group_place *place;
    struct timed_core *core;
    struct trace_group *trace; /* NULL unless it is traced */
    uint32_t issuer;           /* the sub-group that issued last */
    uint64_t issued;           /* and when */
    uint64_t instructions;
    struct timed_sub_group sub_groups[];
};

struct timing {
    const struct observed_launch *launch;
    const struct description *description;
    struct costs costs;
    uint32_t issue_cycles; /* of one instruction */
    uint32_t sub_groups;   /* of a whole work-group */
    uint32_t groups_per_core;
    enum occupancy_limit limit;
    uint32_t pipe_cycles[PIPE_COUNT]; /* of one instruction; 0 if there is no such pipe */
    bool
        follows_schedule; /* which runs one entry at a time, and not in the order of their cycles */
    uint32_t modelled_cores; /* all, or one that stands for all */
    uint64_t groups_at_once; /* on all cores in the second case; else 0 */
    struct timed_core *cores;
    struct caches *caches;      /* may be NULL */
    struct trace_launch *trace; /* may be NULL */

    uint64_t cycles, groups, suspensions;
    struct spread spread;
    uint64_t sampled_groups; /* 0 if all have run */
    double doubt;            /* the share by which the sample's work may differ from the mean */
    struct counters *lines;  /* see struct cost */
    struct barrier_counters *barriers; /* see barrier_place */

    struct cell *saved_phis;
    struct seen_units seen;
};

static inline uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Holds the sub-group back until the cell's time, and charges that to the cell's line. */
void timing_wait(struct timing *timing, struct timed_sub_group *waiter, struct cell cell);

/* accesses.c. The first gives the time of the result. */
struct cell time_access(struct timed_group *group, const struct step *step,
                        const struct cost *cost);
void time_spills(struct timed_group *group, const struct step *step, const struct cost *cost);
/* Local, private, or else global. */
enum ir_space space_at(const struct observed_launch *launch, const struct group_place *place,
                       uint64_t address);

/* Makes the work-group resident from the cycle `now`, with its sub-groups on one engine after
 * another from `first_engine`. */
void timing_place(struct timed_group *group, uint32_t core, uint32_t first_engine, uint64_t now);

/* Lets the sub-group wait for all that `op` needs but its engine. Returns the cycle that it is
 * then.
 */
uint64_t timing_prepare(struct timed_group *group, uint32_t sub_group, const struct ir_op *op);

/* Holds the entry's sub-group back for so many cycles, which count as those of a switch. */
void timing_pause(struct timed_group *group, struct entry entry, uint64_t cycles);
