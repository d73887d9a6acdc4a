/* Which work-groups of a long launch the model runs, and how it scales what they took.
 *
 * A first try fills one core once. If all cores can be filled within the budget, a second runs
 * whole waves of consecutive work-groups, from several parts of the range. Else it runs that core
 * for longer, as it does if work-groups differ and few waves fit. One core, and any kernel whose
 * work-groups differ, gets them from all over the range.
 */
#pragma once

#include "device/base/request.h"

struct timing;

/* Of the instructions that each finished work-group has issued. */
struct spread {
    double count, sum, squares;
    uint64_t work;                   /* with those that are still running */
    uint64_t full_cycles, full_work; /* when the last one found room on a core */
};

/* Fills in the timing's sample for this try, and gives the number of cores to run. */
uint32_t sample_choose(struct timing *timing);

/* After a try. If that is the last, scales the timing's figures to the whole launch. */
void sample_judge(struct timing *timing);

/* Whether the model had better run all of a launch, by a guess at its length. */
bool launch_is_short(uint64_t work, uint32_t width);
