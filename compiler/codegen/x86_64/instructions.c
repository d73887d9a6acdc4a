/* Instructions of x86-64 that LLVM would not choose by itself. */
#include "compiler/codegen/emitter.h"

const char *sleef_suffix(unsigned vector_bits)
{
    return vector_bits == 512 ? "avx512f" : vector_bits == 256 ? "avx2" : "sse2";
}

/* One instruction picks 16 words from 32. */
LLVMValueRef native_permute(struct emitter *e, LLVMValueRef words, LLVMValueRef lanes)
{
    if (e->width == 8 && e->target->vector_bits >= 256)
        return call_intrinsic(e, "llvm.x86.avx2.permd", NULL, 0, VALUES(words, lanes), 2);
    if (e->target->vector_bits < 512)
        return NULL;
    LLVMValueRef parts[IR_MAX_WIDTH / 16];
    for (unsigned part = 0; part < e->width / 16; part++) {
        LLVMValueRef picks = slice(e, lanes, 16 * part, 16);
        for (unsigned first = 0; first < e->width; first += 32) {
            LLVMValueRef low = slice(e, words, first, 16);
            LLVMValueRef high = slice(e, words, (first + 16) % e->width, 16);
            LLVMValueRef picked = call_intrinsic(e, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                                                 VALUES(low, picks, high), 3);
            parts[part] =
                first ? choose(e, compare_with(e, LLVMIntUGE, picks, first), picked, parts[part])
                      : picked;
        }
    }
    return concatenate(e, parts, e->width / 16);
}

/* It has 14 bits with AVX-512, and otherwise 12. */
LLVMValueRef estimate_rsqrt(struct emitter *e, LLVMValueRef x, bool exact)
{
    unsigned length = e->target->vector_bits >= 512 && e->width >= 16 ? 16 : 8;
    if (e->target->vector_bits < 256 || (exact && length < 16))
        return NULL;
    LLVMValueRef parts[IR_MAX_WIDTH / 8];
    LLVMValueRef all = integer(LLVMIntTypeInContext(e->context, 16), UINT16_MAX);
    for (unsigned i = 0; i < e->width / length; i++) {
        LLVMValueRef part = slice(e, x, length * i, length);
        parts[i] = length == 16 ? call_intrinsic(e, "llvm.x86.avx512.rsqrt14.ps.512", NULL, 0,
                                                 VALUES(part, part, all), 3)
                                : call_intrinsic(e, "llvm.x86.avx.rsqrt.ps.256", NULL, 0, &part, 1);
    }
    return concatenate(e, parts, e->width / length);
}
