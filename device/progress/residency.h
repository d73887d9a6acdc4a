/* Residency: the work-groups that one core has started and not finished, and when it starts more.
 *
 * A driver runs them: a host thread one after another, the timing model side by side. When each has
 * given up its turns, a rotation is over, and this state machine says what follows:
 *
 *     one has finished, or it is too early  ->  go on
 *     they have waited for an interval      ->  start as many again; the interval grows by half
 *     no more can start                     ->  look for a deadlock, and go on
 *
 * So a work-group that waits for a later one gets it in the end, at little cost to those that only
 * look as if they waited. */
#pragma once

#include "device/progress/deadlock.h"
#include "device/progress/engine.h"

struct residency {
    struct launch *launch;
    uint32_t core;     /* its number in the launch */
    void *engine_core; /* the engine's state */
    struct turns turns;
    struct chunk chunk;

    struct work_group *groups, **groups_end;
    uint64_t count;
    struct work_group *spares; /* the first is where new work-groups start; it outlasts a launch */

    uint64_t rotations, interval, first_interval;
    uint64_t old_progress; /* when the rotation began */
    bool has_retired;      /* a work-group, in this rotation */
    struct suspicion suspicion;

    /* Of a driver that runs work-groups side by side: hands every entry back to its scheduler. */
    void (*set_all_aside)(void *driver);
    void *driver;
};

/* The first keeps `spares` and `engine_core`. The second ends all work-groups. */
void residency_enter(struct residency *residency, struct launch *launch, uint32_t core);
void residency_leave(struct residency *residency);

bool residency_can_start(const struct residency *residency);

/* Starts work-groups, and returns the first that needs its scheduler; NULL if none of a chunk does.
 * Before the next call it must be kept or retired. */
struct work_group *residency_start(struct residency *residency);
void residency_keep(struct residency *residency, struct work_group *group);

/* `link` points at the work-group in the list, or is `&residency->spares` for one that was not
 * kept. */
void residency_retire(struct residency *residency, struct work_group **link);

/* Returns how many more work-groups to keep. */
uint64_t residency_end_rotation(struct residency *residency);

/* Runs ready entries until there is none, and sets the work-group's state. If the launch is
 * interrupted, the work-group is left as it stands, for a report. */
void residency_run_round(struct residency *residency, struct work_group *group);

/* The same for one that is resting, whichever core's it is. */
void residency_resume(struct residency *residency, struct work_group *group);

/* For a driver that has found nothing ready: sets the state, and reports a deadlock. */
void residency_end_round(struct residency *residency, struct work_group *group);
