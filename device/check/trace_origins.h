/* What can be known of the origins of a kernel's pointers before it runs. */
#pragma once

#include "device/check/check.h"

/* Sets the check's `origins`. */
void trace_origins(struct check *check);

/* By op id, whether its origin has to be followed at run time. For a store it says that the origins
 * of its values must be remembered. */
const bool *ops_to_follow(const struct check *check);

/* The origin of a sum, a difference or a masked value, from those of its operands. */
static inline uint32_t combine_origins(enum ir_opcode code, uint32_t left, uint32_t right)
{
    if (right == ORIGIN_NONE)
        return left;
    if (code == IR_SUB)
        return left == right && left != ORIGIN_SEVERAL ? ORIGIN_NONE : ORIGIN_SEVERAL;
    return left == ORIGIN_NONE ? right : ORIGIN_SEVERAL;
}

static inline bool may_be_address(enum ir_type type)
{
    return type == IR_PTR || type == IR_I64;
}
