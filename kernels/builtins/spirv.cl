/* The instructions of SPIR-V that its translator leaves under their own names.
 *
 * SPIR-V's integers have no sign. The translator gives operands as signed, and names the result's
 * type either way. */
#include "kernels/builtins/library.h"

/* A packed product has the format of its factors last, and there is only one. */
#define DOT_PRODUCT(name, A, B, Sum, R)                                                          \
    DEFINE(R, __spirv_##name##KHR_R##R, (char4 a, char4 b), dot(AS(A, a), AS(B, b)))             \
    DEFINE(R, __spirv_##name##KHR_R##R, (int a, int b, int format), (void)format,                \
           dot(AS(A, a), AS(B, b)))                                                              \
    DEFINE(R, __spirv_##name##AccSatKHR_R##R, (char4 a, char4 b, int sum),                       \
           dot_acc_sat(AS(A, a), AS(B, b), (Sum)sum))                                            \
    DEFINE(R, __spirv_##name##AccSatKHR_R##R, (int a, int b, int sum, int format), (void)format, \
           dot_acc_sat(AS(A, a), AS(B, b), (Sum)sum))

#define DOT_PRODUCTS(R)                        \
    DOT_PRODUCT(SDot, char4, char4, int, R)    \
    DOT_PRODUCT(UDot, uchar4, uchar4, uint, R) \
    DOT_PRODUCT(SUDot, char4, uchar4, int, R)
DOT_PRODUCTS(int)
DOT_PRODUCTS(uint)

/* cl_intel_devicelib_assert: the end of a failed assert() of C++. The last six are the IDs. */
void __devicelib_assert_fail(const char *condition, const char *file, int line,
                             const char *function, ulong x, ulong y, ulong z, ulong local_x,
                             ulong local_y, ulong local_z)
{
    (void)local_x, (void)local_y, (void)local_z;
    printf("%s:%d: %s: work-item (%lu, %lu, %lu): Assertion `%s' failed.\n",
           (constant char *)(ulong)file, line, (constant char *)(ulong)function, x, y, z,
           (constant char *)(ulong)condition);
    __builtin_trap();
}
