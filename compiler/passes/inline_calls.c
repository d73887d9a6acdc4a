/* Puts a copy of each function in the place of its calls. The interpreter runs no calls, so that
 * each op has its own chain of callers. Vector code loses only those that a report may have to
 * name: with a loop that nothing can end, or any loop if time can run out. */
#include "compiler/passes/pass.h"

struct function {
    block_list body;
    bool is_inlined;
    uint64_t size; /* in ops, with its inlined callees */
};

/* Past this, vector code does without such reports, since it would take too long to compile. */
enum { MOST_FOR_REPORTS = 200000 };

struct inliner {
    struct ir_module *module;
    LIST(struct function) functions;
    bool *is_of_function; /* by block */
    op_list calls; /* that are left; the last of a block comes first, so that each op moves once */

    /* The copies for the call in hand, by the ids of the originals. */
    struct ir_op *call, **ops;
    struct ir_block **blocks;
    struct moved_location {
        const struct ir_op *call;
        const struct ir_location *location;
    } *locations;
};

/* The blocks that one dominates follow it. */
static struct function function_at(struct inliner *inliner, struct ir_block *entry)
{
    struct ir_module *module = inliner->module;
    struct function function = {0};
    for (uint32_t id = entry->id; id < module->blocks.count; id++) {
        struct ir_block *block = module->blocks.items[id];
        if (block != entry && block->dominator->id < entry->id)
            break;
        LIST_PUSH(module->arena, function.body, block);
        inliner->is_of_function[id] = true;
    }
    return function;
}

static bool is_inlined_call(const struct inliner *inliner, const struct ir_op *op)
{
    return op->code == IR_CALL && inliner->functions.items[op->immediate].is_inlined;
}

/* Returns the ops that inlining them adds to the kernel. Callees come after their callers. */
static uint64_t choose_functions(struct inliner *inliner, const struct variant *variant)
{
    for (uint32_t i = inliner->functions.count; i-- > 0;) {
        struct function *function = &inliner->functions.items[i];
        LIST_EACH (block, function->body)
            IR_EACH_OP (op, *block) {
                bool inlines = is_inlined_call(inliner, op);
                function->size += 1 + (inlines ? inliner->functions.items[op->immediate].size : 0);
                function->is_inlined |= inlines || !variant->vector || op->code == IR_TURN ||
                                        (variant->interruptible && (*block)->loop);
            }
    }
    uint64_t added = 0;
    IR_EACH_BLOCK (block, inliner->module)
        IR_EACH_OP (op, block)
            if (!inliner->is_of_function[block->id] && is_inlined_call(inliner, op)) {
                added += inliner->functions.items[op->immediate].size;
                LIST_PUSH(inliner->module->arena, inliner->calls, op);
            }
    return added;
}

static void remove_turns(const struct inliner *inliner)
{
    IR_EACH_BLOCK (block, inliner->module)
        IR_EACH_OP (op, block)
            if (inliner->is_of_function[block->id] && op->code == IR_TURN)
                ir_remove(op);
}

static const struct ir_location *location_in_call(struct inliner *inliner,
                                                  const struct ir_location *location)
{
    if (!location)
        return inliner->call->location;
    struct ir_module *module = inliner->module;
    struct moved_location *moved = &inliner->locations[location->id];
    if (moved->call != inliner->call) {
        const struct ir_location *caller = location_in_call(inliner, location->caller);
        struct ir_location *copy = ARENA_NEW(module->arena, struct ir_location, 1);
        *copy = (struct ir_location){module->locations.count, location->line, location->function,
                                     caller, .scope = location->scope};
        LIST_PUSH(module->arena, module->locations, copy);
        *moved = (struct moved_location){inliner->call, copy};
    }
    return moved->location;
}

static bool is_in(const struct function *function, const struct ir_block *block)
{
    return block->id - function->body.items[0]->id < function->body.count;
}

static struct ir_op *copy_of(const struct inliner *inliner, const struct function *function,
                             struct ir_op *op)
{
    return is_in(function, op->block) ? inliner->ops[op->id] : op;
}

/* Returns the result op, if the block has it. Operands are still the originals. */
static struct ir_op *copy_block(struct inliner *inliner, const struct ir_block *block)
{
    struct ir_builder builder = ir_at_end(inliner->module, inliner->blocks[block->id]);
    struct ir_op *result = NULL;
    IR_EACH_OP (op, block) {
        if (op->code == IR_ARGUMENT) {
            inliner->ops[op->id] = inliner->call->operands[op->immediate];
        } else if (op->code == IR_RESULT) {
            result = op;
        } else {
            struct ir_op *copy = inliner->ops[op->id] = ir_copy(&builder, op, op->operands);
            copy->location = location_in_call(inliner, op->location);
            if (is_inlined_call(inliner, copy))
                LIST_PUSH(inliner->module->arena, inliner->calls, copy);
        }
    }
    return result;
}

/* The one edge that leaves the function now leads to `after`. */
static void link_block(struct inliner *inliner, const struct function *function,
                       const struct ir_block *block, struct ir_block *after)
{
    struct arena *arena = inliner->module->arena;
    struct ir_block *copy = inliner->blocks[block->id];
    LIST_EACH (from, block->predecessors)
        if (is_in(function, *from))
            LIST_PUSH(arena, copy->predecessors, inliner->blocks[(*from)->id]);
    for (unsigned i = 0; i < ir_successor_count(block); i++) {
        const struct ir_block *next = block->successors[i];
        copy->successors[i] = is_in(function, next) ? inliner->blocks[next->id] : after;
        if (copy->successors[i] == after)
            LIST_PUSH(arena, after->predecessors, copy);
    }
    IR_EACH_OP (op, copy)
        for (unsigned i = 0; i < op->operand_count; i++)
            op->operands[i] = copy_of(inliner, function, op->operands[i]);
}

static void inline_call(struct inliner *inliner, struct ir_op *call)
{
    struct ir_module *module = inliner->module;
    const struct function *function = &inliner->functions.items[call->immediate];
    struct ir_block *before = call->block, *after = ir_split_block(module, call->next);
    struct ir_op *result = NULL;
    inliner->call = call;
    ir_remove(call);
    ir_remove(before->last);
    ir_remove_edge(after, 0);
    LIST_EACH (block, function->body) {
        inliner->blocks[(*block)->id] = ir_new_block(module);
        result = copy_block(inliner, *block) ?: result;
    }
    LIST_EACH (block, function->body)
        link_block(inliner, function, *block, after);
    ir_jump(&(struct ir_builder){module, before, NULL, call->location},
            inliner->blocks[function->body.items[0]->id]);
    while (after->first->code == IR_RETURNED) {
        struct ir_op *op = after->first;
        ir_replace(op, result ? copy_of(inliner, function, result->operands[op->immediate])
                              : ir_undefined(module, op->type));
    }
}

bool inline_calls(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    struct inliner inliner = {module, .is_of_function =
                                          ARENA_NEW(module->arena, bool, module->blocks.count)};
    IR_EACH_BLOCK (block, module)
        if (function_after(block))
            LIST_PUSH(module->arena, inliner.functions,
                      function_at(&inliner, block->successors[0]));
    if (!inliner.functions.items)
        return false;
    uint64_t added = choose_functions(&inliner, &plan->variant);
    if (plan->variant.vector && added > MOST_FOR_REPORTS) {
        remove_turns(&inliner);
        return true;
    }
    bool any = false;
    LIST_EACH (function, inliner.functions)
        any |= function->is_inlined;
    if (!any)
        return false;

    inliner.ops = ARENA_NEW(module->arena, struct ir_op *, module->op_count);
    inliner.blocks = ARENA_NEW(module->arena, struct ir_block *, module->blocks.count);
    inliner.locations = ARENA_NEW(module->arena, struct moved_location, module->locations.count);
    IR_EACH_BLOCK (block, module) {
        struct ir_op *mark = function_after(block);
        if (mark && inliner.functions.items[mark->immediate].is_inlined)
            ir_replace(mark, ir_constant(module, IR_I1, 0));
    }
    while (inliner.calls.count)
        inline_call(&inliner, inliner.calls.items[--inliner.calls.count]);
    ir_apply_replacements(module);
    return prune_blocks(plan);
}
