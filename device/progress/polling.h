/* Telling that work-items only poll: they read the same places again and again, and find them
 * unchanged. A long finite loop can look the same, so this is judged over a bounded run. */
#pragma once

#include "device/progress/residency.h"

/* Runs `count` suspended work-groups of a list for such a run, or until they do something else.
 * Sets `is_working` if a loop that polls also writes results. */
bool only_poll(struct residency *residency, struct work_group *groups, uint64_t count,
               bool *is_working);

/* The core's count of turn ops at which it should look again. */
uint64_t next_look_for_polling(const struct residency *residency);

/* Nothing else could run, so the first of the work-group's waiting lanes go on without the rest. */
void give_up_waiting(struct launch *launch, struct scheduler *scheduler);

/* Where that has happened in a launch, as it does to each holder of a lock that votes, lanes at the
 * same op no longer outwait the same loop. With nothing ready, this frees them. False if none. */
#define ANY_SUB_GROUP UINT32_MAX
bool go_without_spinners(const struct launch *launch, struct scheduler *scheduler,
                         uint32_t sub_group);
