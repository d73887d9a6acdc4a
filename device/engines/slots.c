/* Gives each value of a module its home, so that a sub-group keeps only what it must. */
#include "device/engines/slots.h"

enum { MOST_WORDS = 1 << 30 };

/* A stretch is a run of ops that an entry always executes in one go: it ends with a block or at a
 * stall point. */
struct lifetime {
    uint32_t stretch, last_use;
    bool is_kept;
};

struct assignment {
    const struct ir_module *module;
    struct slots *slots;
    struct lifetime *lifetimes;
    uint32_t *free_words; /* temporary slots whose values have died */
    uint32_t free_count;
    uint64_t temporary_words; /* handed out in this stretch */
};

static void note_use(struct lifetime *lifetimes, const struct ir_op *value, const struct ir_op *at)
{
    struct lifetime *lifetime = &lifetimes[value->id];
    lifetime->is_kept |= lifetime->stretch != lifetimes[at->id].stretch;
    if (at->id > lifetime->last_use)
        lifetime->last_use = at->id;
}

static void find_lifetimes(const struct ir_module *module, struct lifetime *lifetimes)
{
    uint32_t stretch = 0;
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block) {
            lifetimes[op->id] = (struct lifetime){stretch, op->id, op->code == IR_PHI};
            stretch += ir_is_stall_point(op) || !op->next;
        }
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            for (unsigned i = 0; i < op->operand_count; i++)
                note_use(lifetimes, op->operands[i],
                         op->code == IR_PHI ? block->predecessors.items[i]->last : op);
}

static struct home new_home(struct assignment *assignment, const struct ir_op *op)
{
    uint64_t *sizes = assignment->slots->words, words = op->components * assignment->module->width;
    if (op->code == IR_CONSTANT || assignment->lifetimes[op->id].is_kept) {
        enum area area = op->code == IR_CONSTANT ? AREA_CONSTANT : AREA_KEPT;
        sizes[area] += words;
        return (struct home){area, sizes[area] - words};
    }
    if (op->components == 1 && assignment->free_count)
        return (struct home){AREA_TEMPORARY, assignment->free_words[--assignment->free_count]};
    assignment->temporary_words += words;
    if (assignment->temporary_words > sizes[AREA_TEMPORARY])
        sizes[AREA_TEMPORARY] = assignment->temporary_words;
    return (struct home){AREA_TEMPORARY, assignment->temporary_words - words};
}

/* This follows the result's assignment, so that no op writes over its own operands. */
static void free_dead_operands(struct assignment *assignment, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count && op->code != IR_PHI; i++) {
        uint32_t id = op->operands[i]->id;
        struct home home = assignment->slots->homes[id];
        if (home.area == AREA_TEMPORARY && assignment->lifetimes[id].last_use == op->id) {
            assignment->free_words[assignment->free_count++] = home.word;
            assignment->lifetimes[id].last_use = UINT32_MAX;
        }
    }
}

static void assign_block(struct assignment *assignment, const struct ir_block *block)
{
    struct slots *slots = assignment->slots;
    uint32_t phis = 0;
    IR_EACH_OP (op, block) {
        phis += op->code == IR_PHI;
        if (op->type != IR_VOID)
            slots->homes[op->id] = new_home(assignment, op);
        free_dead_operands(assignment, op);
    }
    assignment->temporary_words = assignment->free_count = 0;
    if (phis > slots->most_phis)
        slots->most_phis = phis;
}

static void fill_constants(const struct ir_module *module, const struct slots *slots)
{
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            for (unsigned lane = 0; op->code == IR_CONSTANT && lane < module->width; lane++)
                slots->constants[slots->homes[op->id].word + lane] = op->immediate;
}

static uint64_t private_alignment(const struct ir_module *module)
{
    uint64_t alignment = sizeof(uint64_t);
    LIST_EACH (variable, module->variables)
        if (variable->space == IR_PRIVATE && variable->alignment > alignment)
            alignment = variable->alignment;
    return alignment;
}

const struct slots *assign_slots(struct arena *arena, const struct ir_module *module)
{
    struct slots *slots = ARENA_NEW(arena, struct slots, 1);
    struct assignment assignment = {
        .module = module,
        .slots = slots,
        .lifetimes = ARENA_NEW(arena, struct lifetime, module->op_count),
        .free_words = ARENA_NEW(arena, uint32_t, module->op_count),
    };
    struct home *homes = ARENA_NEW(arena, struct home, module->op_count);
    if (!slots || !assignment.lifetimes || !assignment.free_words || !homes)
        return NULL;

    slots->homes = homes;
    slots->private_alignment = private_alignment(module);
    slots->private_stride = round_up(module->private_bytes, slots->private_alignment);
    find_lifetimes(module, assignment.lifetimes);
    IR_EACH_BLOCK (block, module)
        assign_block(&assignment, block);
    for (unsigned area = 0; area < AREA_COUNT; area++)
        if (slots->words[area] >= MOST_WORDS)
            return NULL;
    slots->constants = ARENA_NEW(arena, uint64_t, slots->words[AREA_CONSTANT]);
    if (!slots->constants)
        return NULL;
    fill_constants(module, slots);
    return slots;
}
