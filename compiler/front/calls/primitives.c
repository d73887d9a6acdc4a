/* Recognises primitives by name, and states their effects and their known values for LLVM. */
#include "compiler/front/calls/primitives.h"

#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"
#include "kernels/builtins/image_view.h"

#include <limits.h>

#define OP_PREFIX "__heddle_"

/* Values of the attribute `memory`, which has a read and a write bit for each kind. */
enum { NO_MEMORY = 0, INACCESSIBLE_MEMORY = 3 << 2 };

static const char *const names[] = {
    [PRIMITIVE_PRINTF] = "printf",
    [PRIMITIVE_TO_GLOBAL] = "__to_global",
    [PRIMITIVE_TO_LOCAL] = "__to_local",
    [PRIMITIVE_TO_PRIVATE] = "__to_private",
    [PRIMITIVE_IMAGE_VIEW] = "__heddle_image_view",
    [PRIMITIVE_MAKE_SAMPLER] = "__translate_sampler_initializer",
    [PRIMITIVE_SAMPLER_BITS] = "__heddle_sampler_bits",
    [PRIMITIVE_RETYPE] = RETYPE_NAME,
    [PRIMITIVE_SCRATCH] = "__heddle_scratch",
    [PRIMITIVE_VENDOR_BARRIERS] = "__heddle_vendor_barriers",
    [PRIMITIVE_COPY_BYTES] = "__heddle_copy_bytes",
    [PRIMITIVE_DIVISOR] = DIVISOR_NAME,
    [PRIMITIVE_KEEP] = "__heddle_keep",
};

struct primitive primitive_of(struct front *front, LLVMValueRef function)
{
    if (!LLVMIsDeclaration(function))
        return (struct primitive){0};
    const char *name = base_name(front->scratch, name_of(function));
    for (unsigned kind = 0; kind < COUNT_OF(names); kind++)
        if (names[kind] && strcmp(name, names[kind]) == 0)
            return (struct primitive){.kind = kind};
    if (starts_with(name, OP_PREFIX))
        for (unsigned code = 0; code < ir_opcode_count; code++)
            if (strcmp(name + strlen(OP_PREFIX), ir_op_infos[code].text) == 0 &&
                ir_op_infos[code].effect != EFFECT_CONTROL && code != IR_PHI)
                return (struct primitive){PRIMITIVE_OP, code};
    return (struct primitive){0};
}

LLVMValueRef build_primitive(struct front *front, const char *name, LLVMTypeRef result,
                             LLVMValueRef argument)
{
    LLVMTypeRef parameter = LLVMTypeOf(argument);
    LLVMTypeRef type = LLVMFunctionType(result, &parameter, 1, false);
    /* Each type needs a declaration of its own. What follows the base name is never read. */
    const char *symbol =
        arena_format(front->scratch, "_Z%zu%s.%p", strlen(name), name, (void *)type);
    return build_call(front, declare_function(front, symbol, type), &argument, 1);
}

LLVMValueRef build_keep(struct front *front, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(front->context), NULL, 0, true);
    return build_call(front, declare_function(front, names[PRIMITIVE_KEEP], type), &variable,
                      variable != NULL);
}

static enum ir_effect effect_of(struct primitive primitive)
{
    if (primitive.kind == PRIMITIVE_PRINTF || primitive.kind == PRIMITIVE_KEEP ||
        primitive.kind == PRIMITIVE_COPY_BYTES)
        return EFFECT_WRITE;
    if (primitive.kind != PRIMITIVE_OP)
        return EFFECT_NONE;
    /* Like cross-lane ops, these stay where they are, and leave the program's memory alone. */
    if (primitive.code == IR_NEVER || primitive.code == IR_NOTE)
        return EFFECT_LANES;
    return ir_op_infos[primitive.code].effect;
}

static void forget_effects(LLVMValueRef function)
{
    static const char *const effects[] = {"memory", "convergent", "willreturn", "nosync"};
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        remove_attribute_everywhere(function, LLVMAttributeFunctionIndex, effects[i]);
}

/* A lane may give a shuffle or a broadcast a value that it never wrote. */
static void allow_undefined_arguments(LLVMValueRef function)
{
    for (unsigned index = 1; index <= LLVMCountParams(function); index++)
        remove_attribute_everywhere(function, index, "noundef");
}

void describe_effects(LLVMValueRef function, struct primitive primitive)
{
    const LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    enum ir_effect effect = effect_of(primitive);
    forget_effects(function);
    allow_undefined_arguments(function);
    add_attribute(function, whole, "nounwind", 0);
    if (effect == EFFECT_NONE) {
        add_attribute(function, whole, "memory", NO_MEMORY);
        add_attribute(function, whole, "willreturn", 0);
        add_attribute(function, whole, "speculatable", 0);
    } else if (primitive.kind == PRIMITIVE_OP) {
        add_attribute(function, whole, "convergent", 0);
    }
    /* Nothing that follows from a bad access may reach back past its guard. */
    if (primitive.kind == PRIMITIVE_OP && primitive.code == IR_GUARD)
        add_attribute(function, whole, "memory", INACCESSIBLE_MEMORY);
    if (effect == EFFECT_LANES) {
        add_attribute(function, whole, "memory", INACCESSIBLE_MEMORY);
        add_attribute(function, whole, "willreturn", 0);
    }
    /* No store can change an image's view, so loads from it may leave any loop. */
    if (primitive.kind == PRIMITIVE_IMAGE_VIEW) {
        add_attribute(function, LLVMAttributeReturnIndex, "noalias", 0);
        add_attribute(function, LLVMAttributeReturnIndex, "align", _Alignof(struct image_view));
        add_attribute(function, LLVMAttributeReturnIndex, "dereferenceable",
                      sizeof(struct image_view));
    }
}

struct range {
    uint64_t least, most;
};

static struct range range_of(enum ir_opcode code, unsigned dimension, const struct variant *variant)
{
    uint64_t size = variant->local_size[dimension] ?: variant->one_row && dimension > 0;
    uint64_t most_items = variant->large ? INT64_MAX : VARIANT_LARGE;
    uint64_t width = variant->width;
    switch (code) {
    case IR_LOCAL_ID:
        return (struct range){0, (size ?: IR_MAX_GROUP) - 1};
    case IR_LOCAL_SIZE:
        return (struct range){size ?: 1, size ?: IR_MAX_GROUP};
    case IR_ENQUEUED_SIZE: /* in a variant for remainder groups, it is not the local size */
        return (struct range){1, IR_MAX_GROUP};
    case IR_GLOBAL_ID:
        return (struct range){0, variant->large ? UINT64_MAX : most_items};
    case IR_GLOBAL_OFFSET:
        return (struct range){0, !variant->has_offset ? 0
                                 : variant->large     ? UINT64_MAX
                                                      : most_items};
    case IR_GROUP_ID:
        return (struct range){0, most_items / (size ?: 1)};
    case IR_GROUP_COUNT:
        return (struct range){1, most_items / (size ?: 1) + 1};
    case IR_GLOBAL_SIZE:
        return (struct range){1, most_items + 1};
    case IR_WIDTH:
        return (struct range){width ?: 1, width ?: IR_MAX_WIDTH};
    case IR_LANE:
        return (struct range){0, (width ?: IR_MAX_WIDTH) - 1};
    case IR_SUB_GROUP_ID:
        return (struct range){0, IR_MAX_GROUP - 1};
    default:
        return (struct range){0, UINT64_MAX};
    }
}

static void bound_result(struct front *front, LLVMValueRef call, enum ir_opcode code,
                         const struct variant *variant)
{
    LLVMValueRef dimension = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
    if (!dimension || LLVMConstIntGetZExtValue(dimension) > 2)
        return;
    struct range range = range_of(code, LLVMConstIntGetZExtValue(dimension), variant);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (range.least == range.most) {
        replace_instruction(call, LLVMConstInt(type, range.least, false));
    } else if (range.most != UINT64_MAX) {
        uint64_t end = range.most + 1;
        LLVMAddCallSiteAttribute(
            call, LLVMAttributeReturnIndex,
            LLVMCreateConstantRangeAttribute(front->context, attribute_kind("range"),
                                             LLVMGetIntTypeWidth(type), &range.least, &end));
    }
}

static LLVMValueRef argument_of(struct front *front, LLVMValueRef call, enum primitive_kind kind)
{
    LLVMValueRef callee = callee_of(call);
    return callee && primitive_of(front, callee).kind == kind ? LLVMGetOperand(call, 0) : NULL;
}

/* The image or sampler that a call is given. */
static LLVMValueRef subject_of(struct front *front, LLVMValueRef call)
{
    LLVMValueRef subject = LLVMGetOperand(call, 0);
    return argument_of(front, subject, PRIMITIVE_RETYPE) ?: subject;
}

static const struct known_argument *known_of(LLVMValueRef value, const struct variant *variant)
{
    if (!LLVMIsAArgument(value) || !is_kernel(LLVMGetParamParent(value)))
        return NULL;
    LIST_EACH (known, variant->arguments)
        if (LLVMGetParam(LLVMGetParamParent(value), known->parameter) == value)
            return known;
    return NULL;
}

/* With a known sampler, all but one way to sample an image folds away. */
static void fold_sampler(struct front *front, LLVMValueRef call, const struct variant *variant)
{
    LLVMValueRef sampler = subject_of(front, call);
    LLVMValueRef bits = argument_of(front, sampler, PRIMITIVE_MAKE_SAMPLER);
    const struct known_argument *known = known_of(sampler, variant);
    if (known)
        replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), known->sampler, false));
    else if (bits)
        replace_instruction(call, bits);
}

/* The library's build has left each field's address as the view's plus a number of bytes. */
static void fold_field(LLVMValueRef view, size_t offset, unsigned value)
{
    EACH_USE (use, view) {
        LLVMValueRef field = LLVMIsAGetElementPtrInst(LLVMGetUser(use));
        LLVMValueRef bytes = field ? LLVMIsAConstantInt(LLVMGetOperand(field, 1)) : NULL;
        if (!bytes || LLVMConstIntGetZExtValue(bytes) != offset)
            continue;
        EACH_USE (read, field) {
            LLVMValueRef load = LLVMIsALoadInst(LLVMGetUser(read));
            if (load)
                replace_instruction(load, LLVMConstInt(LLVMTypeOf(load), value, false));
        }
    }
}

/* With a known format, so do all but one way to hold a pixel. */
static void fold_format(struct front *front, LLVMValueRef view, const struct variant *variant)
{
    const struct known_argument *known = known_of(subject_of(front, view), variant);
    if (!known)
        return;
    fold_field(view, offsetof(struct image_view, pixel_size), known->pixel_size);
    fold_field(view, offsetof(struct image_view, channel_order), known->channel_order);
    fold_field(view, offsetof(struct image_view, channel_type), known->channel_type);
}

static void make_copy(struct front *front, LLVMValueRef call)
{
    unsigned size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    build_before(front, call);
    LLVMValueRef copy = LLVMBuildMemCpy(front->builder, LLVMGetOperand(call, 0), size,
                                        LLVMGetOperand(call, 1), size, LLVMGetOperand(call, 2));
    mark(front, copy, OF_BUILT_IN);
    replace_instruction(call, copy);
}

/* The lowest byte of an immediate as the library has put it together, or -1. */
static int first_field(LLVMValueRef value)
{
    if (LLVMIsAConstantInt(value))
        return IR_ATOMIC_WHAT(LLVMConstIntGetZExtValue(value));
    LLVMOpcode code = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;
    if (code == LLVMShl)
        return first_field(LLVMGetOperand(value, 1)) >= CHAR_BIT ? 0 : -1;
    if (code != LLVMOr && code != LLVMSelect)
        return -1;
    int left = first_field(LLVMGetOperand(value, code == LLVMSelect)),
        right = first_field(LLVMGetOperand(value, 1 + (code == LLVMSelect)));
    return code == LLVMOr || left == right ? left | right : -1;
}

static void remember_what(struct front *front, LLVMValueRef atomic)
{
    LLVMValueRef immediate = LLVMGetOperand(atomic, 0);
    int what = LLVMIsAConstantInt(immediate) ? -1 : first_field(immediate);
    if (what >= 0)
        LLVMAddCallSiteAttribute(atomic, LLVMAttributeFunctionIndex,
                                 LLVMCreateStringAttribute(front->context, ATOMIC_WHAT,
                                                           strlen(ATOMIC_WHAT),
                                                           &(char){(char)('a' + what)}, 1));
}

static bool is_wanted_note(LLVMValueRef call, const struct variant *variant)
{
    enum ir_note note = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    if (note == IR_NOTE_LINE || note == IR_NOTE_BRANCH)
        return true;
    return variant->faithful && !(note == IR_NOTE_SAME && LLVMIsConstant(LLVMGetOperand(call, 3)));
}

void specialize(struct front *front, const struct variant *variant)
{
    EACH_FUNCTION (function, front->module) {
        struct primitive primitive = primitive_of(front, function);
        EACH_USE (use, function) {
            LLVMValueRef call = LLVMGetUser(use);
            if (primitive.kind == PRIMITIVE_SAMPLER_BITS)
                fold_sampler(front, call, variant);
            else if (primitive.kind == PRIMITIVE_IMAGE_VIEW)
                fold_format(front, call, variant);
            else if (primitive.kind == PRIMITIVE_COPY_BYTES)
                make_copy(front, call);
            else if (primitive.kind == PRIMITIVE_OP && primitive.code == IR_ATOMIC)
                remember_what(front, call);
            else if (primitive.kind == PRIMITIVE_OP && primitive.code != IR_NOTE)
                bound_result(front, call, primitive.code, variant);
            else if (primitive.kind == PRIMITIVE_OP && !is_wanted_note(call, variant))
                LLVMInstructionEraseFromParent(call);
        }
    }
}
