/* The built-in library, and how the calls of a unit find their functions in it. */
#pragma once

#include "compiler/front/common/front.h"

struct library {
    struct front *front;
    LIST(struct overload) overloads;
};

/* Makes `front->module`: the library, whose bodies are not read yet, and one kernel of the unit
 * with all that it uses. With NULL for `kernel`, every kernel and every global variable. */
void load_with_library(struct library *library, struct bytes unit, const char *kernel);

/* Reads a function's body, or builds one that calls the built-in that serves it. False if there is
 * neither. */
bool provide_body(struct library *library, LLVMValueRef function);
