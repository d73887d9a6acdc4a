/* Runs a launch on the modelled device: all its cores, their engines and the sub-groups that are
 * resident on them, in the order of their cycles and on one host thread. */
#pragma once

#include "device/host/core.h"
#include "device/model/timing.h"

/* Timing is the first observer whenever it is wanted. */
static inline bool launch_is_timed(const struct launch *launch)
{
    return launch->observers && launch->observers[0] == &timing_observer;
}

/* In place of a core's own rotation. The launch's arena must have its escape. */
void run_timed(struct core *core);
