/* Shape analysis: how each value differs across lanes, and where lanes part and meet.
 *
 * Vector code runs blocks in order, each once for all lanes that wait at it. So it is enough to
 * follow the set of pending blocks: lanes meet at a block if an edge leads there while it is
 * pending, and only then is a phi varying for its control flow. The same is done with the
 * work-group in place of the sub-group, which tells the barriers that all work-items reach
 * together. Everything starts at its best and only gets worse. */
#include "compiler/passes/pass.h"

struct sweep {
    struct vector_plan *plan;
    struct ir_block *block;
    bool again; /* something changed that this sweep has already passed */
};

/* What is left of a meet of shapes: the bounds are dropped, so that loops settle. */
static struct shape settled(struct shape met, enum ir_type type, bool differs_in_group)
{
    struct shape result = shape_unknown(met.spread ? met.spread : SAME_IN_GROUP, type);
    if (result.spread == SAME_IN_GROUP && differs_in_group)
        result.spread = SAME_IN_SUB_GROUP;
    result.offsets = met.offsets;
    result.guessed = met.guessed;
    result.rows_agree = result.spread == AFFINE && met.rows_agree;
    result.zeros = met.zeros;
    return result;
}

static struct shape shape_of_phi(struct vector_plan *plan, const struct ir_op *phi)
{
    const struct block_plan *facts = &plan->blocks[phi->block->id];
    if (facts->merges)
        return shape_unknown(VARYING, phi->type);
    struct shape shape = *shape_of(plan, phi);
    for (unsigned i = 0; i < phi->operand_count; i++)
        if (phi->operands[i]->code != IR_UNDEFINED)
            shape = shape_meet(plan, shape, *shape_of(plan, phi->operands[i]));
    return settled(shape, phi->type, facts->group_merges);
}

/* Only a call in a loop with no way out can come after its function. */
static struct shape shape_of_argument(struct vector_plan *plan, const struct ir_op *argument)
{
    struct shape shape = *shape_of(plan, argument);
    LIST_EACH (call, *calls_for(plan, argument))
        shape =
            (*call)->id > argument->id
                ? shape_unknown(VARYING, argument->type)
                : shape_meet(plan, shape, *shape_of(plan, (*call)->operands[argument->immediate]));
    return settled(shape, argument->type, true);
}

static struct shape shape_of_read(struct vector_plan *plan, const struct ir_op *op)
{
    struct shape address = *shape_of(plan, op->operands[0]);
    if (address.offsets || address.guessed)
        return shape_unknown(VARYING, op->type);
    /* Where only some work-items run, atomics may let one read after another has written. */
    const struct block_plan *facts = &plan->blocks[op->block->id];
    bool may_change = op->code == IR_ATOMIC || op->flags & IR_VOLATILE || facts->apart ||
                      plan->values[op->id].rewritten ||
                      (facts->group_pending && plan->communicates);
    if (address.spread == SAME_IN_GROUP && may_change)
        address.spread = SAME_IN_SUB_GROUP;
    return shape_unknown(address.spread, op->type);
}

static struct shape shape_by_own_rule(struct vector_plan *plan, const struct ir_op *op)
{
    if (op->code == IR_PHI)
        return shape_of_phi(plan, op);
    if (op->code == IR_ARGUMENT)
        return shape_of_argument(plan, op);
    if (op->code == IR_SHUFFLE)
        return shape_unknown(
            is_uniform(shape_of(plan, op->operands[1])) ? SAME_IN_SUB_GROUP : VARYING, op->type);
    if (op->code == IR_REDUCE) {
        unsigned cluster = IR_REDUCE_CLUSTER(op->immediate);
        return shape_unknown(cluster && cluster < plan->width ? VARYING : SAME_IN_SUB_GROUP,
                             op->type);
    }
    return shape_of_id(plan, op);
}

static struct shape find_shape(struct vector_plan *plan, const struct ir_op *op)
{
    if (plan->values[op->id].forced)
        return shape_unknown(VARYING, op->type);
    if (op->code == IR_LOAD ||
        (op->code == IR_ATOMIC && IR_ATOMIC_WHAT(op->immediate) == IR_ATOMIC_LOAD))
        return shape_of_read(plan, op);

    struct shape shape;
    switch (ir_op_infos[op->code].varies) {
    case NEVER:
        shape = shape_unknown(SAME_IN_GROUP, op->type);
        break;
    case BY_SUB_GROUP:
        shape = shape_unknown(SAME_IN_SUB_GROUP, op->type);
        break;
    case IF_AN_OPERAND_DOES:
        shape = shape_of_arithmetic(plan, op);
        break;
    case BY_OWN_RULE:
        return shape_by_own_rule(plan, op);
    case ALWAYS:
    default:
        return shape_unknown(VARYING, op->type);
    }
    bound_shape(plan, op, &shape);
    return shape;
}

static bool update_shape(struct vector_plan *plan, const struct ir_op *op)
{
    struct shape old = *shape_of(plan, op), new = find_shape(plan, op);
    plan->values[op->id].shape = new;
    return old.spread != new.spread || old.guessed != new.guessed ||
           old.rows_agree != new.rows_agree || old.zeros != new.zeros;
}

static void raise_flag(struct sweep *sweep, const struct ir_block *block, bool *flag, bool value)
{
    sweep->again |= value && !*flag && block->id <= sweep->block->id;
    *flag |= value;
}

/* Control passes to the first of `next`, and the others stay pending. */
static void pass_on(struct sweep *sweep, const struct pending *next, bool of_group)
{
    struct block_plan *facts = &sweep->plan->blocks[next->block->id];
    const struct pending **pending = of_group ? &facts->group_pending : &facts->pending;
    const struct pending *more = pending_union(sweep->plan->module->arena, *pending, next->next);
    sweep->again |= more != *pending && next->block->id <= sweep->block->id;
    *pending = more;
}

static void follow_edges(struct sweep *sweep, bool of_group)
{
    struct vector_plan *plan = sweep->plan;
    const struct ir_block *block = sweep->block;
    const struct block_plan *facts = &plan->blocks[block->id];
    const struct pending *pending = of_group ? facts->group_pending : facts->pending;
    bool parts =
        block->last->code == IR_BRANCH && shape_of(plan, block->last->operands[0])->spread >
                                              (of_group ? SAME_IN_GROUP : SAME_IN_SUB_GROUP);

    const struct pending *next = pending;
    for (unsigned i = 0; i < ir_successor_count(block); i++) {
        struct ir_block *successor = block->successors[i];
        struct block_plan *target = &plan->blocks[successor->id];
        raise_flag(sweep, successor, of_group ? &target->group_merges : &target->merges,
                   pending_holds(pending, successor));
        next = pending_with(plan->module->arena, parts ? next : pending, successor);
        if (!parts || i == 1)
            pass_on(sweep, next, of_group);
    }
    if (pending && block->loop && block->loop->latch == block)
        pass_on(sweep, pending, of_group);
}

/* Whether lanes that do not reach this barrier now can only return without reaching another. */
static bool others_return(const struct vector_plan *plan, const struct block_plan *facts)
{
    bool of_group = meets_whole_group(facts->stall);
    for (const struct pending *p = of_group ? facts->group_pending : facts->pending; p;
         p = p->next) {
        const struct block_plan *other = &plan->blocks[p->block->id];
        if (of_group ? other->before_barrier : other->before_sub_group_barrier)
            return false;
    }
    return true;
}

/* Lanes that wait at this barrier will be missing at the one that the others reach. */
static void mark_others(struct sweep *sweep, const struct block_plan *facts)
{
    bool of_group = meets_whole_group(facts->stall);
    for (const struct pending *p = of_group ? facts->group_pending : facts->pending; p;
         p = p->next) {
        struct block_plan *other = &sweep->plan->blocks[p->block->id];
        raise_flag(sweep, p->block, of_group ? &other->skewed : &other->apart, true);
    }
}

static void follow_stall_point(struct sweep *sweep)
{
    struct vector_plan *plan = sweep->plan;
    struct block_plan *facts = &plan->blocks[sweep->block->id];
    bool apart = facts->apart, skewed = facts->skewed;
    bool gathers = facts->stall &&
                   (meets_whole_group(facts->stall) || facts->stall->code == IR_SUB_GROUP_BARRIER);
    if (gathers && !others_return(plan, facts))
        mark_others(sweep, facts);
    if (facts->stall && meets_whole_group(facts->stall)) {
        skewed |= !others_return(plan, facts);
        facts->convergent = !skewed && facts->stall->code == IR_BARRIER;
        apart = !facts->convergent;
    } else if (facts->stall) {
        enum ir_opcode code = facts->stall->code;
        facts->convergent =
            !apart && (code == IR_GATHER || code == IR_LAP ||
                       (code == IR_SUB_GROUP_BARRIER && others_return(plan, facts)));
        apart = !facts->convergent;
    }
    for (unsigned i = 0; i < ir_successor_count(sweep->block); i++) {
        const struct ir_block *successor = sweep->block->successors[i];
        raise_flag(sweep, successor, &plan->blocks[successor->id].apart, apart);
        raise_flag(sweep, successor, &plan->blocks[successor->id].skewed, skewed);
    }
}

void find_shapes(struct vector_plan *plan)
{
    struct sweep sweep = {plan, .again = true};
    while (sweep.again) {
        sweep.again = false;
        IR_EACH_BLOCK (block, plan->module) {
            sweep.block = block;
            IR_EACH_OP (op, block)
                if (op->type != IR_VOID)
                    update_shape(plan, op);
            follow_edges(&sweep, false);
            follow_edges(&sweep, true);
            follow_stall_point(&sweep);
            if (block->loop && block->loop->latch == block)
                IR_EACH_PHI (phi, block->loop)
                    sweep.again |= update_shape(plan, phi);
        }
    }
}
