/* Leaving the code at a stall point, and coming back. Vectors are already in their slots, so only
 * scalars are saved and restored here. */
#include "compiler/codegen/emitter.h"

static const struct block_plan *facts_of(const struct emitter *e, const struct ir_op *stall)
{
    return &e->plan->blocks[stall->block->id];
}

static LLVMValueRef word_of(struct emitter *e, LLVMValueRef value)
{
    return to_width(e, to_bits(e, LLVMBuildFreeze(e->builder, value, "")), e->i64, false);
}

static void record_stop(struct emitter *e, const struct ir_op *op, LLVMValueRef mask,
                        enum stop_kind kind)
{
    LLVMTypeRef i16 = LLVMIntTypeInContext(e->context, 16);
    LLVMValueRef count = load_field(e, e->i32, FIELD(stop_count));
    LLVMValueRef stop =
        advance(e, load_field(e, e->pointer, FIELD(stops)), count, sizeof(struct stop));
    store_field(e, binary_with(e, LLVMAdd, count, 1), FIELD(stop_count));
    store(e, to_width(e, mask_bits(e, mask), e->i64, false), stop, AREA_FRAME);
    store(e, integer(e->i32, op->id), advance_by(e, stop, offsetof(struct stop, op)), AREA_FRAME);
    store(e, to_width(e, e->sub_group, i16, false),
          advance_by(e, stop, offsetof(struct stop, sub_group)), AREA_FRAME);
    store(e, integer(i16, kind), advance_by(e, stop, offsetof(struct stop, kind)), AREA_FRAME);
}

/* With no other stops, the whole work-group stays in one call, and a value that it shares stays in
 * a variable. The sub-groups that have yet to reach the barrier still use the old one. */
static bool is_kept_once(const struct emitter *e, const struct ir_op *op)
{
    return !e->plan->has_stops && shape_of(e->plan, op)->spread == SAME_IN_GROUP;
}

static LLVMValueRef kept_alloca(struct emitter *e, const struct ir_op *op)
{
    struct held *held = &e->held[op->id];
    if (held->kept_stamp != e->function_stamp)
        held->kept = new_alloca(e, type_of(e, op->type, 0));
    held->kept_stamp = e->function_stamp;
    return held->kept;
}

static LLVMValueRef scalar_address(struct emitter *e, unsigned index)
{
    return advance_by(e, e->registers, (int64_t)(e->plan->scalars_offset + 8UL * index));
}

static LLVMValueRef lane_scalar_address(struct emitter *e, unsigned index)
{
    return advance_by(e, e->registers,
                      (int64_t)(e->plan->lane_scalars_offset + 8UL * index * e->width));
}

static void arrive_at_barrier(struct emitter *e, const struct ir_op *barrier)
{
    const struct block_plan *facts = facts_of(e, barrier);
    unsigned index = 0;
    LIST_EACH (op, facts->live) {
        LLVMValueRef scalars[MAX_SCALARS];
        get_scalars(e, *op, shape_of(e->plan, *op), scalars);
        if (is_kept_once(e, *op))
            LLVMBuildStore(e->builder, scalars[0], kept_alloca(e, *op));
        else
            for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, *op)); i++)
                store(e, scalars[i], scalar_address(e, index++), AREA_REGISTERS);
    }
    if (!e->whole_group || e->segment->has_stops)
        record_stop(e, barrier, e->mask, STOP_REACHED);
    if (!e->whole_group)
        return;
    LLVMBuildStore(e->builder, integer(e->i32, facts->segment), e->next_segment);
    if (facts->group_pending)
        store(e, to_width(e, mask_bits(e, e->mask), e->i64, false),
              advance(e, e->live, e->sub_group, 8), IR_GENERIC);
}

/* Reads what the work-group shares, before its first sub-group goes on. */
LLVMValueRef *read_kept(struct emitter *e, const struct ir_op *barrier)
{
    const op_list *live = &facts_of(e, barrier)->live;
    LLVMValueRef *kept = ARENA_NEW(e->arena, LLVMValueRef, live->count);
    for (unsigned i = 0; i < live->count; i++)
        if (is_kept_once(e, live->items[i]))
            kept[i] = read_alloca(e, kept_alloca(e, live->items[i]));
    return kept;
}

void restore_at_barrier(struct emitter *e, const struct ir_op *barrier, const LLVMValueRef *kept)
{
    unsigned index = 0;
    LIST_EACH (op, facts_of(e, barrier)->live) {
        LLVMValueRef scalars[MAX_SCALARS] = {*kept++};
        unsigned count = scalars[0] ? 0 : scalar_count(e->plan, shape_of(e->plan, *op));
        for (unsigned i = 0; i < count; i++)
            scalars[i] =
                load(e, scalar_type(e, *op, i), scalar_address(e, index++), AREA_REGISTERS);
        put_scalars(e, *op, scalars);
    }
}

static void leave_behind(struct emitter *e, const struct ir_op *stall)
{
    LLVMValueRef behind = read_alloca(e, e->behind);
    LLVMBuildStore(e->builder, INTRINSIC(e, "llvm.umin", behind, integer(e->i32, stall->id)),
                   e->behind);
}

static void stop_lanes(struct emitter *e, const struct ir_op *stall)
{
    for (unsigned i = 0; i < stall->operand_count; i++)
        blended_store(e, word_of(e, vector_of(e, stall->operands[i])),
                      advance_by(e, e->registers, 8L * i * e->width), e->mask, AREA_REGISTERS);
    unsigned index = 0;
    LIST_EACH (op, facts_of(e, stall)->live) {
        LLVMValueRef scalars[MAX_SCALARS];
        get_scalars(e, *op, shape_of(e->plan, *op), scalars);
        for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, *op)); i++)
            blended_store(e, splat(e, word_of(e, scalars[i]), e->width),
                          lane_scalar_address(e, index++), e->mask, AREA_REGISTERS);
    }
    record_stop(e, stall, e->mask, STOP_REACHED);
    leave_behind(e, stall);
    if (e->whole_group)
        LLVMBuildStore(e->builder, integer(e->i1, 1), e->stopped);
}

/* Takes the first lane's scalars, and defers the lanes that have others. Returns those that run. */
LLVMValueRef restore_entry(struct emitter *e, const struct ir_op *stall, LLVMValueRef lanes)
{
    LLVMValueRef first = first_lane(e, lanes), agreeing = lanes;
    unsigned index = 0;
    LIST_EACH (op, facts_of(e, stall)->live) {
        LLVMValueRef scalars[MAX_SCALARS];
        for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, *op)); i++) {
            LLVMValueRef address = lane_scalar_address(e, index++);
            LLVMValueRef word = load(e, e->i64, advance(e, address, first, 8), AREA_REGISTERS);
            LLVMValueRef words = load(e, with_lanes(e->i64, e->width), address, AREA_REGISTERS);
            agreeing = binary(e, LLVMAnd, agreeing,
                              compare(e, LLVMIntEQ, words, splat(e, word, e->width)));
            scalars[i] = from_bits(e, word, scalar_type(e, *op, i));
        }
        put_scalars(e, *op, scalars);
    }
    if (!index)
        return lanes;
    LLVMValueRef others = binary(e, LLVMXor, lanes, agreeing);
    LLVMBasicBlockRef defer = new_block(e), run = new_block(e);
    branch_seldom(e, any_lane(e, others), defer, run);
    LLVMPositionBuilderAtEnd(e->builder, defer);
    record_stop(e, stall, others, STOP_DEFERRED);
    leave_behind(e, stall);
    LLVMBuildBr(e->builder, run);
    LLVMPositionBuilderAtEnd(e->builder, run);
    return agreeing;
}

static LLVMValueRef must_stop(struct emitter *e, const struct ir_op *op)
{
    if (op->code == IR_GATHER || op->code == IR_LAP)
        return compare_with(e, LLVMIntULE, read_alloca(e, e->behind), ir_gather_reach(op));
    if (op->code == IR_TURN) {
        LLVMValueRef left = binary_with(e, LLVMSub, load_field(e, e->i32, FIELD(turn_left)), 1);
        store_field(e, left, FIELD(turn_left));
        return compare_with(e, LLVMIntSLE, left, 0);
    }
    /* A sub-group's barrier is over at once if all its live lanes come together. */
    LLVMValueRef live = e->start_mask;
    if (!e->whole_group) {
        live = advance(e, load_field(e, e->pointer, FIELD(live)), e->sub_group, 8);
        live = mask_from_bits(e, load(e, e->i64, live, AREA_FRAME));
    }
    return any_lane(e, binary(e, LLVMXor, live, e->mask));
}

/* Returns whether there is a way on past the op, which the builder is then left on. */
bool emit_stall_point(struct emitter *e, const struct ir_op *op)
{
    LLVMBasicBlockRef onward = may_fall_through(op) ? new_block(e) : NULL;
    if (onward) {
        LLVMBasicBlockRef stop = new_block(e);
        branch_seldom(e, must_stop(e, op), stop, onward);
        LLVMPositionBuilderAtEnd(e->builder, stop);
        e->stamp = ++e->last_stamp;
    }
    if (facts_of(e, op)->convergent)
        arrive_at_barrier(e, op);
    else
        stop_lanes(e, op);
    pass_control(e, e->visit->pending);
    e->stamp = e->visit_stamp;
    if (onward)
        LLVMPositionBuilderAtEnd(e->builder, onward);
    return onward != NULL;
}

static void leave_if(struct emitter *e, LLVMValueRef condition, const struct ir_op *op,
                     enum stop_kind kind)
{
    LLVMBasicBlockRef stop = new_block(e), onward = new_block(e);
    branch_seldom(e, condition, stop, onward);
    LLVMPositionBuilderAtEnd(e->builder, stop);
    record_stop(e, op, e->mask, kind);
    LLVMBuildRetVoid(e->builder);
    LLVMPositionBuilderAtEnd(e->builder, onward);
}

void emit_interrupt_check(struct emitter *e, const struct ir_op *op)
{
    LLVMValueRef flag = load(e, e->i32, load_field(e, e->pointer, FIELD(interrupt)), AREA_FRAME);
    LLVMSetVolatile(flag, true);
    leave_if(e, compare_with(e, LLVMIntNE, flag, 0), op, STOP_INTERRUPTED);
}

void emit_trap(struct emitter *e, const struct ir_op *op)
{
    leave_if(e, any_lane(e, e->mask), op, STOP_TRAPPED);
}
