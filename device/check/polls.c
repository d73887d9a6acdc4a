/* Follows the exits of each loop back through values, branches and memory, within that loop. */
#include "device/check/polls.h"

struct search {
    const struct check *check;
    const struct ir_block *loop;
    const struct ir_block **reached_in; /* by op id: the last loop whose search came to it */
    LIST(const struct ir_op *) pending;
    bool *is_poll;
};

static bool is_volatile_load(const struct ir_op *op)
{
    return op->code == IR_LOAD && ir_communicates(op);
}

static void reach(struct search *search, const struct ir_op *op)
{
    if (search->reached_in[op->id] == search->loop || !ir_loop_holds(search->loop, op->block))
        return;
    search->reached_in[op->id] = search->loop;
    LIST_PUSH(search->check->arena, search->pending, op);
}

/* The branches that decide whether lanes come to the block from `above`, which dominates it. */
static void reach_conditions(struct search *search, const struct ir_block *block,
                             const struct ir_block *above)
{
    for (; block != above; block = block->dominator)
        if (block->predecessors.count == 1 && block->dominator->last->code == IR_BRANCH)
            reach(search, block->dominator->last);
}

/* One work-item may poll, and tell the others through memory. */
static void reach_stores(struct search *search, const struct ir_op *load)
{
    const struct check *check = search->check;
    for (uint32_t id = search->loop->first->id; id <= search->loop->latch->last->id; id++) {
        const struct ir_op *op = check->module->ops[id];
        if (op->code == IR_STORE && search->reached_in[id] != search->loop &&
            check->origins[op->operands[0]->id] == check->origins[load->operands[0]->id]) {
            reach(search, op);
            reach_conditions(search, op->block, search->loop);
        }
    }
}

static void follow(struct search *search, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++)
        reach(search, op->operands[i]);
    search->is_poll[op->id] |= is_volatile_load(op);
    if (op->code == IR_LOAD && (op->space != IR_GLOBAL || !is_volatile_load(op)))
        reach_stores(search, op);
    if (op->code != IR_PHI || op->block->loop == op->block)
        return;
    LIST_EACH (from, op->block->predecessors) {
        reach(search, (*from)->last);
        reach_conditions(search, *from, op->block->dominator);
    }
}

static void search_loop(struct search *search, const struct ir_block *loop)
{
    search->loop = loop;
    for (uint32_t id = loop->id; id <= loop->latch->id; id++) {
        const struct ir_block *block = search->check->module->blocks.items[id];
        for (unsigned i = 0; i < ir_successor_count(block); i++)
            if (!ir_loop_holds(loop, block->successors[i])) {
                reach(search, block->last);
                reach_conditions(search, block, loop);
            }
    }
    while (search->pending.count)
        follow(search, search->pending.items[--search->pending.count]);
}

const bool *find_polls(const struct check *check)
{
    const struct ir_module *module = check->module;
    struct search search = {
        check,
        .reached_in = ARENA_NEW(check->arena, const struct ir_block *, module->op_count),
        .is_poll = ARENA_NEW(check->arena, bool, module->op_count),
    };
    bool *is_searched = ARENA_NEW(check->arena, bool, module->blocks.count);
    for (uint32_t id = 0; id < module->op_count; id++)
        for (const struct ir_block *loop = module->ops[id]->block->loop;
             loop && !is_searched[loop->id] && is_volatile_load(module->ops[id]);
             loop = loop->outer) {
            is_searched[loop->id] = true;
            search_loop(&search, loop);
        }
    return search.is_poll;
}
