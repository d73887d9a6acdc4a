/* What a cached unit depends on besides its key: the files that its source included. */
#pragma once

#include "compiler/compiler.h"

#include <time.h>

/* False if the text may ask the preprocessor for the time or whether a file exists, or may embed a
 * file, of which clang does not say where it looked. */
bool text_is_repeatable(struct bytes text);

/* Read this before compiling. */
struct timespec includes_clock(void);

/* Lists the job's files with their contents' digests, and the places where a new file would hide
 * one of them. Fails if the unit must not be cached, as when a file has changed since `start`. */
bool record_includes(const struct build_job *job, struct timespec start, struct bytes *record);

bool includes_are_unchanged(struct bytes record);
