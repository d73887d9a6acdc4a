/* The ops that have no operand: constants, arguments, addresses of variables, sizes and IDs. */
#include "compiler/codegen/emitter.h"

static LLVMValueRef of_dimension(struct emitter *e, size_t field, unsigned dimension)
{
    return load_field(e, e->i64, field + dimension * sizeof(uint64_t));
}

static LLVMValueRef group_extent(struct emitter *e, size_t field, unsigned dimension)
{
    const struct variant *variant = &e->plan->variant;
    if (variant->local_size[dimension])
        return integer(e->i64, variant->local_size[dimension]);
    return variant->one_row && dimension > 0 ? integer(e->i64, 1)
                                             : of_dimension(e, field, dimension);
}

static LLVMValueRef local_size(struct emitter *e, unsigned dimension)
{
    return group_extent(e, FIELD(local_size), dimension);
}

/* Counts idle lanes too. */
static LLVMValueRef grid_extent(struct emitter *e, unsigned dimension)
{
    uint32_t extent = e->plan->grid.extent[dimension];
    return extent ? integer(e->i64, extent) : local_size(e, dimension);
}

LLVMValueRef emit_group_size(struct emitter *e)
{
    LLVMValueRef plane = binary(e, LLVMMul, grid_extent(e, 0), grid_extent(e, 1));
    return binary(e, LLVMMul, plane, grid_extent(e, 2));
}

static bool is_one(LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) == 1;
}

/* From a lane's place in the work-group, of 32 bits, or a vector of them. */
static LLVMValueRef local_id(struct emitter *e, LLVMValueRef linear, unsigned dimension)
{
    const uint8_t *order = e->plan->grid.order;
    unsigned rank = 0;
    while (order[rank] != dimension)
        rank++;
    bool is_last = true;
    for (unsigned later = rank + 1; later < 3; later++)
        is_last &= is_one(grid_extent(e, order[later]));
    for (unsigned i = 0; i < rank + !is_last; i++) {
        LLVMValueRef size = to_width(e, grid_extent(e, order[i]), e->i32, false);
        size = lanes_of(linear) ? splat(e, size, e->width) : size;
        linear = emit_division(e, i < rank ? IR_UDIV : IR_UREM, linear, size);
    }
    return to_width(e, linear, e->i64, false);
}

static LLVMValueRef first_of_row(struct emitter *e, unsigned row)
{
    LLVMValueRef first =
        binary_with(e, LLVMMul, to_width(e, e->sub_group, e->i32, false), e->width);
    return binary_with(e, LLVMAdd, first, (uint64_t)row * e->row_length);
}

static LLVMValueRef local_id_of_row(struct emitter *e, unsigned dimension, unsigned row)
{
    if (is_one(local_size(e, dimension)))
        return integer(e->i64, 0);
    /* With one dimension in use, nothing narrow stands between the loop's counter and an address.
     */
    if (grid_extent(e, dimension) == emit_group_size(e) || e->plan->variant.one_row)
        return binary_with(e, LLVMMul, e->sub_group, e->width);
    return local_id(e, first_of_row(e, row), dimension);
}

static LLVMValueRef global_offset(struct emitter *e, unsigned dimension)
{
    return e->plan->variant.has_offset ? of_dimension(e, FIELD(range.global_offset), dimension)
                                       : integer(e->i64, 0);
}

static LLVMValueRef first_of_group(struct emitter *e, unsigned dimension)
{
    LLVMValueRef before = binary(e, LLVMMul, of_dimension(e, FIELD(group_id), dimension),
                                 group_extent(e, FIELD(range.enqueued_size), dimension));
    return binary(e, LLVMAdd, before, global_offset(e, dimension));
}

static LLVMValueRef places_in_group(struct emitter *e)
{
    return binary(e, LLVMAdd, splat(e, first_of_row(e, 0), e->width),
                  sequence(e->i32, e->width, 1));
}

/* The lanes of the sub-group that hold a work-item. `size` is that of emit_group_size. */
LLVMValueRef emit_filled_lanes(struct emitter *e, LLVMValueRef size)
{
    const struct vector_plan *plan = e->plan;
    LLVMValueRef lanes = integer(e->mask_type, 1);
    if (!plan->group_size || plan->group_size % e->width)
        lanes = compare(e, LLVMIntSLT, places_in_group(e),
                        splat(e, to_width(e, size, e->i32, false), e->width));
    unsigned fastest = plan->grid.order[0], length = plan->variant.local_size[fastest];
    if (plan->grid.extent[fastest] == length)
        return lanes;
    LLVMValueRef ids = to_width(e, local_id(e, places_in_group(e), fastest), e->i32, false);
    return binary(e, LLVMAnd, lanes, compare_with(e, LLVMIntSLT, ids, length));
}

LLVMValueRef emit_varying_id(struct emitter *e, const struct ir_op *op)
{
    LLVMValueRef id = local_id(e, places_in_group(e), op->immediate);
    if (op->code == IR_LOCAL_ID)
        return id;
    return binary(e, LLVMAdd, id, splat(e, first_of_group(e, op->immediate), e->width));
}

static LLVMValueRef table_entry(struct emitter *e, LLVMTypeRef type, size_t field, uint64_t index)
{
    LLVMValueRef table = load_field(e, e->pointer, field);
    return load(e, type, advance_by(e, table, (int64_t)(index * sizeof(uint64_t))), AREA_FRAME);
}

static LLVMValueRef parameter(struct emitter *e, const struct ir_op *op)
{
    if (e->plan->module->signature.parameters.items[op->immediate].kind != IR_PARAMETER_LOCAL)
        return table_entry(e, type_of(e, op->type, 0), FIELD(arguments), op->immediate);
    LLVMValueRef offset = table_entry(e, e->i64, FIELD(arguments), op->immediate);
    return advance(e, load_field(e, e->pointer, FIELD(local_memory)), offset, 1);
}

static LLVMValueRef variable(struct emitter *e, uint64_t index, unsigned row)
{
    const struct ir_variable *variable = &e->plan->module->variables.items[index];
    const struct private_plan *private = &e->plan->privates[index];
    if (variable->space == IR_PRIVATE)
        return advance_by(e, e->registers,
                          (int64_t)(private->offset + private->stride * row * e->row_length));
    if (variable->space == IR_LOCAL)
        return advance_by(e, load_field(e, e->pointer, FIELD(local_memory)),
                          (int64_t)variable->offset);
    return table_entry(e, e->pointer, FIELD(variables), index);
}

LLVMValueRef emit_source(struct emitter *e, const struct ir_op *op, unsigned row)
{
    switch (op->code) {
    case IR_CONSTANT:
        return from_bits(e, integer(e->i64, op->immediate), type_of(e, op->type, 0));
    case IR_PARAMETER:
        return parameter(e, op);
    case IR_SIZE_OF:
        return load(
            e, e->i64,
            advance_by(e, load_field(e, e->pointer, FIELD(sizes)), 8 * (int64_t)op->immediate),
            AREA_FRAME);
    case IR_VARIABLE:
        return variable(e, op->immediate, row);
    case IR_LOCAL_ID:
        return local_id_of_row(e, op->immediate, row);
    case IR_GLOBAL_ID:
        return binary(e, LLVMAdd, first_of_group(e, op->immediate),
                      local_id_of_row(e, op->immediate, row));
    case IR_GROUP_ID:
        return of_dimension(e, FIELD(group_id), op->immediate);
    case IR_LOCAL_SIZE:
        return local_size(e, op->immediate);
    case IR_ENQUEUED_SIZE:
        return group_extent(e, FIELD(range.enqueued_size), op->immediate);
    case IR_GLOBAL_SIZE:
        return of_dimension(e, FIELD(range.global_size), op->immediate);
    case IR_GROUP_COUNT:
        return of_dimension(e, FIELD(range.group_count), op->immediate);
    case IR_GLOBAL_OFFSET:
        return global_offset(e, op->immediate);
    case IR_DIMENSIONS:
        return load_field(e, e->i32, FIELD(range.dimensions));
    case IR_LANE:
        return integer(e->i32, (uint64_t)row * e->row_length);
    case IR_SUB_GROUP_ID:
        return to_width(e, e->sub_group, e->i32, false);
    case IR_WIDTH:
        return integer(e->i32, e->width);
    case IR_NEVER:
    case IR_UNDEFINED: /* a real value keeps LLVM from deleting code */
        return LLVMConstNull(type_of(e, op->type, 0));
    case IR_ARITHMETIC_OPS:
    case IR_OTHER_OPS:
        break;
    }
    __builtin_unreachable();
}
