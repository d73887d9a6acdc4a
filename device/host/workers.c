/* The pool of worker threads, shared by all launches. */
#include "device/host/workers.h"

#include "device/base/clock.h"
#include "device/device.h"

#include <immintrin.h>
#include <signal.h>

/* A little longer than it takes to put a thread to sleep and wake it. */
#define SPIN_TIME (40 * MICROSECONDS)

static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered, left;
    struct job *_Atomic jobs; /* that want more helpers, oldest first */
    uint32_t threads, sleeping, busy;
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

bool start_quiet_thread_with_stack(pthread_t *thread, void *(*run)(void *), void *argument,
                                   size_t stack_bytes)
{
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (unsigned i = 0; i < COUNT_OF(own_signals); i++)
        sigdelset(&blocked, own_signals[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    return start_quiet_thread_with_stack(thread, run, argument, 0);
}

static void unlist(const struct job *job)
{
    if (pool.jobs == job) {
        pool.jobs = job->next;
        return;
    }
    for (struct job *before = pool.jobs; before; before = before->next)
        if (before->next == job)
            before->next = job->next;
}

/* Called and left with the lock held. */
static struct job *await_job(void)
{
    uint64_t deadline = clock_now() + SPIN_TIME;
    while (!pool.jobs && clock_now() < deadline) {
        pthread_mutex_unlock(&pool.lock);
        while (!pool.jobs && clock_now() < deadline)
            _mm_pause();
        pthread_mutex_lock(&pool.lock);
    }
    if (!pool.jobs) {
        pool.sleeping++;
        pthread_cond_wait(&pool.offered, &pool.lock);
        pool.sleeping--;
    }
    return pool.jobs;
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "heddle core");
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        struct job *job = await_job();
        if (!job)
            continue;
        uint32_t helper = ++job->helpers_come;
        if (helper == job->helpers_wanted)
            unlist(job);
        job->helpers_busy++;
        pool.busy++;
        pthread_mutex_unlock(&pool.lock);

        job->help(job, helper);

        pthread_mutex_lock(&pool.lock);
        pool.busy--;
        if (--job->helpers_busy == 0)
            pthread_cond_broadcast(&pool.left);
    }
    return unused;
}

/* A child has none of the threads. It starts its own. */
static void forget_threads(void)
{
    pool = (struct pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
}

static void hire(uint32_t wanted)
{
    while (pool.threads - pool.busy < wanted && pool.threads + 1 < device_limits()->cores) {
        pthread_t thread;
        if (!start_quiet_thread(&thread, work, NULL))
            return;
        pthread_detach(thread);
        pool.threads++;
    }
}

void workers_offer(struct job *job)
{
    pthread_mutex_lock(&pool.lock);
    hire(job->helpers_wanted);
    struct job *last = pool.jobs;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = job;
    else
        pool.jobs = job;
    uint32_t sleeping = pool.sleeping;
    pthread_mutex_unlock(&pool.lock);

    if (job->helpers_wanted >= sleeping)
        pthread_cond_broadcast(&pool.offered);
    else
        for (uint32_t i = 0; i < job->helpers_wanted; i++)
            pthread_cond_signal(&pool.offered);
}

void workers_withdraw(struct job *job)
{
    pthread_mutex_lock(&pool.lock);
    unlist(job);
    pthread_mutex_unlock(&pool.lock);

    for (uint64_t deadline = clock_now() + SPIN_TIME; job->helpers_busy && clock_now() < deadline;)
        _mm_pause();
    if (!job->helpers_busy)
        return;
    pthread_mutex_lock(&pool.lock);
    while (job->helpers_busy)
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
