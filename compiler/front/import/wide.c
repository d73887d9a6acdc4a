/* Integers of over 64 bits, a word at a time. LLVM makes them of vectors and small structs, and
 * `long long` is one. They add, multiply, shift and compare here; built-ins do the rest. */
#include "compiler/front/import/importer.h"

/* Adds `word` to the words of `sum` from `start` on, or subtracts it. */
static void accumulate(struct importer *importer, enum ir_opcode code, struct value sum,
                       unsigned start, struct ir_op *word)
{
    for (unsigned i = start; i < sum.count; i++) {
        struct ir_op *before = sum.parts[i];
        sum.parts[i] = binary(importer, code, before, word);
        struct ir_op *carry =
            compare(importer, IR_LESS, code == IR_ADD ? sum.parts[i] : before, word);
        word = resize(importer, carry, IR_I64, false);
    }
}

static void multiply(struct importer *importer, struct value product, struct value left,
                     struct value right)
{
    for (unsigned i = 0; i < product.count; i++)
        product.parts[i] = constant(importer, IR_I64, 0);
    for (unsigned i = 0; i < product.count; i++)
        for (unsigned j = 0; i + j < product.count; j++) {
            accumulate(importer, IR_ADD, product, i + j,
                       binary(importer, IR_MUL, left.parts[i], right.parts[j]));
            accumulate(importer, IR_ADD, product, i + j + 1,
                       binary(importer, IR_UMUL_HIGH, left.parts[i], right.parts[j]));
        }
}

/* All ones for a negative value, else zero. */
static struct ir_op *sign_word(struct importer *importer, struct value value)
{
    unsigned top = value.count - 1;
    struct ir_op *word = spread_sign(importer, value.parts[top], value.types[top].bits);
    return with_constant(importer, IR_ASHR, resize(importer, word, IR_I64, true), 63);
}

static struct value flip(struct importer *importer, struct value value, struct ir_op *mask)
{
    value.parts = arena_copy(importer->front->scratch, value.parts, value.count * sizeof(mask));
    for (unsigned i = 0; i < value.count; i++) {
        struct ir_op *fitted = resize(importer, mask, value.types[i].type, false);
        value.parts[i] =
            trim(importer, binary(importer, IR_XOR, value.parts[i], fitted), value.types[i].bits);
    }
    return value;
}

/* A count that is not constant shifts by each of its bits in turn. */
static struct value shift(struct importer *importer, struct value value, struct ir_op *count,
                          int direction, LLVMTypeRef type)
{
    if (count->code == IR_CONSTANT)
        return regroup(importer, value, direction * (int64_t)(uint32_t)count->immediate, type);
    for (int64_t step = 1; step < LLVMGetIntTypeWidth(type); step *= 2) {
        struct ir_op *stays =
            compare_to(importer, IR_EQUAL, with_constant(importer, IR_AND, count, step), 0);
        struct value moved = regroup(importer, value, direction * step, type);
        for (unsigned i = 0; i < value.count; i++)
            moved.parts[i] = choose(importer, stays, value.parts[i], moved.parts[i]);
        value = moved;
    }
    return value;
}

static struct value combine(struct importer *importer, LLVMOpcode code, struct value left,
                            struct value right, LLVMTypeRef type)
{
    struct value value = regroup(importer, left, 0, type);
    if (code == LLVMMul)
        multiply(importer, value, left, right);
    for (unsigned i = 0; i < value.count; i++) {
        if (code == LLVMAdd || code == LLVMSub)
            accumulate(importer, code == LLVMAdd ? IR_ADD : IR_SUB, value, i, right.parts[i]);
        else if (code != LLVMMul)
            value.parts[i] = binary(importer,
                                    code == LLVMAnd  ? IR_AND
                                    : code == LLVMOr ? IR_OR
                                                     : IR_XOR,
                                    left.parts[i], right.parts[i]);
        value.parts[i] = trim(importer, value.parts[i], value.types[i].bits);
    }
    return value;
}

/* A negative value extends and shifts right as its complement does, complemented. */
struct value import_wide_operation(struct importer *importer, LLVMValueRef source, LLVMOpcode code)
{
    LLVMTypeRef type = LLVMTypeOf(source);
    struct value left = operand_of(importer, source, 0);
    struct value right = operand_of(importer, source, LLVMGetNumOperands(source) - 1);
    struct ir_op *sign = code == LLVMSExt || code == LLVMAShr ? sign_word(importer, left) : NULL;
    switch (code) {
    case LLVMTrunc:
    case LLVMZExt:
        return regroup(importer, left, 0, type);
    case LLVMSExt:
        return flip(importer, regroup(importer, flip(importer, left, sign), 0, type), sign);
    case LLVMShl:
    case LLVMLShr:
        return shift(importer, left, right.parts[0], code == LLVMShl ? -1 : 1, type);
    case LLVMAShr:
        return flip(importer, shift(importer, flip(importer, left, sign), right.parts[0], 1, type),
                    sign);
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return combine(importer, code, left, right, type);
    default:
        unsupported(importer, "dividing or converting an integer of over 128 bits");
    }
}

/* The highest word that differs decides. */
struct ir_op *compare_wide(struct importer *importer, unsigned relation, struct value left,
                           struct value right)
{
    struct ir_op *result = constant(importer, IR_I1, (relation & IR_EQUAL) != 0);
    for (unsigned i = 0; i < left.count; i++) {
        struct ir_op *words[] = {left.parts[i], right.parts[i]};
        unsigned own = i + 1 == left.count ? relation : relation & ~IR_SIGNED;
        result = choose(importer, compare(importer, IR_EQUAL, words[0], words[1]), result,
                        apply(importer, IR_COMPARE, own, left.types[i], 2, words));
    }
    return result;
}
