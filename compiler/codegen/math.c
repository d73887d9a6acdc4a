/* SLEEF's functions, which take a machine vector at a time. */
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

/* Sleef_sinf_u10 and Sleef_sin_u10 for scalars; for vectors, with the lanes and a suffix. */
static const char *symbol_of(struct emitter *e, const struct ir_op *op, unsigned lanes)
{
    const char *name = functions[op->immediate].name, *accuracy = functions[op->immediate].accuracy;
    if (!lanes)
        return arena_format(e->arena, "Sleef_%s%s%s%s", name, op->type == IR_F32 ? "f" : "",
                            *accuracy ? "_" : "", accuracy);
    return arena_format(e->arena, "Sleef_%s%c%u_%s%s", name, op->type == IR_F32 ? 'f' : 'd', lanes,
                        accuracy, sleef_suffix(lanes * ir_bits(op->type)));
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

/* One Newton step on an estimate y of 1 / sqrt(x). The step makes a NaN of 0 and infinity, whose
 * estimates are exact. */
static LLVMValueRef refine_root(struct emitter *e, LLVMValueRef x, LLVMValueRef y, bool inverse)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef root = binary(e, LLVMFMul, x, y), half = binary(e, LLVMFMul, y, real(type, 0.5));
    LLVMValueRef error = INTRINSIC(e, "llvm.fma", LLVMBuildFNeg(e->builder, root, ""),
                                   inverse ? y : root, inverse ? real(type, 1) : x);
    LLVMValueRef better = INTRINSIC(e, "llvm.fma", half, error, inverse ? y : root);
    if (inverse)
        return choose(e, LLVMBuildFCmp(e->builder, LLVMRealOGT, better, real(type, 0), ""), better,
                      y);
    /* Those two are their own roots. A negative number's estimate is a NaN, and so is its root. */
    LLVMValueRef is_edge =
        binary(e, LLVMXor, LLVMBuildFCmp(e->builder, LLVMRealUNO, better, better, ""),
               LLVMBuildFCmp(e->builder, LLVMRealUNO, y, y, ""));
    return choose(e, is_edge, x, better);
}

LLVMValueRef emit_root(struct emitter *e, const struct ir_op *op, LLVMValueRef x)
{
    bool inverse = op->code == IR_RSQRT, quick = op->immediate == IR_QUICK;
    bool gains = inverse || (quick && e->target->has_slow_roots);
    LLVMValueRef estimate = gains && LLVMTypeOf(x) == type_of(e, IR_F32, e->width)
                                ? estimate_rsqrt(e, x, !quick)
                                : NULL;
    if (estimate)
        return refine_root(e, x, estimate, inverse);
    LLVMValueRef root = INTRINSIC(e, "llvm.sqrt", x);
    return inverse ? binary(e, LLVMFDiv, real(LLVMTypeOf(x), 1), root) : root;
}

LLVMValueRef emit_math(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands)
{
    if (!lanes_of(operands[0]))
        return call_sleef(e, op, operands);
    unsigned lanes = e->target->vector_bits / ir_bits(op->type);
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
