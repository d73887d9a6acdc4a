/* The host threads that help with launches. They start when first needed and sleep when idle. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Work that its caller does too, so that it gets done even if no helper ever comes. */
struct job {
    void (*help)(struct job *job, uint32_t helper); /* helpers are numbered from 1 */
    uint32_t helpers_wanted;

    uint32_t helpers_come;
    atomic_uint helpers_busy;
    struct job *next;
};

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t offered, left;
    struct job *_Atomic jobs; /* that want more helpers, oldest first */
    uint32_t most, threads, sleeping, busy;
};

void workers_init(struct workers *workers, uint32_t most);
void workers_offer(struct workers *workers, struct job *job);
/* Lets no more helpers in, and waits for those that have come. */
void workers_withdraw(struct workers *workers, struct job *job);

/* Starts a thread that takes no signal meant for the host. */
bool start_quiet_thread(pthread_t *thread, void *(*run)(void *), void *argument);
bool start_quiet_thread_with_stack(pthread_t *thread, void *(*run)(void *), void *argument,
                                   size_t stack_bytes);
