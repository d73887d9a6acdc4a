/* What each op on values means, as a loop over lanes that the C compiler can vectorise. */
#include "device/engines/interpreter/arithmetic.h"

#include "compiler/target/target.h"
#include "device/base/item_set.h"

#include <math.h>
#include <sleef.h>

/* The loader picks the version for this processor. It does so before a sanitizer is ready. */
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || defined(__clang__) || \
    !defined(TARGET_CLONES)
#define FOR_EACH_PROCESSOR
#else
#define FOR_EACH_PROCESSOR __attribute__((target_clones(TARGET_CLONES), flatten))
#endif

struct operands {
    const uint64_t *a, *b, *c; /* an op with fewer has its first in their place */
    uint64_t lanes;
    size_t first, end;
};

/* Each sets `out` to an expression of a, b and c, and returns. Cheap ops take whole runs of lanes,
 * and dear ones only the active lanes. */
#define LANE_VALUES(type, read) \
    __attribute__((unused)) type a = read(in.a[lane]), b = read(in.b[lane]), c = read(in.c[lane])
#define RUNS(type, read, result)                                      \
    do {                                                              \
        for (size_t run = in.first; run < in.end; run += LANE_RUN)    \
            _Pragma("omp simd") for (size_t i = 0; i < LANE_RUN; i++) \
            {                                                         \
                size_t lane = run + i;                                \
                LANE_VALUES(type, read);                              \
                out[lane] = (result);                                 \
            }                                                         \
        return;                                                       \
    } while (0)
#define SINGLY(type, read, result)   \
    do {                             \
        EACH_LANE (lane, in.lanes) { \
            LANE_VALUES(type, read); \
            out[lane] = (result);    \
        }                            \
        return;                      \
    } while (0)

/* For integer operands of `bits`, and a result whose all-ones is `mask`. */
#define SIGN_EXTENDED(value) ((int64_t)((value) << (64 - bits)) >> (64 - bits))
#define UNSIGNED(loop, result) loop(uint64_t, , (uint64_t)(result) & mask)
#define SIGNED(loop, result) loop(int64_t, SIGN_EXTENDED, (uint64_t)(result) & mask)

/* For floats of the op's type, or of its operand's. */
#define FLOATS(loop, result)                       \
    do {                                           \
        if (op->type == IR_F32)                    \
            loop(float, to_f32, from_f32(result)); \
        loop(double, to_f64, from_f64(result));    \
    } while (0)
#define FROM_FLOATS(loop, result)            \
    do {                                     \
        if (op->operands[0]->type == IR_F32) \
            loop(float, to_f32, result);     \
        loop(double, to_f64, result);        \
    } while (0)
#define TO_FLOAT(value) (single ? from_f32((float)(value)) : from_f64((double)(value)))
#define LIBM(name, ...) _Generic(a, float: name##f, double: name)(__VA_ARGS__)

static int64_t saturate(__int128 value, unsigned bits)
{
    int64_t most = (int64_t)(UINT64_MAX >> 1 >> (64 - bits));
    return value > most ? most : value < -most - 1 ? -most - 1 : (int64_t)value;
}

static uint64_t reverse_bits(uint64_t value)
{
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value);
}

static void compute_math(const struct ir_op *op, struct operands in, uint64_t *restrict out)
{
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define MATH(name, sleef, operands, accuracy)          \
    case IR_MATH_##name:                               \
        FLOATS(SINGLY, _Generic(a,                     \
                   float: Sleef_##sleef##f_##accuracy, \
                   double: Sleef_##sleef##_##accuracy)(ARGUMENTS_##operands));
    switch ((enum ir_math)op->immediate) {
#include "compiler/ir/math.def"
    }
#undef MATH
}

static void compare(const struct ir_op *op, struct operands in, uint64_t *restrict out)
{
    uint64_t equal = (op->immediate & IR_EQUAL) != 0, less = (op->immediate & IR_LESS) != 0;
    uint64_t greater = (op->immediate & IR_GREATER) != 0;
    uint64_t unordered = (op->immediate & IR_UNORDERED) != 0;
    unsigned bits = ir_bits(op->operands[0]->type);
    if (ir_is_float(op->operands[0]->type))
        FROM_FLOATS(RUNS, ((a == b) & equal) | ((a < b) & less) | ((a > b) & greater) |
                              (isunordered(a, b) & unordered));
    if (op->immediate & IR_SIGNED)
        RUNS(int64_t, SIGN_EXTENDED, a == b ? equal : a < b ? less : greater);
    RUNS(uint64_t, , a == b ? equal : a < b ? less : greater);
}

static void compute_op(const struct ir_op *op, struct operands in, bool fuses,
                       uint64_t *restrict out)
{
    unsigned bits = ir_bits(op->operands[0]->type), top = bits - 1;
    uint64_t mask = ir_wrap(op->type, UINT64_MAX), scale = op->immediate;
    bool single = op->type == IR_F32;
    enum ir_opcode code = op->code == IR_MAD && fuses ? IR_FMA : op->code;
    /* clang-format off */
    switch (code) {
    case IR_ADD:           UNSIGNED(RUNS, a + b);
    case IR_SUB:           UNSIGNED(RUNS, a - b);
    case IR_MUL:           UNSIGNED(RUNS, a * b);
    case IR_SMUL_HIGH:     SIGNED(SINGLY, (__int128)a * b >> bits);
    case IR_UMUL_HIGH:     UNSIGNED(SINGLY, (unsigned __int128)a * b >> bits);
    case IR_SDIV:          SIGNED(SINGLY, b == -1 ? -(uint64_t)a : (uint64_t)(b ? a / b : a));
    case IR_UDIV:          UNSIGNED(SINGLY, b ? a / b : a);
    case IR_SREM:          SIGNED(SINGLY, b && b != -1 ? a % b : 0);
    case IR_UREM:          UNSIGNED(SINGLY, b ? a % b : 0);
    case IR_AND:           UNSIGNED(RUNS, a & b);
    case IR_OR:            UNSIGNED(RUNS, a | b);
    case IR_XOR:           UNSIGNED(RUNS, a ^ b);
    case IR_SHL:           UNSIGNED(RUNS, a << (b & top));
    case IR_LSHR:          UNSIGNED(RUNS, a >> (b & top));
    case IR_ASHR:          SIGNED(RUNS, a >> (b & top));
    case IR_SMIN:          SIGNED(RUNS, a < b ? a : b);
    case IR_SMAX:          SIGNED(RUNS, a > b ? a : b);
    case IR_UMIN:          UNSIGNED(RUNS, a < b ? a : b);
    case IR_UMAX:          UNSIGNED(RUNS, a > b ? a : b);
    case IR_SADD_SAT:      SIGNED(SINGLY, saturate((__int128)a + b, bits));
    case IR_UADD_SAT:      UNSIGNED(RUNS, a > mask - b ? mask : a + b);
    case IR_SSUB_SAT:      SIGNED(SINGLY, saturate((__int128)a - b, bits));
    case IR_USUB_SAT:      UNSIGNED(RUNS, a > b ? a - b : 0);
    case IR_FUNNEL_LEFT:   UNSIGNED(RUNS, a << (c & top) | b >> 1 >> (~c & top));
    case IR_FUNNEL_RIGHT:  UNSIGNED(RUNS, a << 1 << (~c & top) | b >> (c & top));
    case IR_ABS:           SIGNED(RUNS, a < 0 ? -(uint64_t)a : (uint64_t)a);
    case IR_CLZ:           UNSIGNED(SINGLY, a ? __builtin_clzll(a) - (64 - bits) : bits);
    case IR_CTZ:           UNSIGNED(SINGLY, a ? (unsigned)__builtin_ctzll(a) : bits);
    case IR_POPCOUNT:      UNSIGNED(SINGLY, __builtin_popcountll(a));
    case IR_BYTE_SWAP:     UNSIGNED(SINGLY, __builtin_bswap64(a) >> (64 - bits));
    case IR_BIT_REVERSE:   UNSIGNED(SINGLY, reverse_bits(a) >> (64 - bits));

    case IR_FADD:          FLOATS(RUNS, a + b);
    case IR_FSUB:          FLOATS(RUNS, a - b);
    case IR_FMUL:          FLOATS(RUNS, a * b);
    case IR_FDIV:          FLOATS(RUNS, a / b);
    case IR_FMIN:          FLOATS(RUNS, a < b || b != b ? a : b);
    case IR_FMAX:          FLOATS(RUNS, a > b || b != b ? a : b);
    case IR_COPYSIGN:      FLOATS(RUNS, LIBM(copysign, a, b));
    case IR_FMA:           FLOATS(RUNS, LIBM(fma, a, b, c));
    case IR_MAD:           FLOATS(RUNS, a * b + c);
    case IR_FNEG:          FLOATS(RUNS, -a);
    case IR_FABS:          FLOATS(RUNS, LIBM(fabs, a));
    case IR_SQRT:          FLOATS(RUNS, LIBM(sqrt, a));
    case IR_RSQRT:         FLOATS(RUNS, 1 / LIBM(sqrt, a));
    case IR_FLOOR:         FLOATS(RUNS, LIBM(floor, a));
    case IR_CEIL:          FLOATS(RUNS, LIBM(ceil, a));
    case IR_TRUNC:         FLOATS(RUNS, LIBM(trunc, a));
    case IR_RINT:          FLOATS(RUNS, LIBM(rint, a));
    case IR_MATH:          compute_math(op, in, out); return;

    case IR_COMPARE:       compare(op, in, out); return;
    case IR_SELECT:        RUNS(uint64_t, , a ? b : c);
    case IR_NARROW:
    case IR_ZEXT:
    case IR_BITCAST:       UNSIGNED(RUNS, a);
    case IR_SEXT:          SIGNED(RUNS, a);
    case IR_TO_SIGNED:     FROM_FLOATS(RUNS, (uint64_t)(int64_t)a & mask);
    case IR_TO_UNSIGNED:   FROM_FLOATS(RUNS, (uint64_t)a & mask);
    case IR_FROM_SIGNED:   RUNS(int64_t, SIGN_EXTENDED, TO_FLOAT(a));
    case IR_FROM_UNSIGNED: RUNS(uint64_t, , TO_FLOAT(a));
    case IR_FCONVERT:      FROM_FLOATS(RUNS, TO_FLOAT(a));
    case IR_TO_HALF:       FROM_FLOATS(SINGLY, from_f16((_Float16)a));
    case IR_FROM_HALF:     SINGLY(_Float16, to_f16, from_f32((float)a));
    case IR_OFFSET:        RUNS(uint64_t, , a + b * scale);

    case IR_SPACE_OF:      /* needs the frame */
    case IR_SOURCE_OPS:
    case IR_OTHER_OPS:     return;
    }
    /* clang-format on */
}

FOR_EACH_PROCESSOR void compute(const struct ir_op *op, const struct values *values, uint64_t lanes,
                                bool fuses, uint64_t *restrict out)
{
    struct operands in = {
        .a = values_of(values, op->operands[0]),
        .lanes = lanes,
        .first = (size_t)__builtin_ctzll(lanes) / LANE_RUN * LANE_RUN,
        .end = 64 - (size_t)__builtin_clzll(lanes),
    };
    in.b = op->operand_count > 1 ? values_of(values, op->operands[1]) : in.a;
    in.c = op->operand_count > 2 ? values_of(values, op->operands[2]) : in.a;
    compute_op(op, in, fuses, out);
}

FOR_EACH_PROCESSOR uint64_t true_lanes(const uint64_t *conditions, uint64_t lanes)
{
    uint64_t found = 0, end = round_up(64 - (uint64_t)__builtin_clzll(lanes), LANE_RUN);
    for (uint64_t lane = (uint64_t)__builtin_ctzll(lanes) / LANE_RUN * LANE_RUN; lane < end; lane++)
        found |= (conditions[lane] & 1) << lane;
    return found & lanes;
}
