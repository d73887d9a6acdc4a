/* The vector engine's driver: it calls a kernel's machine code, and takes the stops that the code
 * lists to the scheduler. A work-group that never stops never has a scheduler set up. */
#include "device/host/core.h"

#include <string.h>

static bool begin_launch(struct launch *launch)
{
    launch->register_bytes = register_file_size(launch->request->code->plan, launch->sub_groups);
    return true;
}

static const uint64_t *stall_operands(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *op)
{
    uint64_t start =
        op->operand_count ? sub_group_registers(launch->request->code->plan, sub_group) : 0;
    return (const uint64_t *)(group->registers + start);
}

static struct entry entry_after(const struct stop *stop)
{
    return (struct entry){stop->lanes, stop->op + (stop->kind != STOP_INTERRUPTED),
                          stop->sub_group};
}

/* These come last, so that the rest of each sub-group is in the table and can rest with them. */
static void take_turn_stops(struct core *core, struct work_group *group)
{
    bool useful = core_end_turn(core, group);
    for (uint32_t i = 0; i < core->frame.stop_count; i++) {
        const struct stop *stop = &core->stops[i];
        if (stop->kind == STOP_REACHED && core->launch->module->ops[stop->op]->code == IR_TURN)
            scheduler_give_up(&group->scheduler, &core->turns, entry_after(stop), useful);
    }
}

static bool carry_out(struct core *core, struct work_group *group, struct entry entry,
                      const struct ir_op *op)
{
    struct scheduler *scheduler = &group->scheduler;
    const uint64_t *first = stall_operands(core->launch, group, entry.sub_group, op);
    if (op->code == IR_GATHER)
        return scheduler_gather(scheduler, entry, op->operand_count ? first : NULL);
    if (op->code != IR_LAP)
        return scheduler_call(scheduler, entry, op,
                              (const uint64_t *[]){first, first + scheduler->table.width});
    scheduler_defer(scheduler, entry);
    return gathering_count_lap(&scheduler->gathering, entry, op);
}

/* The lanes that were running beside them are in no stop, and are lost with the launch. */
static bool has_trapped(struct core *core, const struct work_group *group)
{
    const struct stop *last =
        core->frame.stop_count ? &core->stops[core->frame.stop_count - 1] : NULL;
    if (!last || last->kind != STOP_TRAPPED)
        return false;
    core_trap(core, group, core->launch->module->ops[last->op],
              table_lanes(&group->scheduler.table, entry_after(last)));
    return true;
}

static bool take_stops(struct core *core, struct work_group *group)
{
    const struct ir_module *module = core->launch->module;
    bool has_turn_stops = false;
    for (uint32_t i = 0; i < core->frame.stop_count; i++) {
        const struct stop *stop = &core->stops[i];
        const struct ir_op *op = module->ops[stop->op];
        if (stop->kind != STOP_REACHED)
            scheduler_defer(&group->scheduler, entry_after(stop));
        else if (op->code == IR_TURN)
            has_turn_stops = true;
        else if (!carry_out(core, group, entry_after(stop), op))
            return false;
    }
    if (has_turn_stops)
        take_turn_stops(core, group);
    return true;
}

static void find_stopped(const struct core *core, const struct work_group *group, uint64_t *stopped)
{
    memset(stopped, 0, group->place.sub_groups * sizeof(*stopped));
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        stopped[core->stops[i].sub_group] |= core->stops[i].lanes;
}

static bool start_groups(struct core *core, struct work_group *group)
{
    run_group_function *run_group = core->launch->request->code->run_group;
    struct frame *frame = &core->frame;
    frame->stop_count = 0;
    frame->behind = NOWHERE;
    while (!frame->stop_count) {
        if (core->next_index == core->end_index || *frame->interrupt)
            return false;
        core_advance(core);
        run_group(frame, START_OF_KERNEL);
    }
    core_adopt(core, group);
    find_stopped(core, group, group->live);
    for (uint32_t sub_group = 0; sub_group < group->place.sub_groups; sub_group++)
        scheduler_admit(&group->scheduler, sub_group, group->live[sub_group]);
    if (!has_trapped(core, group) && !take_stops(core, group))
        core_misuse(core, group);
    return true;
}

static bool take_return(struct work_group *group, uint32_t sub_group, uint64_t lanes)
{
    group->live[sub_group] &= ~lanes;
    return !lanes || scheduler_return(&group->scheduler, (struct entry){lanes, NOWHERE, sub_group});
}

static bool run_whole_group(struct core *core, struct work_group *group, uint32_t after)
{
    scheduler_take_all(&group->scheduler);
    core->frame.behind = NOWHERE;
    core->launch->request->code->run_group(&core->frame, after);

    if (has_trapped(core, group))
        return false;
    uint64_t stopped[MAX_SUB_GROUPS];
    find_stopped(core, group, stopped);
    for (uint32_t sub_group = 0; sub_group < group->place.sub_groups; sub_group++)
        if (!take_return(group, sub_group, group->live[sub_group] & ~stopped[sub_group]))
            return false;
    return true;
}

static bool run_lanes(struct core *core, struct work_group *group, struct entry entry)
{
    core->frame.behind = gathering_behind(&group->scheduler.gathering, entry);
    core->launch->request->code->run_entry(&core->frame, entry.next - 1, entry.sub_group,
                                           entry.lanes);
    if (has_trapped(core, group))
        return false;
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        entry.lanes &= ~core->stops[i].lanes;
    return take_return(group, entry.sub_group, entry.lanes);
}

static void run_entry(struct core *core, struct work_group *group, struct entry entry)
{
    const struct kernel_code *code = core->launch->request->code;
    core->frame.stop_count = 0;
    bool is_fine = resumes_whole_group(code->plan, code->module->ops[entry.next - 1])
                       ? run_whole_group(core, group, entry.next - 1)
                       : run_lanes(core, group, entry);
    if (!is_fine || !take_stops(core, group))
        core_misuse(core, group);
}

const struct engine vector_engine = {
    .begin_launch = begin_launch,
    .start_groups = start_groups,
    .run_entry = run_entry,
    .turn_addresses = stall_operands,
};
