/* What the engine asks of a plan. */
#include "compiler/passes/pass.h"

struct ir_module *outline_plan(const struct vector_plan *plan, struct plan_outline *outline)
{
    if (plan->has_stops || plan->variant.interruptible || has_trap(plan->module))
        return NULL;
    *outline = (struct plan_outline){plan->sub_group_bytes, plan->group_size,
                                     (int16_t)plan->row_dimension, plan->has_barriers};
    struct ir_module *bare = arena_copy(plan->module->arena, plan->module, sizeof(*bare));
    bare->lines.count = bare->locations.count = bare->op_count = 0;
    bare->blocks = ir_new_module(bare->arena)->blocks;
    ir_emit(&(struct ir_builder){bare, bare->blocks.items[0], NULL, NULL}, IR_RETURN, IR_VOID, 0, 0,
            NULL);
    return bare;
}

struct vector_plan *plan_from_outline(struct ir_module *module, const struct plan_outline *outline)
{
    struct vector_plan plan = {.module = module,
                               .width = module->width,
                               .row_dimension = outline->row_dimension,
                               .group_size = outline->group_size,
                               .has_barriers = outline->has_barriers,
                               .sub_group_bytes = outline->sub_group_bytes};
    ir_number(module);
    return arena_copy(module->arena, &plan, sizeof(plan));
}

bool has_trap(const struct ir_module *module)
{
    for (uint32_t id = 0; id < module->op_count; id++)
        if (module->ops[id]->code == IR_TRAP || module->ops[id]->code == IR_GUARD)
            return true;
    return false;
}

bool plan_runs_down_columns(const struct vector_plan *plan)
{
    return plan->row_dimension == 1;
}

bool plan_has_stops(const struct vector_plan *plan)
{
    return plan->has_stops;
}

bool plan_calls_gateway(const struct vector_plan *plan)
{
    return plan->calls_gateway;
}

bool resumes_whole_group(const struct vector_plan *plan, const struct ir_op *stall_point)
{
    return plan->blocks[stall_point->block->id].convergent;
}

uint32_t kept_scalars(const struct vector_plan *plan, const struct ir_op *stall_point)
{
    return plan->blocks[stall_point->block->id].scalars;
}

uint32_t kept_record_words(const struct vector_plan *plan)
{
    return plan->record_words;
}

/* A vector has 32 bits for each lane, unless it has pointers. */
uint32_t stop_operand_words(const struct vector_plan *plan, const struct ir_op *operand)
{
    const struct shape *shape = shape_of(plan, operand);
    if (!is_exact(shape))
        return operand->type == IR_PTR ? plan->width : plan->width / 2;
    return operand->code == IR_CONSTANT ? 0 : scalar_count(plan, shape);
}

void read_stop_operand(const struct vector_plan *plan, const struct ir_op *operand,
                       const uint64_t *words, uint64_t lanes, uint64_t *values)
{
    const struct shape *shape = shape_of(plan, operand);
    unsigned row_bits = __builtin_ctz(plan->row_length);
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = __builtin_ctzll(lanes);
        uint64_t value;
        if (operand->code == IR_CONSTANT)
            value = operand->immediate;
        else if (is_exact(shape))
            value = words[is_uniform(shape) ? 0 : lane >> row_bits] +
                    offset_at(shape, lane & (plan->row_length - 1));
        else
            value = operand->type == IR_PTR ? words[lane] : words[lane / 2] >> lane % 2 * 32;
        values[lane] = ir_wrap(operand->type, value);
    }
}
