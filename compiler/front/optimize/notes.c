/* Notes for the checkers, of what the source says and the imported code would not. */
#include "compiler/front/common/declarations.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"
#include "compiler/front/optimize/optimize.h"

#include <llvm-c/DebugInfo.h>

enum { MOST_OPERANDS = 5 };

static LLVMValueRef as_long(struct front *front, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMInt64TypeInContext(front->context);
    return is_kind(LLVMTypeOf(value), LLVMPointerTypeKind)
               ? LLVMBuildPtrToInt(front->builder, value, type, "")
               : LLVMBuildIntCast2(front->builder, value, type, true, "");
}

void build_note(struct front *front, enum ir_note note, const LLVMValueRef *operands,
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
static void note_address(struct front *front, LLVMValueRef access, LLVMValueRef pointer,
                         bool writes)
{
    while (LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    for (LLVMValueRef address = pointer;
         LLVMIsAGetElementPtrInst(address) && LLVMGetNumOperands(address) == 3;
         address = LLVMGetOperand(address, 0)) {
        LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
        if (!is_kind(type, LLVMArrayTypeKind) || !is_inner_array(LLVMGetOperand(address, 0)))
            continue;
        LLVMValueRef index = LLVMGetOperand(address, 2);
        uint64_t length = LLVMGetArrayLength2(type);
        if (LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length)
            continue;
        LLVMValueRef operands[] = {pointer, index, long_constant(front, length),
                                   long_constant(front, writes)};
        build_before(front, access);
        build_note(front, IR_NOTE_SUBSCRIPT, operands, COUNT_OF(operands));
    }
}

void note_subscripts(struct front *front, LLVMValueRef instruction)
{
    LLVMValueRef callee = callee_of(instruction);
    const char *name = callee ? base_name(front->scratch, name_of(callee)) : "";
    if (address_of(instruction))
        note_address(front, instruction, address_of(instruction), LLVMIsAStoreInst(instruction));
    if (LLVMIsAMemIntrinsic(instruction) ||
        ((starts_with(name, "atomic_") || starts_with(name, "atom_")) &&
         LLVMGetNumArgOperands(instruction) && strcmp(name, name_of(callee)) != 0))
        note_address(front, instruction, LLVMGetOperand(instruction, 0),
                     !starts_with(name, "atomic_load"));
    if (LLVMIsAMemCpyInst(instruction) || LLVMIsAMemMoveInst(instruction))
        note_address(front, instruction, LLVMGetOperand(instruction, 1), false);
    for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
        if (by_value_type(callee, i))
            note_address(front, instruction, LLVMGetOperand(instruction, i), false);
}

/* Arm 0 of a condition is its true side, and that of a switch is its default. */
static void note_branch(struct front *front, LLVMValueRef instruction, uint64_t number)
{
    LLVMValueRef condition = LLVMGetOperand(instruction, 0), arm = long_constant(front, 0);
    unsigned arms = LLVMIsASwitchInst(instruction) ? LLVMGetNumSuccessors(instruction) : 2;
    for (unsigned i = 1; i < arms; i++) {
        LLVMValueRef value = LLVMIsASwitchInst(instruction) ? LLVMGetSwitchCaseValue(instruction, i)
                                                            : LLVMConstNull(LLVMTypeOf(condition));
        arm = LLVMBuildSelect(front->builder,
                              LLVMBuildICmp(front->builder, LLVMIntEQ, condition, value, ""),
                              long_constant(front, i), arm, "");
    }
    build_note(front, IR_NOTE_BRANCH,
               (LLVMValueRef[]){long_constant(front, number), long_constant(front, arms), arm}, 3);
}

static bool is_choice(LLVMValueRef instruction)
{
    bool branches = LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) > 1;
    return (branches || LLVMIsASelectInst(instruction)) &&
           is_kind(LLVMTypeOf(LLVMGetOperand(instruction, 0)), LLVMIntegerTypeKind);
}

/* Clang's kernel only calls a function with the kernel's code. */
static bool is_stub(LLVMValueRef function)
{
    EACH_IN_BLOCK (instruction, LLVMGetEntryBasicBlock(function))
        if (is_kernel(function) && strstr(callee_name(instruction), "__clang_ocl_kern_imp_"))
            return true;
    return false;
}

/* A jump that follows other code takes the line of a brace or of its loop, and says nothing new. */
void note_lines(struct front *front, LLVMValueRef function, bool with_scopes)
{
    with_scopes &= !is_stub(function);
    uint64_t number = 0;
    unsigned last_line = 0;
    EACH_INSTRUCTION (instruction, function) {
        unsigned line = LLVMIsAPHINode(instruction) ? 0 : LLVMGetDebugLocLine(instruction);
        build_before(front, instruction);
        if (line && line != last_line && !LLVMIsAAllocaInst(instruction) &&
            !(LLVMIsABranchInst(instruction) && last_line && !is_choice(instruction))) {
            LLVMMetadataRef scope = LLVMDILocationGetScope(LLVMInstructionGetDebugLoc(instruction));
            build_note(front, IR_NOTE_LINE,
                       (LLVMValueRef[]){
                           long_constant(front, number++),
                           long_constant(front, with_scopes ? declaration_of(front, scope) : 0)},
                       2);
            last_line = line;
        }
        if (line && is_choice(instruction))
            note_branch(front, instruction, number++);
        if (LLVMIsATerminatorInst(instruction))
            last_line = 0;
    }
}
