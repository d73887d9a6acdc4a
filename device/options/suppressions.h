/* The file of --suppressions: entries that each name reports which are to be left out. */
#pragma once

#include "compiler/base/arena.h"

/* The last three speak of one place: a line of the report, or a call that leads to it. */
enum suppression_key {
    SUPPRESS_KIND,
    SUPPRESS_KERNEL,
    SUPPRESS_VARIABLE,
    SUPPRESS_SUMMARY,
    SUPPRESS_FILE,
    SUPPRESS_FUNCTION,
    SUPPRESS_SOURCE,
    SUPPRESSION_KEYS,
};

extern const char *const suppression_keys[SUPPRESSION_KEYS];

struct suppression {
    struct suppression *next;
    const char *patterns[SUPPRESSION_KEYS]; /* with shell wildcards; NULL matches anything */
};

struct options;

/* Sets `suppressed`, or else `error`. */
void suppressions_read(struct options *options);
