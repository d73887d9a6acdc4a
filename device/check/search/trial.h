/* A search runs one launch again and again. Each run is a trial: it starts from the same memory,
 * prints nothing, and its reports are kept back. */
#pragma once

#include "device/check/search/schedule.h"
#include "device/check/search/undo.h"
#include "device/check/solitude.h"
#include "device/report/report.h"

#include <string.h>

enum { MOST_FINDINGS = 32 };

/* How the device runs a launch. */
struct trial_runner {
    enum launch_result (*run)(void *context, struct launch *launch);
    void *context;
    struct solitude *solitude;
    const struct observer *const *observers;
};

struct search {
    struct report_taker taker;
    const struct trial_runner *runner;
    struct launch launch;   /* as it is before it runs */
    struct options options; /* of that */
    struct arena arena;
    struct undo undo;
    struct patience patience;
    uint64_t deadline; /* of a trial */

    /* Of the last trial. A report of a failure has a site here, as a checker's has. */
    struct report reports[MOST_FINDINGS];
    unsigned report_count;
    LIST(struct record) records;

    /* Deadlocks that share a line are taken for one. By line id, the site of the first. */
    uint64_t *deadlock_sites;
};

extern const struct observer undo_observer;

/* Without what only watches, or writes files. */
struct options options_for_trials(const struct options *options);

/* The search must not move afterwards. */
void search_begin(struct search *search, const struct launch *launch,
                  const struct trial_runner *runner);
void search_end(struct search *search);

/* Runs it, and leaves memory as it ended. `schedule` needs only its chooser. The arena must have an
 * escape. */
enum launch_result run_trial(struct search *search, struct schedule *schedule);

/* Of the last trial; NULL if it made none at that site. */
struct report *report_at_site(struct search *search, uint64_t site);

/* These do nothing, and give NULL or 0, unless the schedule is a trial's and has room. */
struct record *add_record(struct schedule *schedule, struct record record);
struct record *find_record(const struct schedule *schedule, uint32_t index);
uint32_t count_of_records(const struct schedule *schedule);

static inline bool is_hang(const struct report *report)
{
    return !strcmp(report->kind, "deadlock") || !strcmp(report->kind, "timeout");
}
