/* Takes out what cannot run or has no use.
 *
 * After prune_blocks every block is reachable, no branch is on a constant, and there is at most
 * one return, in a block of its own. */
#include "compiler/passes/pass.h"

static void fold_branch(struct ir_block *block)
{
    struct ir_op *branch = block->last;
    if (branch->code != IR_BRANCH)
        return;
    const struct ir_op *condition = branch->operands[0];
    if (condition->code != IR_CONSTANT)
        return;
    struct ir_block *dropped = block->successors[condition->immediate];
    ir_remove_edge(dropped, ir_edge_index(dropped, block));
    block->successors[0] = block->successors[!condition->immediate];
    block->successors[1] = NULL;
    branch->code = IR_JUMP;
    branch->operand_count = 0;
}

static bool *find_reachable(struct ir_module *module)
{
    bool *reached = ARENA_NEW(module->arena, bool, module->blocks.count);
    LIST(struct ir_block *) work = {0};
    LIST_PUSH(module->arena, work, module->blocks.items[0]);
    reached[0] = true;
    while (work.count) {
        struct ir_block *block = work.items[--work.count];
        fold_branch(block);
        for (unsigned i = 0; i < ir_successor_count(block); i++) {
            struct ir_block *successor = block->successors[i];
            if (!reached[successor->id])
                LIST_PUSH(module->arena, work, successor);
            reached[successor->id] = true;
        }
    }
    return reached;
}

static void unify_returns(struct ir_module *module)
{
    struct ir_block *exit = ir_new_block(module);
    const struct ir_location *location = NULL;
    IR_EACH_BLOCK (block, module) {
        if (block == exit || block->last->code != IR_RETURN)
            continue;
        location = block->last->location;
        ir_remove(block->last);
        ir_jump(&(struct ir_builder){module, block, NULL, location}, exit);
    }
    ir_emit(&(struct ir_builder){module, exit, NULL, location}, IR_RETURN, IR_VOID, 0, 0, NULL);
}

bool prune_blocks(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    const bool *reached = find_reachable(module);
    IR_EACH_BLOCK (block, module)
        for (unsigned edge = block->predecessors.count; edge-- > 0;)
            if (!reached[block->predecessors.items[edge]->id])
                ir_remove_edge(block, edge);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < module->blocks.count; i++) {
        if (!reached[i])
            continue;
        module->blocks.items[kept] = module->blocks.items[i];
        module->blocks.items[kept]->id = kept;
        kept++;
    }
    module->blocks.count = kept;
    unify_returns(module);
    return true;
}

static bool must_stay(const struct ir_op *op)
{
    return ir_effect_of(op) >= EFFECT_WRITE || op->flags & IR_VOLATILE;
}

bool remove_dead_ops(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    if (plan->variant.faithful && !plan->variant.vector)
        return false;
    bool *needed = ARENA_NEW(module->arena, bool, module->op_count), changed = false;
    op_list work = {0};
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (must_stay(op)) {
                needed[op->id] = true;
                LIST_PUSH(module->arena, work, op);
            }
    while (work.count) {
        const struct ir_op *op = work.items[--work.count];
        for (unsigned i = 0; i < op->operand_count; i++) {
            if (!needed[op->operands[i]->id])
                LIST_PUSH(module->arena, work, op->operands[i]);
            needed[op->operands[i]->id] = true;
        }
    }
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (!needed[op->id]) {
                ir_remove(op);
                changed = true;
            }
    return changed;
}
