/* Carries out the ops that lanes have stopped at. */
#include "device/engines/vector/stops.h"

bool has_turn_stop(const struct kernel_code *code, const struct frame *frame)
{
    for (uint32_t i = 0; i < frame->stop_count; i++)
        if (is_turn_stop(code, &frame->stops[i]))
            return true;
    return false;
}

bool take_returns(struct work_group *group, const struct call *call)
{
    struct scheduler *scheduler = &group->scheduler;
    uint32_t first = call->is_whole_group ? 0 : call->entry.sub_group;
    uint32_t end = call->is_whole_group ? group->place.sub_groups : first + 1;
    for (uint32_t sub_group = first; sub_group < end; sub_group++) {
        struct entry gone = {first_lanes(scheduler->table.width) & ~group->live[sub_group], NOWHERE,
                             sub_group};
        gone.lanes = item_set_among(&scheduler->gateway.live, table_lanes(&scheduler->table, gone));
        if (!call->entry.next)
            scheduler_admit(scheduler, sub_group, group->live[sub_group]);
        else if (gone.lanes && !scheduler_return(scheduler, gone))
            return false;
    }
    return true;
}

/* `listed` moves past the op's operands. */
static bool carry_out(const struct kernel_code *code, struct work_group *group, struct entry entry,
                      const uint64_t **listed)
{
    struct scheduler *scheduler = &group->scheduler;
    const struct ir_op *op = code->module->ops[entry.next - 1];
    uint64_t values[2][IR_MAX_WIDTH];
    for (unsigned i = 0; i < op->operand_count; i++) {
        read_stop_operand(code->plan, op->operands[i], *listed, entry.lanes,
                          op->code == IR_TURN ? turn_addresses_of(code, group, entry.sub_group)
                                              : values[i]);
        *listed += stop_operand_words(code->plan, op->operands[i]);
    }
    if (op->code == IR_TURN)
        return true;
    if (op->code == IR_GATHER)
        return scheduler_gather(scheduler, entry, op->operand_count ? values[0] : NULL);
    if (op->code != IR_LAP)
        return scheduler_call(scheduler, entry, op, (const uint64_t *[]){values[0], values[1]});
    scheduler_defer(scheduler, entry);
    return gathering_count_lap(&scheduler->gathering, entry, op);
}

bool take_stops(const struct kernel_code *code, const struct frame *frame, struct work_group *group)
{
    const uint64_t *listed = frame->operands;
    for (const struct stop *stop = frame->stops; stop < frame->stops + frame->stop_count; stop++) {
        if (stop->kind != STOP_REACHED)
            scheduler_defer(&group->scheduler, entry_after(stop));
        else if (!carry_out(code, group, entry_after(stop), &listed))
            return false;
    }
    return true;
}
