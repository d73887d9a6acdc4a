/* A unit's interface: the signature of each kernel, and the variables that the kernels share. */
#include "compiler/front/calls/calls.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"
#include "compiler/front/common/variables.h"

#include <stdlib.h>

/* Clang spells float4 out in a base type, as float __attribute__((ext_vector_type(4))). */
static const char *with_short_vectors(struct arena *arena, const char *type)
{
    const char *opening = " __attribute__((ext_vector_type(";
    const char *found = strstr(type, opening);
    if (!found)
        return type;
    char *rest;
    unsigned long components = strtoul(found + strlen(opening), &rest, 10);
    return arena_format(arena, "%.*s%lu%s", (int)(found - type), type, components,
                        rest + strspn(rest, ")"));
}

/* From SPIR-V, images, samplers, pipes and queues come as pointers too. */
static enum ir_parameter_kind kind_of_pointer(const struct ir_parameter *parameter)
{
    if (strcmp(parameter->base_type_name, "queue_t") == 0)
        return IR_PARAMETER_SCALAR;
    if (strstr(parameter->qualifiers, "pipe"))
        return IR_PARAMETER_BUFFER;
    if (strcmp(parameter->base_type_name, "sampler_t") == 0)
        return IR_PARAMETER_SAMPLER;
    if (*parameter->access && strcmp(parameter->access, "none") != 0)
        return IR_PARAMETER_IMAGE;
    return parameter->space == IR_LOCAL ? IR_PARAMETER_LOCAL : IR_PARAMETER_BUFFER;
}

static uint64_t pointers_in(struct front *front, LLVMTypeRef type, uint64_t offset)
{
    uint64_t words = 0;
    if (is_kind(type, LLVMPointerTypeKind))
        return ir_word_bit(offset / sizeof(void *));
    for (unsigned i = 0; is_kind(type, LLVMStructTypeKind) && i < LLVMCountStructElementTypes(type);
         i++)
        words |= pointers_in(front, element_type(type, i),
                             offset + LLVMOffsetOfElement(front->layout, type, i));
    for (uint64_t i = 0;
         is_kind(type, LLVMArrayTypeKind) && i < LLVMGetArrayLength2(type) && i <= IR_LAST_WORD;
         i++)
        words |= pointers_in(front, element_type(type, 0),
                             offset + i * LLVMABISizeOfType(front->layout, element_type(type, 0)));
    return words;
}

static void classify_parameter(struct front *front, LLVMValueRef kernel, unsigned index,
                               struct ir_parameter *parameter)
{
    LLVMTypeRef type = by_value_type(kernel, index) ?: LLVMTypeOf(LLVMGetParam(kernel, index));
    parameter->size = LLVMABISizeOfType(front->layout, type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        parameter->space = LLVMGetPointerAddressSpace(type);
        parameter->kind = kind_of_pointer(parameter);
        break;
    case LLVMTargetExtTypeKind:
        if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Sampler") == 0) {
            parameter->kind = IR_PARAMETER_SAMPLER;
        } else if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Image") == 0) {
            parameter->kind = IR_PARAMETER_IMAGE;
            parameter->space = IR_GLOBAL;
        } else if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Pipe") == 0) {
            parameter->kind = IR_PARAMETER_BUFFER;
            parameter->space = IR_GLOBAL;
        } else {
            parameter->kind = IR_PARAMETER_SCALAR;
        }
        break;
    case LLVMVectorTypeKind:
    case LLVMArrayTypeKind:
    case LLVMStructTypeKind:
        parameter->kind = IR_PARAMETER_BYTES;
        parameter->pointers = pointers_in(front, type, 0);
        break;
    default:
        parameter->kind = parameter->size > 8 ? IR_PARAMETER_BYTES : IR_PARAMETER_SCALAR;
    }
}

static const char *parameter_text(struct front *front, LLVMValueRef kernel, unsigned index,
                                  const char *list)
{
    return node_text(front, node_operand(function_metadata(front, kernel, list), index));
}

/* An optimised module has dropped the names of values, but its debug information has not. */
static const char *debug_name(struct front *front, LLVMValueRef kernel, unsigned index)
{
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)); at;
         at = LLVMGetNextInstruction(at))
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(at); record;
             record = LLVMGetNextDbgRecord(record)) {
            if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordLabel &&
                LLVMDbgVariableRecordGetValue(record, 0) == LLVMGetParam(kernel, index))
                return recorded_name(front, record);
        }
    return "";
}

static struct ir_parameter describe_parameter(struct front *front, LLVMValueRef kernel,
                                              unsigned index)
{
    struct ir_parameter parameter = {
        .name = parameter_text(front, kernel, index, "kernel_arg_name"),
        .type_name = parameter_text(front, kernel, index, "kernel_arg_type"),
        .base_type_name = with_short_vectors(
            front->job->arena, parameter_text(front, kernel, index, "kernel_arg_base_type")),
        .qualifiers = parameter_text(front, kernel, index, "kernel_arg_type_qual"),
        .access = parameter_text(front, kernel, index, "kernel_arg_access_qual"),
    };
    if (!*parameter.name)
        parameter.name = debug_name(front, kernel, index);
    classify_parameter(front, kernel, index, &parameter);
    return parameter;
}

static uint32_t node_number(LLVMValueRef node, unsigned index, uint32_t otherwise)
{
    LLVMValueRef number = node_operand(node, index);
    return number && LLVMIsAConstantInt(number) ? LLVMConstIntGetZExtValue(number) : otherwise;
}

static void add_kernel_attribute(struct front *front, struct ir_signature *signature,
                                 const char *name, const char *arguments)
{
    const char *others = signature->attributes;
    signature->attributes =
        arena_format(front->job->arena, "%s%s%s(%s)", others, *others ? " " : "", name, arguments);
}

static void read_sizes(struct front *front, LLVMValueRef kernel, struct ir_signature *signature,
                       const char *name, uint32_t sizes[3])
{
    LLVMValueRef node = function_metadata(front, kernel, name);
    if (!node)
        return;
    for (unsigned i = 0; i < 3; i++)
        sizes[i] = node_number(node, i, 1);
    add_kernel_attribute(front, signature, name,
                         arena_format(front->scratch, "%u,%u,%u", sizes[0], sizes[1], sizes[2]));
}

static const char *hinted_type(struct front *front, LLVMValueRef hint)
{
    LLVMTypeRef type = LLVMTypeOf(node_operand(hint, 0));
    const char *components = "";
    if (is_kind(type, LLVMVectorTypeKind)) {
        components = arena_format(front->scratch, "%u", LLVMGetVectorSize(type));
        type = LLVMGetElementType(type);
    }
    static const char *const integers[] = {"char", "short", "int", "long"};
    static const char *const floats[] = {"", "half", "float", "double"};
    unsigned rank = __builtin_ctzll(LLVMABISizeOfType(front->layout, type) | 8);
    bool integer = is_kind(type, LLVMIntegerTypeKind);
    return arena_format(front->scratch, "%s%s%s", integer && !node_number(hint, 1, 1) ? "u" : "",
                        integer ? integers[rank] : floats[rank], components);
}

static void read_attributes(struct front *front, LLVMValueRef kernel,
                            struct ir_signature *signature)
{
    read_sizes(front, kernel, signature, "reqd_work_group_size", signature->required_size);
    read_sizes(front, kernel, signature, "work_group_size_hint", (uint32_t[3]){0});
    LLVMValueRef hint = function_metadata(front, kernel, "vec_type_hint");
    if (hint)
        add_kernel_attribute(front, signature, "vec_type_hint", hinted_type(front, hint));

    const char *name = "intel_reqd_sub_group_size";
    uint32_t width = node_number(function_metadata(front, kernel, name), 0, 0);
    if (!width)
        return;
    if (width < 8 || width > IR_MAX_WIDTH || __builtin_popcount(width) != 1)
        fail(front, BUILD_FAILED, "the kernel '%s' requires sub-groups of %u, not 8, 16, 32 or 64",
             signature->name, width);
    signature->required_width = width;
    add_kernel_attribute(front, signature, name, arena_format(front->scratch, "%u", width));
}

static bool needs_uniform_groups(LLVMValueRef kernel)
{
    const char *name = "uniform-work-group-size";
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, name, strlen(name));
    unsigned length;
    return attribute && starts_with(LLVMGetStringAttributeValue(attribute, &length), "true");
}

/* No other kernel may have a generic pointer for a parameter. */
static enum ir_role role_of(LLVMValueRef kernel)
{
    if (starts_with(name_of(kernel), "_GLOBAL__") && !LLVMCountParams(kernel))
        return IR_CONSTRUCTOR;
    LLVMValueRef first = LLVMGetFirstParam(kernel);
    return first && is_kind(LLVMTypeOf(first), LLVMPointerTypeKind) &&
                   space_of(first) == IR_GENERIC && strstr(name_of(kernel), "_block_invoke")
               ? IR_BLOCK
               : IR_FOR_HOST;
}

void describe_kernel(struct call_graph *graph, struct function *kernel,
                     struct ir_signature *signature)
{
    struct front *front = graph->library.front;
    const char *symbol = arena_string(front->job->arena, name_of(kernel->value));
    const char *name = readable_name(front->job->arena, symbol);
    *signature = (struct ir_signature){
        .name = name,
        .symbol = name == symbol ? "" : symbol,
        .role = role_of(kernel->value),
        .attributes = "",
        .local_bytes = local_bytes_of(graph, kernel),
        .private_bytes = kernel->private_bytes,
        .needs_uniform_groups = needs_uniform_groups(kernel->value),
        .sees_sub_groups = kernel->traits & (SEES_SUB_GROUPS | CROSSES_LANES),
    };
    signature->sees_groups = kernel->traits & (SEES_GROUPS | SYNCHRONIZES) ||
                             signature->sees_sub_groups || signature->local_bytes;
    read_attributes(front, kernel->value, signature);
    for (unsigned i = 0; i < LLVMCountParams(kernel->value); i++) {
        struct ir_parameter parameter = describe_parameter(front, kernel->value, i);
        signature->sees_groups |= parameter.kind == IR_PARAMETER_LOCAL;
        LIST_PUSH(front->job->arena, signature->parameters, parameter);
    }
}

struct ir_interface *describe_unit(struct front *front, struct bytes unit, word_list *unusual)
{
    struct call_graph *graph = load_kernels(front, unit, NULL);
    struct ir_interface *interface = ARENA_NEW(front->job->arena, struct ir_interface, 1);
    for (enum ir_role role = IR_FOR_HOST; role <= IR_CONSTRUCTOR; role++)
        LIST_EACH (kernel, graph->kernels) {
            if (role_of((*kernel)->value) != role)
                continue;
            struct ir_signature signature;
            describe_kernel(graph, *kernel, &signature);
            LIST_PUSH(front->job->arena, interface->kernels, signature);
            if ((*kernel)->traits & UNUSUAL)
                LIST_PUSH(front->job->arena, *unusual, ir_symbol_of(&signature));
        }
    struct variable_table table = {.front = front, .variables = &interface->variables};
    EACH_GLOBAL (variable, front->module)
        if (space_of(variable) != IR_LOCAL && !LLVMIsDeclaration(variable) &&
            !starts_with(name_of(variable), "__heddle_"))
            variable_index(&table, variable);
    read_initial_values(&table);
    return interface;
}
