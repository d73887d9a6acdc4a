/* Works out, for each work-item of a work-group, the integers that follow from its local ID. */
#pragma once

#include "compiler/passes/plan.h"

struct by_item {
    const struct vector_plan *plan; /* with a known local size, and its work-items in plain order */
    const uint64_t **known;         /* by op */
    uint32_t budget;                /* of ops, which bounds time and memory */
};

struct by_item by_item_of(const struct vector_plan *plan);

/* By linear local ID, zero-extended. NULL if the value depends on anything else. */
const uint64_t *values_by_item(struct by_item *values, const struct ir_op *op);
