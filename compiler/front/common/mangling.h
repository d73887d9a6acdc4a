/* Reads the mangled names of overloaded OpenCL C functions. */
#pragma once

#include "compiler/ir/ir.h"

/* Qualifiers are left out. */
struct mangled_type {
    const char *element; /* such as "f", "Dh" or "ocl_event" */
    unsigned components;
    bool pointer;
    enum ir_space space; /* that a pointer points into */
};

struct mangled_name {
    const char *base;
    LIST(struct mangled_type) parameters;
};

/* The name that the user wrote. A name that is not mangled is its own. */
const char *base_name(struct arena *arena, const char *symbol);
/* The same for any symbol of C++, with its scopes and without its parameters. */
const char *readable_name(struct arena *arena, const char *symbol);
/* False if the name is not mangled, or has a type that no built-in takes. */
bool demangle(struct arena *arena, const char *symbol, struct mangled_name *name);
