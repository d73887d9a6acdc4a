/* Whether sub-groups that spin can affect one another, from the memory that they are seen to use.
 */
#pragma once

#include "compiler/base/map.h"
#include "device/host/core.h"

/* A zeroed one has seen nothing. Free its arena afterwards. */
struct sharing {
    struct arena arena;
    struct map words;
};

/* Notes the accesses that the work-group's resting lanes are about to make; only if `is_busy` can
 * they alter memory. False if one sub-group may alter what another uses, or if memory runs out. */
bool sharing_stays_harmless(struct sharing *sharing, const struct launch *launch,
                            const struct work_group *group, bool is_busy);
