/* The chooser that goes through all schedules of a small launch, one in each trial.
 *
 * It holds each work-item before each access that another could tell, and tries each lag. Accesses
 * that commute need only one order, so after a run it goes back only to pairs that do not, and
 * that nothing else ordered: source-set DPOR with sleep sets (Abdulla and others, POPL 2014). A lap
 * that changes nothing ends its work-item's part, since another schedule leaves that lap out. */
#pragma once

#include "device/check/search/schedule.h"

struct exhaustive;

struct exhaustive *exhaustive_new(struct arena *arena);

/* For the next trial. */
struct chooser *exhaustive_begin(struct exhaustive *own);

enum exhaustion {
    SCHEDULES_ARE_LEFT,
    SEARCH_IS_COMPLETE,
    LAUNCH_IS_TOO_LARGE, /* or it has a loop without a bound, or does not repeat */
};

enum exhaustion exhaustive_end(struct exhaustive *own, const struct schedule *schedule,
                               enum launch_result result);
