/* Math that is done a machine vector at a time: SLEEF's functions, and the reciprocal root. */
#include "compiler/codegen/emitter.h"
#include "compiler/llvm/attributes.h"

#include <string.h>

static const struct {
    const char *name, *accuracy;
} functions[] = {
#define MATH(name, sleef, operands, accuracy) {#sleef, #accuracy},
#include "compiler/ir/math.def"
#undef MATH
};

/* Sleef_sinf_u10 and Sleef_sin_u10 for scalars; Sleef_sinf16_u10avx512f for vectors. */
static const char *symbol_of(struct emitter *e, const struct ir_op *op, unsigned lanes)
{
    const char *name = functions[op->immediate].name, *accuracy = functions[op->immediate].accuracy;
    if (!lanes)
        return arena_format(e->arena, "Sleef_%s%s%s%s", name, op->type == IR_F32 ? "f" : "",
                            *accuracy ? "_" : "", accuracy);
    unsigned bits = lanes * ir_bits(op->type);
    return arena_format(e->arena, "Sleef_%s%c%u_%s%s", name, op->type == IR_F32 ? 'f' : 'd', lanes,
                        accuracy,
                        bits == 512   ? "avx512f"
                        : bits == 256 ? "avx2"
                                      : "sse2");
}

static LLVMValueRef call_sleef(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands)
{
    LLVMTypeRef value = LLVMTypeOf(operands[0]);
    LLVMTypeRef type =
        LLVMFunctionType(value, TYPES(value, value, value), op->operand_count, false);
    const char *symbol = symbol_of(e, op, lanes_of(operands[0]));
    LLVMValueRef callee = LLVMGetNamedFunction(e->module, symbol);
    if (!callee) {
        callee = LLVMAddFunction(e->module, symbol, type);
        add_attribute(callee, LLVMAttributeFunctionIndex, "memory", 0);
        add_attribute(callee, LLVMAttributeFunctionIndex, "nounwind", 0);
        add_attribute(callee, LLVMAttributeFunctionIndex, "willreturn", 0);
    }
    return LLVMBuildCall2(e->builder, type, callee, operands, op->operand_count, "");
}

LLVMValueRef emit_math(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands)
{
    if (!lanes_of(operands[0]))
        return call_sleef(e, op, operands);
    unsigned lanes = vector_bits(e->instruction_set) / ir_bits(op->type);
    lanes = lanes < e->width ? lanes : e->width;
    /* What inactive lanes hold could send the whole vector down a slow path. */
    for (unsigned i = 0; i < op->operand_count; i++)
        operands[i] = choose(e, e->mask, operands[i], real(LLVMTypeOf(operands[i]), 1));

    LLVMValueRef results[IR_MAX_WIDTH];
    for (unsigned part = 0; part < e->width / lanes; part++) {
        LLVMValueRef arguments[3] = {0};
        for (unsigned i = 0; i < op->operand_count; i++)
            arguments[i] = slice(e, operands[i], part * lanes, lanes);
        results[part] = call_sleef(e, op, arguments);
    }
    return concatenate(e, results, e->width / lanes);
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

LLVMValueRef emit_rsqrt(struct emitter *e, LLVMValueRef x)
{
    if (e->instruction_set != ISA_AVX512 || LLVMTypeOf(x) != type_of(e, IR_F32, e->width) ||
        e->width < 16)
        return binary(e, LLVMFDiv, real(LLVMTypeOf(x), 1), INTRINSIC(e, "llvm.sqrt", x));
    LLVMValueRef parts[IR_MAX_WIDTH / 16];
    for (unsigned part = 0; part < e->width / 16; part++)
        parts[part] = refine_rsqrt(e, slice(e, x, 16 * part, 16));
    return concatenate(e, parts, e->width / 16);
}
