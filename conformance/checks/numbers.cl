// --check=numbers. Only the operation that first makes a bad number is at fault.
#include "prelude.h"

KERNEL(not_finite) {
    float zero = in[0], nan = zero / zero; // bad number: a NaN from finite values: 0 / 0
    float huge = exp(100.0f + ME); // bad number: an infinity from finite values: 100
    float4 roots = sqrt((float4)(1, 2, in[1] - 2, 4)); // bad number: finite values: -1
    float small = 1e300 * in[1]; // bad number
    out[ME] = isnan(nan + 1) + isinf(huge * 2) + isnan(dot(roots, roots)) + isinf(small);
}

KERNEL(finite) {
    float x = in[ME];
    out[ME] = fmin(INFINITY, x) + sin(1e30f * x) + hypot(1e30f, x) / 1e30f + tanh(1000 * x);
}

KERNEL(overflows) {
    int most = INT_MAX - in[1];
    out[ME] = most + 1 + (uint)most * 4 + (char)(in[127] + 1) + (in[1] << 31) / 2 * 0;
    out[ME] = most + in[2]; // bad number: 2147483646 + 2 does not fit a signed integer of 32 bits
    out[ME] = LONG_MAX * in[2]; // bad number: of 64 bits
    out[ME] = (-most - 2) / -in[1]; // bad number: -2147483648 / -1
}

KERNEL(divisions) {
    out[ME] = 7 / (ME + 1);
    out[ME] = 7u % in[ME]; // bad number: a division by zero: 7 % 0
    out[ME] = ((int2)(5) / (int2)(1, in[0])).y; // bad number: 5 / 0
}

KERNEL(conversions) {
    float x = in[255] + 0.75f;
    out[ME] = (uchar)x + convert_uchar_sat(2 * x) + (uint)(-0.5f * in[1]) + convert_char(in[300]);
    out[ME] = (int)(x * 1e9f); // bad number: a conversion out of range
    out[ME] = convert_uchar_rte(x); // bad number: 255.75 does not fit an unsigned integer of 8 bits
}

KERNEL(wide_factors) {
    out[ME] = mul24(-in[1] << 23, 3) + mad24((uint)in[1] << 23, 3u, 1u << 30);
    out[ME] = mul24(in[1] << 23, 3); // bad number: a factor of more than 24 bits: 8388608 * 3
}
