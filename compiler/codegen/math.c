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
