/* The host's driver of residency, and the cores that wait for a launch. */
#include "device/host/core.h"

#include "device/base/clock.h"
#include "device/host/guard.h"
#include "device/progress/failure.h"
#include "device/progress/residency.h"

#include <stdlib.h>

enum {
    /* Extra rounds in a rotation, for each suspended work-group and at least. */
    EXTRA_ROUNDS_PER_GROUP = 4,
    FEWEST_EXTRA_ROUNDS = 16,
    QUIET_EXTRA_ROUNDS = 3, /* in a row, before the next work-group gets its turn */
};

struct core {
    struct residency residency;
    struct hosted_launch *hosted;
    void *stack;
    uint64_t engine_bytes; /* that `residency.engine_core` has room for */
    struct core *next_idle;
};

static bool may_ask_for_help(const struct core *core)
{
    return core->residency.core == 0 && core->hosted->launch->cores > 1 &&
           !core->hosted->has_asked_for_help;
}

/* Starts work-groups until `wanted` of them have been suspended, or no more can be started. */
static void start_groups(struct core *core, uint64_t wanted)
{
    struct residency *residency = &core->residency;
    while (wanted && !launch_is_interrupted(residency->launch) && residency_can_start(residency)) {
        if (may_ask_for_help(core) && residency->chunk.next == residency->chunk.end &&
            clock_now() - core->hosted->start_time > WORTH_HELP)
            ask_for_help(core->hosted);
        struct work_group *group = residency_start(residency);
        if (!group)
            continue;
        residency_run_round(residency, group);
        if (group->state == ROUND_FINISHED) {
            residency_retire(residency, &residency->spares);
            continue;
        }
        residency_keep(residency, group);
        wanted--;
        if (may_ask_for_help(core))
            ask_for_help(core->hosted);
    }
}

/* A work-group that changes memory is likely to hold the lock or the ticket that the others wait
 * for, so it goes on while it does. Returns how many of the `extra` rounds are left. */
static uint64_t resume_while_busy(struct residency *residency, struct work_group *group,
                                  uint64_t extra)
{
    for (unsigned credit = 0;; credit--, extra--) {
        residency_resume(residency, group);
        if (group->was_busy)
            credit = QUIET_EXTRA_ROUNDS;
        if (!credit || !extra || group->state != ROUND_RESTING)
            return extra;
    }
}

static void rotate(struct residency *residency)
{
    uint64_t extra = FEWEST_EXTRA_ROUNDS + EXTRA_ROUNDS_PER_GROUP * residency->count;
    for (struct work_group **link = &residency->groups;
         *link && !launch_is_interrupted(residency->launch);) {
        if ((*link)->state == ROUND_RESTING)
            extra = resume_while_busy(residency, *link, extra);
        if ((*link)->state == ROUND_FINISHED)
            residency_retire(residency, link);
        else
            link = &(*link)->next;
    }
}

static void run_groups(struct residency *residency)
{
    struct core *core = (struct core *)residency;
    for (start_groups(core, 1); residency->count && !launch_is_interrupted(residency->launch);) {
        rotate(residency);
        if (!launch_is_interrupted(residency->launch))
            start_groups(core, residency_end_rotation(residency) + !residency->count);
    }
}

static void serve(void *residency)
{
    const struct engine *engine = ((struct residency *)residency)->launch->engine;
    if (engine->serve)
        engine->serve(residency, run_groups);
    else
        run_groups(residency);
}

static struct core *take_idle_core(struct host *host)
{
    pthread_mutex_lock(&host->lock);
    struct core *core = host->idle_cores;
    if (core)
        host->idle_cores = core->next_idle;
    pthread_mutex_unlock(&host->lock);
    return core ? core : calloc(1, sizeof(*core));
}

/* False if memory runs out. */
static bool equip(struct core *core, const struct launch *launch)
{
    if (core->engine_bytes < launch->core_bytes) {
        free(core->residency.engine_core);
        core->residency.engine_core = aligned_alloc(64, round_up(launch->core_bytes, 64));
        core->engine_bytes = core->residency.engine_core ? launch->core_bytes : 0;
    }
    return core->residency.engine_core && (core->stack || (core->stack = guard_new_stack()));
}

static void take_part(struct core *core, struct hosted_launch *hosted, uint32_t number)
{
    struct residency *residency = &core->residency;
    struct launch *launch = hosted->launch;
    struct fault fault;
    core->hosted = hosted;
    residency_enter(residency, launch, number);
    if (!guard_call(core->stack, serve, residency, &fault) && launch_fail(launch, LAUNCH_FAILED))
        report_fault(launch,
                     launch->engine->running_at(residency->engine_core, (uintptr_t)fault.address),
                     &fault);
    if (launch->interrupt == INTERRUPT_TIMEOUT) {
        if (residency->groups && launch_fail(launch, LAUNCH_FAILED))
            report_timeout(launch, residency->groups);
        if (residency_can_start(residency))
            hosted->left_work = true;
    }
    residency_leave(residency);
}

static void help(struct job *job, uint32_t helper)
{
    struct hosted_launch *hosted = (struct hosted_launch *)job;
    static _Thread_local struct core *own;
    own = own ?: calloc(1, sizeof(*own));
    if (own && queue_has_more(hosted->launch->queue, helper) && equip(own, hosted->launch))
        take_part(own, hosted, helper);
}

void ask_for_help(struct hosted_launch *hosted)
{
    hosted->job = (struct job){.help = help, .helpers_wanted = hosted->launch->cores - 1};
    hosted->has_asked_for_help = workers_offer(&hosted->host->workers, &hosted->job);
}

void core_serve(struct hosted_launch *hosted)
{
    struct host *host = hosted->host;
    struct core *core = take_idle_core(host);
    if (core && equip(core, hosted->launch))
        take_part(core, hosted, 0);
    else
        launch_fail(hosted->launch, LAUNCH_NO_MEMORY);
    if (!core)
        return;
    pthread_mutex_lock(&host->lock);
    core->next_idle = host->idle_cores;
    host->idle_cores = core;
    pthread_mutex_unlock(&host->lock);
}
