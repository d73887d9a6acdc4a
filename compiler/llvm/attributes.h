/* LLVM's attributes, by name. */
#pragma once

#include <llvm-c/Core.h>

#include <string.h>

static inline unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static inline void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                                 uint64_t value)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

static inline void remove_attribute(LLVMValueRef function, LLVMAttributeIndex index,
                                    const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}
