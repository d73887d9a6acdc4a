/* Tells a struct's members from its padding, so that the checkers can forgive the one and not the
 * other. Unions and arrays of bytes count as padding, since clang spells padding as such an array
 * and a union need not be written whole. */
#include "compiler/front/import/importer.h"

enum { LARGEST_STRUCT = 4096 };

/* The type of what a pointer points at, if the code shows it. */
static LLVMTypeRef pointee_of(struct front *front, LLVMValueRef pointer)
{
    while (LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (LLVMIsAAllocaInst(pointer))
        return LLVMGetAllocatedType(pointer);
    if (LLVMIsAGlobalVariable(pointer))
        return LLVMGlobalGetValueType(pointer);
    LLVMTypeRef type = NULL;
    for (int i = 1; LLVMIsAGetElementPtrInst(pointer) && i < LLVMGetNumOperands(pointer); i++)
        follow_index(front, pointer, i, &type);
    return type;
}

static void mark_members(struct front *front, LLVMTypeRef type, bool *bytes)
{
    if (is_kind(type, LLVMStructTypeKind)) {
        const char *name = LLVMGetStructName(type);
        if (name && starts_with(name, "union."))
            return;
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            mark_members(front, LLVMStructGetTypeAtIndex(type, i),
                         bytes + LLVMOffsetOfElement(front->layout, type, i));
    } else if (is_kind(type, LLVMArrayTypeKind)) {
        uint64_t stride = LLVMABISizeOfType(front->layout, LLVMGetElementType(type));
        for (uint64_t i = 0; stride > 1 && i < LLVMGetArrayLength2(type); i++)
            mark_members(front, LLVMGetElementType(type), bytes + i * stride);
    } else {
        memset(bytes, true, LLVMStoreSizeOfType(front->layout, type));
    }
}

const bool *member_bytes(struct front *front, LLVMValueRef copy, uint64_t size)
{
    for (unsigned i = 0; i < 2 && size <= LARGEST_STRUCT; i++) {
        LLVMTypeRef type = pointee_of(front, LLVMGetOperand(copy, i));
        const char *name =
            type && is_kind(type, LLVMStructTypeKind) ? LLVMGetStructName(type) : NULL;
        if (!name || LLVMABISizeOfType(front->layout, type) != size)
            continue;
        bool *bytes = ARENA_NEW(front->scratch, bool, size);
        mark_members(front, type, bytes);
        return bytes;
    }
    return NULL;
}
