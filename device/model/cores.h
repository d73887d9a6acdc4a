/* Runs a launch on the modelled device: all its cores, their execution engines and the sub-groups
 * that are resident on them, in the order of their cycles and on one host thread. */
#pragma once

#include "device/model/timing.h"
#include "device/progress/residency.h"

/* The `drive` hook of the observer of timing. */
void run_timed(void *state, struct residency *residency);
