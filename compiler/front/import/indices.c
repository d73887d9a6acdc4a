/* Instcombine spells an extended 32-bit index, scaled or not, as a mask or a pair of shifts on 64
 * bits. This finds the index again, since shape analysis sees through extensions and not through
 * those. */
#include "compiler/front/import/importer.h"

enum { DEEPEST = 5 };

static const struct ir_op *constant_operand(const struct ir_op *op)
{
    return op->operand_count == 2 && op->operands[1]->code == IR_CONSTANT ? op->operands[1] : NULL;
}

/* Whether the op is a sum of terms that are each plainly a multiple of 2 to the `bits`. */
static bool has_zeros(const struct ir_op *op, unsigned bits, unsigned depth)
{
    const struct ir_op *factor = op->code == IR_CONSTANT ? op : constant_operand(op);
    if (op->code == IR_ADD || op->code == IR_SUB)
        return depth < DEEPEST && has_zeros(op->operands[0], bits, depth + 1) &&
               has_zeros(op->operands[1], bits, depth + 1);
    if (op->code == IR_SHL)
        return factor && factor->immediate >= bits && factor->immediate < 64;
    return (op->code == IR_MUL || op->code == IR_CONSTANT) && factor &&
           factor->immediate % (UINT64_C(1) << bits) == 0;
}

/* The 32 bits of such a sum that start at bit `first`. */
static struct ir_op *word_at(struct importer *importer, struct ir_op *op, unsigned first)
{
    if (!first)
        return resize(importer, op, IR_I32, false);
    if (op->code == IR_CONSTANT)
        return constant(importer, IR_I32, (uint32_t)(op->immediate >> first));
    if (op->code == IR_ADD || op->code == IR_SUB) {
        struct ir_op *left = word_at(importer, op->operands[0], first);
        return binary(importer, op->code, left, word_at(importer, op->operands[1], first));
    }
    uint64_t factor = op->operands[1]->immediate;
    factor = (uint32_t)((op->code == IR_SHL ? UINT64_C(1) << factor : factor) >> first);
    struct ir_op *word = word_at(importer, op->operands[0], 0);
    return factor == 1 ? word : binary(importer, IR_MUL, word, constant(importer, IR_I32, factor));
}

static struct ir_op *scaled(struct importer *importer, struct ir_op *word, bool is_signed,
                            unsigned shift)
{
    struct ir_op *index = resize(importer, word, IR_I64, is_signed);
    return shift ? binary(importer, IR_SHL, index, constant(importer, IR_I64, shift)) : index;
}

/* The mask may lack the bits that are zero anyway. */
static struct ir_op *from_mask(struct importer *importer, struct ir_op *value, uint64_t mask)
{
    unsigned low = __builtin_ctzll(mask), high = 64 - __builtin_clzll(mask);
    if (high < 32 || high - low > 32 || __builtin_popcountll(mask) != (int)(high - low) ||
        (low && !has_zeros(value, low, 0)))
        return NULL;
    return scaled(importer, word_at(importer, value, high - 32), false, high - 32);
}

struct ir_op *as_extension(struct importer *importer, enum ir_opcode code, struct ir_op *left,
                           const struct ir_op *right)
{
    if (left->type != IR_I64 || right->code != IR_CONSTANT || !right->immediate)
        return NULL;
    if (code == IR_AND)
        return from_mask(importer, left, right->immediate);
    if ((code != IR_ASHR && code != IR_LSHR) || right->immediate >= 64 || !has_zeros(left, 32, 0))
        return NULL;
    struct ir_op *word = word_at(importer, left, 32);
    if (right->immediate <= 32)
        return scaled(importer, word, code == IR_ASHR, 32 - right->immediate);
    word = binary(importer, code, word, constant(importer, IR_I32, right->immediate - 32));
    return scaled(importer, word, code == IR_ASHR, 0);
}
