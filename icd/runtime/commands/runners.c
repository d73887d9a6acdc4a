/* The runners. Waking a thread costs more than a small launch, and the thread that enqueues a
 * command usually waits for it next and runs it itself. So while commands arrive, one runner is on
 * watch: it naps, and takes only what it finds ready when it wakes. When they stop, it sleeps.
 *
 * A command may spin until a command of another queue has run, so a ready command never waits for
 * a busy runner: the watch passes to another one, which is started if need be. */
#include "icd/runtime/commands/runners.h"
#include "icd/runtime/base/platform.h"

#include "device/base/clock.h"
#include "device/host/workers.h"

#define SHORTEST_NAP (100 * MICROSECONDS)
#define LONGEST_NAP (800 * MICROSECONDS)

pthread_mutex_t schedule_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

static struct runners {
    unsigned count, busy, asleep;
    bool watched; /* a runner is on watch, or has been called to it */
    bool called;  /* that runner is one of those asleep */
    bool wanted;  /* there was a summons during this nap */
    bool urgent;
    pthread_cond_t nap, sleep;
} runners;

/* Once there are more busy runners than cores, another only helps if they all spin. Then naps grow,
 * or a long out-of-order queue would get a thread for each command. */
static void take_nap(uint64_t length)
{
    uint64_t cores = platform_device()->limits.cores;
    uint64_t surplus = runners.busy > cores ? runners.busy - cores : 0;
    uint64_t deadline = clock_now() + length + SHORTEST_NAP * surplus * surplus;
    while (!(runners.urgent && !surplus) && wait_until(&runners.nap, &schedule_lock, deadline))
        continue;
    runners.urgent = false;
}

/* Returns when a command is ready, or after a nap in which none became so. Naps grow while others
 * run all the commands, since each one interrupts them. */
static void keep_watch(void)
{
    uint64_t length = SHORTEST_NAP;
    do {
        runners.wanted = false;
        take_nap(length);
        if (length < LONGEST_NAP)
            length *= 2;
    } while (runners.wanted && !schedule_has_ready());
    runners.watched = false;
}

static void sleep_until_called(void)
{
    runners.asleep++;
    while (!runners.called)
        pthread_cond_wait(&runners.sleep, &schedule_lock);
    runners.called = false;
    runners.asleep--;
}

/* A runner starts on watch. */
static void *serve(void *unused)
{
    pthread_setname_np(pthread_self(), "heddle queue");
    pthread_mutex_lock(&schedule_lock);
    for (;;) {
        keep_watch();
        bool found_work = schedule_has_ready();
        runners.busy++;
        while (schedule_has_ready())
            schedule_run_next();
        runners.busy--;
        if (found_work && !runners.watched)
            runners.watched = true;
        else
            sleep_until_called();
    }
    return unused;
}

static bool start_runner(void)
{
    pthread_t thread;
    if (!start_quiet_thread(&thread, serve, NULL))
        return false;
    pthread_detach(thread);
    runners.count++;
    runners.watched = true;
    return true;
}

bool runners_start(void)
{
    return runners.count || start_runner();
}

void runners_summon(bool urgent)
{
    runners.wanted = true;
    if (urgent && !runners.urgent) {
        runners.urgent = true;
        pthread_cond_signal(&runners.nap);
    }
    if (runners.watched)
        return;
    if (runners.asleep) {
        runners.watched = runners.called = true;
        pthread_cond_signal(&runners.sleep);
    } else {
        start_runner(); /* if that fails, a busy one gets to the command in the end */
    }
}

void runners_reset(void)
{
    runners = (struct runners){.sleep = PTHREAD_COND_INITIALIZER};
    init_timed_condition(&runners.nap);
}
