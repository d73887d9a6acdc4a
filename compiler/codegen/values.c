/* Where values live, and their conversion between scalars and vectors.
 *
 * Inside a block a value is an LLVM value. Other blocks read it from an alloca, which LLVM turns
 * back into SSA, or from its slot in the register file if it is live across a stall point. What the
 * plan calls recomputed or lazy is made where it is first needed in each block. */
#include "compiler/codegen/emitter.h"

static const struct value_plan *plan_of(const struct emitter *e, const struct ir_op *op)
{
    return &e->plan->values[op->id];
}

static bool is_current(const struct emitter *e, uint32_t stamp)
{
    return stamp == e->stamp || stamp == e->visit_stamp || stamp == e->function_stamp;
}

LLVMTypeRef scalar_type(struct emitter *e, const struct ir_op *op, unsigned index)
{
    return index == e->rows ? e->i1 : type_of(e, op->type, 0);
}

static struct held *homes_of(struct emitter *e, const struct ir_op *op)
{
    struct held *held = &e->held[op->id];
    const struct value_plan *value = plan_of(e, op);
    if (held->homes_stamp == e->segment_stamp)
        return held;
    held->homes_stamp = e->segment_stamp;
    for (unsigned i = 0; i < scalar_count(e->plan, &value->shape); i++)
        held->scalar_homes[i] = new_alloca(e, scalar_type(e, op, i));
    if (keeps_vector(value) && (value->slot == NO_SLOT || op->code == IR_PHI))
        held->vector_home = new_alloca(e, type_of(e, op->type, e->width));
    return held;
}

void put_scalars(struct emitter *e, const struct ir_op *op, const LLVMValueRef *scalars)
{
    for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, op)); i++)
        LLVMBuildStore(e->builder, scalars[i], homes_of(e, op)->scalar_homes[i]);
}

static LLVMValueRef slot_address(struct emitter *e, const struct ir_op *op)
{
    return advance_by(e, e->registers, (int64_t)plan_of(e, op)->slot);
}

static LLVMValueRef get_vector(struct emitter *e, const struct ir_op *op)
{
    if (plan_of(e, op)->slot == NO_SLOT)
        return read_alloca(e, homes_of(e, op)->vector_home);
    return load(e, type_of(e, op->type, e->width), slot_address(e, op), AREA_REGISTERS);
}

static void put_vector(struct emitter *e, const struct ir_op *op, LLVMValueRef vector)
{
    if (plan_of(e, op)->slot == NO_SLOT) {
        LLVMBuildStore(e->builder, vector, homes_of(e, op)->vector_home);
        return;
    }
    /* Stopped lanes keep what they have. */
    if (e->plan->has_stops && !(e->whole_group && e->mask == e->start_mask))
        vector = choose(e, e->mask, vector, get_vector(e, op));
    store(e, vector, slot_address(e, op), AREA_REGISTERS);
}

/* Gives a phi its value on an edge. Lanes of the visit that do not take the edge get it too, since
 * they cannot reach the phi without another edge that replaces it. */
void put_incoming(struct emitter *e, const struct ir_op *phi, LLVMValueRef vector, bool to_others)
{
    LLVMValueRef home = homes_of(e, phi)->vector_home;
    LLVMBuildStore(e->builder,
                   to_others ? choose(e, e->mask, vector, read_alloca(e, home)) : vector, home);
}

void emit_phi(struct emitter *e, const struct ir_op *phi)
{
    if (keeps_vector(plan_of(e, phi)) && plan_of(e, phi)->slot != NO_SLOT)
        define_vector(e, phi, read_alloca(e, homes_of(e, phi)->vector_home));
}

/* Tells LLVM that a phi's old value is of no use, so that it is not carried round a loop. */
void forget(struct emitter *e, const struct ir_op *op)
{
    const struct value_plan *value = plan_of(e, op);
    LLVMValueRef scalars[MAX_SCALARS];
    for (unsigned i = 0; i < scalar_count(e->plan, &value->shape); i++)
        scalars[i] = LLVMGetUndef(scalar_type(e, op, i));
    put_scalars(e, op, scalars);
    if (keeps_vector(value))
        put_incoming(e, op, LLVMGetUndef(type_of(e, op->type, e->width)), false);
}

/* What is the same for the whole work-group is computed once, in the prologue. */
static void recompute_scalars(struct emitter *e, const struct ir_op *op)
{
    struct held *held = &e->held[op->id];
    bool once = shape_of(e->plan, op)->spread == SAME_IN_GROUP;
    for (unsigned i = 0; once && i < op->operand_count; i++)
        scalar_of(e, op->operands[i], 0);
    if (once)
        swap_builders(e);
    emit_scalars(e, op, held->scalars);
    if (once)
        swap_builders(e);
    held->scalars_stamp = once ? e->function_stamp : e->stamp;
}

static const LLVMValueRef *scalars_of(struct emitter *e, const struct ir_op *op)
{
    struct held *held = &e->held[op->id];
    if (is_current(e, held->scalars_stamp))
        return held->scalars;
    if (plan_of(e, op)->recomputed) {
        recompute_scalars(e, op);
        return held->scalars;
    }
    for (unsigned i = 0; i < scalar_count(e->plan, shape_of(e->plan, op)); i++)
        held->scalars[i] = read_alloca(e, homes_of(e, op)->scalar_homes[i]);
    held->scalars_stamp = e->stamp;
    return held->scalars;
}

/* A uniform value, or the base of one row of an affine one. */
LLVMValueRef scalar_of(struct emitter *e, const struct ir_op *op, unsigned row)
{
    return scalars_of(e, op)[has_one_base(shape_of(e->plan, op)) ? 0 : row];
}

/* Whether the value's bases and offsets describe it. */
LLVMValueRef test_of(struct emitter *e, const struct ir_op *op)
{
    return shape_of(e->plan, op)->guessed ? scalars_of(e, op)[e->rows] : integer(e->i1, 1);
}

/* The scalars that stand for `op` in a value whose shape is no better. */
void get_scalars(struct emitter *e, const struct ir_op *op, const struct shape *as,
                 LLVMValueRef *scalars)
{
    for (unsigned i = 0; i < scalar_count(e->plan, as); i++)
        scalars[i] = i == e->rows ? test_of(e, op) : scalar_of(e, op, i);
}

static bool fits(const struct emitter *e, const struct ir_op *op, int64_t low, int64_t high)
{
    const struct shape *shape = shape_of(e->plan, op);
    struct span span = offset_span(e->plan, shape);
    return op->type == IR_I64 && shape->spread != VARYING && !shape->guessed &&
           shape->low >= low - span.low && shape->high <= high - span.high;
}

/* The vector of a value that is not varying, in a type that may be narrower than its own. */
static LLVMValueRef expand(struct emitter *e, const struct ir_op *op, enum ir_type type)
{
    const struct shape *shape = shape_of(e->plan, op);
    unsigned count = has_one_base(shape) ? 1 : e->rows;
    LLVMValueRef bases[MAX_ROWS], offsets[IR_MAX_WIDTH];
    for (unsigned row = 0; row < count; row++) {
        bases[row] = scalar_of(e, op, row);
        if (type != op->type)
            bases[row] = to_width(e, bases[row], type_of(e, type, 0), false);
    }
    LLVMValueRef vector = spread_rows(e, bases, count);
    if (!shape->offsets)
        return vector;
    LLVMTypeRef element = type == IR_PTR ? e->i64 : type_of(e, type, 0);
    for (unsigned lane = 0; lane < e->width; lane++)
        offsets[lane] = integer(element, shape->offsets[lane % e->row_length]);
    LLVMValueRef steps = LLVMConstVector(offsets, e->width);
    return type == IR_PTR ? advance(e, vector, steps, 1) : binary(e, LLVMAdd, vector, steps);
}

/* IDs are 64 bits wide, but comparing them in 32 takes half the instructions. */
static bool compares_narrow(const struct emitter *e, const struct ir_op *op)
{
    if (op->code != IR_COMPARE)
        return false;
    int64_t low = op->immediate & IR_SIGNED ? INT32_MIN : 0;
    int64_t high = op->immediate & IR_SIGNED ? INT32_MAX : UINT32_MAX;
    return fits(e, op->operands[0], low, high) && fits(e, op->operands[1], low, high);
}

static LLVMValueRef compute_vector(struct emitter *e, const struct ir_op *op)
{
    if (!op->operand_count)
        return emit_varying_id(e, op);
    LLVMValueRef operands[3];
    bool narrow = compares_narrow(e, op);
    for (unsigned i = 0; i < op->operand_count; i++) {
        const struct ir_op *operand = op->operands[i];
        bool stays_scalar = i == 0 && (op->code == IR_SELECT || op->code == IR_OFFSET) &&
                            is_uniform(shape_of(e->plan, operand));
        operands[i] = stays_scalar ? scalar_of(e, operand, 0)
                      : narrow     ? expand(e, operand, IR_I32)
                                   : vector_of(e, operand);
    }
    return emit_arithmetic(e, op, operands);
}

LLVMValueRef vector_of(struct emitter *e, const struct ir_op *op)
{
    struct held *held = &e->held[op->id];
    const struct value_plan *value = plan_of(e, op);
    if (is_current(e, held->vector_stamp))
        return held->vector;
    if (keeps_vector(value))
        held->vector = get_vector(e, op);
    else if (value->shape.spread == VARYING || value->shape.guessed)
        held->vector = compute_vector(e, op);
    else if (value->shape.offsets && fits(e, op, INT32_MIN, INT32_MAX))
        held->vector = to_width(e, expand(e, op, IR_I32), e->i64, true);
    else
        held->vector = expand(e, op, op->type);
    held->vector_stamp = e->stamp;
    return held->vector;
}

/* One lane's value. A loop reads it from where the vector was put before the loop. */
LLVMValueRef lane_of(struct emitter *e, const struct ir_op *op, LLVMValueRef lane)
{
    const struct value_plan *value = plan_of(e, op);
    if (!keeps_vector(value) || op->type == IR_I1 || op->block->loop == e->visit->block->loop)
        return LLVMBuildExtractElement(e->builder,
                                       LLVMBuildFreeze(e->builder, vector_of(e, op), ""), lane, "");
    LLVMValueRef home = value->slot == NO_SLOT ? homes_of(e, op)->vector_home : slot_address(e, op);
    home = advance(e, home, lane, ir_bytes(op->type));
    return LLVMBuildFreeze(e->builder, load(e, type_of(e, op->type, 0), home, IR_GENERIC), "");
}

void define_vector(struct emitter *e, const struct ir_op *op, LLVMValueRef vector)
{
    e->held[op->id].vector = vector;
    e->held[op->id].vector_stamp = e->stamp;
    if (plan_of(e, op)->leaves_block)
        put_vector(e, op, vector);
}

void publish_scalars(struct emitter *e, const struct ir_op *op)
{
    e->held[op->id].scalars_stamp = e->stamp;
    if (plan_of(e, op)->leaves_block)
        put_scalars(e, op, e->held[op->id].scalars);
}

/* Defines a value with no offsets from one scalar, or one for each row. */
void define_rows(struct emitter *e, const struct ir_op *op, const LLVMValueRef *bases,
                 unsigned count)
{
    if (shape_of(e->plan, op)->spread == VARYING) {
        define_vector(e, op, spread_rows(e, bases, count));
        return;
    }
    for (unsigned row = 0; row < scalar_count(e->plan, shape_of(e->plan, op)); row++)
        e->held[op->id].scalars[row] = bases[row % count];
    publish_scalars(e, op);
}

void emit_pure(struct emitter *e, const struct ir_op *op)
{
    const struct value_plan *value = plan_of(e, op);
    if (value->recomputed)
        return;
    if (value->shape.spread != VARYING) {
        emit_scalars(e, op, e->held[op->id].scalars);
        publish_scalars(e, op);
    }
    if (keeps_vector(value))
        define_vector(e, op, compute_vector(e, op));
}
