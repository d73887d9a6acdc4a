/* Puts a gather op before each cross-lane op that lanes may reach apart, and a lap op at the head
 * of each loop around one. device/core/gather.h gives them their meaning. Needs insert_turns. */
#include "compiler/passes/pass.h"

/* Only a stall point can part lanes for longer than a branch does. */
static bool has_stall_point(const struct ir_module *module)
{
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (ir_is_stall_point(op))
                return true;
    return false;
}

static bool gather_in(struct ir_module *module, struct ir_block *block)
{
    bool has_gather = false, are_all_here = false;
    IR_EACH_OP (op, block) {
        if (ir_is_stall_point(op))
            are_all_here = op->code == IR_SUB_GROUP_BARRIER;
        if (ir_effect_of(op) != EFFECT_LANES || are_all_here)
            continue;
        struct ir_builder builder = ir_before(module, op);
        ir_emit(&builder, IR_GATHER, IR_VOID, 0, op->code == IR_SHUFFLE, op->operands + 1);
        has_gather = true;
    }
    return has_gather;
}

bool insert_gathers(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    if (!has_stall_point(module))
        return false;
    uint32_t old_count = module->op_count;
    bool *is_counted = ARENA_NEW(module->arena, bool, module->blocks.count);
    IR_EACH_BLOCK (block, module) {
        uint32_t depth = 0;
        for (struct ir_block *loop = gather_in(module, block) ? block->loop : NULL; loop;
             loop = loop->outer, depth++)
            is_counted[loop->id] = true;
        module->lap_depth = depth > module->lap_depth ? depth : module->lap_depth;
    }
    IR_EACH_BLOCK (block, module)
        if (is_counted[block->id]) {
            struct ir_builder builder = ir_after_phis(module, block);
            ir_emit(&builder, IR_LAP, IR_VOID, 0, 0, NULL);
        }
    return module->op_count != old_count;
}
