/* Lays out a sub-group's part of the register file: the scalars and vectors that are live across
 * stall points, the values that calls pass, and private variables. */
#include "compiler/passes/pass.h"

static uint64_t take(struct vector_plan *plan, uint64_t bytes, uint64_t alignment)
{
    uint64_t offset = round_up(plan->sub_group_bytes, alignment);
    plan->sub_group_bytes = offset + bytes;
    return offset;
}

static void place_scalars(struct vector_plan *plan)
{
    uint64_t most[2] = {0, 0};
    IR_EACH_BLOCK (block, plan->module) {
        struct block_plan *facts = &plan->blocks[block->id];
        LIST_EACH (op, facts->live)
            facts->scalars += scalar_count(plan, shape_of(plan, *op));
        if (facts->scalars > most[facts->convergent])
            most[facts->convergent] = facts->scalars;
    }
    plan->record_words = most[false] ? 1 + most[false] : 0;
    if (plan->has_stops)
        take(plan, 8 * (plan->width + 1 + (uint64_t)plan->width * plan->record_words), CACHE_LINE);
    plan->scalars_offset = take(plan, 8 * most[true], CACHE_LINE);
}

/* Values share a slot if they are never live in one block and have lanes of one size. */
static void place_vectors(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    op_list *starting = ARENA_NEW(module->arena, op_list, module->blocks.count);
    op_list *ending = ARENA_NEW(module->arena, op_list, module->blocks.count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        struct value_plan *value = &plan->values[id];
        value->slot = NO_SLOT;
        if (!value->crosses_stop || !keeps_vector(value))
            continue;
        LIST_PUSH(module->arena, starting[value->first_live], module->ops[id]);
        LIST_PUSH(module->arena, ending[value->last_live], module->ops[id]);
    }

    LIST(uint64_t) unused[9] = {0}; /* by the bytes in a lane, which are 0 for an i1 */
    IR_EACH_BLOCK (block, module) {
        LIST_EACH (op, starting[block->id]) {
            unsigned size = ir_bits((*op)->type) / 8;
            uint64_t bytes = size ? size * plan->width : 8;
            plan->values[(*op)->id].slot =
                unused[size].count ? unused[size].items[--unused[size].count]
                                   : take(plan, bytes, bytes < CACHE_LINE ? bytes : CACHE_LINE);
        }
        LIST_EACH (op, ending[block->id])
            LIST_PUSH(module->arena, unused[ir_bits((*op)->type) / 8],
                      plan->values[(*op)->id].slot);
    }
}

static void place_exchange(struct vector_plan *plan)
{
    uint64_t most = 0;
    for (uint32_t id = 0; plan->functions.count && id < plan->module->op_count; id++) {
        const struct ir_op *op = plan->module->ops[id];
        if ((op->code == IR_CALL || op->code == IR_RESULT) && op->operand_count > most)
            most = op->operand_count;
    }
    plan->exchange_offset = take(plan, most * exchange_stride(plan), CACHE_LINE);
}

/* Returns the greatest alignment. Interleaving needs them a whole number of granules apart. */
static uint64_t place_variables(struct vector_plan *plan)
{
    uint64_t most = 2 * CACHE_LINE, least = 8UL * plan->width;
    for (uint32_t i = 0; i < plan->module->variables.count; i++) {
        struct private_plan *variable = &plan->privates[i];
        uint64_t alignment = plan->module->variables.items[i].alignment;
        if (!variable->bytes)
            continue;
        variable->offset = take(plan, variable->bytes, alignment > least ? alignment : least);
        most = alignment > most ? alignment : most;
    }
    return most;
}

bool lay_out_registers(struct vector_plan *plan)
{
    place_scalars(plan);
    place_vectors(plan);
    place_exchange(plan);
    uint64_t alignment = place_variables(plan);
    take(plan, 0, alignment);
    /* Parts a whole page apart would compete for the same sets of the cache. */
    if (plan->sub_group_bytes && plan->sub_group_bytes % 2048 == 0 && alignment < 2048)
        take(plan, alignment, CACHE_LINE);
    return true;
}

/* With no stall point, each sub-group ends before the next starts, and all use the same part. */
uint64_t sub_group_registers(const struct vector_plan *plan, uint32_t sub_group)
{
    return plan->has_stops || plan->has_barriers ? sub_group * plan->sub_group_bytes : 0;
}

uint64_t register_file_size(const struct vector_plan *plan, uint32_t sub_groups)
{
    if (plan->group_size)
        sub_groups = sub_group_count(plan);
    return sub_group_registers(plan, sub_groups - 1) + plan->sub_group_bytes;
}
