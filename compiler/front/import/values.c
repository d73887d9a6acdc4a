/* Values as lists of parts: their types, constants, and moving bits from one grouping to another.
 */
#include "compiler/front/import/importer.h"

enum { MOST_PARTS = 1 << 16 };

typedef LIST(struct part_type) part_types;

void unsupported(struct importer *importer, const char *what)
{
    refuse(importer, arena_format(importer->front->scratch, "%s is not supported", what));
}

void refuse(struct importer *importer, const char *problem)
{
    if (importer->dead_code)
        longjmp(*importer->dead_code, 1);
    const struct ir_location *location = importer->builder.location;
    if (location)
        add_to_log(importer->front, arena_format(importer->front->scratch, "%s:%u: ",
                                                 location->line->file, location->line->number));
    fail(importer->front, BUILD_FAILED, "%s", problem);
}

static struct part_type scalar_part_type(struct importer *importer, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return (struct part_type){IR_I16, 16, true};
    case LLVMFloatTypeKind:
        return (struct part_type){IR_F32, 32, false};
    case LLVMDoubleTypeKind:
        return (struct part_type){IR_F64, 64, false};
    case LLVMPointerTypeKind:
        return (struct part_type){IR_PTR, 64, false};
    case LLVMTargetExtTypeKind:
        if (strcmp(LLVMGetTargetExtTypeName(type), "spirv.Sampler") == 0)
            return (struct part_type){IR_I32, 32, false};
        return (struct part_type){IR_PTR, 64, false};
    default:
        unsupported(importer, "a floating-point type other than half, float and double");
    }
}

static unsigned count_elements(LLVMTypeRef type)
{
    return is_kind(type, LLVMStructTypeKind)   ? LLVMCountStructElementTypes(type)
           : is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type)
                                               : LLVMGetArrayLength2(type);
}

static bool has_elements(LLVMTypeRef type)
{
    return is_aggregate(type) || is_kind(type, LLVMVectorTypeKind);
}

static void add_part_types(struct importer *importer, part_types *types, LLVMTypeRef type)
{
    struct arena *arena = importer->front->scratch;
    if (types->count > MOST_PARTS)
        unsupported(importer, "a value of over 65,536 elements");
    if (has_elements(type)) {
        for (unsigned i = 0; i < count_elements(type); i++)
            add_part_types(importer, types, element_type(type, i));
    } else if (is_kind(type, LLVMIntegerTypeKind)) {
        unsigned bits = LLVMGetIntTypeWidth(type);
        enum ir_type word = integer_type(bits);
        for (; bits > 64; bits -= 64)
            LIST_PUSH(arena, *types, {word, 64, false});
        LIST_PUSH(arena, *types, {word, bits, false});
    } else if (!is_kind(type, LLVMVoidTypeKind)) {
        LIST_PUSH(arena, *types, scalar_part_type(importer, type));
    }
}

static const part_types *part_types_of(struct importer *importer, LLVMTypeRef type)
{
    part_types *types = map_get(&importer->part_types, type);
    if (!types) {
        types = ARENA_NEW(importer->front->scratch, part_types, 1);
        add_part_types(importer, types, type);
        map_set(importer->front->scratch, &importer->part_types, type, types);
    }
    return types;
}

unsigned count_parts(struct importer *importer, LLVMTypeRef type)
{
    return part_types_of(importer, type)->count;
}

struct value new_value(struct importer *importer, LLVMTypeRef type)
{
    const part_types *types = part_types_of(importer, type);
    return (struct value){types->count, types->items,
                          ARENA_NEW(importer->front->scratch, struct ir_op *, types->count)};
}

void define(struct importer *importer, LLVMValueRef source, struct value value)
{
    struct arena *arena = importer->front->scratch;
    map_set(arena, &importer->values, source, arena_copy(arena, &value, sizeof(value)));
    /* A cast makes no op, and may be true only in the branch that it stands in. */
    if (is_kind(LLVMTypeOf(source), LLVMPointerTypeKind) && space_of(source) != IR_GENERIC &&
        value.parts[0]->id >= importer->first_new_op)
        map_set(arena, &importer->declared_spaces, value.parts[0], source);
}

struct ir_op *constant(struct importer *importer, enum ir_type type, uint64_t bits)
{
    struct map_key key = {type, ir_wrap(type, bits)};
    struct ir_op *op = map_find(&importer->constants, key);
    if (!op) {
        op = ir_constant(importer->module, type, bits);
        map_insert(importer->front->scratch, &importer->constants, key, op);
    }
    return op;
}

struct ir_op *unused_part(struct importer *importer, enum ir_type type)
{
    struct map_key key = {IR_VOID, type};
    struct ir_op *op = map_find(&importer->constants, key);
    if (!op) {
        op = ir_undefined(importer->module, type);
        map_insert(importer->front->scratch, &importer->constants, key, op);
    }
    return op;
}

static struct ir_op *variable_address(struct importer *importer, uint32_t index)
{
    struct ir_builder entry = ir_at_start(importer->module, importer->module->blocks.items[0]);
    return ir_emit(&entry, IR_VARIABLE, IR_PTR, index, 0, NULL);
}

struct ir_op *new_variable(struct importer *importer, struct ir_variable variable)
{
    LIST_PUSH(importer->module->arena, importer->module->variables, variable);
    return variable_address(importer, importer->module->variables.count - 1);
}

/* The first block stays open until the end, for what must serve everywhere. */
static struct value import_constant_expression(struct importer *importer, LLVMValueRef source)
{
    struct ir_builder outer = importer->builder;
    importer->builder = ir_at_end(importer->module, importer->module->blocks.items[0]);
    struct value value = import_operation(importer, source, LLVMGetConstOpcode(source));
    importer->builder = outer;
    return value;
}

static struct value import_constant(struct importer *importer, LLVMValueRef source)
{
    if (LLVMIsAConstantExpr(source))
        return import_constant_expression(importer, source);
    LLVMTypeRef type = LLVMTypeOf(source);
    struct value value = new_value(importer, type);
    if (LLVMIsAGlobalVariable(source) && LLVMIsDeclaration(source))
        refuse(importer, arena_format(importer->front->scratch, "the variable '%s' is not defined",
                                      name_of(source)));
    if (LLVMIsAAllocaInst(source) && !LLVMIsAConstantInt(LLVMGetOperand(source, 0)))
        unsupported(importer, "a variable whose size is not constant");
    if (LLVMIsAGlobalVariable(source) || LLVMIsAAllocaInst(source)) {
        value.parts[0] = variable_address(importer, variable_index(&importer->variables, source));
    } else if (LLVMIsUndef(source) || LLVMIsNull(source) || LLVMIsAFunction(source)) {
        /* A block holds the address of its function, but clang calls that by name. */
        for (unsigned i = 0; i < value.count; i++)
            value.parts[i] = LLVMIsUndef(source) ? unused_part(importer, value.types[i].type)
                                                 : constant(importer, value.types[i].type, 0);
    } else if (has_elements(type)) {
        for (unsigned i = 0, done = 0; i < count_elements(type); i++) {
            struct value element = value_of(importer, LLVMGetAggregateElement(source, i));
            memcpy(value.parts + done, element.parts, element.count * sizeof(*value.parts));
            done += element.count;
        }
    } else if (LLVMIsAConstantInt(source) || LLVMIsAConstantFP(source)) {
        for (unsigned i = 0; i < value.count; i++)
            value.parts[i] =
                constant(importer, value.types[i].type, constant_word(importer->front, source, i));
    } else {
        unsupported(importer, "the address of a label");
    }
    return value;
}

struct value value_of(struct importer *importer, LLVMValueRef source)
{
    const struct value *known = map_get(&importer->values, source);
    if (known)
        return *known;
    struct value value = import_constant(importer, source);
    define(importer, source, value);
    return value;
}

struct ir_op *resize(struct importer *importer, struct ir_op *op, enum ir_type type, bool is_signed)
{
    if (op->type == type)
        return op;
    if (op->code == IR_CONSTANT)
        return constant(importer, type,
                        is_signed ? (uint64_t)ir_sign_extend(op->type, op->immediate)
                                  : op->immediate);
    return unary(importer, op->type > type ? IR_NARROW : is_signed ? IR_SEXT : IR_ZEXT, type, op);
}

static struct ir_op *reinterpret(struct importer *importer, struct ir_op *op, enum ir_type type)
{
    if (op->type == type)
        return op;
    if (op->code == IR_CONSTANT)
        return constant(importer, type, op->immediate);
    if (op->code == IR_BITCAST && op->operands[0]->type == type)
        return op->operands[0];
    return unary(importer, IR_BITCAST, type, op);
}

/* The bits of a part that starts `distance` bits above the start of an integer of `type`. */
static struct ir_op *shift_into(struct importer *importer, struct ir_op *part, int64_t distance,
                                enum ir_type type)
{
    part = reinterpret(importer, part, integer_type(ir_bits(part->type)));
    if (distance < 0)
        part = with_constant(importer, IR_LSHR, part, -distance);
    part = resize(importer, part, type, false);
    return distance > 0 ? with_constant(importer, IR_SHL, part, distance) : part;
}

static struct ir_op *gather_bits(struct importer *importer, struct value from, int64_t start,
                                 struct part_type to)
{
    enum ir_type type = integer_type(ir_bits(to.type));
    struct ir_op *result = NULL;
    bool unused = false;
    int64_t distance = -start;
    for (unsigned i = 0; i < from.count; distance += from.types[i++].bits) {
        if (distance >= to.bits || distance + from.types[i].bits <= 0)
            continue;
        if (from.parts[i] == unused_part(importer, from.parts[i]->type)) {
            unused = true;
            continue;
        }
        struct ir_op *piece = shift_into(importer, from.parts[i], distance, type);
        result = result ? binary(importer, IR_OR, result, piece) : piece;
    }
    if (!result)
        return unused ? unused_part(importer, to.type) : constant(importer, to.type, 0);
    return reinterpret(importer, trim(importer, result, to.bits), to.type);
}

struct value regroup(struct importer *importer, struct value from, int64_t start, LLVMTypeRef type)
{
    struct value value = new_value(importer, type);
    for (unsigned i = 0; i < value.count; start += value.types[i++].bits)
        value.parts[i] = gather_bits(importer, from, start, value.types[i]);
    return value;
}
