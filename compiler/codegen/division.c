/* Integer division and the high half of a product, which processors lack for vectors. */
#include "compiler/codegen/emitter.h"

static const uint8_t divisions[] = {
    [IR_SDIV] = LLVMSDiv, [IR_UDIV] = LLVMUDiv, [IR_SREM] = LLVMSRem, [IR_UREM] = LLVMURem};

static unsigned bits_of(LLVMValueRef value)
{
    return LLVMGetIntTypeWidth(lane_type(value));
}

static LLVMValueRef safe_divisor(struct emitter *e, LLVMValueRef b, bool is_signed, LLVMValueRef a)
{
    LLVMValueRef traps = compare_with(e, LLVMIntEQ, b, 0);
    if (is_signed) {
        LLVMValueRef least = compare_with(e, LLVMIntEQ, a, UINT64_C(1) << (bits_of(a) - 1));
        LLVMValueRef negates = compare_with(e, LLVMIntEQ, b, UINT64_MAX);
        if (!LLVMIsNull(negates))
            traps = binary(e, LLVMOr, traps, binary(e, LLVMAnd, least, negates));
    }
    return LLVMIsNull(traps) ? b : choose(e, traps, integer(LLVMTypeOf(b), 1), b);
}

/* A double holds the quotient of 32-bit integers closely enough
 * to truncate, as a float does that of 16-bit ones. */
static LLVMValueRef divide_as_floats(struct emitter *e, LLVMValueRef a, LLVMValueRef b,
                                     bool is_signed)
{
    LLVMTypeRef type = type_of(e, bits_of(a) == 32 ? IR_F64 : IR_F32, lanes_of(a));
    LLVMOpcode to_float = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef quotient = binary(e, LLVMFDiv, LLVMBuildCast(e->builder, to_float, a, type, ""),
                                   LLVMBuildCast(e->builder, to_float, b, type, ""));
    return LLVMBuildCast(e->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(a),
                         "");
}

/* An estimate in doubles that is a little too small, another for what that leaves, and at most one
 * more. The divisor is not 0. */
static LLVMValueRef divide_long(struct emitter *e, LLVMValueRef a, LLVMValueRef b)
{
    LLVMTypeRef type = LLVMTypeOf(a), doubles = type_of(e, IR_F64, lanes_of(a));
    LLVMValueRef inverse = binary(e, LLVMFDiv, real(doubles, 1 - 0x1p-49),
                                  LLVMBuildUIToFP(e->builder, b, doubles, ""));
    LLVMValueRef quotient = LLVMConstNull(type);
    for (unsigned round = 0; round < 2; round++) {
        LLVMValueRef part =
            binary(e, LLVMFMul, LLVMBuildUIToFP(e->builder, a, doubles, ""), inverse);
        part = LLVMBuildFPToUI(e->builder, part, type, "");
        quotient = binary(e, LLVMAdd, quotient, part);
        a = binary(e, LLVMSub, a, binary(e, LLVMMul, part, b));
    }
    return binary(e, LLVMAdd, quotient, to_width(e, compare(e, LLVMIntUGE, a, b), e->i64, false));
}

static LLVMValueRef divide_signed_long(struct emitter *e, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef size = divide_long(e, INTRINSIC(e, "llvm.abs", a, integer(e->i1, 0)),
                                    INTRINSIC(e, "llvm.abs", b, integer(e->i1, 0)));
    return choose(e, compare_with(e, LLVMIntSLT, binary(e, LLVMXor, a, b), 0),
                  LLVMBuildNeg(e->builder, size, ""), size);
}

/* LLVM multiplies by the inverse of a constant, but for 64 bits only a lane at a time. */
static bool divides_as_floats(const struct emitter *e, LLVMValueRef b)
{
    if (!lanes_of(b))
        return false;
    if (bits_of(b) < 64)
        return !LLVMIsConstant(b);
    LLVMValueRef constant = LLVMIsConstant(b) ? LLVMGetAggregateElement(b, 0) : NULL;
    return e->target->converts_longs &&
           !(constant && LLVMIsAConstantInt(constant) &&
             __builtin_popcountll(LLVMConstIntGetZExtValue(constant)) == 1);
}

LLVMValueRef emit_division(struct emitter *e, enum ir_opcode code, LLVMValueRef a, LLVMValueRef b)
{
    bool is_signed = ir_op_infos[code].traits & BY_SIGN;
    if (!LLVMIsConstant(b)) {
        a = LLVMBuildFreeze(e->builder, a, "");
        b = LLVMBuildFreeze(e->builder, b, "");
    }
    b = safe_divisor(e, b, is_signed, a);
    if (!divides_as_floats(e, b))
        return binary(e, divisions[code], a, b);
    LLVMValueRef quotient = bits_of(a) < 64 ? divide_as_floats(e, a, b, is_signed)
                            : is_signed     ? divide_signed_long(e, a, b)
                                            : divide_long(e, a, b);
    if (code == IR_SDIV || code == IR_UDIV)
        return quotient;
    return binary(e, LLVMSub, a, binary(e, LLVMMul, quotient, b));
}

/* From four products of halves, which is all that vectors have. */
static LLVMValueRef multiply_high_long(struct emitter *e, LLVMValueRef a, LLVMValueRef b,
                                       bool is_signed)
{
    LLVMValueRef halves[2][2] = {
        {binary_with(e, LLVMAnd, a, UINT32_MAX), binary_with(e, LLVMLShr, a, 32)},
        {binary_with(e, LLVMAnd, b, UINT32_MAX), binary_with(e, LLVMLShr, b, 32)}};
    LLVMValueRef low = binary_with(e, LLVMLShr, binary(e, LLVMMul, halves[0][0], halves[1][0]), 32);
    LLVMValueRef first = binary(e, LLVMAdd, binary(e, LLVMMul, halves[0][1], halves[1][0]), low);
    LLVMValueRef second = binary(e, LLVMAdd, binary(e, LLVMMul, halves[0][0], halves[1][1]),
                                 binary_with(e, LLVMAnd, first, UINT32_MAX));
    LLVMValueRef high = binary(e, LLVMMul, halves[0][1], halves[1][1]);
    high = binary(e, LLVMAdd, high, binary_with(e, LLVMLShr, first, 32));
    high = binary(e, LLVMAdd, high, binary_with(e, LLVMLShr, second, 32));
    if (!is_signed)
        return high;
    high = binary(e, LLVMSub, high, binary(e, LLVMAnd, binary_with(e, LLVMAShr, a, 63), b));
    return binary(e, LLVMSub, high, binary(e, LLVMAnd, binary_with(e, LLVMAShr, b, 63), a));
}

LLVMValueRef emit_multiply_high(struct emitter *e, LLVMValueRef a, LLVMValueRef b, bool is_signed)
{
    unsigned bits = bits_of(a);
    if (bits == 64 && lanes_of(a))
        return multiply_high_long(e, a, b, is_signed);
    LLVMTypeRef wide = LLVMIntTypeInContext(e->context, 2 * bits);
    LLVMValueRef product =
        binary(e, LLVMMul, to_width(e, a, wide, is_signed), to_width(e, b, wide, is_signed));
    return LLVMBuildTrunc(e->builder, binary_with(e, LLVMLShr, product, bits), LLVMTypeOf(a), "");
}
