/* Makes every use of a value outside its loop go through a phi at the loop's exit. Lanes leave a
 * loop at different times, and those phis are where each keeps what it had. */
#include "compiler/passes/pass.h"

struct closer {
    struct ir_module *module;
    LIST(op_list) phis; /* by op: those already made for it */
    op_list unfilled;
};

static op_list *phis_of(struct closer *closer, const struct ir_op *value)
{
    while (closer->phis.count <= value->id)
        LIST_PUSH(closer->module->arena, closer->phis, {0});
    return &closer->phis.items[value->id];
}

/* The phi for `value` in the first block outside its loop that dominates `block`. */
static struct ir_op *exit_phi(struct closer *closer, struct ir_op *value, struct ir_block *block)
{
    while (!ir_loop_holds(value->block->loop, block->dominator))
        block = block->dominator;
    op_list *phis = phis_of(closer, value);
    LIST_EACH (phi, *phis)
        if ((*phi)->block == block)
            return *phi;

    struct ir_builder builder = ir_at_start(closer->module, block);
    struct ir_op *phi = ir_emit(&builder, IR_PHI, value->type, 0, block->predecessors.count, NULL);
    for (unsigned i = 0; i < phi->operand_count; i++)
        phi->operands[i] = value;
    LIST_PUSH(closer->module->arena, *phis, phi);
    LIST_PUSH(closer->module->arena, closer->unfilled, phi);
    return phi;
}

static void close_operands(struct closer *closer, struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++) {
        struct ir_block *use = block_of_use(op, i);
        struct ir_op **value = &op->operands[i];
        while ((*value)->block->loop && !ir_loop_holds((*value)->block->loop, use))
            *value = exit_phi(closer, *value, use);
    }
}

bool close_loops(struct vector_plan *plan)
{
    struct closer closer = {.module = plan->module};
    IR_EACH_BLOCK (block, plan->module)
        IR_EACH_OP (op, block)
            close_operands(&closer, op);
    while (closer.unfilled.count)
        close_operands(&closer, closer.unfilled.items[--closer.unfilled.count]);
    return closer.phis.count != 0;
}
