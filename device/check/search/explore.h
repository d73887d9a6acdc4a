/* --explore: tries a checked launch under many schedules before its own run. */
#pragma once

#include "device/check/search/trial.h"

/* Whether the schedule could change what a work-item of the launch reads, other than by a race. */
bool has_schedules(const struct launch *launch);

/* Reports what the trials show and the usual schedule does not, and leaves memory as it was. */
void explore_launch(const struct launch *launch, const struct trial_runner *runner);
