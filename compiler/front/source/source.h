/* From OpenCL C or SPIR-V to a unit. */
#pragma once

#include "compiler/front/common/front.h"

struct bytes compile_source(struct front *front, struct bytes source,
                            const struct named_text *headers, size_t header_count);
struct bytes translate_spirv(struct front *front, struct bytes spirv,
                             const struct specialization *constants, size_t constant_count);
