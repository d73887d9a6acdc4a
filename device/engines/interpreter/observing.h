/* Starts and ends the observers of an interpreted launch, and of each of its work-groups. */
#pragma once

#include "device/engines/observer.h"

/* A bit for each place in a launch's list of observers. */
typedef uint16_t observer_set;

/* The observers that have a state for a launch, or for one of its work-groups. */
struct watchers {
    const struct observer *const *observers;
    observer_set present;
    void *states[MAX_OBSERVERS];
};

/* The interpreter's state for a launch. A work-group's is its watchers, or NULL if it has none. */
struct interpretation {
    struct arena arena;
    jmp_buf out_of_memory; /* the arena's escape */
    const struct slots *slots;
    struct watchers watchers;
    observer_set (*hooked)[HOOK_COUNT]; /* by op id: those who want each hook */
};

/* These two return false if memory runs out. */
bool begin_observing(struct launch *launch);
bool begin_watching(const struct launch *launch, struct work_group *group);

/* Runs a core's work-groups, or has the observer that drives the launch run them. */
void serve_observed(struct residency *residency, void (*run_groups)(struct residency *residency));

void end_watching(const struct launch *launch, struct work_group *group);
enum launch_result end_observing(const struct launch *launch);
