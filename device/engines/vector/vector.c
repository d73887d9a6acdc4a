/* Calls a kernel's machine code, and takes the stops that the code lists to the scheduler. A
 * work-group that never stops never has a scheduler set up. */
#include "device/engines/vector/vector.h"

#include "device/engines/print.h"
#include "device/progress/failure.h"

#include <string.h>

struct vector_core {
    struct frame frame;
    struct launch *launch;
    const struct kernel_code *code;
    struct turns *turns;
    struct stop stops[IR_MAX_GROUP];
};

static bool begin_launch(struct launch *launch)
{
    launch->register_bytes = register_file_size(launch->request->code->plan, launch->sub_groups);
    launch->core_bytes = sizeof(struct vector_core);
    return true;
}

static int32_t print(struct frame *frame, const char *format, const void *arguments)
{
    return printer_print(((struct vector_core *)frame)->launch->printer, format, arguments);
}

static void begin_core(void *state, struct launch *launch, struct turns *turns)
{
    struct vector_core *core = state;
    const struct launch_request *request = launch->request;
    core->frame = (struct frame){
        .range = request->range,
        .arguments = request->arguments,
        .variables = request->code->variables,
        .interrupt = (const volatile uint32_t *)&launch->interrupt,
        .print = print,
        .local_bytes = request->local_bytes,
        .register_bytes = launch->register_bytes,
        .stops = core->stops,
    };
    memcpy(core->frame.local_size, request->range.enqueued_size, sizeof(core->frame.local_size));
    core->launch = launch;
    core->code = request->code;
    core->turns = turns;
}

static void use_memory_of(struct frame *frame, struct work_group *group)
{
    frame->local_memory = group->place.local_memory;
    frame->registers = group->registers;
    frame->live = group->live;
}

static void begin_call(struct vector_core *core)
{
    core->frame.turn_left = core->turns->current.left;
    core->frame.changed = core->frame.stop_count = 0;
    core->frame.behind = NOWHERE;
}

static struct entry entry_after(const struct stop *stop)
{
    return (struct entry){stop->lanes, stop->op + (stop->kind != STOP_INTERRUPTED),
                          stop->sub_group};
}

/* False after a trap. The lanes that were running beside it are then lost with the launch. */
static bool end_call(struct vector_core *core, const struct work_group *group)
{
    core->turns->current.left = core->frame.turn_left;
    turn_note_changes(core->turns, &core->turns->current, core->frame.changed);
    const struct stop *last =
        core->frame.stop_count ? &core->stops[core->frame.stop_count - 1] : NULL;
    if (!last || last->kind != STOP_TRAPPED)
        return true;
    fail_at_trap(core->launch, group, core->code->module->ops[last->op],
                 table_lanes(&group->scheduler.table, entry_after(last)));
    return false;
}

static const uint64_t *stall_operands(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *op)
{
    uint64_t start =
        op->operand_count ? sub_group_registers(launch->request->code->plan, sub_group) : 0;
    return (const uint64_t *)(group->registers + start);
}

/* These come last, so that the rest of each sub-group is in the table and can rest with them. */
static void take_turn_stops(struct vector_core *core, struct work_group *group)
{
    bool useful = turn_end(core->turns, &core->turns->current, group->restless);
    for (uint32_t i = 0; i < core->frame.stop_count; i++) {
        const struct stop *stop = &core->stops[i];
        if (stop->kind == STOP_REACHED && core->code->module->ops[stop->op]->code == IR_TURN)
            turn_give_up(core->turns, group, entry_after(stop), useful);
    }
}

static bool carry_out(struct vector_core *core, struct work_group *group, struct entry entry,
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

static bool take_stops(struct vector_core *core, struct work_group *group)
{
    bool has_turn_stops = false;
    for (uint32_t i = 0; i < core->frame.stop_count; i++) {
        const struct stop *stop = &core->stops[i];
        const struct ir_op *op = core->code->module->ops[stop->op];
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

static void find_stopped(const struct vector_core *core, const struct work_group *group,
                         uint64_t *stopped)
{
    memset(stopped, 0, group->place.sub_groups * sizeof(*stopped));
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        stopped[core->stops[i].sub_group] |= core->stops[i].lanes;
}

static bool start_groups(void *state, struct chunk *chunk, struct work_group *group)
{
    struct vector_core *core = state;
    struct frame *frame = &core->frame;
    use_memory_of(frame, group);
    do {
        if (chunk->next == chunk->end || *frame->interrupt)
            return false;
        chunk_take(chunk, core->launch, frame->group_id, frame->local_size);
        begin_call(core);
        core->code->run_group(frame, START_OF_KERNEL);
    } while (!frame->stop_count);

    work_group_begin(group, core->launch, chunk->next - 1, frame->group_id, frame->local_size);
    find_stopped(core, group, group->live);
    for (uint32_t sub_group = 0; sub_group < group->place.sub_groups; sub_group++)
        scheduler_admit(&group->scheduler, sub_group, group->live[sub_group]);
    if (end_call(core, group) && !take_stops(core, group))
        fail_at_refusal(core->launch, group);
    return true;
}

static bool take_return(struct work_group *group, uint32_t sub_group, uint64_t lanes)
{
    group->live[sub_group] &= ~lanes;
    return !lanes || scheduler_return(&group->scheduler, (struct entry){lanes, NOWHERE, sub_group});
}

static bool run_whole_group(struct vector_core *core, struct work_group *group, uint32_t after)
{
    scheduler_take_all(&group->scheduler);
    core->code->run_group(&core->frame, after);
    if (!end_call(core, group))
        return false;
    uint64_t stopped[MAX_SUB_GROUPS];
    find_stopped(core, group, stopped);
    for (uint32_t sub_group = 0; sub_group < group->place.sub_groups; sub_group++)
        if (!take_return(group, sub_group, group->live[sub_group] & ~stopped[sub_group]))
            return false;
    return true;
}

static bool run_lanes(struct vector_core *core, struct work_group *group, struct entry entry)
{
    core->frame.behind = gathering_behind(&group->scheduler.gathering, entry);
    core->code->run_entry(&core->frame, entry.next - 1, entry.sub_group, entry.lanes);
    if (!end_call(core, group))
        return false;
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        entry.lanes &= ~core->stops[i].lanes;
    return take_return(group, entry.sub_group, entry.lanes);
}

static void run_entry(void *state, struct work_group *group, struct entry entry)
{
    struct vector_core *core = state;
    memcpy(core->frame.group_id, group->place.id, sizeof(group->place.id));
    memcpy(core->frame.local_size, group->place.local_size, sizeof(group->place.local_size));
    use_memory_of(&core->frame, group);
    begin_call(core);
    bool is_fine = resumes_whole_group(core->code->plan, core->code->module->ops[entry.next - 1])
                       ? run_whole_group(core, group, entry.next - 1)
                       : run_lanes(core, group, entry);
    if (!is_fine || !take_stops(core, group))
        fail_at_refusal(core->launch, group);
}

static struct running running_at(const void *state, uint64_t address)
{
    const struct vector_core *core = state;
    (void)address;
    return (struct running){core->frame.group_id, .local_memory = core->frame.local_memory};
}

const struct engine vector_engine = {
    .begin_launch = begin_launch,
    .begin_core = begin_core,
    .start_groups = start_groups,
    .run_entry = run_entry,
    .turn_addresses = stall_operands,
    .running_at = running_at,
};
