/* Cuts a long kernel with many stall points into pieces. The code after its stall points would be
 * one function with as many ways in, which takes LLVM time quadratic in its length; and most of it
 * would be in the first segment too.
 *
 * Afterwards a pause op stands here and there where lanes may be apart anyway, outside loops, and
 * where no edge passes by but to the return. So no segment reaches past one. */
#include "compiler/passes/pass.h"

enum { STALLS_IN_PIECE = 12 };

static bool ends_kernel(const struct ir_block *block)
{
    return block->last->code == IR_RETURN || function_after(block);
}

/* Lanes that have just been gathered must stay together. */
static bool suits_pause(const struct vector_plan *plan, const struct ir_block *block)
{
    return !block->loop && plan->blocks[block->id].apart && !ends_kernel(block) &&
           !stall_of(plan, block->predecessors.items[0]);
}

bool insert_pauses(struct vector_plan *plan)
{
    uint32_t stalls = 0, reach = 0;
    bool changed = false;
    IR_EACH_BLOCK (block, plan->module) {
        if (ends_kernel(block))
            break;
        if (stalls >= STALLS_IN_PIECE && reach <= block->id && suits_pause(plan, block)) {
            struct ir_builder builder = ir_after_phis(plan->module, block);
            ir_emit(&builder, IR_PAUSE, IR_VOID, 0, 0, NULL);
            stalls = 0;
            changed = true;
        }
        stalls += stall_of(plan, block) && !plan->blocks[block->id].convergent;
        for (unsigned i = 0; i < ir_successor_count(block); i++)
            if (block->successors[i]->id > reach && !ends_kernel(block->successors[i]))
                reach = block->successors[i]->id;
    }
    return changed;
}
