/* Unrolls the loops in which all lanes walk, in step, along rows of their own. merge_accesses then
 * reads several elements of a row at once, where each took a gather.
 *
 * The unrolled loop goes ahead of the old one and leaves it at least one trip, so the exit stays as
 * it is. */
#include "compiler/passes/pass.h"

enum { COPIES = 4, MAX_OPS = 80, MAX_GROWTH = 4000 };

/* One block, and a latch that only jumps. */
static bool is_plain_loop(const struct ir_block *block)
{
    return block->latch && block->latch->id == block->id + 1 && block->predecessors.count == 2 &&
           block->latch->first->code == IR_JUMP;
}

/* The loop goes on while its counter, which rises by one, is below the limit or is not the limit.
 */
struct bound {
    struct ir_op *counter, *limit;
    unsigned relation; /* of the counter to the limit */
};

static bool find_bound(const struct ir_block *loop, struct bound *bound)
{
    if (loop->last->code != IR_BRANCH || loop->last->operands[0]->code != IR_COMPARE)
        return false;
    const struct ir_op *test = loop->last->operands[0];
    bool swapped = is_outside(loop, test->operands[0]);
    unsigned relation = test->immediate;
    if (loop->successors[0] != loop->latch)
        relation ^= IR_EQUAL | IR_GREATER | IR_LESS;
    if (!(relation & (swapped ? IR_GREATER : IR_LESS)))
        return false;

    struct ir_op *next = test->operands[swapped];
    bound->counter = next->code == IR_ADD ? next->operands[0] : next;
    bound->limit = test->operands[!swapped];
    bound->relation = IR_LESS | (relation & IR_SIGNED);
    return bound->counter->code == IR_PHI && bound->counter->block == loop &&
           (next == bound->counter || next == from_latch(bound->counter)) &&
           ir_is_integer(next->type) && step_of_counter(bound->counter) == 1 &&
           is_outside(loop, bound->limit);
}

static bool suits_unrolling(const struct vector_plan *plan, const struct ir_block *loop,
                            const struct bound *bound)
{
    bool walks = false;
    IR_EACH_OP (op, loop) {
        if (op != loop->last && (ir_effect_of(op) > EFFECT_READ || op->flags & IR_VOLATILE))
            return false;
        walks |= reads_in_sequence(plan, op) &&
                 stride_of(shape_of(plan, op->operands[0])) >= (int64_t)COPIES * ir_bytes(op->type);
    }
    return walks && loop->last->id - loop->first->id <= MAX_OPS &&
           is_uniform(shape_of(plan, bound->counter)) && is_uniform(shape_of(plan, bound->limit));
}

/* Whether more than COPIES trips are left. */
static struct ir_op *has_room(struct ir_builder *builder, const struct bound *bound,
                              struct ir_op *counter)
{
    struct ir_op *left = IR_EMIT(builder, IR_SUB, counter->type, 0, bound->limit, counter);
    struct ir_op *copies = ir_constant(builder->module, counter->type, COPIES);
    struct ir_op *below =
        IR_EMIT(builder, IR_COMPARE, IR_I1, bound->relation, counter, bound->limit);
    struct ir_op *far = IR_EMIT(builder, IR_COMPARE, IR_I1, IR_GREATER, left, copies);
    return IR_EMIT(builder, IR_AND, IR_I1, 0, below, far);
}

/* The current trip's copy of each op of the loop. */
struct trip {
    const struct ir_block *loop;
    struct ir_op *copies[MAX_OPS + 1];
};

static struct ir_op **copy_of(struct trip *trip, const struct ir_op *op)
{
    return &trip->copies[op->id - trip->loop->first->id];
}

static struct ir_op *value_in(struct trip *trip, struct ir_op *op)
{
    return op->block == trip->loop ? *copy_of(trip, op) : op;
}

/* Leaves the phis' copies at their values for the next trip. */
static void copy_trip(struct ir_builder *builder, struct trip *trip)
{
    IR_EACH_OP (op, trip->loop) {
        if (op->code == IR_PHI || op == trip->loop->last)
            continue;
        struct ir_op *copy = *copy_of(trip, op) = ir_copy(builder, op, NULL);
        for (unsigned i = 0; i < op->operand_count; i++)
            copy->operands[i] = value_in(trip, op->operands[i]);
    }
    struct trip ended = *trip;
    IR_EACH_PHI (phi, trip->loop)
        *copy_of(trip, phi) = value_in(&ended, from_latch(phi));
}

static void unroll(struct ir_module *module, struct ir_block *loop, const struct bound *bound)
{
    struct ir_block *before = ir_split_edge(module, block_before(loop), loop);
    struct ir_block *between = ir_split_edge(module, before, loop), *body = ir_new_block(module);
    unsigned entry = ir_edge_index(loop, between);
    ir_remove(before->last);
    ir_remove_edge(between, 0);
    struct ir_builder builder = ir_at_end(module, before);
    ir_branch(&builder, has_room(&builder, bound, bound->counter->operands[entry]), body, between);

    struct trip trip = {.loop = loop};
    builder = ir_at_end(module, body);
    IR_EACH_PHI (phi, loop)
        *copy_of(&trip, phi) = IR_EMIT(&builder, IR_PHI, phi->type, 0, phi->operands[entry], NULL);
    struct trip first = trip;
    for (unsigned i = 0; i < COPIES; i++)
        copy_trip(&builder, &trip);
    ir_branch(&builder, has_room(&builder, bound, *copy_of(&trip, bound->counter)), body, between);

    builder = ir_at_start(module, between);
    IR_EACH_PHI (phi, loop) {
        struct ir_op *next = (*copy_of(&first, phi))->operands[1] = *copy_of(&trip, phi);
        phi->operands[entry] = IR_EMIT(&builder, IR_PHI, phi->type, 0, phi->operands[entry], next);
    }
    ir_split_edge(module, before, body);
    ir_split_edge(module, body, body);
}

bool unroll_walks(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    struct walk {
        struct ir_block *loop;
        struct bound bound;
    };
    LIST(struct walk) walks = {0};
    if (plan->variant.large)
        return false;
    IR_EACH_BLOCK (block, module) {
        struct bound bound;
        if (is_plain_loop(block) && find_bound(block, &bound) &&
            suits_unrolling(plan, block, &bound) && walks.count < MAX_GROWTH / (COPIES * MAX_OPS))
            LIST_PUSH(module->arena, walks, {block, bound});
    }
    LIST_EACH (walk, walks)
        unroll(module, walk->loop, &walk->bound);
    return walks.count != 0;
}
