/* Chooses the number of lanes in a sub-group.
 *
 * A sub-group of several machine vectors hides their latency and shares the scalar work, as long as
 * its values fit in registers. */
#include "compiler/passes/pass.h"

enum { LEAST = 8, USUAL = 32, MOST = 64, LARGE_KERNEL = 4000 };

/* A guess at each value's shape, since the real one depends on the width. */
enum kind { SCALAR, FOLLOWS_IDS, STRIDED, VECTOR };

/* Whether the op may multiply by a cache line's worth of words. */
static bool spreads_far(const struct ir_op *op)
{
    if (op->code != IR_MUL && op->code != IR_SHL)
        return false;
    const struct ir_op *factor = op->operands[1];
    return factor->code != IR_CONSTANT || factor->immediate >= (op->code == IR_MUL ? 64 : 6);
}

static enum kind kind_of(const struct ir_op *op, const struct variant *variant,
                         const uint8_t *kinds)
{
    enum ir_varies varies = ir_op_infos[op->code].varies;
    if ((op->code == IR_GLOBAL_ID || op->code == IR_LOCAL_ID) &&
        variant->local_size[op->immediate] == 1)
        return SCALAR;
    if (!op->operand_count)
        return varies == BY_OWN_RULE ? FOLLOWS_IDS : SCALAR;
    enum kind most = varies == ALWAYS ? VECTOR : SCALAR;
    for (unsigned i = 0; i < op->operand_count; i++)
        most = kinds[op->operands[i]->id] > most ? kinds[op->operands[i]->id] : most;
    bool is_index = op->code == IR_ADD || op->code == IR_SUB || op->code == IR_OFFSET ||
                    op->code == IR_SEXT || op->code == IR_ZEXT || op->code == IR_NARROW ||
                    op->code == IR_SHL || op->code == IR_MUL || op->code == IR_PHI;
    if (most == FOLLOWS_IDS && spreads_far(op))
        return STRIDED;
    return most != SCALAR && !is_index ? VECTOR : most;
}

static uint8_t *find_kinds(struct ir_module *module, const struct variant *variant)
{
    uint8_t *kinds = ARENA_NEW(module->arena, uint8_t, module->op_count);
    for (unsigned round = 0; round < 2; round++)
        for (uint32_t id = 0; id < module->op_count; id++)
            kinds[id] = kind_of(module->ops[id], variant, kinds);
    return kinds;
}

/* The most bytes of one lane that are in use at once. A value that a loop only reads is left out,
 * since it can stay in memory. */
static unsigned register_pressure(struct ir_module *module, const uint8_t *kinds)
{
    uint32_t *last_use = ARENA_NEW(module->arena, uint32_t, module->op_count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        for (unsigned i = 0; i < op->operand_count; i++) {
            const struct ir_op *value = op->operands[i];
            const struct ir_block *block = block_of_use(op, i);
            uint32_t at = op->code == IR_PHI ? block->last->id : id;
            if (block->loop == value->block->loop && at > last_use[value->id])
                last_use[value->id] = at;
        }
    }

    unsigned *freed = ARENA_NEW(module->arena, unsigned, module->op_count), bytes = 0, most = 0;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        bytes -= freed[id];
        if (kinds[id] != VECTOR || last_use[id] <= id || op->type == IR_PTR || op->components > 1)
            continue;
        bytes += ir_bits(op->type) / 8;
        freed[last_use[id]] += ir_bits(op->type) / 8;
        most = bytes > most ? bytes : most;
    }
    return most;
}

static bool has_divergent_loop(const struct ir_module *module, const uint8_t *kinds)
{
    IR_EACH_BLOCK (block, module)
        if (block->loop && block->last->code == IR_BRANCH &&
            kinds[block->last->operands[0]->id] != SCALAR)
            return true;
    return false;
}

/* Whether the loops are all but pure arithmetic, which the lanes go through together. Their speed
 * is then that of a chain of results, each waiting for the last. */
static bool is_bound_by_latency(const struct ir_module *module, const uint8_t *kinds)
{
    unsigned arithmetic = 0, others = 0;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (!op->block->loop || op->code == IR_PHI)
            continue;
        arithmetic += kinds[id] == VECTOR && ir_effect_of(op) == EFFECT_NONE;
        others += ir_is_stall_point(op) || (op->operand_count && kinds[op->operands[0]->id] &&
                                            ir_effect_of(op) != EFFECT_NONE);
    }
    return arithmetic > 12 * others;
}

/* Whether the loops do little but read, in each lane, along a row of its own. Many such rows drive
 * each other out of the cache. */
static bool is_bound_by_rows(const struct vector_plan *plan, const uint8_t *kinds)
{
    const struct ir_module *module = plan->module;
    unsigned walks = 0, others = 0;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (!op->block->loop || op->code == IR_PHI)
            continue;
        if (reads_in_sequence(plan, op) && op->space == IR_GLOBAL &&
            kinds[op->operands[0]->id] == STRIDED)
            walks++;
        else
            others += kinds[id] == VECTOR;
    }
    return others < 4 * walks;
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

static uint32_t best_width(const struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    const struct variant *variant = &plan->variant;
    if (variant->width)
        return variant->width;
    if (!variant->vector || could_notice_width(module))
        return USUAL;

    const struct target *target = target_for(variant->instruction_set);
    const uint8_t *kinds = find_kinds(module, variant);
    unsigned vector_bytes = target->vector_bits / 8, pressure = register_pressure(module, kinds);
    if (variant->local_size[1] == 1 && variant->local_size[2] == 1 && is_bound_by_rows(plan, kinds))
        return LEAST;
    /* Without mask registers, its masks and the results of the lanes that have left take vectors.
     */
    if (!target->has_mask_registers && has_divergent_loop(module, kinds))
        pressure += 3 * sizeof(uint32_t);
    /* A few values more than there are registers cost less than a narrower sub-group. */
    unsigned room = (target->vector_registers + target->cheap_spills) * vector_bytes;
    uint32_t items = variant->local_size[0] * variant->local_size[1] * variant->local_size[2];
    bool widest = target->vector_bits >= 512 && variant->local_size[0] % MOST == 0 &&
                  3 * pressure * MOST <= 2 * room && is_bound_by_latency(module, kinds);
    uint32_t width = widest ? MOST : USUAL;
    while (width > LEAST && 4 * width > vector_bytes &&
           (pressure * width > room || module->op_count > LARGE_KERNEL))
        width /= 2;
    while (width > LEAST && items && items <= width / 2)
        width /= 2;
    return width;
}

bool choose_width(struct vector_plan *plan)
{
    plan->width = plan->module->width = best_width(plan);
    return true;
}
