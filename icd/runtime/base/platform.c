/* Sets the device up, and finds what the API says of it. */
#include "icd/runtime/base/platform.h"

#include "device/options/host.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct object the_platform = {.dispatch = &dispatch_table, .kind = OBJECT_PLATFORM};
struct partition the_device = {
    .object = {.dispatch = &dispatch_table, .kind = OBJECT_DEVICE, .references = 1, .holds = 1}};

static struct device device;

static void start_afresh(void)
{
    device_start_afresh(&device);
}

static void read_options(void)
{
    device_read_options(&device);
}

const struct options *platform_options(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_options);
    return &device.options;
}

static void set_device_up(void)
{
    platform_options();
    device_init(&device);
    pthread_atfork(NULL, NULL, start_afresh);
}

struct device *platform_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_device_up);
    return &device;
}

uint32_t partition_units(const struct partition *partition)
{
    return partition->parent ? partition->units : platform_device()->limits.compute_units;
}

uint32_t partition_cores(const struct partition *partition)
{
    const struct device_limits *limits = &platform_device()->limits;
    if (!partition->parent)
        return limits->cores;
    return (uint64_t)limits->cores * partition->units / limits->compute_units ?: 1;
}

cl_device_type platform_device_type(void)
{
    return platform_options()->device_type == DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU
                                                              : CL_DEVICE_TYPE_GPU;
}

unsigned platform_clock_megahertz(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return 0;
    unsigned megahertz = 0;
    for (char line[256]; !megahertz && fgets(line, sizeof(line), file);) {
        const char *colon = strchr(line, ':');
        if (colon && !strncmp(line, "cpu MHz", strlen("cpu MHz")))
            megahertz = strtoul(colon + 1, NULL, 10);
    }
    fclose(file);
    return megahertz;
}

uint64_t platform_memory_bytes(void)
{
    static _Atomic uint64_t bytes; /* each new buffer asks */
    if (!bytes)
        bytes = host_memory_bytes("");
    uint64_t wanted = platform_options()->global_memory << 20;
    return wanted && wanted < bytes ? wanted : bytes;
}

uint64_t platform_allocation_limit(void)
{
    return platform_memory_bytes() / 2 / MEMORY_ALIGNMENT * MEMORY_ALIGNMENT;
}
