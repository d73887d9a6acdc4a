/* Counts the registers that a work-item needs: its values that are live at once, and its arrays. */
#include "compiler/base/map.h"
#include "device/model/costs.h"

enum { REGISTER_BYTES = 4, FIXED_REGISTERS = 8, GRAIN = 8 };

struct lives {
    const struct ir_module *module;
    const struct costs *costs;
    uint32_t *owners; /* by op id: the op whose register it uses */
    uint32_t *ends;
};

/* What is the same in all lanes has registers of its own. An index needs only its low half. */
static uint32_t registers_of(const struct lives *lives, const struct ir_op *op)
{
    const struct form *form = &lives->costs->forms[op->id];
    if (op->type == IR_VOID || op->type == IR_I1 || op->components > 1 ||
        lives->owners[op->id] != op->id || (!form->varies && !ir_is_float(op->type)) ||
        op->code == IR_CONSTANT || op->code == IR_PARAMETER)
        return 0;
    bool is_near = op->type == IR_PTR
                       ? form->user && ir_is_access(form->user) && form->user->space == IR_LOCAL
                       : form->only_addresses;
    return ir_bytes(op->type) > REGISTER_BYTES && !is_near ? 2 : 1;
}

static void find_owners(struct arena *arena, struct lives *lives)
{
    struct map by_part = {0};
    for (uint32_t id = 0; id < lives->module->op_count; id++) {
        struct map_key key = {lives->costs->forms[id].part, 0};
        const struct ir_op *first = map_find(&by_part, key);
        lives->owners[id] = first && lives->costs->by_op[id].is_twin ? first->id : id;
        lives->ends[id] = id;
        if (lives->owners[id] == id)
            map_insert(arena, &by_part, key, lives->module->ops[id]);
    }
}

/* A value from outside a loop lives through all of it. */
static void note_use(struct lives *lives, const struct ir_op *value, const struct ir_op *at)
{
    const struct ir_op *owner = lives->module->ops[lives->owners[value->id]];
    uint32_t end = at->id;
    for (const struct ir_block *loop = at->block->loop; loop && !ir_loop_holds(loop, owner->block);
         loop = loop->outer)
        end = loop->latch->last->id;
    if (end > lives->ends[owner->id])
        lives->ends[owner->id] = end;
}

/* By op id, those that are live after it. */
static uint32_t *count_live(struct arena *arena, const struct ir_module *module,
                            const struct costs *costs)
{
    struct lives lives = {module, costs, ARENA_NEW(arena, uint32_t, module->op_count),
                          ARENA_NEW(arena, uint32_t, module->op_count)};
    uint32_t *live = ARENA_NEW(arena, uint32_t, module->op_count);
    find_owners(arena, &lives);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            for (unsigned i = 0; i < op->operand_count && !costs->by_op[op->id].is_twin; i++)
                note_use(&lives, op->operands[i],
                         op->code == IR_PHI ? block->predecessors.items[i]->last : op);
    for (uint32_t id = 0; id < module->op_count; id++) {
        live[id] += registers_of(&lives, module->ops[id]) + (id ? live[id - 1] : 0);
        live[lives.ends[id]] -= registers_of(&lives, module->ops[id]);
    }
    return live;
}

/* An innermost loop stores and loads again, in each iteration, what it has no room for. */
static void charge_spills(const struct ir_module *module, struct costs *costs, const uint32_t *live,
                          uint32_t room)
{
    IR_EACH_BLOCK (block, module) {
        uint32_t most = 0;
        for (uint32_t id = block->first->id; id <= block->last->id; id++)
            most = live[id] > most ? live[id] : most;
        uint32_t length = block->last->id - block->first->id;
        if (most > room && !costs->by_op[block->last->id].is_free)
            costs->by_op[block->last->id].spills =
                most - room < length / 2 ? most - room : length / 2;
    }
}

void count_registers(const struct observed_launch *launch, struct costs *costs)
{
    const struct ir_module *module = launch->module;
    const struct description *core = &launch->options->model;
    const uint64_t *size = launch->request->range.enqueued_size;
    const uint32_t *live = count_live(launch->arena, module, costs);
    uint64_t most = 0, arrays = module->private_bytes / REGISTER_BYTES;
    for (uint32_t id = 0; id < module->op_count; id++)
        most = live[id] > most ? live[id] : most;

    /* The compiler keeps within what lets one work-group run. */
    uint64_t items = round_up(size[0] * size[1] * size[2], (uint64_t)module->width * core->engines);
    uint64_t limit = core->registers / items / GRAIN * GRAIN;
    limit = limit > core->item_registers  ? core->item_registers
            : limit > 2 * FIXED_REGISTERS ? limit
                                          : 2 * FIXED_REGISTERS;
    uint64_t wanted = round_up(most + arrays + FIXED_REGISTERS + core->spare_registers, GRAIN),
             room = limit - FIXED_REGISTERS;
    costs->registers = wanted < limit ? wanted : limit;
    costs->spilled_bytes = module->private_bytes + (most > room ? most - room : 0) * REGISTER_BYTES;
    charge_spills(module, costs, live, room);
}
