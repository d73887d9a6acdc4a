/* Samplers: how a kernel reads an image. */
#pragma once

#include "icd/runtime/base/object.h"

/* Each of the three properties once, and the closing zero. */
enum { SAMPLER_PROPERTY_LIMIT = 7 };

struct sampler {
    struct object object;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[SAMPLER_PROPERTY_LIMIT];
    size_t property_count;
};

/* The sampler as OpenCL C writes it: CLK_NORMALIZED_COORDS_TRUE is 1, the CLK_ADDRESS modes are
 * 0 to 8 in the API's order, and the CLK_FILTER modes are 0x10 and 0x20. */
static inline uint32_t sampler_bits(const struct sampler *sampler)
{
    return (sampler->normalized ? 1 : 0) | (sampler->addressing - CL_ADDRESS_NONE) << 1 |
           (sampler->filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
}
