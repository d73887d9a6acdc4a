/* The ops of atomics, fences and barriers whose order, scope or flags are known only at run time.
 * The strongest serves for running, but would hide races, so the checkers get an op for each. */
#include "compiler/front/import/importer.h"

enum { DEEPEST_IMMEDIATE = 6, FIELD = 255 };

struct known_bits {
    uint64_t mask, bits;
};

static struct known_bits known_bits_of(const struct ir_op *op, unsigned depth)
{
    if (!op || depth > DEEPEST_IMMEDIATE)
        return (struct known_bits){0};
    if (op->code == IR_CONSTANT)
        return (struct known_bits){UINT64_MAX, op->immediate};
    if (op->operand_count < 2)
        return (struct known_bits){0};
    struct known_bits left = known_bits_of(op->operands[op->operand_count - 2], depth + 1);
    struct known_bits right = known_bits_of(op->operands[op->operand_count - 1], depth + 1);
    uint64_t both = left.mask & right.mask;
    switch (op->code) {
    case IR_OR:
        return (struct known_bits){both | left.bits | right.bits, left.bits | right.bits};
    case IR_ADD: /* a carry spoils all above the lowest unknown bit */
        both &= ~(both + 1);
        return (struct known_bits){both, (left.bits + right.bits) & both};
    case IR_AND:
        return (struct known_bits){both | (left.mask & ~left.bits) | (right.mask & ~right.bits),
                                   left.bits & right.bits};
    case IR_SHL:
        if (right.mask != UINT64_MAX || right.bits >= 64)
            return (struct known_bits){0};
        return (struct known_bits){left.mask << right.bits | low_bits(right.bits),
                                   left.bits << right.bits};
    case IR_SELECT:
        both &= ~(left.bits ^ right.bits);
        return (struct known_bits){both, left.bits & both};
    default:
        return (struct known_bits){0};
    }
}

/* The first value of each is the strongest, and stands for all that are not listed. */
static const struct field {
    unsigned shift, count;
    uint8_t values[5];
} fields[] = {
    {0, 4, {ALL_FENCES, 0, 1, 2}},
    {8, 5, {IR_SEQUENTIAL, IR_RELAXED, IR_ACQUIRE, IR_RELEASE, IR_ACQUIRE_RELEASE}},
    {16, 4, {IR_SCOPE_ALL, IR_SCOPE_ITEM, IR_SCOPE_SUB_GROUP, IR_SCOPE_GROUP}},
    {24, 2, {0, IR_RELAXED_FAILURE >> 24}},
};

struct choice {
    struct wanted_op op;
    struct ir_op *given;
    uint64_t known; /* the fields that need no test */
};

struct ir_op *emit_wanted(struct importer *importer, struct wanted_op op, uint64_t immediate)
{
    bool fails_relaxed = op.code == IR_ATOMIC && immediate & IR_RELAXED_FAILURE;
    immediate ^= fails_relaxed ? IR_RELAXED_FAILURE : 0;
    struct ir_op *made =
        ir_emit(&importer->builder, op.code, op.type, immediate, op.count, op.operands);
    if (fails_relaxed)
        made->flags |= IR_FAILS_RELAXED;
    return made;
}

/* Tries the values of one field from `place` down, and under each the fields after it. */
static struct ir_op *emit_choices(struct importer *importer, const struct choice *choice,
                                  uint64_t immediate, const struct field *field, unsigned place)
{
    if (field == fields + COUNT_OF(fields))
        return emit_wanted(importer, choice->op, immediate);
    uint64_t mask = (uint64_t)FIELD << field->shift;
    if ((choice->known & mask) == mask)
        return emit_choices(importer, choice, immediate, field + 1, UINT32_MAX);
    place = !importer->variant->faithful ? 0 : place < field->count ? place : field->count - 1;
    uint64_t value = (uint64_t)field->values[place] << field->shift;
    uint64_t settled = (immediate & ~mask) | value;
    if (!place)
        return emit_choices(importer, choice, settled, field + 1, UINT32_MAX);

    struct ir_builder *builder = &importer->builder;
    struct ir_block *yes = ir_new_block(importer->module), *no = ir_new_block(importer->module),
                    *end = ir_new_block(importer->module);
    struct ir_op *given = with_constant(importer, IR_AND, choice->given, mask);
    ir_branch(builder, compare_to(importer, IR_EQUAL, given, value), yes, no);
    builder->block = yes;
    struct ir_op *first = emit_choices(importer, choice, settled, field + 1, UINT32_MAX);
    ir_jump(builder, end);
    builder->block = no;
    struct ir_op *second = emit_choices(importer, choice, immediate, field, place - 1);
    ir_jump(builder, end);
    builder->block = end;
    return choice->op.type == IR_VOID ? first
                                      : IR_EMIT(builder, IR_PHI, choice->op.type, 0, first, second);
}

struct ir_op *emit_with_any_immediate(struct importer *importer, LLVMValueRef call,
                                      struct wanted_op op, struct ir_op *given)
{
    struct known_bits known = known_bits_of(given, 0);
    LLVMAttributeRef what = LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex,
                                                           ATOMIC_WHAT, strlen(ATOMIC_WHAT));
    if (what) {
        unsigned length;
        known.bits = (known.bits & ~FIELD) | (*LLVMGetStringAttributeValue(what, &length) - 'a');
        known.mask |= FIELD;
    } else if (op.code != IR_FENCE && ir_op_infos[op.code].effect != EFFECT_GATEWAY) {
        unsupported(importer, "a built-in's argument that is not constant here");
    }
    if (op.code != IR_ATOMIC || IR_ATOMIC_WHAT(known.bits) != IR_ATOMIC_COMPARE_EXCHANGE)
        known.mask |= (uint64_t)FIELD << 24;
    return emit_choices(importer, &(struct choice){op, given, known.mask}, known.bits, fields,
                        UINT32_MAX);
}
