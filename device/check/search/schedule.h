/* A schedule: which work-items are held back where, and which accesses pass over newer writes.
 *
 * Lanes that are not held run by the scheduler's plain rule, one work-group after another. When
 * none of those can run, the earliest hold ends. So the usual schedule is the one with no holds,
 * and any other is a list of departures from it, each of which may be left out. */
#pragma once

#include "device/base/choices.h"
#include "device/engines/observer.h"

/* Some lanes that stand at a pause op. */
struct pause {
    const struct step *step; /* with all the lanes that do */
    const struct ir_op *op;  /* that it stands before, past any turn op */
    uint64_t lanes;          /* that may be held */
    uint64_t spinning;       /* their last lap of a loop changed nothing. They rest unless held. */
    uint64_t first_item;     /* as in struct point, of lane 0 */
    uint32_t number;
    const uint32_t *visits; /* by lane */
    uint64_t now;           /* when the last hold was due */
};

static inline struct point point_of_lane(const struct pause *pause, uint64_t lane)
{
    return (struct point){pause->first_item + lane, pause->number, pause->visits[lane]};
}

struct hold {
    uint64_t due, serial;
    struct work_group *group;
    struct lanes lanes;
    uint32_t first_record;
};

/* What makes a schedule's choices. Any function may be NULL. */
struct chooser {
    /* Returns the lanes to hold, and sets when each is due. Those due at once stay together. */
    uint64_t (*hold)(struct chooser *chooser, const struct pause *pause, uint64_t *due);
    /* Which hold ends, in place of the earliest; or `count`, to give the run up. */
    uint32_t (*release)(struct chooser *chooser, const struct hold *holds, uint32_t count);
    /* How many of the newest writes an access passes over. */
    uint32_t (*lag)(struct chooser *chooser, struct point at, uint32_t most);
    /* An update has left its word as it was, and released nothing. */
    void (*only_read)(struct chooser *chooser);
    /* No hold is left. `is_cut` if something that might have gone on has not. */
    void (*run_out)(struct chooser *chooser, bool is_cut);
};

/* A departure as it happened, for the story. */
struct record {
    struct departure departure;
    const struct ir_op *op;
    /* For a hold, the last to act before it ended; for a lag, who made the newest write. */
    const struct ir_op *other_op; /* may be NULL */
    uint64_t other_item;
    uint64_t value, newest; /* of a lag */
};

enum strength { AS_WRITTEN, ACQUIRES_AND_RELEASES, SEQUENTIAL };

/* What only a hang would take. Slow laps may use up a trial's time first, and then fewer do. */
struct patience {
    uint64_t laps, laps_when_late, idle_turns;
};

struct schedule {
    struct chooser *chooser;
    const uint8_t *strengths; /* by op id, for weak memory to try stronger orders; may be NULL */

    /* The rest is for trials. */
    struct search *search;

    uint64_t laps, turns, lags;
    bool is_cut;        /* by its deadline, or by the chooser */
    bool is_inexact;    /* a limit has kept some choice from being offered */
    bool meets_host;    /* it was ended before it signalled through memory that the host sees */
    bool is_unrecorded; /* it has too many departures */
};

extern const struct observer interleaver, weak_memory;

/* interleaver.c, for weak memory. `state` is the interleaver's for the launch. Unless it returns 0,
 * `record` is NULL or waits for the details. */
uint32_t choose_lag(void *state, const struct step *step, uint32_t most, struct record **record);

/* choosers.c */

struct listed_chooser {
    struct chooser chooser;
    const struct departure *departures; /* sorted by compare_departures */
    size_t count;
    bool was_refused; /* a lag was not allowed */
};

struct random_chooser {
    struct chooser chooser;
    struct choices choices;
    /* Each stands for a chance of one in so many. */
    uint64_t holds, holds_at_start, splits, lags;
    uint64_t spread; /* the orders of magnitude that the lengths of holds have */
};

struct listed_chooser listed_chooser(const struct departure *departures, size_t count);
struct random_chooser random_chooser(uint64_t seed, uint64_t items);

/* That of a launch whose results the program gets: the usual, a random or the replayed one. */
struct own_schedule {
    struct schedule schedule;
    struct listed_chooser listed;
    struct random_chooser random;
};

struct schedule *choose_own_schedule(struct own_schedule *own, const struct launch *launch);

/* Each launch of a process has other seeds. */
uint64_t seed_for(const struct launch *launch, uint64_t trial);
