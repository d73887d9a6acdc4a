/* What the built-in library does in place of SIMT IR. */
#pragma once

#include "compiler/front/common/front.h"

/* For one of the user's functions, before its calls are followed. */
void substitute_built_ins(struct front *front, LLVMValueRef function);

/* Likewise, for handles and blocks. */
void rewrite_handles(struct front *front, LLVMValueRef function);
