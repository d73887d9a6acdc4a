/* Integers and addresses as a GPU's compiler sees them: a part that varies, plus a constant. Values
 * that differ only in the constant share a register, and an access takes the constant for free. */
#pragma once

#include "compiler/ir/ir.h"

struct form {
    uint64_t part; /* a hash of it, linear in its terms; 0 for a constant */
    int64_t constant;
    uint8_t zero_bits;   /* that the part is known to end with */
    uint8_t dimensions;  /* a bit for each in which the work-group's ID bears on the value */
    bool varies;         /* between lanes */
    bool only_addresses; /* all that it serves are accesses */
    uint32_t uses;
    const struct ir_op *user; /* the last */
};

/* By op id. */
struct form *find_forms(struct arena *arena, const struct ir_module *module);

/* Whether it only adds, scales or widens. */
bool is_linear(const struct form *forms, const struct ir_op *op);
