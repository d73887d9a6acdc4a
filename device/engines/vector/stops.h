/* Takes what a call of vector code has done to the scheduler. */
#pragma once

#include "device/engines/vector/moves.h"
#include "device/progress/work_group.h"

static inline struct entry entry_after(const struct stop *stop)
{
    return (struct entry){stop->lanes, stop->op + (stop->kind != STOP_INTERRUPTED),
                          stop->sub_group};
}

static inline bool is_turn_stop(const struct kernel_code *code, const struct stop *stop)
{
    return stop->kind == STOP_REACHED && code->module->ops[stop->op]->code == IR_TURN;
}

bool has_turn_stop(const struct kernel_code *code, const struct frame *frame);

/* By lane, the addresses that lanes were about to access when they last stopped at a turn op. */
static inline uint64_t *turn_addresses_of(const struct kernel_code *code,
                                          const struct work_group *group, uint32_t sub_group)
{
    return (uint64_t *)(group->registers + sub_group_registers(code->plan, sub_group));
}

/* These return false if the scheduler refuses. The first takes the lanes that are no longer in the
 * work-group's `live`. The second takes all stops, but only notes the addresses of turn ops. */
bool take_returns(struct work_group *group, const struct call *call);
bool take_stops(const struct kernel_code *code, const struct frame *frame,
                struct work_group *group);
