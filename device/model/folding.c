/* Counts instructions as a GPU's compiler leaves them. It folds constants into addresses, products
 * into sums and signs into operands, and unrolls short
 * loops. An op that it has no need of is free. */
#include "compiler/base/map.h"
#include "device/model/costs.h"
#include "device/model/traffic.h"

enum { LONGEST_UNROLLED = 1024 };
/* The instructions that stand for one op. */
enum {
    INTEGER_DIVISION = 20,
    DIVISION_BY_CONSTANT = 3,
    FLOAT_DIVISION = 8,
    EXACT_ROOT = 6,
    MATH_FUNCTION = 24
};

struct folder {
    struct arena *arena;
    struct costs *costs;
    const struct form *forms;
    struct map computed; /* by the part of a form: the first op that has it */
    bool *is_counter;    /* by op id: of a loop that is unrolled, and linear in its counters */
};

static bool comes_before(const struct ir_op *earlier, const struct ir_op *op)
{
    const struct ir_block *block = op->block;
    while (block && block->id > earlier->block->id)
        block = block->dominator;
    return block == earlier->block;
}

static bool has_twin(struct folder *folder, const struct ir_op *op)
{
    struct map_key key = {folder->forms[op->id].part, 0};
    const struct ir_op *first = map_find(&folder->computed, key);
    if (first && comes_before(first, op))
        return folder->forms[op->id].only_addresses;
    map_insert(folder->arena, &folder->computed, key, (void *)op);
    return false;
}

static bool is_taken_by_user(const struct form *form, const struct ir_op *op)
{
    bool scales =
        op->code == IR_MUL || (op->code == IR_SHL && op->operands[1]->code == IR_CONSTANT);
    if (op->code == IR_FNEG || op->code == IR_FABS || op->code == IR_SEXT ||
        op->code == IR_NARROW || op->code == IR_ZEXT)
        return op->operands[0]->type != IR_I1;
    if (form->uses != 1 || form->user->block != op->block)
        return false;
    enum ir_opcode user = form->user->code;
    return op->code == IR_FMUL
               ? user == IR_FADD || user == IR_FSUB
               : (scales && (user == IR_ADD || user == IR_SUB || user == IR_OFFSET)) ||
                     (op->code == IR_ADD && form->only_addresses && user == IR_ADD);
}

static void weigh(const struct ir_op *op, struct cost *cost)
{
    if (ir_op_infos[op->code].cost == COST_DIVIDE) {
        bool is_by_constant = op->operands[1]->code == IR_CONSTANT && op->code != IR_FDIV;
        cost->instructions = op->code == IR_FDIV ? FLOAT_DIVISION
                             : is_by_constant    ? DIVISION_BY_CONSTANT
                                                 : INTEGER_DIVISION;
        cost->class = is_by_constant ? LATENCY_INTEGER : cost->class;
    } else if (op->code == IR_MATH) {
        cost->instructions = MATH_FUNCTION;
    } else if (op->code == IR_SQRT && !op->immediate) {
        cost->instructions = EXACT_ROOT;
    } else if (op->code == IR_REDUCE || op->code == IR_SCAN || op->code == IR_SCAN_EXCLUSIVE) {
        cost->instructions = 10; /* a shuffle and a sum for each halving */
    } else if (op->code == IR_LOAD || op->code == IR_STORE) {
        cost->instructions = (ir_access_bytes(op) + WIDEST_ACCESS - 1) / WIDEST_ACCESS;
    }
    if (cost->instructions > 1 && op->type == IR_F64 && !ir_is_access(op))
        cost->pipe = PIPE_DOUBLE;
}

static bool is_unrolled(const struct ir_block *block)
{
    if (block->latch != block || block->last->id - block->first->id > LONGEST_UNROLLED)
        return false;
    IR_EACH_OP (op, block)
        if (ir_is_stall_point(op) || op->code == IR_ATOMIC)
            return false;
    return true;
}

static bool steps_evenly(const struct folder *folder, const struct ir_op *op)
{
    bool is_phi = op->code == IR_PHI,
         is_even = is_phi || op->code == IR_COMPARE || is_linear(folder->forms, op);
    for (unsigned i = 0; i < op->operand_count; i++) {
        const struct ir_op *operand = op->operands[i];
        is_even &= operand->block != op->block || operand->code == IR_CONSTANT ||
                   (is_phi ? folder->forms[operand->id].part == folder->forms[op->id].part
                           : folder->is_counter[operand->id]);
    }
    return is_even;
}

/* Of a short loop's counting, its branch stands for the share that is left in each iteration. */
static void fold_block(struct folder *folder, const struct ir_block *block)
{
    bool unrolled = is_unrolled(block);
    IR_EACH_OP (op, block) {
        struct cost *cost = &folder->costs->by_op[op->id];
        const struct form *form = &folder->forms[op->id];
        folder->is_counter[op->id] = unrolled && steps_evenly(folder, op) && !ir_is_float(op->type);
        bool is_index = (ir_is_integer(op->type) || op->type == IR_PTR) && op->code != IR_CONSTANT;
        cost->is_twin = is_index && has_twin(folder, op);
        cost->is_free |= cost->is_twin || is_taken_by_user(form, op) ||
                         (folder->is_counter[op->id] && (form->only_addresses || !form->varies)) ||
                         (op->code >= IR_GROUP_ID && op->code <= IR_WIDTH && op->code != IR_LANE);
        if (op->code == IR_FMUL && cost->is_free)
            folder->costs->by_op[form->user->id].flops++;
        cost->is_unrolled = unrolled && op == block->last;
        cost->pipe = form->varies || cost->pipe != PIPE_INTEGER ? cost->pipe : PIPE_NONE;
        weigh(op, cost);
    }
}

void fold_instructions(struct arena *arena, const struct ir_module *module, struct costs *costs)
{
    struct folder folder = {arena, costs, costs->forms,
                            .is_counter = ARENA_NEW(arena, bool, module->op_count)};
    IR_EACH_BLOCK (block, module)
        fold_block(&folder, block);
}
