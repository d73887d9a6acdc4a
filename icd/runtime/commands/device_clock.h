/* The clock of profiling times. It is the host's, but under --predict it moves only by what each
 * command would take on the modelled GPU. */
#pragma once

#include "icd/runtime/commands/command.h"

/* All in nanoseconds. */
uint64_t device_clock(void);
/* Returns the time afterwards. */
uint64_t advance_device_clock(uint64_t time);

/* Of a command that has run. */
uint64_t modelled_time_of(const struct command *command, cl_command_type type);
