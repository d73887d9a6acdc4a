/* The reports of launches that fail. Each report_ function is for the core that launch_fail has
 * chosen; the fail_ functions call that themselves. */
#pragma once

#include "device/progress/engine.h"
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

void report_fault(const struct launch *launch, struct running running, const struct fault *fault);

void fail_at_trap(struct launch *launch, const struct work_group *group, const struct ir_op *op,
                  struct lanes lanes);
/* The work-group's scheduler has refused a call: a misuse, a missed shuffle, or no memory. */
void fail_at_refusal(struct launch *launch, const struct work_group *group);

/* The op that a work-item is held up at, or else the one that it runs next. NULL if it is running
 * or has returned. */
const struct ir_op *op_of_item(const struct ir_module *module, const struct scheduler *scheduler,
                               uint32_t item);
/* The barrier that it waits on, as the user wrote it, or NULL. */
const struct barrier *barrier_of_item(const struct gateway *gateway, uint32_t item);

/* "named barrier 3", "the work-group barrier" */
const char *report_barrier(struct report *report, struct barrier_id id);
