/* The part of a thread's floating-point mode that C has no functions for. */
#pragma once

#include <stdint.h>

#ifdef __x86_64__
#include <xmmintrin.h>

static inline uint64_t float_controls(void)
{
    return _mm_getcsr() & ~_MM_EXCEPT_MASK;
}

static inline void flush_denormals(void)
{
    enum { FLUSH_OPERANDS = 0x40 };
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | FLUSH_OPERANDS);
}
#else
#include <fpu_control.h>

static inline uint64_t float_controls(void)
{
    fpu_control_t controls;
    _FPU_GETCW(controls);
    return controls;
}

static inline void flush_denormals(void)
{
    enum { FLUSH = 1 << 24 };
    fpu_control_t controls = float_controls() | FLUSH;
    _FPU_SETCW(controls);
}
#endif
