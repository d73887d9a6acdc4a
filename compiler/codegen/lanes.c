/* Masks, and loops that take one lane at a time. */
#include "compiler/codegen/emitter.h"

bool is_full(LLVMValueRef mask)
{
    return mask == LLVMConstAllOnes(LLVMTypeOf(mask));
}

LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask)
{
    return LLVMBuildBitCast(e->builder, mask, LLVMIntTypeInContext(e->context, lanes_of(mask)), "");
}

LLVMValueRef mask_from_bits(struct emitter *e, LLVMValueRef bits)
{
    bits = to_width(e, bits, LLVMIntTypeInContext(e->context, e->width), false);
    return LLVMBuildBitCast(e->builder, bits, e->mask_type, "");
}

LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask)
{
    return is_full(mask) ? integer(e->i1, 1) : compare_with(e, LLVMIntNE, mask_bits(e, mask), 0);
}

LLVMValueRef every_lane(struct emitter *e, LLVMValueRef mask)
{
    return compare_with(e, LLVMIntEQ, mask_bits(e, mask), UINT64_MAX);
}

static LLVMValueRef count_zeros(struct emitter *e, const char *intrinsic, LLVMValueRef bits)
{
    bits = to_width(e, bits, e->i64, false);
    return INTRINSIC(e, intrinsic, bits, integer(e->i1, 0));
}

LLVMValueRef first_lane(struct emitter *e, LLVMValueRef mask)
{
    return count_zeros(e, "llvm.cttz", mask_bits(e, mask));
}

LLVMValueRef last_lane(struct emitter *e, LLVMValueRef mask)
{
    return binary_with(e, LLVMXor, count_zeros(e, "llvm.ctlz", mask_bits(e, mask)), 63);
}

void spill(struct emitter *e, LLVMValueRef vector, enum scratch which)
{
    store(e, vector, scratch(e, which), IR_GENERIC);
}

LLVMValueRef lane_address(struct emitter *e, enum scratch which, LLVMValueRef lane, unsigned size)
{
    return advance(e, scratch(e, which), lane, size);
}

/* Runs the body for `count` lanes at a time, and then goes to `done`. */
static void for_all_lanes(struct emitter *e, lane_body *body, const void *context,
                          LLVMBasicBlockRef done)
{
    enum { UNROLLED = 8 };
    LLVMValueRef counter = new_alloca(e, e->i64);
    LLVMBasicBlockRef loop = new_block(e);
    LLVMBuildStore(e->builder, integer(e->i64, 0), counter);
    LLVMBuildBr(e->builder, loop);
    LLVMPositionBuilderAtEnd(e->builder, loop);
    LLVMValueRef first = read_alloca(e, counter);
    for (unsigned i = 0; i < UNROLLED; i++)
        body(e, binary_with(e, LLVMAdd, first, i), context);
    LLVMValueRef next = binary_with(e, LLVMAdd, first, UNROLLED);
    LLVMBuildStore(e->builder, next, counter);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntULT, next, e->width), loop, done);
}

static void for_set_lanes(struct emitter *e, lane_body *body, const void *context,
                          LLVMBasicBlockRef done)
{
    LLVMValueRef left = new_alloca(e, e->i64);
    LLVMBasicBlockRef loop = new_block(e);
    LLVMBuildStore(e->builder, to_width(e, mask_bits(e, e->mask), e->i64, false), left);
    LLVMBuildBr(e->builder, loop);
    LLVMPositionBuilderAtEnd(e->builder, loop);
    LLVMValueRef bits = read_alloca(e, left);
    body(e, count_zeros(e, "llvm.cttz", bits), context);
    bits = binary(e, LLVMAnd, bits, binary_with(e, LLVMSub, bits, 1));
    LLVMBuildStore(e->builder, bits, left);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntNE, bits, 0), loop, done);
}

/* In lane order. The mask must not be empty, and the body must not ask for the values of ops. */
void for_each_lane(struct emitter *e, bool unroll, lane_body *body, const void *context)
{
    LLVMBasicBlockRef done = new_block(e);
    if (!unroll || !has_room_to_unroll(e)) {
        for_set_lanes(e, body, context, done);
    } else if (is_full(e->mask)) {
        for_all_lanes(e, body, context, done);
    } else {
        LLVMBasicBlockRef all = new_block(e), some = new_block(e);
        LLVMBuildCondBr(e->builder, every_lane(e, e->mask), all, some);
        LLVMPositionBuilderAtEnd(e->builder, all);
        for_all_lanes(e, body, context, done);
        LLVMPositionBuilderAtEnd(e->builder, some);
        for_set_lanes(e, body, context, done);
    }
    LLVMPositionBuilderAtEnd(e->builder, done);
}

static void call_for_lane(struct emitter *e, LLVMValueRef lane, const void *context)
{
    const struct ir_op *op = context;
    LLVMTypeRef first = type_of(e, op->operands[0]->type, 0);
    LLVMValueRef arguments[] = {
        e->frame,
        load(e, first, lane_address(e, SCRATCH_ADDRESS, lane, 8), IR_GENERIC),
        load(e, e->pointer, lane_address(e, SCRATCH_OTHER, lane, 8), IR_GENERIC),
    };
    LLVMTypeRef type =
        LLVMFunctionType(type_of(e, op->type, 0), TYPES(e->pointer, first, e->pointer), 3, false);
    LLVMValueRef function =
        load_field(e, e->pointer, op->code == IR_PRINT ? FIELD(print) : FIELD(ask));
    store(e, LLVMBuildCall2(e->builder, type, function, arguments, 3, ""),
          lane_address(e, SCRATCH_RESULT, lane, ir_bytes(op->type)), IR_GENERIC);
}

void emit_host_call(struct emitter *e, const struct ir_op *op)
{
    spill(e, vector_of(e, op->operands[0]), SCRATCH_ADDRESS);
    spill(e, vector_of(e, op->operands[1]), SCRATCH_OTHER);
    for_each_lane(e, false, call_for_lane, op);
    define_vector(e, op,
                  load(e, type_of(e, op->type, e->width), scratch(e, SCRATCH_RESULT), IR_GENERIC));
}
