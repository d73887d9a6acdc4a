/* What the device offers, as the options and the host decide it. */
#pragma once

#include <stdint.h>

/* The device reports these, and enforces them. */
struct device_limits {
    uint32_t cores; /* host threads */
    uint32_t compute_units;
    uint32_t group_size;
    uint32_t width;       /* the sub-group size that the user fixed, or 0 */
    uint32_t usual_width; /* of a kernel that could tell, unless it requires another */
    uint32_t named_barriers;
    uint32_t cache_line_bytes;
    uint64_t local_bytes;   /* for a work-group */
    uint64_t private_bytes; /* for a work-item */
    uint64_t print_bytes;   /* for a launch */
};

struct options;
struct device_limits find_limits(const struct options *options);
