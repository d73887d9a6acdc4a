/* The shapes of arithmetic on affine values.
 *
 * Sums and constant multiples stay affine, and so do bitwise ops where the base and the offsets
 * have no bits in common. Extensions, clamps, remainders and quotients are affine in most rows but
 * not in all: they are guessed, and the code tests the guess before an access relies on it. */
#include "compiler/passes/pass.h"

#include <string.h>

/* Offsets beyond this serve no access, and their sums could overflow. */
static const int64_t MAX_OFFSET = INT64_C(1) << 40;

struct shape shape_unknown(enum spread spread, enum ir_type type)
{
    int64_t high = type == IR_VOID ? 0 : (int64_t)(ir_wrap(type, UINT64_MAX) >> 1);
    return (struct shape){spread, .low = -high - 1, .high = high};
}

struct span offset_span(const struct vector_plan *plan, const struct shape *shape)
{
    struct span span = {offset_at(shape, 0), offset_at(shape, 0)};
    for (unsigned place = 1; shape->offsets && place < plan->row_length; place++) {
        int64_t offset = shape->offsets[place];
        span.low = offset < span.low ? offset : span.low;
        span.high = offset > span.high ? offset : span.high;
    }
    return span;
}

bool same_offsets(const struct vector_plan *plan, const struct shape *a, const struct shape *b)
{
    if (!a->offsets || !b->offsets)
        return a->offsets == b->offsets;
    return memcmp(a->offsets, b->offsets, plan->row_length * sizeof(*a->offsets)) == 0;
}

struct shape shape_meet(const struct vector_plan *plan, struct shape a, struct shape b)
{
    if (a.spread == UNSEEN || b.spread == UNSEEN)
        return a.spread == UNSEEN ? b : a;
    if (a.spread == VARYING || b.spread == VARYING || !same_offsets(plan, &a, &b))
        return shape_unknown(VARYING, IR_I64);
    return (struct shape){
        .spread = a.spread > b.spread ? a.spread : b.spread,
        .guessed = a.guessed || b.guessed,
        .rows_agree = has_one_base(&a) && has_one_base(&b),
        .zeros = a.zeros < b.zeros ? a.zeros : b.zeros,
        .low = a.low < b.low ? a.low : b.low,
        .high = a.high > b.high ? a.high : b.high,
        .offsets = a.offsets,
    };
}

struct shape with_offsets(struct vector_plan *plan, const struct ir_op *op, struct shape shape,
                          const int64_t *offsets)
{
    int64_t wrapped[IR_MAX_WIDTH];
    bool any = false;
    for (unsigned place = 0; offsets && place < plan->row_length; place++) {
        wrapped[place] = ir_sign_extend(op->type, offsets[place]);
        if (wrapped[place] > MAX_OFFSET || wrapped[place] < -MAX_OFFSET)
            return shape_unknown(VARYING, op->type);
        any |= wrapped[place] != 0;
    }
    if ((any || shape.guessed) && (op->type == IR_I1 || ir_is_float(op->type)))
        return shape_unknown(VARYING, op->type);
    shape.spread =
        any || shape.guessed || (plan->rows > 1 && !shape.rows_agree) ? AFFINE : SAME_IN_SUB_GROUP;
    shape.offsets = any ? wrapped : NULL;
    if (same_offsets(plan, &shape, shape_of(plan, op)))
        shape.offsets = shape_of(plan, op)->offsets;
    else if (any)
        shape.offsets =
            arena_copy(plan->module->arena, wrapped, plan->row_length * sizeof(int64_t));
    return shape;
}

/* An op whose operands are all affine or better, and not all free of offsets. */
struct rule {
    struct vector_plan *plan;
    const struct ir_op *op;
    const struct shape *a, *b;    /* the first two operands */
    const struct ir_op *constant; /* the second operand, if it is one */
    struct shape result;
    int64_t offsets[IR_MAX_WIDTH];
};

static struct shape varying(const struct rule *rule)
{
    return shape_unknown(VARYING, rule->op->type);
}

static struct shape exactly(struct rule *rule, const int64_t *offsets)
{
    return with_offsets(rule->plan, rule->op, rule->result, offsets);
}

static uint64_t extent_of(const struct rule *rule, const struct shape *shape)
{
    struct span span = offset_span(rule->plan, shape);
    return span.high - span.low;
}

/* The test looks at a row's ends, so they must be less than half of the type's range apart. */
static struct shape guess(struct rule *rule, const struct shape *tested, const int64_t *offsets)
{
    enum ir_type type = rule->op->operands[rule->op->operand_count - 1]->type;
    if (extent_of(rule, tested) >= ir_wrap(type, UINT64_MAX) / 2)
        return varying(rule);
    rule->result.guessed = rule->result.guess_here = true;
    return exactly(rule, offsets);
}

static struct shape weighted_sum(struct rule *rule, uint64_t of_a, uint64_t of_b)
{
    for (unsigned place = 0; place < rule->plan->row_length; place++)
        rule->offsets[place] =
            (int64_t)(of_a * offset_at(rule->a, place) + of_b * offset_at(rule->b, place));
    return exactly(rule, rule->offsets);
}

/* How many low bits hold the offsets, if the base has none of them; otherwise 64. */
static unsigned bits_of_offsets(const struct rule *rule, const struct shape *shape)
{
    struct span span = offset_span(rule->plan, shape);
    unsigned bits = span.high > 0 ? 64 - __builtin_clzll(span.high) : 0;
    return span.low >= 0 && bits <= shape->zeros ? bits : 64;
}

static struct shape bitwise(struct rule *rule)
{
    enum ir_opcode code = rule->op->code;
    unsigned of_a = bits_of_offsets(rule, rule->a), of_b = bits_of_offsets(rule, rule->b);
    unsigned bits = of_a > of_b ? of_a : of_b;
    if (bits <= MAX_ZEROS && bits <= rule->a->zeros && (rule->constant || bits <= rule->b->zeros)) {
        int64_t low =
            rule->constant ? (int64_t)(rule->constant->immediate & ((1U << bits) - 1)) : 0;
        for (unsigned place = 0; place < rule->plan->row_length; place++) {
            int64_t a = offset_at(rule->a, place), b = offset_at(rule->b, place) | low;
            rule->offsets[place] = code == IR_AND ? a & b : code == IR_OR ? a | b : a ^ b;
        }
        rule->result.low_bits = bits;
        return exactly(rule, rule->offsets);
    }
    if (rule->a->offsets && rule->b->offsets)
        return varying(rule);
    const struct shape *moving = rule->a->offsets ? rule->a : rule->b;
    if (code != IR_AND) {
        rule->result.low_bits = bits;
        return bits < 64 && !rule->constant ? guess(rule, moving, moving->offsets) : varying(rule);
    }
    uint64_t mask = rule->constant ? rule->constant->immediate : UINT64_MAX;
    bool is_modulo = (mask & (mask + 1)) == 0 && mask / 2 >= extent_of(rule, moving);
    return is_modulo ? guess(rule, moving, moving->offsets) : varying(rule);
}

/* Quotients, remainders and right shifts. `divisor` is 0 if it is not a constant. */
static struct shape divided(struct rule *rule, uint64_t divisor, bool remainder, bool as_bits)
{
    if (rule->b->offsets)
        return varying(rule);
    if (divisor && (divisor & (divisor - 1)) == 0 && as_bits &&
        bits_of_offsets(rule, rule->a) < 64) {
        for (unsigned place = 0; place < rule->plan->row_length; place++) {
            uint64_t offset = rule->a->offsets[place];
            rule->offsets[place] = (int64_t)(remainder ? offset % divisor : offset / divisor);
        }
        return exactly(rule, rule->offsets);
    }
    if (rule->constant && divisor <= extent_of(rule, rule->a))
        return varying(rule);
    return guess(rule, rule->a, remainder ? rule->a->offsets : NULL);
}

static struct shape division(struct rule *rule)
{
    enum ir_opcode code = rule->op->code;
    enum ir_type type = rule->op->type;
    uint64_t constant = rule->constant ? rule->constant->immediate : 0;
    if (code == IR_LSHR || code == IR_ASHR)
        return divided(rule, rule->constant ? UINT64_C(1) << constant % ir_bits(type) : 0, false,
                       true);
    bool is_signed = ir_has_trait(rule->op, BY_SIGN);
    if (is_signed && ir_sign_extend(type, constant) < 0)
        return varying(rule);
    return divided(rule, constant, code == IR_SREM || code == IR_UREM,
                   !is_signed || rule->a->low >= 0);
}

static struct shape extension(struct rule *rule)
{
    const struct shape *a = rule->a;
    struct span span = offset_span(rule->plan, a);
    struct shape limits = shape_unknown(VARYING, rule->op->operands[0]->type);
    int64_t lowest = rule->op->code == IR_ZEXT ? 0 : limits.low;
    bool in_range =
        a->low >= lowest && a->low + span.low >= lowest && a->high + span.high <= limits.high;
    bool far_from_ends =
        rule->op->flags & IR_NO_WRAP && span.low > -(1 << 24) && span.high < 1 << 24;
    if (in_range || far_from_ends || bits_of_offsets(rule, a) < 64)
        return exactly(rule, a->offsets);
    return guess(rule, a, a->offsets);
}

/* A bound that falls between rows gives a whole row the same answer. */
static struct shape comparison(struct rule *rule)
{
    unsigned bits = bits_of_offsets(rule, rule->a);
    if (!rule->constant || bits == 64)
        return varying(rule);
    uint64_t relation = rule->op->immediate & (IR_LESS | IR_EQUAL | IR_GREATER);
    uint64_t bound = rule->constant->immediate;
    if (relation == IR_GREATER || relation == (IR_LESS | IR_EQUAL))
        bound++;
    else if (relation != IR_LESS && relation != (IR_GREATER | IR_EQUAL))
        return varying(rule);
    return bound % (1U << bits) == 0 ? exactly(rule, NULL) : varying(rule);
}

static struct shape apply(struct rule *rule)
{
    const struct ir_op *op = rule->op;
    switch (op->code) {
    case IR_ADD:
        return weighted_sum(rule, 1, 1);
    case IR_SUB:
        return weighted_sum(rule, 1, -1);
    case IR_OFFSET:
        return weighted_sum(rule, 1, op->immediate);
    case IR_MUL:
        return rule->constant ? weighted_sum(rule, rule->constant->immediate, 0) : varying(rule);
    case IR_SHL:
        if (!rule->constant)
            return varying(rule);
        return weighted_sum(
            rule, UINT64_C(1) << (rule->constant->immediate & (ir_bits(op->type) - 1) & 63), 0);
    case IR_NARROW:
    case IR_BITCAST:
        return exactly(rule, rule->a->offsets);
    case IR_XOR:
        if (rule->constant && rule->constant->immediate == ir_wrap(op->type, UINT64_MAX))
            return weighted_sum(rule, -1, 0);
        return bitwise(rule);
    case IR_AND:
    case IR_OR:
        return bitwise(rule);
    case IR_LSHR:
    case IR_ASHR:
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return division(rule);
    case IR_SEXT:
    case IR_ZEXT:
        return extension(rule);
    case IR_SMIN:
    case IR_SMAX:
    case IR_UMIN:
    case IR_UMAX:
        if (rule->a->offsets && rule->b->offsets)
            return varying(rule);
        rule->a = rule->a->offsets ? rule->a : rule->b;
        return guess(rule, rule->a, rule->a->offsets);
    case IR_COMPARE:
        return comparison(rule);
    default:
        return varying(rule);
    }
}

/* With a varying condition, the guess is that a whole row takes an arm that has the offsets. */
static struct shape selection(struct rule *rule)
{
    struct vector_plan *plan = rule->plan;
    const struct shape *condition = rule->a, *a = rule->b,
                       *b = shape_of(plan, rule->op->operands[2]);
    bool agree = same_offsets(plan, a, b);
    if (a->spread == VARYING || b->spread == VARYING || (a->offsets && b->offsets && !agree))
        return varying(rule);
    const struct shape *moving = a->offsets ? a : b;
    if (condition->spread != VARYING && agree)
        return exactly(rule, a->offsets);
    return moving->offsets ? guess(rule, moving, moving->offsets) : varying(rule);
}

struct shape shape_of_arithmetic(struct vector_plan *plan, const struct ir_op *op)
{
    struct rule rule;
    rule.plan = plan;
    rule.op = op;
    rule.result = shape_unknown(SAME_IN_GROUP, op->type);
    rule.result.rows_agree = true;
    bool moves = false;
    for (unsigned i = 0; i < op->operand_count; i++) {
        const struct shape *operand = shape_of(plan, op->operands[i]);
        if (operand->spread > rule.result.spread)
            rule.result.spread = operand->spread;
        rule.result.guessed |= operand->guessed;
        rule.result.rows_agree &= has_one_base(operand);
        moves |= operand->offsets != NULL;
    }
    if (is_uniform(&rule.result))
        return rule.result;

    const struct ir_op *second = op->operands[op->operand_count > 1];
    rule.a = shape_of(plan, op->operands[0]);
    rule.b = shape_of(plan, second);
    rule.constant = second->code == IR_CONSTANT ? second : NULL;
    if (op->code == IR_SELECT)
        return selection(&rule);
    if (rule.result.spread == VARYING || op->code == IR_MATH)
        return varying(&rule);
    return moves ? apply(&rule) : exactly(&rule, NULL);
}
