/* What a kernel that hangs relied on that the older design does not give. These add notes to its
 * report. */
#pragma once

#include "device/progress/work_group.h"
#include "device/report/report.h"

/* Adds none unless a stack holds lanes back. */
void report_reliance_on_switching(struct report *report, const struct launch *launch,
                                  const struct work_group *group);

/* For lanes that fail and retry together. */
void report_reliance_on_drift(struct report *report);

/* False if --resident-groups is not what keeps the work-groups from starting. */
bool report_reliance_on_suspension(struct report *report, const struct launch *launch,
                                   uint64_t started, uint64_t unstarted);
