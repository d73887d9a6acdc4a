/* Finds the values that could have undefined bits, and carries those from operands to results. */
#include "device/check/shadows.h"

#include "device/check/undefined_bits.h"

bool may_reach_unwritten(const struct check *check, const struct ir_op *access)
{
    const struct checked_object *object = fixed_object(check, access->operands[0]);
    return !object || object->space != IR_GLOBAL || object->written_bits;
}

static bool may_have_undefined_bits(const struct check *check, const uint32_t *places,
                                    const struct ir_op *op)
{
    if (op->type == IR_VOID || op->code == IR_PRINT || op->code == IR_ASK)
        return false;
    if (op->code == IR_UNDEFINED)
        return op->immediate != 0;
    if (op->code == IR_SHUFFLE)
        return true;
    if (ir_is_access(op))
        return may_reach_unwritten(check, op) ||
               (op->flags & IR_BUILT_IN && places[op->operands[0]->id]);
    for (unsigned i = 0; i < op->operand_count; i++)
        if (places[op->operands[i]->id])
            return true;
    return false;
}

void plan_shadows(struct shadow_plan *plan, struct check *check)
{
    const struct ir_module *module = check->module;
    const struct slots *slots = check->slots;
    uint32_t temporaries = slots->words[AREA_TEMPORARY] / module->width;
    *plan = (struct shadow_plan){
        .check = check,
        .places = ARENA_NEW(check->arena, uint32_t, module->op_count),
        .count = 1 + temporaries + slots->words[AREA_KEPT] / module->width,
        .saved = ARENA_NEW(check->arena, struct shadow, slots->most_phis),
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t id = 0; id < module->op_count; id++) {
            if (plan->places[id] || !may_have_undefined_bits(check, plan->places, module->ops[id]))
                continue;
            struct home home = slots->homes[id];
            plan->places[id] =
                1 + (home.area == AREA_KEPT ? temporaries : 0) + home.word / module->width;
            changed = true;
        }
    }
}

void add_undefined_bits(const struct shadow_plan *plan, struct shadow *shadow, unsigned lane,
                        struct undefined_bits undefined)
{
    if (!undefined.bits)
        return;
    if (!shadow->by_lane)
        shadow->by_lane =
            ARENA_NEW(plan->check->arena, struct undefined_bits, plan->check->module->width);
    shadow->lanes |= lane_bit(lane);
    shadow->by_lane[lane] = undefined;
}

static void copy_shadow(const struct shadow_plan *plan, struct shadow *to,
                        const struct shadow *from, uint64_t lanes)
{
    to->lanes &= ~lanes;
    EACH_LANE (lane, from->lanes & lanes)
        add_undefined_bits(plan, to, lane, from->by_lane[lane]);
}

static struct undefined_bits undefined_bits_in_lane(struct shadows shadows, const struct step *step,
                                                    unsigned lane)
{
    const struct ir_op *op = step->op;
    uint64_t values[3] = {0}, bits[3] = {0};
    struct undefined_bits result = {0};
    for (unsigned i = op->operand_count; i--;) {
        const struct shadow *operand = shadow_of(shadows, op->operands[i]);
        values[i] = operand_values(step, i)[lane];
        if (!(operand->lanes >> lane & 1))
            continue;
        bits[i] = operand->by_lane[lane].bits;
        if (op->code != IR_SELECT || i != (operand_values(step, 0)[lane] ? 2 : 1) || !result.bits)
            result = operand->by_lane[lane];
    }
    result.bits = undefined_bits_of_result(op, values, bits);
    return result;
}

static struct undefined_bits undefined_bits_across_lanes(struct shadows shadows,
                                                         const struct step *step, unsigned lane)
{
    const struct ir_op *op = step->op;
    const struct shadow *given = shadow_of(shadows, op->operands[0]);
    uint64_t undefined_lanes = given->lanes & step->lanes.mask;
    if (op->code == IR_SHUFFLE) {
        const struct shadow *choice = shadow_of(shadows, op->operands[1]);
        uint64_t source = operand_values(step, 1)[lane];
        if (!(choice->lanes >> lane & 1) &&
            (source >= IR_MAX_WIDTH || !(step->lanes.mask >> source & 1)))
            return (struct undefined_bits){ir_wrap(op->type, UINT64_MAX), op, .offset = source};
        if (!(choice->lanes >> lane & 1))
            return undefined_lanes >> source & 1 ? given->by_lane[source]
                                                 : (struct undefined_bits){0};
        given = choice;
        undefined_lanes = lane_bit(lane);
    } else if (op->code != IR_BALLOT) {
        undefined_lanes &= lanes_combined(op, step->lanes.mask, lane);
    }
    if (!undefined_lanes)
        return (struct undefined_bits){0};
    struct undefined_bits undefined = given->by_lane[first_lane(undefined_lanes)];
    undefined.bits = op->code == IR_BALLOT ? undefined_lanes : ir_wrap(op->type, UINT64_MAX);
    return undefined;
}

void pass_undefined_bits(struct shadows shadows, const struct step *step)
{
    const struct ir_op *op = step->op;
    struct shadow *result = shadow_of(shadows, op);
    uint64_t lanes = step->lanes.mask, undefined_lanes = 0;
    result->lanes &= ~lanes;
    if (op->code == IR_PART) {
        copy_shadow(shadows.plan, result, shadow_of(shadows, op->operands[0]) + op->immediate,
                    lanes);
        return;
    }
    for (unsigned i = 0; i < op->operand_count; i++)
        undefined_lanes |= shadow_of(shadows, op->operands[i])->lanes & lanes;
    if (op->code == IR_UNDEFINED)
        EACH_LANE (lane, lanes)
            add_undefined_bits(
                shadows.plan, result, lane,
                (struct undefined_bits){ir_wrap(op->type, UINT64_MAX), .source = op});
    else if (op->code == IR_SHUFFLE || (undefined_lanes && ir_effect_of(op) == EFFECT_LANES))
        EACH_LANE (lane, lanes)
            add_undefined_bits(shadows.plan, result, lane,
                               undefined_bits_across_lanes(shadows, step, lane));
    else
        EACH_LANE (lane, undefined_lanes)
            add_undefined_bits(shadows.plan, result, lane,
                               undefined_bits_in_lane(shadows, step, lane));
}

void pass_undefined_bits_to_phis(struct shadows shadows, uint64_t lanes, const struct ir_block *to,
                                 unsigned edge)
{
    const struct shadow_plan *plan = shadows.plan;
    uint64_t undefined_lanes = 0;
    IR_EACH_PHI (phi, to)
        undefined_lanes |=
            shadow_of(shadows, phi)->lanes | shadow_of(shadows, phi->operands[edge])->lanes;
    if (!(undefined_lanes & lanes))
        return;
    IR_EACH_PHI (phi, to)
        copy_shadow(plan, &plan->saved[phi->id - to->first->id],
                    shadow_of(shadows, phi->operands[edge]), lanes);
    IR_EACH_PHI (phi, to)
        copy_shadow(plan, shadow_of(shadows, phi), &plan->saved[phi->id - to->first->id], lanes);
}
