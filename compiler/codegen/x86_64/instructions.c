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

/* A 14-bit estimate and one Newton step. The step makes a NaN of 0 and infinity, whose estimates
 * are exact. */
static LLVMValueRef refine_rsqrt(struct emitter *e, LLVMValueRef x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef all = integer(LLVMIntTypeInContext(e->context, 16), UINT16_MAX);
    LLVMValueRef y =
        call_intrinsic(e, "llvm.x86.avx512.rsqrt14.ps.512", NULL, 0, VALUES(x, x, all), 3);
    LLVMValueRef root = LLVMBuildFNeg(e->builder, binary(e, LLVMFMul, x, y), "");
    LLVMValueRef error = INTRINSIC(e, "llvm.fma", root, y, real(type, 1));
    LLVMValueRef half = binary(e, LLVMFMul, y, real(type, 0.5));
    LLVMValueRef better = INTRINSIC(e, "llvm.fma", half, error, y);
    return choose(e, LLVMBuildFCmp(e->builder, LLVMRealORD, error, error, ""), better, y);
}

LLVMValueRef native_rsqrt(struct emitter *e, LLVMValueRef x)
{
    if (e->target->vector_bits < 512 || LLVMTypeOf(x) != type_of(e, IR_F32, e->width) ||
        e->width < 16)
        return NULL;
    LLVMValueRef parts[IR_MAX_WIDTH / 16];
    for (unsigned part = 0; part < e->width / 16; part++)
        parts[part] = refine_rsqrt(e, slice(e, x, 16 * part, 16));
    return concatenate(e, parts, e->width / 16);
}
