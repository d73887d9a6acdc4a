/* Finds the forms of a module's values. Indices are taken never to wrap. */
#include "device/model/forms.h"

#include <xxhash.h>

enum { WIDEST_ALIGNMENT = 7 };

static uint8_t zero_bits_of(uint64_t number)
{
    return __builtin_ctzll(number | 1 << WIDEST_ALIGNMENT);
}

static uint8_t fewer(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static struct form scaled(struct form form, uint64_t factor)
{
    return (struct form){form.part * factor, (int64_t)(form.constant * factor),
                         .zero_bits =
                             fewer(form.zero_bits + zero_bits_of(factor), WIDEST_ALIGNMENT)};
}

static struct form sum_of(struct form a, struct form b)
{
    return (struct form){a.part + b.part, (int64_t)((uint64_t)a.constant + b.constant),
                         .zero_bits = fewer(a.zero_bits, b.zero_bits)};
}

bool is_linear(const struct form *forms, const struct ir_op *op)
{
    const struct ir_op *second = op->operand_count > 1 ? op->operands[1] : NULL;
    switch (op->code) {
    case IR_ADD:
    case IR_SUB:
    case IR_OFFSET:
    case IR_SEXT:
    case IR_NARROW:
        return true;
    case IR_ZEXT:
        return op->operands[0]->type != IR_I1;
    case IR_MUL:
    case IR_SHL:
        return second && second->code == IR_CONSTANT;
    case IR_OR: { /* LLVM writes a sum so if no bit carries */
        const struct form *first = &forms[op->operands[0]->id];
        return second && second->code == IR_CONSTANT && !(second->immediate >> first->zero_bits) &&
               !(second->immediate & first->constant);
    }
    default:
        return false;
    }
}

static struct form linear_form(const struct form *forms, const struct ir_op *op)
{
    struct form a = forms[op->operands[0]->id], b = forms[op->operands[op->operand_count - 1]->id];
    switch (op->code) {
    case IR_ADD:
    case IR_OR:
        return sum_of(a, b);
    case IR_SUB:
        return sum_of(a, scaled(b, UINT64_MAX));
    case IR_OFFSET:
        return sum_of(a, scaled(b, op->immediate));
    case IR_MUL:
        return scaled(a, b.constant);
    case IR_SHL:
        return scaled(a, UINT64_C(1) << (b.constant & 63));
    default:
        return scaled(a, 1);
    }
}

static uint8_t all_zero_bits(const struct form *form)
{
    return fewer(form->zero_bits, zero_bits_of(form->constant));
}

/* A counter keeps the zero bits of its start and its step. */
static uint8_t zero_bits_of_phi(const struct form *forms, const struct ir_op *phi)
{
    uint8_t bits = WIDEST_ALIGNMENT;
    for (unsigned i = 0; i < phi->operand_count; i++) {
        const struct ir_op *given = phi->operands[i];
        if (given->id > phi->id)
            given = given->code == IR_ADD && given->operands[0] == phi ? given->operands[1] : given;
        bits = given->id < phi->id ? fewer(bits, all_zero_bits(&forms[given->id])) : 0;
    }
    return bits;
}

static struct form form_of(const struct form *forms, const struct ir_op *op)
{
    if (op->code == IR_CONSTANT)
        return (struct form){0, ir_sign_extend(op->type, op->immediate),
                             .zero_bits = WIDEST_ALIGNMENT};
    if (is_linear(forms, op))
        return linear_form(forms, op);
    struct form form = {.part = XXH3_64bits(&op->id, sizeof(op->id)) | 1};
    if (op->code == IR_VARIABLE || (op->code == IR_PARAMETER && op->type == IR_PTR))
        form.zero_bits = WIDEST_ALIGNMENT;
    else if (op->code == IR_PHI)
        form.zero_bits = zero_bits_of_phi(forms, op);
    for (unsigned i = 0; i < op->operand_count && (op->code == IR_AND || op->code == IR_MUL); i++)
        if (all_zero_bits(&forms[op->operands[i]->id]) > form.zero_bits)
            form.zero_bits = all_zero_bits(&forms[op->operands[i]->id]);
    return form;
}

static bool pass_dependence_on(struct form *forms, const struct ir_op *op)
{
    struct form *form = &forms[op->id], before = *form;
    enum ir_varies rule = ir_op_infos[op->code].varies;
    form->varies |= rule == ALWAYS || (rule == BY_OWN_RULE && op->code != IR_PHI) ||
                    (op->code == IR_LOAD && op->space == IR_PRIVATE);
    if (op->code == IR_GROUP_ID || op->code == IR_GLOBAL_ID)
        form->dimensions = 1 << op->immediate;
    if (op->code == IR_ATOMIC ||
        (op->code == IR_LOAD && op->space != IR_GLOBAL && op->space != IR_CONSTANT_SPACE))
        form->dimensions = 7;
    for (unsigned i = 0; i < op->operand_count; i++) {
        form->varies |= forms[op->operands[i]->id].varies;
        form->dimensions |= forms[op->operands[i]->id].dimensions;
    }
    return form->varies != before.varies || form->dimensions != before.dimensions;
}

struct form *find_forms(struct arena *arena, const struct ir_module *module)
{
    struct form *forms = ARENA_NEW(arena, struct form, module->op_count);
    for (uint32_t id = 0; id < module->op_count; id++) {
        forms[id] = form_of(forms, module->ops[id]);
        forms[id].only_addresses = true;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = 0; id < module->op_count; id++)
            changed |= pass_dependence_on(forms, module->ops[id]);
    }
    for (uint32_t id = module->op_count; id-- > 0;) {
        const struct ir_op *op = module->ops[id];
        for (unsigned i = 0; i < op->operand_count; i++) {
            struct form *operand = &forms[op->operands[i]->id];
            operand->only_addresses &= ir_is_access(op) || op->code == IR_TURN
                                           ? !i
                                           : is_linear(forms, op) && forms[id].only_addresses;
            operand->uses++;
            operand->user = operand->user ?: op;
        }
    }
    return forms;
}
