/* Starts and ends the observers of an interpreted launch, and of each of its work-groups. */
#pragma once

#include "device/progress/work_group.h"

/* These two return false if memory runs out. */
bool begin_observing(struct launch *launch);
bool begin_watching(const struct launch *launch, struct work_group *group);

void end_watching(struct work_group *group);
enum launch_result end_observing(struct launch *launch);
