/* The debugger, as the device sees it: it decides how a launch runs, and may run it again. */
#pragma once

#include "device/progress/launch.h"

/* How the device runs a launch that is set up. */
struct launch_runner {
    bool (*screen)(void *context, struct launch *launch); /* true if it has run, and was clean */
    enum launch_result (*run)(void *context, struct launch *launch);
    void *context;
};

/* For --debug and --print. */
enum launch_result debug_launch(struct launch *launch, const struct launch_runner *runner);

/* For the checkers: runs it, and finds the values for its reports of traps, overruns and hangs. */
enum launch_result run_with_second_look(struct launch *launch, const struct launch_runner *runner);
