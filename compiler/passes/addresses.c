/* The address analysis. It writes each value as a sum, finds what changes it in its loop, and finds
 * the object that each pointer points into. A kernel may move a pointer far outside its object and
 * come back; only an address that is accessed is sure to lie inside. */
#include "compiler/passes/pass.h"

#include <string.h>

enum { MAX_TERMS = 8, SMALL_STEP = 16, SHORT_STEP = 1 << 16 };
enum { GREATEST_FACTOR = 1 << 30 }; /* that keeps a 32-bit index clear of a 64-bit sign */

/* Whether the op is its first operand times one constant, plus its second times another. */
static bool is_linear(const struct ir_op *op, uint32_t scales[2])
{
    scales[0] = scales[1] = 1;
    switch (op->code) {
    case IR_OFFSET:
        scales[1] = op->immediate;
        return true;
    case IR_SUB:
        scales[1] = -1;
        break;
    case IR_MUL:
    case IR_SHL: {
        uint64_t factor = op->operands[1]->immediate;
        scales[0] = op->code == IR_MUL ? factor : UINT64_C(1) << factor % ir_bits(op->type);
        scales[1] = 0;
        if (op->operands[1]->code != IR_CONSTANT)
            return false;
        break;
    }
    case IR_ADD:
    case IR_SEXT:
    case IR_ZEXT:
        break;
    default:
        return false;
    }
    return ir_bits(op->operands[0]->type) >= 32;
}

/* Puts the term in its place among the others, and returns their new number. */
static unsigned add_term(struct term *terms, unsigned count, struct term term)
{
    unsigned place = 0;
    while (place < count && terms[place].op->id < term.op->id)
        place++;
    if (place < count && terms[place].op == term.op) {
        terms[place].scale += term.scale;
        return count;
    }
    memmove(&terms[place + 1], &terms[place], (count - place) * sizeof(term));
    terms[place] = term;
    return count + 1;
}

/* An op that is not linear, or that has too many terms, is its own one term. */
static struct sum sum_of(const struct vector_plan *plan, const struct ir_op *op)
{
    if (op->code == IR_CONSTANT)
        return (struct sum){.constant = op->immediate};
    struct term terms[2 * MAX_TERMS];
    struct sum sum = {0};
    uint32_t scales[2];
    bool linear = is_linear(op, scales);
    for (unsigned i = 0; linear && i < 2 && i < op->operand_count; i++) {
        const struct sum *part = &plan->addresses[op->operands[i]->id].sum;
        sum.constant += scales[i] * part->constant;
        for (const struct term *term = part->terms; term < part->terms + part->count; term++)
            sum.count =
                add_term(terms, sum.count, (struct term){term->op, scales[i] * term->scale});
    }
    if (!linear || sum.count > MAX_TERMS)
        sum = (struct sum){.count = add_term(terms, 0, (struct term){op, 1})};
    sum.terms = arena_copy(plan->module->arena, terms, sum.count * sizeof(*terms));
    return sum;
}

bool have_same_terms(const struct sum *a, const struct sum *b)
{
    bool same = a->count == b->count;
    for (unsigned i = 0; same && i < a->count; i++)
        same = a->terms[i].op == b->terms[i].op && a->terms[i].scale == b->terms[i].scale;
    return same;
}

unsigned changes_in(const struct vector_plan *plan, const struct ir_block *loop,
                    const struct ir_op *op)
{
    if (is_outside(loop, op))
        return 0;
    return op->block->loop == loop ? plan->addresses[op->id].changes : BY_OTHER_PHI;
}

static unsigned changes_of(const struct vector_plan *plan, const struct ir_op *op)
{
    if (op->code == IR_PHI && op->block->loop == op->block) {
        int64_t step = step_of_counter(op);
        bool is_small = step >= -SMALL_STEP && step <= SMALL_STEP;
        return !step ? BY_OTHER_PHI : is_small ? BY_COUNTER : BY_FAST_COUNTER;
    }
    if (ir_effect_of(op) != EFFECT_NONE)
        return BY_READ;
    unsigned changes = op->code == IR_PHI ? BY_BRANCH : 0;
    for (unsigned i = 0; i < op->operand_count; i++)
        changes |= changes_in(plan, op->block->loop, op->operands[i]);
    return changes;
}

bool reads_in_sequence(const struct vector_plan *plan, const struct ir_op *op)
{
    const struct ir_block *loop = op->block->loop;
    if (op->code != IR_LOAD || !loop || op->components > 1)
        return false;
    const struct sum *sum = &plan->addresses[op->operands[0]->id].sum;
    uint32_t step = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        const struct ir_op *term = sum->terms[i].op;
        if (term->code == IR_PHI && term->block == loop && step_of_counter(term))
            step += sum->terms[i].scale * step_of_counter(term);
        else if (changes_in(plan, loop, term))
            return false;
    }
    return step == ir_bytes(op->type);
}

static enum reversal greater(enum reversal a, enum reversal b)
{
    return a > b ? a : b;
}

/* Short steps add up, in a product or round a loop. */
static enum reversal repeated(enum reversal once)
{
    return once == A_LITTLE_BACK ? BACK_BY_AN_INT : once;
}

static enum reversal reversal_of_index(const struct ir_op *op, const struct address *addresses)
{
    switch (op->code) {
    case IR_CONSTANT:
        return op->immediate <= UINT32_MAX    ? NEVER_BACK
               : -op->immediate <= SHORT_STEP ? A_LITTLE_BACK
                                              : FAR_BACK;
    case IR_ZEXT:
    case IR_LOCAL_ID:
    case IR_GLOBAL_ID:
    case IR_GROUP_ID:
    case IR_LOCAL_SIZE:
    case IR_GLOBAL_SIZE:
    case IR_GROUP_COUNT:
        return NEVER_BACK;
    case IR_SEXT:
        return op->flags & IR_NOT_NEGATIVE ? NEVER_BACK : BACK_BY_AN_INT;
    case IR_MUL:
    case IR_SHL: {
        const struct ir_op *factor = op->operands[1];
        uint64_t most = op->code == IR_MUL ? GREATEST_FACTOR : __builtin_ctz(GREATEST_FACTOR);
        if (factor->code == IR_CONSTANT ? factor->immediate > most : op->code == IR_SHL)
            return FAR_BACK;
        return repeated(
            greater(addresses[op->operands[0]->id].before, addresses[factor->id].before));
    }
    case IR_ADD:
        return greater(addresses[op->operands[0]->id].before,
                       addresses[op->operands[1]->id].before);
    default:
        return FAR_BACK;
    }
}

/* Of a pointer that passes through the op. */
static enum reversal through(const struct ir_op *op, enum reversal so_far,
                             const struct address *addresses)
{
    if (op->code != IR_OFFSET)
        return op->code == IR_PHI && op->block->loop == op->block ? repeated(so_far) : so_far;
    return op->immediate > GREATEST_FACTOR ? FAR_BACK
                                           : greater(so_far, addresses[op->operands[1]->id].before);
}

static bool is_same_object(const struct ir_op *a, const struct ir_op *b)
{
    return a && b && a->code == b->code && a->immediate == b->immediate;
}

static bool take_from_operands(const struct ir_op *op, struct address *addresses)
{
    struct address *address = &addresses[op->id], old = *address;
    if (op->code == IR_PARAMETER || op->code == IR_VARIABLE)
        address->object = op;
    else if (!passes_pointer_on(op) && op->code != IR_UNDEFINED)
        address->before = FAR_BACK;
    address->is_known |= !passes_pointer_on(op) && op->code != IR_UNDEFINED;
    for (unsigned i = 0; passes_pointer_on(op) && i < op->operand_count; i++) {
        struct address given = addresses[op->operands[i]->id];
        if (!given.is_known)
            continue;
        address->object = !address->is_known                              ? given.object
                          : is_same_object(address->object, given.object) ? address->object
                                                                          : NULL;
        address->is_known = true;
        address->before = greater(address->before, through(op, given.before, addresses));
    }
    return old.object != address->object || old.is_known != address->is_known ||
           old.before != address->before;
}

/* A pointer that is stored or made an integer may be moved in any way. */
static bool give_to_operands(const struct ir_op *op, struct address *addresses)
{
    bool changed = false;
    for (unsigned i = ir_is_access(op); i < op->operand_count; i++) {
        struct address *given = &addresses[op->operands[i]->id];
        enum reversal after = passes_pointer_on(op)
                                  ? through(op, addresses[op->id].after, addresses)
                              : op->code == IR_TURN ? NEVER_BACK
                                                    : FAR_BACK;
        if (op->operands[i]->type == IR_PTR && after > given->after) {
            given->after = after;
            changed = true;
        }
    }
    return changed;
}

static struct function_plan *function_numbered(struct vector_plan *plan, uint64_t number)
{
    while (plan->functions.count <= number)
        LIST_PUSH(plan->module->arena, plan->functions, (struct function_plan){0});
    return &plan->functions.items[number];
}

static void find_calls(struct vector_plan *plan)
{
    plan->functions.count = 0;
    IR_EACH_BLOCK (block, plan->module) {
        if (function_after(block))
            function_numbered(plan, function_after(block)->immediate)->entry = block->successors[0];
        IR_EACH_OP (op, block) {
            op_list *calls =
                op->code == IR_CALL ? &function_numbered(plan, op->immediate)->calls : NULL;
            if (calls)
                LIST_PUSH(plan->module->arena, *calls, op);
        }
    }
}

bool find_addresses(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    ir_number(module);
    find_calls(plan);
    struct address *addresses = ARENA_NEW(module->arena, struct address, module->op_count);
    plan->addresses = addresses;
    /* Only a loop's phi has an operand that comes after it, and neither rule looks through that. */
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (op->type == IR_PTR || ir_is_integer(op->type))
            addresses[id].sum = sum_of(plan, op);
        if (ir_is_integer(op->type))
            addresses[id].before = reversal_of_index(op, addresses);
        if (op->block->loop)
            addresses[id].changes = changes_of(plan, op);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = 0; id < module->op_count; id++) {
            if (module->ops[id]->type == IR_PTR)
                changed |= take_from_operands(module->ops[id], addresses);
            changed |= give_to_operands(module->ops[module->op_count - 1 - id], addresses);
        }
    }
    return false;
}
