/* The host threads that help with launches. They start when first needed and sleep when idle. */
#pragma once

#include "compiler/target/target.h"
#include "device/options/options.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Work that its caller does too, so that it gets done even if no helper ever comes. */
struct job {
    void (*help)(struct job *job, uint32_t helper); /* helpers are numbered from 1 */
    uint32_t helpers_wanted;
    struct offer *offer;
};

/* A job on offer. It outlasts the job, so a worker may look at it at any time. */
struct offer {
    _Alignas(CACHE_LINE) struct job *job;
    atomic_uint visitors, sleepers;                /* the job's caller may sleep until they leave */
    _Atomic uint64_t vacancies[MOST_THREADS / 64]; /* a bit for each helper that has not come */
};

struct workers {
    uint32_t most;
    atomic_uint threads, named, sleepers;
    atomic_uint wanted; /* by all jobs together */
    _Alignas(CACHE_LINE) atomic_uint offers_made;
    _Atomic uint64_t used_offers;
    struct offer offers[64];
};

void workers_init(struct workers *workers, uint32_t most);
/* False if too many jobs are on offer already. */
bool workers_offer(struct workers *workers, struct job *job);
/* Lets no more helpers in, and waits for those that have come. Returns their number. */
uint32_t workers_withdraw(struct workers *workers, struct job *job);

/* Starts a thread that takes no signal meant for the host. */
bool start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument);
bool start_quiet_thread_with_stack(pthread_t *thread, void *(*run)(void *), void *argument,
                                   size_t stack_bytes);
