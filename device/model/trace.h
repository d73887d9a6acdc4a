/* The trace: timing's story of the chosen work-groups, in the JSON form of Chrome's trace events.
 *
 * A work-group is a process and a sub-group is a thread. A cycle is written as a microsecond, and
 * each launch starts where the last one ended. */
#pragma once

#include "device/model/timing.h"

/* These return NULL for what is not to be traced, or cannot be. */
struct trace_launch *trace_begin_launch(const struct observed_launch *launch);
struct trace_group *trace_begin_group(struct trace_launch *launch, const struct group_place *place);

void trace_name_tracks(struct trace_group *group, uint32_t core);

void trace_wait(const struct trace_group *group, uint32_t sub_group, const struct trip *trip,
                uint64_t end);
/* The lanes run from the cycle `start`. Before it, their sub-group had nothing to run while it
 * waited for `trip`, which may be NULL. */
void trace_entry(struct trace_group *group, uint32_t sub_group, uint64_t lanes,
                 const struct trip *trip, uint64_t idle_since, uint64_t start);
/* The running entry has issued an instruction, which takes up its engine until `end`. */
void trace_issue(struct trace_group *group, uint32_t sub_group, uint32_t line, uint64_t end);

void trace_end_group(struct trace_group *group);
void trace_end_launch(struct trace_launch *launch, uint64_t cycles);
