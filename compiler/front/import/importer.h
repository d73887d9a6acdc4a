/* The importer: one optimised LLVM function to SIMT IR.
 *
 * An LLVM value becomes a list of parts, each a scalar op: the components of a vector, the fields
 * of an aggregate, or the 64-bit words of a wide integer, lowest first. An integer of odd width is
 * held zero-extended in the next type up, and a half as its bits. */
#pragma once

#include "compiler/front/calls/calls.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/variables.h"
#include "compiler/ir/builder.h"

struct part_type {
    enum ir_type type;
    unsigned bits; /* that are in use */
    bool half;
};

struct value {
    unsigned count;
    const struct part_type *types;
    struct ir_op **parts;
};

struct importer {
    struct front *front;
    const struct variant *variant;
    struct ir_module *module;
    struct ir_builder builder;
    uint16_t origin; /* IR_BUILT_IN if the instruction in hand is marked so, else 0 */

    uint32_t first_new_op; /* the id of the first op that the instruction in hand has made */
    jmp_buf *dead_code;    /* where to go from what cannot be imported, if that can never run */
    struct map values, part_types, constants, primitives, unwritten;
    struct map function_numbers; /* of those that stay calls, plus 1 */
    struct map declared_spaces;  /* from a pointer op to an LLVM value whose type names one */
    struct variable_table variables;
    struct ir_op *scratch, *vendor_barriers, *print_arguments; /* variables, made on first use */

    struct map files, lines, locations, scopes;
};

/* values.c */
_Noreturn void refuse(struct importer *importer, const char *problem);
_Noreturn void unsupported(struct importer *importer, const char *what);
/* A value with its parts still to be filled in. */
struct value new_value(struct importer *importer, LLVMTypeRef type);
unsigned count_parts(struct importer *importer, LLVMTypeRef type);
void define(struct importer *importer, LLVMValueRef source, struct value value);
struct value value_of(struct importer *importer, LLVMValueRef source);
struct ir_op *constant(struct importer *importer, enum ir_type type, uint64_t bits);
/* What LLVM's undef and poison become. A variable that was never written has an op of its own. */
struct ir_op *unused_part(struct importer *importer, enum ir_type type);
struct ir_op *new_variable(struct importer *importer, struct ir_variable variable);
struct ir_op *resize(struct importer *importer, struct ir_op *op, enum ir_type type,
                     bool is_signed);
/* The bits of `from`, from bit `start` on, as a value of `type`. Bits outside `from` are zero. */
struct value regroup(struct importer *importer, struct value from, int64_t start, LLVMTypeRef type);

/* arithmetic.c. These take instructions and constant expressions alike. */
struct value import_operation(struct importer *importer, LLVMValueRef source, LLVMOpcode code);
/* Applies an op to parts of one type, which may be a half or an integer of odd width. */
struct ir_op *apply(struct importer *importer, enum ir_opcode code, uint64_t immediate,
                    struct part_type type, unsigned count, struct ir_op *const *operands);
/* NULL unless the op on `left` and `right` spells the extension of a 32-bit value. */
struct ir_op *as_extension(struct importer *importer, enum ir_opcode code, struct ir_op *left,
                           const struct ir_op *right);
struct ir_op *convert(struct importer *importer, LLVMOpcode code, struct ir_op *op,
                      struct part_type from, struct part_type to);

/* wide.c: integers of over 64 bits. */
struct value import_wide_operation(struct importer *importer, LLVMValueRef source, LLVMOpcode code);
struct ir_op *compare_wide(struct importer *importer, unsigned relation, struct value left,
                           struct value right);

/* vectors.c: the instructions that only rearrange parts. */
struct value import_rearrangement(struct importer *importer, LLVMValueRef source, LLVMOpcode code);

/* memory.c */
struct ir_op *offset_by(struct importer *importer, struct ir_op *pointer, uint64_t bytes);
struct value import_address(struct importer *importer, LLVMValueRef source);
struct access {
    struct ir_op *pointer;
    uint64_t alignment;
    uint16_t flags;
};
struct access access_at(struct importer *importer, struct access access, uint64_t offset);
void load_parts(struct importer *importer, struct access access, enum ir_type type, unsigned count,
                struct ir_op **parts);
void store_parts(struct importer *importer, struct access access, unsigned count,
                 struct ir_op *const *parts);
struct value load_value(struct importer *importer, struct access access, LLVMTypeRef type);
struct value import_access(struct importer *importer, LLVMValueRef instruction);

/* copies.c: memcpy, memmove and memset. */
void import_copy(struct importer *importer, LLVMValueRef call);

/* padding.c. Which bytes of the struct that a copy moves are members: a flag for each, or
 * NULL if the type is not known. */
const bool *member_bytes(struct front *front, LLVMValueRef copy, uint64_t size);

/* calls.c, intrinsics.c */
struct value import_call(struct importer *importer, LLVMValueRef call);
struct value import_intrinsic(struct importer *importer, LLVMValueRef call);

/* lines.c: NULL if the instruction has no line of its own. */
const struct ir_location *location_of(struct importer *importer, LLVMValueRef instruction);
/* Whether it and all the calls that lead to it are known to stand in SYCL's own headers. */
bool is_only_of_language(struct importer *importer, LLVMValueRef instruction);

static inline bool is_from_spirv(const struct importer *importer)
{
    return LLVMGetNamedMetadataNumOperands(importer->front->module, "spirv.MemoryModel");
}

/* immediates.c */

enum { ALL_FENCES = 7 };

struct wanted_op {
    enum ir_opcode code;
    enum ir_type type;
    unsigned count;
    struct ir_op **operands;
};

struct ir_op *emit_wanted(struct importer *importer, struct wanted_op op, uint64_t immediate);
/* For a call of a primitive whose immediate is `given`, and not a constant. */
struct ir_op *emit_with_any_immediate(struct importer *importer, LLVMValueRef call,
                                      struct wanted_op op, struct ir_op *given);

/* tidy.c */
void tidy_module(struct importer *importer);

static inline struct value operand_of(struct importer *importer, LLVMValueRef source,
                                      unsigned index)
{
    return value_of(importer, LLVMGetOperand(source, index));
}

static inline struct ir_op *scalar_operand(struct importer *importer, LLVMValueRef source,
                                           unsigned index)
{
    return operand_of(importer, source, index).parts[0];
}

static inline struct value scalar_value(struct importer *importer, LLVMValueRef source,
                                        struct ir_op *op)
{
    struct value value = new_value(importer, LLVMTypeOf(source));
    value.parts[0] = op;
    return value;
}

static inline struct ir_op *unary(struct importer *importer, enum ir_opcode code, enum ir_type type,
                                  struct ir_op *operand)
{
    return IR_EMIT(&importer->builder, code, type, 0, operand);
}

static inline struct ir_op *binary(struct importer *importer, enum ir_opcode code,
                                   struct ir_op *left, struct ir_op *right)
{
    return IR_EMIT(&importer->builder, code, left->type, 0, left, right);
}

static inline struct ir_op *with_constant(struct importer *importer, enum ir_opcode code,
                                          struct ir_op *left, uint64_t right)
{
    return binary(importer, code, left, constant(importer, left->type, right));
}

static inline struct ir_op *compare(struct importer *importer, unsigned relation,
                                    struct ir_op *left, struct ir_op *right)
{
    return IR_EMIT(&importer->builder, IR_COMPARE, IR_I1, relation, left, right);
}

static inline struct ir_op *compare_to(struct importer *importer, unsigned relation,
                                       struct ir_op *left, uint64_t right)
{
    return compare(importer, relation, left, constant(importer, left->type, right));
}

static inline struct ir_op *choose(struct importer *importer, struct ir_op *condition,
                                   struct ir_op *if_true, struct ir_op *if_false)
{
    return IR_EMIT(&importer->builder, IR_SELECT, if_true->type, 0, condition, if_true, if_false);
}

static inline enum ir_type integer_type(unsigned bits)
{
    return bits == 1    ? IR_I1
           : bits <= 8  ? IR_I8
           : bits <= 16 ? IR_I16
           : bits <= 32 ? IR_I32
                        : IR_I64;
}

static inline uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* Clears the bits that an integer of odd width does not use. */
static inline struct ir_op *trim(struct importer *importer, struct ir_op *op, unsigned bits)
{
    return bits < ir_bits(op->type) ? with_constant(importer, IR_AND, op, low_bits(bits)) : op;
}

/* Fills them with its sign. */
static inline struct ir_op *spread_sign(struct importer *importer, struct ir_op *op, unsigned bits)
{
    unsigned spare = ir_bits(op->type) - bits;
    return spare
               ? with_constant(importer, IR_ASHR, with_constant(importer, IR_SHL, op, spare), spare)
               : op;
}

static inline bool is_constant(const struct ir_op *op, uint64_t bits)
{
    return op->code == IR_CONSTANT && op->immediate == bits;
}
