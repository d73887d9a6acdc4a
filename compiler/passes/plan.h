/* The plan for a kernel's vector code: each value's shape and home, and the segments. The passes
 * decide all of this, and the code generator follows it. */
#pragma once

#include "compiler/passes/addresses.h"
#include "compiler/passes/passes.h"
#include "compiler/target/target.h"

enum { MAX_ROWS = 8, MAX_SCALARS = MAX_ROWS + 1 };

/* A sub-group is cut into rows: runs of lanes in which only one local ID changes. An affine value
 * is, in each lane, its row's base plus a constant offset for the lane's place in the row. */
enum spread { UNSEEN, SAME_IN_GROUP, SAME_IN_SUB_GROUP, AFFINE, VARYING };

struct shape {
    enum spread spread;
    bool guessed;           /* affine only if a test at run time holds; otherwise varying */
    bool rows_agree;        /* all rows have the same base */
    bool guess_here;        /* and this op adds to the test */
    uint8_t low_bits;       /* of a bitwise op: the bits that belong to the offsets, not the base */
    uint8_t zeros;          /* low bits known to be 0 in the base */
    int64_t low, high;      /* bounds of the base, signed, whether or not its lanes are active */
    const int64_t *offsets; /* one for each place in a row; NULL if all are 0 */
};

#define NO_SLOT UINT64_MAX

struct value_plan {
    struct shape shape;
    bool rewritten;  /* a load of what may change before every sub-group has read it */
    bool invariant;  /* follows from IDs, arguments and constants alone */
    bool forced;     /* varying, since lanes that computed it apart may meet */
    bool recomputed; /* from its operands, in each block that uses it */
    bool lazy;       /* its vector is recomputed, and its scalars are not */
    uint8_t cost;    /* of either */
    bool used;
    bool leaves_block;              /* another block reads it */
    bool crosses_stop;              /* it is live at a stall point */
    uint32_t first_live, last_live; /* blocks */
    uint64_t slot; /* of its vector, in the sub-group's part of the register file */
};

/* The blocks at which lanes may be waiting for their turn in the code, in order. Never changed. */
struct pending {
    struct ir_block *block;
    const struct pending *next;
};

typedef LIST(struct ir_op *) op_list;
typedef LIST(struct ir_block *) block_list;

struct block_plan {
    const struct pending *pending;       /* for lanes of this sub-group, when the block starts */
    const struct pending *group_pending; /* the same for all of the work-group */
    bool merges;       /* lanes of a sub-group may come by different edges, or at different times */
    bool group_merges; /* the same for the work-group */
    bool apart;        /* lanes may run it separately, having stopped since the group last met */
    bool skewed;       /* lanes may have passed different numbers of work-group barriers */
    bool before_barrier; /* a work-group barrier may follow */
    bool before_sub_group_barrier;
    struct ir_block *same_lanes; /* an earlier block that always has the same lanes, or NULL */

    /* Of a block that ends in a stall point. */
    struct ir_op *stall;
    bool convergent;  /* a barrier that all live work-items reach together */
    uint32_t segment; /* that follows a convergent one */
    op_list live;     /* the values that are kept across it */
    uint32_t scalars; /* of those */
};

/* A block as it runs in one segment. */
struct visit {
    struct ir_block *block;
    const struct pending *pending;
    bool leaks;        /* some of the segment's lanes may have stopped before */
    bool may_be_empty; /* control may get here with no lane */
    bool guarded;      /* and then skips it */
};

/* Stall-free code with all that can follow its starts. */
struct segment {
    op_list starts; /* stall points that it goes on after; none at the start of the kernel */
    LIST(struct visit) visits; /* in block order */
    bool has_stops;            /* at other than convergent barriers */
};

struct function_plan {
    struct ir_block *entry; /* NULL if it has been inlined */
    op_list calls;
    struct segment segment;
};

struct private_plan {
    uint64_t offset; /* in the sub-group's part of the register file */
    uint64_t stride; /* between neighbouring lanes */
    uint64_t bytes;  /* for all lanes */
};

/* How a work-group's work-items lie along its lanes. */
struct grid {
    uint8_t order[3];   /* the dimensions, from the one that changes fastest */
    uint32_t extent[3]; /* by dimension: the local size, or more with idle lanes; zeros if any */
};

struct vector_plan {
    struct ir_module *module;
    struct variant variant;
    struct grid grid;
    uint32_t width, row_length, rows;
    int row_dimension;     /* whose ID counts along a row, or -1 if IDs follow no rows */
    uint32_t group_size;   /* in lanes; 0 if any */
    bool crosses_lanes;    /* some op could tell which lanes run together */
    bool has_scalar_loops; /* that one lane runs alone */
    bool communicates;     /* by atomics or volatile accesses */
    bool has_turns, has_stops, has_barriers, calls_gateway;
    const struct address *addresses; /* by op */

    struct value_plan *values;     /* by op */
    struct block_plan *blocks;     /* by block */
    struct private_plan *privates; /* by variable */

    LIST(struct segment) group_segments; /* the kernel's start, then one per convergent barrier */
    LIST(struct segment) entry_segments; /* after all other stall points; each pause starts one */
    LIST(struct function_plan) functions;

    /* A sub-group's part of the register file. */
    uint64_t scalars_offset;  /* 8 bytes for each scalar kept at a convergent barrier */
    uint32_t record_words;    /* for those kept at other stall points; 0 if there are none */
    uint64_t exchange_offset; /* of the arguments and results of calls */
    uint64_t sub_group_bytes;
};

/* From one argument or result to the next: a vector, and then scalars. */
static inline uint64_t exchange_stride(const struct vector_plan *plan)
{
    return round_up(8UL * (plan->width + MAX_SCALARS), CACHE_LINE);
}

/* The op that says which function starts after the block, or NULL. Lanes that come to such a block
 * have returned. */
static inline struct ir_op *function_after(const struct ir_block *block)
{
    struct ir_op *condition = block->last->code == IR_BRANCH ? block->last->operands[0] : NULL;
    return condition && condition->code == IR_FUNCTION ? condition : NULL;
}

static inline const struct target *target_of(const struct vector_plan *plan)
{
    return target_for(plan->variant.instruction_set);
}

static inline const struct shape *shape_of(const struct vector_plan *plan, const struct ir_op *op)
{
    return &plan->values[op->id].shape;
}

static inline bool is_uniform(const struct shape *shape)
{
    return shape->spread <= SAME_IN_SUB_GROUP;
}

static inline bool has_one_base(const struct shape *shape)
{
    return is_uniform(shape) || shape->rows_agree;
}

/* A value is kept as scalars (one, or its rows' bases and its test), or a vector, or both. */
static inline unsigned scalar_count(const struct vector_plan *plan, const struct shape *shape)
{
    return is_uniform(shape) ? 1 : shape->spread == AFFINE ? plan->rows + shape->guessed : 0;
}

static inline bool keeps_vector(const struct value_plan *value)
{
    return (value->shape.spread == VARYING || value->shape.guessed) && !value->recomputed &&
           !value->lazy;
}

static inline bool is_exact(const struct shape *shape)
{
    return shape->spread != VARYING && !shape->guessed;
}

static inline bool diverges(const struct vector_plan *plan, const struct ir_block *block)
{
    return block->last->code == IR_BRANCH && !is_uniform(shape_of(plan, block->last->operands[0]));
}

/* Lanes that reach one of these go on in the same call, unless something says otherwise. */
static inline bool may_fall_through(const struct ir_op *stall)
{
    return (ir_effect_of(stall) == EFFECT_YIELD && stall->code != IR_PAUSE) ||
           stall->code == IR_SUB_GROUP_BARRIER;
}

/* The visit has all the lanes that its segment started with. */
static inline bool is_whole(const struct visit *visit)
{
    return !visit->pending && !visit->leaks;
}

static inline uint32_t sub_group_count(const struct vector_plan *plan)
{
    return (plan->group_size + plan->width - 1) / plan->width;
}

static inline int64_t offset_at(const struct shape *shape, unsigned place)
{
    return shape->offsets ? shape->offsets[place] : 0;
}

/* The stall point that ends a visit's block, if the code stops for it. */
static inline struct ir_op *stall_of(const struct vector_plan *plan, const struct ir_block *block)
{
    return plan->blocks[block->id].stall;
}

/* The volatile load whose place in local memory the op writes next, or NULL. */
const struct ir_op *load_before_update(const struct ir_op *store);

struct span {
    int64_t low, high;
};

/* The least and the greatest of a shape's offsets. */
struct span offset_span(const struct vector_plan *plan, const struct shape *shape);
bool same_offsets(const struct vector_plan *plan, const struct shape *a, const struct shape *b);

/* A union is `a` itself if `b` adds nothing. */
const struct pending *pending_with(struct arena *arena, const struct pending *a,
                                   struct ir_block *block);
const struct pending *pending_union(struct arena *arena, const struct pending *a,
                                    const struct pending *b);
bool pending_holds(const struct pending *pending, const struct ir_block *block);
