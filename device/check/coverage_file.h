/* The counts of a process, and the file that all processes append them to. lcov's tools add up the
 * records of one source file. */
#pragma once

#include "compiler/ir/ir.h"

struct options;

/* A line, or an arm of a branch on it. */
struct covered {
    const struct ir_line *line;
    uint32_t branch, arm; /* `branch` is 0 for the line, else 1 + its number in its function */
    uint64_t count;
};

/* The lines are the module's. False if memory runs out. */
bool coverage_add(const struct options *options, const struct ir_module *module,
                  const struct covered *items, size_t count);
