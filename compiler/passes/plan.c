/* What the engine asks of a plan. */
#include "compiler/passes/plan.h"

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
