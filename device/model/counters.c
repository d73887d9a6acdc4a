/* Sums of counters, and the names of what they count. */
#include "device/model/counters.h"

#include <stdio.h>

struct barrier_name barrier_name(uint32_t place)
{
    static const struct barrier_name banks[FIRST_NAMED_PLACE] = {
        [BANK_VENDOR - 1] = {"named barriers of sub-groups"},
        [BANK_GROUP - 1] = {"work-group barrier"},
        [BANK_SPLIT - 1] = {"split work-group barrier"},
        [BANK_SUB_GROUP - 1] = {"sub-group barrier"},
    };
    if (place < FIRST_NAMED_PLACE)
        return banks[place];
    struct barrier_name name;
    snprintf(name.text, sizeof(name.text), "named barrier %u", place - FIRST_NAMED_PLACE);
    return name;
}

const char *stall_name(enum stall_cause cause)
{
    static const char *const names[STALL_CAUSES] = {
        [STALL_ARITHMETIC] = "arithmetic", [STALL_LOCAL] = "local",   [STALL_GLOBAL] = "global",
        [STALL_BARRIER] = "barrier",       [STALL_BRANCH] = "branch", [STALL_SWITCH] = "switch",
        [STALL_ENGINE] = "engine",         [STALL_PIPE] = "pipe",
    };
    return names[cause];
}

void counters_add(struct counters *sum, const struct counters *more)
{
#define ADD(name) sum->name += more->name;
    EACH_COUNTER(ADD)
#undef ADD
    if (more->conflict_ways > sum->conflict_ways)
        sum->conflict_ways = more->conflict_ways;
    for (unsigned cause = 0; cause < STALL_CAUSES; cause++)
        sum->stalls[cause] += more->stalls[cause];
}

enum stall_cause main_cause(const struct counters *counters)
{
    unsigned most = 0;
    for (unsigned cause = 1; cause < STALL_CAUSES; cause++)
        most = counters->stalls[cause] > counters->stalls[most] ? cause : most;
    return most;
}

uint64_t counters_stalled(const struct counters *counters)
{
    uint64_t sum = 0;
    for (unsigned cause = 0; cause < STALL_CAUSES; cause++)
        sum += counters->stalls[cause];
    return sum;
}
