/* Compares each lap's beginning with the last one's. */
#include "device/check/search/spins.h"

#include "device/check/check.h"
#include "device/engines/interpreter/arithmetic.h"

#include <string.h>
#include <xxhash.h>

enum { DEEPEST = 8 };

struct spin_loops find_spin_loops(struct arena *arena, const struct ir_module *module)
{
    struct spin_loops loops = {ARENA_NEW(arena, uint8_t, module->blocks.count), 0};
    for (uint32_t id = 0; id < module->op_count; id++)
        for (const struct ir_block *loop = module->ops[id]->block->loop;
             loop && module->ops[id]->code == IR_TURN; loop = loop->outer)
            loops.depths[loop->id] = 1;
    IR_EACH_BLOCK (block, module) {
        uint8_t *depth = &loops.depths[block->id];
        if (*depth && block->outer) {
            unsigned outer = loops.depths[block->outer->id];
            *depth = outer && outer < DEEPEST ? outer + 1 : 0;
        }
        loops.deepest = *depth > loops.deepest ? *depth : loops.deepest;
    }
    return loops;
}

bool may_end_a_spin(const struct spin_loops *loops, const struct ir_op *op)
{
    const struct ir_block *loop = ir_outermost_loop(op->block);
    return loop && loops->depths[loop->id] &&
           (ir_access_writes(op) || op->code == IR_PRINT || op->code == IR_ASK ||
            ir_effect_of(op) == EFFECT_LANES || ir_effect_of(op) == EFFECT_GATEWAY);
}

void spins_note_change(const struct spin_loops *loops, struct group_spins *spins,
                       struct lanes lanes)
{
    EACH_LANE (lane, lanes.mask)
        memset(spins->beginnings + (lanes.base + lane) * loops->deepest, 0,
               loops->deepest * sizeof(uint64_t));
}

void spins_take_edge(const struct spin_loops *loops, struct group_spins *spins,
                     const struct step *step, const struct ir_block *to, unsigned edge)
{
    unsigned depth = loops->depths[to->id];
    EACH_LANE (lane, depth ? step->lanes.mask : 0) {
        uint64_t *last = &spins->beginnings[(step->lanes.base + lane) * loops->deepest + depth - 1];
        uint64_t hash = 1;
        IR_EACH_PHI (phi, to)
            hash = XXH3_64bits_withSeed(&values_of(&step->values, phi->operands[edge])[lane],
                                        sizeof(uint64_t), hash) |
                   1;
        if (*last == hash && step->op->block == to->latch)
            item_set_add(&spins->spinning, with_mask(step->lanes, lane_bit(lane)));
        *last = hash;
    }
}

uint64_t lanes_that_altered(const struct step *step)
{
    const struct ir_op *op = step->op;
    enum ir_combine what = IR_ATOMIC_WHAT(op->immediate);
    uint64_t lanes = what == IR_ATOMIC_LOAD ? 0 : step->lanes.mask;
    EACH_LANE (lane, what == IR_ATOMIC_STORE ? 0 : lanes) {
        uint64_t old = values_of(&step->values, op)[lane];
        if ((what == IR_ATOMIC_COMPARE_EXCHANGE && old != operand_values(step, 1)[lane]) ||
            combine(what, op->type, old, operand_values(step, op->operand_count - 1)[lane]) == old)
            lanes &= ~lane_bit(lane);
    }
    return lanes;
}
