/* The pool of worker threads, shared by all launches. No lock lies on a worker's way to a job or
 * back, and each worker that comes wakes two more, so that no thread pays for waking them all. */
#include "device/host/workers.h"

#include "compiler/base/arena.h"
#include "device/base/clock.h"
#include "device/base/item_set.h"

#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A little longer than it takes to put a thread to sleep and wake it. */
#define SPIN_TIME (40 * MICROSECONDS)

enum { WOKEN_BY_EACH = 2 };

void workers_init(struct workers *workers, uint32_t most)
{
    *workers = (struct workers){.most = most};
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

/* Whether the word came to differ from `old` in the time that a spin is worth. */
static bool spin_while(const atomic_uint *word, unsigned old, uint64_t deadline)
{
    while (*word == old)
        if (clock_now() < deadline)
            pause_in_spin();
        else
            return false;
    return true;
}

/* It may also end for no reason. */
static void sleep_while(atomic_uint *word, unsigned old, atomic_uint *sleepers)
{
    ++*sleepers;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, old, NULL);
    --*sleepers;
}

static void wake(atomic_uint *word, unsigned count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count);
}

static unsigned vacancy_words(const struct workers *workers)
{
    return (workers->most + 63) / 64;
}

static unsigned count_vacancies(const struct workers *workers)
{
    unsigned count = 0;
    EACH_LANE (index, workers->used_offers)
        for (unsigned word = 0; word < vacancy_words(workers); word++)
            count += __builtin_popcountll(workers->offers[index].vacancies[word]);
    return count;
}

static bool take_bit(_Atomic uint64_t *word, unsigned bit)
{
    return *word >> bit & 1 && atomic_fetch_and(word, ~(UINT64_C(1) << bit)) >> bit & 1;
}

/* Gives a helper's number, or 0. A worker that has the same one in each launch finds its share of
 * the data in its cache. */
static uint32_t take_vacancy(const struct workers *workers, struct offer *offer, uint32_t own)
{
    if (take_bit(&offer->vacancies[own / 64], own % 64))
        return own + 1;
    for (unsigned word = 0; word < vacancy_words(workers); word++)
        EACH_LANE (bit, offer->vacancies[word])
            if (take_bit(&offer->vacancies[word], bit))
                return 64 * word + bit + 1;
    return 0;
}

static void *work(void *argument);

static void hire(struct workers *workers)
{
    unsigned threads = workers->threads;
    do {
        if (threads >= workers->most || threads >= workers->wanted)
            return;
    } while (!atomic_compare_exchange_weak(&workers->threads, &threads, threads + 1));
    pthread_t thread;
    if (start_quiet_thread(&thread, work, workers))
        pthread_detach(thread);
    else
        workers->threads--;
}

static void call_more(struct workers *workers)
{
    unsigned vacant = count_vacancies(workers), sleepers = workers->sleepers;
    unsigned count = vacant < WOKEN_BY_EACH ? vacant : WOKEN_BY_EACH;
    if (count && sleepers)
        wake(&workers->offers_made, count);
    for (; count > sleepers; count--)
        hire(workers);
}

/* A visitor keeps the offer's job alive, so it counts itself before it takes a vacancy. */
static bool visit(struct workers *workers, struct offer *offer, uint32_t own)
{
    bool is_open = false;
    for (unsigned word = 0; word < vacancy_words(workers); word++)
        is_open |= offer->vacancies[word] != 0;
    if (!is_open)
        return false;
    offer->visitors++;
    uint32_t helper = take_vacancy(workers, offer, own);
    if (helper) {
        call_more(workers);
        offer->job->help(offer->job, helper);
    }
    if (--offer->visitors == 0 && offer->sleepers)
        wake(&offer->visitors, 1);
    return helper;
}

static void *work(void *argument)
{
    struct workers *workers = argument;
    uint32_t own = workers->named++;
    pthread_setname_np(pthread_self(), "heddle core");
    for (;;) {
        unsigned known = workers->offers_made;
        bool has_helped = false;
        EACH_LANE (index, workers->used_offers)
            has_helped |= visit(workers, &workers->offers[index], own);
        if (!has_helped && !spin_while(&workers->offers_made, known, clock_now() + SPIN_TIME))
            sleep_while(&workers->offers_made, known, &workers->sleepers);
    }
    return NULL;
}

bool workers_offer(struct workers *workers, struct job *job)
{
    uint64_t used = workers->used_offers;
    do {
        if (used == UINT64_MAX)
            return false;
    } while (!atomic_compare_exchange_weak(&workers->used_offers, &used, used | (used + 1)));
    struct offer *offer = job->offer = &workers->offers[__builtin_ctzll(~used)];
    offer->job = job;
    workers->wanted += job->helpers_wanted;
    for (uint32_t first = 0; first < job->helpers_wanted; first += 64)
        offer->vacancies[first / 64] =
            first_lanes(job->helpers_wanted - first < 64 ? job->helpers_wanted - first : 64);
    workers->offers_made++;
    call_more(workers);
    return true;
}

uint32_t workers_withdraw(struct workers *workers, struct job *job)
{
    struct offer *offer = job->offer;
    uint32_t come = job->helpers_wanted;
    for (uint32_t first = 0; first < job->helpers_wanted; first += 64)
        come -= __builtin_popcountll(atomic_exchange(&offer->vacancies[first / 64], 0));
    uint64_t deadline = clock_now() + SPIN_TIME;
    for (unsigned visitors; (visitors = offer->visitors);)
        if (!spin_while(&offer->visitors, visitors, deadline))
            sleep_while(&offer->visitors, visitors, &offer->sleepers);
    workers->wanted -= job->helpers_wanted;
    workers->used_offers &= ~(UINT64_C(1) << (offer - workers->offers));
    return come;
}
