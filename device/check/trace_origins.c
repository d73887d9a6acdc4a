/* Traces each pointer back to its argument or variable, through offsets, choices and integers. Most
 * have one origin for good, and then cost nothing to follow. */
#include "device/check/trace_origins.h"

#include <string.h>

#define NOT_YET UINT32_MAX

static uint32_t origin_of_choice(const struct check *check, const struct ir_op *op)
{
    uint32_t found = NOT_YET;
    for (unsigned i = op->code == IR_SELECT; i < op->operand_count; i++) {
        const struct ir_op *operand = op->operands[i];
        uint32_t origin = check->origins[operand->id];
        /* A null or unwritten pointer is as far outside one object as outside any other. */
        bool is_nowhere =
            op->type == IR_PTR && (operand->code == IR_CONSTANT || operand->code == IR_UNDEFINED);
        if (origin != NOT_YET && !is_nowhere)
            found = found == NOT_YET || found == origin ? origin : ORIGIN_SEVERAL;
    }
    return found;
}

/* The first word of an image's description is the address of its pixels. */
static uint32_t origin_of_load(const struct check *check, const struct ir_op *load)
{
    uint32_t from = check->origins[load->operands[0]->id];
    if (from == NOT_YET)
        return NOT_YET;
    const struct checked_object *object = object_from(check, from);
    if (!object || !object->pixels || load->components > 1)
        return ORIGIN_SEVERAL;
    return load->operands[0]->code == IR_OFFSET ? ORIGIN_NONE : object->pixels->origin;
}

static uint32_t origin_of(const struct check *check, const struct ir_op *op)
{
    if (!may_be_address(op->type))
        return ORIGIN_NONE;
    uint32_t first = op->operand_count ? check->origins[op->operands[0]->id] : ORIGIN_NONE;
    switch (op->code) {
    case IR_PARAMETER:
        return check->parameter_origins[op->immediate];
    case IR_VARIABLE:
        return check->variable_origins[op->immediate];
    case IR_OFFSET:
    case IR_PART:
        return first;
    case IR_BITCAST:
        return first == ORIGIN_NONE && op->type == IR_PTR ? ORIGIN_SEVERAL : first;
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR: {
        uint32_t second = check->origins[op->operands[1]->id];
        return first == NOT_YET || second == NOT_YET ? NOT_YET
                                                     : combine_origins(op->code, first, second);
    }
    case IR_SELECT:
    case IR_PHI:
        return origin_of_choice(check, op);
    case IR_LOAD:
        return origin_of_load(check, op);
    case IR_ATOMIC:
    case IR_SHUFFLE:
        return ORIGIN_SEVERAL;
    default:
        return ORIGIN_NONE;
    }
}

static bool revise(struct check *check)
{
    bool changed = false;
    for (uint32_t id = 0; id < check->module->op_count; id++) {
        uint32_t old = check->origins[id], origin = origin_of(check, check->module->ops[id]);
        if (origin == old || origin == NOT_YET || old == ORIGIN_SEVERAL)
            continue;
        check->origins[id] = old == NOT_YET ? origin : ORIGIN_SEVERAL;
        changed = true;
    }
    return changed;
}

/* A choice among nothing but null pointers. Its users have waited for it. */
static bool settle_choices(struct check *check)
{
    bool changed = false;
    for (uint32_t id = 0; id < check->module->op_count; id++) {
        enum ir_opcode code = check->module->ops[id]->code;
        if (check->origins[id] == NOT_YET && (code == IR_PHI || code == IR_SELECT)) {
            check->origins[id] = ORIGIN_SEVERAL;
            changed = true;
        }
    }
    return changed;
}

void trace_origins(struct check *check)
{
    check->origins = ARENA_NEW(check->arena, uint32_t, check->module->op_count);
    memset(check->origins, 0xff, check->module->op_count * sizeof(*check->origins));
    while (revise(check) || settle_choices(check))
        ;
}

struct search {
    const struct check *check;
    bool *follows;
    LIST(const struct ir_op *) pending;
    bool passes_memory;
};

static void follow(struct search *search, const struct ir_op *op)
{
    if (search->check->origins[op->id] != ORIGIN_SEVERAL || search->follows[op->id])
        return;
    search->follows[op->id] = true;
    LIST_PUSH(search->check->arena, search->pending, op);
}

static void follow_operands(struct search *search)
{
    while (search->pending.count) {
        const struct ir_op *op = search->pending.items[--search->pending.count];
        search->passes_memory |= op->code == IR_LOAD;
        if (ir_is_access(op) || op->code == IR_SHUFFLE)
            continue;
        for (unsigned i = 0; i < (op->code == IR_OFFSET ? 1 : op->operand_count); i++)
            follow(search, op->operands[i]);
    }
}

const bool *ops_to_follow(const struct check *check)
{
    const struct ir_module *module = check->module;
    struct search search = {check, .follows = ARENA_NEW(check->arena, bool, module->op_count)};
    for (uint32_t id = 0; id < module->op_count; id++)
        if (ir_is_access(module->ops[id]))
            follow(&search, module->ops[id]->operands[0]);
    follow_operands(&search);

    for (uint32_t id = 0; id < module->op_count && search.passes_memory; id++) {
        const struct ir_op *op = module->ops[id];
        for (unsigned i = 1; op->code == IR_STORE && i < op->operand_count; i++) {
            search.follows[id] |= check->origins[op->operands[i]->id] != ORIGIN_NONE;
            follow(&search, op->operands[i]);
        }
    }
    follow_operands(&search);
    return search.follows;
}
