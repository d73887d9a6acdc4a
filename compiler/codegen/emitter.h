/* The state of the code generator, and what its files offer each other. */
#pragma once

#include "compiler/codegen/frame.h"
#include "compiler/passes/plan.h"

#include <llvm-c/Core.h>

/* Memory in different areas never overlaps, which LLVM is told. The first are enum ir_space. */
enum { AREA_REGISTERS = IR_GENERIC + 1, AREA_FRAME, AREA_COUNT };

/* Stack buffers, through which vectors reach code that takes a lane at a time. */
enum scratch { SCRATCH_ADDRESS, SCRATCH_DATA, SCRATCH_OTHER, SCRATCH_RESULT, SCRATCH_COUNT };

/* The LLVM values of one op. Each part is valid only while its stamp is current. */
struct held {
    LLVMValueRef scalars[MAX_SCALARS], vector;
    LLVMValueRef scalar_homes[MAX_SCALARS], vector_home; /* allocas, for other blocks to read */
    LLVMValueRef whole; /* of a load of several components; see struct access */
    LLVMValueRef kept;  /* an alloca that carries it over a convergent barrier */
    uint32_t scalars_stamp, vector_stamp, homes_stamp, kept_stamp, whole_stamp;
};

/* A visit's code. */
struct place {
    const struct visit *visit;
    LLVMBasicBlockRef start;
    LLVMValueRef mask_home;
};

struct emitter {
    const struct vector_plan *plan;
    struct arena *arena;
    unsigned width, rows, row_length;
    const struct target *target;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder, prologue;
    LLVMTypeRef i1, i8, i32, i64, pointer, mask_type;
    LLVMValueRef areas[AREA_COUNT];
    struct held *held;    /* by op */
    struct place *places; /* by block */
    uint32_t last_stamp;

    /* The function. */
    LLVMValueRef function, frame, scratch[SCRATCH_COUNT];
    LLVMValueRef behind, next_segment, stopped, live; /* allocas */
    LLVMValueRef hidden_masks[16];                    /* see spread_rows */
    unsigned lane_loads;                              /* that load_fours has been asked for */
    bool whole_group, is_in_call;
    uint32_t function_stamp;

    /* One sub-group's way through a segment. */
    const struct segment *segment;
    LLVMValueRef sub_group, registers;
    LLVMValueRef start_mask;
    LLVMBasicBlockRef end;
    uint32_t segment_stamp;

    /* The visit. `stamp` differs from `visit_stamp` in code that only some runs of it pass. */
    const struct visit *visit;
    LLVMValueRef mask;
    uint32_t visit_stamp, stamp;
};

#define VALUES(...) ((LLVMValueRef[]){__VA_ARGS__})
#define TYPES(...) ((LLVMTypeRef[]){__VA_ARGS__})
#define FIELD(member) offsetof(struct frame, member)

/* support.c: short forms of LLVM's calls. A count of 0 lanes means a scalar. */
LLVMTypeRef type_of(struct emitter *e, enum ir_type type, unsigned lanes);
LLVMTypeRef with_lanes(LLVMTypeRef element, unsigned lanes);
unsigned lanes_of(LLVMValueRef value);
LLVMTypeRef lane_type(LLVMValueRef value);
LLVMValueRef integer(LLVMTypeRef type, uint64_t value); /* in every lane of a vector type */
LLVMValueRef real(LLVMTypeRef type, double value);
LLVMValueRef sequence(LLVMTypeRef element, unsigned count, uint64_t stride);
LLVMValueRef splat(struct emitter *e, LLVMValueRef scalar, unsigned lanes);
LLVMValueRef binary(struct emitter *e, LLVMOpcode code, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef binary_with(struct emitter *e, LLVMOpcode code, LLVMValueRef a, uint64_t b);
LLVMValueRef compare(struct emitter *e, LLVMIntPredicate relation, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef compare_with(struct emitter *e, LLVMIntPredicate relation, LLVMValueRef a, uint64_t b);
LLVMValueRef choose(struct emitter *e, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef to_width(struct emitter *e, LLVMValueRef value, LLVMTypeRef element, bool is_signed);
LLVMValueRef to_bits(struct emitter *e, LLVMValueRef value);
LLVMValueRef from_bits(struct emitter *e, LLVMValueRef bits, LLVMTypeRef element);
LLVMValueRef advance(struct emitter *e, LLVMValueRef pointer, LLVMValueRef index, uint64_t scale);
LLVMValueRef advance_by(struct emitter *e, LLVMValueRef pointer, int64_t bytes);
LLVMValueRef in_area(struct emitter *e, LLVMValueRef instruction, unsigned area);
LLVMValueRef load(struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer, unsigned area);
LLVMValueRef store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, unsigned area);
LLVMValueRef load_field(struct emitter *e, LLVMTypeRef type, size_t offset);
void store_field(struct emitter *e, LLVMValueRef value, size_t offset);
LLVMValueRef new_alloca(struct emitter *e, LLVMTypeRef type);
LLVMValueRef read_alloca(struct emitter *e, LLVMValueRef variable);
LLVMValueRef scratch(struct emitter *e, enum scratch which);
LLVMValueRef call_intrinsic(struct emitter *e, const char *name, LLVMTypeRef *types,
                            unsigned type_count, LLVMValueRef *arguments, unsigned count);
LLVMBasicBlockRef new_block(struct emitter *e);
void branch_seldom(struct emitter *e, LLVMValueRef condition, LLVMBasicBlockRef seldom,
                   LLVMBasicBlockRef usual);
void swap_builders(struct emitter *e);

/* An intrinsic that is overloaded on the type of its first argument. */
#define INTRINSIC(e, name, ...)                                                                \
    call_intrinsic(e, name, TYPES(LLVMTypeOf(VALUES(__VA_ARGS__)[0])), 1, VALUES(__VA_ARGS__), \
                   COUNT_OF(VALUES(__VA_ARGS__)))

/* shuffles.c: moving elements between and inside vectors. */
enum { NO_PICK = 1 << 30 }; /* for an element that is never used */
LLVMValueRef shuffle(struct emitter *e, LLVMValueRef a, LLVMValueRef b, const unsigned *picks,
                     unsigned count);
LLVMValueRef slice(struct emitter *e, LLVMValueRef vector, unsigned first, unsigned count);
LLVMValueRef concatenate(struct emitter *e, const LLVMValueRef *parts, unsigned count);
LLVMValueRef spread_rows(struct emitter *e, const LLVMValueRef *scalars, unsigned count);
void deinterleave(struct emitter *e, LLVMValueRef vector, unsigned count, LLVMValueRef *parts);
void transpose_fours(struct emitter *e, const LLVMValueRef *fours, unsigned count,
                     LLVMValueRef *parts);
LLVMValueRef interleave(struct emitter *e, const LLVMValueRef *parts, unsigned count);

/* values.c: where values live, and their conversion between scalars and vectors. */
LLVMValueRef scalar_of(struct emitter *e, const struct ir_op *op, unsigned row);
LLVMValueRef test_of(struct emitter *e, const struct ir_op *op);
LLVMValueRef vector_of(struct emitter *e, const struct ir_op *op);
LLVMValueRef lane_of(struct emitter *e, const struct ir_op *op, LLVMValueRef lane);
void define_vector(struct emitter *e, const struct ir_op *op, LLVMValueRef vector);
void define_rows(struct emitter *e, const struct ir_op *op, const LLVMValueRef *bases,
                 unsigned count);
void publish_scalars(struct emitter *e, const struct ir_op *op);
void emit_pure(struct emitter *e, const struct ir_op *op);
void get_scalars(struct emitter *e, const struct ir_op *op, const struct shape *as,
                 LLVMValueRef *scalars);
LLVMTypeRef scalar_type(struct emitter *e, const struct ir_op *op, unsigned index);
void put_scalars(struct emitter *e, const struct ir_op *op, const LLVMValueRef *scalars);
void put_incoming(struct emitter *e, const struct ir_op *phi, LLVMValueRef vector, bool to_others);
void emit_phi(struct emitter *e, const struct ir_op *phi);
void forget(struct emitter *e, const struct ir_op *op);

/* arithmetic.c, division.c, math.c: one op on scalars, or on vectors. */
LLVMValueRef emit_arithmetic(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands);
LLVMValueRef emit_division(struct emitter *e, enum ir_opcode code, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef emit_multiply_high(struct emitter *e, LLVMValueRef a, LLVMValueRef b, bool is_signed);
LLVMValueRef emit_root(struct emitter *e, const struct ir_op *op, LLVMValueRef x);
LLVMValueRef emit_math(struct emitter *e, const struct ir_op *op, LLVMValueRef *operands);

/* The architecture's folder. NULL where the target has nothing better than the general way. */
LLVMValueRef native_permute(struct emitter *e, LLVMValueRef words, LLVMValueRef lanes);
/* With `exact`, one Newton step must bring it within 2 ulp, even for a denormal. */
LLVMValueRef estimate_rsqrt(struct emitter *e, LLVMValueRef x, bool exact);
const char *sleef_suffix(unsigned vector_bits);

/* bases.c: the scalars of an op that is not varying. */
void emit_scalars(struct emitter *e, const struct ir_op *op, LLVMValueRef *scalars);

/* sources.c: ops with no operand. */
LLVMValueRef emit_source(struct emitter *e, const struct ir_op *op, unsigned row);
LLVMValueRef emit_varying_id(struct emitter *e, const struct ir_op *op);
LLVMValueRef emit_group_size(struct emitter *e);
LLVMValueRef emit_filled_lanes(struct emitter *e, LLVMValueRef size);

/* lanes.c: masks, and loops over lanes. */
bool is_full(LLVMValueRef mask);
LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask);
LLVMValueRef mask_from_bits(struct emitter *e, LLVMValueRef bits);
LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask);
LLVMValueRef every_lane(struct emitter *e, LLVMValueRef mask);
LLVMValueRef first_lane(struct emitter *e, LLVMValueRef mask);
LLVMValueRef last_lane(struct emitter *e, LLVMValueRef mask);
void spill(struct emitter *e, LLVMValueRef vector, enum scratch which);
LLVMValueRef lane_address(struct emitter *e, enum scratch which, LLVMValueRef lane, unsigned size);
typedef void lane_body(struct emitter *e, LLVMValueRef lane, const void *context);
void for_each_lane(struct emitter *e, bool unroll, lane_body *body, const void *context);
void emit_host_call(struct emitter *e, const struct ir_op *op);

/* cross_lane.c */
LLVMValueRef combine(struct emitter *e, enum ir_combine how, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef reduce_lanes(struct emitter *e, enum ir_combine how, LLVMValueRef vector,
                          unsigned cluster);
LLVMValueRef scan_lanes(struct emitter *e, enum ir_combine how, LLVMValueRef vector,
                        bool exclusive);
void emit_cross_lane(struct emitter *e, const struct ir_op *op);

/* A load or a store of `count` components of `size` bytes in each lane. */
struct access {
    const struct ir_op *address;
    unsigned space, count, size, alignment;
    LLVMTypeRef element;
    bool stores, seldom;
    LLVMValueRef values[IR_MAX_COMPONENTS]; /* vectors: what is stored, or was loaded */
    LLVMValueRef whole; /* the same in memory's order, or NULL; a load may give only this */
};

/* memory.c, row_access.c, scattered.c, atomics.c */
void emit_load(struct emitter *e, const struct ir_op *op);
void emit_store(struct emitter *e, const struct ir_op *op);
LLVMValueRef masked_load(struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                         LLVMValueRef mask, unsigned area);
void masked_store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask,
                  unsigned area);
void blended_store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask,
                   unsigned area);
void keep_blended_stores(LLVMValueRef function);
LLVMValueRef whole_of(struct emitter *e, const struct access *store);
LLVMValueRef load_for_row(struct emitter *e, const struct access *access, unsigned row,
                          unsigned component);
bool suits_rows(struct emitter *e, const struct access *access);
bool suits_full_rows_better(struct emitter *e, const struct access *access);
void access_rows(struct emitter *e, struct access *access);
void access_scattered(struct emitter *e, struct access *access);

/* in_order.c */
LLVMValueRef compute_in_order(struct emitter *e, struct ir_op *const *components, unsigned count);

/* The lanes' addresses, in the form that is cheapest to take apart. */
struct addresses {
    LLVMValueRef root;    /* NULL if `indices` are whole pointers */
    LLVMValueRef indices; /* 32 bits each */
    uint64_t scale;
};

struct addresses split_addresses(struct emitter *e, const struct ir_op *address);
LLVMValueRef address_of_lane(struct emitter *e, const struct addresses *spilled, LLVMValueRef lane);
void emit_atomic(struct emitter *e, const struct ir_op *op);
void emit_fence(struct emitter *e, const struct ir_op *op);
LLVMValueRef load_lanes_atomically(struct emitter *e, const struct ir_op *op);
void count_change(struct emitter *e, LLVMValueRef old, LLVMValueRef new);

/* guards.c */
void emit_guard(struct emitter *e, const struct ir_op *op);

/* flow.c: the visits of a segment. */
void open_segment(struct emitter *e, const struct segment *segment);
void enter_block(struct emitter *e, struct ir_block *block, LLVMValueRef mask);
void pass_control(struct emitter *e, const struct pending *next);
void emit_visits(struct emitter *e);

/* calls.c */
LLVMValueRef function_of(struct emitter *e, uint64_t index);
void emit_call(struct emitter *e, const struct ir_op *call);
void emit_handed_value(struct emitter *e, const struct ir_op *op);
void emit_result(struct emitter *e, const struct ir_op *op);

/* stops.c: leaving at a stall point, and coming back. */
LLVMValueRef running_lanes(struct emitter *e);
bool emit_stall_point(struct emitter *e, const struct ir_op *op);
void emit_interrupt_check(struct emitter *e, const struct ir_op *op);
void trap_if(struct emitter *e, LLVMValueRef condition, const struct ir_op *op);
void restore_at_barrier(struct emitter *e, const struct ir_op *barrier, const LLVMValueRef *kept);
LLVMValueRef *read_kept(struct emitter *e, const struct ir_op *barrier);
void clear_records(struct emitter *e);
LLVMValueRef record_of(struct emitter *e, LLVMValueRef lanes);
void restore_entry(struct emitter *e, const struct ir_op *stall, LLVMValueRef record);

/* native_masks.c: a rewrite of LLVM's optimised code. */
void use_native_masks(struct emitter *e, LLVMValueRef function);

/* promote.c, many_constants.c, long_blocks.c: for the time that large functions take LLVM. */
void promote_variables(struct emitter *e);
void limit_constant_pool(struct emitter *e, LLVMValueRef function);
void cut_long_blocks(struct emitter *e, LLVMValueRef function);

/* functions.c */
void emit_run_group(struct emitter *e);
void emit_run_entry(struct emitter *e);
void emit_function(struct emitter *e, uint64_t index);

/* Straight-line code for each lane pays only while the kernel is small. */
static inline bool has_room_to_unroll(const struct emitter *e)
{
    return e->plan->module->op_count < 3000;
}
