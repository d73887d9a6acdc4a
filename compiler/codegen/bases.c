/* The scalars of an op that is not varying: its value, or its rows' bases and, if its shape is a
 * guess, the test of that. A test looks at a row's least and greatest element. */
#include "compiler/codegen/emitter.h"

struct row {
    struct emitter *e;
    const struct ir_op *op;
    unsigned index;
    LLVMValueRef operands[3];
    LLVMValueRef test;
};

static void require(struct row *row, LLVMValueRef condition)
{
    row->test = binary(row->e, LLVMAnd, row->test, condition);
}

static LLVMValueRef low_mask(struct row *row)
{
    unsigned bits = shape_of(row->e->plan, row->op)->low_bits;
    return integer(LLVMTypeOf(row->operands[0]), (UINT64_C(1) << bits) - 1);
}

static LLVMValueRef guess_arm(struct row *row)
{
    struct emitter *e = row->e;
    const struct shape *shape = shape_of(e->plan, row->op);
    LLVMValueRef condition = vector_of(e, row->op->operands[0]);
    condition = slice(e, condition, row->index * e->row_length, e->row_length);
    LLVMValueRef bits = LLVMBuildFreeze(e->builder, mask_bits(e, condition), "");
    LLVMValueRef all = compare_with(e, LLVMIntEQ, bits, UINT64_MAX);
    LLVMValueRef none = compare_with(e, LLVMIntEQ, bits, 0);
    bool first = same_offsets(e->plan, shape, shape_of(e->plan, row->op->operands[1]));
    bool second = same_offsets(e->plan, shape, shape_of(e->plan, row->op->operands[2]));
    require(row, first && second ? binary(e, LLVMOr, all, none) : first ? all : none);
    return first && second ? choose(e, all, row->operands[1], row->operands[2])
                           : row->operands[first ? 1 : 2];
}

static LLVMValueRef guess_base(struct row *row)
{
    struct emitter *e = row->e;
    const struct ir_op *op = row->op;
    if (op->code == IR_SELECT)
        return guess_arm(row);
    unsigned moving = shape_of(e->plan, op->operands[0])->offsets ? 0 : 1;
    LLVMValueRef base = row->operands[moving], other = row->operands[!moving];
    if (op->code == IR_OR || op->code == IR_XOR) {
        require(row, compare_with(e, LLVMIntEQ, binary(e, LLVMAnd, other, low_mask(row)), 0));
        return emit_arithmetic(e, op, row->operands);
    }

    struct span span = offset_span(e->plan, shape_of(e->plan, op->operands[moving]));
    LLVMValueRef low = row->operands[moving] = binary_with(e, LLVMAdd, base, span.low);
    LLVMValueRef of_low = emit_arithmetic(e, op, row->operands);
    LLVMValueRef high = row->operands[moving] = binary_with(e, LLVMAdd, base, span.high);
    LLVMValueRef of_high = emit_arithmetic(e, op, row->operands);
    require(row, compare(e, ir_has_trait(op, BY_SIGN) ? LLVMIntSLE : LLVMIntULE, low, high));

    if (op->code == IR_SMIN || op->code == IR_UMIN || op->code == IR_SMAX || op->code == IR_UMAX) {
        bool is_min = op->code == IR_SMIN || op->code == IR_UMIN;
        require(row, compare(e, LLVMIntEQ, is_min ? of_high : of_low, is_min ? high : low));
        return base;
    }
    if (!shape_of(e->plan, op)->offsets) {
        require(row, compare(e, LLVMIntEQ, of_low, of_high));
        return of_low;
    }
    if (op->code == IR_AND) {
        LLVMValueRef carry = binary(e, LLVMAnd, other, binary_with(e, LLVMAdd, other, 1));
        require(row, compare_with(e, LLVMIntEQ, carry, 0));
    }
    if (op->operand_count > 1)
        require(row, compare_with(e, LLVMIntEQ, binary(e, LLVMSub, of_high, of_low),
                                  span.high - span.low));
    return binary_with(e, LLVMSub, of_low, span.low);
}

static LLVMValueRef emit_base(struct row *row)
{
    struct emitter *e = row->e;
    const struct ir_op *op = row->op;
    if (!op->operand_count)
        return emit_source(e, op, row->index);
    for (unsigned i = 0; i < op->operand_count; i++)
        if (shape_of(e->plan, op->operands[i])->spread != VARYING)
            row->operands[i] = scalar_of(e, op->operands[i], row->index);

    const struct shape *shape = shape_of(e->plan, op);
    if (shape->guess_here)
        return guess_base(row);
    LLVMValueRef base = emit_arithmetic(e, op, row->operands);
    if (shape->low_bits)
        base = binary(e, LLVMAnd, base, LLVMConstNot(low_mask(row)));
    return base;
}

void emit_scalars(struct emitter *e, const struct ir_op *op, LLVMValueRef *scalars)
{
    const struct shape *shape = shape_of(e->plan, op);
    struct row row = {e, op, .test = integer(e->i1, 1)};
    for (; row.index < (is_uniform(shape) ? 1 : e->rows); row.index++)
        scalars[row.index] = row.index && shape->rows_agree ? scalars[0] : emit_base(&row);
    if (!shape->guessed)
        return;
    for (unsigned i = 0; i < op->operand_count; i++)
        require(&row, test_of(e, op->operands[i]));
    scalars[e->rows] = row.test;
}
