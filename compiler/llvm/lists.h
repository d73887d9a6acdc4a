/* Loops over LLVM's lists. */
#pragma once

#include <llvm-c/Core.h>

/* The current item may be erased inside these loops. */
#define LLVM_EACH(item, first, next)                                                     \
    for (__typeof__(first) item = (first), item##_next = item ? next(item) : NULL; item; \
         item = item##_next, item##_next = item ? next(item) : NULL)
#define EACH_FUNCTION(item, module) \
    LLVM_EACH (item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_GLOBAL(item, module) LLVM_EACH (item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_USE(item, value) LLVM_EACH (item, LLVMGetFirstUse(value), LLVMGetNextUse)
#define EACH_BLOCK(item, function) \
    LLVM_EACH (item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define EACH_IN_BLOCK(item, block) \
    LLVM_EACH (item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define EACH_INSTRUCTION(item, function) \
    EACH_BLOCK (item##_block, function)  \
        EACH_IN_BLOCK (item, item##_block)
