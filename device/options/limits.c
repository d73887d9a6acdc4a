/* Works the limits out from the options, the core description and the host. */
#include "device/options/limits.h"

#include "compiler/ir/ir.h"
#include "device/options/host.h"
#include "device/options/model.h"

enum { USUAL_WIDTH = 32 };

struct device_limits find_limits(const struct options *options)
{
    const struct description *core = &options->model;
    uint32_t threads = options->threads ? (uint32_t)options->threads : host_cpus("");
    struct device_limits limits = {
        .cores = threads < MOST_THREADS ? threads : MOST_THREADS,
        .group_size = IR_MAX_GROUP,
        .width = core->sub_group_size,
        .usual_width = core->sub_group_size ? core->sub_group_size : USUAL_WIDTH,
        .named_barriers = core->named_barriers,
        .cache_line_bytes = core->cache_line,
        .local_bytes = core->group_local_memory && core->group_local_memory < core->local_memory
                           ? core->group_local_memory
                           : core->local_memory,
        .private_bytes = 16 << 20,
        .print_bytes = 4 << 20,
    };
    limits.compute_units =
        core_is_described(options) || timing_is_wanted(options) ? core->cores : limits.cores;
    uint32_t resident_items = core->engines * core->sub_groups_per_engine * limits.usual_width;
    if (core_is_described(options) && resident_items < limits.group_size)
        limits.group_size = resident_items;
    return limits;
}
