/* One pure op, on scalars or on vectors. No result is ever poison and nothing traps, since inactive
 * lanes compute too. */
#include "compiler/codegen/emitter.h"

static LLVMValueRef comparison(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands)
{
    /* LLVM numbers its predicates on floats by the same bits as enum ir_relation. */
    if (ir_is_float(op->operands[0]->type))
        return LLVMBuildFCmp(e->builder, op->immediate & 15, operands[0], operands[1], "");
    static const LLVMIntPredicate relations[2][7] = {
        {0, LLVMIntEQ, LLVMIntUGT, LLVMIntUGE, LLVMIntULT, LLVMIntULE, LLVMIntNE},
        {0, LLVMIntEQ, LLVMIntSGT, LLVMIntSGE, LLVMIntSLT, LLVMIntSLE, LLVMIntNE},
    };
    unsigned outcomes = op->immediate & 7;
    if (outcomes == 0 || outcomes == 7)
        return integer(with_lanes(e->i1, lanes_of(operands[0])), outcomes);
    return compare(e, relations[(op->immediate & IR_SIGNED) != 0][outcomes], operands[0],
                   operands[1]);
}

static LLVMValueRef lies_in(struct emitter *e, LLVMValueRef address, size_t start, size_t size)
{
    LLVMValueRef first = load_field(e, e->i64, start), bytes = load_field(e, e->i64, size);
    if (lanes_of(address)) {
        first = splat(e, first, e->width);
        bytes = splat(e, bytes, e->width);
    }
    return compare(e, LLVMIntULT, binary(e, LLVMSub, address, first), bytes);
}

static LLVMValueRef space_of(struct emitter *e, LLVMValueRef pointer, LLVMTypeRef type)
{
    LLVMValueRef address = to_bits(e, pointer);
    LLVMValueRef local = lies_in(e, address, FIELD(local_memory), FIELD(local_bytes));
    LLVMValueRef private = lies_in(e, address, FIELD(registers), FIELD(register_bytes));
    return choose(e, local, integer(type, IR_LOCAL),
                  choose(e, private, integer(type, IR_PRIVATE), integer(type, IR_GLOBAL)));
}

/* Processors make halves only of floats. A double that is cut to a float, with the last bit set if
 * any was lost, then rounds to the same half. */
static LLVMValueRef round_to_odd(struct emitter *e, LLVMValueRef x)
{
    LLVMTypeRef type = type_of(e, IR_F32, lanes_of(x));
    LLVMValueRef nearest = LLVMBuildFPTrunc(e->builder, x, type, "");
    LLVMValueRef size = INTRINSIC(e, "llvm.fabs", x);
    LLVMValueRef kept =
        INTRINSIC(e, "llvm.fabs", LLVMBuildFPExt(e->builder, nearest, LLVMTypeOf(x), ""));
    LLVMValueRef above = LLVMBuildFCmp(e->builder, LLVMRealOGT, kept, size, "");
    LLVMValueRef inexact = LLVMBuildFCmp(e->builder, LLVMRealONE, kept, size, "");
    LLVMValueRef bits = binary(e, LLVMSub, to_bits(e, nearest), to_width(e, above, e->i32, false));
    bits = binary(e, LLVMOr, bits, to_width(e, inexact, e->i32, false));
    return LLVMBuildBitCast(e->builder, bits, type, "");
}

static LLVMTypeRef halves_like(struct emitter *e, LLVMValueRef value)
{
    return with_lanes(LLVMHalfTypeInContext(e->context), lanes_of(value));
}

static LLVMValueRef cast(struct emitter *e, LLVMOpcode code, LLVMValueRef a, LLVMTypeRef type)
{
    return LLVMBuildCast(e->builder, code, a, type, "");
}

static LLVMValueRef to_half(struct emitter *e, LLVMValueRef a, LLVMTypeRef type)
{
    if (lane_type(a) == type_of(e, IR_F64, 0))
        a = round_to_odd(e, a);
    else if (!LLVMIsConstant(a)) /* see keep_overflow in the front end */
        a = INTRINSIC(e, "llvm.arithmetic.fence", a);
    return cast(e, LLVMBitCast, cast(e, LLVMFPTrunc, a, halves_like(e, a)), type);
}

static LLVMValueRef shift(struct emitter *e, LLVMOpcode code, LLVMValueRef a, LLVMValueRef count)
{
    return binary(e, code, a,
                  binary_with(e, LLVMAnd, count, LLVMGetIntTypeWidth(lane_type(a)) - 1));
}

LLVMValueRef emit_arithmetic(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands)
{
    LLVMValueRef a = operands[0], b = operands[op->operand_count > 1];
    LLVMValueRef c = operands[op->operand_count - 1], no_poison = integer(e->i1, 0);
    LLVMTypeRef type = type_of(e, op->type, lanes_of(a));
    /* clang-format off */
    switch (op->code) {
    case IR_ADD:           return binary(e, LLVMAdd, a, b);
    case IR_SUB:           return binary(e, LLVMSub, a, b);
    case IR_MUL:           return binary(e, LLVMMul, a, b);
    case IR_SMUL_HIGH:     return emit_multiply_high(e, a, b, true);
    case IR_UMUL_HIGH:     return emit_multiply_high(e, a, b, false);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:          return emit_division(e, op->code, a, b);
    case IR_AND:           return binary(e, LLVMAnd, a, b);
    case IR_OR:            return binary(e, LLVMOr, a, b);
    case IR_XOR:           return binary(e, LLVMXor, a, b);
    case IR_SHL:           return shift(e, LLVMShl, a, b);
    case IR_LSHR:          return shift(e, LLVMLShr, a, b);
    case IR_ASHR:          return shift(e, LLVMAShr, a, b);
    case IR_SMIN:          return INTRINSIC(e, "llvm.smin", a, b);
    case IR_SMAX:          return INTRINSIC(e, "llvm.smax", a, b);
    case IR_UMIN:          return INTRINSIC(e, "llvm.umin", a, b);
    case IR_UMAX:          return INTRINSIC(e, "llvm.umax", a, b);
    case IR_SADD_SAT:      return INTRINSIC(e, "llvm.sadd.sat", a, b);
    case IR_UADD_SAT:      return INTRINSIC(e, "llvm.uadd.sat", a, b);
    case IR_SSUB_SAT:      return INTRINSIC(e, "llvm.ssub.sat", a, b);
    case IR_USUB_SAT:      return INTRINSIC(e, "llvm.usub.sat", a, b);
    case IR_FUNNEL_LEFT:   return INTRINSIC(e, "llvm.fshl", a, b, c);
    case IR_FUNNEL_RIGHT:  return INTRINSIC(e, "llvm.fshr", a, b, c);
    case IR_ABS:           return INTRINSIC(e, "llvm.abs", a, no_poison);
    case IR_CLZ:           return INTRINSIC(e, "llvm.ctlz", a, no_poison);
    case IR_CTZ:           return INTRINSIC(e, "llvm.cttz", a, no_poison);
    case IR_POPCOUNT:      return INTRINSIC(e, "llvm.ctpop", a);
    case IR_BYTE_SWAP:     return INTRINSIC(e, "llvm.bswap", a);
    case IR_BIT_REVERSE:   return INTRINSIC(e, "llvm.bitreverse", a);

    case IR_FADD:          return binary(e, LLVMFAdd, a, b);
    case IR_FSUB:          return binary(e, LLVMFSub, a, b);
    case IR_FMUL:          return binary(e, LLVMFMul, a, b);
    case IR_FDIV:          return binary(e, LLVMFDiv, a, b);
    case IR_FMIN:          return INTRINSIC(e, TARGET_MIN, a, b);
    case IR_FMAX:          return INTRINSIC(e, TARGET_MAX, a, b);
    case IR_COPYSIGN:      return INTRINSIC(e, "llvm.copysign", a, b);
    case IR_FMA:           return INTRINSIC(e, "llvm.fma", a, b, c);
    case IR_MAD:           return INTRINSIC(e, "llvm.fmuladd", a, b, c);
    case IR_FNEG:          return LLVMBuildFNeg(e->builder, a, "");
    case IR_FABS:          return INTRINSIC(e, "llvm.fabs", a);
    case IR_SQRT:
    case IR_RSQRT:         return emit_root(e, op, a);
    case IR_FLOOR:         return INTRINSIC(e, "llvm.floor", a);
    case IR_CEIL:          return INTRINSIC(e, "llvm.ceil", a);
    case IR_TRUNC:         return INTRINSIC(e, "llvm.trunc", a);
    case IR_RINT:          return INTRINSIC(e, "llvm.roundeven", a);
    case IR_MATH:          return emit_math(e, op, operands);

    case IR_COMPARE:       return comparison(e, op, operands);
    case IR_SELECT:        return choose(e, a, b, c);
    case IR_NARROW:        return cast(e, LLVMTrunc, a, type);
    case IR_ZEXT:          return cast(e, LLVMZExt, a, type);
    case IR_SEXT:          return cast(e, LLVMSExt, a, type);
    case IR_TO_SIGNED:     return LLVMBuildFreeze(e->builder, cast(e, LLVMFPToSI, a, type), "");
    case IR_TO_UNSIGNED:   return LLVMBuildFreeze(e->builder, cast(e, LLVMFPToUI, a, type), "");
    case IR_FROM_SIGNED:   return cast(e, LLVMSIToFP, a, type);
    case IR_FROM_UNSIGNED: return cast(e, LLVMUIToFP, a, type);
    case IR_FCONVERT:      return LLVMBuildFPCast(e->builder, a, type, "");
    case IR_TO_HALF:       return to_half(e, a, type);
    case IR_FROM_HALF:     return cast(e, LLVMFPExt, cast(e, LLVMBitCast, a, halves_like(e, a)), type);
    case IR_BITCAST:       return from_bits(e, to_bits(e, a), type_of(e, op->type, 0));
    case IR_OFFSET:        return advance(e, a, b, op->immediate);
    case IR_SPACE_OF:      return space_of(e, a, type);

    case IR_SOURCE_OPS:
    case IR_OTHER_OPS:     break;
    }
    /* clang-format on */
    __builtin_unreachable();
}
