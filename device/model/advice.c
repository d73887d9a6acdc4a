/* Draws conclusions from a kernel's counters. */
#include "device/model/advice.h"

#include <stdlib.h>

#define BUSY 0.6
#define WORTH_ADVICE 0.05

static const char port[] = "the port to memory";

const char *limit_name(enum occupancy_limit limit)
{
    static const char *const names[] = {"sub-groups", "local memory", "registers", "work-groups"};
    return names[limit];
}

static int busiest_first(const void *a, const void *b)
{
    double first = ((const struct bound *)a)->share, second = ((const struct bound *)b)->share;
    return (first < second) - (first > second);
}

static void find_uses(const struct kernel_profile *kernel, struct bound *uses)
{
    const struct description *core = kernel->core;
    const struct counters *total = &kernel->total;
    uint64_t of_cores = kernel->cycles * core->cores, of_engines = of_cores * core->engines;
    double dram = core->dram_bandwidth
                      ? ratio(total->dram_bytes, kernel->cycles) / dram_bytes_per_cycle(core)
                      : 0;
    const struct bound all[BOUND_COUNT] = {
        {"DRAM bandwidth", dram},
        {"L2 bandwidth", ratio(total->l2_bytes, of_cores * core->l2_port_bytes)},
        {port, ratio(total->port_cycles, of_cores)},
        {"float arithmetic", ratio(total->float_cycles, of_engines)},
        {"double arithmetic", ratio(total->double_cycles, of_engines)},
        {"integer arithmetic", ratio(total->integer_cycles, of_engines)},
        {"special functions", ratio(total->math_cycles, of_engines)},
        {"instruction issue", ratio(total->issue_cycles, of_engines)},
    };
    for (unsigned i = 0; i < BOUND_COUNT; i++)
        uses[i] = (struct bound){all[i].name, all[i].share < 1 ? all[i].share : 1};
    qsort(uses, BOUND_COUNT, sizeof(*uses), busiest_first);
}

static void name_bound(const struct kernel_profile *kernel, struct verdict *verdict)
{
    const struct description *core = kernel->core;
    const char *cause = stall_name(main_cause(&kernel->total));
    char *text = verdict->bound;
    size_t room = sizeof(verdict->bound);
    if (verdict->uses->share >= BUSY)
        snprintf(text, room, "%s, which is %.0f%% busy", verdict->uses->name,
                 100 * verdict->uses->share);
    else if (kernel->launches * core->launch_cycles * 2 > kernel->cycles)
        snprintf(text, room, "the cost of a launch; give each launch more work");
    else if (kernel->groups < kernel->launches * core->cores)
        snprintf(text, room, "too few work-groups for %u cores", core->cores);
    else if (possible_occupancy(kernel) > BUSY)
        snprintf(text, room, "waiting, mostly for %s", cause);
    else
        snprintf(text, room, "waiting, mostly for %s, with occupancy held to %.0f%% by %s", cause,
                 100 * possible_occupancy(kernel), limit_name(kernel->limit));
}

static void advise(const struct kernel_profile *kernel, struct advice *advice)
{
    const struct counters *line = &advice->line->counters;
    char *text = advice->text;
    size_t room = sizeof(advice->text);
    double spread = ratio(line->transactions * kernel->core->cache_line, line->global_bytes);
    enum stall_cause cause = main_cause(line);
    if (line->bank_conflicts > line->local_accesses / 2)
        snprintf(
            text, room,
            "local memory conflicts %u ways; pad the rows, or let lanes take neighbouring words",
            (unsigned)line->conflict_ways);
    else if (spread > 3 && line->transactions > 2 * line->global_accesses)
        snprintf(
            text, room,
            "an access touches %.0f lines; let neighbouring work-items take neighbouring elements",
            ratio(line->transactions, line->global_accesses));
    else if (line->spilled_accesses)
        snprintf(text, room,
                 "private data lies in memory; use smaller arrays with constant indices, or fewer "
                 "values at once");
    else if (lane_utilisation(line) < BUSY && line->instructions)
        snprintf(
            text, room,
            "only %.0f%% of the lanes are active; let neighbouring work-items take the same path",
            100 * lane_utilisation(line));
    else
        snprintf(
            text, room, "%s",
            cause == STALL_GLOBAL  ? "it waits for global memory; move fewer bytes, or reuse them "
                                     "from registers or local memory"
            : cause == STALL_LOCAL ? "it waits for local memory; reuse more values from registers"
            : cause == STALL_BARRIER
                ? "it waits at a barrier; even the work out before it, or use smaller work-groups"
            : cause == STALL_ARITHMETIC
                ? "each operation waits for the last; interleave independent ones"
            : cause == STALL_ENGINE || cause == STALL_PIPE
                ? "it keeps the engines busy; only fewer or cheaper operations help"
                : "its branches take the time; unroll the loop, or use select");
}

/* A line that crowds the port to memory makes others wait, and is judged by that. */
static double share_of(const struct kernel_profile *kernel, const struct verdict *verdict,
                       const struct counters *line)
{
    double stalls = ratio(counters_stalled(line), counters_stalled(&kernel->total));
    return verdict->uses->share >= BUSY && verdict->uses->name == port
               ? ratio(line->port_cycles, kernel->total.port_cycles)
               : stalls;
}

struct verdict judge_kernel(const struct kernel_profile *kernel)
{
    struct verdict verdict = {0};
    find_uses(kernel, verdict.uses);
    name_bound(kernel, &verdict);
    LIST_EACH (line, kernel->lines) {
        struct advice advice = {line, .share = share_of(kernel, &verdict, &line->counters)};
        if (advice.share < WORTH_ADVICE || !line->line.number)
            continue;
        advise(kernel, &advice);
        unsigned place = verdict.advice_count;
        verdict.advice_count += place < MOST_ADVICE;
        for (; place && verdict.advice[place - 1].share < advice.share; place--)
            if (place < MOST_ADVICE)
                verdict.advice[place] = verdict.advice[place - 1];
        if (place < MOST_ADVICE)
            verdict.advice[place] = advice;
    }
    return verdict;
}
