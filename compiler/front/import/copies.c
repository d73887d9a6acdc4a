/* memcpy, memmove and memset, as loads and stores of equal elements: in a row when they are few,
 * else in a loop. */
#include "compiler/front/import/importer.h"

enum { MOST_UNROLLED = 64, USUAL_ELEMENT = 4 };

struct copy {
    struct access to, from;
    struct ir_op *filler; /* of a memset, which has no `from` */
    enum ir_type type;
};

/* The size of the scalars that a type is made of, or 0 if they differ. */
static uint64_t scalar_size(struct front *front, LLVMTypeRef type)
{
    if (is_kind(type, LLVMArrayTypeKind) || is_kind(type, LLVMVectorTypeKind))
        return scalar_size(front, LLVMGetElementType(type));
    if (!is_kind(type, LLVMStructTypeKind))
        return LLVMABISizeOfType(front->layout, type);
    uint64_t size = 0;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
        uint64_t own = scalar_size(front, LLVMStructGetTypeAtIndex(type, i));
        if (i && own != size)
            return 0;
        size = own;
    }
    return size;
}

/* A private variable can be interleaved by lane only if all its accesses have one size. */
static uint64_t preferred_size(struct front *front, LLVMValueRef call)
{
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef variable = LLVMIsAAllocaInst(base_of(LLVMGetOperand(call, i)));
        uint64_t size = variable ? scalar_size(front, LLVMGetAllocatedType(variable)) : 0;
        if (size && size <= sizeof(uint64_t))
            return size;
    }
    return USUAL_ELEMENT;
}

static struct access argument_access(struct importer *importer, LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef alignment =
        LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
    return (struct access){scalar_operand(importer, call, index),
                           alignment ? LLVMGetEnumAttributeValue(alignment) : 1,
                           importer->origin | IR_COPY | (is_volatile ? IR_VOLATILE : 0)};
}

/* All is read before any is written, so the two may overlap. */
static void copy_elements(struct importer *importer, struct copy copy, unsigned count)
{
    struct ir_op *parts[MOST_UNROLLED];
    for (unsigned i = 0; copy.filler && i < count; i++)
        parts[i] = copy.filler;
    if (!copy.filler)
        load_parts(importer, copy.from, copy.type, count, parts);
    store_parts(importer, copy.to, count, parts);
}

static struct access element_at(struct importer *importer, struct access access,
                                struct ir_op *index, enum ir_type type)
{
    access.pointer =
        IR_EMIT(&importer->builder, IR_OFFSET, IR_PTR, ir_bytes(type), access.pointer, index);
    access.alignment = ir_bytes(type);
    return access;
}

static void copy_in_a_loop(struct importer *importer, struct copy copy, struct ir_op *count,
                           bool may_overlap)
{
    struct ir_builder *builder = &importer->builder;
    struct ir_block *body = ir_new_block(importer->module), *end = ir_new_block(importer->module);
    if (count->code == IR_CONSTANT)
        ir_jump(builder, body);
    else
        ir_branch(builder, compare_to(importer, IR_GREATER, count, 0), body, end);

    builder->block = body;
    struct ir_op *done = IR_EMIT(builder, IR_PHI, IR_I64, 0, constant(importer, IR_I64, 0), NULL);
    struct ir_op *next = done->operands[1] = with_constant(importer, IR_ADD, done, 1);
    struct ir_op *index = done;
    if (may_overlap)
        index = choose(importer, compare(importer, IR_LESS, copy.to.pointer, copy.from.pointer),
                       done, binary(importer, IR_SUB, count, next));
    copy.to = element_at(importer, copy.to, index, copy.type);
    if (!copy.filler)
        copy.from = element_at(importer, copy.from, index, copy.type);
    copy_elements(importer, copy, 1);
    ir_branch(builder, compare(importer, IR_LESS, next, count), body, end);
    builder->block = end;
}

static struct ir_op *repeat_byte(struct importer *importer, struct ir_op *byte, enum ir_type type)
{
    const uint64_t ones = 0x0101010101010101;
    if (byte->code == IR_CONSTANT)
        return constant(importer, type, byte->immediate * ones);
    return with_constant(importer, IR_MUL, resize(importer, byte, type, false), ones);
}

static void copy_bytes(struct importer *importer, LLVMValueRef call, struct copy copy,
                       struct ir_op *size)
{
    /* The checkers follow a pointer through memory only if it moves in one piece. */
    uint64_t preferred =
        importer->variant->faithful ? sizeof(uint64_t) : preferred_size(importer->front, call);
    uint64_t limits = preferred | copy.to.alignment | copy.from.alignment |
                      (size->code == IR_CONSTANT ? size->immediate : 1);
    uint64_t element = limits & -limits;
    copy.type = integer_type(8 * element);
    if (LLVMIsAMemSetInst(call))
        copy.filler = repeat_byte(importer, scalar_operand(importer, call, 1), copy.type);

    bool may_overlap = LLVMIsAMemMoveInst(call);
    if (size->code != IR_CONSTANT)
        copy_in_a_loop(importer, copy, size, may_overlap);
    else if (size->immediate / element > MOST_UNROLLED)
        copy_in_a_loop(importer, copy, constant(importer, IR_I64, size->immediate / element),
                       may_overlap);
    else
        copy_elements(importer, copy, size->immediate / element);
}

/* Members and padding are copied apart, and only the padding is flagged as a copy of bytes. SPIR-V
 * has one type for a union and a struct of its shape, and SYCL's 3-vectors have four members. */
static void copy_members(struct importer *importer, LLVMValueRef call, struct copy whole,
                         const bool *is_member, uint64_t size)
{
    if (is_from_spirv(importer))
        whole.to.flags |= IR_MAY_BE_PADDING;
    for (uint64_t start = 0, end = 0; start < size; start = end) {
        while (end < size && is_member[end] == is_member[start])
            end++;
        struct copy run = {.to = access_at(importer, whole.to, start),
                           .from = access_at(importer, whole.from, start)};
        run.to.flags &= is_member[start] ? ~IR_COPY : ~0;
        copy_bytes(importer, call, run, constant(importer, IR_I64, end - start));
    }
}

void import_copy(struct importer *importer, LLVMValueRef call)
{
    if (LLVMIsAMemSetInst(call) && scalar_operand(importer, call, 1)->code == IR_UNDEFINED &&
        (!importer->variant->faithful || importer->variant->screening))
        return;
    struct ir_op *size = resize(importer, scalar_operand(importer, call, 2), IR_I64, false);
    struct copy copy = {.to = argument_access(importer, call, 0)};
    if (!LLVMIsAMemSetInst(call))
        copy.from = argument_access(importer, call, 1);

    enum ir_space space = space_of(LLVMGetOperand(call, 0));
    const bool *is_member = NULL;
    if (importer->variant->faithful && LLVMIsAMemCpyInst(call) && size->code == IR_CONSTANT &&
        (space == IR_GLOBAL || space == IR_GENERIC))
        is_member = member_bytes(importer->front, call, size->immediate);
    if (is_member)
        copy_members(importer, call, copy, is_member, size->immediate);
    else
        copy_bytes(importer, call, copy, size);
}
