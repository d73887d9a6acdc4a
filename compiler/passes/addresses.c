/* Finds the object that each pointer points into. A kernel may move a pointer far outside its
 * object and come back; only an address that is accessed is sure to lie inside. */
#include "compiler/passes/pass.h"

enum { DEEPEST_INDEX = 6, SHORT_STEP = 1 << 16 };

static enum reversal greater(enum reversal a, enum reversal b)
{
    return a > b ? a : b;
}

static enum reversal reversal_of_index(const struct ir_op *op, unsigned depth)
{
    switch (op->code) {
    case IR_CONSTANT:
        return op->immediate + SHORT_STEP <= UINT32_MAX ? NEVER_BACK : FAR_BACK;
    case IR_ZEXT:
    case IR_LOCAL_ID:
    case IR_GLOBAL_ID:
    case IR_GROUP_ID:
    case IR_LOCAL_SIZE:
    case IR_GLOBAL_SIZE:
    case IR_GROUP_COUNT:
        return NEVER_BACK;
    case IR_SEXT:
        return op->flags & IR_NOT_NEGATIVE ? NEVER_BACK : BACK_BY_AN_INT;
    case IR_MUL:
        if (op->operands[1]->code == IR_CONSTANT && (int64_t)op->operands[1]->immediate < 0)
            return FAR_BACK;
        /* fall through */
    case IR_ADD:
    case IR_SHL:
        if (depth == DEEPEST_INDEX)
            return FAR_BACK;
        return greater(reversal_of_index(op->operands[0], depth + 1),
                       reversal_of_index(op->operands[1], depth + 1));
    default:
        return FAR_BACK;
    }
}

static enum reversal reversal_of(const struct ir_op *op)
{
    if (op->code != IR_OFFSET)
        return NEVER_BACK;
    return (int64_t)op->immediate < 0 ? FAR_BACK : reversal_of_index(op->operands[1], 0);
}

static bool is_same_object(const struct ir_op *a, const struct ir_op *b)
{
    return a && b && a->code == b->code && a->immediate == b->immediate;
}

static bool take_from_operands(const struct ir_op *op, struct origin *origins)
{
    struct origin *origin = &origins[op->id], old = *origin;
    if (op->code == IR_PARAMETER || op->code == IR_VARIABLE)
        origin->object = op;
    else if (!passes_pointer_on(op) && op->code != IR_UNDEFINED)
        origin->before = FAR_BACK;
    origin->is_known |= !passes_pointer_on(op) && op->code != IR_UNDEFINED;
    for (unsigned i = 0; passes_pointer_on(op) && i < op->operand_count; i++) {
        struct origin given = origins[op->operands[i]->id];
        if (!given.is_known)
            continue;
        origin->object = !origin->is_known                              ? given.object
                         : is_same_object(origin->object, given.object) ? origin->object
                                                                        : NULL;
        origin->is_known = true;
        origin->before = greater(origin->before, greater(given.before, reversal_of(op)));
    }
    return old.object != origin->object || old.is_known != origin->is_known ||
           old.before != origin->before;
}

/* A pointer that is stored or made an integer may be moved in any way. */
static bool give_to_operands(const struct ir_op *op, struct origin *origins)
{
    bool changed = false;
    for (unsigned i = ir_is_access(op); i < op->operand_count; i++) {
        struct origin *given = &origins[op->operands[i]->id];
        enum reversal after = passes_pointer_on(op)
                                  ? greater(origins[op->id].after, reversal_of(op))
                              : op->code == IR_TURN ? NEVER_BACK
                                                    : FAR_BACK;
        if (op->operands[i]->type == IR_PTR && after > given->after) {
            given->after = after;
            changed = true;
        }
    }
    return changed;
}

bool find_addresses(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    ir_number(module);
    struct origin *origins = ARENA_NEW(module->arena, struct origin, module->op_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = 0; id < module->op_count; id++) {
            if (module->ops[id]->type == IR_PTR)
                changed |= take_from_operands(module->ops[id], origins);
            changed |= give_to_operands(module->ops[module->op_count - 1 - id], origins);
        }
    }
    plan->origins = origins;
    return false;
}
