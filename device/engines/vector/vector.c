/* Calls a kernel's machine code for each entry that the scheduler gives, or would give. A
 * work-group that never stops never has a scheduler set up. */
#include "device/engines/vector/vector.h"

#include "device/engines/print.h"
#include "device/engines/vector/kept.h"
#include "device/engines/vector/moves.h"
#include "device/engines/vector/stops.h"
#include "device/progress/failure.h"

#include <string.h>

struct vector_core {
    struct frame frame;
    struct launch *launch;
    const struct kernel_code *code;
    struct turns *turns;
    uint64_t sub_group_bytes;
    uint32_t record_words;
    struct moves *moves; /* NULL unless the kernel calls the gateway */
    struct stop stops[IR_MAX_GROUP];
    _Alignas(64) uint64_t operands[]; /* and then the moves */
};

static uint64_t operand_bytes(const struct launch *launch)
{
    return plan_has_stops(launch->request->code->plan)
               ? launch->items * sizeof(uint64_t[2]) * launch->module->width
               : 0;
}

static bool begin_launch(struct launch *launch)
{
    const struct vector_plan *plan = launch->request->code->plan;
    launch->register_bytes = register_file_size(plan, launch->sub_groups);
    launch->core_bytes = sizeof(struct vector_core) + operand_bytes(launch) +
                         (plan_calls_gateway(plan) ? sizeof(struct moves) : 0);
    return true;
}

static int32_t print(struct frame *frame, const char *format, const void *arguments)
{
    return printer_print(((struct vector_core *)frame)->launch->printer, format, arguments);
}

static uint64_t ask(struct frame *frame, uint64_t question, const void *details)
{
    return launch_ask(((struct vector_core *)frame)->launch, question, details);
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
        .ask = ask,
        .local_bytes = request->local_bytes,
        .register_bytes = launch->register_bytes,
        .stops = core->stops,
        .operands = core->operands,
    };
    if (launch->screen) {
        core->frame.screen = launch->screen;
        core->frame.sizes = launch->screen->sizes;
        core->frame.watched = launch->screen->watched;
        core->frame.watch = launch->screen->watch;
    }
    memcpy(core->frame.local_size, request->range.enqueued_size, sizeof(core->frame.local_size));
    core->launch = launch;
    core->code = request->code;
    core->turns = turns;
    core->sub_group_bytes = sub_group_registers(core->code->plan, 1);
    core->record_words = kept_record_words(core->code->plan);
    core->moves = NULL;
    if (plan_calls_gateway(core->code->plan)) {
        core->moves = (struct moves *)((char *)core->operands + operand_bytes(launch));
        moves_reset(core->moves, launch->group_count / launch->cores);
    }
}

static void use_memory_of(struct frame *frame, struct work_group *group)
{
    frame->local_memory = group->place.local_memory;
    frame->registers = group->registers;
    frame->live = group->live;
}

static void begin_call(struct vector_core *core, uint32_t behind)
{
    core->frame.turn_left = core->turns->current.left;
    core->frame.changed = core->frame.stop_count = core->frame.operand_count = 0;
    core->frame.behind = behind;
}

static void end_call(struct vector_core *core)
{
    core->turns->current.left = core->frame.turn_left;
    turn_note_changes(core->turns, &core->turns->current, core->frame.changed);
}

static void find_live_lanes(const struct vector_core *core, struct work_group *group)
{
    memset(group->live, 0, group->place.sub_groups * sizeof(*group->live));
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        group->live[core->stops[i].sub_group] |= core->stops[i].lanes;
}

static inline void call_for_lanes(struct vector_core *core, struct work_group *group,
                                  const struct call *call)
{
    struct entry entry = call->entry;
    uint32_t after = entry.next - 1;
    uint64_t lanes = entry.lanes;
    if (call->scalars) {
        uint64_t *part = (uint64_t *)(group->registers + entry.sub_group * core->sub_group_bytes);
        lanes = take_kept((struct kept *)(part + group->scheduler.table.width), core->record_words,
                          call->scalars, lanes);
    }
    if (lanes != entry.lanes) {
        core->stops[core->frame.stop_count++] =
            (struct stop){entry.lanes & ~lanes, after, entry.sub_group, STOP_DEFERRED};
        core->frame.behind = call->behind < after ? call->behind : after;
    }
    core->code->run_entry(&core->frame, after, entry.sub_group, lanes);
    for (uint32_t i = 0; i < core->frame.stop_count; i++)
        lanes &= ~core->stops[i].lanes;
    group->live[entry.sub_group] &= ~lanes;
}

static inline void make_call(struct vector_core *core, struct work_group *group,
                             const struct call *call)
{
    begin_call(core, call->behind);
    if (call->is_whole_group) {
        core->code->run_group(&core->frame, call->entry.next - 1);
        find_live_lanes(core, group);
    } else {
        call_for_lanes(core, group, call);
    }
    end_call(core);
}

/* For an entry that has just been taken. After a convergent barrier, it takes all others too. */
static struct call call_for(const struct vector_core *core, struct scheduler *scheduler,
                            struct entry entry)
{
    const struct ir_op *stall = core->code->module->ops[entry.next - 1];
    if (!resumes_whole_group(core->code->plan, stall))
        return (struct call){entry, gathering_behind(&scheduler->gathering, entry),
                             kept_scalars(core->code->plan, stall), false};
    scheduler_take_all(scheduler);
    return (struct call){entry, NOWHERE, .is_whole_group = true};
}

static void take_turn_stops(struct vector_core *core, struct work_group *group)
{
    bool useful = turn_end(core->turns, &core->turns->current, group->restless);
    for (const struct stop *stop = core->stops; stop < core->stops + core->frame.stop_count; stop++)
        if (is_turn_stop(core->code, stop))
            turn_give_up(core->turns, group, entry_after(stop), useful);
}

/* Tells the scheduler all that a call has done. Returns false if the launch fails. */
static bool hand_back(struct vector_core *core, struct work_group *group, const struct call *call)
{
    const struct frame *frame = &core->frame;
    const struct stop *last = frame->stop_count ? &core->stops[frame->stop_count - 1] : NULL;
    if (last && last->kind == STOP_TRAPPED) {
        /* The lanes that were running beside it are lost with the launch. */
        fail_at_trap(core->launch, group, core->code->module->ops[last->op],
                     table_lanes(&group->scheduler.table, entry_after(last)));
        return false;
    }
    if (take_returns(group, call) && take_stops(core->code, frame, group))
        return true;
    fail_at_refusal(core->launch, group);
    return false;
}

/* Goes on after a call, from the state that it was made in; that is NULL if it was not saved. It
 * runs further entries for as long as states are remembered, and leaves the scheduler up to date.
 */
static void go_on(struct vector_core *core, struct work_group *group, struct state *state,
                  struct call call)
{
    struct scheduler *scheduler = &group->scheduler;
    struct moves *moves = core->moves;
    for (;; make_call(core, group, &call)) {
        const struct state *loaded = state;
        for (const struct move *move; state && !launch_is_interrupted(core->launch) &&
                                      (move = find_move(state, &core->frame));) {
            if (!(state = move->to)) {
                if (loaded != moves->start)
                    scheduler_reset(scheduler, core->code->module, group->place.sub_groups);
                return;
            }
            moves_earn(moves);
            make_call(core, group, &state->call);
        }
        if (state != loaded && !scheduler_load(scheduler, state->bytes)) {
            fail_at_refusal(core->launch, group);
            return;
        }
        if (!hand_back(core, group, state ? &state->call : &call))
            return;
        /* These come last, so that the rest of each sub-group is in the table and can rest too. */
        if (has_turn_stop(core->code, &core->frame)) {
            take_turn_stops(core, group);
            return;
        }
        if (!moves || launch_is_interrupted(core->launch) || !scheduler_can_be_saved(scheduler))
            return;
        moves_earn(moves);
        if (state && scheduler_round_end(scheduler) == ROUND_FINISHED)
            moves_add(moves, state, &core->frame, NULL);
        struct entry entry;
        if (moves->credit < 0 || !scheduler_take(scheduler, &entry))
            return;
        call = call_for(core, scheduler, entry);
        struct state *next = moves_state(moves, scheduler, call);
        if (state && next)
            moves_add(moves, state, &core->frame, next);
        state = next;
    }
}

static bool start_groups(void *state, struct chunk *chunk, struct work_group *group)
{
    struct vector_core *core = state;
    struct frame *frame = &core->frame;
    use_memory_of(frame, group);
    do {
        if (chunk->next == chunk->end || launch_is_interrupted(core->launch))
            return false;
        chunk_take(chunk, core->launch, frame->group_id, frame->local_size);
        begin_call(core, NOWHERE);
        core->code->run_group(frame, START_OF_KERNEL);
    } while (!frame->stop_count);

    work_group_begin(group, core->launch, chunk->next - 1, frame->group_id, frame->local_size);
    find_live_lanes(core, group);
    end_call(core);
    go_on(core, group, core->moves ? core->moves->start : NULL,
          (struct call){.is_whole_group = true});
    return true;
}

static void run_entry(void *state, struct work_group *group, struct entry entry)
{
    struct vector_core *core = state;
    memcpy(core->frame.group_id, group->place.id, sizeof(group->place.id));
    memcpy(core->frame.local_size, group->place.local_size, sizeof(group->place.local_size));
    use_memory_of(&core->frame, group);
    struct call call = call_for(core, &group->scheduler, entry);
    make_call(core, group, &call);
    go_on(core, group, NULL, call);
}

static const uint64_t *turn_addresses(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *turn)
{
    (void)turn;
    return turn_addresses_of(launch->request->code, group, sub_group);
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
    .turn_addresses = turn_addresses,
    .running_at = running_at,
};
