/* Chooses the number of lanes in a sub-group.
 *
 * A sub-group of several machine vectors hides their latency and shares the scalar work, as long as
 * its values fit in registers. Shapes depend on the width, so the choice rests on those at the
 * usual one. */
#include "compiler/passes/pass.h"

enum { LEAST = 8, USUAL = 32, MOST = 64 };
enum { LARGE_KERNEL = 4000 }; /* ops, whose code would outgrow the processor's caches */

bool assume_width(struct vector_plan *plan)
{
    plan->width = plan->module->width = plan->variant.width ?: USUAL;
    return true;
}

/* Kernels that wait for each other, or that count on lanes running in step, get the width that
 * programs written for GPUs expect. */
bool could_notice_width(const struct ir_module *module)
{
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if ((ir_is_stall_point(op) && op->code != IR_BARRIER) ||
            (op->flags & IR_VOLATILE && op->space != IR_PRIVATE))
            return true;
    }
    return false;
}

/* Many stretches, one for each lane, drive each other out of the cache. */
static bool is_bound_by_walks(struct loop_mix mix)
{
    return mix.arithmetic + mix.effects - mix.walks < 4 * mix.walks;
}

/* Pure arithmetic runs at the speed of a chain of results, each waiting for the last. */
static bool is_bound_by_latency(struct loop_mix mix)
{
    return mix.arithmetic > 12 * mix.effects;
}

static uint32_t best_width(const struct vector_plan *plan)
{
    const struct target *target = target_of(plan);
    const uint32_t *size = plan->variant.local_size;
    struct loop_mix mix = mix_of_loops(plan);
    if (size[1] == 1 && size[2] == 1 && is_bound_by_walks(mix))
        return LEAST;

    unsigned pressure = register_pressure(plan), room = register_room(target);
    /* A loop's masks, and the results of the lanes that have left it, may take vectors too. */
    if (!target->has_mask_registers && mix.diverges)
        pressure += 3 * sizeof(uint32_t);
    bool widest = target->vector_bits >= 512 && size[0] % MOST == 0 &&
                  3 * pressure * MOST <= 2 * room && is_bound_by_latency(mix);
    uint32_t width = widest ? MOST : USUAL, items = size[0] * size[1] * size[2];
    while (width > LEAST && 32 * width > target->vector_bits &&
           (pressure * width > room || plan->module->op_count > LARGE_KERNEL))
        width /= 2;
    while (width > LEAST && items && items <= width / 2)
        width /= 2;
    return width;
}

bool choose_width(struct vector_plan *plan)
{
    if (plan->variant.width || could_notice_width(plan->module))
        return false;
    plan->width = plan->module->width = best_width(plan);
    choose_plain_grid(plan);
    size_private_variables(plan);
    return plan->width != USUAL;
}
