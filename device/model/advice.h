/* What a kernel's profile says about its time: what bounds it, and which lines to change. */
#pragma once

#include "device/model/profile.h"

struct bound {
    const char *name; /* "DRAM bandwidth" */
    double share;     /* of the cycles in which it was busy */
};

enum { BOUND_COUNT = 8, MOST_ADVICE = 3 };

struct advice {
    const struct line_profile *line;
    double share; /* of the kernel's stalls */
    char text[160];
};

struct verdict {
    struct bound uses[BOUND_COUNT]; /* the busiest first */
    char bound[160];
    struct advice advice[MOST_ADVICE];
    unsigned advice_count;
};

struct verdict judge_kernel(const struct kernel_profile *kernel);

/* "registers", "local memory", "sub-groups" or "work-groups" */
const char *limit_name(enum occupancy_limit limit);
