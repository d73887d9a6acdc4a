/* Models a sample of a launch's work-groups, and leaves memory as it was. */
#pragma once

#include "device/check/solitude.h"
#include "device/debug/debug.h"

/* `launch` is set up for vector code, which gives the results. If it is short or cannot be sampled,
 * the model runs all of it instead. `run_alone` is for a launch that has the device to itself. */
enum launch_result run_with_sample(struct launch *launch, const struct launch_runner *runner,
                                   struct solitude *solitude,
                                   enum launch_result (*run_alone)(void *context,
                                                                   struct launch *launch));
