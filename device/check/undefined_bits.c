/* The rules by which undefined bits pass through ops. */
#include "device/check/undefined_bits.h"

#include "device/base/item_set.h"

/* A carry reaches every higher bit. */
static uint64_t spread_upwards(uint64_t undefined)
{
    return undefined | -undefined;
}

static uint64_t undefined_bits_of_shift(const struct ir_op *op, uint64_t undefined, uint64_t count)
{
    count &= ir_bits(op->type) - 1;
    if (op->code == IR_ASHR)
        return (uint64_t)(ir_sign_extend(op->type, undefined) >> count);
    return op->code == IR_SHL ? undefined << count : undefined >> count;
}

/* For the ops that only put bits in other places. */
static uint64_t moved_bits(const struct ir_op *op, const uint64_t undefined[3], uint64_t count)
{
    unsigned top = ir_bits(op->type) - 1;
    if (op->code == IR_FUNNEL_LEFT)
        return undefined[0] << (count & top) | undefined[1] >> 1 >> (~count & top);
    if (op->code == IR_FUNNEL_RIGHT)
        return undefined[0] << 1 << (~count & top) | undefined[1] >> (count & top);
    uint64_t moved = 0;
    EACH_LANE (bit, undefined[0])
        moved |= lane_bit(bit ^ (op->code == IR_BYTE_SWAP ? top & ~7u : top));
    return moved;
}

/* Two integers differ for certain if any bit that is certain in both does. */
static bool is_decided(const struct ir_op *op, uint64_t difference, uint64_t undefined)
{
    bool tests_equality = !(op->immediate & IR_LESS) == !(op->immediate & IR_GREATER);
    return tests_equality && !ir_is_float(op->operands[0]->type) && difference & ~undefined;
}

static uint64_t unwrapped_undefined_bits(const struct ir_op *op, const uint64_t values[3],
                                         const uint64_t undefined[3])
{
    uint64_t a = values[0], b = values[1], either = undefined[0] | undefined[1];
    switch (op->code) {
    case IR_AND:
        return either & (a | undefined[0]) & (b | undefined[1]);
    case IR_OR:
        return either & (~a | undefined[0]) & (~b | undefined[1]);
    case IR_XOR:
    case IR_NARROW:
    case IR_ZEXT:
    case IR_BITCAST:
    case IR_FNEG:
        return either;
    case IR_SEXT:
        return (uint64_t)ir_sign_extend(op->operands[0]->type, either);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return undefined[1] ? UINT64_MAX : undefined_bits_of_shift(op, undefined[0], b);
    case IR_FUNNEL_LEFT:
    case IR_FUNNEL_RIGHT:
    case IR_BYTE_SWAP:
    case IR_BIT_REVERSE:
        return undefined[2] ? UINT64_MAX : moved_bits(op, undefined, values[2]);
    case IR_FABS:
    case IR_COPYSIGN: {
        uint64_t sign = UINT64_C(1) << (ir_bits(op->type) - 1);
        return (undefined[0] & ~sign) | (undefined[1] & sign);
    }
    case IR_MUL:
        return (a | undefined[0]) && (b | undefined[1]) ? spread_upwards(either) : 0;
    case IR_ADD:
    case IR_SUB:
    case IR_OFFSET:
        return spread_upwards(either);
    case IR_COMPARE:
        return !is_decided(op, a ^ b, either);
    case IR_SELECT:
        if (undefined[0])
            return b == values[2] ? undefined[1] | undefined[2] : UINT64_MAX;
        return a ? undefined[1] : undefined[2];
    default:
        return UINT64_MAX;
    }
}

uint64_t undefined_bits_of_result(const struct ir_op *op, const uint64_t values[3],
                                  const uint64_t undefined[3])
{
    return ir_wrap(op->type, unwrapped_undefined_bits(op, values, undefined));
}

uint64_t lanes_combined(const struct ir_op *op, uint64_t active, unsigned lane)
{
    if (op->code != IR_REDUCE)
        return active & (op->code == IR_SCAN ? first_lanes(lane + 1) : lane_bit(lane) - 1);
    uint64_t cluster = IR_REDUCE_CLUSTER(op->immediate);
    if (!cluster || cluster >= IR_MAX_WIDTH)
        return active;
    return active & first_lanes(cluster) << (lane / cluster * cluster);
}
