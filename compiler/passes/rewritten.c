/* Finds the loads whose variable some work-item may write between the same two barriers.
 *
 * Sub-groups take such a stretch one after another, and may each find another value. The source
 * need have no race for that: LLVM moves a load from a variable out of its branch, since it cannot
 * fault. Needs the stall points of `analyse`. */
#include "compiler/passes/pass.h"

/* Variables share the bits of a set. */
typedef uint64_t variable_set;

static variable_set variables_of(const struct vector_plan *plan, const struct ir_op *access)
{
    const struct ir_op *object = plan->addresses[access->operands[0]->id].object;
    if (object)
        return object->code == IR_VARIABLE ? UINT64_C(1) << object->immediate % 64 : 0;
    variable_set set = 0;
    for (uint32_t i = 0; i < plan->module->variables.count; i++) {
        enum ir_space space = plan->module->variables.items[i].space;
        if (space != IR_CONSTANT_SPACE && (access->space == space || access->space == IR_GENERIC))
            set |= UINT64_C(1) << i % 64;
    }
    return set;
}

static bool ends_stretch(const struct vector_plan *plan, const struct ir_block *block)
{
    return stall_of(plan, block) && stall_of(plan, block)->code == IR_BARRIER;
}

/* Spreads sets along the edges that pass no barrier, or against them. */
static void spread(const struct vector_plan *plan, variable_set *sets, bool forward)
{
    uint32_t count = plan->module->blocks.count;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < count; i++) {
            const struct ir_block *block = plan->module->blocks.items[forward ? i : count - 1 - i];
            for (unsigned k = 0; !ends_stretch(plan, block) && k < ir_successor_count(block); k++) {
                variable_set *near = &sets[block->id], *far = &sets[block->successors[k]->id];
                variable_set *to = forward ? far : near, both = *near | *far;
                changed |= *to != both;
                *to = both;
            }
        }
    }
}

void find_rewritten_loads(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    variable_set *written = ARENA_NEW(module->arena, variable_set, module->blocks.count);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block) {
            if (ir_is_access(op) && ir_access_writes(op))
                written[block->id] |= variables_of(plan, op);
            if (op->code == IR_CALL)
                written[block->id] = UINT64_MAX;
            plan->communicates |= ir_communicates(op);
        }
    spread(plan, written, false);
    spread(plan, written, true);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (op->code == IR_LOAD)
                plan->values[op->id].rewritten = variables_of(plan, op) & written[block->id];
}
