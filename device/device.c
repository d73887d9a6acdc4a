/* What the device offers, as the options and the host decide it. */
#include "device/engines/observer.h"
#include "device/options/host.h"
#include "device/options/model.h"

#include <pthread.h>

enum { USUAL_WIDTH = 32 };

static struct device_limits limits = {
    .group_size = IR_MAX_GROUP,
    .private_bytes = 16 << 20,
    .print_bytes = 4 << 20,
};

static void find_limits(void)
{
    const struct description *core = modelled_core();
    limits.cores = options()->threads ? (uint32_t)options()->threads : host_cpus("");
    limits.compute_units = core_is_described() || timing_is_wanted() ? core->cores : limits.cores;
    limits.width = core->sub_group_size;
    limits.usual_width = limits.width ? limits.width : USUAL_WIDTH;
    limits.named_barriers = core->named_barriers;
    limits.cache_line_bytes = core->cache_line;
    limits.local_bytes = core->local_memory;
    uint32_t resident_items = core->engines * core->sub_groups_per_engine * limits.usual_width;
    if (core_is_described() && resident_items < limits.group_size)
        limits.group_size = resident_items;
}

const struct device_limits *device_limits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_limits);
    return &limits;
}

void device_choose_variant(const char *kernel, struct variant *variant)
{
    const struct observer *const *observers = wanted_observers(kernel);
    variant->width = device_limits()->width;
    variant->instruction_set = options()->instruction_set;
    variant->skipped_passes = options()->skip_passes;
    variant->interruptible = options()->timeout > 0;
    variant->vector = options()->engine == ENGINE_VECTOR && !*observers &&
                      options()->scheduler == POLICY_SWITCHING;
    variant->faithful = false;
    for (; *observers; observers++)
        variant->faithful |= (*observers)->is_checker;
}
