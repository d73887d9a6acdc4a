/* Turns named and split barriers into plain ones, where teams are known and come together.
 *
 * Suppose that IDs and counts follow from the local ID, that each ID is always named by the same
 * team, which makes one whole phase, and that all work-items reach each call together. Then no
 * phase is left open and nothing is misused, so barrier() does the same without the gateway. For
 * teams that lie inside sub-groups, it is enough that each sub-group comes together.
 *
 * All of a kernel's calls are folded, or none, since one that is left could meet any other. */
#include "compiler/passes/by_item.h"
#include "compiler/passes/pass.h"

#include <string.h>

struct items {
    uint64_t words[IR_MAX_GROUP / 64];
};

struct team {
    struct items members, callers, earlier_callers;
    uint32_t size, count; /* of the callers, and that they give */
    const struct ir_op *call;
};

struct folding {
    struct vector_plan *plan;
    struct by_item values;
    op_list registrations, signals;
    struct team **teams; /* by ID */
};

static void add_item(struct items *set, uint32_t item)
{
    set->words[item / 64] |= UINT64_C(1) << item % 64;
}

static bool are_equal(const struct items *a, const struct items *b)
{
    return memcmp(a, b, sizeof(*a)) == 0;
}

/* NULL if the ID is out of range. */
static struct team *team_of(struct folding *folding, uint64_t id)
{
    if (id >= folding->plan->variant.named_barriers)
        return NULL;
    if (!folding->teams[id])
        folding->teams[id] = ARENA_NEW(folding->plan->module->arena, struct team, 1);
    return folding->teams[id];
}

static const uint64_t *operand_by_item(struct folding *folding, const struct ir_op *op, unsigned i)
{
    return op->immediate & IR_VENDOR_BANK ? NULL
                                          : values_by_item(&folding->values, op->operands[i]);
}

/* Blocks end at stall points, so no two are in one block. */
static bool always_precedes(const struct ir_op *first, const struct ir_op *second)
{
    const struct ir_block *block = second->block;
    while (block->id > first->block->id)
        block = block->dominator;
    return block == first->block;
}

static bool take_registration(struct folding *folding, struct ir_op *op)
{
    const uint64_t *ids = operand_by_item(folding, op, 0), *joins = operand_by_item(folding, op, 1);
    if (!ids || !joins || folding->signals.count)
        return false;
    for (uint32_t item = 0; item < folding->plan->group_size; item++) {
        struct team *team = joins[item] ? team_of(folding, ids[item]) : NULL;
        if (joins[item] && !team)
            return false;
        if (team)
            add_item(&team->members, item);
    }
    LIST_PUSH(folding->plan->module->arena, folding->registrations, op);
    return true;
}

static bool is_whole_phase(const struct team *team, bool counted)
{
    static const struct items nobody;
    if (!are_equal(&team->earlier_callers, &nobody) &&
        !are_equal(&team->earlier_callers, &team->callers))
        return false;
    return are_equal(&team->members, counted ? &nobody : &team->callers) &&
           (!counted || team->size == team->count);
}

/* Says whether a team spans several sub-groups. */
static bool take_signal(struct folding *folding, const struct ir_op *op, bool *spans)
{
    const struct vector_plan *plan = folding->plan;
    bool counted = ir_has_trait(op, COUNTED);
    const uint64_t *ids = operand_by_item(folding, op, 0);
    const uint64_t *counts = counted ? operand_by_item(folding, op, 1) : NULL;
    if (!ids || (counted && !counts))
        return false;
    LIST_EACH (registration, folding->registrations)
        if (!always_precedes(*registration, op))
            return false;
    for (uint32_t item = 0; item < plan->group_size; item++) {
        struct team *team = team_of(folding, ids[item]);
        if (team && team->call != op)
            *team = (struct team){team->members, .earlier_callers = team->callers,
                                  .count = counted ? counts[item] : 0, .call = op};
        if (!team || (counted && counts[item] != team->count))
            return false;
        uint32_t first = item - item % plan->width;
        *spans |= team->size && !(team->callers.words[first / 64] >> first % 64);
        add_item(&team->callers, item);
        team->size++;
    }
    for (uint32_t item = 0; item < plan->group_size; item++)
        if (!is_whole_phase(folding->teams[ids[item]], counted))
            return false;
    return true;
}

/* A wait is over at once if each work-item has surely signalled its barrier before. */
static bool follows_signal(struct folding *folding, const struct ir_op *wait)
{
    const uint64_t *ids = wait->operand_count ? operand_by_item(folding, wait, 0) : NULL;
    for (uint32_t i = folding->signals.count; i-- > 0;) {
        const struct ir_op *signal = folding->signals.items[i];
        bool is_same = ids && signal->operand_count
                           ? memcmp(ids, operand_by_item(folding, signal, 0),
                                    folding->plan->group_size * sizeof(*ids)) == 0
                           : !wait->operand_count && !signal->operand_count;
        if (is_same && always_precedes(signal, wait))
            return true;
    }
    return false;
}

/* Finds the op that a call becomes; a wait stays as it is. */
static bool take_call(struct folding *folding, struct ir_op *op, enum ir_opcode *code)
{
    const struct block_plan *facts = &folding->plan->blocks[op->block->id];
    const struct ir_op_info *info = &ir_op_infos[op->code];
    bool spans = meets_whole_group(op);
    *code = op->code;
    if (info->action == GATEWAY_WAIT)
        return follows_signal(folding, op);
    if (op->code == IR_LEAVE || (op->code == IR_REGISTER && !take_registration(folding, op)) ||
        (info->bank == BANK_NAMED && !take_signal(folding, op, &spans)))
        return false;
    if (info->bank == BANK_NAMED || info->bank == BANK_SPLIT)
        LIST_PUSH(folding->plan->module->arena, folding->signals, op);
    *code = spans ? IR_BARRIER : IR_SUB_GROUP_BARRIER;
    return !facts->pending && !(spans && facts->group_pending);
}

bool fold_barriers(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    /* A spin may wait for a team that would then be held up with the others. */
    if (!plan->has_stops || plan->has_turns || !plan->group_size)
        return false;
    struct folding folding = {
        plan, by_item_of(plan),
        .teams = ARENA_NEW(module->arena, struct team *, plan->variant.named_barriers)};
    enum ir_opcode *codes = ARENA_NEW(module->arena, enum ir_opcode, module->blocks.count);
    IR_EACH_BLOCK (block, module) {
        struct ir_op *op = stall_of(plan, block);
        if (op && ir_effect_of(op) == EFFECT_GATEWAY && !take_call(&folding, op, &codes[block->id]))
            return false;
    }
    IR_EACH_BLOCK (block, module) {
        struct ir_op *op = stall_of(plan, block);
        if (!op || ir_effect_of(op) != EFFECT_GATEWAY)
            continue;
        op->code = codes[block->id];
        op->operand_count = 0;
        if (ir_op_infos[op->code].action == GATEWAY_WAIT)
            ir_remove(op);
    }
    return folding.signals.count || folding.registrations.count;
}
