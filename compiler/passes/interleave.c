/* Interleaves private variables by lane, so that an access at a uniform index is one contiguous
 * vector. A variable is cut into granules, and the lanes' copies of a granule lie side by side.
 * One whose address escapes keeps each lane's copy in one piece. */
#include "compiler/passes/pass.h"

/* Pointers that may stand for one another, through a choice or a call, with their variables. */
struct family {
    struct family *head;          /* NULL in the one that speaks for all */
    const struct ir_op *variable; /* any of them */
    bool escapes;
    uint32_t accesses[9]; /* by the size of a component */
    uint32_t alignment;   /* that the least aligned component is short of its size at, or 0 */
};

struct families {
    const struct vector_plan *plan;
    struct family *by_op, *by_variable;
};

static struct family *head_of(struct family *family)
{
    for (; family->head; family = family->head)
        family->head = family->head->head ?: family->head;
    return family;
}

static struct family *family_of(const struct families *families, const struct ir_op *op)
{
    return head_of(op->code == IR_VARIABLE ? &families->by_variable[op->immediate]
                                           : &families->by_op[op->id]);
}

static void unite(const struct families *families, const struct ir_op *a, const struct ir_op *b)
{
    struct family *first = family_of(families, a), *second = family_of(families, b);
    if (first != second && b->type == IR_PTR && b->code != IR_UNDEFINED)
        first->head = second;
}

static void find_relatives(const struct families *families, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++)
        if (passes_pointer_on(op) || op->code == IR_COMPARE)
            unite(families, op, op->operands[i]);
    if (op->code == IR_ARGUMENT)
        LIST_EACH (call, *calls_for(families->plan, op))
            unite(families, op, (*call)->operands[op->immediate]);
}

static void note_source(const struct families *families, const struct ir_op *op)
{
    const struct ir_module *module = families->plan->module;
    struct family *family = family_of(families, op);
    if (op->code == IR_VARIABLE && module->variables.items[op->immediate].space == IR_PRIVATE)
        family->variable = op;
    else if (op->type == IR_PTR && op->code != IR_ARGUMENT)
        family->escapes |= !passes_pointer_on(op);
}

static void note_use(const struct families *families, const struct ir_op *op, unsigned operand)
{
    struct family *family = family_of(families, op->operands[operand]);
    if ((op->code == IR_LOAD || op->code == IR_STORE) && operand == 0) {
        unsigned size = ir_bytes(ir_access_type(op));
        family->accesses[size] += op->components;
        if (op->immediate < size && (!family->alignment || op->immediate < family->alignment))
            family->alignment = op->immediate ? op->immediate : 1;
    } else {
        family->escapes |= !passes_pointer_on(op) && op->code != IR_COMPARE && op->code != IR_CALL;
    }
}

static unsigned choose_granule(const struct family *use)
{
    unsigned granule = 4;
    for (unsigned size = 1; size <= 8; size *= 2)
        if (use->accesses[size] > use->accesses[granule])
            granule = size;
    return use->alignment && use->alignment < granule ? use->alignment : granule;
}

struct rewrite {
    struct ir_builder builder;
    struct ir_op *access;
    uint32_t variable;
    unsigned granule, width;
};

static struct ir_op *constant(struct rewrite *rewrite, enum ir_type type, uint64_t bits)
{
    return ir_emit(&rewrite->builder, IR_CONSTANT, type, bits, 0, NULL);
}

static struct ir_op *advance(struct rewrite *rewrite, struct ir_op *pointer, struct ir_op *index,
                             uint64_t scale)
{
    return IR_EMIT(&rewrite->builder, IR_OFFSET, IR_PTR, scale, pointer, index);
}

/* Offsets are already scaled by the width, which is right but for the bytes inside a granule. */
static struct ir_op *address_of(struct rewrite *rewrite, unsigned byte, unsigned size)
{
    struct ir_builder *builder = &rewrite->builder;
    struct ir_op *pointer = rewrite->access->operands[0];
    uint64_t inside = size < rewrite->granule ? byte % rewrite->granule : 0;
    if (rewrite->access->immediate >= rewrite->granule || size >= rewrite->granule) {
        uint64_t distance = (byte - inside) * rewrite->width + inside;
        return byte ? advance(rewrite, pointer, constant(rewrite, IR_I64, distance), 1) : pointer;
    }
    pointer = advance(rewrite, pointer, constant(rewrite, IR_I64, byte), rewrite->width);
    struct ir_op *start = ir_emit(builder, IR_VARIABLE, IR_PTR, rewrite->variable, 0, NULL);
    struct ir_op *end = IR_EMIT(builder, IR_BITCAST, IR_I64, 0, pointer);
    start = IR_EMIT(builder, IR_BITCAST, IR_I64, 0, start);
    struct ir_op *place = IR_EMIT(builder, IR_SUB, IR_I64, 0, end, start);
    struct ir_op *shift = constant(rewrite, IR_I64, __builtin_ctz(rewrite->width));
    struct ir_op *mask = constant(rewrite, IR_I64, rewrite->granule - 1);
    place = IR_EMIT(builder, IR_LSHR, IR_I64, 0, place, shift);
    place = IR_EMIT(builder, IR_AND, IR_I64, 0, place, mask);
    return advance(rewrite, pointer, place, 1 - (uint64_t)rewrite->width);
}

static enum ir_type integer_of(unsigned size)
{
    return IR_I8 + __builtin_ctz(size);
}

static struct ir_op *convert(struct rewrite *rewrite, enum ir_opcode code, enum ir_type type,
                             struct ir_op *value)
{
    return value->type == type ? value : IR_EMIT(&rewrite->builder, code, type, 0, value);
}

static struct ir_op *load_component(struct rewrite *rewrite, unsigned component)
{
    struct ir_builder *builder = &rewrite->builder;
    enum ir_type type = rewrite->access->type, whole = integer_of(ir_bytes(type));
    unsigned size = ir_bytes(type), piece = size < rewrite->granule ? size : rewrite->granule;
    struct ir_op *value = NULL;
    INVARIANT(size > 0);
    for (unsigned byte = 0; byte < size; byte += piece) {
        struct ir_op *address = address_of(rewrite, component * size + byte, piece);
        struct ir_op *part =
            IR_EMIT(builder, IR_LOAD, piece == size ? type : integer_of(piece), piece, address);
        part->space = IR_PRIVATE;
        if (piece == size)
            return part;
        part = convert(rewrite, IR_ZEXT, whole, part);
        part = IR_EMIT(builder, IR_SHL, whole, 0, part, constant(rewrite, whole, 8UL * byte));
        value = value ? IR_EMIT(builder, IR_OR, whole, 0, value, part) : part;
    }
    return convert(rewrite, IR_BITCAST, type, value);
}

static void store_component(struct rewrite *rewrite, unsigned component)
{
    struct ir_builder *builder = &rewrite->builder;
    struct ir_op *value = rewrite->access->operands[1 + component];
    unsigned size = ir_bytes(value->type),
             piece = size < rewrite->granule ? size : rewrite->granule;
    enum ir_type whole = integer_of(size);
    for (unsigned byte = 0; byte < size; byte += piece) {
        struct ir_op *part = value;
        if (piece < size) {
            part = convert(rewrite, IR_BITCAST, whole, part);
            part = IR_EMIT(builder, IR_LSHR, whole, 0, part, constant(rewrite, whole, 8UL * byte));
            part = convert(rewrite, IR_NARROW, integer_of(piece), part);
        }
        struct ir_op *address = address_of(rewrite, component * size + byte, piece);
        IR_EMIT(builder, IR_STORE, IR_VOID, piece, address, part)->space = IR_PRIVATE;
    }
}

static void rewrite_access(struct rewrite *rewrite)
{
    struct ir_op *access = rewrite->access;
    if (access->code == IR_STORE) {
        for (unsigned component = 0; component < access->components; component++)
            store_component(rewrite, component);
        ir_remove(access);
    } else if (access->components == 1) {
        ir_replace(access, load_component(rewrite, 0));
    } else {
        while (access->next->code == IR_PART)
            ir_replace(access->next, load_component(rewrite, access->next->immediate));
        ir_remove(access);
    }
}

/* Needs move_parts_to_loads. */
bool interleave_private(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    struct families families = {plan, ARENA_NEW(module->arena, struct family, module->op_count),
                                ARENA_NEW(module->arena, struct family, module->variables.count)};
    for (uint32_t id = 0; id < module->op_count; id++)
        find_relatives(&families, module->ops[id]);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        note_source(&families, op);
        for (unsigned i = 0; i < op->operand_count; i++)
            if (op->operands[i]->type == IR_PTR)
                note_use(&families, op, i);
    }

    bool changed = false;
    for (uint32_t id = 0, count = module->op_count; id < count; id++) {
        struct ir_op *op = module->ops[id];
        const struct family *family = family_of(&families, ir_is_access(op) ? op->operands[0] : op);
        if (family->escapes || !family->variable)
            continue;
        unsigned granule = choose_granule(family);
        uint32_t variable = family->variable->immediate;
        if (op->code == IR_VARIABLE)
            plan->privates[op->immediate].stride = granule;
        else if (op->code == IR_OFFSET)
            op->immediate *= plan->width;
        else if (ir_is_access(op))
            rewrite_access(
                &(struct rewrite){ir_before(module, op), op, variable, granule, plan->width});
        changed = true;
    }
    ir_apply_replacements(module);
    return changed;
}
