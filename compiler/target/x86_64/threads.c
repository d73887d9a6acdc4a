/* A thread's stack, faults and floating-point mode on x86-64. */
#include "compiler/target/target.h"

#include <fpu_control.h>
#include <immintrin.h>

__asm__(".pushsection .text\n"
        ".globl call_on_stack\n"
        ".hidden call_on_stack\n"
        ".type call_on_stack, @function\n"
        "call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size call_on_stack, . - call_on_stack\n"
        ".popsection\n");

bool fault_was_write(const ucontext_t *interrupted)
{
    enum { WRITE_BIT = 2 };
    return interrupted->uc_mcontext.gregs[REG_ERR] & WRITE_BIT;
}

void pause_in_spin(void)
{
    _mm_pause();
}

/* The C library takes its rounding from the x87 unit, whose state is slow to save and seldom set.
 */
void float_mode_enter(struct float_mode *host)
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

void float_mode_leave(const struct float_mode *host)
{
    if (host->has_environment)
        fesetenv(&host->environment);
    _mm_setcsr(host->vector_unit);
}
