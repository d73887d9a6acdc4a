/* Spends a launch's effort: the usual schedule, some random ones, all of them if they are few, and
 * otherwise more random ones. Then it shrinks and tells what they have shown. */
#include "device/check/search/explore.h"

#include "device/check/search/exhaustive.h"
#include "device/check/search/finding.h"
#include "device/check/search/portability.h"
#include "device/model/meter.h"
#include "device/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>

#define USUAL_EFFORT (2 * SECONDS)
#define TIME_TO_SHRINK (2 * SECONDS)
#define LONGEST_COUNTED_TRIAL (60 * SECONDS)
#define WAIT_FOR_OTHERS (1 * SECONDS)

enum { MOST_RANDOM_TRIALS = 4000, TRIALS_IN_A_LONG_LAUNCH = 4 };

struct exploration {
    struct search search;
    struct tally tally;
    struct meter meter;
    uint64_t most, end;  /* trials, and the time to stop at */
    uint64_t trial_time; /* the longest for one */
    uint64_t seeds;
    bool trusts_hangs; /* the usual schedule needs no help from outside to end */
    bool is_long;      /* it was cut short */
    bool is_shared, has_usual_results;
    uint64_t differs_at;

    uint64_t usual_sites[MOST_FINDINGS]; /* the launch's own run reports these */
    unsigned usual_count;
    LIST(struct found_fault) found;
};

static bool overwrites(const struct ir_op *op)
{
    return op->code == IR_ATOMIC && IR_ATOMIC_WHAT(op->immediate) >= IR_ATOMIC_STORE;
}

/* After a barrier, a plain read can tell which atomic wrote last. */
bool has_schedules(const struct launch *launch)
{
    const struct ir_module *module = launch->module;
    bool has_overwrite = false, has_barrier = false;
    for (uint32_t id = 0; id < module->op_count && range_items(&launch->request->range) > 1; id++) {
        const struct ir_op *op = module->ops[id];
        if (ir_has_trait(op, COUNTED))
            return true;
        for (unsigned i = 0; i < op->operand_count; i++)
            if (ir_communicates(op->operands[i]))
                return true;
        has_overwrite |= overwrites(op);
        has_barrier |= ir_effect_of(op) == EFFECT_GATEWAY;
    }
    return has_overwrite && has_barrier;
}

static bool is_new(const struct exploration *own, const struct report *report)
{
    for (unsigned i = 0; i < own->usual_count; i++)
        if (own->usual_sites[i] == report->site)
            return false;
    return (own->trusts_hangs || !is_hang(report)) &&
           (!report_site_is_known(report->site) || report_is_awaited());
}

/* Where switches alone show a fault, stale reads would only mislead. */
static void keep_finding(struct exploration *own, struct report *report,
                         const struct schedule *schedule, const uint64_t *seed)
{
    uint32_t place = 0;
    while (place < own->found.count && own->found.items[place].report.site != report->site)
        place++;
    if (place == own->found.count)
        LIST_PUSH(&own->search.arena, own->found, {.has_seed = false});
    struct found_fault *found = &own->found.items[place];
    if (found->records && (schedule->lags || !needs_weak_memory(found)))
        return;
    take_finding(&own->search, found, report, schedule);
    found->has_seed = seed;
    found->seed = seed ? *seed : 0;
}

/* `seed` is NULL unless the schedule is a random one. */
static enum launch_result try_schedule(struct exploration *own, struct schedule *schedule,
                                       const uint64_t *seed)
{
    struct search *search = &own->search;
    search->deadline = clock_now() + own->trial_time;
    enum launch_result result = run_trial(search, schedule);
    own->is_shared |= schedule->meets_host;
    for (unsigned i = 0; i < search->report_count && own->tally.schedules && !own->is_shared; i++)
        if (is_new(own, &search->reports[i]))
            keep_finding(own, &search->reports[i], schedule, seed);
    if (result == LAUNCH_DONE && own->has_usual_results && !own->differs_at)
        own->differs_at = first_difference(&search->undo);
    own->tally.schedules++;
    if (meter_is_due(&own->meter))
        meter_show(&own->meter, "%" PRIu64 " schedules, %u found", own->tally.schedules,
                   own->found.count);
    return result;
}

/* A schedule hangs if it takes far more laps than the usual one, or turns in which nothing changes.
 * The lanes of an entry may run one by one. And where the usual one never had to wait, each
 * work-item may wait for each of the others. */
static struct patience patience_after(const struct schedule *usual, uint64_t items)
{
    enum { LAPS_FACTOR = 4096, LAPS_PER_RIVAL = 256, MOST_RIVALS = 1 << 16, TURNS_FACTOR = 64 };
    enum { SPARE_LAPS = 1 << 22, SPARE_LAPS_WHEN_LATE = 1 << 16, SPARE_TURNS = 1 << 20 };
    uint64_t rivals = items < MOST_RIVALS ? items : MOST_RIVALS;
    uint64_t laps = LAPS_FACTOR * usual->laps + LAPS_PER_RIVAL * rivals * usual->turns;
    return (struct patience){.laps = laps + SPARE_LAPS,
                             .laps_when_late = laps + SPARE_LAPS_WHEN_LATE,
                             .idle_turns = TURNS_FACTOR * usual->turns + SPARE_TURNS};
}

static void try_usual(struct exploration *own)
{
    struct search *search = &own->search;
    struct listed_chooser usual = listed_chooser(NULL, 0);
    struct schedule schedule = {.chooser = &usual.chooser};
    enum launch_result result = try_schedule(own, &schedule, NULL);
    own->tally.cut_short += schedule.is_cut;
    own->is_long = schedule.is_cut;
    own->trusts_hangs = !schedule.is_cut;
    for (unsigned i = 0; i < search->report_count; i++) {
        own->usual_sites[own->usual_count++] = search->reports[i].site;
        own->trusts_hangs &= !is_hang(&search->reports[i]);
    }
    if ((own->has_usual_results = result == LAUNCH_DONE && search->options.portability))
        remember_results(&search->undo);
    if (result == LAUNCH_DONE) {
        search->patience = patience_after(&schedule, range_items(&search->launch.request->range));
        own->trial_time = own->trial_time > USUAL_EFFORT ? own->trial_time : USUAL_EFFORT;
    } else if (schedule.is_cut && own->end == UINT64_MAX) {
        own->most = TRIALS_IN_A_LONG_LAUNCH < own->most ? TRIALS_IN_A_LONG_LAUNCH : own->most;
    }
}

static bool may_go_on(const struct exploration *own, uint64_t most, uint64_t end)
{
    return own->tally.schedules < most && clock_now() < end && !own->is_shared;
}

static void try_at_random(struct exploration *own, uint64_t most)
{
    const struct launch *launch = &own->search.launch;
    while (may_go_on(own, most < own->most ? most : own->most, own->end)) {
        uint64_t seed = seed_for(launch, ++own->seeds);
        struct random_chooser chooser = random_chooser(seed, range_items(&launch->request->range));
        struct schedule schedule = {.chooser = &chooser.chooser};
        try_schedule(own, &schedule, &seed);
        own->tally.cut_short += schedule.is_cut;
    }
}

/* It may take two thirds of the effort. */
static bool try_all(struct exploration *own)
{
    uint64_t end = own->end == UINT64_MAX ? own->end : own->end - USUAL_EFFORT / 3;
    struct exhaustive *search = exhaustive_new(&own->search.arena);
    enum exhaustion state = SCHEDULES_ARE_LEFT;
    while (state == SCHEDULES_ARE_LEFT && may_go_on(own, own->most - own->most / 3, end)) {
        struct schedule schedule = {.chooser = exhaustive_begin(search)};
        enum launch_result result = try_schedule(own, &schedule, NULL);
        state = exhaustive_end(search, &schedule, result);
    }
    return state == SEARCH_IS_COMPLETE && !own->is_shared;
}

static void search_and_tell(struct exploration *own)
{
    enum { FOR_RESULTS = 32 }; /* races and ignored atomics may change them too */
    struct search *search = &own->search;
    bool has_any = has_schedules(&search->launch);
    try_usual(own);
    if (search->options.portability)
        try_at_random(own, FOR_RESULTS);
    own->tally.complete = has_any && !own->tally.cut_short && try_all(own);
    if (has_any && !own->tally.complete)
        try_at_random(own, own->end == UINT64_MAX ? own->most
                                                  : own->tally.schedules + MOST_RANDOM_TRIALS);

    uint64_t end = clock_now() + TIME_TO_SHRINK;
    search->deadline = end + own->trial_time;
    for (unsigned i = 0; i < own->found.count; i++) {
        uint64_t now = clock_now(), share = now < end ? (end - now) / (own->found.count - i) : 0;
        shrink(search, &own->found.items[i], now + share - share / 4);
        tell_story(search, &own->found.items[i], now + share);
    }
    meter_stop(&own->meter);
    if (own->has_usual_results && !own->is_shared)
        judge_portability(search, own->differs_at);
    else if (search->options.portability)
        decline_portability(&search->launch,
                            own->is_shared ? "the host takes part in it"
                            : own->is_long
                                ? "it takes too long; ask of a smaller launch, or give --explore=N"
                                : "it fails under the usual schedule");
}

static void explore(struct exploration *own, const struct launch *launch,
                    const struct trial_runner *runner)
{
    bool is_timed = launch->options->explore == OPTION_AUTOMATIC;
    double timeout = launch->options->timeout;
    own->most = launch->options->explore;
    own->end = is_timed ? clock_now() + USUAL_EFFORT : UINT64_MAX;
    own->trial_time = is_timed  ? USUAL_EFFORT / TRIALS_IN_A_LONG_LAUNCH
                      : timeout ? (uint64_t)(timeout * SECONDS)
                                : LONGEST_COUNTED_TRIAL;
    own->meter = meter_start(launch->module->signature.name);
    search_begin(&own->search, launch, runner);
    jmp_buf no_memory;
    own->search.arena.escape = &no_memory;
    if (setjmp(no_memory))
        own->tally.cut_short++;
    else
        search_and_tell(own);
    LIST_EACH (found, own->found)
        if (found->report.kind)
            report_send(&found->report);
    search_end(&own->search);
    own->tally.explored = 1;
    tally_add(own->is_shared ? &(struct tally){.shared = 1} : &own->tally);
}

void explore_launch(const struct launch *launch, const struct trial_runner *runner)
{
    if (!has_schedules(launch) && !launch->options->portability) {
        tally_add(&(struct tally){.plain = 1});
        return;
    }
    if (ir_has_op(launch->module, IR_ASK) || !solitude_enter(runner->solitude, WAIT_FOR_OTHERS)) {
        tally_add(&(struct tally){.shared = 1});
        if (launch->options->portability)
            decline_portability(launch, "another command runs beside it");
        return;
    }
    struct exploration *own = calloc(1, sizeof(*own));
    if (own)
        explore(own, launch, runner);
    else
        tally_add(&(struct tally){.explored = 1, .cut_short = 1});
    free(own);
    solitude_leave(runner->solitude);
}
