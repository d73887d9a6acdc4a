/* What timing counts, for a source line or for a whole kernel. */
#pragma once

#include "device/core/event.h"

/* Why a resident sub-group did not issue in a cycle. */
enum stall_cause {
    STALL_ARITHMETIC, /* an operand is still being computed */
    STALL_LOCAL,      /* or fetched from local memory */
    STALL_GLOBAL,     /* or from global or constant memory; or earlier stores are queued */
    STALL_BARRIER,
    STALL_BRANCH,
    STALL_SWITCH,
    STALL_ENGINE, /* it was ready, and another sub-group had the engine */
    STALL_PIPE,   /* others were using the pipe for its kind of arithmetic */
    STALL_CAUSES,
};

#define EACH_COUNTER(COUNTER)                 \
    COUNTER(instructions)                     \
    COUNTER(issue_cycles)                     \
    COUNTER(active_lanes)                     \
    COUNTER(issued_lanes) /* active or not */ \
    COUNTER(branches)                         \
    COUNTER(divergent_branches)               \
    COUNTER(branch_switches)                  \
    COUNTER(global_accesses)                  \
    COUNTER(transactions)                     \
    COUNTER(global_bytes)                     \
    COUNTER(l2_bytes)                         \
    COUNTER(dram_bytes)                       \
    COUNTER(spilled_accesses)                 \
    COUNTER(flops)                            \
    COUNTER(port_cycles)                      \
    COUNTER(integer_cycles)                   \
    COUNTER(float_cycles)                     \
    COUNTER(double_cycles)                    \
    COUNTER(math_cycles)                      \
    COUNTER(local_accesses)                   \
    COUNTER(bank_conflicts) /* passes beyond those that the bytes need */

struct counters {
#define DECLARE(name) uint64_t name;
    EACH_COUNTER(DECLARE)
#undef DECLARE
    uint64_t conflict_ways; /* of the worst access; 1 is no conflict */
    uint64_t stalls[STALL_CAUSES];
};

/* What keeps a core from holding more work-groups. */
enum occupancy_limit { LIMIT_SUB_GROUPS, LIMIT_LOCAL_MEMORY, LIMIT_REGISTERS, LIMIT_GROUPS };

struct barrier_counters {
    uint64_t releases, stalls;
};

/* Each named barrier is counted apart, and each other bank as one, before them. */
enum { FIRST_NAMED_PLACE = BANK_SUB_GROUP };

static inline uint32_t barrier_place(struct barrier_id id)
{
    return id.bank == BANK_NAMED ? FIRST_NAMED_PLACE + id.number : id.bank - 1;
}

struct barrier_name {
    char text[32];
};

/* "named barrier 3", "work-group barrier" */
struct barrier_name barrier_name(uint32_t place);
const char *stall_name(enum stall_cause cause);

void counters_add(struct counters *sum, const struct counters *more);
uint64_t counters_stalled(const struct counters *counters);
enum stall_cause main_cause(const struct counters *counters);

static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static inline double lane_utilisation(const struct counters *counters)
{
    return ratio(counters->active_lanes, counters->issued_lanes);
}
