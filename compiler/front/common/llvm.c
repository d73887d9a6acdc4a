/* Questions about LLVM IR that its C API answers only in several steps. */
#include "compiler/front/common/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

LLVMValueRef callee_of(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
}

const char *callee_name(LLVMValueRef instruction)
{
    LLVMValueRef callee = callee_of(instruction);
    return callee ? name_of(callee) : "";
}

LLVMValueRef address_of(LLVMValueRef instruction)
{
    if (LLVMIsALoadInst(instruction))
        return LLVMGetOperand(instruction, 0);
    return LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 1) : NULL;
}

LLVMValueRef base_of(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

LLVMTypeRef by_value_type(LLVMValueRef function, unsigned parameter)
{
    LLVMAttributeRef found =
        LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind("byval"));
    return found ? LLVMGetTypeAttributeValue(found) : NULL;
}

void remove_attribute_everywhere(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    unsigned kind = attribute_kind(name);
    LLVMRemoveEnumAttributeAtIndex(function, index, kind);
    EACH_USE (use, function)
        if (callee_of(LLVMGetUser(use)) == function)
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), index, kind);
}

unsigned metadata_kind(struct front *front, const char *name)
{
    return LLVMGetMDKindIDInContext(front->context, name, strlen(name));
}

void mark(struct front *front, LLVMValueRef instruction, const char *kind)
{
    LLVMMetadataRef empty = LLVMMDNodeInContext2(front->context, NULL, 0);
    LLVMSetMetadata(instruction, metadata_kind(front, kind),
                    LLVMMetadataAsValue(front->context, empty));
}

LLVMValueRef function_metadata(struct front *front, LLVMValueRef function, const char *name)
{
    unsigned kind = metadata_kind(front, name);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            node = LLVMMetadataAsValue(front->context,
                                       LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

LLVMValueRef node_operand(LLVMValueRef node, unsigned index)
{
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

const char *node_text(struct front *front, LLVMValueRef node)
{
    unsigned length = 0;
    const char *text = node ? LLVMGetMDString(node, &length) : NULL;
    return text ? arena_format(front->job->arena, "%.*s", (int)length, text) : "";
}

const char *recorded_name(struct front *front, LLVMDbgRecordRef record)
{
    enum { NAME_OPERAND = 1 };
    LLVMMetadataRef variable = LLVMDbgVariableRecordGetVariable(record);
    return node_text(front,
                     node_operand(LLVMMetadataAsValue(front->context, variable), NAME_OPERAND));
}

LLVMValueRef declare_function(struct front *front, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(front->module, name);
    return function ? function : LLVMAddFunction(front->module, name, type);
}

LLVMValueRef build_call(struct front *front, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count)
{
    LLVMValueRef call = LLVMBuildCall2(front->builder, LLVMGlobalGetValueType(function), function,
                                       arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef build_intrinsic(struct front *front, const char *name, LLVMValueRef *arguments,
                             unsigned count)
{
    LLVMTypeRef type = count ? LLVMTypeOf(arguments[0]) : NULL;
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(front, LLVMGetIntrinsicDeclaration(front->module, id, &type, count > 0),
                      arguments, count);
}

void build_before(struct front *front, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(front->builder, instruction);
    LLVMSetCurrentDebugLocation2(front->builder, LLVMInstructionGetDebugLoc(instruction));
}

void run_llvm_passes(struct front *front, LLVMValueRef function, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, passes, NULL, options)
                                  : LLVMRunPasses(front->module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        LLVMConsumeError(error);
        fail(front, BUILD_FAILED, "this LLVM cannot run the passes %s", passes);
    }
}
