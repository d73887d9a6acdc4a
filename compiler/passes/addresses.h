/* What the address analysis knows of each pointer, and of the values that go into one. */
#pragma once

#include "compiler/ir/ir.h"

/* How far offsets may move a pointer towards lower addresses. */
enum reversal { NEVER_BACK, A_LITTLE_BACK, BACK_BY_AN_INT, FAR_BACK };

/* What makes a value change from one trip of a loop to the next. */
enum change {
    BY_COUNTER = 1,      /* a phi to which each trip adds a small constant */
    BY_FAST_COUNTER = 2, /* or a large one */
    BY_BRANCH = 4,       /* a phi after a branch */
    BY_READ = 8,         /* a load, or another op with an effect */
    BY_OTHER_PHI = 16,
};

struct term {
    const struct ir_op *op;
    uint32_t scale;
};

/* A value as a constant plus multiples of other values. Only its low 32 bits are right, since it
 * ignores extensions and wrapping. Those tell how far apart two addresses in a small object are. */
struct sum {
    const struct term *terms; /* in the order of their ops */
    unsigned count;
    uint32_t constant;
};

struct address {
    struct sum sum;
    const struct ir_op *object; /* its parameter or variable; NULL if that may be one of several */
    bool is_known;              /* while the analysis runs */
    uint8_t before;  /* enum reversal, on its way from the object; of an index, as an offset */
    uint8_t after;   /* the same, on to an access */
    uint8_t changes; /* enum change, in its innermost loop */
};

struct vector_plan;

/* Whether the two differ only in their constants. */
bool have_same_terms(const struct sum *a, const struct sum *b);

/* A set of enum change. It is empty if the value is the same in every trip. */
unsigned changes_in(const struct vector_plan *plan, const struct ir_block *loop,
                    const struct ir_op *op);

/* Whether the op is a load in a loop, and reads the next element in each trip. */
bool reads_in_sequence(const struct vector_plan *plan, const struct ir_op *op);
