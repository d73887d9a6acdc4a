/* The cost model. */
#include "compiler/passes/pass.h"

enum { LOOP_TRIPS = 8, DEEPEST_LOOP = 3 };

bool is_slow(const struct ir_op *op)
{
    enum ir_cost cost = ir_op_infos[op->code].cost;
    if (cost == COST_DIVIDE && ir_is_integer(op->type))
        return op->operands[1]->code != IR_CONSTANT;
    return cost == COST_DIVIDE || cost == COST_MATH;
}

/* How often the block runs for one work-item, at a guess. */
static uint64_t expected_trips(const struct ir_block *block)
{
    uint64_t trips = 1;
    unsigned depth = 0;
    for (const struct ir_block *loop = block->loop; loop && depth++ < DEEPEST_LOOP;
         loop = loop->outer)
        trips *= LOOP_TRIPS;
    return trips;
}

static unsigned access_cost(const struct vector_plan *plan, const struct ir_op *access)
{
    int64_t stride = stride_of(shape_of(plan, access->operands[0]));
    return stride == ANY_STRIDE                         ? SCATTERED_COST
           : stride <= (int64_t)ir_access_bytes(access) ? PLAIN_COST
                                                        : STRIDED_COST;
}

uint64_t cost_of_accesses(const struct vector_plan *plan)
{
    uint64_t cost = 0;
    IR_EACH_BLOCK (block, plan->module)
        IR_EACH_OP (op, block)
            if (ir_is_access(op))
                cost += expected_trips(block) * access_cost(plan, op);
    return cost * plan->group_size;
}

/* A sum of IDs and uniform values is cheap to make again, and seldom has to be a vector. */
static bool follows_ids(const struct vector_plan *plan, const struct ir_op *op)
{
    const struct sum *sum = &plan->addresses[op->id].sum;
    for (const struct term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const struct ir_op *part = term->op;
        if (part->code == IR_PHI && part->block->loop == part->block && step_of_counter(part))
            part = part->operands[ir_edge_index(part->block, block_before(part->block))];
        if (shape_of(plan, part)->spread == VARYING &&
            !(plan->values[part->id].invariant &&
              (part != term->op || part->code == IR_MUL || !part->operand_count)))
            return false;
    }
    return sum->count;
}

static bool takes_vector(const struct vector_plan *plan, const struct ir_op *op)
{
    return shape_of(plan, op)->spread == VARYING && !follows_ids(plan, op);
}

static bool walks_own_stretch(const struct vector_plan *plan, const struct ir_op *op)
{
    return reads_in_sequence(plan, op) && op->space == IR_GLOBAL &&
           follows_ids(plan, op->operands[0]) &&
           stride_of(shape_of(plan, op->operands[0])) >= 4L * FAR_STRIDE;
}

struct loop_mix mix_of_loops(const struct vector_plan *plan)
{
    struct loop_mix mix = {0};
    IR_EACH_BLOCK (block, plan->module) {
        mix.diverges |= block->loop && diverges(plan, block);
        IR_EACH_OP (op, block) {
            if (!block->loop || op->code == IR_PHI)
                continue;
            if (ir_effect_of(op) == EFFECT_NONE)
                mix.arithmetic += takes_vector(plan, op);
            else
                mix.effects += ir_is_stall_point(op) ||
                               (op->operand_count && !is_uniform(shape_of(plan, op->operands[0])));
            mix.walks += walks_own_stretch(plan, op);
        }
    }
    return mix;
}

/* A value that a loop only reads is left out, since it can stay in memory. */
unsigned register_pressure(const struct vector_plan *plan)
{
    const struct ir_module *module = plan->module;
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
        if (last_use[id] <= id || op->type == IR_PTR || op->components > 1 ||
            !takes_vector(plan, op))
            continue;
        bytes += ir_bits(op->type) / 8;
        freed[last_use[id]] += ir_bits(op->type) / 8;
        most = bytes > most ? bytes : most;
    }
    return most;
}

/* A few values more than there are registers cost less than a narrower sub-group. */
unsigned register_room(const struct target *target)
{
    return (target->vector_registers + target->cheap_spills) * target->vector_bits / 8;
}
