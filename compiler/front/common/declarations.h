/* The types, scopes and variables of LLVM's debug information, as struct ir_declaration. */
#pragma once

#include "compiler/front/common/front.h"

/* Its place in the front's list, to which it is added with all that it refers to. 0 for NULL. */
uint32_t declaration_of(struct front *front, LLVMMetadataRef metadata);
