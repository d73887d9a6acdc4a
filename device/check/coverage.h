/* --coverage: how many work-items ran each line and took each arm of a branch, in lcov's format. */
#pragma once

#include "device/engines/observer.h"

extern const struct observer coverage_observer;

/* Adds the lines and branches of a variant with `notes_lines`, as not yet reached. */
void coverage_list(const struct options *options, const struct ir_module *module);
