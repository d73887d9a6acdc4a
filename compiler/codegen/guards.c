/* Guards. Where the offsets are rows, the ends of each row stand for all its lanes. */
#include "compiler/codegen/emitter.h"

enum { OFFSET, END, OBJECT };

/* Calls the frame's `watch` for offsets that are in the scratch buffer. */
static void call_watch(struct emitter *e, const struct ir_op *op, int64_t stride,
                       unsigned row_length)
{
    if (e->plan->variant.screening != SCREENS_ALL || !op->immediate)
        return;
    const struct ir_op *named = op->operands[OBJECT];
    LLVMValueRef object;
    if (is_uniform(shape_of(e->plan, named))) {
        object = scalar_of(e, named, 0);
    } else {
        object = lane_of(e, named, first_lane(e, e->mask));
        LLVMValueRef differ =
            compare(e, LLVMIntNE, vector_of(e, named), splat(e, object, e->width));
        trap_if(e, any_lane(e, binary(e, LLVMAnd, differ, e->mask)), op);
    }
    LLVMValueRef arguments[] = {e->frame,
                                integer(e->i64, op->immediate),
                                object,
                                to_width(e, e->sub_group, e->i64, false),
                                to_width(e, mask_bits(e, e->mask), e->i64, false),
                                scratch(e, SCRATCH_ADDRESS),
                                integer(e->i64, stride),
                                integer(e->i64, row_length)};
    LLVMTypeRef types[COUNT_OF(arguments)];
    for (unsigned i = 0; i < COUNT_OF(arguments); i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMValueRef is_clean =
        LLVMBuildCall2(e->builder, LLVMFunctionType(e->i32, types, COUNT_OF(types), false),
                       load_field(e, e->pointer, FIELD(watch)), arguments, COUNT_OF(arguments), "");
    trap_if(e, compare_with(e, LLVMIntEQ, is_clean, 0), op);
}

/* Goes on where some lane is active and the object may be watched. Returns where the ways meet, or
 * NULL if there is nothing to watch. */
static LLVMBasicBlockRef if_watched(struct emitter *e, const struct ir_op *op)
{
    if (e->plan->variant.screening != SCREENS_ALL || !op->immediate)
        return NULL;
    LLVMValueRef condition = any_lane(e, e->mask);
    if (IR_GUARD_KIND(op->immediate) != IR_GUARD_BARRIER) {
        LLVMValueRef watched = binary_with(e, LLVMAnd, load_field(e, e->i64, FIELD(watched)),
                                           IR_GUARD_OBJECTS(op->immediate));
        condition = binary(e, LLVMAnd, condition, compare_with(e, LLVMIntNE, watched, 0));
    }
    LLVMBasicBlockRef call = new_block(e), done = new_block(e);
    branch_seldom(e, condition, call, done);
    LLVMPositionBuilderAtEnd(e->builder, call);
    return done;
}

static void meet_at(struct emitter *e, LLVMBasicBlockRef done)
{
    LLVMBuildBr(e->builder, done);
    LLVMPositionBuilderAtEnd(e->builder, done);
}

static void guard_lanes(struct emitter *e, const struct ir_op *op)
{
    e->stamp = ++e->last_stamp;
    LLVMValueRef offsets = vector_of(e, op->operands[OFFSET]);
    LLVMValueRef outside = compare(e, LLVMIntUGE, offsets, vector_of(e, op->operands[END]));
    trap_if(e, any_lane(e, choose(e, e->mask, outside, integer(e->mask_type, 0))), op);
    LLVMBasicBlockRef done = if_watched(e, op);
    if (done) {
        spill(e, offsets, SCRATCH_ADDRESS);
        call_watch(e, op, 0, 1);
        meet_at(e, done);
    }
    e->stamp = e->visit_stamp;
}

static bool has_even_steps(const struct emitter *e, const struct shape *shape, int64_t *stride)
{
    *stride = offset_at(shape, e->row_length > 1) - offset_at(shape, 0);
    for (unsigned place = 0; place < e->row_length; place++)
        if (offset_at(shape, place) != offset_at(shape, 0) + place * *stride)
            return false;
    return true;
}

static void watch_rows(struct emitter *e, const struct ir_op *op)
{
    const struct ir_op *offset = op->operands[OFFSET];
    const struct shape *shape = shape_of(e->plan, offset);
    LLVMBasicBlockRef done = if_watched(e, op);
    if (!done)
        return;
    e->stamp = ++e->last_stamp;
    int64_t stride;
    if (has_even_steps(e, shape, &stride)) {
        for (unsigned row = 0; row < e->rows; row++)
            store(e, binary_with(e, LLVMAdd, scalar_of(e, offset, row), offset_at(shape, 0)),
                  lane_address(e, SCRATCH_ADDRESS, integer(e->i64, row), 8), IR_GENERIC);
        call_watch(e, op, stride, is_uniform(shape) ? e->width : e->row_length);
    } else {
        spill(e, vector_of(e, offset), SCRATCH_ADDRESS);
        call_watch(e, op, 0, 1);
    }
    e->stamp = e->visit_stamp;
    meet_at(e, done);
}

static LLVMValueRef rows_fit(struct emitter *e, const struct ir_op *op)
{
    const struct ir_op *offset = op->operands[OFFSET];
    const struct shape *shape = shape_of(e->plan, offset);
    struct span span = offset_span(e->plan, shape);
    LLVMValueRef room = INTRINSIC(e, "llvm.usub.sat", scalar_of(e, op->operands[END], 0),
                                  integer(e->i64, (uint64_t)span.high - span.low));
    LLVMValueRef fit = test_of(e, offset);
    for (unsigned row = 0; row < (has_one_base(shape) ? 1 : e->rows); row++)
        fit = binary(e, LLVMAnd, fit,
                     compare(e, LLVMIntULT,
                             binary_with(e, LLVMAdd, scalar_of(e, offset, row), span.low), room));
    return LLVMBuildFreeze(e->builder, fit, "");
}

void emit_guard(struct emitter *e, const struct ir_op *op)
{
    if (shape_of(e->plan, op->operands[OFFSET])->spread == VARYING ||
        !is_uniform(shape_of(e->plan, op->operands[END]))) {
        guard_lanes(e, op);
        return;
    }
    LLVMBasicBlockRef by_rows = new_block(e), by_lanes = new_block(e), done = new_block(e);
    branch_seldom(e, LLVMBuildNot(e->builder, rows_fit(e, op), ""), by_lanes, by_rows);
    LLVMPositionBuilderAtEnd(e->builder, by_lanes);
    if (is_uniform(shape_of(e->plan, op->operands[OFFSET])))
        trap_if(e, any_lane(e, e->mask), op);
    else
        guard_lanes(e, op);
    LLVMBuildBr(e->builder, done);
    LLVMPositionBuilderAtEnd(e->builder, by_rows);
    watch_rows(e, op);
    meet_at(e, done);
}
