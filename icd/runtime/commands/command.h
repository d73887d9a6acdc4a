/* A command: the work behind an event. Each kind embeds this at the start of a struct of its own.
 */
#pragma once

#include "icd/runtime/base/opencl.h"

struct command {
    /* Does the work, under no lock, on one of our threads or on a thread that waits for it.
     * Returns CL_COMPLETE, or the negative status for its event. */
    cl_int (*run)(struct command *command);
    /* Drops what the command holds and frees it. Called once, whether or not it ran. */
    void (*destroy)(struct command *command);
};
