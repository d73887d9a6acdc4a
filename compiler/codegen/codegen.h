/* The code generator: planned SIMT IR to an object for the host. */
#pragma once

#include "compiler/passes/passes.h"

enum code_form { CODE_OBJECT, CODE_LLVM, CODE_ASSEMBLY };

/* An object is position-independent ELF that defines the functions of frame.h. It may call
 * SLEEF, libm, memcpy, memmove, memset and the compiler runtime's conversions for halves. Returns
 * NULL, or a message. `arena` needs no escape. */
const char *generate_code(struct arena *arena, const struct vector_plan *plan, enum code_form form,
                          struct bytes *code);
