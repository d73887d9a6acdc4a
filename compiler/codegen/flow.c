/* The control flow of a segment. This file owns the masks.
 *
 * An edge adds its lanes to its target's mask, and gives them their values of the target's phis.
 * Control then passes to the first block at which lanes may wait, as segments.c has planned. */
#include "compiler/codegen/emitter.h"

void open_segment(struct emitter *e, const struct segment *segment)
{
    e->segment = segment;
    e->segment_stamp = e->stamp = e->visit_stamp = ++e->last_stamp;
    LIST_EACH (visit, segment->visits) {
        bool known = is_whole(visit) || e->plan->blocks[visit->block->id].same_lanes;
        e->places[visit->block->id] =
            (struct place){visit, new_block(e), known ? NULL : new_alloca(e, e->mask_type)};
    }
}

static LLVMValueRef mask_of(struct emitter *e, const struct ir_block *block)
{
    const struct place *place = &e->places[block->id];
    if (is_whole(place->visit))
        return e->start_mask;
    if (place->mask_home)
        return read_alloca(e, place->mask_home);
    return mask_of(e, e->plan->blocks[block->id].same_lanes);
}

static void add_lanes(struct emitter *e, const struct ir_block *block, LLVMValueRef mask,
                      bool to_others)
{
    LLVMValueRef home = e->places[block->id].mask_home;
    if (home)
        LLVMBuildStore(e->builder, to_others ? binary(e, LLVMOr, read_alloca(e, home), mask) : mask,
                       home);
}

void pass_control(struct emitter *e, const struct pending *next)
{
    if (!next) {
        LLVMBuildBr(e->builder, e->end);
        return;
    }
    /* Blocks that are pending there only when control comes another way have no lanes. */
    const struct place *target = &e->places[next->block->id];
    for (const struct pending *p = target->visit->pending; p; p = p->next) {
        while (next && next->block->id < p->block->id)
            next = next->next;
        if (next && next->block == p->block)
            continue;
        add_lanes(e, p->block, LLVMConstNull(e->mask_type), false);
        IR_EACH_PHI (phi, p->block)
            forget(e, phi);
    }
    LLVMBuildBr(e->builder, target->start);
}

void enter_block(struct emitter *e, struct ir_block *block, LLVMValueRef mask)
{
    add_lanes(e, block, mask, false);
    pass_control(e, &(struct pending){block, NULL});
}

struct incoming {
    LLVMValueRef scalars[MAX_SCALARS], vector;
};

static void take_edge(struct emitter *e, struct ir_block *target, LLVMValueRef mask)
{
    bool to_others = pending_holds(e->visit->pending, target);
    unsigned edge = ir_edge_index(target, e->visit->block), count = 0;
    IR_EACH_PHI (phi, target)
        count++;

    /* All are read before any is written, since one phi may be another's operand. */
    struct incoming *values = ARENA_NEW(e->arena, struct incoming, count), *value = values;
    IR_EACH_PHI (phi, target) {
        get_scalars(e, phi->operands[edge], shape_of(e->plan, phi), value->scalars);
        if (keeps_vector(&e->plan->values[phi->id]))
            value->vector = vector_of(e, phi->operands[edge]);
        value++;
    }
    IR_EACH_PHI (phi, target) {
        put_scalars(e, phi, values->scalars);
        if (values->vector)
            put_incoming(e, phi, values->vector, to_others);
        values++;
    }
    add_lanes(e, target, mask, to_others);
}

static void jump(struct emitter *e, struct ir_block *target)
{
    take_edge(e, target, e->mask);
    pass_control(e, pending_with(e->arena, e->visit->pending, target));
}

static void emit_branch(struct emitter *e, const struct ir_op *op)
{
    struct ir_block *const *targets = op->block->successors;
    if (diverges(e->plan, op->block)) {
        LLVMValueRef condition = vector_of(e, op->operands[0]);
        take_edge(e, targets[0], binary(e, LLVMAnd, e->mask, condition));
        take_edge(e, targets[1],
                  binary(e, LLVMAnd, e->mask, LLVMBuildNot(e->builder, condition, "")));
        const struct pending *next = pending_with(e->arena, e->visit->pending, targets[0]);
        pass_control(e, pending_with(e->arena, next, targets[1]));
        return;
    }
    LLVMBasicBlockRef edges[] = {new_block(e), new_block(e)};
    LLVMBuildCondBr(e->builder, scalar_of(e, op->operands[0], 0), edges[0], edges[1]);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(e->builder, edges[i]);
        e->stamp = ++e->last_stamp;
        jump(e, targets[i]);
    }
}

static void emit_control(struct emitter *e, const struct ir_op *op)
{
    const struct ir_block *block = op->block;
    if (e->plan->variant.interruptible && block->loop && block->loop->latch == block)
        emit_interrupt_check(e, op);
    if (function_after(block))
        pass_control(e, e->visit->pending);
    else if (op->code == IR_BRANCH)
        emit_branch(e, op);
    else if (op->code == IR_JUMP)
        jump(e, block->successors[0]);
    else
        pass_control(e, NULL);
}

/* Returns whether the visit goes on after the op. */
static bool emit_op(struct emitter *e, const struct ir_op *op)
{
    /* clang-format off */
    switch (op->code) {
    case IR_SOURCE_OPS:
    case IR_ARITHMETIC_OPS: emit_pure(e, op); break;
    case IR_PHI:            emit_phi(e, op); break;
    case IR_LOAD:           emit_load(e, op); break;
    case IR_PART:           break; /* its load defines it */
    case IR_STORE:          emit_store(e, op); break;
    case IR_ATOMIC:         emit_atomic(e, op); break;
    case IR_FENCE:          emit_fence(e, op); break;
    case IR_PRINT:
    case IR_ASK:            emit_host_call(e, op); break;
    case IR_TRAP:           trap_if(e, any_lane(e, e->mask), op); break;
    case IR_GUARD:          emit_guard(e, op); break;
    case IR_NOTE:
    case IR_FUNCTION:       break;
    case IR_CALL:           emit_call(e, op); break;
    case IR_ARGUMENT:
    case IR_RETURNED:       emit_handed_value(e, op); break;
    case IR_RESULT:         emit_result(e, op); break;
    case IR_BALLOT:
    case IR_SHUFFLE:
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_EXCLUSIVE: emit_cross_lane(e, op); break;
    case IR_GATEWAY_OPS:
    case IR_TURN:
    case IR_GATHER:
    case IR_PAUSE:
    case IR_LAP:            return emit_stall_point(e, op);
    case IR_JUMP:
    case IR_BRANCH:
    case IR_RETURN:         emit_control(e, op); return false;
    }
    /* clang-format on */
    return true;
}

static void skip_if_empty(struct emitter *e)
{
    LLVMBasicBlockRef run = new_block(e), skip = new_block(e);
    LLVMBuildCondBr(e->builder, any_lane(e, e->mask), run, skip);
    LLVMPositionBuilderAtEnd(e->builder, skip);
    pass_control(e, e->visit->pending);
    LLVMPositionBuilderAtEnd(e->builder, run);
}

void emit_visits(struct emitter *e)
{
    LIST_EACH (visit, e->segment->visits) {
        LLVMBasicBlockRef start = e->places[visit->block->id].start;
        LLVMMoveBasicBlockAfter(start, LLVMGetLastBasicBlock(e->function));
        LLVMPositionBuilderAtEnd(e->builder, start);
        e->visit = visit;
        e->stamp = e->visit_stamp = ++e->last_stamp;
        e->mask = mask_of(e, visit->block);
        if (visit->guarded)
            skip_if_empty(e);
        for (const struct ir_op *op = visit->block->first; emit_op(e, op);)
            op = op->next;
    }
}
