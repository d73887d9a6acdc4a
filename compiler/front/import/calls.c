/* Calls of primitives, and of the functions that were not inlined. */
#include "compiler/front/common/mangling.h"
#include "compiler/front/import/importer.h"
#include "compiler/front/optimize/optimize.h"

enum { VENDOR_BARRIER_BYTES = 1024 };

/* A variable of no size carries the name for reports. */
static uint64_t unwritten_immediate(struct importer *importer, LLVMValueRef function)
{
    struct ir_op *variable = map_get(&importer->unwritten, function);
    if (!variable) {
        const char *name =
            arena_string(importer->module->arena, strrchr(name_of(function), '.') + 1);
        variable = new_variable(importer, (struct ir_variable){.name = name, .alignment = 1});
        map_set(importer->front->scratch, &importer->unwritten, function, variable);
    }
    return variable->immediate + 1;
}

static struct value import_op(struct importer *importer, LLVMValueRef call, enum ir_opcode code)
{
    struct value value = new_value(importer, LLVMTypeOf(call));
    unsigned count = LLVMGetNumArgOperands(call);
    if (count == 0)
        unsupported(importer, "a primitive without an immediate");
    struct ir_op *given = scalar_operand(importer, call, 0);
    struct wanted_op op = {code, IR_VOID, count - 1,
                           ARENA_NEW(importer->front->scratch, struct ir_op *, count)};
    for (unsigned i = 1; i < count; i++)
        op.operands[i - 1] = scalar_operand(importer, call, i);
    if (code == IR_ATOMIC && count > 2)
        op.type = op.operands[1]->type;

    uint64_t immediate = given->immediate;
    if (starts_with(callee_name(call), UNWRITTEN_PREFIX))
        immediate = unwritten_immediate(importer, callee_of(call));
    /* The user cannot mend the flags in a kernel that the language has made for itself. */
    if (code == IR_BARRIER && importer->variant->faithful && is_only_of_language(importer, call))
        immediate |= ALL_FENCES;
    for (unsigned i = 0; i < (value.count ?: 1); i++) {
        op.type = value.count ? value.types[i].type : op.type;
        struct ir_op *made = given->code == IR_CONSTANT
                                 ? emit_wanted(importer, op, immediate)
                                 : emit_with_any_immediate(importer, call, op, given);
        if (value.count)
            value.parts[i] = made;
    }
    return value;
}

/* Its last argument is whether it holds, which LLVM may have shown. */
static struct value import_guard(struct importer *importer, LLVMValueRef call)
{
    uint64_t immediate = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    LLVMValueRef holds = LLVMGetOperand(call, 4);
    if (immediate || !LLVMIsAConstantInt(holds) || LLVMIsNull(holds))
        IR_EMIT(&importer->builder, IR_GUARD, IR_VOID, immediate, scalar_operand(importer, call, 1),
                scalar_operand(importer, call, 2), scalar_operand(importer, call, 3));
    return (struct value){0};
}

static struct ir_op *own_variable(struct importer *importer, struct ir_op **address,
                                  const char *name, enum ir_space space, uint64_t size)
{
    if (!*address)
        *address = new_variable(
            importer, (struct ir_variable){.name = name, .space = space, .alignment = 16});
    struct ir_variable *variable = &importer->module->variables.items[(*address)->immediate];
    variable->size = size > variable->size ? size : variable->size;
    return *address;
}

static struct ir_op *scratch_memory(struct importer *importer)
{
    const uint32_t *size = importer->variant->local_size;
    uint64_t items = size[0] ? size[0] * size[1] * size[2] : IR_MAX_GROUP;
    return own_variable(importer, &importer->scratch, "__heddle_scratch", IR_LOCAL, 8 * items + 64);
}

static struct access print_slot(struct importer *importer, uint64_t *used, uint64_t size)
{
    uint64_t offset = *used;
    *used += round_up(size, 8);
    struct ir_op *arguments =
        own_variable(importer, &importer->print_arguments, "__heddle_print", IR_PRIVATE, *used);
    return (struct access){offset_by(importer, arguments, offset), 8, 0};
}

static void store_print_header(struct importer *importer, uint64_t *used, uint32_t size,
                               uint32_t count)
{
    struct ir_op *fields[] = {constant(importer, IR_I32, size), constant(importer, IR_I32, count)};
    store_parts(importer, print_slot(importer, used, sizeof(struct ir_print_argument)), 2, fields);
}

/* All calls share one private variable for their arguments. */
static struct ir_op *import_printf(struct importer *importer, LLVMValueRef call)
{
    uint64_t used = 0;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, i));
        struct value argument = operand_of(importer, call, i);
        if (is_aggregate(type) || argument.types[0].type == IR_I1)
            unsupported(importer, "an argument of this type to printf");
        unsigned size = ir_bytes(argument.types[0].type);
        store_print_header(importer, &used, size, argument.count);
        store_parts(importer, print_slot(importer, &used, size * argument.count), argument.count,
                    argument.parts);
    }
    store_print_header(importer, &used, 0, 0);
    return IR_EMIT(&importer->builder, IR_PRINT, IR_I32, 0, scalar_operand(importer, call, 0),
                   importer->print_arguments);
}

static struct ir_op *cast_to_space(struct importer *importer, LLVMValueRef call,
                                   enum ir_space space)
{
    struct ir_op *pointer = scalar_operand(importer, call, 0);
    struct ir_op *actual = unary(importer, IR_SPACE_OF, IR_I32, pointer);
    return choose(importer, compare_to(importer, IR_EQUAL, actual, space), pointer,
                  constant(importer, IR_PTR, 0));
}

/* A sampler is its bits, which SPIR-V's translator holds in a pointer. */
static struct ir_op *same_handle(struct importer *importer, LLVMValueRef call)
{
    struct ir_op *handle = scalar_operand(importer, call, 0);
    enum ir_type type = new_value(importer, LLVMTypeOf(call)).types[0].type;
    if (type == handle->type)
        return handle;
    return type == IR_PTR
               ? unary(importer, IR_BITCAST, IR_PTR, resize(importer, handle, IR_I64, false))
               : resize(importer, unary(importer, IR_BITCAST, IR_I64, handle), type, false);
}

static struct primitive called_primitive(struct importer *importer, LLVMValueRef function)
{
    struct arena *arena = importer->front->scratch;
    const struct primitive *known = map_get(&importer->primitives, function);
    if (known)
        return *known;
    struct primitive found = primitive_of(importer->front, function);
    map_set(arena, &importer->primitives, function, arena_copy(arena, &found, sizeof(found)));
    return found;
}

static struct value call_function(struct importer *importer, LLVMValueRef call, uint64_t number)
{
    LIST(struct ir_op *) parts = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        struct value argument = operand_of(importer, call, i);
        for (unsigned part = 0; part < argument.count; part++)
            LIST_PUSH(importer->front->scratch, parts, argument.parts[part]);
    }
    ir_emit(&importer->builder, IR_CALL, IR_VOID, number, parts.count, parts.items);
    struct value value = new_value(importer, LLVMTypeOf(call));
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] = ir_emit(&importer->builder, IR_RETURNED, value.types[i].type, i, 0, NULL);
    return value;
}

struct value import_call(struct importer *importer, LLVMValueRef call)
{
    LLVMValueRef function = callee_of(call);
    if (!function)
        unsupported(importer, LLVMIsAInlineAsm(LLVMGetCalledValue(call))
                                  ? "an asm statement that is not empty"
                                  : "a call through a pointer");
    if (LLVMGetIntrinsicID(function))
        return import_intrinsic(importer, call);
    uintptr_t number = (uintptr_t)map_get(&importer->function_numbers, function);
    if (number)
        return call_function(importer, call, number - 1);
    struct primitive primitive = called_primitive(importer, function);
    struct ir_op *result = NULL;
    switch (primitive.kind) {
    case PRIMITIVE_NONE:
    case PRIMITIVE_COPY_BYTES:
        refuse(importer, arena_format(importer->front->scratch, "the function '%s' is not defined",
                                      base_name(importer->front->scratch, name_of(function))));
    case PRIMITIVE_DIVISOR:
        return operand_of(importer, call, 0);
    case PRIMITIVE_OP:
        if (primitive.code == IR_GUARD)
            return import_guard(importer, call);
        return import_op(importer, call, primitive.code);
    case PRIMITIVE_KEEP:
        return (struct value){0};
    case PRIMITIVE_PRINTF:
        result = import_printf(importer, call);
        break;
    case PRIMITIVE_TO_GLOBAL:
        result = cast_to_space(importer, call, IR_GLOBAL);
        break;
    case PRIMITIVE_TO_LOCAL:
        result = cast_to_space(importer, call, IR_LOCAL);
        break;
    case PRIMITIVE_TO_PRIVATE:
        result = cast_to_space(importer, call, IR_PRIVATE);
        break;
    case PRIMITIVE_IMAGE_VIEW:
    case PRIMITIVE_MAKE_SAMPLER:
    case PRIMITIVE_SAMPLER_BITS:
    case PRIMITIVE_RETYPE:
        result = same_handle(importer, call);
        break;
    case PRIMITIVE_SCRATCH:
        result = scratch_memory(importer);
        break;
    case PRIMITIVE_VENDOR_BARRIERS:
        result = own_variable(importer, &importer->vendor_barriers, "__heddle_vendor_barriers",
                              IR_LOCAL, VENDOR_BARRIER_BYTES);
        break;
    }
    return scalar_value(importer, call, result);
}
