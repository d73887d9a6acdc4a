/* Runs a launch: sets it up, shares its work-groups among cores and watches its time. */
#include "device/base/clock.h"
#include "device/host/core.h"
#include "device/options/options.h"
#include "device/progress/deadlock.h"
#include "device/progress/failure.h"

/* Below this, waking a worker costs more than it gains. */
#define WORTH_HELP (12 * MICROSECONDS)

enum { CHUNKS_PER_CORE = 32, MOST_IN_CHUNK_WITH_STOPS = 32, REMEMBERED_KERNELS = 61 };

bool launch_fail(struct launch *launch, enum launch_result result)
{
    enum launch_result unfailed = LAUNCH_DONE;
    bool is_first = atomic_compare_exchange_strong(&launch->result, &unfailed, result);
    launch->interrupt = INTERRUPT_FAILURE;
    return is_first;
}

static void help(struct job *job, uint32_t helper)
{
    struct launch *launch = (struct launch *)job;
    if (launch_unclaimed(launch))
        core_serve(launch, helper);
}

void launch_ask_for_help(struct launch *launch)
{
    if (launch->has_asked_for_help || launch->cores == 1)
        return;
    launch->has_asked_for_help = true;
    launch->job = (struct job){.help = help, .helpers_wanted = launch->cores - 1};
    workers_offer(&launch->job);
}

/* Chunks shrink towards the end of a share, so that the cores finish together. */
static bool claim_from(struct launch *launch, struct share *share, uint64_t *first, uint64_t *end)
{
    uint64_t next = atomic_load_explicit(&share->next, memory_order_relaxed), count;
    do {
        if (next == share->end)
            return false;
        uint64_t fair = launch->cores == 1 ? share->end - next : (share->end - next + 3) / 4;
        uint64_t most = atomic_load_explicit(&launch->most_in_chunk, memory_order_relaxed);
        count = fair < most ? fair : most;
    } while (!atomic_compare_exchange_weak(&share->next, &next, next + count));
    *first = next;
    *end = next + count;
    return true;
}

bool launch_claim(struct launch *launch, uint32_t core, uint64_t *first, uint64_t *end)
{
    if (core == 0 && launch->cores > 1 && !launch->has_asked_for_help &&
        clock_now() - launch->start_time > WORTH_HELP)
        launch_ask_for_help(launch);
    for (uint32_t i = 0; i < launch->share_count; i++)
        if (claim_from(launch, &launch->shares[(core + i) % launch->share_count], first, end))
            return true;
    return false;
}

uint64_t launch_unclaimed(const struct launch *launch)
{
    uint64_t unclaimed = 0;
    for (uint32_t i = 0; i < launch->share_count; i++)
        unclaimed += launch->shares[i].end - launch->shares[i].next;
    return unclaimed;
}

/* With a share each, a core finds its part of the data in its cache when a launch is repeated. But
 * work-groups that may wait for one another start in order, from one share. */
static void divide_work(struct launch *launch)
{
    const struct kernel_code *code = launch->request->code;
    bool in_order = !code->plan || plan_has_stops(code->plan);
    uint32_t cores = launch->cores;
    launch->share_count = in_order ? 1 : cores < MAX_SHARES ? cores : MAX_SHARES;
    uint64_t each = launch->group_count / launch->share_count;
    for (uint32_t i = 0; i < launch->share_count; i++) {
        atomic_init(&launch->shares[i].next, i * each);
        launch->shares[i].end = i + 1 == launch->share_count ? launch->group_count : (i + 1) * each;
    }
    uint64_t most = launch->group_count / (cores * CHUNKS_PER_CORE) + 1;
    if (in_order && most > MOST_IN_CHUNK_WITH_STOPS)
        most = MOST_IN_CHUNK_WITH_STOPS;
    atomic_init(&launch->most_in_chunk, launch->policy.kind == POLICY_RANDOM ? 1 : most);
}

static void measure(struct launch *launch)
{
    const struct range *range = &launch->request->range;
    launch->group_count = launch->items = 1;
    for (unsigned i = 0; i < 3; i++) {
        launch->group_count *= range->group_count[i];
        launch->items *= (uint32_t)range->enqueued_size[i];
    }
    launch->has_remainders = range_has_remainder(range);
    launch->sub_groups = (launch->items + launch->module->width - 1) / launch->module->width;
    /* One core can count the resident work-groups, and repeat a random schedule. */
    bool needs_one_core = options()->resident_groups || options()->scheduler == POLICY_RANDOM;
    uint32_t cores = needs_one_core ? 1 : device_limits()->cores;
    launch->cores =
        launch->group_count && launch->group_count < cores ? launch->group_count : cores;
}

/* How long a kernel's last launch took for each work-group, in nanoseconds and plus 1. Kernels may
 * share a record; a wrong one delays help only by a chunk. */
static _Atomic uint64_t *pace_of(const struct kernel_code *code)
{
    static _Atomic uint64_t paces[REMEMBERED_KERNELS];
    return &paces[(uintptr_t)code / sizeof(void *) % REMEMBERED_KERNELS];
}

static void run_on_cores(struct launch *launch)
{
    if (launch->cores == 1) {
        core_serve(launch, 0);
        return;
    }
    _Atomic uint64_t *pace = pace_of(launch->request->code);
    uint64_t known = atomic_load_explicit(pace, memory_order_relaxed);
    if (!known || known > WORTH_HELP / launch->group_count) {
        launch_ask_for_help(launch);
    } else {
        /* Few, large chunks, since each costs a look at the clock. */
        launch->most_in_chunk = launch->most_in_chunk * 4;
    }
    launch->start_time = clock_now();
    core_serve(launch, 0);
    uint64_t time = clock_now() - launch->start_time;
    if (launch->has_asked_for_help) {
        workers_withdraw(&launch->job);
        time *= launch->job.helpers_come + 1;
    }
    atomic_store_explicit(pace, time / launch->group_count + 1, memory_order_relaxed);
}

static void *watch_time(void *argument)
{
    struct launch *launch = argument;
    double seconds = options()->timeout;
    uint64_t deadline = clock_now() + (uint64_t)((seconds < 1e9 ? seconds : 1e9) * SECONDS);
    pthread_mutex_lock(&launch->lock);
    while (!launch->is_over && wait_until(&launch->changed, &launch->lock, deadline))
        ;
    uint32_t none = INTERRUPT_NONE;
    atomic_compare_exchange_strong(&launch->interrupt, &none, INTERRUPT_TIMEOUT);
    pthread_mutex_unlock(&launch->lock);
    return NULL;
}

static void run_against_time(struct launch *launch)
{
    pthread_t watcher;
    if (!start_quiet_thread(&watcher, watch_time, launch)) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return;
    }
    run_on_cores(launch);
    pthread_mutex_lock(&launch->lock);
    launch->is_over = true;
    pthread_cond_broadcast(&launch->changed);
    pthread_mutex_unlock(&launch->lock);
    pthread_join(watcher, NULL);
    /* Time can run out between work-groups, when no core has any to report. */
    if (launch->left_work && launch_fail(launch, LAUNCH_FAILED))
        report_timeout(launch, NULL);
}

enum launch_result device_run(const struct launch_request *request)
{
    struct share shares[MAX_SHARES];
    struct launch launch = {
        .request = request,
        .module = request->code->module,
        .engine = request->code->plan ? &vector_engine : &interpreter_engine,
        .printer.lock = PTHREAD_MUTEX_INITIALIZER,
        .shares = shares,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    measure(&launch);
    if (!launch.group_count)
        return LAUNCH_DONE;

    guard_install();
    device_begin_transfer();
    if (!launch.engine->begin_launch(&launch)) {
        launch.result = LAUNCH_NO_MEMORY;
    } else {
        divide_work(&launch);
        if (options()->timeout > 0)
            run_against_time(&launch);
        else
            run_on_cores(&launch);
    }
    deadlock_forget(&launch);
    device_end_transfer();
    printer_finish(&launch.printer);
    return launch.engine->end_launch ? launch.engine->end_launch(&launch) : launch.result;
}
