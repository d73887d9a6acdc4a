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

/* Of the lanes that are running, as a word. */
LLVMValueRef running_lanes(struct emitter *e)
{
    if (!e->whole_group && e->mask == e->start_mask)
        return LLVMGetParam(e->function, 3);
    return to_width(e, mask_bits(e, e->mask), e->i64, false);
}

/* Returns the place for so many more elements of one of the frame's lists. */
static LLVMValueRef append(struct emitter *e, size_t list, size_t count_field, size_t size,
                           unsigned more)
{
    LLVMValueRef count = load_field(e, e->i32, count_field);
    store_field(e, binary_with(e, LLVMAdd, count, more), count_field);
    return advance(e, load_field(e, e->pointer, list), count, size);
}

/* The core reads the stop's second half as one word, which is slow unless it was written as one. */
static void record_stop(struct emitter *e, const struct ir_op *op, enum stop_kind kind)
{
    LLVMValueRef stop = append(e, FIELD(stops), FIELD(stop_count), sizeof(struct stop), 1);
    LLVMValueRef rest = binary_with(e, LLVMOr, binary_with(e, LLVMShl, e->sub_group, 32),
                                    op->id | (uint64_t)kind << 48);
    store(e, running_lanes(e), stop, AREA_FRAME);
    store(e, rest, advance_by(e, stop, offsetof(struct stop, op)), AREA_FRAME);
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
        record_stop(e, barrier, STOP_REACHED);
    if (!e->whole_group)
        return;
    LLVMBuildStore(e->builder, integer(e->i32, facts->segment), e->next_segment);
    if (facts->group_pending)
        store(e, running_lanes(e), advance(e, e->live, e->sub_group, 8), IR_GENERIC);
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

static LLVMValueRef kept_address(struct emitter *e)
{
    return advance_by(e, e->registers, 8L * e->width);
}

void clear_records(struct emitter *e)
{
    if (e->plan->record_words)
        store(e, integer(e->i64, 0), kept_address(e), AREA_REGISTERS);
}

/* `lanes` is a word. */
LLVMValueRef record_of(struct emitter *e, LLVMValueRef lanes)
{
    return advance(e, advance_by(e, kept_address(e), offsetof(struct kept, records)),
                   INTRINSIC(e, "llvm.cttz", lanes, integer(e->i1, 0)),
                   8UL * e->plan->record_words);
}

static void keep_scalars(struct emitter *e, const struct ir_op *stall)
{
    LLVMValueRef lanes = running_lanes(e), record = record_of(e, lanes);
    LLVMValueRef first = binary(e, LLVMAnd, lanes, LLVMBuildNeg(e->builder, lanes, ""));
    store(e, binary(e, LLVMOr, load(e, e->i64, kept_address(e), AREA_REGISTERS), first),
          kept_address(e), AREA_REGISTERS);
    store(e, lanes, record, AREA_REGISTERS);
    int64_t index = 1;
    LIST_EACH (op, facts_of(e, stall)->live) {
        LLVMValueRef scalars[MAX_SCALARS];
        get_scalars(e, *op, shape_of(e->plan, *op), scalars);
        for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, *op)); i++)
            store(e, word_of(e, scalars[i]), advance_by(e, record, 8 * index++), AREA_REGISTERS);
    }
}

void restore_entry(struct emitter *e, const struct ir_op *stall, LLVMValueRef record)
{
    int64_t index = 1;
    LIST_EACH (op, facts_of(e, stall)->live) {
        LLVMValueRef scalars[MAX_SCALARS];
        for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, *op)); i++) {
            LLVMValueRef word = load(e, e->i64, advance_by(e, record, 8 * index++), AREA_REGISTERS);
            scalars[i] = from_bits(e, word, scalar_type(e, *op, i));
        }
        put_scalars(e, *op, scalars);
    }
}

/* Idle lanes list 0, so that equal calls have equal lists. */
static void list_operand(struct emitter *e, const struct ir_op *operand)
{
    unsigned count = stop_operand_words(e->plan, operand);
    LLVMValueRef words = append(e, FIELD(operands), FIELD(operand_count), sizeof(uint64_t), count);
    if (is_exact(shape_of(e->plan, operand))) {
        for (unsigned row = 0; row < count; row++)
            store(e, word_of(e, scalar_of(e, operand, row)), advance_by(e, words, 8L * row),
                  AREA_FRAME);
        return;
    }
    LLVMValueRef value = to_width(e, word_of(e, vector_of(e, operand)),
                                  operand->type == IR_PTR ? e->i64 : e->i32, false);
    store(e, choose(e, e->mask, value, LLVMConstNull(LLVMTypeOf(value))), words, AREA_FRAME);
}

static void stop_lanes(struct emitter *e, const struct ir_op *stall)
{
    for (unsigned i = 0; i < stall->operand_count; i++)
        if (stall->operands[i]->code != IR_CONSTANT)
            list_operand(e, stall->operands[i]);
    if (facts_of(e, stall)->scalars)
        keep_scalars(e, stall);
    record_stop(e, stall, stall->code == IR_PAUSE ? STOP_DEFERRED : STOP_REACHED);
    leave_behind(e, stall);
    if (e->whole_group)
        LLVMBuildStore(e->builder, integer(e->i1, 1), e->stopped);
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
    if (!e->is_in_call) /* the caller finds the interrupt too */
        record_stop(e, op, kind);
    LLVMBuildRetVoid(e->builder);
    LLVMPositionBuilderAtEnd(e->builder, onward);
}

void emit_interrupt_check(struct emitter *e, const struct ir_op *op)
{
    LLVMValueRef flag = load(e, e->i32, load_field(e, e->pointer, FIELD(interrupt)), AREA_FRAME);
    LLVMSetVolatile(flag, true);
    leave_if(e, compare_with(e, LLVMIntNE, flag, 0), op, STOP_INTERRUPTED);
}

void trap_if(struct emitter *e, LLVMValueRef condition, const struct ir_op *op)
{
    leave_if(e, condition, op, STOP_TRAPPED);
}
