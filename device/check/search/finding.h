/* A fault that a trial has shown, with the schedule that shows it. */
#pragma once

#include "device/check/search/trial.h"

struct found_fault {
    struct report report;
    bool has_seed; /* of the random schedule that first showed it */
    uint64_t seed;
    struct record *records; /* the holds in the order of their ends, then the lags; may be NULL */
    uint32_t count;
};

static inline bool needs_weak_memory(const struct found_fault *found)
{
    return found->count && found->records[found->count - 1].departure.lag;
}

/* Takes the report and the records over from the last trial. */
void take_finding(struct search *search, struct found_fault *found, struct report *report,
                  const struct schedule *schedule);

/* Leaves out departures, until `end` or until each that is left is needed. */
void shrink(struct search *search, struct found_fault *found, uint64_t end);

/* Runs the finding's schedule. True if `strengths`, as in struct schedule, forbid one of its lags.
 */
bool is_ruled_out_by(struct search *search, const struct found_fault *found,
                     const uint8_t *strengths);

/* story.c: adds notes that tell what matters in the schedule, and how to repeat it. */
void tell_story(struct search *search, struct found_fault *found, uint64_t end);
