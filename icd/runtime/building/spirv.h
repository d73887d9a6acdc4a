/* The little that the driver reads of SPIR-V by itself. The compiler checks the rest. */
#pragma once

#include "compiler/base/arena.h"

/* NULL if the bytes are a header and whole instructions, else what is wrong with them. */
const char *spirv_fault(struct bytes module);

/* The bytes of a specialization constant of a sound module, or 0 if none has that ID. */
uint32_t spirv_constant_size(struct bytes module, uint32_t id);
