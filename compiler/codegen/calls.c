/* Functions and their calls. A function runs for the lanes of its call, and never stops. Arguments
 * and results pass through one part of the register file, and are read from it at once. */
#include "compiler/codegen/emitter.h"

static LLVMValueRef exchange_vector(struct emitter *e, uint64_t index)
{
    return advance_by(e, e->registers,
                      (int64_t)(e->plan->exchange_offset + index * exchange_stride(e->plan)));
}

static LLVMValueRef exchange_scalar(struct emitter *e, uint64_t index, unsigned scalar)
{
    return advance_by(e, exchange_vector(e, index), 8L * (e->width + scalar));
}

LLVMValueRef function_of(struct emitter *e, uint64_t index)
{
    const char *name = arena_format(e->arena, "function%u", (unsigned)index);
    LLVMValueRef function = LLVMGetNamedFunction(e->module, name);
    if (function)
        return function;
    LLVMTypeRef *types = TYPES(e->pointer, e->pointer, e->i32, e->i64);
    function = LLVMAddFunction(
        e->module, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), types, 4, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    return function;
}

void emit_call(struct emitter *e, const struct ir_op *call)
{
    /* A function's first ops are the arguments that it uses. */
    IR_EACH_OP (argument, e->plan->functions.items[call->immediate].entry) {
        if (argument->code != IR_ARGUMENT)
            continue;
        const struct ir_op *given = call->operands[argument->immediate];
        const struct value_plan *value = &e->plan->values[argument->id];
        LLVMValueRef scalars[MAX_SCALARS];
        get_scalars(e, given, &value->shape, scalars);
        for (unsigned i = 0; i < scalar_count(e->plan, &value->shape); i++)
            store(e, scalars[i], exchange_scalar(e, argument->immediate, i), AREA_REGISTERS);
        if (keeps_vector(value))
            store(e, vector_of(e, given), exchange_vector(e, argument->immediate), AREA_REGISTERS);
    }
    LLVMValueRef function = function_of(e, call->immediate);
    LLVMValueRef arguments[] = {e->frame, e->registers, to_width(e, e->sub_group, e->i32, false),
                                running_lanes(e)};
    LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(function), function, arguments, 4, "");
    if (e->plan->variant.interruptible)
        emit_interrupt_check(e, call);
}

void emit_handed_value(struct emitter *e, const struct ir_op *op)
{
    const struct value_plan *value = &e->plan->values[op->id];
    for (unsigned i = 0; i < scalar_count(e->plan, &value->shape); i++)
        e->held[op->id].scalars[i] =
            load(e, scalar_type(e, op, i), exchange_scalar(e, op->immediate, i), AREA_REGISTERS);
    publish_scalars(e, op);
    if (keeps_vector(value))
        define_vector(e, op,
                      load(e, type_of(e, op->type, e->width), exchange_vector(e, op->immediate),
                           AREA_REGISTERS));
}

void emit_result(struct emitter *e, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++)
        store(e, vector_of(e, op->operands[i]), exchange_vector(e, i), AREA_REGISTERS);
}
