/* Cuts blocks at stall points, and decides which stall points vector code needs. */
#include "compiler/passes/pass.h"

/* Afterwards a stall point is followed by a jump to a block that nothing else leads to. */
bool cut_at_stall_points(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    uint32_t count = module->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        struct ir_block *block = module->blocks.items[i];
        /* Backwards, so that each op moves once. */
        for (struct ir_op *op = block->last; op; op = op->previous) {
            if (!ir_is_stall_point(op))
                continue;
            const struct ir_block *next = block->successors[0];
            if (op->next->code != IR_JUMP || next->predecessors.count > 1 ||
                next->first->code == IR_PHI)
                ir_split_block(module, op->next);
        }
    }
    return module->blocks.count != count;
}

/* Lanes that are all there anyway need not wait for one another. With one barrier gone, they may
 * turn out to be together at another. */
bool remove_idle_stall_points(struct vector_plan *plan)
{
    bool changed = false;
    IR_EACH_BLOCK (block, plan->module) {
        const struct block_plan *facts = &plan->blocks[block->id];
        if (facts->convergent && facts->stall->code != IR_BARRIER) {
            ir_remove(facts->stall);
            changed = true;
        }
    }
    return changed;
}

enum { MAX_COPIES = 4 };

/* The starts of the segments that hold a block. */
struct copies {
    unsigned count;
    uint32_t starts[MAX_COPIES + 1];
};

static void add_copy(struct copies *copies, uint32_t start)
{
    for (unsigned i = 0; i < copies->count; i++)
        if (copies->starts[i] == start)
            return;
    if (copies->count <= MAX_COPIES)
        copies->starts[copies->count++] = start;
}

/* Code after a conditional barrier is in two segments. A further barrier, which the kernel cannot
 * notice where nothing else stalls, keeps a row of such barriers from growing quadratically. */
bool limit_copies(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    if (plan->has_stops)
        return false;
    struct copies *copies = ARENA_NEW(module->arena, struct copies, module->blocks.count);
    bool changed = false;
    add_copy(&copies[0], 0);
    IR_EACH_BLOCK (block, module) {
        struct copies *own = &copies[block->id];
        LIST_EACH (from, block->predecessors) {
            if (stall_of(plan, *from))
                add_copy(own, block->id);
            else
                for (unsigned i = 0; i < copies[(*from)->id].count; i++)
                    add_copy(own, copies[(*from)->id].starts[i]);
        }
        const struct block_plan *facts = &plan->blocks[block->id];
        if (own->count > MAX_COPIES && facts->before_barrier && !facts->group_pending) {
            struct ir_builder builder = ir_after_phis(module, block);
            ir_emit(&builder, IR_BARRIER, IR_VOID, 0, 0, NULL);
            *own = (struct copies){1, {block->id}};
            changed = true;
        }
    }
    return changed;
}
