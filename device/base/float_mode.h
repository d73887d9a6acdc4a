/* The plain floating-point mode: to nearest, with denormals and without traps. A thread of the host
 * may be in any other, and ours inherit theirs from it. */
#pragma once

#include <fenv.h>
#include <fpu_control.h>
#include <immintrin.h>
#include <stdbool.h>

struct float_mode {
    unsigned vector_unit;
    bool has_environment;
    fenv_t environment;
};

/* The C library takes its rounding from the x87 unit, whose state is slow to save and seldom set.
 */
static inline void float_mode_enter(struct float_mode *host)
{
    enum { PLAIN_VECTOR_UNIT = 0x1f80 };
    fpu_control_t x87_unit;
    _FPU_GETCW(x87_unit);
    host->vector_unit = _mm_getcsr();
    host->has_environment = x87_unit != _FPU_DEFAULT;
    if (host->has_environment) {
        fegetenv(&host->environment);
        fesetenv(FE_DFL_ENV);
    }
    _mm_setcsr(PLAIN_VECTOR_UNIT);
}

static inline void float_mode_leave(const struct float_mode *host)
{
    if (host->has_environment)
        fesetenv(&host->environment);
    _mm_setcsr(host->vector_unit);
}

/* The rest of the block computes in the plain mode. */
#define IN_PLAIN_FLOAT_MODE                                                 \
    struct float_mode host_mode __attribute__((cleanup(float_mode_leave))); \
    float_mode_enter(&host_mode)
