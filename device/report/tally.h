/* What --explore and --replay have done, in all processes under a launcher, and the line that says
 * so at the end. */
#pragma once

#include "device/options/options.h"

struct tally {
    uint64_t schedules, cut_short; /* the latter did not end in their time */
    uint64_t explored, complete;   /* launches */
    uint64_t plain;                /* those that had nothing to interleave */
    uint64_t shared;               /* those that could not be run again, for others took part */
    uint64_t replayed;
};

/* Passes it on to the launcher, if there is one. */
void tally_add(const struct tally *more);

/* For a launcher. False if the launch to replay never came, which it reports. */
bool tally_finish(const struct options *options);

/* The same for a process that has no launcher, if it has made any launch. */
void tally_write(const struct options *options);
