/* Instructions of arm64 that LLVM would not choose by itself. */
#include "compiler/codegen/emitter.h"

const char *sleef_suffix(unsigned vector_bits)
{
    (void)vector_bits;
    return "advsimd";
}

static LLVMValueRef bytes_of(struct emitter *e, LLVMValueRef words, unsigned first)
{
    return LLVMBuildBitCast(e->builder, slice(e, words, first, 4), LLVMVectorType(e->i8, 16), "");
}

/* One instruction picks 16 bytes from 32, and keeps those whose index lies outside. */
LLVMValueRef native_permute(struct emitter *e, LLVMValueRef words, LLVMValueRef lanes)
{
    if (e->width > 32)
        return NULL;
    LLVMValueRef indices = binary_with(e, LLVMMul, lanes, 0x04040404), parts[8];
    indices = binary_with(e, LLVMAdd, indices, 0x03020100);
    for (unsigned part = 0; part < e->width / 4; part++) {
        LLVMValueRef picks = bytes_of(e, indices, 4 * part), picked = picks;
        for (unsigned first = 0; first < e->width; first += 8)
            picked = call_intrinsic(e, "llvm.aarch64.neon.tbx2", TYPES(LLVMTypeOf(picks)), 1,
                                    VALUES(picked, bytes_of(e, words, first),
                                           bytes_of(e, words, first + 4),
                                           binary_with(e, LLVMSub, picks, 4UL * first)),
                                    4);
        parts[part] = LLVMBuildBitCast(e->builder, picked, LLVMVectorType(e->i32, 4), "");
    }
    return concatenate(e, parts, e->width / 4);
}

/* NEON's has 8 bits, too few for one step to refine. */
LLVMValueRef estimate_rsqrt(struct emitter *e, LLVMValueRef x, bool exact)
{
    (void)e, (void)x, (void)exact;
    return NULL;
}
