/* Memory that is to be put back must have no other writer. So a screen or a search has the device
 * to itself, and every other command shares it. */
#pragma once

#include "device/base/clock.h"

struct solitude {
    pthread_rwlock_t commands;
    pthread_mutex_t turn;
};

#define NEW_SOLITUDE ((struct solitude){PTHREAD_RWLOCK_INITIALIZER, PTHREAD_MUTEX_INITIALIZER})

/* False if others still run after `patience`: they may be waiting for the caller's launch. */
static inline bool solitude_enter(struct solitude *solitude, uint64_t patience)
{
    pthread_mutex_lock(&solitude->turn);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t deadline = until.tv_sec * SECONDS + until.tv_nsec + patience;
    until = (struct timespec){deadline / SECONDS, deadline % SECONDS};
    if (!pthread_rwlock_timedwrlock(&solitude->commands, &until))
        return true;
    pthread_mutex_unlock(&solitude->turn);
    return false;
}

static inline void solitude_leave(struct solitude *solitude)
{
    pthread_rwlock_unlock(&solitude->commands);
    pthread_mutex_unlock(&solitude->turn);
}
