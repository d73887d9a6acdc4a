/* The interpreter's loads, stores and atomics. */
#pragma once

#include "device/engines/slots.h"

/* The 1, 2, 4 or 8 bytes at a kernel's address. */
uint64_t peek(uint64_t address, unsigned bytes);

/* Carries out an access for `lanes`, in lane order. Returns whether it was an atomic or volatile
 * write that altered memory which others can see. */
bool carry_out_access(const struct ir_op *op, const struct values *values, uint64_t lanes,
                      unsigned width);
