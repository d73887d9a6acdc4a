/* Tells LLVM which object each access is in. Unlike `restrict`, that says nothing about calls, so
 * it holds in a kernel with barriers and atomics: no access moves past one of those. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"

/* Accesses with different tags under one root do not overlap. */
static LLVMValueRef new_tag(struct front *front, size_t number)
{
    LLVMContextRef context = front->context;
    const char *name = arena_format(front->scratch, "%zu", number);
    LLVMMetadataRef zero = LLVMValueAsMetadata(long_constant(front, 0));
    LLVMMetadataRef root = LLVMMDStringInContext2(context, "objects", strlen("objects"));
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(context, name, strlen(name)),
                               LLVMMDNodeInContext2(context, &root, 1), zero};
    parts[0] = parts[1] = LLVMMDNodeInContext2(context, parts, COUNT_OF(parts));
    return LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, COUNT_OF(parts)));
}

void tag_objects(struct front *front, LLVMValueRef kernel, bool buffers_apart)
{
    struct map tags = {0};
    EACH_INSTRUCTION (access, kernel) {
        LLVMValueRef object = address_of(access) ? base_of(address_of(access)) : NULL;
        if (!object || (!LLVMIsAArgument(object) && !LLVMIsAGlobalVariable(object)))
            continue;
        /* Buffers that may overlap count as one. */
        if (!buffers_apart && space_of(object) != IR_LOCAL)
            object = kernel;
        if (!map_get(&tags, object))
            map_set(front->scratch, &tags, object, new_tag(front, tags.count));
        LLVMSetMetadata(access, metadata_kind(front, "tbaa"), map_get(&tags, object));
    }
}
