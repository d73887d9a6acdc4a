/* The interpreter: the reference engine. It steps one op at a time for all lanes of an entry, knows
 * nothing of shapes, and tells observers what happens. */
#include "device/engines/interpreter/interpreter.h"

#include "compiler/target/target.h"
#include "device/engines/interpreter/access.h"
#include "device/engines/interpreter/arithmetic.h"
#include "device/engines/interpreter/observing.h"
#include "device/engines/print.h"
#include "device/progress/failure.h"
#include "device/progress/residency.h"

#include <stdlib.h>

struct interpreter_core {
    struct launch *launch;
    struct turns *turns;
    struct step step; /* its op is NULL between entries */
    /* After the temporaries there is room to save the operands of a block's phis. */
    _Alignas(64) uint64_t temporaries[];
};

/* An entry, while it runs. */
struct run {
    struct interpreter_core *core;
    struct launch *launch;
    struct turn *turn;
    struct work_group *group;
    struct step *step;
    const struct slots *slots;
    const struct watchers *watchers;
    observer_set (*hooked)[HOOK_COUNT];
    uint32_t width;
    uint32_t rival; /* see scheduler_rival */
    bool fuses;
};

/* `i` is the place of each observer that wants the hook for the op in hand. */
#define EACH_HOOKED(i, run, hook) \
    EACH_LANE (i, (run)->hooked[(run)->step->op->id][hook] & (run)->watchers->present)

static const struct slots *slots_of(const struct launch *launch)
{
    return ((const struct interpretation *)launch->engine_state)->slots;
}

/* A register file is each sub-group's kept values, then each work-item's private memory. */
static uint64_t kept_bytes(const struct launch *launch)
{
    return launch->sub_groups * slots_of(launch)->words[AREA_KEPT] * sizeof(uint64_t);
}

static struct values values_for(const struct launch *launch, const struct work_group *group,
                                uint32_t sub_group, uint64_t *temporaries)
{
    const struct slots *slots = slots_of(launch);
    uint64_t *kept = (uint64_t *)group->registers + sub_group * slots->words[AREA_KEPT];
    return (struct values){
        slots->homes,
        {[AREA_CONSTANT] = slots->constants, [AREA_TEMPORARY] = temporaries, [AREA_KEPT] = kept},
    };
}

static void copy_lanes(uint64_t *restrict out, const uint64_t *restrict in, uint64_t lanes)
{
    for (; lanes; lanes >>= LANE_RUN, in += LANE_RUN, out += LANE_RUN) {
        uint64_t some = lanes & first_lanes(LANE_RUN);
        if (some == first_lanes(LANE_RUN))
            memcpy(out, in, LANE_RUN * sizeof(*out));
        else
            EACH_LANE (lane, some)
                out[lane] = in[lane];
    }
}

static void fill(const struct step *step, uint64_t first, uint64_t stride)
{
    uint64_t *out = values_of(&step->values, step->op);
    EACH_LANE (lane, step->lanes.mask)
        out[lane] = first + lane * stride;
}

static void fill_ids(const struct run *run, uint64_t origin)
{
    const struct step *step = run->step;
    const uint64_t *size = run->group->place.local_size;
    uint64_t *out = values_of(&step->values, step->op);
    uint32_t item = step->lanes.base, row = item / (uint32_t)size[0];
    uint64_t id[] = {item % (uint32_t)size[0], row % (uint32_t)size[1], row / (uint32_t)size[1]};
    for (uint64_t lanes = step->lanes.mask; lanes; lanes >>= 1, out++) {
        if (lanes & 1)
            *out = origin + id[step->op->immediate];
        for (unsigned i = 0; i < 3 && ++id[i] == size[i]; i++)
            id[i] = 0;
    }
}

static void fill_parameter(const struct run *run)
{
    uint64_t index = run->step->op->immediate, value = run->launch->request->arguments[index];
    if (run->launch->module->signature.parameters.items[index].kind == IR_PARAMETER_LOCAL)
        value += (uintptr_t)run->group->place.local_memory;
    fill(run->step, ir_wrap(run->step->op->type, value), 0);
}

static void fill_variable(const struct run *run)
{
    const struct step *step = run->step;
    const struct group_place *place = &run->group->place;
    const struct ir_variable *variable = &run->launch->module->variables.items[step->op->immediate];
    uint64_t stride = run->slots->private_stride;
    if (variable->space == IR_PRIVATE)
        fill(step, (uintptr_t)place->private_memory + step->lanes.base * stride + variable->offset,
             stride);
    else if (variable->space == IR_LOCAL)
        fill(step, (uintptr_t)place->local_memory + variable->offset, 0);
    else
        fill(step, (uintptr_t)run->launch->request->code->variables[step->op->immediate], 0);
}

/* A pointer just past the end of an area is still of that area. */
static void find_spaces(const struct run *run)
{
    const struct step *step = run->step;
    uintptr_t registers = (uintptr_t)run->group->registers,
              local = (uintptr_t)run->group->place.local_memory;
    const uint64_t *pointers = values_of(&step->values, step->op->operands[0]);
    uint64_t *out = values_of(&step->values, step->op);
    EACH_LANE (lane, step->lanes.mask)
        out[lane] = pointers[lane] - registers <= run->launch->register_bytes     ? IR_PRIVATE
                    : pointers[lane] - local <= run->launch->request->local_bytes ? IR_LOCAL
                                                                                  : IR_GLOBAL;
}

static void compute_lanes(const struct run *run)
{
    const struct step *step = run->step;
    uint64_t *out = values_of(&step->values, step->op), lanes = step->lanes.mask;
    if (step->values.homes[step->op->id].area == AREA_TEMPORARY || whole_runs(lanes) == lanes) {
        compute(step->op, &step->values, lanes, run->fuses, out);
        return;
    }
    _Alignas(64) uint64_t all[IR_MAX_WIDTH];
    compute(step->op, &step->values, lanes, run->fuses, all);
    copy_lanes(out, all, lanes);
}

static uint64_t carry_out(const struct run *run)
{
    const struct step *step = run->step;
    EACH_HOOKED (i, run, HOOK_TAKE_OVER)
        if (step->lanes.mask)
            return run->watchers->observers[i]->take_over(run->watchers->states[i], step);
    return carry_out_access(step->op, &step->values, step->lanes.mask, run->width);
}

static void access_memory(const struct run *run)
{
    struct step *step = run->step;
    const struct ir_op *op = step->op;
    uint64_t lanes = step->lanes.mask;
    EACH_HOOKED (i, run, HOOK_ACCESS)
        if (step->lanes.mask)
            step->lanes.mask &= run->watchers->observers[i]->access(run->watchers->states[i], step);
    turn_note_changes(run->core->turns, run->turn, (uint32_t)carry_out(run));
    EACH_LANE (lane, lanes & ~step->lanes.mask)
        for (unsigned i = 0; i < op->components && op->type != IR_VOID; i++)
            values_of(&step->values, op)[i * run->width + lane] = 0;
    step->lanes.mask = lanes;
}

static void print(const struct run *run)
{
    const struct step *step = run->step;
    const uint64_t *formats = values_of(&step->values, step->op->operands[0]);
    const uint64_t *arguments = values_of(&step->values, step->op->operands[1]);
    EACH_LANE (lane, step->lanes.mask)
        values_of(&step->values, step->op)[lane] = (uint32_t)printer_print(
            run->launch->printer, (const char *)formats[lane], (void *)arguments[lane]);
}

static void ask(const struct run *run)
{
    const struct step *step = run->step;
    const uint64_t *questions = values_of(&step->values, step->op->operands[0]);
    const uint64_t *details = values_of(&step->values, step->op->operands[1]);
    EACH_LANE (lane, step->lanes.mask)
        values_of(&step->values, step->op)[lane] =
            launch_ask(run->launch, questions[lane], (const void *)details[lane]);
}

static void copy_part(const struct run *run)
{
    const struct step *step = run->step;
    const uint64_t *whole = values_of(&step->values, step->op->operands[0]);
    copy_lanes(values_of(&step->values, step->op), whole + step->op->immediate * run->width,
               step->lanes.mask);
}

/* An op after which the entry always goes on to the next. */
static void execute(const struct run *run)
{
    const struct step *step = run->step;
    const struct ir_op *op = step->op;
    const struct range *range = &run->launch->request->range;
    const struct group_place *place = &run->group->place;
    uint64_t at = op->immediate;
    /* clang-format off */
    switch (op->code) {
    case IR_UNDEFINED:
    case IR_NEVER:          fill(step, 0, 0); break;
    case IR_PARAMETER:      fill_parameter(run); break;
    case IR_VARIABLE:       fill_variable(run); break;
    case IR_LOCAL_ID:       fill_ids(run, 0); break;
    case IR_GLOBAL_ID:      fill_ids(run, range->global_offset[at] +
                                          place->id[at] * range->enqueued_size[at]); break;
    case IR_GROUP_ID:       fill(step, place->id[at], 0); break;
    case IR_LOCAL_SIZE:     fill(step, place->local_size[at], 0); break;
    case IR_ENQUEUED_SIZE:  fill(step, range->enqueued_size[at], 0); break;
    case IR_GLOBAL_SIZE:    fill(step, range->global_size[at], 0); break;
    case IR_GROUP_COUNT:    fill(step, range->group_count[at], 0); break;
    case IR_GLOBAL_OFFSET:  fill(step, range->global_offset[at], 0); break;
    case IR_DIMENSIONS:     fill(step, range->dimensions, 0); break;
    case IR_LANE:           fill(step, 0, 1); break;
    case IR_SUB_GROUP_ID:   fill(step, step->sub_group, 0); break;
    case IR_WIDTH:          fill(step, run->width, 0); break;
    case IR_ARITHMETIC_OPS: (op->code == IR_SPACE_OF ? find_spaces : compute_lanes)(run); break;
    case IR_PART:           copy_part(run); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:         access_memory(run); break;
    case IR_FENCE:          __sync_synchronize(); break;
    case IR_PRINT:          print(run); break;
    case IR_ASK:            ask(run); break;
    case IR_NOTE:           break;
    case IR_BALLOT:
    case IR_SHUFFLE:
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_EXCLUSIVE: compute_across(op, &step->values, step->lanes.mask, run->width); break;
    case IR_CONSTANT:       /* these get their values before they run */
    case IR_PHI:
    case IR_CALL_OPS:       /* only vector code has these */
    case IR_SIZE_OF:
    case IR_GUARD:
    case IR_GATEWAY_OPS:    /* and run_op takes these */
    case IR_PAUSE:
    case IR_TURN:
    case IR_GATHER:
    case IR_LAP:
    case IR_JUMP:
    case IR_BRANCH:
    case IR_RETURN:
    case IR_TRAP:           break;
    }
    /* clang-format on */
}

/* Gives the phis of `to` their values, all at once, since one may read another. Returns the entry
 * that then stands at its first other op. */
static struct entry take_edge(const struct run *run, const struct ir_block *to, uint64_t lanes)
{
    struct step *step = run->step;
    const struct ir_op *op = to->first;
    unsigned edge =
        op->code == IR_PHI || run->watchers->present ? ir_edge_index(to, step->op->block) : 0;
    step->lanes.mask = lanes;
    EACH_HOOKED (i, run, HOOK_EDGE)
        run->watchers->observers[i]->edge(run->watchers->states[i], step, to, edge);

    uint64_t *saved = run->core->temporaries + run->slots->words[AREA_TEMPORARY];
    for (; op->code == IR_PHI; op = op->next)
        if (op->operands[edge]->code == IR_PHI)
            copy_lanes(saved + (op->id - to->first->id) * run->width,
                       values_of(&step->values, op->operands[edge]), lanes);
    for (op = to->first; op->code == IR_PHI; op = op->next)
        copy_lanes(values_of(&step->values, op),
                   op->operands[edge]->code == IR_PHI
                       ? saved + (op->id - to->first->id) * run->width
                       : values_of(&step->values, op->operands[edge]),
                   lanes);
    return (struct entry){lanes, op->id, step->sub_group};
}

/* These return the op that the entry goes on with, or NULL once the scheduler has its lanes. */

static const struct ir_op *go_on(const struct run *run, struct entry entry)
{
    const struct launch *launch = run->launch;
    if (entry.next < run->rival && !launch_is_interrupted(launch))
        return launch->module->ops[entry.next];
    scheduler_defer(&run->group->scheduler, entry);
    return NULL;
}

static const struct ir_op *transfer(const struct run *run)
{
    const struct ir_op *op = run->step->op;
    struct ir_block *const *successors = op->block->successors;
    struct scheduler *scheduler = &run->group->scheduler;
    uint64_t lanes = run->step->lanes.mask, taken = lanes;
    if (op->code == IR_RETURN) {
        if (!scheduler_return(scheduler, (struct entry){lanes, op->id, run->step->sub_group}))
            fail_at_refusal(run->launch, run->group);
        return NULL;
    }
    if (op->code == IR_BRANCH)
        taken = true_lanes(values_of(&run->step->values, op->operands[0]), lanes);
    if (taken == lanes || !taken)
        return go_on(run, take_edge(run, successors[!taken], lanes));
    struct entry first = take_edge(run, successors[0], taken);
    scheduler_split(scheduler, op->id, first, take_edge(run, successors[1], lanes & ~taken));
    return NULL;
}

/* The entry stands after a gather op or a lap op. */
static const struct ir_op *keep_in_step(const struct run *run, struct entry entry)
{
    const struct ir_op *op = run->step->op;
    struct scheduler *scheduler = &run->group->scheduler;
    if (gathering_behind(&scheduler->gathering, entry) > ir_gather_reach(op) ||
        (op->code == IR_LAP && gathering_count_lap(&scheduler->gathering, entry, op)))
        return op->next;
    const uint64_t *sources =
        op->operand_count ? values_of(&run->step->values, op->operands[0]) : NULL;
    if (op->code == IR_LAP || !scheduler_gather(scheduler, entry, sources))
        fail_at_refusal(run->launch, run->group);
    return NULL;
}

static const struct ir_op *pause_entry(const struct run *run)
{
    struct step *step = run->step;
    EACH_HOOKED (i, run, HOOK_TAKE_OVER)
        step->lanes.mask = run->watchers->observers[i]->take_over(run->watchers->states[i], step);
    return step->lanes.mask ? step->op->next : NULL;
}

static const struct ir_op *stall(const struct run *run)
{
    const struct step *step = run->step;
    const struct ir_op *op = step->op;
    struct turns *turns = run->core->turns;
    struct scheduler *scheduler = &run->group->scheduler;
    struct entry entry = {step->lanes.mask, op->id + 1, step->sub_group};
    if (ir_effect_of(op) == EFFECT_GATEWAY) {
        const uint64_t *operands[2] = {NULL};
        for (unsigned i = 0; i < op->operand_count; i++)
            operands[i] = values_of(&step->values, op->operands[i]);
        if (!scheduler_call(scheduler, entry, op, operands))
            fail_at_refusal(run->launch, run->group);
        return NULL;
    }
    if (op->code == IR_PAUSE)
        return pause_entry(run);
    if (op->code != IR_TURN)
        return keep_in_step(run, entry);
    if (--run->turn->left > 0)
        return go_on(run, entry);
    turn_give_up(turns, run->group, entry, turn_end(turns, run->turn, run->group->restless));
    return NULL;
}

static struct run begin_run(struct interpreter_core *core, struct work_group *group,
                            struct entry entry, struct turn *turn, uint64_t *temporaries)
{
    static const struct watchers none;
    struct launch *launch = core->launch;
    const struct interpretation *own = launch->engine_state;
    core->step = (struct step){
        .group = &group->place,
        .lanes = table_lanes(&group->scheduler.table, entry),
        .sub_group = entry.sub_group,
        .values = values_for(launch, group, entry.sub_group, temporaries),
    };
    return (struct run){
        .core = core,
        .launch = launch,
        .turn = turn,
        .group = group,
        .step = &core->step,
        .slots = own->slots,
        .watchers = group->engine_state ? group->engine_state : &none,
        .hooked = own->hooked,
        .width = launch->module->width,
        .rival = scheduler_rival(&group->scheduler, entry.sub_group),
        .fuses = target_for(launch->request->code->variant.instruction_set)->fuses,
    };
}

static inline void execute_and_tell(const struct run *run)
{
    execute(run);
    EACH_HOOKED (i, run, HOOK_AFTER_OP)
        run->watchers->observers[i]->after_op(run->watchers->states[i], run->step);
}

static void execute_by_lane(const struct run *run)
{
    uint64_t lanes = run->step->lanes.mask;
    EACH_LANE (lane, lanes) {
        run->step->lanes.mask = lane_bit(lane);
        execute_and_tell(run);
    }
    run->step->lanes.mask = lanes;
}

static inline const struct ir_op *run_op(const struct run *run, const struct ir_op *op)
{
    if (op->code == IR_CONSTANT)
        return op->next;
    run->step->op = op;
    EACH_HOOKED (i, run, HOOK_BEFORE_OP)
        run->watchers->observers[i]->before_op(run->watchers->states[i], run->step);
    if (ir_effect_of(op) == EFFECT_CONTROL)
        return transfer(run);
    if (ir_is_stall_point(op))
        return stall(run);
    if (op->code == IR_TRAP) {
        fail_at_trap(run->launch, run->group, op, run->step->lanes);
        return NULL;
    }
    if (run->hooked[op->id][HOOK_TAKE_OVER])
        execute_by_lane(run);
    else
        execute_and_tell(run);
    return op->next;
}

static void run_entry(void *state, struct work_group *group, struct entry entry)
{
    struct interpreter_core *core = state;
    const struct run run = begin_run(core, group, entry, &core->turns->current, core->temporaries);
    for (const struct ir_op *op = core->launch->module->ops[entry.next]; op;)
        op = run_op(&run, op);
    core->step.op = NULL;
}

uint32_t interpreter_step(void *state, struct work_group *group, struct entry entry,
                          struct turn *turn, uint64_t *temporaries)
{
    struct interpreter_core *core = state;
    const struct run run = begin_run(core, group, entry, turn, temporaries);
    const struct ir_op *op = run_op(&run, core->launch->module->ops[entry.next]);
    core->step.op = NULL;
    return op ? op->id : NOWHERE;
}

static const uint64_t *turn_addresses(const struct launch *launch, const struct work_group *group,
                                      uint32_t sub_group, const struct ir_op *turn)
{
    /* The access that follows uses the address too, so it is no temporary. */
    struct values values = values_for(launch, group, sub_group, NULL);
    return values_of(&values, turn->operands[0]);
}

/* The lanes are those of the step whose access covers the address, or else all of them. */
static struct running running_at(const void *state, uint64_t address)
{
    const struct step *step = &((const struct interpreter_core *)state)->step;
    uint64_t culprits = 0;
    if (step->op && ir_is_access(step->op)) {
        const uint64_t *pointers = values_of(&step->values, step->op->operands[0]);
        uint64_t bytes = ir_access_bytes(step->op);
        EACH_LANE (lane, step->lanes.mask)
            culprits |= (uint64_t)(address - pointers[lane] < bytes) << lane;
    }
    return (struct running){step->group->id, step->group->local_memory, step->op,
                            culprits ? with_mask(step->lanes, culprits) : step->lanes};
}

static void begin_core(void *state, struct launch *launch, struct turns *turns)
{
    static const struct group_place no_group;
    *(struct interpreter_core *)state =
        (struct interpreter_core){launch, turns, {.group = &no_group}};
}

static bool start_group(void *state, struct chunk *chunk, struct work_group *group)
{
    struct interpreter_core *core = state;
    struct launch *launch = core->launch;
    uint64_t id[3], local_size[3];
    memcpy(local_size, launch->request->range.enqueued_size, sizeof(local_size));
    chunk_take(chunk, launch, id, local_size);
    work_group_begin(group, launch, chunk->next - 1, id, local_size);
    core->step.group = &group->place;
    group->place.private_memory = (uint8_t *)round_up(
        (uintptr_t)group->registers + kept_bytes(launch), slots_of(launch)->private_alignment);
    if (!begin_watching(launch, group)) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return false;
    }
    for (uint32_t sub_group = 0; sub_group < group->place.sub_groups; sub_group++) {
        struct entry entry = {work_group_lanes(group, sub_group), 0, sub_group};
        scheduler_admit(&group->scheduler, sub_group, entry.lanes);
        scheduler_defer(&group->scheduler, entry);
    }
    return true;
}

static bool begin_launch(struct launch *launch)
{
    struct interpretation *own = launch->engine_state = calloc(1, sizeof(*own));
    const struct slots *slots = own ? own->slots = assign_slots(&own->arena, launch->module) : NULL;
    if (!slots)
        return false;
    launch->register_bytes =
        kept_bytes(launch) + slots->private_alignment + launch->items * slots->private_stride;

    uint64_t words =
        slots->words[AREA_TEMPORARY] + (slots->most_phis + 1) * (uint64_t)launch->module->width;
    launch->core_bytes = sizeof(struct interpreter_core) + words * sizeof(uint64_t);
    return begin_observing(launch);
}

static enum launch_result end_launch(struct launch *launch)
{
    struct interpretation *own = launch->engine_state;
    if (!own)
        return launch->result;
    enum launch_result result = end_observing(launch);
    arena_free(&own->arena);
    free(own);
    return result;
}

const struct engine interpreter_engine = {
    .begin_launch = begin_launch,
    .begin_core = begin_core,
    .start_groups = start_group,
    .run_entry = run_entry,
    .turn_addresses = turn_addresses,
    .running_at = running_at,
    .serve = serve_observed,
    .end_group = end_watching,
    .end_launch = end_launch,
};
