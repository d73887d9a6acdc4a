/* Chooses samples, and judges them. */
#include "device/model/sample.h"

#include "device/base/choices.h"
#include "device/model/timing.h"

#include <math.h>

/* In instructions, of which the model runs several million in a second. */
enum {
    BUDGET = 2 << 20,
    IRREGULAR_BUDGET = 4 * BUDGET,
    MOST_STRETCHES = 4,
    WAVES_OF_A_STRETCH = 4
};
enum { FEWEST_GROUPS = 3 };
#define REGULAR_SPREAD 0.1

static uint64_t groups_of(const struct timing *timing)
{
    const uint64_t *counts = timing->launch->request->range.group_count;
    return counts[0] * counts[1] * counts[2];
}

static uint64_t over(uint64_t count, uint64_t each)
{
    return (count + each - 1) / each;
}

bool launch_is_short(uint64_t work, uint32_t width)
{
    return work / width < BUDGET / 4;
}

/* Each stretch lies at some place in its own part of the range. */
uint32_t sample_choose(struct timing *timing)
{
    struct sample *sample = timing->launch->request->sample;
    uint64_t all = groups_of(timing), cores = timing->description->cores,
             of_a_core = over(all, cores);
    uint64_t wave = timing->groups_per_core * cores, count = sample->affordable, stretch = 1;
    if (count >= (sample->is_irregular ? WAVES_OF_A_STRETCH : 1) * wave) {
        uint64_t waves = count / wave, stretches = waves / WAVES_OF_A_STRETCH ?: 1;
        stretches = stretches < MOST_STRETCHES ? stretches : MOST_STRETCHES;
        stretch = sample->is_irregular ? 1 : waves / stretches * wave;
        count = waves / stretches * stretches * wave;
    } else {
        cores = 1;
        count = count > FEWEST_GROUPS ? count : FEWEST_GROUPS;
        count = (count / timing->groups_per_core ?: 1) * timing->groups_per_core;
        uint64_t most = sample->is_irregular ? all : of_a_core;
        count = count < most ? count : most;
    }
    uint64_t *groups = ARENA_NEW(timing->launch->arena, uint64_t, count),
             part = all / (count / stretch);
    struct choices choices = {0};
    for (uint64_t i = 0; i < count; i++)
        groups[i] = i % stretch ? groups[i - 1] + 1
                                : i / stretch * part + choose(&choices, part - stretch + 1);
    sample->groups = groups;
    sample->count = count;
    return cores;
}

static void scale(uint64_t *count, double factor)
{
    *count = (uint64_t)((double)*count * factor + 0.5);
}

/* A launch lasts as long as its busiest core. Work-groups that differ leave the cores partly empty
 * at its end, which happens once however long it is. */
static void scale_to_launch(struct timing *timing, uint64_t count)
{
    uint64_t all = groups_of(timing), cores = timing->description->cores;
    double factor = (double)all / (double)count;
    const struct spread *spread = &timing->spread;
    uint64_t tail = 0;
    if (timing->launch->request->sample->is_irregular && spread->full_work > spread->work / 4) {
        uint64_t steady = spread->full_cycles;
        scale(&steady, ratio(spread->work, spread->full_work));
        tail = later(timing->cycles, steady) - steady;
    }
    timing->cycles -= tail;
    scale(&timing->cycles, (double)over(all, cores) * timing->modelled_cores / (double)count);
    timing->cycles += tail;
    for (uint32_t line = 0; line <= timing->launch->module->lines.count; line++) {
#define SCALE(name) scale(&timing->lines[line].name, factor);
        EACH_COUNTER(SCALE)
#undef SCALE
        for (unsigned cause = 0; cause < STALL_CAUSES; cause++)
            scale(&timing->lines[line].stalls[cause], factor);
    }
    for (uint32_t i = 0; i < FIRST_NAMED_PLACE + timing->description->named_barriers; i++) {
        scale(&timing->barriers[i].releases, factor);
        scale(&timing->barriers[i].stalls, factor);
    }
    timing->groups = all;
}

void sample_judge(struct timing *timing)
{
    struct sample *sample = timing->launch->request->sample;
    const struct spread *spread = &timing->spread;
    double mean = spread->sum / spread->count + 1, all = (double)groups_of(timing);
    double deviation = sqrt(fabs(spread->squares / spread->count - (mean - 1) * (mean - 1))) / mean;
    sample->is_irregular |= deviation > REGULAR_SPREAD;
    double affordable = (sample->is_irregular ? IRREGULAR_BUDGET : BUDGET) / mean;
    bool is_last = ++sample->tries == 3 || affordable < 2 * spread->count;
    sample->affordable = (uint64_t)affordable;
    sample->verdict = affordable >= all ? SAMPLE_IS_NEEDLESS
                      : is_last         ? SAMPLE_IS_ENOUGH
                                        : SAMPLE_IS_TOO_SMALL;
    /* One core has no more work-groups than these. */
    if (sample->verdict == SAMPLE_IS_TOO_SMALL &&
        sample->count == over(groups_of(timing), timing->description->cores) &&
        sample->affordable < (uint64_t)timing->groups_per_core * timing->description->cores)
        sample->verdict = SAMPLE_IS_ENOUGH;
    if (sample->verdict != SAMPLE_IS_ENOUGH)
        return;
    timing->sampled_groups = sample->count;
    timing->doubt = 2 * deviation / sqrt(spread->count);
    scale_to_launch(timing, sample->count);
}
