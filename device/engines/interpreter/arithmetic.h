/* The interpreter's ops on values alone. A value is its bits, zero-extended to 64. */
#pragma once

#include "device/engines/slots.h"

#include <string.h>

/* Arithmetic is total, so inactive lanes are computed too, in runs of this many. */
enum { LANE_RUN = 8 };

static inline uint64_t whole_runs(uint64_t lanes)
{
    unsigned first = (unsigned)__builtin_ctzll(lanes) / LANE_RUN * LANE_RUN;
    unsigned spare = (unsigned)__builtin_clzll(lanes) / LANE_RUN * LANE_RUN;
    return UINT64_MAX << first & UINT64_MAX >> spare;
}

/* Carries out an op whose result in each lane follows from its operands in that lane. It may write
 * all the whole_runs of `lanes`. `fuses` says whether mad rounds once. */
void compute(const struct ir_op *op, const struct values *values, uint64_t lanes, bool fuses,
             uint64_t *restrict out);

/* Carries out an op with EFFECT_LANES. It writes only `lanes`. */
void compute_across(const struct ir_op *op, const struct values *values, uint64_t lanes,
                    unsigned width);

/* Those of `lanes` in which an i1 is true. */
uint64_t true_lanes(const uint64_t *conditions, uint64_t lanes);

/* For reductions and atomics. */
uint64_t combine(enum ir_combine how, enum ir_type type, uint64_t a, uint64_t b);

static inline float to_f32(uint64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof(value));
    return value;
}

static inline double to_f64(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static inline uint64_t from_f32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline uint64_t from_f64(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline uint64_t from_f16(_Float16 value)
{
    uint16_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline _Float16 to_f16(uint64_t bits)
{
    uint16_t low = (uint16_t)bits;
    _Float16 value;
    memcpy(&value, &low, sizeof(value));
    return value;
}

/* Of a half, a float or a double, by its size in bytes. */
static inline double to_real(uint64_t bits, uint64_t size)
{
    return size == 2 ? (double)to_f16(bits) : size == 4 ? to_f32(bits) : to_f64(bits);
}
