/* Where every way into a merge ends with a store to the same address, makes one store after the
 * merge. It then has the lanes of all arms, and seldom needs a mask. */
#include "compiler/passes/pass.h"

enum { MAX_DEPTH = 6, MAX_OPERANDS = 2, MAX_DISTANCE = 64 };

/* Of an op that dominates a predecessor of the merge. */
static bool is_known_at(const struct ir_block *merge, const struct ir_op *op)
{
    return op->block->id <= merge->dominator->id;
}

/* Whether the two have one value, which the merge can work out again. */
static bool agree(const struct ir_block *merge, const struct ir_op *a, const struct ir_op *b,
                  unsigned depth)
{
    if (a == b && is_known_at(merge, a))
        return true;
    if (depth == MAX_DEPTH || ir_effect_of(a) != EFFECT_NONE || a->code == IR_PHI ||
        a->code == IR_PART || a->operand_count > MAX_OPERANDS || a->code != b->code ||
        a->type != b->type || a->immediate != b->immediate || a->flags != b->flags ||
        a->operand_count != b->operand_count)
        return false;
    for (unsigned i = 0; i < a->operand_count; i++)
        if (!agree(merge, a->operands[i], b->operands[i], depth + 1))
            return false;
    return true;
}

static struct ir_op *recompute(struct ir_builder *builder, struct ir_op *op)
{
    if (is_known_at(builder->block, op))
        return op;
    struct ir_op *operands[MAX_OPERANDS];
    for (unsigned i = 0; i < op->operand_count; i++)
        operands[i] = recompute(builder, op->operands[i]);
    return ir_copy(builder, op, operands);
}

/* The plain store that only arithmetic follows before the block jumps, or NULL. */
static struct ir_op *closing_store(const struct ir_block *block)
{
    struct ir_op *op = block->last->code == IR_JUMP ? block->last->previous : NULL;
    for (unsigned i = 0; op && ir_effect_of(op) == EFFECT_NONE && i < MAX_DISTANCE; i++)
        op = op->previous;
    return op && op->code == IR_STORE && !op->flags ? op : NULL;
}

static bool arms_end_alike(const struct ir_block *merge)
{
    const struct ir_op *first = closing_store(merge->predecessors.items[0]);
    LIST_EACH (arm, merge->predecessors) {
        const struct ir_op *store = closing_store(*arm);
        if (!first || !store || store->components != first->components ||
            store->space != first->space || store->immediate != first->immediate ||
            ir_access_type(store) != ir_access_type(first) ||
            !agree(merge, first->operands[0], store->operands[0], 0))
            return false;
    }
    return true;
}

/* The new store goes before `next`. Returns the first op of it and its address. */
static struct ir_op *sink_store(struct ir_module *module, struct ir_block *merge,
                                struct ir_op *next)
{
    const struct ir_op *first = closing_store(merge->predecessors.items[0]);
    struct ir_op *operands[1 + IR_MAX_COMPONENTS] = {0};
    struct ir_builder builder = ir_at_start(module, merge);
    for (unsigned i = 1; i < first->operand_count; i++)
        operands[i] =
            ir_emit(&builder, IR_PHI, ir_access_type(first), 0, merge->predecessors.count, NULL);
    for (unsigned edge = 0; edge < merge->predecessors.count; edge++) {
        struct ir_op *store = closing_store(merge->predecessors.items[edge]);
        for (unsigned i = 1; i < first->operand_count; i++)
            operands[i]->operands[edge] = store->operands[i];
        ir_remove(store);
    }

    const struct ir_op *last_phi = next->previous;
    builder = ir_before(module, next);
    operands[0] = recompute(&builder, first->operands[0]);
    ir_copy(&builder, first, operands);
    return last_phi->next;
}

bool sink_stores(struct vector_plan *plan)
{
    bool changed = false;
    IR_EACH_BLOCK (merge, plan->module) {
        if (merge->predecessors.count < 2 || merge->loop == merge)
            continue;
        struct ir_op *next = merge->first;
        while (next->code == IR_PHI)
            next = next->next;
        for (; arms_end_alike(merge); changed = true)
            next = sink_store(plan->module, merge, next);
    }
    return changed;
}
