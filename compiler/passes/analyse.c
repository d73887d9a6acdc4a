/* Finds shapes and live values until they agree: what is live across a stall point may have to be
 * varying, and what is varying changes which stall points there are. */
#include "compiler/passes/pass.h"

static void find_stall_points(struct vector_plan *plan)
{
    IR_EACH_BLOCK (block, plan->module) {
        struct block_plan *facts = &plan->blocks[block->id];
        IR_EACH_OP (op, block) {
            plan->crosses_lanes |= ir_effect_of(op) == EFFECT_LANES;
            plan->has_turns |= op->code == IR_TURN;
            if (ir_is_stall_point(op))
                facts->stall = op;
        }
    }
}

static void find_barriers_ahead(struct vector_plan *plan)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = plan->module->blocks.count; i-- > 0;) {
            const struct ir_block *block = plan->module->blocks.items[i];
            struct block_plan *facts = &plan->blocks[i];
            bool group = facts->stall && meets_whole_group(facts->stall);
            bool sub_group = facts->stall && facts->stall->code == IR_SUB_GROUP_BARRIER;
            for (unsigned k = 0; k < ir_successor_count(block); k++) {
                group |= plan->blocks[block->successors[k]->id].before_barrier;
                sub_group |= plan->blocks[block->successors[k]->id].before_sub_group_barrier;
            }
            changed |=
                group != facts->before_barrier || sub_group != facts->before_sub_group_barrier;
            facts->before_barrier = group;
            facts->before_sub_group_barrier = sub_group;
        }
    }
}

/* Lanes that meet at a stall point may bring different instances of a uniform value. After a
 * convergent barrier they all run together, so the value must be varying. After any other stall
 * point, the code runs together only lanes that agree, unless the kernel could notice that. */
static bool force_varying(struct vector_plan *plan, const struct block_plan *facts)
{
    bool changed = false;
    if (facts->convergent ? !facts->apart : !plan->crosses_lanes)
        return false;
    LIST_EACH (op, facts->live) {
        struct value_plan *value = &plan->values[(*op)->id];
        if (value->invariant || value->shape.spread == VARYING ||
            (facts->convergent && value->shape.spread == SAME_IN_GROUP))
            continue;
        changed |= !value->forced;
        value->forced = true;
    }
    return changed;
}

bool analyse(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    plan->values = ARENA_NEW(module->arena, struct value_plan, module->op_count);
    plan->blocks = ARENA_NEW(module->arena, struct block_plan, module->blocks.count);
    find_stall_points(plan);
    find_rewritten_loads(plan);
    find_barriers_ahead(plan);
    for (bool changed = true; changed;) {
        find_shapes(plan);
        plan->has_stops = plan->has_barriers = false;
        IR_EACH_BLOCK (block, module) {
            const struct block_plan *facts = &plan->blocks[block->id];
            plan->has_stops |= facts->stall && !facts->convergent;
            plan->has_barriers |=
                facts->stall && facts->convergent && facts->stall->code == IR_BARRIER;
        }
        find_live_values(plan);
        changed = false;
        IR_EACH_BLOCK (block, module)
            changed |= force_varying(plan, &plan->blocks[block->id]);
    }
    return true;
}
