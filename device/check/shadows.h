/* The undefined bits of a sub-group's values. Nearly all have none, so each has a mask of the lanes
 * that do, and only those lanes have details. */
#pragma once

#include "device/check/check.h"

struct undefined_bits {
    uint64_t bits;
    /* Where it began: at a load from `object`, at a shuffle from the absent lane `offset`, or
     * else at an unwritten variable. */
    const struct ir_op *source;
    const struct checked_object *object;
    uint64_t offset;
};

struct shadow {
    uint64_t lanes;
    struct undefined_bits *by_lane; /* NULL until it is first needed */
};

/* Where a launch keeps shadows. They take the places of the interpreter's slots. */
struct shadow_plan {
    struct check *check;
    uint32_t *places; /* by op id; 0, which never has undefined bits, if the op cannot have any */
    uint32_t count;   /* for a sub-group */
    struct shadow *saved; /* while phis take their values */
};

/* Whether an access may reach bits that were never written. */
bool may_reach_unwritten(const struct check *check, const struct ir_op *access);

void plan_shadows(struct shadow_plan *plan, struct check *check);

/* One sub-group's. */
struct shadows {
    const struct shadow_plan *plan;
    struct shadow *items;
};

static inline struct shadow *shadow_of(struct shadows shadows, const struct ir_op *op)
{
    return &shadows.items[shadows.plan->places[op->id]];
}

/* Does nothing if no bit is undefined. */
void add_undefined_bits(const struct shadow_plan *plan, struct shadow *shadow, unsigned lane,
                        struct undefined_bits undefined);

/* For a step that is no access, after it has run. */
void pass_undefined_bits(struct shadows shadows, const struct step *step);
void pass_undefined_bits_to_phis(struct shadows shadows, uint64_t lanes, const struct ir_block *to,
                                 unsigned edge);
