/* Where the interpreter keeps each value. A slot is one 64-bit word for each lane, which holds the
 * value's bits, zero-extended. An observer that shadows values can use the same places. */
#pragma once

#include "compiler/ir/ir.h"

enum area {
    AREA_CONSTANT,  /* one for the launch, filled before it starts */
    AREA_TEMPORARY, /* one for each core: values that die before their block ends or can stall */
    AREA_KEPT,      /* one for each sub-group; an op writes only its active lanes */
    AREA_COUNT,
};

/* A load of several components has a slot for each, in a row. */
struct home {
    uint32_t area : 2;
    uint32_t word : 30; /* the slot's number times the width */
};

struct slots {
    struct home *homes;         /* by op id */
    uint64_t words[AREA_COUNT]; /* the size of each area */
    uint64_t *constants;
    uint32_t most_phis; /* of any block */
    uint64_t private_alignment, private_stride;
};

struct values {
    const struct home *homes;
    uint64_t *areas[AREA_COUNT];
};

/* By lane. */
static inline uint64_t *values_of(const struct values *values, const struct ir_op *op)
{
    struct home home = values->homes[op->id];
    return values->areas[home.area] + home.word;
}

/* NULL if memory runs out. `arena` needs no escape. */
const struct slots *assign_slots(struct arena *arena, const struct ir_module *module);
