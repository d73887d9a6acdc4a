/* The interpreter: the reference engine, and the one that observers watch. */
#pragma once

#include "device/engines/observer.h"
#include "device/progress/engine.h"

extern const struct engine interpreter_engine;

/* For an observer that drives a launch: interprets one op of an entry, so that many entries can be
 * interleaved. Each has a turn of its own, and `temporaries` as large as that area and aligned to
 * 64. Returns the op that the entry goes on with, or NOWHERE once the scheduler has its lanes. */
uint32_t interpreter_step(void *state, struct work_group *group, struct entry entry,
                          struct turn *turn, uint64_t *temporaries);

/* What an observer keeps for a work-group that it watches. */
void *interpreter_state_of(const struct launch *launch, const struct work_group *group,
                           const struct observer *observer);
