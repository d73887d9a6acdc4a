/* A scheduler's whole state as bytes. Two schedulers with equal bytes answer all calls alike, so an
 * engine may remember those answers. */
#pragma once

#include "device/core/scheduler.h"

/* False if something is left out of the bytes: a policy, a listener, or lanes that gather. */
static inline bool scheduler_can_be_saved(const struct scheduler *scheduler)
{
    return !scheduler->policy.rules && !scheduler->listener.hear && !scheduler->gathering.is_in_use;
}

/* Returns the size, and has written all of it only if that is within `room`. */
size_t scheduler_save(const struct scheduler *scheduler, void *bytes, size_t room);

/* The scheduler must have been reset for the same kernel. False if memory runs out, which the
 * gateway then holds as a misuse. */
bool scheduler_load(struct scheduler *scheduler, const void *bytes);
