/* Gives global and constant variables their memory and their initial values. */
#pragma once

#include "compiler/ir/ir.h"

struct placed_variables {
    const ir_variables *list;
    void **addresses;    /* by index; NULL for a local or private one */
    uint32_t *by_symbol; /* the indexes, sorted */
};

/* A variable that has the symbol of one in `shared`, which may be NULL, is that variable. */
struct placed_variables place_variables(struct arena *arena, const ir_variables *list,
                                        const struct placed_variables *shared);
