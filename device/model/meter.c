/* Writes the meter's line, and leaves the cursor at its start for whatever is printed next. */
#include "device/model/meter.h"

#include "device/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY (1 * SECONDS)
#define DELAY (200 * MILLISECONDS)
#define ERASE "\033[K"

struct meter meter_start(const char *kernel, uint64_t groups)
{
    return (struct meter){kernel, groups,
                          .due = isatty(STDERR_FILENO) ? clock_now() + FIRST_DELAY : 0};
}

void meter_show(struct meter *meter, uint64_t finished_groups, uint64_t cycles)
{
    if (!meter->due || clock_now() < meter->due)
        return;
    fprintf(stderr,
            "heddle: %.20s: %" PRIu64 " of %" PRIu64 " work-groups, cycle %" PRIu64 ERASE "\r",
            meter->kernel, finished_groups, meter->groups, cycles);
    meter->due = clock_now() + DELAY;
    meter->is_shown = true;
}

void meter_stop(const struct meter *meter)
{
    if (meter->is_shown)
        fputs(ERASE, stderr);
}
