/* Lists what ordinary OpenCL C compiles to. All else is unusual. */
#include "compiler/front/calls/unusual.h"

#include "compiler/front/common/llvm.h"

static bool is_usual_type(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        return is_usual_type(LLVMGetElementType(type)) &&
               !is_kind(LLVMGetElementType(type), LLVMPointerTypeKind);
    case LLVMIntegerTypeKind:
        return !is_wide(type);
    case LLVMVoidTypeKind:
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMLabelTypeKind:
    case LLVMPointerTypeKind:
    case LLVMTargetExtTypeKind:
        return true;
    default:
        return false;
    }
}

static bool is_usual_operand(LLVMValueRef value)
{
    for (int i = 0; LLVMIsAConstantExpr(value) && i < LLVMGetNumOperands(value); i++)
        if (!is_usual_operand(LLVMGetOperand(value, i)))
            return false;
    return is_usual_type(LLVMTypeOf(value)) && !LLVMIsABlockAddress(value) &&
           !LLVMIsAGlobalAlias(value) &&
           !(LLVMIsAGlobalVariable(value) && LLVMIsDeclaration(value));
}

static bool is_usual_call(LLVMValueRef call)
{
    static const char *const intrinsics[] = {"llvm.fmuladd.", "llvm.memcpy.", "llvm.memset.",
                                             "llvm.expect.", "llvm.trap"};
    LLVMValueRef callee = callee_of(call);
    if (!callee || strstr(name_of(callee), "__heddle_"))
        return false;
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (starts_with(name_of(callee), intrinsics[i]))
            return true;
    return !LLVMGetIntrinsicID(callee) && !starts_with(name_of(callee), "llvm.");
}

bool is_unusual(LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (!is_usual_operand(LLVMGetOperand(instruction, i)))
            return true;
    if (!is_usual_type(LLVMTypeOf(instruction)))
        return true;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        return !is_usual_call(instruction);
    case LLVMAlloca:
        return !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
    case LLVMLoad:
    case LLVMStore:
        return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMVAArg:
    case LLVMIndirectBr:
    case LLVMCallBr:
    case LLVMInvoke:
        return true;
    default:
        return false;
    }
}
