/* Runs some loops a lane at a time: those in which each lane walks its own stretch of memory and
 * does little else, if it writes that stretch or takes its own number of steps; and searches in
 * which each lane goes its own way up and down a private stack. As vector code they are all gathers
 * and scatters, which cost as much for lanes that have finished as for the rest.
 *
 * A loop around such a loop picks the first lane that is left and hands its values to the inner
 * one, where shape analysis then finds everything uniform. */
#include "compiler/passes/pass.h"

#define EACH_LOOP_BLOCK(block, module, header)     \
    for (struct ir_block *block = (header); block; \
         block = block == (header)->latch ? NULL : (module)->blocks.items[block->id + 1])

struct tally {
    unsigned gathers, ops;
    bool walks, scatters, stacks, ragged;
};

/* False if the op rules the loop out. Where one read leads to the next, lanes side by side hide
 * each other's waiting. */
static bool count_op(const struct vector_plan *plan, const struct ir_block *header,
                     const struct ir_op *op, struct tally *tally)
{
    const struct shape *address = ir_is_access(op) ? shape_of(plan, op->operands[0]) : NULL;
    if (op->code == IR_LOAD || op->code == IR_STORE) {
        unsigned changes = changes_in(plan, header, op->operands[0]) & ~BY_BRANCH;
        bool scattered = stride_of(address) > FAR_STRIDE;
        bool is_cached = op->space == IR_PRIVATE || op->space == IR_CONSTANT_SPACE;
        tally->stacks |= scattered && op->space == IR_PRIVATE && op->code == IR_STORE;
        tally->gathers += scattered ? op->components : 0;
        tally->walks |= scattered && changes == BY_COUNTER;
        tally->scatters |= scattered && changes == BY_COUNTER && op->code == IR_STORE;
        tally->ops += op->components;
        return !(op->flags & IR_VOLATILE) &&
               (is_cached || !(op->code == IR_LOAD && changes & (BY_FAST_COUNTER | BY_OTHER_PHI)));
    }
    if (ir_effect_of(op) == EFFECT_CONTROL) {
        struct ir_block *const *next = op->block->successors;
        tally->ragged |= diverges(plan, op->block) &&
                         !(ir_loop_holds(header, next[0]) && ir_loop_holds(header, next[1]));
        return true;
    }
    bool is_free = op->code == IR_PHI || op->code == IR_PART || op->code == IR_OFFSET ||
                   op->code == IR_SEXT || op->code == IR_ZEXT;
    tally->ops += is_slow(op) ? SLOW_COST : !is_free;
    return ir_effect_of(op) == EFFECT_NONE && op->code != IR_MATH &&
           (op->operand_count || is_uniform(shape_of(plan, op)));
}

static bool suits_one_lane(const struct vector_plan *plan, struct ir_block *header)
{
    struct tally tally = {0};
    bool is_innermost = true;
    EACH_LOOP_BLOCK (block, plan->module, header) {
        is_innermost &= block->loop == header;
        IR_EACH_OP (op, block)
            if (!count_op(plan, header, op, &tally))
                return false;
    }
    bool walks = is_innermost && (tally.scatters || (tally.walks && tally.ragged));
    return header->predecessors.count == 2 && (walks || (tally.stacks && tally.ragged)) &&
           tally.ops <= SLOW_COST * tally.gathers;
}

/* Returns the lane that has its turn, with the builder where only that lane passes. */
static struct ir_op *wrap_loop(struct ir_module *module, struct ir_block *header,
                               struct ir_builder *builder)
{
    struct ir_block *before = ir_split_edge(module, block_before(header), header);
    struct ir_block *pick = ir_split_edge(module, before, header);
    struct ir_block *chosen = ir_split_edge(module, pick, header), *again = ir_new_block(module);
    ir_remove(pick->last);
    ir_remove_edge(chosen, 0);
    *builder = ir_at_end(module, again);
    ir_jump(builder, pick);

    /* An edge that no lane takes keeps the inner loop inside the outer one. */
    struct ir_block *fork = ir_split_edge(module, header->latch, header);
    struct ir_block *latch = ir_split_edge(module, fork, header);
    ir_remove(fork->last);
    ir_remove_edge(latch, 0);
    *builder = ir_at_end(module, fork);
    ir_branch(builder, ir_emit(builder, IR_NEVER, IR_I1, 0, 0, NULL), again, latch);

    *builder = ir_before(module, before->last);
    struct ir_op *all = IR_EMIT(builder, IR_BALLOT, IR_I64, 0, ir_constant(module, IR_I1, 1));
    *builder = ir_at_end(module, pick);
    struct ir_op *left = IR_EMIT(builder, IR_PHI, IR_I64, 0, all, all);
    struct ir_op *less = IR_EMIT(builder, IR_SUB, IR_I64, 0, left, ir_constant(module, IR_I64, 1));
    left->operands[1] = IR_EMIT(builder, IR_AND, IR_I64, 0, left, less);
    struct ir_op *first = IR_EMIT(builder, IR_CTZ, IR_I64, 0, left);
    first = IR_EMIT(builder, IR_NARROW, IR_I32, 0, first);
    struct ir_op *lane = ir_emit(builder, IR_LANE, IR_I32, 0, 0, NULL);
    ir_branch(builder, IR_EMIT(builder, IR_COMPARE, IR_I1, IR_EQUAL, lane, first), chosen, again);
    *builder = ir_before(module, chosen->last);
    return first;
}

struct copy {
    const struct ir_block *loop;
    struct ir_op *op;
};

static void serialize(struct vector_plan *plan, struct ir_block *header, struct copy *copies)
{
    struct ir_builder builder;
    struct ir_op *lane = wrap_loop(plan->module, header, &builder);
    EACH_LOOP_BLOCK (block, plan->module, header)
        IR_EACH_OP (op, block)
            for (unsigned i = 0; i < op->operand_count; i++) {
                struct ir_op *value = op->operands[i];
                if (!is_outside(header, value) || is_uniform(shape_of(plan, value)))
                    continue;
                if (copies[value->id].loop != header)
                    copies[value->id] = (struct copy){
                        header, IR_EMIT(&builder, IR_SHUFFLE, value->type, 0, value, lane)};
                op->operands[i] = copies[value->id].op;
            }
}

static bool extends(const struct ir_op *op, const struct ir_op *counter)
{
    return op->code == IR_SEXT && op->flags & IR_NO_WRAP && op->operands[0] == counter;
}

/* A 32-bit counter that indexes memory gets a 64-bit twin, which spares each trip an extension. */
static void widen_counter(struct vector_plan *plan, struct ir_op *counter)
{
    struct ir_module *module = plan->module;
    struct ir_block *header = counter->block;
    bool indexes = false;
    IR_EACH_OP (op, header)
        indexes |= extends(op, counter);
    if (!indexes || plan->addresses[counter->id].changes != BY_COUNTER)
        return;

    struct ir_builder before = ir_before(module, block_before(header)->last);
    unsigned entry = ir_edge_index(header, before.block);
    struct ir_op *start = IR_EMIT(&before, IR_SEXT, IR_I64, 0, counter->operands[entry]);
    struct ir_builder builder = ir_at_start(module, header);
    struct ir_op *wide = IR_EMIT(&builder, IR_PHI, IR_I64, 0, start, start);
    struct ir_op *step = ir_constant(module, IR_I64, step_of_counter(counter));
    builder = ir_before(module, from_latch(counter));
    wide->operands[!entry] = IR_EMIT(&builder, IR_ADD, IR_I64, 0, wide, step);

    EACH_LOOP_BLOCK (block, module, header)
        IR_EACH_OP (op, block) {
            if (extends(op, counter)) {
                ir_replace(op, wide);
            } else if (op->code == IR_COMPARE && op->immediate & IR_SIGNED &&
                       op->operands[0] == from_latch(counter) &&
                       is_outside(header, op->operands[1])) {
                op->operands[0] = from_latch(wide);
                op->operands[1] = IR_EMIT(&before, IR_SEXT, IR_I64, 0, op->operands[1]);
            }
        }
}

bool serialize_loops(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    block_list chosen = {0};
    /* Such a loop's results are varying, which may turn a later barrier into a stop. */
    bool allowed = !plan->has_barriers || has_plain_grid(plan);
    IR_EACH_BLOCK (block, module)
        if (allowed && block->loop == block &&
            !(chosen.count && ir_loop_holds(chosen.items[chosen.count - 1], block)) &&
            suits_one_lane(plan, block))
            LIST_PUSH(module->arena, chosen, block);
    plan->has_scalar_loops = chosen.count || plan->group_size == 1;
    if (!chosen.count)
        return false;
    struct copy *copies = ARENA_NEW(module->arena, struct copy, module->op_count);
    LIST_EACH (header, chosen)
        serialize(plan, *header, copies);
    order_blocks(plan);
    LIST_EACH (header, chosen)
        IR_EACH_PHI (phi, *header)
            widen_counter(plan, phi);
    ir_apply_replacements(module);
    return true;
}
