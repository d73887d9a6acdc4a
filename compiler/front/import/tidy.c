/* Finishes an imported module: drops the parts that nothing uses, cuts loads down to the rest, and
 * finds the space of each access by tracing its pointer. */
#include "compiler/front/import/importer.h"

/* Sets of spaces, a bit each. A pointer that may be in several is generic. */
enum { ANY_SPACE = 1 << IR_GENERIC };

static bool is_needed(const struct importer *importer, const struct ir_op *op)
{
    if (op->code == IR_LOAD)
        return op->flags & IR_VOLATILE || importer->variant->faithful;
    return ir_effect_of(op) > EFFECT_LANES;
}

/* For each op, a bit for each of its components that is used. */
static uint16_t *find_uses(struct importer *importer)
{
    struct arena *arena = importer->front->scratch;
    uint16_t *used = ARENA_NEW(arena, uint16_t, importer->module->op_count);
    bool *reached = ARENA_NEW(arena, bool, importer->module->op_count);
    LIST(struct ir_op *) pending = {0};
    IR_EACH_BLOCK (block, importer->module)
        IR_EACH_OP (op, block)
            if ((reached[op->id] = is_needed(importer, op)))
                LIST_PUSH(arena, pending, op);
    while (pending.count) {
        const struct ir_op *op = pending.items[--pending.count];
        for (unsigned i = 0; i < op->operand_count; i++) {
            struct ir_op *operand = op->operands[i];
            used[operand->id] |= 1 << (op->code == IR_PART ? op->immediate : 0);
            if (!reached[operand->id])
                LIST_PUSH(arena, pending, operand);
            reached[operand->id] = true;
        }
    }
    return used;
}

/* Another work-item may be writing the components in between, so the checkers get a load for each
 * run of used ones. Otherwise one load spans them all. The parts follow their load. */
static void cut_load(struct importer *importer, struct ir_op *load, unsigned used)
{
    struct ir_op *parts[IR_MAX_COMPONENTS] = {0};
    struct access access = {load->operands[0], load->immediate, load->flags};
    importer->builder = ir_before(importer->module, load);
    for (unsigned first, end; used; used &= ~low_bits(end)) {
        first = __builtin_ctz(used);
        end = importer->variant->faithful ? first + __builtin_ctz(~(used >> first))
                                          : 32 - (unsigned)__builtin_clz(used);
        load_parts(importer, access_at(importer, access, first * ir_bytes(load->type)), load->type,
                   end - first, parts + first);
        (end - first > 1 ? parts[first]->operands[0] : parts[first])->space = load->space;
    }
    for (struct ir_op *part = load->next; part->code == IR_PART; part = part->next)
        ir_replace(part, parts[part->immediate]);
    ir_remove(load);
}

static void cut_loads(struct importer *importer)
{
    const uint16_t *used = find_uses(importer);
    LIST(struct ir_op *) loads = {0};
    IR_EACH_BLOCK (block, importer->module)
        IR_EACH_OP (op, block) {
            if (!used[op->id] && !is_needed(importer, op))
                ir_remove(op);
            else if (op->code == IR_LOAD && used[op->id] &&
                     used[op->id] != low_bits(op->components))
                LIST_PUSH(importer->front->scratch, loads, op);
        }
    LIST_EACH (load, loads)
        cut_load(importer, *load, used[(*load)->id]);
}

static unsigned space_of_parameter(const struct ir_parameter *parameter)
{
    return 1 << (parameter->kind == IR_PARAMETER_BYTES ? IR_CONSTANT_SPACE : parameter->space);
}

static unsigned spaces_of(const struct importer *importer, const struct ir_op *op,
                          const uint8_t *spaces)
{
    const struct ir_module *module = importer->module;
    unsigned found = 0;
    switch (op->code) {
    case IR_VARIABLE:
        return 1 << module->variables.items[op->immediate].space;
    case IR_PARAMETER:
        return space_of_parameter(&module->signature.parameters.items[op->immediate]);
    case IR_CONSTANT:
    case IR_UNDEFINED:
        return 0;
    case IR_OFFSET:
    case IR_SELECT:
    case IR_PHI:
        for (unsigned i = 0; i < op->operand_count; i++)
            found |= spaces[op->operands[i]->id];
        break;
    default:
        found = ANY_SPACE;
    }
    LLVMValueRef typed = found & ANY_SPACE ? map_get(&importer->declared_spaces, op) : NULL;
    return typed && space_of(typed) < IR_GENERIC ? 1u << space_of(typed) : found;
}

static uint8_t *trace_pointers(struct importer *importer)
{
    uint8_t *spaces = arena_array(importer->front->scratch, importer->module->op_count, 1);
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK (block, importer->module)
            IR_EACH_OP (op, block) {
                unsigned added = op->type == IR_PTR ? spaces_of(importer, op, spaces) : 0;
                changed |= (added & ~spaces[op->id]) != 0;
                spaces[op->id] |= added;
            }
    }
    return spaces;
}

/* A pointer from nowhere, such as a null one, counts as global, where an access to it faults. */
static enum ir_space single_space(unsigned spaces)
{
    if (!spaces || spaces == (1 << IR_GLOBAL | 1 << IR_CONSTANT_SPACE))
        return IR_GLOBAL;
    return __builtin_popcount(spaces) == 1 ? __builtin_ctz(spaces) : IR_GENERIC;
}

static void assign_spaces(struct importer *importer)
{
    const uint8_t *spaces = trace_pointers(importer);
    IR_EACH_BLOCK (block, importer->module)
        IR_EACH_OP (op, block)
            if (ir_is_access(op))
                op->space = single_space(spaces[op->operands[0]->id]);
}

void tidy_module(struct importer *importer)
{
    assign_spaces(importer);
    cut_loads(importer);
    ir_apply_replacements(importer->module);
}
