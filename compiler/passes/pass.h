/* What the passes share. passes.def lists them, with what each needs. */
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/passes/costs.h"

#define PASS(name, ...) bool name(struct vector_plan *plan);
#define FACT(fact, name, ...) PASS(name)
#define OPTIONAL PASS
#include "compiler/passes/passes.def"

bool could_notice_width(const struct ir_module *module);
bool has_trap(const struct ir_module *module);
bool has_plain_grid(const struct vector_plan *plan);

/* The parts of `analyse`. */
void find_rewritten_loads(struct vector_plan *plan);
void find_shapes(struct vector_plan *plan);
void find_live_values(struct vector_plan *plan);
struct shape shape_of_id(struct vector_plan *plan, const struct ir_op *op);
struct shape shape_of_arithmetic(struct vector_plan *plan, const struct ir_op *op);
struct shape with_offsets(struct vector_plan *plan, const struct ir_op *op, struct shape shape,
                          const int64_t *offsets);
struct shape shape_meet(const struct vector_plan *plan, struct shape a, struct shape b);
struct shape shape_unknown(enum spread spread, enum ir_type type);
void bound_shape(const struct vector_plan *plan, const struct ir_op *op, struct shape *shape);

/* No rule needs to know of more zero bits than this, and loops settle sooner for it. */
enum { MAX_ZEROS = 12 };

/* From this many bytes on, each lane has a cache line to itself. */
enum { FAR_STRIDE = CACHE_LINE, ANY_STRIDE = INT32_MAX };

/* The distance between the first lanes' addresses. */
static inline int64_t stride_of(const struct shape *shape)
{
    int64_t step = offset_at(shape, 1) - offset_at(shape, 0);
    return shape->spread == VARYING ? ANY_STRIDE : step < 0 ? -step : step;
}

static inline bool passes_pointer_on(const struct ir_op *op)
{
    return op->type == IR_PTR &&
           (op->code == IR_OFFSET || op->code == IR_PHI || op->code == IR_SELECT);
}

static inline bool meets_whole_group(const struct ir_op *op)
{
    return ir_op_infos[op->code].bank == BANK_GROUP || ir_op_infos[op->code].bank == BANK_SPLIT;
}

static inline bool is_outside(const struct ir_block *header, const struct ir_op *op)
{
    return !ir_loop_holds(header, op->block);
}

/* Of a phi in a loop's header: its value for the next trip. */
static inline struct ir_op *from_latch(const struct ir_op *phi)
{
    return phi->operands[ir_edge_index(phi->block, phi->block->latch)];
}

/* Of the same: the constant that each trip adds to it, in bytes for a pointer; or 0. */
static inline int64_t step_of_counter(const struct ir_op *phi)
{
    const struct ir_op *next = from_latch(phi);
    if ((next->code != IR_ADD && next->code != IR_OFFSET) || next->operands[0] != phi ||
        next->operands[1]->code != IR_CONSTANT)
        return 0;
    uint64_t step = ir_sign_extend(next->operands[1]->type, next->operands[1]->immediate);
    return (int64_t)(next->code == IR_OFFSET ? step * next->immediate : step);
}

/* Of a header with two predecessors: the one outside the loop. */
static inline struct ir_block *block_before(const struct ir_block *header)
{
    return header->predecessors.items[header->predecessors.items[0] == header->latch];
}

/* The calls that give an argument op its values. */
static inline const op_list *calls_for(const struct vector_plan *plan, const struct ir_op *argument)
{
    return &plan->functions.items[function_after(argument->block->predecessors.items[0])->immediate]
                .calls;
}

/* Where an operand is read: for a phi, at the end of a predecessor. */
static inline struct ir_block *block_of_use(const struct ir_op *user, unsigned operand)
{
    return user->code == IR_PHI ? user->block->predecessors.items[operand] : user->block;
}
