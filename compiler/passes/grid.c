/* Deals a work-group's work-items out to lanes, and finds the rows of a sub-group.
 *
 * OpenCL's order, with the first dimension fastest, is the rule. A kernel that cannot tell gets
 * another if fewer of its accesses then scatter: the second dimension fastest, or rows filled up
 * with idle lanes to a length that divides into sub-groups. */
#include "compiler/passes/pass.h"

enum { LEAST_ROW = 4 };

static void use_grid(struct vector_plan *plan, struct grid grid)
{
    plan->grid = grid;
    plan->group_size = grid.extent[0] * grid.extent[1] * grid.extent[2];
    plan->row_length = plan->width;
    plan->rows = 1;
    plan->row_dimension = plan->group_size || plan->variant.one_row ? 0 : -1;
    if (plan->group_size <= 1)
        return;

    unsigned fastest = 0;
    while (grid.extent[grid.order[fastest]] == 1)
        fastest++;
    plan->row_dimension = grid.order[fastest];
    uint32_t length = grid.extent[plan->row_dimension];
    uint32_t common = length & -length;
    if (length == plan->group_size || common >= plan->width)
        return;
    if (common >= LEAST_ROW && plan->width / common <= MAX_ROWS) {
        plan->row_length = common;
        plan->rows = plan->width / common;
    } else {
        plan->row_dimension = -1;
    }
}

static struct grid grid_from(const struct vector_plan *plan, uint8_t fastest)
{
    const uint32_t *size = plan->variant.local_size;
    return (struct grid){{fastest, !fastest, 2}, {size[0], size[1], size[2]}};
}

bool choose_plain_grid(struct vector_plan *plan)
{
    use_grid(plan, grid_from(plan, 0));
    return true;
}

/* Only then can lanes stop, since they are named to the core by their place. */
bool has_plain_grid(const struct vector_plan *plan)
{
    return plan->grid.order[0] == 0 && plan->grid.extent[0] == plan->variant.local_size[0];
}

static bool has_scattered_access(const struct vector_plan *plan)
{
    IR_EACH_BLOCK (block, plan->module)
        IR_EACH_OP (op, block)
            if (ir_is_access(op) && stride_of(shape_of(plan, op->operands[0])) >= FAR_STRIDE)
                return true;
    return false;
}

/* Analyses each grid that it tries, and last the one that it keeps. A trap's report names
 * work-items by their lanes. */
bool improve_grid(struct vector_plan *plan)
{
    if (plan->variant.width || plan->variant.interruptible || plan->has_stops ||
        plan->crosses_lanes || plan->grid.extent[0] < 2 || plan->grid.extent[1] < 2 ||
        !has_scattered_access(plan) || could_notice_width(plan->module) || has_trap(plan->module))
        return false;
    struct grid best = plan->grid;
    uint64_t least = cost_of_accesses(plan) / 5 * 4;
    bool is_analysed = true;
    for (uint8_t fastest = 0; fastest < 2; fastest++) {
        struct grid grid = grid_from(plan, fastest);
        uint32_t *length = &grid.extent[fastest], rows = grid.extent[!fastest] * grid.extent[2];
        bool is_padded = *length % LEAST_ROW;
        if (is_padded)
            *length = round_up(*length, *length > LEAST_ROW ? 2 * LEAST_ROW : LEAST_ROW);
        if ((!fastest && !is_padded) || *length * rows > IR_MAX_GROUP)
            continue;
        use_grid(plan, grid);
        analyse(plan);
        uint64_t cost = cost_of_accesses(plan);
        is_analysed = cost < least && !plan->has_stops;
        if (is_analysed) {
            best = grid;
            least = cost;
        }
    }
    if (!is_analysed) {
        use_grid(plan, best);
        analyse(plan);
    }
    return !has_plain_grid(plan);
}
