/* The runners: our own threads, which run the ready commands that nobody else does. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* It guards all queues, events and runners, and must be held for every call below. */
extern pthread_mutex_t schedule_lock;

/* Starts the first runner if there is none. Fails when threads run out. */
bool runners_start(void);

/* Sees to it that a runner looks for ready commands soon, or if `urgent` at once. */
void runners_summon(bool urgent);

/* In the child of a fork, which has none of the parent's threads. */
void runners_reset(void);

/* What runners do, in event.c. Running a command lets go of the lock meanwhile. */
bool schedule_has_ready(void);
void schedule_run_next(void);
