/* Each offset, choice and phi of pointers gets a twin that works on the parts. */
#include "compiler/front/optimize/pointers.h"

#include "compiler/front/calls/primitives.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/variables.h"

LLVMValueRef build_op(struct front *front, enum ir_opcode code, LLVMTypeRef result,
                      LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef *types = ARENA_NEW(front->scratch, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMValueRef function =
        declare_function(front, arena_format(front->scratch, "__heddle_%s", ir_op_infos[code].text),
                         LLVMFunctionType(result, types, count, false));
    if (!LLVMGetFirstUse(function))
        describe_effects(function, (struct primitive){PRIMITIVE_OP, code});
    return build_call(front, function, arguments, count);
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value)  ? LLVMGetConstOpcode(value)
           : LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value)
                                       : 0;
}

static bool is_shared_object(LLVMValueRef value)
{
    return LLVMIsAArgument(value) || (LLVMIsAGlobalVariable(value) && space_of(value) == IR_LOCAL);
}

/* Parameters have their index, and local variables follow. */
static unsigned number_of(struct pointers *pointers, LLVMValueRef object)
{
    struct front *front = pointers->front;
    for (; pointers->object_count < LLVMCountParams(pointers->kernel); pointers->object_count++)
        map_set(front->scratch, &pointers->numbers,
                LLVMGetParam(pointers->kernel, pointers->object_count),
                (void *)(uintptr_t)(pointers->object_count + 1));
    if (!map_get(&pointers->numbers, object))
        map_set(front->scratch, &pointers->numbers, object,
                (void *)(uintptr_t)++pointers->object_count);
    uintptr_t number = (uintptr_t)map_get(&pointers->numbers, object) - 1;
    if (number >= IR_GUARDED_OBJECTS)
        fail(front, BUILD_FAILED, "the kernel has too many objects");
    return number;
}

static void collect(struct pointers *pointers, LLVMValueRef pointer, struct map *seen,
                    struct candidates *found)
{
    if (map_get(seen, pointer))
        return;
    map_set(pointers->front->scratch, seen, pointer, pointer);
    LLVMOpcode code = opcode_of(pointer);
    if (code == LLVMGetElementPtr || code == LLVMAddrSpaceCast) {
        collect(pointers, LLVMGetOperand(pointer, 0), seen, found);
    } else if (code == LLVMPHI || code == LLVMSelect) {
        for (int i = code == LLVMSelect; i < LLVMGetNumOperands(pointer); i++)
            collect(pointers, LLVMGetOperand(pointer, i), seen, found);
    } else if (code == LLVMAlloca) {
        found->has_several_variables |= found->variable != NULL;
        found->variable = pointer;
    } else if (is_shared_object(pointer)) {
        found->shared |= UINT64_C(1) << number_of(pointers, pointer);
    } else if (LLVMIsAGlobalVariable(pointer) && space_of(pointer) == IR_CONSTANT_SPACE) {
        found->has_constant = true;
    } else if (!LLVMIsAConstantPointerNull(pointer)) {
        fail(pointers->front, BUILD_FAILED, "a pointer's object is not known");
    }
}

const struct candidates *candidates_of(struct pointers *pointers, LLVMValueRef pointer)
{
    struct arena *arena = pointers->front->scratch;
    struct candidates *found = map_get(&pointers->candidates, base_of(pointer));
    if (!found) {
        found = ARENA_NEW(arena, struct candidates, 1);
        collect(pointers, base_of(pointer), &(struct map){0}, found);
        map_set(arena, &pointers->candidates, base_of(pointer), found);
    }
    return found;
}

static struct spelled_pointer spell_object(struct pointers *pointers, LLVMValueRef object)
{
    struct front *front = pointers->front;
    struct spelled_pointer it = {long_constant(front, is_shared_object(object)
                                                          ? number_of(pointers, object)
                                                          : IR_GUARDED_OBJECTS),
                                 long_constant(front, 0), long_constant(front, 0)};
    if (LLVMIsAArgument(object)) {
        build_before(front, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(pointers->kernel)));
        it.size = build_op(front, IR_SIZE_OF, LLVMTypeOf(it.size), &it.object, 1);
    } else if (!LLVMIsAConstantPointerNull(object)) {
        LLVMTypeRef type = LLVMIsAAllocaInst(object) ? LLVMGetAllocatedType(object)
                                                     : LLVMGlobalGetValueType(object);
        it.size = long_constant(front, LLVMABISizeOfType(front->layout, type));
    }
    return it;
}

/* The builder folds the sums of a constant address, and needs no place for them. */
static struct spelled_pointer spell_offset(struct pointers *pointers, LLVMValueRef address)
{
    struct front *front = pointers->front;
    struct spelled_pointer it = spell_pointer(pointers, LLVMGetOperand(address, 0));
    if (LLVMIsAInstruction(address))
        build_before(front, address);
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        struct index_step step = follow_index(front, address, i, &type);
        LLVMValueRef index = LLVMBuildIntCast2(front->builder, LLVMGetOperand(address, i),
                                               LLVMTypeOf(it.offset), true, "");
        LLVMValueRef bytes =
            step.stride ? LLVMBuildMul(front->builder, index, long_constant(front, step.stride), "")
                        : long_constant(front, step.offset);
        it.offset = LLVMBuildAdd(front->builder, it.offset, bytes, "");
    }
    return it;
}

static struct spelled_pointer spell_select(struct pointers *pointers, LLVMValueRef select)
{
    struct spelled_pointer one = spell_pointer(pointers, LLVMGetOperand(select, 1)),
                           other = spell_pointer(pointers, LLVMGetOperand(select, 2));
    LLVMBuilderRef builder = pointers->front->builder;
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    build_before(pointers->front, select);
    return (struct spelled_pointer){
        LLVMBuildSelect(builder, condition, one.object, other.object, ""),
        LLVMBuildSelect(builder, condition, one.offset, other.offset, ""),
        LLVMBuildSelect(builder, condition, one.size, other.size, "")};
}

static void remember(struct pointers *pointers, LLVMValueRef pointer, struct spelled_pointer it)
{
    struct arena *arena = pointers->front->scratch;
    map_set(arena, &pointers->spelled, pointer, arena_copy(arena, &it, sizeof(it)));
}

static struct spelled_pointer spell_phi(struct pointers *pointers, LLVMValueRef phi)
{
    LLVMBuilderRef builder = pointers->front->builder;
    LLVMTypeRef type = LLVMInt64TypeInContext(pointers->front->context);
    build_before(pointers->front, phi);
    struct spelled_pointer it = {LLVMBuildPhi(builder, type, ""), LLVMBuildPhi(builder, type, ""),
                                 LLVMBuildPhi(builder, type, "")};
    remember(pointers, phi, it);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct spelled_pointer incoming = spell_pointer(pointers, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(it.object, &incoming.object, &from, 1);
        LLVMAddIncoming(it.offset, &incoming.offset, &from, 1);
        LLVMAddIncoming(it.size, &incoming.size, &from, 1);
    }
    return it;
}

struct spelled_pointer spell_pointer(struct pointers *pointers, LLVMValueRef pointer)
{
    const struct spelled_pointer *known = map_get(&pointers->spelled, pointer);
    if (known)
        return *known;
    LLVMOpcode code = opcode_of(pointer);
    struct spelled_pointer it = code == LLVMGetElementPtr ? spell_offset(pointers, pointer)
                                : code == LLVMAddrSpaceCast
                                    ? spell_pointer(pointers, LLVMGetOperand(pointer, 0))
                                : code == LLVMSelect ? spell_select(pointers, pointer)
                                : code == LLVMPHI    ? spell_phi(pointers, pointer)
                                                     : spell_object(pointers, pointer);
    remember(pointers, pointer, it);
    return it;
}
