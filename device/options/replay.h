/* A schedule as --replay takes it: the usual one, with a list of departures from it.
 *
 *     KERNEL:LAUNCH:DEPARTURE,...     or, for a random schedule,     KERNEL:LAUNCH:rSEED
 *
 *     hITEM.PAUSE.VISIT        hold the work-item back there. ITEM may be a run, such as 0-31.
 *     sITEM.PAUSE.VISIT.LAG    its access there passes over so many writes
 *
 * Holds end in the order of the list, and together where a `+` stands for the comma. */
#pragma once

#include "compiler/base/arena.h"

#include <stdbool.h>
#include <stdio.h>

/* The time that a work-item comes to a pause op for the nth time. It means the same in any
 * schedule, so each departure stands by itself. */
struct point {
    uint64_t item; /* its work-group's index times a whole one's size, plus its linear local ID */
    uint32_t pause, visit;
};

struct departure {
    struct point at;
    uint32_t lag;  /* 0 for a hold */
    uint32_t rank; /* of a hold: the lowest ends first */
};

struct replay {
    const char *kernel;
    uint64_t launch;
    bool is_random;
    uint64_t seed;
    struct departure *departures;
    size_t count;
};

/* False if the text is wrong, or memory runs out. It sorts the departures by compare_departures. */
bool replay_parse(struct arena *arena, const char *text, struct replay *replay);

/* The holds must be in the order of their ranks. */
void replay_print(FILE *out, const struct replay *replay);

/* By point, and holds first. For qsort and bsearch. */
int compare_departures(const void *left, const void *right);

/* How many holds from `first` on are alike but for their consecutive work-items; at least 1. */
size_t run_of_holds(const struct departure *first, size_t count);
