/* The list of all observers. */
#include "device/engines/observer.h"

#include "device/check/check.h"
#include "device/model/steps.h"
#include "device/model/timing.h"
#include "device/options/options.h"

#include <pthread.h>

/* clang-format off */
static const struct observer *const observers[MAX_OBSERVERS + 1] = {
    &timing_observer,  /* first: see launch_is_timed */
    &steps_observer,
    &origins_observer, /* before the checkers, which use what it finds */
    &bounds_checker,   /* before those that leave out the accesses that it refuses */
    &race_checker,
    &async_copy_checker,
    &uninitialized_checker,
    &barrier_checker,
};
/* clang-format on */

static const struct observer *wanted[MAX_OBSERVERS + 1], *without_checkers[MAX_OBSERVERS + 1];

static void find_wanted(void)
{
    unsigned count = 0;
    for (const struct observer *const *observer = observers; *observer; observer++)
        if ((*observer)->is_wanted())
            wanted[count++] = *observer;
    count = 0;
    for (const struct observer *const *observer = wanted; *observer; observer++)
        if (!(*observer)->is_checker)
            without_checkers[count++] = *observer;
}

const struct observer *const *wanted_observers(const char *kernel)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_wanted);
    return kernel_is_checked(kernel) ? wanted : without_checkers;
}

void *state_of_observer(const struct observed_launch *launch, const struct observer *observer)
{
    const struct observer *const *list = wanted_observers(launch->module->signature.name);
    for (unsigned i = 0; list[i]; i++)
        if (list[i] == observer)
            return launch->states[i];
    return NULL;
}
