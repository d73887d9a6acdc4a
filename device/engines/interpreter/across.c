/* The interpreter's ops that see several lanes: ballots, shuffles, reductions and scans. */
#include "device/base/item_set.h"
#include "device/engines/interpreter/arithmetic.h"

#include <math.h>

/* A sum or product of two floats, taken as doubles, rounds to the right float. */
static double combine_floats(enum ir_combine how, double a, double b)
{
    if (how == IR_COMBINE_ADD)
        return a + b;
    if (how == IR_COMBINE_MUL)
        return a * b;
    return how == IR_COMBINE_MIN ? fmin(a, b) : fmax(a, b);
}

uint64_t combine(enum ir_combine how, enum ir_type type, uint64_t a, uint64_t b)
{
    if (type == IR_F32 && how <= IR_COMBINE_MAX)
        return from_f32((float)combine_floats(how, to_f32(a), to_f32(b)));
    if (type == IR_F64 && how <= IR_COMBINE_MAX)
        return from_f64(combine_floats(how, to_f64(a), to_f64(b)));
    switch (how) {
    case IR_COMBINE_ADD:
        return ir_wrap(type, a + b);
    case IR_COMBINE_MUL:
        return ir_wrap(type, a * b);
    case IR_COMBINE_MIN:
        return ir_sign_extend(type, a) < ir_sign_extend(type, b) ? a : b;
    case IR_COMBINE_MAX:
        return ir_sign_extend(type, a) > ir_sign_extend(type, b) ? a : b;
    case IR_COMBINE_UMIN:
        return a < b ? a : b;
    case IR_COMBINE_UMAX:
        return a > b ? a : b;
    case IR_COMBINE_AND:
        return a & b;
    case IR_COMBINE_OR:
        return a | b;
    case IR_COMBINE_XOR:
        return a ^ b;
    case IR_ATOMIC_LOAD:
        return a;
    case IR_ATOMIC_STORE:
    case IR_ATOMIC_EXCHANGE:
    case IR_ATOMIC_COMPARE_EXCHANGE:
        return b;
    }
    return b;
}

static uint64_t identity(enum ir_combine how, enum ir_type type)
{
    if (ir_is_float(type)) {
        double value = how == IR_COMBINE_MIN   ? INFINITY
                       : how == IR_COMBINE_MAX ? -INFINITY
                                               : how == IR_COMBINE_MUL;
        return type == IR_F32 ? from_f32((float)value) : from_f64(value);
    }
    uint64_t ones = ir_wrap(type, UINT64_MAX);
    if (how == IR_COMBINE_MIN || how == IR_COMBINE_MAX)
        return how == IR_COMBINE_MIN ? ones >> 1 : ones ^ ones >> 1;
    return how == IR_COMBINE_UMIN || how == IR_COMBINE_AND ? ones : how == IR_COMBINE_MUL;
}

/* Returns the total. */
static uint64_t scan(const struct ir_op *op, const uint64_t *in, uint64_t lanes, uint64_t *out)
{
    enum ir_combine how = IR_REDUCE_COMBINE(op->immediate);
    uint64_t total = identity(how, op->type), first = (uint64_t)__builtin_ctzll(lanes);
    EACH_LANE (lane, lanes) {
        uint64_t before = total;
        total = lane == first ? in[lane] : combine(how, op->type, total, in[lane]);
        out[lane] = op->code == IR_SCAN_EXCLUSIVE ? before : total;
    }
    return total;
}

static void reduce(const struct ir_op *op, const uint64_t *in, uint64_t lanes, unsigned width,
                   uint64_t *out)
{
    uint64_t size = IR_REDUCE_CLUSTER(op->immediate);
    size = size && size < width ? size : width;
    for (uint64_t first = 0; first < width; first += size) {
        uint64_t cluster = lanes & first_lanes(size) << first;
        uint64_t total = cluster ? scan(op, in, cluster, out) : 0;
        EACH_LANE (lane, cluster)
            out[lane] = total;
    }
}

void compute_across(const struct ir_op *op, const struct values *values, uint64_t lanes,
                    unsigned width)
{
    const uint64_t *in = values_of(values, op->operands[0]);
    uint64_t *out = values_of(values, op);
    if (op->code == IR_BALLOT) {
        uint64_t votes = true_lanes(in, lanes);
        EACH_LANE (lane, lanes)
            out[lane] = votes;
    } else if (op->code == IR_SHUFFLE) {
        /* An inactive lane's slot may hold the bits of another value. */
        const uint64_t *sources = values_of(values, op->operands[1]);
        EACH_LANE (lane, lanes)
            out[lane] = ir_wrap(op->type, in[sources[lane] & (width - 1)]);
    } else if (op->code == IR_REDUCE) {
        reduce(op, in, lanes, width, out);
    } else {
        scan(op, in, lanes, out);
    }
}
