/* Sees to it that a --check-kernel which matches no launch is an error, since its user would
 * otherwise take silence for a clean run. The launcher judges for all the processes under it. */
#pragma once

#include "device/options/options.h"

/* For each launch, checked or not. */
void filter_note_launch(const struct options *options, const char *kernel);

/* For the launcher: a process under it has launched a kernel that this pattern matches. */
void filter_note_match(const struct options *options, const char *pattern);
/* Reports each pattern that has matched nothing. Returns whether there is none. */
bool filter_finish(const struct options *options);
