/* The GPU that the options ask Heddle to model. */
#pragma once

#include "device/options/options.h"

/* Works out `model` and `traced` from the other options. */
void model_read(struct options *options);

static inline bool core_is_described(const struct options *options)
{
    return options->core || options->settings.count;
}

static inline bool profile_is_wanted(const struct options *options)
{
    return options->profile || options->profile_json || options->profile_html;
}

static inline bool timing_is_wanted(const struct options *options)
{
    return options->timing || options->predict || options->trace || profile_is_wanted(options);
}

/* Whether --trace-groups names the work-group with this linear index. */
bool group_is_traced(const struct options *options, uint64_t index);
