/* Puts turn ops in the loops that can wait for another work-item.
 *
 * A loop that uses the result of an atomic or shared volatile read gets one before each such
 * access, unless it only counts its iterations: then it ends whatever others do. A loop whose
 * iterations are all alike is a spin that lacks its `volatile`, or a mistake. It gets them too, so
 * that it ends in a report and not in a hang. */
#include "compiler/passes/pass.h"

static bool is_shared_load(const struct ir_op *op)
{
    return op->code == IR_LOAD && op->space != IR_PRIVATE;
}

static bool runs_in_every_lap(const struct ir_block *loop, const struct ir_block *block)
{
    const struct ir_block *above = loop->latch;
    while (above->id > block->id)
        above = above->dominator;
    return above == block;
}

/* A loop with no way out waits for nothing either, but is to be reported. */
static bool only_counts(const struct vector_plan *plan, const struct ir_block *loop)
{
    for (uint32_t id = loop->id; id <= loop->latch->id; id++) {
        const struct ir_block *block = plan->module->blocks.items[id];
        if (block->last->code != IR_BRANCH || (ir_loop_holds(loop, block->successors[0]) &&
                                               ir_loop_holds(loop, block->successors[1])))
            continue;
        unsigned changes = changes_in(plan, loop, block->last->operands[0]);
        if (!runs_in_every_lap(loop, block) || !changes ||
            changes & ~(BY_COUNTER | BY_FAST_COUNTER))
            return false;
    }
    return true;
}

/* By header: whether the loop, or one around it, does more than count. */
static bool *find_open_loops(const struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    bool *is_open = ARENA_NEW(module->arena, bool, module->blocks.count);
    IR_EACH_BLOCK (block, module)
        if (block->loop == block)
            is_open[block->id] =
                (block->outer && is_open[block->outer->id]) || !only_counts(plan, block);
    return is_open;
}

/* By header: whether the loop's own blocks write to one place after another. */
static bool *find_working_loops(const struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    bool *works = ARENA_NEW(module->arena, bool, module->blocks.count);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (block->loop && op->code == IR_STORE && op->space != IR_PRIVATE)
                works[block->loop->id] |= changes_in(plan, block->loop, op->operands[0]) != 0;
    return works;
}

/* By outermost header. Also marks, by op, the accesses whose results such a loop uses. */
static bool *find_spins(struct ir_module *module, bool *is_used)
{
    bool *may_spin = ARENA_NEW(module->arena, bool, module->blocks.count);
    IR_EACH_BLOCK (block, module) {
        const struct ir_block *loop = ir_outermost_loop(block);
        if (!loop)
            continue;
        IR_EACH_OP (op, block)
            for (unsigned i = 0; i < op->operand_count; i++)
                if (ir_communicates(op->operands[i]) && ir_loop_holds(loop, op->operands[i]->block))
                    may_spin[loop->id] = is_used[op->operands[i]->id] = true;
    }
    return may_spin;
}

/* Others can tell nothing by running between a load from local memory and a store there. */
const struct ir_op *load_before_update(const struct ir_op *store)
{
    const struct ir_op *op = store->previous;
    while (op && ir_effect_of(op) == EFFECT_NONE)
        op = op->previous;
    bool updates = store->code == IR_STORE && store->space == IR_LOCAL && store->components == 1 &&
                   op && op->code == IR_LOAD && op->flags & IR_VOLATILE && op->components == 1 &&
                   op->operands[0] == store->operands[0] && op->type == ir_access_type(store);
    return updates ? op : NULL;
}

static void turn_before(struct ir_module *module, struct ir_op *access, uint16_t flags)
{
    struct ir_builder builder = ir_before(module, access);
    IR_EMIT(&builder, IR_TURN, IR_VOID, ir_access_bytes(access), access->operands[0])->flags =
        flags;
}

enum { LOADS = 1, STORES = 2, LEAVES_A_MARK = LOADS | STORES };

/* A loop with a turn op needs no further one, and one that prints is not silent. */
static unsigned effects_of(const struct ir_block *block, const uint8_t *of_functions)
{
    unsigned effects = 0;
    IR_EACH_OP (op, block) {
        if (ir_effect_of(op) == EFFECT_LANES || op->code == IR_ATOMIC || op->code == IR_PRINT ||
            op->code == IR_ASK || op->code == IR_TURN)
            return LEAVES_A_MARK;
        effects |= op->code == IR_CALL
                       ? of_functions[op->immediate]
                       : (op->code == IR_LOAD) * LOADS | (op->code == IR_STORE) * STORES;
    }
    return effects;
}

/* Each function's blocks follow the block that names it, and those of its callers. */
static uint8_t *find_effects_of_functions(const struct vector_plan *plan)
{
    const struct ir_module *module = plan->module;
    uint8_t *of_functions = ARENA_NEW(module->arena, uint8_t, plan->functions.count), effects = 0;
    for (uint32_t id = module->blocks.count; plan->functions.count && id-- > 0;) {
        const struct ir_block *block = module->blocks.items[id];
        if (function_after(block))
            of_functions[function_after(block)->immediate] = effects;
        effects = function_after(block) ? 0 : effects | effects_of(block, of_functions);
    }
    return of_functions;
}

/* Whether an iteration leaves nothing to the next: no value, no memory and no other set of lanes.
 */
static bool only_repeats(const struct ir_module *module, const struct ir_block *header,
                         const uint8_t *of_functions)
{
    unsigned effects = header->first->code == IR_PHI ? LEAVES_A_MARK : 0;
    for (uint32_t id = header->id; id <= header->latch->id && effects != LEAVES_A_MARK; id++)
        effects |= effects_of(module->blocks.items[id], of_functions);
    return effects != LEAVES_A_MARK;
}

static void give_turns_to_repeats(struct ir_module *module, struct ir_block *header)
{
    bool watches_memory = false;
    for (uint32_t id = header->id; id <= header->latch->id; id++)
        IR_EACH_OP (op, module->blocks.items[id])
            if (is_shared_load(op)) {
                turn_before(module, op, IR_POLLS);
                watches_memory = true;
            }
    if (watches_memory)
        return;
    struct ir_builder builder = ir_before(module, header->first);
    IR_EMIT(&builder, IR_TURN, IR_VOID, 0, ir_constant(module, IR_PTR, 0));
}

bool insert_turns(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    uint32_t old_count = module->op_count;
    bool *is_used = ARENA_NEW(module->arena, bool, module->op_count);
    const bool *may_spin = find_spins(module, is_used), *is_open = find_open_loops(plan);
    const bool *works = find_working_loops(plan);
    IR_EACH_BLOCK (block, module) {
        const struct ir_block *loop = ir_outermost_loop(block);
        if (loop && may_spin[loop->id] && is_open[block->loop->id])
            IR_EACH_OP (op, block)
                if (ir_communicates(op) && !load_before_update(op))
                    turn_before(module, op,
                                (is_used[op->id] ? IR_POLLS : 0) |
                                    (works[block->loop->id] ? IR_WORKING : 0));
    }
    const uint8_t *of_functions = find_effects_of_functions(plan);
    for (uint32_t id = module->blocks.count; id-- > 0;) {
        struct ir_block *block = module->blocks.items[id];
        if (block->loop == block && only_repeats(module, block, of_functions))
            give_turns_to_repeats(module, block);
    }
    return module->op_count != old_count;
}
