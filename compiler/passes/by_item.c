/* Evaluates the ops that IDs of teams are commonly made of. Any other is unknown. */
#include "compiler/passes/by_item.h"

enum { MOST_OPS = 2000 };

struct by_item by_item_of(const struct vector_plan *plan)
{
    return (struct by_item){
        plan, ARENA_NEW(plan->module->arena, const uint64_t *, plan->module->op_count), MOST_OPS};
}

static uint64_t local_id(const uint32_t *size, uint32_t item, uint64_t dimension)
{
    for (unsigned i = 0; i < dimension; i++)
        item /= size[i];
    return item % size[dimension];
}

static bool holds(const struct ir_op *comparison, uint64_t a, uint64_t b)
{
    enum ir_type type = comparison->operands[0]->type;
    bool is_less = comparison->immediate & IR_SIGNED
                       ? ir_sign_extend(type, a) < ir_sign_extend(type, b)
                       : a < b;
    return comparison->immediate & (a == b ? IR_EQUAL : is_less ? IR_LESS : IR_GREATER);
}

static bool evaluate(const struct vector_plan *plan, const struct ir_op *op, uint32_t item,
                     const uint64_t *operands, uint64_t *result)
{
    enum ir_type type = op->operand_count ? op->operands[0]->type : op->type;
    uint64_t a = operands[0], b = operands[1];
    int64_t signed_a = ir_sign_extend(type, a), signed_b = ir_sign_extend(type, b);
    /* clang-format off */
    switch (op->code) {
    case IR_CONSTANT:     *result = op->immediate; break;
    case IR_LOCAL_ID:     *result = local_id(plan->variant.local_size, item, op->immediate); break;
    case IR_LANE:         *result = item % plan->width; break;
    case IR_SUB_GROUP_ID: *result = item / plan->width; break;
    case IR_WIDTH:        *result = plan->width; break;
    case IR_ADD:          *result = a + b; break;
    case IR_SUB:          *result = a - b; break;
    case IR_MUL:          *result = a * b; break;
    case IR_UDIV:         *result = a / (b ?: 1); break;
    case IR_UREM:         *result = a % (b ?: 1); break;
    case IR_SDIV:         *result = signed_b > 0 ? signed_a / signed_b : 0; return signed_b > 0;
    case IR_SREM:         *result = signed_b > 0 ? signed_a % signed_b : 0; return signed_b > 0;
    case IR_AND:          *result = a & b; break;
    case IR_OR:           *result = a | b; break;
    case IR_XOR:          *result = a ^ b; break;
    case IR_SHL:          *result = a << b % ir_bits(type); break;
    case IR_LSHR:         *result = a >> b % ir_bits(type); break;
    case IR_ASHR:         *result = signed_a >> b % ir_bits(type); break;
    case IR_UMIN:         *result = a < b ? a : b; break;
    case IR_UMAX:         *result = a > b ? a : b; break;
    case IR_SMIN:         *result = signed_a < signed_b ? a : b; break;
    case IR_SMAX:         *result = signed_a > signed_b ? a : b; break;
    case IR_COMPARE:      *result = holds(op, a, b); break;
    case IR_SELECT:       *result = a ? b : operands[2]; break;
    case IR_NARROW:
    case IR_ZEXT:         *result = a; break;
    case IR_SEXT:         *result = signed_a; break;
    default:              return false;
    }
    /* clang-format on */
    return true;
}

const uint64_t *values_by_item(struct by_item *values, const struct ir_op *op)
{
    const struct vector_plan *plan = values->plan;
    if (values->known[op->id] || !values->budget || !ir_is_integer(op->type) ||
        !plan->values[op->id].invariant)
        return values->known[op->id];
    values->budget--;
    const uint64_t *operands[3];
    for (unsigned i = 0; i < op->operand_count; i++)
        if (!(operands[i] = values_by_item(values, op->operands[i])))
            return NULL;
    uint64_t *results = ARENA_NEW(plan->module->arena, uint64_t, plan->group_size);
    for (uint32_t item = 0; item < plan->group_size; item++) {
        uint64_t given[3] = {0};
        for (unsigned i = 0; i < op->operand_count; i++)
            given[i] = operands[i][item];
        if (!evaluate(plan, op, item, given, &results[item]))
            return NULL;
        results[item] = ir_wrap(op->type, results[item]);
    }
    return values->known[op->id] = results;
}
