/* The names and types of a debug variant, linked to one another. */
#pragma once

#include "compiler/ir/ir.h"

/* As struct ir_declaration. */
struct symbol {
    enum ir_declaration_kind kind;
    const char *name;
    uint64_t size, number;
    const struct symbol *type, *parent;
    const struct symbol *first, *next; /* those that it is the parent of, in order */
    uint32_t line;
    uint32_t place; /* of a variable's state in a work-item's record; its bytes follow */
};

/* A work-item's record has one of these for each variable. */
enum variable_state { VARIABLE_UNSET, VARIABLE_HAS_VALUE, VARIABLE_HAS_ADDRESS };

enum { MOST_VALUE_BYTES = 128 };

struct symbols {
    const struct ir_module *module;
    struct symbol *items;
    uint32_t record_bytes;
    uint32_t *depths; /* by location id: the calls above it */
    uint32_t most_depth;
};

void read_symbols(struct symbols *symbols, struct arena *arena, const struct ir_module *module);

#define EACH_CHILD(child, owner) \
    for (const struct symbol *child = (owner)->first; child; child = child->next)

static inline const struct symbol *without_aliases(const struct symbol *type)
{
    while (type->kind == IR_ALIAS)
        type = type->type;
    return type;
}

static inline bool is_variable(const struct symbol *symbol)
{
    return symbol->kind == IR_ARGUMENT_NAME || symbol->kind == IR_VARIABLE_NAME;
}

/* The scope of the function that a location is in. */
const struct symbol *function_at(const struct symbols *symbols, const struct ir_location *location);

/* The variable or enumerator that the name stands for there, or NULL. */
const struct symbol *find_name(const struct symbols *symbols, const struct ir_location *location,
                               const char *name);
/* The next variable that can be named there, from the innermost scope on. Start with NULL. */
const struct symbol *next_variable(const struct symbols *symbols,
                                   const struct ir_location *location, const struct symbol *last);

/* A built-in scalar type or, unless `symbols` is NULL, one of the program's. May be NULL. */
const struct symbol *find_type(const struct symbols *symbols, const char *name);
const struct symbol *number_type(enum ir_declaration_kind kind, uint64_t size);
const char *type_name(struct arena *arena, const struct symbol *type);
