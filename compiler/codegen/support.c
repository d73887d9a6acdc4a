/* Short forms of LLVM's builder calls. */
#include "compiler/codegen/emitter.h"

#include <string.h>

LLVMTypeRef with_lanes(LLVMTypeRef element, unsigned lanes)
{
    return lanes ? LLVMVectorType(element, lanes) : element;
}

LLVMTypeRef type_of(struct emitter *e, enum ir_type type, unsigned lanes)
{
    return with_lanes(type == IR_PTR   ? e->pointer
                      : type == IR_F32 ? LLVMFloatTypeInContext(e->context)
                      : type == IR_F64 ? LLVMDoubleTypeInContext(e->context)
                                       : LLVMIntTypeInContext(e->context, ir_bits(type)),
                      lanes);
}

static unsigned lanes_in(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

static LLVMTypeRef element_of(LLVMTypeRef type)
{
    return lanes_in(type) ? LLVMGetElementType(type) : type;
}

unsigned lanes_of(LLVMValueRef value)
{
    return lanes_in(LLVMTypeOf(value));
}

LLVMTypeRef lane_type(LLVMValueRef value)
{
    return element_of(LLVMTypeOf(value));
}

static LLVMValueRef repeat(LLVMValueRef constant, unsigned lanes)
{
    LLVMValueRef elements[IR_MAX_WIDTH * IR_MAX_COMPONENTS];
    for (unsigned i = 0; i < lanes; i++)
        elements[i] = constant;
    return lanes ? LLVMConstVector(elements, lanes) : constant;
}

LLVMValueRef integer(LLVMTypeRef type, uint64_t value)
{
    unsigned bits = LLVMGetIntTypeWidth(element_of(type));
    value &= bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    return repeat(LLVMConstInt(element_of(type), value, false), lanes_in(type));
}

LLVMValueRef real(LLVMTypeRef type, double value)
{
    return repeat(LLVMConstReal(element_of(type), value), lanes_in(type));
}

LLVMValueRef sequence(LLVMTypeRef element, unsigned count, uint64_t stride)
{
    LLVMValueRef elements[IR_MAX_WIDTH];
    for (unsigned i = 0; i < count; i++)
        elements[i] = integer(element, i * stride);
    return LLVMConstVector(elements, count);
}

LLVMValueRef splat(struct emitter *e, LLVMValueRef scalar, unsigned lanes)
{
    if (LLVMIsConstant(scalar))
        return repeat(scalar, lanes);
    LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first = LLVMBuildInsertElement(e->builder, none, scalar, integer(e->i64, 0), "");
    return LLVMBuildShuffleVector(e->builder, first, none,
                                  LLVMConstNull(LLVMVectorType(e->i32, lanes)), "");
}

LLVMValueRef binary(struct emitter *e, LLVMOpcode code, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(e->builder, code, a, b, "");
}

LLVMValueRef binary_with(struct emitter *e, LLVMOpcode code, LLVMValueRef a, uint64_t b)
{
    return binary(e, code, a, integer(LLVMTypeOf(a), b));
}

LLVMValueRef compare(struct emitter *e, LLVMIntPredicate relation, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(e->builder, relation, a, b, "");
}

LLVMValueRef compare_with(struct emitter *e, LLVMIntPredicate relation, LLVMValueRef a, uint64_t b)
{
    return compare(e, relation, a, integer(LLVMTypeOf(a), b));
}

LLVMValueRef choose(struct emitter *e, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b)
{
    return is_full(condition) ? a : LLVMBuildSelect(e->builder, condition, a, b, "");
}

LLVMValueRef to_width(struct emitter *e, LLVMValueRef value, LLVMTypeRef element, bool is_signed)
{
    return LLVMBuildIntCast2(e->builder, value, with_lanes(element, lanes_of(value)), is_signed,
                             "");
}

/* The integer of the same size. */
LLVMValueRef to_bits(struct emitter *e, LLVMValueRef value)
{
    unsigned lanes = lanes_of(value);
    switch (LLVMGetTypeKind(lane_type(value))) {
    case LLVMPointerTypeKind:
        return LLVMBuildPtrToInt(e->builder, value, with_lanes(e->i64, lanes), "");
    case LLVMFloatTypeKind:
        return LLVMBuildBitCast(e->builder, value, with_lanes(e->i32, lanes), "");
    case LLVMDoubleTypeKind:
        return LLVMBuildBitCast(e->builder, value, with_lanes(e->i64, lanes), "");
    default:
        return value;
    }
}

/* From an integer that is at least as wide. */
LLVMValueRef from_bits(struct emitter *e, LLVMValueRef bits, LLVMTypeRef element)
{
    LLVMTypeRef type = with_lanes(element, lanes_of(bits));
    switch (LLVMGetTypeKind(element)) {
    case LLVMPointerTypeKind:
        return LLVMBuildIntToPtr(e->builder, bits, type, "");
    case LLVMFloatTypeKind:
        return LLVMBuildBitCast(e->builder, to_width(e, bits, e->i32, false), type, "");
    case LLVMDoubleTypeKind:
        return LLVMBuildBitCast(e->builder, bits, type, "");
    default:
        return to_width(e, bits, element, false);
    }
}

LLVMValueRef advance(struct emitter *e, LLVMValueRef pointer, LLVMValueRef index, uint64_t scale)
{
    if (scale == 0 || scale > UINT32_MAX) {
        index = binary_with(e, LLVMMul, to_width(e, index, e->i64, true), scale);
        scale = 1;
    }
    LLVMTypeRef unit = scale == 1 ? e->i8 : LLVMArrayType2(e->i8, scale);
    return LLVMBuildGEP2(e->builder, unit, pointer, &index, 1, "");
}

LLVMValueRef advance_by(struct emitter *e, LLVMValueRef pointer, int64_t bytes)
{
    return bytes ? advance(e, pointer, integer(e->i64, bytes), 1) : pointer;
}

LLVMValueRef in_area(struct emitter *e, LLVMValueRef instruction, unsigned area)
{
    if (e->areas[area])
        LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(e->context, "tbaa", 4),
                        e->areas[area]);
    return instruction;
}

/* These claim no alignment: it gains nothing, and a kernel's claim may be false. */
LLVMValueRef load(struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer, unsigned area)
{
    LLVMValueRef value = LLVMBuildLoad2(e->builder, type, pointer, "");
    LLVMSetAlignment(value, 1);
    return in_area(e, value, area);
}

LLVMValueRef store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, unsigned area)
{
    LLVMValueRef instruction = LLVMBuildStore(e->builder, value, pointer);
    LLVMSetAlignment(instruction, 1);
    return in_area(e, instruction, area);
}

LLVMValueRef load_field(struct emitter *e, LLVMTypeRef type, size_t offset)
{
    return load(e, type, advance_by(e, e->frame, (int64_t)offset), AREA_FRAME);
}

void store_field(struct emitter *e, LLVMValueRef value, size_t offset)
{
    store(e, value, advance_by(e, e->frame, (int64_t)offset), AREA_FRAME);
}

LLVMValueRef new_alloca(struct emitter *e, LLVMTypeRef type)
{
    return LLVMBuildAlloca(e->prologue, type, "");
}

LLVMValueRef read_alloca(struct emitter *e, LLVMValueRef variable)
{
    return LLVMBuildLoad2(e->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef scratch(struct emitter *e, enum scratch which)
{
    if (!e->scratch[which]) {
        unsigned words = e->width * (which == SCRATCH_DATA ? IR_MAX_COMPONENTS : 1);
        e->scratch[which] = new_alloca(e, LLVMArrayType2(e->i64, words));
        LLVMSetAlignment(e->scratch[which], 64);
    }
    return e->scratch[which];
}

LLVMValueRef call_intrinsic(struct emitter *e, const char *name, LLVMTypeRef *types,
                            unsigned type_count, LLVMValueRef *arguments, unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(e->module, id, types, type_count);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

LLVMBasicBlockRef new_block(struct emitter *e)
{
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

void branch_seldom(struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef seldom,
                   LLVMBasicBlockRef usual)
{
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(e->context, "branch_weights", 14),
                                 LLVMValueAsMetadata(integer(e->i32, 1)),
                                 LLVMValueAsMetadata(integer(e->i32, 200))};
    LLVMMetadataRef node = LLVMMDNodeInContext2(e->context, weights, COUNT_OF(weights));
    LLVMSetMetadata(LLVMBuildCondBr(e->builder, condition, seldom, usual),
                    LLVMGetMDKindIDInContext(e->context, "prof", 4),
                    LLVMMetadataAsValue(e->context, node));
}

/* Code goes to the function's prologue until the next call. */
void swap_builders(struct emitter *e)
{
    LLVMBuilderRef builder = e->builder;
    e->builder = e->prologue;
    e->prologue = builder;
}
