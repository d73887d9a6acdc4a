/* Division and conversion of `long long`, which clang makes 128 bits wide. The front end calls
 * these in place of LLVM's instructions. */
#include "kernels/builtins/library.h"

typedef unsigned long long uwide;
typedef long long wide;

/* One digit, of 32 bits, of a division by a divisor whose top bit is set. The estimate from the
 * divisor's upper half is at most 2 too large. */
static ulong next_digit(ulong *rest, uint digit, ulong divisor)
{
    ulong guess = min(*rest / (divisor >> 32), (ulong)UINT_MAX);
    wide left = (wide)((uwide)*rest << 32 | digit) - (wide)((uwide)guess * divisor);
    for (int i = 0; i < 2; i++) {
        guess -= left < 0;
        left += left < 0 ? divisor : 0;
    }
    *rest = left;
    return guess;
}

/* The quotient must fit in 64 bits. */
static ulong short_quotient(uwide dividend, ulong divisor)
{
    uint shift = clz(divisor) & 63;
    dividend <<= shift;
    ulong rest = dividend >> 64;
    ulong high = next_digit(&rest, dividend >> 32, divisor << shift);
    return high << 32 | next_digit(&rest, dividend, divisor << shift);
}

uwide __wide_udiv(uwide a, uwide b)
{
    ulong a_high = a >> 64, b_high = b >> 64, b_low = b;
    if (RARELY(b_high)) {
        /* From the divisor's top 64 bits, the quotient is right or 1 too large. */
        uint shift = clz(b_high);
        ulong guess = short_quotient(a >> 1, b << shift >> 64) >> (63 - shift);
        guess -= guess != 0;
        return guess + (a - guess * b >= b);
    }
    if (RARELY(a_high))
        return (uwide)(a_high / b_low) << 64 | short_quotient((uwide)(a_high % b_low) << 64 | (ulong)a, b_low);
    return (ulong)a / b_low;
}

static uwide magnitude(wide x)
{
    return x < 0 ? -(uwide)x : (uwide)x;
}

wide __wide_sdiv(wide a, wide b)
{
    uwide quotient = __wide_udiv(magnitude(a), magnitude(b));
    return (a < 0) != (b < 0) ? -quotient : quotient;
}

uwide __wide_urem(uwide a, uwide b)
{
    return a - __wide_udiv(a, b) * b;
}

wide __wide_srem(wide a, wide b)
{
    return a - __wide_sdiv(a, b) * b;
}

/* The top 64 bits, with the last set if any below them is, round as the whole does. */
#define TO_FLOAT(T)                                                         \
    T __wide_u_to_##T(uwide x)                                       \
    {                                                                       \
        int shift = 64 - clz((ulong)(x >> 64));                             \
        ulong top = x >> shift;                                             \
        return ldexp((T)(top | ((uwide)top << shift != x)), shift);         \
    }                                                                       \
    T __wide_s_to_##T(wide x)                                        \
    {                                                                       \
        T size = __wide_u_to_##T(magnitude(x));                      \
        return x < 0 ? -size : size;                                        \
    }
TO_FLOAT(float)
TO_FLOAT(double)

wide __wide_from_double(double x)
{
    double size = fabs(x), high = trunc(size * 0x1p-64);
    uwide whole = (uwide)(ulong)high << 64 | (ulong)(size - high * 0x1p64);
    return x < 0 ? -whole : whole;
}
