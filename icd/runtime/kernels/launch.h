/* A launch as a command: a kernel's code, a range, and the arguments as they were at the time. */
#pragma once

#include "icd/runtime/commands/command.h"
#include "icd/runtime/kernels/kernel.h"

/* Takes over the holds of kernel_hold_arguments, unless it returns NULL for lack of memory. */
struct command *launch_create(const struct kernel *kernel, const struct kernel_code *code,
                              const struct range *range);
