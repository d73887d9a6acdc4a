/* Addresses, loads, stores, and LLVM's own atomic instructions. Spaces are filled in afterwards. */
#include "compiler/front/import/importer.h"
#include "compiler/front/optimize/optimize.h"

static struct ir_op *emit_offset(struct importer *importer, struct ir_op *pointer,
                                 struct ir_op *index, uint64_t scale)
{
    return IR_EMIT(&importer->builder, IR_OFFSET, IR_PTR, scale, pointer, index);
}

struct ir_op *offset_by(struct importer *importer, struct ir_op *pointer, uint64_t bytes)
{
    if (bytes && pointer->code == IR_OFFSET && pointer->operands[1]->code == IR_CONSTANT) {
        bytes += pointer->operands[1]->immediate * pointer->immediate;
        pointer = pointer->operands[0];
    }
    return bytes ? emit_offset(importer, pointer, constant(importer, IR_I64, bytes), 1) : pointer;
}

struct value import_address(struct importer *importer, LLVMValueRef source)
{
    if (!is_kind(LLVMTypeOf(source), LLVMPointerTypeKind))
        unsupported(importer, "a vector of pointers");
    struct ir_op *pointer = scalar_operand(importer, source, 0);
    uint64_t bytes = 0;
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(source); i++) {
        struct index_step step = follow_index(importer->front, source, i, &type);
        struct value given = operand_of(importer, source, i);
        struct ir_op *index = resize(
            importer, spread_sign(importer, given.parts[0], given.types[0].bits), IR_I64, true);
        if (index->code == IR_CONSTANT)
            bytes += step.offset + step.stride * index->immediate;
        else
            pointer = emit_offset(importer, pointer, index, step.stride);
    }
    return scalar_value(importer, source, offset_by(importer, pointer, bytes));
}

struct access access_at(struct importer *importer, struct access access, uint64_t offset)
{
    uint64_t both = access.alignment | offset;
    return (struct access){offset_by(importer, access.pointer, offset), both & -both, access.flags};
}

static unsigned at_most_a_vector(unsigned count)
{
    return count < IR_MAX_COMPONENTS ? count : IR_MAX_COMPONENTS;
}

void load_parts(struct importer *importer, struct access access, enum ir_type type, unsigned count,
                struct ir_op **parts)
{
    for (unsigned done = 0; done < count; done += IR_MAX_COMPONENTS) {
        struct access piece = access_at(importer, access, done * ir_bytes(type));
        struct ir_op *load =
            IR_EMIT(&importer->builder, IR_LOAD, type, piece.alignment, piece.pointer);
        load->flags = access.flags;
        load->components = at_most_a_vector(count - done);
        for (unsigned i = 0; i < load->components; i++)
            parts[done + i] =
                load->components == 1 ? load : IR_EMIT(&importer->builder, IR_PART, type, i, load);
    }
}

void store_parts(struct importer *importer, struct access access, unsigned count,
                 struct ir_op *const *parts)
{
    for (unsigned done = 0; done < count; done += IR_MAX_COMPONENTS) {
        struct access piece = access_at(importer, access, done * ir_bytes(parts[0]->type));
        unsigned components = at_most_a_vector(count - done);
        struct ir_op *store =
            ir_emit(&importer->builder, IR_STORE, IR_VOID, piece.alignment, 1 + components, NULL);
        store->flags = access.flags;
        store->operands[0] = piece.pointer;
        memcpy(store->operands + 1, parts + done, components * sizeof(*parts));
    }
}

/* Booleans and integers of odd width move as bytes. */
static LLVMTypeRef type_in_memory(struct importer *importer, LLVMTypeRef type, struct value value)
{
    struct part_type last = value.types[value.count - 1];
    if (last.bits == 8 * ir_bytes(last.type))
        return type;
    return LLVMVectorType(LLVMInt8TypeInContext(importer->front->context),
                          LLVMStoreSizeOfType(importer->front->layout, type));
}

static struct access field_access(struct importer *importer, struct access access, LLVMTypeRef type,
                                  unsigned index)
{
    LLVMTargetDataRef layout = importer->front->layout;
    access.flags |= IR_COPY;
    return access_at(importer, access,
                     is_kind(type, LLVMStructTypeKind)
                         ? LLVMOffsetOfElement(layout, type, index)
                         : index * LLVMABISizeOfType(layout, LLVMGetElementType(type)));
}

struct value load_value(struct importer *importer, struct access access, LLVMTypeRef type)
{
    struct value value = new_value(importer, type);
    if (is_aggregate(type)) {
        for (unsigned i = 0, done = 0; done < value.count; i++) {
            struct value field = load_value(importer, field_access(importer, access, type, i),
                                            element_type(type, i));
            memcpy(value.parts + done, field.parts, field.count * sizeof(*value.parts));
            done += field.count;
        }
        return value;
    }
    LLVMTypeRef stored = type_in_memory(importer, type, value);
    if (stored != type)
        return regroup(importer, load_value(importer, access, stored), 0, type);
    load_parts(importer, access, value.types[0].type, value.count, value.parts);
    return value;
}

static void store_value(struct importer *importer, struct access access, LLVMTypeRef type,
                        struct value value)
{
    if (is_aggregate(type)) {
        for (unsigned i = 0, done = 0; done < value.count; i++) {
            struct value field = {count_parts(importer, element_type(type, i)), value.types + done,
                                  value.parts + done};
            store_value(importer, field_access(importer, access, type, i), element_type(type, i),
                        field);
            done += field.count;
        }
        return;
    }
    LLVMTypeRef stored = type_in_memory(importer, type, value);
    if (stored != type)
        value = regroup(importer, value, 0, stored);
    /* A 3-vector has room for a fourth component. Writing it keeps an array of them contiguous,
     * but the checkers would take it for a value that was never written. */
    if (value.count == 4 && value.parts[3] == unused_part(importer, value.types[3].type)) {
        struct ir_op *padded[] = {value.parts[0], value.parts[1], value.parts[2],
                                  constant(importer, value.types[3].type, 0)};
        store_parts(importer, access, importer->variant->faithful ? 3 : 4, padded);
    } else {
        store_parts(importer, access, value.count, value.parts);
    }
}

static uint64_t atomic_immediate(unsigned what, LLVMAtomicOrdering ordering)
{
    static const enum ir_order orders[] = {
        [LLVMAtomicOrderingAcquire] = IR_ACQUIRE,
        [LLVMAtomicOrderingRelease] = IR_RELEASE,
        [LLVMAtomicOrderingAcquireRelease] = IR_ACQUIRE_RELEASE,
        [LLVMAtomicOrderingSequentiallyConsistent] = IR_SEQUENTIAL,
    };
    return IR_ATOMIC_IMMEDIATE(what, orders[ordering], IR_SCOPE_ALL);
}

static enum ir_combine combine_for(struct importer *importer, LLVMAtomicRMWBinOp operation)
{
    switch (operation) {
    case LLVMAtomicRMWBinOpXchg:
        return IR_ATOMIC_EXCHANGE;
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpFAdd:
    case LLVMAtomicRMWBinOpFSub:
        return IR_COMBINE_ADD;
    case LLVMAtomicRMWBinOpAnd:
        return IR_COMBINE_AND;
    case LLVMAtomicRMWBinOpOr:
        return IR_COMBINE_OR;
    case LLVMAtomicRMWBinOpXor:
        return IR_COMBINE_XOR;
    case LLVMAtomicRMWBinOpMax:
    case LLVMAtomicRMWBinOpFMax:
        return IR_COMBINE_MAX;
    case LLVMAtomicRMWBinOpMin:
    case LLVMAtomicRMWBinOpFMin:
        return IR_COMBINE_MIN;
    case LLVMAtomicRMWBinOpUMax:
        return IR_COMBINE_UMAX;
    case LLVMAtomicRMWBinOpUMin:
        return IR_COMBINE_UMIN;
    default:
        unsupported(importer, "this atomic operation");
    }
}

/* The operands of an atomic op, and of LLVM's instructions but a store, are in the same order. */
static struct ir_op *emit_atomic(struct importer *importer, LLVMValueRef instruction,
                                 enum ir_combine what, LLVMAtomicOrdering ordering)
{
    unsigned count = LLVMGetNumOperands(instruction);
    struct ir_op *operands[3] = {0};
    for (unsigned i = 0; i < count; i++)
        operands[i] = scalar_operand(importer, instruction, what == IR_ATOMIC_STORE ? !i : i);
    LLVMValueRef typed =
        count == 1 ? instruction : LLVMGetOperand(instruction, what != IR_ATOMIC_STORE);
    struct value value = new_value(importer, LLVMTypeOf(typed));
    if (value.count != 1 || value.types[0].half)
        unsupported(importer, "an atomic operation on this type");

    enum ir_type type = value.types[0].type;
    if (LLVMIsAAtomicRMWInst(instruction)) {
        if (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpSub)
            operands[1] = binary(importer, IR_SUB, constant(importer, type, 0), operands[1]);
        if (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFSub)
            operands[1] = unary(importer, IR_FNEG, type, operands[1]);
    }
    return ir_emit(&importer->builder, IR_ATOMIC, type, atomic_immediate(what, ordering), count,
                   operands);
}

static struct value import_compare_exchange(struct importer *importer, LLVMValueRef instruction)
{
    struct value value = new_value(importer, LLVMTypeOf(instruction));
    struct ir_op *old = emit_atomic(importer, instruction, IR_ATOMIC_COMPARE_EXCHANGE,
                                    LLVMGetCmpXchgSuccessOrdering(instruction));
    value.parts[0] = old;
    value.parts[1] = compare(importer, IR_EQUAL, old, old->operands[1]);
    return value;
}

/* Whether it has the form of `*address & mask | field`, by which C++ sets bit-fields. */
static bool replaces_bits(LLVMValueRef value, LLVMValueRef address, unsigned depth)
{
    enum { DEEPEST = 8 };
    LLVMOpcode code =
        LLVMIsAInstruction(value) && depth < DEEPEST ? LLVMGetInstructionOpcode(value) : 0;
    if (code != LLVMAnd && code != LLVMOr)
        return false;
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    if (code == LLVMAnd && !LLVMIsAConstantInt(right))
        return false;
    return (code == LLVMAnd && LLVMIsALoadInst(left) && address_of(left) == address) ||
           replaces_bits(left, address, depth + 1) || replaces_bits(right, address, depth + 1);
}

static struct value import_plain_access(struct importer *importer, LLVMValueRef instruction)
{
    bool is_volatile = LLVMGetVolatile(instruction) &&
                       !LLVMGetMetadata(instruction, metadata_kind(importer->front, KEPT_ACCESS));
    struct access access = {value_of(importer, address_of(instruction)).parts[0],
                            LLVMGetAlignment(instruction),
                            importer->origin | (is_volatile ? IR_VOLATILE : 0)};
    if (LLVMIsALoadInst(instruction))
        return load_value(importer, access, LLVMTypeOf(instruction));
    LLVMValueRef stored = LLVMGetOperand(instruction, 0);
    if (importer->variant->faithful && replaces_bits(stored, address_of(instruction), 0) &&
        is_from_spirv(importer))
        access.flags |= IR_MAY_BE_PADDING;
    store_value(importer, access, LLVMTypeOf(stored), value_of(importer, stored));
    return (struct value){0};
}

struct value import_access(struct importer *importer, LLVMValueRef instruction)
{
    enum { LOCAL_AND_GLOBAL = 3 };
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return import_compare_exchange(importer, instruction);
    LLVMAtomicOrdering ordering = LLVMGetOrdering(instruction);
    if (ordering == LLVMAtomicOrderingNotAtomic)
        return import_plain_access(importer, instruction);
    if (LLVMIsAFenceInst(instruction)) {
        ir_emit(&importer->builder, IR_FENCE, IR_VOID, atomic_immediate(LOCAL_AND_GLOBAL, ordering),
                0, NULL);
        return (struct value){0};
    }
    if (LLVMIsAStoreInst(instruction)) {
        emit_atomic(importer, instruction, IR_ATOMIC_STORE, ordering);
        return (struct value){0};
    }
    enum ir_combine what = LLVMIsALoadInst(instruction)
                               ? IR_ATOMIC_LOAD
                               : combine_for(importer, LLVMGetAtomicRMWBinOp(instruction));
    return scalar_value(importer, instruction, emit_atomic(importer, instruction, what, ordering));
}
