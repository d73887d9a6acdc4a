/* A value's undefined bits are those that depend on something that was never written. This says how
 * ops pass them on. It is exact for the ops that move or mask bits, so that a partly written word,
 * vector or union may be used for the part that was written. */
#pragma once

#include "compiler/ir/ir.h"

/* For an op whose result in a lane follows from up to three operands in that lane, given their
 * values and their undefined bits. */
uint64_t undefined_bits_of_result(const struct ir_op *op, const uint64_t values[3],
                                  const uint64_t undefined[3]);

/* The active lanes whose first operand a lane's result depends on, for a reduction or a scan. */
uint64_t lanes_combined(const struct ir_op *op, uint64_t active, unsigned lane);
