/* Asks whether a launch would end, and with the same results, on GPUs that promise less. */
#pragma once

#include "device/check/search/trial.h"

/* The undo log must remember the usual results. `differs_at` is where some schedule's differed from
 * those, or 0. It sends the answers as a notice. */
void judge_portability(struct search *search, uint64_t differs_at);

/* Sends a notice that there are no answers. */
void decline_portability(const struct launch *launch, const char *reason);
