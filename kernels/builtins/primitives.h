/* How built-ins reach the ops of SIMT IR.
 *
 * A call of __heddle_<text> becomes the op of that text in compiler/ir/ops.def. Its first argument
 * is the immediate, its others are the operands, and its type is the op's. Declare the overloads
 * that you need with PRIMITIVE. The immediate must be constant once the call is inlined, except
 * that an atomic, fence or barrier whose order or scope is not takes them as the strongest.
 *
 * A user's call is resolved to the library's function with the same name and parameter types,
 * after every pointer is made generic and unqualified. If there is none, it is resolved to the
 * function on the element types, applied to each component: a scalar argument serves them all,
 * and a pointer to a vector advances. */
#pragma once

#include "compiler/ir/immediates.h"

#define OVERLOAD __attribute__((overloadable))
#define PRIMITIVE __attribute__((overloadable))

/* Local memory for work-group functions: one variable, aligned to 16, that is large enough to give
 * each work-item of the work-group 8 bytes, with 64 to spare. */
local void *__heddle_scratch(void);

/* Copies one aligned scalar of `count` bytes, which the checkers then take for padding. */
void __heddle_copy_bytes(void *to, const void *from, size_t count);

/* A local variable of 1024 bytes for the state of other vendors' named barriers. */
local void *__heddle_vendor_barriers(void);
