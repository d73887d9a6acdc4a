/* Notes for the checkers, of what the source says and the imported code would not. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"

enum { MOST_OPERANDS = 4 };

static LLVMValueRef as_long(struct front *front, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMInt64TypeInContext(front->context);
    return is_kind(LLVMTypeOf(value), LLVMPointerTypeKind)
               ? LLVMBuildPtrToInt(front->builder, value, type, "")
               : LLVMBuildIntCast2(front->builder, value, type, true, "");
}

static void build_note(struct front *front, enum ir_note note, const LLVMValueRef *operands,
                       unsigned count)
{
    LLVMValueRef arguments[1 + MOST_OPERANDS] = {
        LLVMConstInt(LLVMInt32TypeInContext(front->context), note, false)};
    LLVMTypeRef types[1 + MOST_OPERANDS] = {LLVMTypeOf(arguments[0])};
    for (unsigned i = 1; i <= count; i++) {
        arguments[i] = as_long(front, operands[i - 1]);
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(front->context), types, 1 + count, false);
    const char *name = arena_format(front->scratch, "_Z13__heddle_note.%u", count);
    build_call(front, declare_function(front, name, type), arguments, 1 + count);
}

void note_unwritten(struct front *front, LLVMValueRef variable)
{
    build_note(front, IR_NOTE_UNWRITTEN, &variable, 1);
}

/* Programs run past two kinds of inner array on purpose: the first row, to reach all the rows, and
 * a struct's last member. */
static bool is_inner_array(LLVMValueRef array)
{
    if (LLVMIsAGlobalVariable(array))
        return is_kind(LLVMGlobalGetValueType(array), LLVMStructTypeKind);
    if (!LLVMIsAGetElementPtrInst(array))
        return LLVMIsAConstantExpr(array) && LLVMGetConstOpcode(array) == LLVMGetElementPtr;
    LLVMTypeRef outer = LLVMGetGEPSourceElementType(array);
    LLVMValueRef index = LLVMGetOperand(array, LLVMGetNumOperands(array) - 1);
    if (is_kind(outer, LLVMStructTypeKind) && LLVMGetNumOperands(array) == 3)
        return LLVMConstIntGetZExtValue(index) + 1 < LLVMCountStructElementTypes(outer);
    return !LLVMIsNull(index);
}

/* Clang takes one subscript or member at a time, each as an address with the indices 0 and N. */
void note_subscripts(struct front *front, LLVMValueRef access)
{
    for (LLVMValueRef address = address_of(access);
         LLVMIsAGetElementPtrInst(address) && LLVMGetNumOperands(address) == 3;
         address = LLVMGetOperand(address, 0)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
        if (!is_kind(type, LLVMArrayTypeKind) || !is_inner_array(LLVMGetOperand(address, 0)))
            continue;
        LLVMValueRef index = LLVMGetOperand(address, 2);
        uint64_t length = LLVMGetArrayLength2(type);
        if (LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length)
            continue;
        LLVMValueRef operands[] = {address_of(access), index, long_constant(front, length),
                                   long_constant(front, LLVMIsAStoreInst(access) != NULL)};
        build_before(front, access);
        build_note(front, IR_NOTE_SUBSCRIPT, operands, COUNT_OF(operands));
    }
}
