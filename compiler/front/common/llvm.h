/* Small conveniences over LLVM's C API. */
#pragma once

#include "compiler/front/common/front.h"
#include "compiler/llvm/attributes.h"
#include "compiler/llvm/lists.h"

#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *name_of(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

static inline void rename_value(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

static inline enum ir_space space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static inline bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(type) == kind;
}

static inline bool is_aggregate(LLVMTypeRef type)
{
    return is_kind(type, LLVMArrayTypeKind) || is_kind(type, LLVMStructTypeKind);
}

static inline bool is_wide(LLVMTypeRef type)
{
    return is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) > 64;
}

static inline LLVMTypeRef element_type(LLVMTypeRef type, unsigned index)
{
    return is_kind(type, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(type, index)
                                             : LLVMGetElementType(type);
}

static inline bool has_one_use(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use);
}

static inline bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

static inline LLVMValueRef long_constant(struct front *front, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(front->context), value, false);
}

static inline void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

/* The function that an instruction calls by name, or NULL. */
LLVMValueRef callee_of(LLVMValueRef instruction);
/* Empty if there is no callee. */
const char *callee_name(LLVMValueRef instruction);
/* The address of a load or a store, or NULL. */
LLVMValueRef address_of(LLVMValueRef instruction);
/* The pointer before any offset or cast. */
LLVMValueRef base_of(LLVMValueRef pointer);
/* The struct that a parameter points at, if it is passed by value, or NULL. */
LLVMTypeRef by_value_type(LLVMValueRef function, unsigned parameter);

/* From the function and from every call of it. */
void remove_attribute_everywhere(LLVMValueRef function, LLVMAttributeIndex index, const char *name);

/* Nodes are handled as values. An operand is NULL where there is none. */
unsigned metadata_kind(struct front *front, const char *name);
void mark(struct front *front, LLVMValueRef instruction, const char *kind); /* with an empty node */
LLVMValueRef function_metadata(struct front *front, LLVMValueRef function, const char *name);
LLVMValueRef node_operand(LLVMValueRef node, unsigned index);
/* A copy in the job's arena; "" for NULL. */
const char *node_text(struct front *front, LLVMValueRef node);
/* The same for the name of a debug record's variable. */
const char *recorded_name(struct front *front, LLVMDbgRecordRef record);

LLVMValueRef declare_function(struct front *front, const char *name, LLVMTypeRef type);
LLVMValueRef build_call(struct front *front, LLVMValueRef function, LLVMValueRef *arguments,
                        unsigned count);
/* One that is overloaded on the type of its first argument, if it has any. */
LLVMValueRef build_intrinsic(struct front *front, const char *name, LLVMValueRef *arguments,
                             unsigned count);

/* New instructions go before `instruction`, and take its location. */
void build_before(struct front *front, LLVMValueRef instruction);

/* Runs passes on a function, or on the module if that is NULL. */
void run_llvm_passes(struct front *front, LLVMValueRef function, const char *passes);
