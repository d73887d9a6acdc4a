/* The screen: a first run of a long checked launch, in vector code and on all cores.
 *
 * It knows none of the checkers' rules and writes no report. It only tells a launch that is plainly
 * clean, in which every access is inside its object, reads what was written, and shares a cell with
 * another work-item only across a barrier or as one of many reads or atomics. At the first doubt
 * it stops and puts memory back, and the checkers get the launch. So reports never depend on it. */
#pragma once

#include "device/base/request.h"
#include "device/check/solitude.h"
#include "device/options/options.h"

struct launch;

/* What a device keeps for its screens. */
struct screens {
    struct solitude *solitude; /* which guards the rest */
    struct scratch_pages {
        char *start;
        size_t size;
    } copies; /* kept, since fresh pages cost more than the copy */
};

/* SCREENS_NOTHING if the options ask for what only the interpreter does. */
enum screening screening_for(const struct options *options);

/* A guess at the ops that a launch runs, over all its work-items. */
uint64_t work_of_launch(const struct ir_module *module, const struct range *range);

/* `launch` is set up for the checkers. Returns whether it has been run and was clean. */
bool screen_launch(struct screens *screens, const struct launch *launch,
                   void (*run)(void *context, struct launch *launch), void *context);
