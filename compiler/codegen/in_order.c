/* Computes the components of a store in memory's order, where they are one formula applied to the
 * components of loads. `a[i] * 2 + b[i]` on float4s then needs no sorting of components at all. The
 * code for the single components is emitted too, and LLVM drops it if nothing else uses it. */
#include "compiler/codegen/emitter.h"

#include <string.h>

enum { MAX_NODES = 48 };

typedef const struct ir_op *tuple[IR_MAX_COMPONENTS];

struct formula {
    struct emitter *e;
    unsigned count;        /* of components */
    unsigned loads, mixes; /* leaves that need no sorting, and those that do */
    unsigned node_count;
    struct {
        tuple ops;
        LLVMValueRef value;
    } nodes[MAX_NODES];
};

static LLVMValueRef from_load(struct formula *formula, const tuple ops)
{
    const struct ir_op *load = ops[0]->operands[0];
    const struct held *held = &formula->e->held[load->id];
    for (unsigned i = 0; i < formula->count; i++)
        if (ops[i]->code != IR_PART || ops[i]->operands[0] != load || ops[i]->immediate != i)
            return NULL;
    if (load->components != formula->count || held->whole_stamp != formula->e->visit_stamp)
        return NULL;
    formula->loads += held->whole != NULL;
    return held->whole;
}

static LLVMValueRef from_scalars(struct formula *formula, const tuple ops)
{
    struct emitter *e = formula->e;
    LLVMValueRef pattern = LLVMGetPoison(type_of(e, ops[0]->type, formula->count));
    unsigned picks[IR_MAX_WIDTH * IR_MAX_COMPONENTS], length = formula->count * e->width;
    for (unsigned i = 0; i < formula->count; i++)
        pattern = LLVMBuildInsertElement(e->builder, pattern, scalar_of(e, ops[i], 0),
                                         integer(e->i32, i), "");
    for (unsigned i = 0; i < length; i++)
        picks[i] = i % formula->count;
    return shuffle(e, pattern, NULL, picks, length);
}

static LLVMValueRef from_one_vector(struct formula *formula, const struct ir_op *op)
{
    unsigned picks[IR_MAX_WIDTH * IR_MAX_COMPONENTS], length = formula->count * formula->e->width;
    for (unsigned i = 0; i < length; i++)
        picks[i] = i / formula->count;
    formula->mixes++;
    return shuffle(formula->e, vector_of(formula->e, op), NULL, picks, length);
}

static LLVMValueRef compute(struct formula *formula, const tuple ops);

static LLVMValueRef from_operands(struct formula *formula, const tuple ops)
{
    const struct ir_op *first = ops[0];
    if (ir_effect_of(first) != EFFECT_NONE ||
        ir_op_infos[first->code].varies != IF_AN_OPERAND_DOES || first->code == IR_MATH ||
        first->code == IR_RSQRT)
        return NULL;
    for (unsigned i = 0; i < formula->count; i++)
        if (ops[i]->code != first->code || ops[i]->immediate != first->immediate ||
            ops[i]->block != formula->e->visit->block ||
            !keeps_vector(&formula->e->plan->values[ops[i]->id]))
            return NULL;
    LLVMValueRef operands[3];
    for (unsigned k = 0; k < first->operand_count; k++) {
        tuple column = {0};
        for (unsigned i = 0; i < formula->count; i++)
            column[i] = ops[i]->operands[k];
        operands[k] = compute(formula, column);
        if (!operands[k])
            return NULL;
    }
    return emit_arithmetic(formula->e, first, operands);
}

static LLVMValueRef compute(struct formula *formula, const tuple ops)
{
    for (unsigned i = 0; i < formula->node_count; i++)
        if (memcmp(formula->nodes[i].ops, ops, sizeof(tuple)) == 0)
            return formula->nodes[i].value;
    bool uniform = true, same = true, alike = ops[0]->type != IR_PTR;
    for (unsigned i = 0; i < formula->count; i++) {
        uniform &= is_uniform(shape_of(formula->e->plan, ops[i]));
        same &= ops[i] == ops[0];
        alike &= ops[i]->type == ops[0]->type;
    }
    /* LLVM shuffles masks badly. */
    if (!alike || formula->node_count == MAX_NODES || ((uniform || same) && ops[0]->type == IR_I1))
        return NULL;
    unsigned node = formula->node_count++;
    memcpy(formula->nodes[node].ops, ops, sizeof(tuple));
    return formula->nodes[node].value = uniform                   ? from_scalars(formula, ops)
                                        : same                    ? from_one_vector(formula, ops[0])
                                        : ops[0]->code == IR_PART ? from_load(formula, ops)
                                                                  : from_operands(formula, ops);
}

/* NULL if they are no such formula. */
LLVMValueRef compute_in_order(struct emitter *e, struct ir_op *const *components, unsigned count)
{
    struct formula formula = {.e = e, .count = count};
    tuple ops = {0};
    memcpy(ops, components, count * sizeof(*components));
    LLVMValueRef whole = compute(&formula, ops);
    return formula.mixes <= formula.loads + 1 ? whole : NULL;
}
