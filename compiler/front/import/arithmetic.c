/* Arithmetic, comparisons, selects and conversions, a component at a time. */
#include "compiler/front/import/importer.h"

enum { HALF_SIGN = 0x8000, MOST_OPERANDS = 3 };

/* A float has over twice a half's precision, so rounding twice does no harm but in an fma. */
static struct ir_op *apply_to_halves(struct importer *importer, enum ir_opcode code,
                                     uint64_t immediate, unsigned count,
                                     struct ir_op *const *operands)
{
    if (code == IR_FNEG)
        return with_constant(importer, IR_XOR, operands[0], HALF_SIGN);
    if (code == IR_FABS)
        return with_constant(importer, IR_AND, operands[0], HALF_SIGN - 1);
    enum ir_type type = code == IR_FMA ? IR_F64 : IR_F32;
    struct ir_op *widened[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < count; i++) {
        widened[i] = unary(importer, IR_FROM_HALF, IR_F32, operands[i]);
        if (type == IR_F64)
            widened[i] = unary(importer, IR_FCONVERT, type, widened[i]);
    }
    if (code == IR_COMPARE)
        return compare(importer, immediate, widened[0], widened[1]);
    return unary(importer, IR_TO_HALF, IR_I16,
                 ir_emit(&importer->builder, code, type, immediate, count, widened));
}

static struct ir_op *odd_funnel_shift(struct importer *importer, enum ir_opcode code, unsigned bits,
                                      struct ir_op *const *operands)
{
    struct ir_op *count = with_constant(importer, IR_UREM, operands[2], bits);
    struct ir_op *rest = binary(importer, IR_SUB, constant(importer, count->type, bits), count);
    bool left = code == IR_FUNNEL_LEFT;
    return binary(importer, IR_OR, binary(importer, IR_SHL, operands[0], left ? count : rest),
                  binary(importer, IR_LSHR, operands[1], left ? rest : count));
}

/* The result may have its spare bits set. */
static struct ir_op *apply_to_odd_width(struct importer *importer, enum ir_opcode code,
                                        uint64_t immediate, unsigned bits, unsigned count,
                                        struct ir_op *const *operands)
{
    enum ir_type type = operands[0]->type;
    unsigned spare = ir_bits(type) - bits;
    struct ir_op *first = operands[0], *second = operands[count - 1];
    switch (code) {
    case IR_SADD_SAT:
    case IR_UADD_SAT:
    case IR_SSUB_SAT:
    case IR_USUB_SAT:
        first = binary(importer, code, with_constant(importer, IR_SHL, first, spare),
                       with_constant(importer, IR_SHL, second, spare));
        return with_constant(importer, IR_LSHR, first, spare);
    case IR_BYTE_SWAP:
    case IR_BIT_REVERSE:
        return with_constant(importer, IR_LSHR, unary(importer, code, type, first), spare);
    case IR_CLZ:
        return with_constant(importer, IR_SUB, unary(importer, code, type, first), spare);
    case IR_CTZ:
        return unary(importer, code, type, with_constant(importer, IR_OR, first, ~low_bits(bits)));
    case IR_FUNNEL_LEFT:
    case IR_FUNNEL_RIGHT:
        INVARIANT(count == 3);
        return odd_funnel_shift(importer, code, bits, operands);
    case IR_ASHR:
        return binary(importer, code, spread_sign(importer, first, bits), second);
    case IR_ABS:
        return unary(importer, code, type, spread_sign(importer, first, bits));
    case IR_SDIV:
    case IR_SREM:
    case IR_SMIN:
    case IR_SMAX:
        return binary(importer, code, spread_sign(importer, first, bits),
                      spread_sign(importer, second, bits));
    default:
        return ir_emit(&importer->builder, code, type, immediate, count, operands);
    }
}

struct ir_op *apply(struct importer *importer, enum ir_opcode code, uint64_t immediate,
                    struct part_type type, unsigned count, struct ir_op *const *operands)
{
    if (type.half)
        return apply_to_halves(importer, code, immediate, count, operands);
    if (code == IR_COMPARE && immediate & IR_SIGNED)
        return compare(importer, immediate, spread_sign(importer, operands[0], type.bits),
                       spread_sign(importer, operands[1], type.bits));
    if (code == IR_COMPARE)
        return compare(importer, immediate, operands[0], operands[1]);
    if (type.bits == ir_bits(type.type))
        return ir_emit(&importer->builder, code, type.type, immediate, count, operands);
    return trim(importer, apply_to_odd_width(importer, code, immediate, type.bits, count, operands),
                type.bits);
}

static enum ir_opcode opcode_for(struct importer *importer, LLVMValueRef source, LLVMOpcode code)
{
    static const enum ir_opcode opcodes[] = {
        [LLVMAdd] = IR_ADD,   [LLVMSub] = IR_SUB,   [LLVMMul] = IR_MUL,   [LLVMSDiv] = IR_SDIV,
        [LLVMUDiv] = IR_UDIV, [LLVMSRem] = IR_SREM, [LLVMURem] = IR_UREM, [LLVMAnd] = IR_AND,
        [LLVMOr] = IR_OR,     [LLVMXor] = IR_XOR,   [LLVMShl] = IR_SHL,   [LLVMLShr] = IR_LSHR,
        [LLVMAShr] = IR_ASHR, [LLVMFAdd] = IR_FADD, [LLVMFSub] = IR_FSUB, [LLVMFMul] = IR_FMUL,
        [LLVMFDiv] = IR_FDIV, [LLVMFNeg] = IR_FNEG,
    };
    if (code >= COUNT_OF(opcodes) || !opcodes[code])
        unsupported(importer,
                    arena_format(importer->front->scratch, "LLVM's instruction %d", code));
    /* Instcombine writes a sum as `or` when it can, and only sums show how an index runs. */
    bool is_sum = code == LLVMOr && LLVMGetIsDisjoint(source);
    return is_sum ? IR_ADD : opcodes[code];
}

static bool is_fusable_product(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMFMul &&
           LLVMGetFastMathFlags(value) & LLVMFastMathAllowContract && has_one_use(value);
}

/* Clang fuses within an expression. Under -cl-mad-enable it leaves all fusing to us. */
static bool fuse(struct importer *importer, LLVMValueRef source, LLVMOpcode code, struct value sum)
{
    if ((code != LLVMFAdd && code != LLVMFSub) ||
        !(LLVMGetFastMathFlags(source) & LLVMFastMathAllowContract))
        return false;
    unsigned side = !is_fusable_product(LLVMGetOperand(source, 0));
    LLVMValueRef product = LLVMGetOperand(source, side);
    if (!is_fusable_product(product))
        return false;
    for (unsigned i = 0; i < sum.count; i++) {
        struct ir_op *operands[] = {operand_of(importer, product, 0).parts[i],
                                    operand_of(importer, product, 1).parts[i],
                                    operand_of(importer, source, !side).parts[i]};
        struct ir_op **subtracted = &operands[side ? 0 : 2];
        if (code == LLVMFSub)
            *subtracted = apply(importer, IR_FNEG, 0, sum.types[i], 1, subtracted);
        sum.parts[i] = apply(importer, IR_MAD, 0, sum.types[i], 3, operands);
    }
    return true;
}

static struct value import_arithmetic(struct importer *importer, LLVMValueRef source,
                                      LLVMOpcode llvm_code)
{
    enum ir_opcode code = opcode_for(importer, source, llvm_code);
    if (is_wide(LLVMTypeOf(source)))
        return import_wide_operation(importer, source, llvm_code);
    struct value value = new_value(importer, LLVMTypeOf(source));
    if (fuse(importer, source, llvm_code, value))
        return value;
    unsigned count = code == IR_FNEG ? 1 : 2;
    struct value left = operand_of(importer, source, 0);
    struct value right = operand_of(importer, source, count - 1);
    bool divides = code == IR_SDIV || code == IR_UDIV || code == IR_SREM || code == IR_UREM;
    for (unsigned i = 0; i < value.count; i++) {
        struct ir_op *operands[] = {left.parts[i], right.parts[i]};
        if (divides && operands[1]->code == IR_UMAX && is_constant(operands[1]->operands[1], 1))
            operands[1] = operands[1]->operands[0];
        value.parts[i] = value.types[i].bits == 64
                             ? as_extension(importer, code, operands[0], operands[1])
                             : NULL;
        if (!value.parts[i])
            value.parts[i] = apply(importer, code, 0, value.types[i], count, operands);
    }
    return value;
}

static unsigned relation_of(LLVMValueRef source, LLVMOpcode code)
{
    static const unsigned relations[] = {
        [LLVMIntEQ] = IR_EQUAL,
        [LLVMIntNE] = IR_LESS | IR_GREATER,
        [LLVMIntUGT] = IR_GREATER,
        [LLVMIntUGE] = IR_GREATER | IR_EQUAL,
        [LLVMIntULT] = IR_LESS,
        [LLVMIntULE] = IR_LESS | IR_EQUAL,
        [LLVMIntSGT] = IR_SIGNED | IR_GREATER,
        [LLVMIntSGE] = IR_SIGNED | IR_GREATER | IR_EQUAL,
        [LLVMIntSLT] = IR_SIGNED | IR_LESS,
        [LLVMIntSLE] = IR_SIGNED | IR_LESS | IR_EQUAL,
    };
    /* LLVM's predicates for floats have the same bits as our relations. */
    return code == LLVMFCmp ? LLVMGetFCmpPredicate(source)
                            : relations[LLVMGetICmpPredicate(source)];
}

static struct value import_comparison(struct importer *importer, LLVMValueRef source,
                                      LLVMOpcode code)
{
    unsigned relation = relation_of(source, code);
    struct value left = operand_of(importer, source, 0), right = operand_of(importer, source, 1);
    if (is_wide(LLVMTypeOf(LLVMGetOperand(source, 0))))
        return scalar_value(importer, source, compare_wide(importer, relation, left, right));
    struct value value = new_value(importer, LLVMTypeOf(source));
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] = apply(importer, IR_COMPARE, relation, left.types[i], 2,
                               (struct ir_op *[]){left.parts[i], right.parts[i]});
    return value;
}

static struct value import_select(struct importer *importer, LLVMValueRef source)
{
    struct value value = new_value(importer, LLVMTypeOf(source));
    struct value conditions = operand_of(importer, source, 0);
    struct value if_true = operand_of(importer, source, 1);
    struct value if_false = operand_of(importer, source, 2);
    for (unsigned i = 0; i < value.count; i++) {
        struct ir_op *condition = conditions.parts[i * conditions.count / value.count];
        struct ir_op *first = if_true.parts[i], *second = if_false.parts[i];
        /* LLVM writes && and || as selects, for the sake of poison, which we do not have. */
        bool logical = first->type == IR_I1 && !importer->variant->faithful;
        value.parts[i] =
            first == second                     ? first
            : logical && is_constant(first, 1)  ? binary(importer, IR_OR, condition, second)
            : logical && is_constant(second, 0) ? binary(importer, IR_AND, condition, first)
                                                : choose(importer, condition, first, second);
    }
    return value;
}

static struct ir_op *convert_float(struct importer *importer, struct ir_op *op, struct part_type to)
{
    if (to.half)
        return unary(importer, IR_TO_HALF, IR_I16, op);
    return op->type == to.type ? op : unary(importer, IR_FCONVERT, to.type, op);
}

struct ir_op *convert(struct importer *importer, LLVMOpcode code, struct ir_op *op,
                      struct part_type from, struct part_type to)
{
    bool is_signed = code == LLVMSExt || code == LLVMSIToFP || code == LLVMFPToSI;
    if (from.half)
        op = unary(importer, IR_FROM_HALF, IR_F32, op);
    else if (is_signed && ir_is_integer(from.type))
        op = spread_sign(importer, op, from.bits);
    switch (code) {
    case LLVMFPTrunc:
    case LLVMFPExt:
        return convert_float(importer, op, to);
    case LLVMSIToFP:
    case LLVMUIToFP:
        op = from.type == IR_I1 ? resize(importer, op, IR_I32, is_signed) : op;
        op = unary(importer, is_signed ? IR_FROM_SIGNED : IR_FROM_UNSIGNED,
                   to.half ? IR_F32 : to.type, op);
        return convert_float(importer, op, to);
    case LLVMFPToSI:
    case LLVMFPToUI:
        op = unary(importer, is_signed ? IR_TO_SIGNED : IR_TO_UNSIGNED,
                   to.type == IR_I1 ? IR_I32 : to.type, op);
        return trim(importer, resize(importer, op, to.type, false), to.bits);
    case LLVMZExt:
        return resize(importer, op, to.type, false);
    default:
        return trim(importer, resize(importer, op, to.type, is_signed), to.bits);
    }
}

static struct value import_conversion(struct importer *importer, LLVMValueRef source,
                                      LLVMOpcode code)
{
    LLVMTypeRef type = LLVMTypeOf(source);
    if (is_wide(type) || is_wide(LLVMTypeOf(LLVMGetOperand(source, 0))))
        return import_wide_operation(importer, source, code);
    /* Where the sign is known to be clear, the signed forms serve too. An index then runs on
     * through zero in idle lanes, and the host converts signed integers faster. */
    bool not_negative = (code == LLVMZExt || code == LLVMUIToFP) && LLVMGetNNeg(source);
    if (not_negative)
        code = code == LLVMZExt ? LLVMSExt : LLVMSIToFP;
    struct value from = operand_of(importer, source, 0), value = new_value(importer, type);
    for (unsigned i = 0; i < value.count; i++) {
        value.parts[i] = convert(importer, code, from.parts[i], from.types[i], value.types[i]);
        if (not_negative && value.parts[i]->code == IR_SEXT && value.parts[i] != from.parts[i])
            value.parts[i]->flags = IR_NOT_NEGATIVE;
    }
    return value;
}

static bool is_wide_vector(LLVMTypeRef type)
{
    return is_kind(type, LLVMVectorTypeKind) && is_wide(LLVMGetElementType(type));
}

struct value import_operation(struct importer *importer, LLVMValueRef source, LLVMOpcode code)
{
    if ((LLVMIsABinaryOperator(source) || LLVMIsACmpInst(source) ||
         (LLVMIsACastInst(source) && code != LLVMBitCast)) &&
        (is_wide_vector(LLVMTypeOf(source)) ||
         is_wide_vector(LLVMTypeOf(LLVMGetOperand(source, 0)))))
        unsupported(importer, "arithmetic on a vector of integers of over 64 bits");
    switch (code) {
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
        return operand_of(importer, source, 0);
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
    case LLVMIntToPtr:
        return regroup(importer, operand_of(importer, source, 0), 0, LLVMTypeOf(source));
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMUIToFP:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt:
        return import_conversion(importer, source, code);
    case LLVMICmp:
    case LLVMFCmp:
        return import_comparison(importer, source, code);
    case LLVMSelect:
        return import_select(importer, source);
    case LLVMGetElementPtr:
        return import_address(importer, source);
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return import_rearrangement(importer, source, code);
    default:
        return import_arithmetic(importer, source, code);
    }
}
