/* Modelled commands run one after another. A copy takes a launch's cost, and its bytes. */
#include "icd/runtime/commands/device_clock.h"

#include "device/base/clock.h"
#include "icd/runtime/base/platform.h"

static _Atomic uint64_t modelled_clock = SECONDS;

uint64_t device_clock(void)
{
    return platform_options()->predict ? modelled_clock : clock_now();
}

uint64_t advance_device_clock(uint64_t time)
{
    return modelled_clock += time;
}

static bool moves_to_or_from_host(cl_command_type type)
{
    return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER ||
           type == CL_COMMAND_READ_BUFFER_RECT || type == CL_COMMAND_WRITE_BUFFER_RECT ||
           type == CL_COMMAND_READ_IMAGE || type == CL_COMMAND_WRITE_IMAGE;
}

uint64_t modelled_time_of(const struct command *command, cl_command_type type)
{
    const struct description *core = &platform_options()->model;
    if (command->kernel || !command->get_use)
        return command->modelled_time;
    uint64_t bytes = 0;
    struct use use;
    for (size_t i = 0; command->get_use(command, i, &use); i++)
        bytes += use.is_exact ? use.rows.bytes * rows_count(use.rows) : 0;
    /* A copy has two uses, and crosses the bus once. GB/s are bytes in a nanosecond. */
    uint64_t rate = moves_to_or_from_host(type) ? 2 * core->host_bandwidth : core->dram_bandwidth;
    return nanoseconds_of(core, core->launch_cycles) + (rate ? bytes / rate : 0);
}
