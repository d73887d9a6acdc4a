/* A thread's stack, faults and floating-point mode on arm64. */
#include "compiler/target/target.h"

/* The isb drops what this core may have fetched before another wrote the kernel's code. */
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl call_on_stack\n"
        ".hidden call_on_stack\n"
        ".type call_on_stack, %function\n"
        "call_on_stack:\n"
        "    .cfi_startproc\n"
        "    hint 34\n" /* bti c, for builds that guard their branches */
        "    stp x29, x30, [sp, -16]!\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset x29, -16\n"
        "    .cfi_offset x30, -8\n"
        "    mov x29, sp\n"
        "    .cfi_def_cfa_register x29\n"
        "    mov sp, x2\n"
        "    isb\n"
        "    blr x1\n"
        "    mov sp, x29\n"
        "    ldp x29, x30, [sp], 16\n"
        "    .cfi_def_cfa sp, 0\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size call_on_stack, . - call_on_stack\n"
        ".popsection\n");

/* From the instruction, since an emulator passes on no syndrome. The first row that matches holds.
 */
bool fault_was_write(const ucontext_t *interrupted)
{
    static const struct {
        uint32_t mask, bits;
        bool writes;
    } forms[] = {
        {0x3fa07c00, 0x08a07c00, true},  /* compare and swap */
        {0x3fe0fc00, 0x38a0c000, false}, /* ldapr */
        {0x3f200c00, 0x38200000, true},  /* other atomic updates */
        {0x3c800000, 0x38800000, false}, /* loads that extend the sign */
        {0x3b000000, 0x18000000, false}, /* loads of literals */
        {0x0a400000, 0x08000000, true},  /* stores, of all other forms */
        {0xfe000000, 0xe4000000, true},  /* SVE's stores, as in the C library's memcpy */
        {0xffffffe0, 0xd50b7420, true},  /* dc zva, as in its memset */
    };
    uintptr_t address = interrupted->uc_mcontext.pc;
    if (address == interrupted->uc_mcontext.fault_address)
        return false;
    uint32_t instruction = *(const uint32_t *)address;
    for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++)
        if ((instruction & forms[i].mask) == forms[i].bits)
            return forms[i].writes;
    return false;
}

/* A yield takes no time at all on most cores. */
void pause_in_spin(void)
{
    __asm__ volatile("isb");
}

/* A write of the control register is slow, and seldom needed. */
void float_mode_enter(struct float_mode *host)
{
    __asm__ volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(host->control), "=r"(host->status));
    if (host->control)
        __asm__ volatile("msr fpcr, xzr" ::: "memory");
}

void float_mode_leave(const struct float_mode *host)
{
    if (host->control)
        __asm__ volatile("msr fpcr, %0" ::"r"(host->control) : "memory");
    __asm__ volatile("msr fpsr, %0" ::"r"(host->status) : "memory");
}
