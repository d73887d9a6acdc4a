/* The math functions that are the same for every float type, those of half, which work in float,
 * and the half_ and native_ forms. The folder real/ has the others. */
#include "kernels/builtins/library.h"

#define FOR_EVERY_TYPE(T, S, U)                                                               \
    DEFINE(T, fabs, (T x), __builtin_elementwise_abs(x))                                      \
    DEFINE(T, copysign, (T x, T y), __builtin_elementwise_copysign(x, y))                     \
    DEFINE(T, floor, (T x), __builtin_elementwise_floor(x))                                   \
    DEFINE(T, ceil, (T x), __builtin_elementwise_ceil(x))                                     \
    DEFINE(T, trunc, (T x), __builtin_elementwise_trunc(x))                                   \
    DEFINE(T, rint, (T x), __builtin_elementwise_roundeven(x))                                \
    DEFINE(T, sqrt, (T x), __builtin_elementwise_sqrt(x))                                     \
    DEFINE(T, fmin, (T x, T y), __builtin_elementwise_minnum(x, y))                           \
    DEFINE(T, fmax, (T x, T y), __builtin_elementwise_maxnum(x, y))                           \
    DEFINE(T, fdim, (T x, T y), x <= y ? 0 : x - y)                                           \
    DEFINE(T, maxmag, (T x, T y), fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y)) \
    DEFINE(T, minmag, (T x, T y), fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y)) \
    OVERLOAD T nextafter(T x, T y)                                                            \
    {                                                                                         \
        U neighbour = AS(U, x) + ((x < y) == (x > 0) ? 1 : -1);                               \
        T next = x == 0 ? copysign(AS(T, (U)1), y) : AS(T, neighbour);                        \
        return isunordered(x, y) ? x + y : x == y ? y : next;                                 \
    }
EACH_FLOAT(FOR_EVERY_TYPE)

#define UNARY(name) DEFINE(half, name, (half x), name((float)x))
#define BINARY(name) DEFINE(half, name, (half x, half y), name((float)x, (float)y))
#define WITH(name, T) DEFINE(half, name, (half x, T other), name((float)x, other))
#define TWO_RESULTS(name)                          \
    OVERLOAD half name(half x, half *second)       \
    {                                              \
        float wide, first = name((float)x, &wide); \
        *second = wide;                            \
        return first;                              \
    }

/* clang-format off */
UNARY(acos)  UNARY(acosh) UNARY(acospi) UNARY(asin)   UNARY(asinh)  UNARY(asinpi)
UNARY(atan)  UNARY(atanh) UNARY(atanpi) UNARY(cbrt)   UNARY(cos)    UNARY(cosh)
UNARY(cospi) UNARY(erf)   UNARY(erfc)   UNARY(exp)    UNARY(exp2)   UNARY(exp10)
UNARY(expm1) UNARY(log)   UNARY(log2)   UNARY(log10)  UNARY(log1p)  UNARY(logb)
UNARY(round) UNARY(rsqrt) UNARY(sin)    UNARY(sinh)   UNARY(sinpi)  UNARY(tan)
UNARY(tanh)  UNARY(tanpi) UNARY(lgamma) UNARY(tgamma)
BINARY(atan2) BINARY(atan2pi) BINARY(fmod) BINARY(hypot) BINARY(pow) BINARY(powr) BINARY(remainder)
WITH(ldexp, int) WITH(pown, int) WITH(rootn, int) WITH(frexp, int *) WITH(lgamma_r, int *)
TWO_RESULTS(modf) TWO_RESULTS(sincos)

DEFINE(int, ilogb, (half x), ilogb((float)x))
DEFINE(half, nan, (ushort code), as_half((ushort)(0x7e00 | (code & 0x1ff))))
DEFINE(half, remquo, (half x, half y, int *low_bits), remquo((float)x, (float)y, low_bits))
DEFINE(half, mad, (half x, half y, half z), mad((float)x, (float)y, (float)z))

/* The product is exact in a float. The sum is cut to one, with the last bit set if any was lost, and
 * then rounds to the right half. */
OVERLOAD half fma(half x, half y, half z)
{
    float product = (float)x * y, sum = product + z, of_z = sum - product;
    float lost = (product - (sum - of_z)) + (z - of_z);
    int bits = as_int(sum), is_too_far = as_uint(bits ^ as_int(lost)) >> 31;
    return fabs(lost) > 0 ? as_float((bits - is_too_far) | 1) : sum;
}

OVERLOAD half fract(half x, half *whole)
/* clang-format on */
{
    float wide, fraction = fract((float)x, &wide);
    *whole = wide;
    return min(fraction, 0x1.ffcp-1f);
}

PURE_PRIMITIVE float __heddle_sqrt(uint, float);
PURE_PRIMITIVE float __heddle_rsqrt(uint, float);

DEFINE(float, half_sqrt, (float x), __heddle_sqrt(IR_QUICK, x))
DEFINE(float, half_rsqrt, (float x), __heddle_rsqrt(IR_QUICK, x))
DEFINE(float, native_sqrt, (float x), __heddle_sqrt(IR_QUICK, x))
DEFINE(float, native_rsqrt, (float x), __heddle_rsqrt(IR_QUICK, x))

/* The other full-precision functions are short enough to serve as the faster forms too. */
#define HALF_FORM(name) DEFINE(float, half_##name, (float x), name(x))
#define BOTH_FORMS(name) \
    HALF_FORM(name)      \
    DEFINE(float, native_##name, (float x), name(x))

static float recip(float x)
{
    return 1 / x;
}

HALF_FORM(sin)
HALF_FORM(cos)
HALF_FORM(tan)
BOTH_FORMS(exp)
BOTH_FORMS(exp2)
BOTH_FORMS(exp10)
BOTH_FORMS(log)
BOTH_FORMS(log2)
BOTH_FORMS(log10)
BOTH_FORMS(recip)
DEFINE(float, half_divide, (float x, float y), x / y)
DEFINE(float, native_divide, (float x, float y), x / y)
DEFINE(float, half_powr, (float x, float y), powr(x, y))
DEFINE(float, native_powr, (float x, float y), exp2(log2(x) * y))
