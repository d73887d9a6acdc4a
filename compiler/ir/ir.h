/* SIMT IR: SSA over one lane's scalar values. A module is one kernel and its functions. A
 * program's interface is a list of signatures and the variables that its kernels share. */
#pragma once

#include "compiler/base/arena.h"
#include "compiler/ir/immediates.h"

#include <stdbool.h>

enum ir_type { IR_VOID, IR_I1, IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64, IR_PTR };

enum ir_opcode {
#define OP(name, ...) IR_##name,
#include "compiler/ir/ops.def"
#undef OP
};

/* Runs of ops.def, as case labels. An engine's switch over ops has no default: it names each op, or
 * a run that another such switch takes. So the C compiler finds an op that the engine lacks. */
#define IR_SOURCE_OPS IR_CONSTANT... IR_WIDTH
#define IR_ARITHMETIC_OPS IR_ADD... IR_SPACE_OF
#define IR_OTHER_OPS IR_PHI... IR_RETURN
#define IR_CALL_OPS IR_FUNCTION... IR_RETURNED
#define IR_GATEWAY_OPS IR_BARRIER... IR_COUNTED_SYNC

enum ir_effect {
    EFFECT_NONE,
    EFFECT_READ,
    EFFECT_LANES,
    EFFECT_WRITE,
    EFFECT_GATEWAY,
    EFFECT_YIELD,
    EFFECT_CONTROL,
};

enum ir_varies { NEVER, BY_SUB_GROUP, IF_AN_OPERAND_DOES, ALWAYS, BY_OWN_RULE };

/* The kind of instruction that a machine needs for the op. */
enum ir_cost {
    COST_FREE,    /* none */
    COST_PLAIN,   /* one addition's worth, of the op's type */
    COST_INTEGER, /* the same of an integer, whatever the type */
    COST_DIVIDE,
    COST_MATH,
    COST_LANES,
    COST_BRANCH,
};

enum ir_trait {
    SEES_GROUPS = 1,     /* it could tell the local size */
    SEES_SUB_GROUPS = 2, /* it could tell the width */
    CROSSES_LANES = 4,   /* it could tell which lanes run together */
    SYNCHRONIZES = 8,    /* work-items may order their accesses by it */
    BY_SIGN = 16,        /* it reads integers as signed */
    COUNTED = 32,        /* its second operand is the number of signals that end a phase */
    LAST_IR_TRAIT = COUNTED,
};

enum gateway_action { GATEWAY_JOIN, GATEWAY_ARRIVE, GATEWAY_WAIT, GATEWAY_SYNC, GATEWAY_LEAVE };

/* Each kind of barrier has IDs of its own. */
enum barrier_bank {
    BANK_NAMED,
    BANK_VENDOR,
    BANK_GROUP,     /* barrier(), registration and the work-group functions */
    BANK_SPLIT,     /* the split work-group barrier */
    BANK_SUB_GROUP, /* numbered by sub-group */
};

struct ir_op_info {
    const char *text;
    const char *signature;
    enum ir_effect effect;
    enum ir_varies varies;
    enum ir_cost cost;
    unsigned traits;
    enum gateway_action action; /* these two only with EFFECT_GATEWAY */
    enum barrier_bank bank;
};

extern const struct ir_op_info ir_op_infos[];
extern const unsigned ir_opcode_count;

enum ir_flag {
    IR_VOLATILE = 1,     /* load, store */
    IR_COPY = 2,         /* load, store: part of a copy of bytes, which may include padding */
    IR_NOT_NEGATIVE = 4, /* sext: in active lanes, so is the operand */
    IR_NO_WRAP = 8,      /* sext: in active lanes, the operand is far from the ends of its range */
    IR_BUILT_IN = 16,    /* load, store, branch: of a built-in; set only in a faithful variant */
    IR_POLLS = 32,       /* turn: the value that its access reads is used */
    IR_WORKING = 64,     /* turn: its loop also writes to one place after another */
    IR_FAILS_RELAXED = 128,  /* atomic: a compare-and-exchange that fails orders nothing */
    IR_MAY_BE_PADDING = 256, /* store: some of its bits may be; SPIR-V's types do not tell */
};

enum { IR_MAX_COMPONENTS = 16, IR_MAX_WIDTH = 64, IR_MAX_GROUP = 1024 };

/* A line of the user's source, with its text, so that reports need no file. */
struct ir_line {
    uint32_t id; /* its place in the module's list */
    const char *file;
    uint32_t number;
    const char *text;
};

struct ir_location {
    uint32_t id; /* its place in the module's list, which is after its caller's */
    const struct ir_line *line;
    const char *function;
    const struct ir_location *caller; /* the call that this was inlined at, or NULL */
    uint32_t scope;                   /* a declaration, in a debug variant; else 0 */
};

enum ir_declaration_kind {
    IR_VOID_TYPE,
    IR_SIGNED_TYPE,
    IR_UNSIGNED_TYPE,
    IR_BOOL_TYPE,
    IR_ENUM_TYPE,
    IR_FLOAT_TYPE,
    IR_POINTER_TYPE,   /* `number` is the space */
    IR_REFERENCE_TYPE, /* the same */
    IR_ARRAY_TYPE,     /* `number` is the length */
    IR_VECTOR_TYPE,    /* the same */
    IR_STRUCT_TYPE,    /* `number` is 1 for a union */
    IR_ALIAS,
    IR_MEMBER,     /* `number` is the offset */
    IR_ENUMERATOR, /* `number` is the value */
    IR_SCOPE,      /* a function's has no parent */
    IR_ARGUMENT_NAME,
    IR_VARIABLE_NAME,
};

/* A type, scope or name of the source. Declaration 0 is `void`, and the scope of the program. */
struct ir_declaration {
    enum ir_declaration_kind kind;
    const char *name;
    uint32_t parent; /* the scope or the type that it is part of */
    uint32_t type;   /* its own, or that of what it holds or points at */
    uint32_t line;
    uint64_t size, number;
};

typedef LIST(struct ir_declaration) ir_declarations;

struct ir_op {
    enum ir_opcode code;
    enum ir_type type;  /* of the result, or of each of its components */
    uint8_t components; /* that a load or store moves; otherwise 1 */
    uint8_t space;      /* enum ir_space of a load, store or atomic */
    uint16_t flags;
    uint32_t id; /* unique in the module; after ir_number, the instruction pointer */
    uint32_t operand_count;
    struct ir_op **operands;
    uint64_t immediate;
    const struct ir_location *location; /* may be NULL */
    struct ir_block *block;
    struct ir_op *previous, *next;
    struct ir_op *replacement; /* see ir_replace */
};

/* Phis come first and one control op last. The two successors of a branch differ. */
struct ir_block {
    uint32_t id; /* its place in the module's list */
    struct ir_op *first, *last;
    struct ir_block *successors[2]; /* NULL where there is none */
    LIST(struct ir_block *) predecessors;

    /* Set by the ordering pass. */
    struct ir_block *dominator; /* the immediate one */
    struct ir_block *loop;      /* the header of its innermost loop, which may be itself, or NULL */
    struct ir_block *outer;     /* of a header: the header of the loop around it, or NULL */
    struct ir_block *latch;     /* of a header: the loop is the blocks from there to here */
};

/* A pointer inside a variable's initial value. */
struct ir_relocation {
    uint64_t offset;
    uint32_t target; /* an index into the same list of variables */
    int64_t addend;
};

struct ir_variable {
    const char *name;      /* as the user wrote it; names that start with __heddle are ours */
    const char *symbol;    /* global: unique, and the same in the interface and in every module */
    const char *host_name; /* global: by which SPIR-V says that the host will ask for it, if any */
    enum ir_space space;
    uint64_t size;
    uint32_t alignment;
    struct bytes initial; /* global and constant: what follows these bytes is zero */
    LIST(struct ir_relocation) relocations;
    uint64_t offset; /* in local memory, or in one work-item's private memory; set by a pass */
};

typedef LIST(struct ir_variable) ir_variables;

/* What the launch gives for each kind, in one 64-bit word. */
enum ir_parameter_kind {
    IR_PARAMETER_SCALAR,  /* its bits, zero-extended */
    IR_PARAMETER_BYTES,   /* a vector or struct: a pointer to a read-only copy, aligned to 128 */
    IR_PARAMETER_BUFFER,  /* the address, global or constant */
    IR_PARAMETER_LOCAL,   /* the offset in local memory; the parameter op gives the address */
    IR_PARAMETER_IMAGE,   /* the address of a struct image_view (kernels/builtins/image_view.h) */
    IR_PARAMETER_SAMPLER, /* the bits of an OpenCL C sampler initialiser */
};

struct ir_parameter {
    enum ir_parameter_kind kind;
    enum ir_space space;
    uint32_t size;     /* of a scalar or of the bytes */
    uint64_t pointers; /* ir_word_bit of each word of the bytes that is one */
    const char *name;
    const char *type_name;      /* "float4*" */
    const char *base_type_name; /* the same without typedefs */
    const char *qualifiers;     /* "const restrict volatile", or fewer */
    const char *access;         /* "none", "read_only", "write_only" or "read_write" */
};

/* The last bit stands for all the rest. */
enum { IR_LAST_WORD = 63 };
static inline uint64_t ir_word_bit(uint64_t word)
{
    return UINT64_C(1) << (word < IR_LAST_WORD ? word : IR_LAST_WORD);
}

/* Who launches a kernel. */
enum ir_role {
    IR_FOR_HOST,
    IR_BLOCK,       /* enqueue_kernel; its first parameter points at what it has captured */
    IR_CONSTRUCTOR, /* the build, for the variables of a C++ program */
};

struct ir_signature {
    const char *name;   /* as the user wrote it */
    const char *symbol; /* by which the API knows it; empty if that is its name */
    enum ir_role role;
    LIST(struct ir_parameter) parameters;
    const char *attributes;    /* as CL_KERNEL_ATTRIBUTES gives them */
    uint32_t required_size[3]; /* zeros if there is none */
    uint32_t required_width;   /* 0 if there is none */
    uint64_t local_bytes;      /* of its own variables */
    uint64_t private_bytes;    /* an estimate */
    bool needs_uniform_groups; /* the local size must divide the global size */
    bool sees_groups;          /* it, or a report of its hang, could tell the work-groups */
    bool sees_sub_groups;      /* it could tell the width */
};

static inline const char *ir_symbol_of(const struct ir_signature *signature)
{
    return *signature->symbol ? signature->symbol : signature->name;
}

struct ir_interface {
    LIST(struct ir_signature) kernels; /* those for the host come first */
    ir_variables variables;            /* the global and constant ones */
};

struct ir_module {
    struct arena *arena;
    struct ir_signature signature;
    ir_variables variables;
    ir_declarations declarations; /* only in a debug variant */
    LIST(struct ir_line *) lines;
    LIST(struct ir_location *) locations;
    LIST(struct ir_block *) blocks; /* the first is the entry, and has no predecessor */
    uint32_t op_count;              /* above every op's id */

    /* Set by the passes. */
    struct ir_op **ops;     /* by id */
    uint32_t width;         /* lanes in a sub-group */
    uint32_t lap_depth;     /* the most loops around a gather op */
    uint64_t local_bytes;   /* of the variables; local parameters lie after them */
    uint64_t private_bytes; /* of one work-item */
    uint32_t alignment;     /* the greatest of a local or private variable */
};

/* Precedes each argument of a print op. `count` elements of `size` bytes follow, padded to a
 * multiple of 8 bytes. A size of 0 ends the run. */
struct ir_print_argument {
    uint32_t size, count;
};

/* The current op may be removed or moved inside these loops. */
#define IR_EACH_OP(op, block)                                                      \
    for (struct ir_op *op = (block)->first, *op##_next = op ? op->next : NULL; op; \
         op = op##_next, op##_next = op ? op->next : NULL)
#define IR_EACH_PHI(op, block)                                                 \
    for (struct ir_op *op = (block)->first, *op##_next = op ? op->next : NULL; \
         op && op->code == IR_PHI; op = op##_next, op##_next = op ? op->next : NULL)
#define IR_EACH_BLOCK(block, module)                                                            \
    for (struct ir_block *block = (module)->blocks.items[0]; block;                             \
         block = block->id + 1 < (module)->blocks.count ? (module)->blocks.items[block->id + 1] \
                                                        : NULL)

static inline enum ir_effect ir_effect_of(const struct ir_op *op)
{
    return ir_op_infos[op->code].effect;
}

static inline bool ir_has_trait(const struct ir_op *op, enum ir_trait trait)
{
    return ir_op_infos[op->code].traits & trait;
}

static inline bool ir_is_stall_point(const struct ir_op *op)
{
    return ir_effect_of(op) == EFFECT_GATEWAY || ir_effect_of(op) == EFFECT_YIELD;
}

static inline bool ir_is_float(enum ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_integer(enum ir_type type)
{
    return type >= IR_I1 && type <= IR_I64;
}

static inline unsigned ir_bits(enum ir_type type)
{
    static const uint8_t bits[] = {0, 1, 8, 16, 32, 64, 32, 64, 64};
    return bits[type];
}

/* An i1 is never in memory, and takes a byte in a register file. */
static inline unsigned ir_bytes(enum ir_type type)
{
    return (ir_bits(type) + 7) / 8;
}

static inline uint64_t ir_wrap(enum ir_type type, uint64_t value)
{
    return ir_bits(type) == 64 ? value : value & ((UINT64_C(1) << ir_bits(type)) - 1);
}

static inline int64_t ir_sign_extend(enum ir_type type, uint64_t value)
{
    unsigned spare = (64 - ir_bits(type)) & 63;
    return (int64_t)(value << spare) >> spare;
}

static inline bool ir_is_access(const struct ir_op *op)
{
    return op->code == IR_LOAD || op->code == IR_STORE || op->code == IR_ATOMIC;
}

/* The type of each component that an access moves. */
static inline enum ir_type ir_access_type(const struct ir_op *op)
{
    return op->code == IR_STORE ? op->operands[1]->type : op->type;
}

/* Of all its components. */
static inline uint64_t ir_access_bytes(const struct ir_op *op)
{
    return (uint64_t)ir_bytes(ir_access_type(op)) * op->components;
}

static inline bool ir_access_writes(const struct ir_op *op)
{
    return op->code == IR_STORE ||
           (op->code == IR_ATOMIC && IR_ATOMIC_WHAT(op->immediate) != IR_ATOMIC_LOAD);
}

/* Whether work-items may signal one another by it: an atomic, or a shared volatile access. */
static inline bool ir_communicates(const struct ir_op *op)
{
    return op->code == IR_ATOMIC ||
           (ir_is_access(op) && op->flags & IR_VOLATILE && op->space != IR_PRIVATE);
}

static inline unsigned ir_successor_count(const struct ir_block *block)
{
    return (block->successors[0] != NULL) + (block->successors[1] != NULL);
}

/* The rest needs ordered blocks. */
static inline bool ir_has_op(const struct ir_module *module, enum ir_opcode code)
{
    for (uint32_t id = 0; id < module->op_count; id++)
        if (module->ops[id]->code == code)
            return true;
    return false;
}

static inline bool ir_loop_holds(const struct ir_block *header, const struct ir_block *block)
{
    return header->id <= block->id && block->id <= header->latch->id;
}

static inline struct ir_block *ir_outermost_loop(const struct ir_block *block)
{
    struct ir_block *loop = block->loop;
    while (loop && loop->outer)
        loop = loop->outer;
    return loop;
}

/* Lanes that stand after a later op than this can never come to `op`. If all the others of its
 * sub-group do, an entry passes a gather op or a lap op without the scheduler. */
static inline uint32_t ir_gather_reach(const struct ir_op *op)
{
    const struct ir_block *loop = ir_outermost_loop(op->block);
    return loop ? loop->latch->last->id : op->id;
}

/* Which operand of `block`'s phis belongs to the edge from `predecessor`. */
unsigned ir_edge_index(const struct ir_block *block, const struct ir_block *predecessor);
