/* Loads the code generator's objects into memory, with no linker and no file. */
#pragma once

#include "compiler/codegen/frame.h"

/* A zeroed one is empty. */
struct loaded_object {
    char *memory;
    size_t size;
    run_group_function *run_group;
    run_entry_function *run_entry; /* NULL if the object has none */
};

/* `file` is position-independent ELF. Returns NULL, or what is wrong with it. Unload the
 * object either way, and also if `scratch` escapes. */
const char *load_object(struct arena *scratch, struct bytes file, struct loaded_object *object);
void unload_object(struct loaded_object *object);
