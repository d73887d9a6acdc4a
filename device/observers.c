/* The list of all observers. */
#include "device/observers.h"

#include "device/check/check.h"
#include "device/check/coverage.h"
#include "device/model/steps.h"
#include "device/model/timing.h"
#include "device/options/options.h"

/* clang-format off */
static const struct observer *const known[KNOWN_OBSERVERS + 1] = {
    &timing_observer,
    &steps_observer,
    &coverage_observer,
    &origins_observer, /* before the checkers, which use what it finds */
    &bounds_checker,   /* before those that leave out the accesses that it refuses */
    &race_checker,
    &footprint_observer,
    &async_copy_checker,
    &uninitialized_checker,
    &barrier_checker,
    &argument_checker,
    &number_checker,
};
/* clang-format on */

_Static_assert((int)KNOWN_OBSERVERS <= MAX_OBSERVERS, "the interpreter has a bit for each");

void observers_choose(struct observers *observers, const struct options *options)
{
    unsigned count = 0, others = 0;
    for (const struct observer *const *observer = known; *observer; observer++) {
        if (!(*observer)->is_wanted(options))
            continue;
        observers->all[count++] = *observer;
        if (!(*observer)->is_checker)
            observers->without_checkers[others++] = *observer;
    }
}
