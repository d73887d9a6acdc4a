/* Finds the object that each pointer points into. A kernel may move a pointer far outside its
 * object, and come back by an index; only an address that is accessed is sure to lie inside. */
#include "compiler/passes/pass.h"

enum { DEEPEST_INDEX = 6, SHORT_STEP = 1 << 16 };

/* Whether adding the value cannot move a pointer back, or round the address space. */
static bool moves_forward(const struct ir_op *op, unsigned depth)
{
    switch (op->code) {
    case IR_CONSTANT:
        return op->immediate <= UINT32_MAX;
    case IR_ZEXT:
    case IR_LOCAL_ID:
    case IR_GLOBAL_ID:
    case IR_GROUP_ID:
    case IR_LOCAL_SIZE:
    case IR_GLOBAL_SIZE:
    case IR_GROUP_COUNT:
        return true;
    case IR_SEXT:
        return op->flags & IR_NOT_NEGATIVE;
    case IR_ADD:
    case IR_MUL:
    case IR_SHL:
        return depth < DEEPEST_INDEX && moves_forward(op->operands[0], depth + 1) &&
               moves_forward(op->operands[1], depth + 1);
    default:
        return false;
    }
}

static bool is_short_step(const struct ir_op *offset)
{
    uint64_t bytes = offset->operands[1]->immediate * offset->immediate;
    return offset->operands[1]->code == IR_CONSTANT && bytes + SHORT_STEP < 2 * SHORT_STEP;
}

static bool is_same_object(const struct ir_op *a, const struct ir_op *b)
{
    return a && b && a->code == b->code && a->immediate == b->immediate;
}

static struct origin merge(struct origin a, struct origin b)
{
    if (!a.is_known || !b.is_known)
        return a.is_known ? a : b;
    return (struct origin){is_same_object(a.object, b.object) ? a.object : NULL, true,
                           a.may_be_far_back || b.may_be_far_back};
}

static struct origin origin_of(const struct ir_op *op, const struct origin *origins)
{
    struct origin origin = origins[op->id];
    switch (op->code) {
    case IR_PARAMETER:
    case IR_VARIABLE:
        return (struct origin){op, true, false};
    case IR_UNDEFINED:
        return origin;
    case IR_OFFSET:
        origin = origins[op->operands[0]->id];
        origin.may_be_far_back |= !is_short_step(op) && !((int64_t)op->immediate >= 0 &&
                                                          moves_forward(op->operands[1], 0));
        return origin;
    case IR_PHI:
    case IR_SELECT:
        for (unsigned i = op->code == IR_SELECT; i < op->operand_count; i++)
            origin = merge(origin, origins[op->operands[i]->id]);
        return origin;
    default:
        return (struct origin){NULL, true, true};
    }
}

const struct origin *find_origins(struct ir_module *module)
{
    struct origin *origins = ARENA_NEW(module->arena, struct origin, module->op_count);
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK (block, module)
            IR_EACH_OP (op, block) {
                if (op->type != IR_PTR)
                    continue;
                struct origin old = origins[op->id], new = origins[op->id] = origin_of(op, origins);
                changed |= old.object != new.object || old.is_known != new.is_known ||
                           old.may_be_far_back != new.may_be_far_back;
            }
    }
    return origins;
}
