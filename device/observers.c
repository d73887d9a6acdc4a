/* The list of all observers. */
#include "device/observers.h"

#include "device/check/check.h"
#include "device/check/coverage.h"
#include "device/check/search/trial.h"
#include "device/model/steps.h"
#include "device/model/timing.h"
#include "device/options/options.h"

/* clang-format off */
static const struct observer *const known[KNOWN_OBSERVERS + 1] = {
    &interleaver,      /* first, so that it drives in place of timing */
    &timing_observer,
    &steps_observer,
    &coverage_observer,
    &origins_observer, /* before the checkers, which use what it finds */
    &bounds_checker,   /* before those that leave out the accesses that it refuses */
    &undo_observer,    /* before those that write shadows */
    &race_checker,
    &weak_memory,      /* after the race checker, which it tells whose write was read */
    &footprint_observer,
    &async_copy_checker,
    &uninitialized_checker,
    &barrier_checker,
    &argument_checker,
    &reservation_checker,
    &number_checker,
};
/* clang-format on */

_Static_assert((int)KNOWN_OBSERVERS <= MAX_OBSERVERS, "the interpreter has a bit for each");

static void choose_for(const struct observer **list, const struct options *options)
{
    for (const struct observer *const *observer = known; *observer; observer++)
        if ((*observer)->is_wanted(options))
            *list++ = *observer;
}

void observers_choose(struct observers *observers, const struct options *options)
{
    choose_for(observers->all, options);

    struct options unchecked = *options;
    unchecked.check = unchecked.explore = 0;
    unchecked.replay = NULL;
    choose_for(observers->without_checkers, &unchecked);

    struct options trial = options_for_trials(options);
    choose_for(observers->in_trials, &trial);
}
