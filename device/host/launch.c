/* Sets a launch up, calls on as many cores as are worth it, and watches its time. */
#include "device/base/clock.h"
#include "device/host/core.h"
#include "device/host/guard.h"
#include "device/progress/failure.h"
#include "device/progress/residency.h"

void host_init(struct host *host, uint32_t threads)
{
    *host = (struct host){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    workers_init(&host->workers, threads - 1);
}

/* One core can count the resident work-groups, and prove a livelock. */
static void choose_policy_and_cores(struct launch *launch)
{
    bool has_stack = launch->options->scheduler == POLICY_STACK;
    if (has_stack)
        launch->policy = stack_policy(launch->module);
    bool needs_one_core =
        launch->options->resident_groups || (has_stack && launch_may_spin(launch));
    uint32_t cores = needs_one_core ? 1 : launch->request->most_cores;
    launch->cores = launch->group_count < cores ? launch->group_count : cores;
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
}

static void run_on_cores(struct hosted_launch *hosted)
{
    struct launch *launch = hosted->launch;
    if (launch->cores == 1) {
        core_serve(hosted);
        return;
    }
    _Atomic uint64_t *pace =
        &hosted->host
             ->paces[(uintptr_t)launch->request->code / sizeof(void *) % REMEMBERED_KERNELS];
    uint64_t known = atomic_load_explicit(pace, memory_order_relaxed);
    if (!known || known > WORTH_HELP / launch->group_count) {
        ask_for_help(hosted);
    } else {
        /* Few, large chunks, since each costs a look at the clock. */
        launch->queue->most_in_chunk = launch->queue->most_in_chunk * 4;
    }
    hosted->start_time = clock_now();
    core_serve(hosted);
    uint64_t time = clock_now() - hosted->start_time;
    if (hosted->has_asked_for_help)
        time *= workers_withdraw(&hosted->host->workers, &hosted->job) + 1;
    atomic_store_explicit(pace, time / launch->group_count + 1, memory_order_relaxed);
}

struct timer {
    struct launch *launch;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool has_ended;
};

static void *watch_time(void *argument)
{
    struct timer *timer = argument;
    double seconds = timer->launch->options->timeout;
    uint64_t deadline = clock_now() + (uint64_t)((seconds < 1e9 ? seconds : 1e9) * SECONDS);
    pthread_mutex_lock(&timer->lock);
    while (!timer->has_ended && wait_until(&timer->ended, &timer->lock, deadline))
        ;
    uint32_t none = INTERRUPT_NONE;
    atomic_compare_exchange_strong(&timer->launch->interrupt, &none, INTERRUPT_TIMEOUT);
    pthread_mutex_unlock(&timer->lock);
    return NULL;
}

static void run_against_time(struct hosted_launch *hosted)
{
    struct launch *launch = hosted->launch;
    struct timer timer = {launch, .lock = PTHREAD_MUTEX_INITIALIZER};
    init_timed_condition(&timer.ended);
    pthread_t watcher;
    if (!start_quiet_thread(&watcher, watch_time, &timer)) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return;
    }
    run_on_cores(hosted);
    pthread_mutex_lock(&timer.lock);
    timer.has_ended = true;
    pthread_cond_signal(&timer.ended);
    pthread_mutex_unlock(&timer.lock);
    pthread_join(watcher, NULL);

    /* Time can run out between work-groups, when no core has any to report. */
    if (hosted->left_work && launch_fail(launch, LAUNCH_FAILED))
        report_timeout(launch, NULL);
}

void host_run(struct host *host, struct launch *launch)
{
    measure(launch);
    choose_policy_and_cores(launch);
    if (!launch->engine->begin_launch(launch)) {
        launch->result = LAUNCH_NO_MEMORY;
        return;
    }
    const struct vector_plan *plan = launch->request->code->plan;
    if (launch->request->sample)
        launch->group_count = launch->request->sample->count;
    struct share shares[MAX_SHARES];
    struct group_queue queue;
    struct judge judge = {.lock = PTHREAD_MUTEX_INITIALIZER};
    init_timed_condition(&judge.changed);
    struct hosted_launch hosted = {.host = host, .launch = launch};
    queue_init(&queue, shares, launch, !plan || plan_has_stops(plan));
    if (launch->request->sample)
        queue.most_in_chunk = 1;
    launch->queue = &queue;
    launch->judge = &judge;

    guard_install();
    if (launch->options->timeout > 0)
        run_against_time(&hosted);
    else
        run_on_cores(&hosted);
    deadlock_forget(launch);
    launch->queue = NULL;
    launch->judge = NULL;
}
