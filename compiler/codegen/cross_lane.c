/* The ops that work across lanes: reductions, scans, shuffles and ballots. */
#include "compiler/codegen/emitter.h"

#include <math.h>

static bool holds_floats(LLVMValueRef value)
{
    return LLVMGetTypeKind(lane_type(value)) != LLVMIntegerTypeKind;
}

LLVMValueRef combine(struct emitter *e, enum ir_combine how, LLVMValueRef a, LLVMValueRef b)
{
    bool floats = holds_floats(a);
    switch (how) {
    case IR_COMBINE_ADD:
        return binary(e, floats ? LLVMFAdd : LLVMAdd, a, b);
    case IR_COMBINE_MUL:
        return binary(e, floats ? LLVMFMul : LLVMMul, a, b);
    case IR_COMBINE_MIN:
        return INTRINSIC(e, floats ? TARGET_MIN : "llvm.smin", a, b);
    case IR_COMBINE_MAX:
        return INTRINSIC(e, floats ? TARGET_MAX : "llvm.smax", a, b);
    case IR_COMBINE_UMIN:
        return INTRINSIC(e, "llvm.umin", a, b);
    case IR_COMBINE_UMAX:
        return INTRINSIC(e, "llvm.umax", a, b);
    case IR_COMBINE_AND:
        return binary(e, LLVMAnd, a, b);
    case IR_COMBINE_OR:
        return binary(e, LLVMOr, a, b);
    case IR_COMBINE_XOR:
        return binary(e, LLVMXor, a, b);
    default:
        return b;
    }
}

static LLVMValueRef identity(enum ir_combine how, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (holds_floats(vector))
        return real(type, how == IR_COMBINE_MIN   ? INFINITY
                          : how == IR_COMBINE_MAX ? -INFINITY
                                                  : (double)(how == IR_COMBINE_MUL));
    uint64_t sign = UINT64_C(1) << (LLVMGetIntTypeWidth(lane_type(vector)) - 1);
    return integer(type, how == IR_COMBINE_MIN                             ? sign - 1
                         : how == IR_COMBINE_MAX                           ? sign
                         : how == IR_COMBINE_UMIN || how == IR_COMBINE_AND ? UINT64_MAX
                                                                           : how == IR_COMBINE_MUL);
}

/* Gives each lane the result of its cluster. */
LLVMValueRef reduce_lanes(struct emitter *e, enum ir_combine how, LLVMValueRef vector,
                          unsigned cluster)
{
    vector = choose(e, e->mask, vector, identity(how, vector));
    for (unsigned distance = cluster / 2; distance; distance /= 2) {
        unsigned picks[IR_MAX_WIDTH];
        for (unsigned lane = 0; lane < e->width; lane++)
            picks[lane] = lane ^ distance;
        vector = combine(e, how, vector, shuffle(e, vector, NULL, picks, e->width));
    }
    return vector;
}

static LLVMValueRef shift_up(struct emitter *e, LLVMValueRef vector, LLVMValueRef filling,
                             unsigned distance)
{
    unsigned picks[IR_MAX_WIDTH];
    for (unsigned lane = 0; lane < e->width; lane++)
        picks[lane] = e->width + lane - distance;
    return shuffle(e, filling, vector, picks, e->width);
}

LLVMValueRef scan_lanes(struct emitter *e, enum ir_combine how, LLVMValueRef vector, bool exclusive)
{
    LLVMValueRef none = identity(how, vector);
    vector = choose(e, e->mask, vector, none);
    for (unsigned distance = 1; distance < e->width; distance *= 2)
        vector = combine(e, how, shift_up(e, vector, none, distance), vector);
    return exclusive ? shift_up(e, vector, none, 1) : vector;
}

static LLVMValueRef permute_by_lane(struct emitter *e, LLVMValueRef words, LLVMValueRef lanes)
{
    spill(e, words, SCRATCH_DATA);
    LLVMValueRef result = words;
    for (unsigned lane = 0; lane < e->width; lane++) {
        LLVMValueRef place = integer(e->i32, lane);
        LLVMValueRef source = LLVMBuildExtractElement(e->builder, lanes, place, "");
        LLVMValueRef element =
            load(e, e->i32, lane_address(e, SCRATCH_DATA, source, 4), IR_GENERIC);
        result = LLVMBuildInsertElement(e->builder, result, element, place, "");
    }
    return result;
}

/* Every type moves as words of 32 bits. LLVM 22 crashes or never ends on some of the permutes that
 * it would make of other sizes, or of 64 lanes. */
static LLVMValueRef permute(struct emitter *e, LLVMValueRef vector, LLVMValueRef lanes,
                            enum ir_type type)
{
    LLVMValueRef bits = to_bits(e, vector), result = NULL;
    for (unsigned shift = 0; shift < ir_bits(type); shift += 32) {
        LLVMValueRef words = to_width(e, binary_with(e, LLVMLShr, bits, shift), e->i32, false);
        words = native_permute(e, words, lanes) ?: permute_by_lane(e, words, lanes);
        words = binary_with(e, LLVMShl, to_width(e, words, lane_type(bits), false), shift);
        result = result ? binary(e, LLVMOr, result, words) : words;
    }
    return from_bits(e, result, lane_type(vector));
}

static void emit_shuffle(struct emitter *e, const struct ir_op *op)
{
    const struct ir_op *value = op->operands[0];
    bool uniform = is_uniform(shape_of(e->plan, op->operands[1]));
    LLVMValueRef lane = uniform ? scalar_of(e, op->operands[1], 0) : vector_of(e, op->operands[1]);
    lane = binary_with(e, LLVMAnd, lane, e->width - 1);
    if (uniform)
        define_rows(e, op, VALUES(lane_of(e, value, lane)), 1);
    else
        define_vector(
            e, op,
            permute(e, LLVMBuildFreeze(e->builder, vector_of(e, value), ""), lane, op->type));
}

void emit_cross_lane(struct emitter *e, const struct ir_op *op)
{
    if (op->code == IR_SHUFFLE) {
        emit_shuffle(e, op);
        return;
    }
    LLVMValueRef vector = vector_of(e, op->operands[0]);
    if (op->code == IR_BALLOT) {
        LLVMValueRef bits = mask_bits(e, binary(e, LLVMAnd, e->mask, vector));
        define_rows(e, op, VALUES(to_width(e, bits, e->i64, false)), 1);
    } else if (op->code == IR_REDUCE) {
        unsigned cluster = IR_REDUCE_CLUSTER(op->immediate);
        cluster = cluster && cluster < e->width ? cluster : e->width;
        vector = reduce_lanes(e, IR_REDUCE_COMBINE(op->immediate), vector, cluster);
        LLVMValueRef first = LLVMBuildExtractElement(e->builder, vector, integer(e->i32, 0), "");
        if (cluster == e->width)
            define_rows(e, op, &first, 1);
        else
            define_vector(e, op, vector);
    } else {
        define_vector(e, op, scan_lanes(e, op->immediate, vector, op->code == IR_SCAN_EXCLUSIVE));
    }
}
