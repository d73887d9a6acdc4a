/* Decides which values are recomputed where they are used, and finds those that must be kept across
 * each stall point. Needs find_shapes. */
#include "compiler/passes/pass.h"

enum { MAX_COST = 24 };

/* An address or a guess is lazy, because an access seldom needs its vector. */
static void choose_recomputing(struct vector_plan *plan, const struct ir_op *op)
{
    struct value_plan *value = &plan->values[op->id];
    bool pure = ir_effect_of(op) == EFFECT_NONE && op->code != IR_PHI && op->code != IR_PART;
    unsigned cost = op->code != IR_CONSTANT;
    bool from_recomputed = true;
    value->invariant = pure;
    for (unsigned i = 0; pure && i < op->operand_count; i++) {
        const struct value_plan *operand = &plan->values[op->operands[i]->id];
        value->invariant &= operand->invariant;
        from_recomputed &= operand->recomputed;
        cost += operand->cost;
    }
    bool stalls = plan->has_stops || plan->has_barriers;
    bool cheap = pure && cost <= MAX_COST && !value->forced;
    /* Constant expressions stand in the entry block, and functions use them too. */
    bool is_shared = pure && plan->functions.count && op->block->id == 0;
    value->recomputed =
        from_recomputed && (is_shared || (cheap && !is_slow(op) && (stalls || !op->operand_count)));
    bool is_index = op->code == IR_OFFSET || op->flags & IR_NO_WRAP;
    value->lazy = cheap && !value->recomputed &&
                  (value->shape.guessed || (is_index && value->shape.spread == VARYING));
    value->cost = value->recomputed || value->lazy ? cost : 0;
    value->leaves_block = value->crosses_stop = false;
}

static void note_use(struct vector_plan *plan, block_list *uses, const struct ir_op *op,
                     struct ir_block *block)
{
    struct value_plan *value = &plan->values[op->id];
    value->used = true;
    for (unsigned i = 0; (value->recomputed || value->lazy) && i < op->operand_count; i++)
        note_use(plan, uses, op->operands[i], block);
    if (value->recomputed || block == op->block)
        return;
    value->leaves_block = true;
    block_list *list = &uses[op->id];
    if (!list->count || list->items[list->count - 1] != block)
        LIST_PUSH(plan->module->arena, *list, block);
}

static void extend(struct value_plan *value, const struct ir_block *block)
{
    value->first_live = block->id < value->first_live ? block->id : value->first_live;
    value->last_live = block->id > value->last_live ? block->id : value->last_live;
}

/* Walks back from the uses to the definition. `seen` holds, by block, the last value to pass. */
static void mark_live(struct vector_plan *plan, struct ir_op *op, block_list *work,
                      const struct ir_op **seen)
{
    struct value_plan *value = &plan->values[op->id];
    value->first_live = value->last_live = op->block->id;
    if (op->code == IR_PHI)
        LIST_EACH (from, op->block->predecessors)
            extend(value, *from);
    while (work->count) {
        struct ir_block *block = work->items[--work->count];
        if (block == op->block || seen[block->id] == op)
            continue;
        seen[block->id] = op;
        extend(value, block);
        LIST_EACH (from, block->predecessors) {
            struct block_plan *facts = &plan->blocks[(*from)->id];
            if (facts->stall && !(facts->convergent && facts->stall->code != IR_BARRIER)) {
                LIST_PUSH(plan->module->arena, facts->live, op);
                value->crosses_stop = true;
            }
            extend(value, *from);
            LIST_PUSH(plan->module->arena, *work, *from);
        }
    }
}

void find_live_values(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    for (uint32_t id = 0; id < module->op_count; id++)
        choose_recomputing(plan, module->ops[id]);

    block_list *uses = ARENA_NEW(module->arena, block_list, module->op_count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        for (unsigned i = 0; !plan->values[id].recomputed && i < op->operand_count; i++)
            note_use(plan, uses, op->operands[i], block_of_use(op, i));
    }

    IR_EACH_BLOCK (block, module)
        plan->blocks[block->id].live.count = 0;
    if (!plan->has_stops && !plan->has_barriers)
        return;
    const struct ir_op **seen =
        ARENA_NEW(module->arena, const struct ir_op *, module->blocks.count);
    for (uint32_t id = 0; id < module->op_count; id++)
        mark_live(plan, module->ops[id], &uses[id], seen);
}
