/* The pool of worker threads, shared by all launches. */
#include "device/host/workers.h"

#include "compiler/base/arena.h"
#include "compiler/target/target.h"
#include "device/base/clock.h"

#include <signal.h>

/* A little longer than it takes to put a thread to sleep and wake it. */
#define SPIN_TIME (40 * MICROSECONDS)

void workers_init(struct workers *workers, uint32_t most)
{
    *workers = (struct workers){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .most = most};
}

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

static void unlist(struct workers *workers, const struct job *job)
{
    if (workers->jobs == job) {
        workers->jobs = job->next;
        return;
    }
    for (struct job *before = workers->jobs; before; before = before->next)
        if (before->next == job)
            before->next = job->next;
}

/* Called and left with the lock held. */
static struct job *await_job(struct workers *workers)
{
    uint64_t deadline = clock_now() + SPIN_TIME;
    while (!workers->jobs && clock_now() < deadline) {
        pthread_mutex_unlock(&workers->lock);
        while (!workers->jobs && clock_now() < deadline)
            pause_in_spin();
        pthread_mutex_lock(&workers->lock);
    }
    if (!workers->jobs) {
        workers->sleeping++;
        pthread_cond_wait(&workers->offered, &workers->lock);
        workers->sleeping--;
    }
    return workers->jobs;
}

static void *work(void *argument)
{
    struct workers *workers = argument;
    pthread_setname_np(pthread_self(), "heddle core");
    pthread_mutex_lock(&workers->lock);
    for (;;) {
        struct job *job = await_job(workers);
        if (!job)
            continue;
        uint32_t helper = ++job->helpers_come;
        if (helper == job->helpers_wanted)
            unlist(workers, job);
        job->helpers_busy++;
        workers->busy++;
        pthread_mutex_unlock(&workers->lock);

        job->help(job, helper);

        pthread_mutex_lock(&workers->lock);
        workers->busy--;
        if (--job->helpers_busy == 0)
            pthread_cond_broadcast(&workers->left);
    }
    return NULL;
}

static void hire(struct workers *workers, uint32_t wanted)
{
    while (workers->threads - workers->busy < wanted && workers->threads < workers->most) {
        pthread_t thread;
        if (!start_quiet_thread(&thread, work, workers))
            return;
        pthread_detach(thread);
        workers->threads++;
    }
}

void workers_offer(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    hire(workers, job->helpers_wanted);
    struct job *last = workers->jobs;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = job;
    else
        workers->jobs = job;
    uint32_t sleeping = workers->sleeping;
    pthread_mutex_unlock(&workers->lock);

    if (job->helpers_wanted >= sleeping)
        pthread_cond_broadcast(&workers->offered);
    else
        for (uint32_t i = 0; i < job->helpers_wanted; i++)
            pthread_cond_signal(&workers->offered);
}

void workers_withdraw(struct workers *workers, struct job *job)
{
    pthread_mutex_lock(&workers->lock);
    unlist(workers, job);
    pthread_mutex_unlock(&workers->lock);

    for (uint64_t deadline = clock_now() + SPIN_TIME; job->helpers_busy && clock_now() < deadline;)
        pause_in_spin();
    if (!job->helpers_busy)
        return;
    pthread_mutex_lock(&workers->lock);
    while (job->helpers_busy)
        pthread_cond_wait(&workers->left, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}
