/* Gives blocks, and the handles of queues and events, a form that the importer can read. */
#include "compiler/front/calls/primitives.h"
#include "compiler/front/calls/substitutes.h"
#include "compiler/front/common/llvm.h"

/* Clang compares queues and events, though LLVM has no such instruction. */
static void compare_pointers(struct front *front, LLVMValueRef comparison)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(front->context, IR_PRIVATE);
    build_before(front, comparison);
    for (unsigned i = 0; i < 2; i++)
        LLVMSetOperand(comparison, i,
                       build_primitive(front, RETYPE_NAME, pointer, LLVMGetOperand(comparison, i)));
}

/* A kernel that is an argument is a block, which the runtime finds by its symbol. */
static void name_blocks(struct front *front, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i), block = argument;
        while (LLVMIsAConstantExpr(block) || LLVMIsACastInst(block))
            block = LLVMGetOperand(block, 0);
        if (!LLVMIsAFunction(block) || !is_kernel(block))
            continue;
        LLVMValueRef text = LLVMConstStringInContext2(front->context, name_of(block),
                                                      strlen(name_of(block)), false);
        LLVMValueRef symbol = LLVMAddGlobalInAddressSpace(front->module, LLVMTypeOf(text),
                                                          "__heddle_block", IR_CONSTANT_SPACE);
        LLVMSetInitializer(symbol, text);
        LLVMSetGlobalConstant(symbol, true);
        LLVMSetLinkage(symbol, LLVMPrivateLinkage);
        LLVMSetOperand(call, i, LLVMConstPointerCast(symbol, LLVMTypeOf(argument)));
    }
}

void rewrite_handles(struct front *front, LLVMValueRef function)
{
    EACH_INSTRUCTION (each, function)
        if (LLVMIsACallInst(each))
            name_blocks(front, each);
        else if (LLVMIsAICmpInst(each) &&
                 is_kind(LLVMTypeOf(LLVMGetOperand(each, 0)), LLVMTargetExtTypeKind))
            compare_pointers(front, each);
}
