/* Monotonic time, in nanoseconds. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define MICROSECONDS UINT64_C(1000)
#define MILLISECONDS UINT64_C(1000000)
#define SECONDS UINT64_C(1000000000)

static inline uint64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECONDS + (uint64_t)now.tv_nsec;
}

/* Makes a condition that `wait_until` can wait on. */
static inline void init_timed_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

/* As pthread_cond_wait. False once the deadline has passed. */
static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline)
{
    struct timespec when = {(time_t)(deadline / SECONDS), (long)(deadline % SECONDS)};
    return pthread_cond_timedwait(condition, lock, &when) == 0;
}
