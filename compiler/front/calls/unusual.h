/* A quick look at the user's code for what the importer might refuse. */
#pragma once

#include "compiler/front/common/front.h"

/* False if the instruction is sure to be imported, whatever the optimiser makes of it. */
bool is_unusual(LLVMValueRef instruction);
