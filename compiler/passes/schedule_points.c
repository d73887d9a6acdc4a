/* Puts a pause op wherever the order of work-items could matter: at the kernel's start, and before
 * each atomic, shared volatile access, fence, turn op and call of the gateway. A turn op and its
 * access share one. Needs insert_turns and inline_calls. */
#include "compiler/passes/pass.h"

static bool needs_pause(const struct ir_op *op)
{
    if (op->previous && op->previous->code == IR_TURN && op->previous->immediate)
        return false;
    return op->code == IR_TURN || ir_communicates(op) || ir_has_trait(op, SYNCHRONIZES);
}

static void pause_before(struct ir_module *module, struct ir_op *op)
{
    struct ir_builder builder = ir_before(module, op);
    ir_emit(&builder, IR_PAUSE, IR_VOID, 0, 0, NULL);
}

bool pause_for_schedules(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    if (!plan->variant.interleaved)
        return false;
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (needs_pause(op))
                pause_before(module, op);
    pause_before(module, module->blocks.items[0]->first);
    return true;
}
