/* The order of a launch's first sequential accesses, as a graph that must have no cycle.
 *
 * Views take that order to be the one in which the accesses run. It may differ where a relaxed read
 * has put one after another without making it happen after: then an access may pass over a
 * sequential write, if nothing puts it after that. The graph knows no fences. */
#pragma once

#include "device/check/search/views.h"

/* Views know of each access as of a word with its number, so the words' own numbers start here. */
enum { SEQUENCED_ACCESSES = 64 };

struct sequenced {
    uint32_t word, time; /* of the write that it stands after */
    bool writes;
    uint64_t earlier; /* a bit for each access that must come before it */
};

struct sequence {
    struct sequenced accesses[SEQUENCED_ACCESSES];
    uint32_t count;
};

/* Whether a kernel mixes sequential accesses with weaker ones, and has no sequential fence. */
bool needs_sequence(const struct views *views);

/* Sets its `earlier`. False if it would have to come before one of those too. */
bool sequence_allows(const struct sequence *sequence, const view known, struct sequenced *access);

/* `time` is that of its own write, if it has made one. */
void sequence_add(struct sequence *sequence, struct sequenced access, uint32_t time);
