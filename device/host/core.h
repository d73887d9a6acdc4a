/* A core: one host thread's part in a launch. It runs one work-group at a time, until that finishes
 * or all its entries have used their turns, and rotates through those that it had to suspend. */
#pragma once

#include "device/host/launch.h"
#include "device/progress/launch.h"

/* The host's part of a launch. */
struct hosted_launch {
    struct job job;
    struct host *host;
    struct launch *launch;
    uint64_t start_time;
    bool has_asked_for_help;
    atomic_bool left_work; /* a core was interrupted before it had run out of work-groups */
};

/* Takes part in the launch as core 0, until it has nothing left for this thread. */
void core_serve(struct hosted_launch *hosted);

/* Offers the launch to the workers. Only core 0 may call it. */
void ask_for_help(struct hosted_launch *hosted);

/* Below this, waking a worker costs more than it gains. */
#define WORTH_HELP (12 * MICROSECONDS)
