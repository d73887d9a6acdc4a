/* The one platform, its one device, and the sub-devices that share it. */
#pragma once

#include "device/device.h"
#include "icd/runtime/base/object.h"

/* What a cl_device_id stands for: all of the device's compute units, or a sub-device's share. */
struct partition {
    struct object object;
    struct partition *parent; /* held; NULL for the whole device */
    uint32_t units;
    size_t property_count;
    cl_device_partition_property properties[]; /* that it was made with */
};

extern struct object the_platform;
extern struct partition the_device;
#define THE_PLATFORM ((cl_platform_id)(&the_platform))
#define THE_DEVICE ((cl_device_id)(&the_device))

/* The limits that the API enforces. Those of a launch are in struct device_limits. */
enum {
    MEMORY_ALIGNMENT = 128, /* of every allocation and sub-buffer: the size of a long16 */
    SVM_ALIGNMENT_LIMIT = 2 << 20,
    PARAMETER_BYTES_LIMIT = 4096,
    IMAGE_2D_LIMIT = 16384,
    IMAGE_3D_LIMIT = 2048,
    IMAGE_LAYER_LIMIT = 2048,
    IMAGE_BUFFER_LIMIT = 1 << 27,
    IMAGE_ARGUMENT_LIMIT = 128,
    SAMPLER_ARGUMENT_LIMIT = 32,
    CONSTANT_ARGUMENT_LIMIT = 64,
    CONSTANT_BYTES_LIMIT = 1 << 27,
    GLOBAL_VARIABLE_BYTES_LIMIT = 1 << 27,
    PIPE_PACKET_LIMIT = 1 << 16,
    DEVICE_QUEUE_USUAL_BYTES = 16 << 20,
    DEVICE_QUEUE_BYTES_LIMIT = 256 << 20,
};

#define QUEUE_MODES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* What stands behind THE_DEVICE. The first call reads the options. */
struct device *platform_device(void);
const struct options *platform_options(void);

uint32_t partition_units(const struct partition *partition);
/* The most host threads that one of its launches gets. */
uint32_t partition_cores(const struct partition *partition);

cl_device_type platform_device_type(void);
unsigned platform_clock_megahertz(void); /* 0 if the host does not say */
uint64_t platform_memory_bytes(void);
uint64_t platform_allocation_limit(void);
