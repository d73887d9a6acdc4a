/* The one platform and its one device. */
#pragma once

#include "device/device.h"
#include "icd/runtime/base/object.h"

extern struct object the_platform, the_device;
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
};

#define QUEUE_MODES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

/* What stands behind THE_DEVICE. The first call reads the options. */
struct device *platform_device(void);
const struct options *platform_options(void);

cl_device_type platform_device_type(void);
unsigned platform_clock_megahertz(void); /* 0 if the host does not say */
uint64_t platform_memory_bytes(void);
uint64_t platform_allocation_limit(void);
