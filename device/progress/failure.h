/* The reports of launches that fail. Each is for the core that launch_fail has chosen. */
#pragma once

#include "device/host/core.h"
#include "device/report/report.h"

/* Every live work-item of the work-group is stalled. */
void report_barrier_deadlock(const struct launch *launch, const struct work_group *group);
/* The parked cores hold all the work-groups that have started and not finished. */
void report_spin_deadlock(const struct launch *launch);
/* `groups` is a list of all those, which the stack scheduler keeps in step. */
void report_livelock(const struct launch *launch, const struct work_group *groups);
/* `groups` is a list of unfinished ones, which may be empty. */
void report_timeout(const struct launch *launch, const struct work_group *groups);
/* No failure: the parked cores have long done nothing but poll. */
void report_long_wait(const struct launch *launch, uint64_t seconds);

void report_misuse(const struct launch *launch, const struct work_group *group);
void report_trap(const struct launch *launch, const struct work_group *group,
                 const struct ir_op *op, struct lanes lanes);
void report_missed_shuffle(const struct launch *launch, const struct work_group *group);
void report_fault(const struct core *core, const struct fault *fault);

/* "named barrier 3", "the work-group barrier" */
const char *report_barrier(struct report *report, struct barrier_id id);
