/* Notes for the debugger: where each variable lies, or each value that it is given.
 *
 * A variable that the checkers' variant would keep in a register stays there. So both variants have
 * the same accesses and pauses, and a schedule of one can be replayed in the other. */
#include "compiler/front/common/declarations.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"

#include <llvm-c/DebugInfo.h>

static void note_place(struct front *front, uint32_t variable, LLVMValueRef address)
{
    build_note(front, IR_NOTE_PLACE, (LLVMValueRef[]){long_constant(front, variable), address}, 2);
}

static void note_bits(struct front *front, uint32_t variable, uint64_t offset, uint64_t bytes,
                      LLVMValueRef bits)
{
    build_note(front, IR_NOTE_VALUE,
               (LLVMValueRef[]){long_constant(front, variable), long_constant(front, offset),
                                long_constant(front, bytes), bits},
               4);
}

static void note_scalar(struct front *front, uint32_t variable, uint64_t offset, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value), word = LLVMInt64TypeInContext(front->context);
    uint64_t bits = LLVMSizeOfTypeInBits(front->layout, type);
    if (!is_kind(type, LLVMPointerTypeKind))
        value =
            LLVMBuildBitCast(front->builder, value, LLVMIntTypeInContext(front->context, bits), "");
    for (uint64_t done = 0; done < bits; done += 64) {
        LLVMValueRef part = done ? LLVMBuildLShr(front->builder, value,
                                                 LLVMConstInt(LLVMTypeOf(value), done, false), "")
                                 : value;
        note_bits(front, variable, offset + done / 8, bits - done < 64 ? (bits - done + 7) / 8 : 8,
                  bits == 1 ? LLVMBuildZExt(front->builder, part, word, "") : part);
    }
}

/* NULL takes the variable's value away. */
static void note_value(struct front *front, uint32_t variable, LLVMValueRef value)
{
    LLVMTypeRef type = value ? LLVMTypeOf(value) : NULL;
    if (!value || LLVMIsUndef(value) || is_aggregate(type) ||
        is_kind(type, LLVMTargetExtTypeKind) || starts_with(callee_name(value), UNWRITTEN_PREFIX)) {
        note_bits(front, variable, 0, 0, long_constant(front, 0));
        return;
    }
    if (!is_kind(type, LLVMVectorTypeKind)) {
        note_scalar(front, variable, 0, value);
        return;
    }
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        note_scalar(front, variable, i * LLVMABISizeOfType(front->layout, LLVMGetElementType(type)),
                    LLVMBuildExtractElement(front->builder, value, long_constant(front, i), ""));
}

static void note_declared(struct front *front, uint32_t variable, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(address) ? LLVMGetAllocatedType(address) : NULL;
    if (!type || is_aggregate(type) || has_address_taken(address)) {
        note_place(front, variable, address);
        return;
    }
    EACH_USE (use, address)
        if (LLVMIsAStoreInst(LLVMGetUser(use))) {
            build_before(front, LLVMGetUser(use));
            note_value(front, variable, LLVMGetOperand(LLVMGetUser(use), 0));
        }
}

/* Any expression describes a part of the variable, or a way to compute it. */
static bool is_whole(struct front *front, LLVMDbgRecordRef record)
{
    char *text = LLVMPrintValueToString(
        LLVMMetadataAsValue(front->context, LLVMDbgVariableRecordGetExpression(record)));
    bool has_no_step = !strstr(text, "DW_OP_") || strstr(text, "DW_OP_swap, DW_OP_xderef)");
    LLVMDisposeMessage(text);
    return has_no_step;
}

void note_variables(struct front *front, LLVMValueRef function)
{
    struct mention {
        LLVMValueRef instruction, value;
        uint32_t variable;
        bool is_address;
    };
    LIST(struct mention) mentions = {0};
    EACH_INSTRUCTION (instruction, function)
        LLVM_EACH (record, LLVMGetFirstDbgRecord(instruction), LLVMGetNextDbgRecord)
            if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel)
                LIST_PUSH(
                    front->scratch, mentions,
                    {instruction,
                     is_whole(front, record) ? LLVMDbgVariableRecordGetValue(record, 0) : NULL,
                     declaration_of(front, LLVMDbgVariableRecordGetVariable(record)),
                     LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare});
    LIST_EACH (mention, mentions) {
        build_before(front, mention->instruction);
        if (mention->is_address && mention->value && !LLVMIsUndef(mention->value))
            note_declared(front, mention->variable, mention->value);
        else
            note_value(front, mention->variable, mention->value);
    }
}

void note_shared_variables(struct front *front, LLVMValueRef kernel)
{
    build_before(front, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
    EACH_GLOBAL (variable, front->module) {
        LLVMValueRef node = node_operand(function_metadata(front, variable, "dbg"), 0);
        if (node && LLVMGetFirstUse(variable))
            note_place(front, declaration_of(front, LLVMValueAsMetadata(node)), variable);
    }
}
