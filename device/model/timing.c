/* The timing model's rules: the scoreboard, the pipes and the trip through the gateway. */
#include "device/model/timing.h"

#include "device/model/cores.h"
#include "device/model/profile.h"
#include "device/model/trace.h"
#include "device/options/model.h"

#include <stdlib.h>
#include <string.h>

void timing_wait(struct timing *timing, struct timed_sub_group *waiter, struct cell cell)
{
    if (cell.time <= waiter->clock)
        return;
    timing->lines[cell.line].stalls[cell.cause] += cell.time - waiter->clock;
    waiter->clock = cell.time;
}

static struct cell last_operand(const struct timed_sub_group *owner, const struct cost *cost)
{
    const struct cell *last = &owner->scoreboard[CELL_ALWAYS_READY];
    for (unsigned i = 0; i < cost->read_count; i++) {
        const struct cell *cell = &owner->scoreboard[cost->reads[i]];
        last = cell->time > last->time ? cell : last;
    }
    return *last;
}

/* Those who meet at a barrier share a core, so a signal waits only until stores have left the port.
 * So does a return, or a kernel that only stores would seem to cost nothing. */
uint64_t timing_prepare(struct timed_group *group, uint32_t sub_group, const struct ir_op *op)
{
    struct timing *timing = group->timing;
    struct timed_sub_group *waiter = &group->sub_groups[sub_group];
    timing_wait(timing, waiter, last_operand(waiter, &timing->costs.by_op[op->id]));
    if (op->code == IR_FENCE)
        timing_wait(timing, waiter, waiter->stores_done);
    else if (op->code == IR_RETURN || ir_effect_of(op) == EFFECT_GATEWAY)
        timing_wait(timing, waiter, waiter->stores_sent);
    waiter->prepared = op;
    return waiter->clock;
}

void timing_pause(struct timed_group *group, struct entry entry, uint64_t cycles)
{
    struct timed_sub_group *waiter = &group->sub_groups[entry.sub_group];
    uint32_t line = group->timing->costs.by_op[entry.next].line;
    timing_wait(group->timing, waiter, (struct cell){waiter->clock + cycles, line, STALL_SWITCH});
}

static void start_trip(struct timed_group *group, uint64_t lanes, uint32_t line)
{
    struct trips *trips = &group->sub_groups[group->issuer].trips;
    trips->items[trips->count++] = (struct trip){
        .lanes = lanes,
        .start = group->issued,
        .end = group->issued + group->timing->description->latency[LATENCY_GATEWAY],
        .line = line,
        .barrier = barrier_place((struct barrier_id){BANK_SUB_GROUP, 0}),
        .signaller = NOWHERE,
    };
}

/* Lanes that wait have to hear from the gateway, even if their phase is already over. */
static bool waits_for_gateway(const struct ir_op *op)
{
    enum gateway_action action = ir_op_infos[op->code].action;
    return action == GATEWAY_WAIT || action == GATEWAY_SYNC;
}

static void issue(struct timed_group *group, const struct step *step, uint32_t line, uint32_t count)
{
    struct timing *timing = group->timing;
    struct timed_sub_group *issuer = &group->sub_groups[step->sub_group];
    if (issuer->prepared != step->op)
        timing_prepare(group, step->sub_group, step->op);
    issuer->prepared = NULL;
    timing_wait(timing, issuer, (struct cell){*issuer->engine, line, STALL_ENGINE});
    group->issuer = step->sub_group;
    group->issued = issuer->clock;
    *issuer->engine = issuer->clock += (uint64_t)count * timing->issue_cycles;
    timing->cycles = later(timing->cycles, issuer->clock);

    struct counters *counters = &timing->lines[line];
    counters->instructions += count;
    group->instructions += count;
    group->timing->spread.work += count;
    counters->active_lanes += (uint64_t)count * __builtin_popcountll(step->lanes.mask);
    counters->branches += step->op->code == IR_BRANCH;
    if (group->trace)
        trace_issue(group->trace, step->sub_group, line, issuer->clock);
}

/* A busy pipe holds up the sub-group, but not its engine. Gives the cycles of that. */
static uint64_t enter_pipe(struct timed_group *group, const struct step *step,
                           const struct cost *cost)
{
    struct timing *timing = group->timing;
    struct timed_sub_group *issuer = &group->sub_groups[step->sub_group];
    struct counters *counters = &timing->lines[cost->line];
    uint64_t cycles = (uint64_t)timing->pipe_cycles[cost->pipe] *
                      (cost->pipe == PIPE_MATH ? 1 : cost->instructions);
    counters->flops += (uint64_t)cost->flops * __builtin_popcountll(step->lanes.mask);
    if (!cycles)
        return 0;
    uint64_t *busy[] = {[PIPE_INTEGER] = &counters->integer_cycles,
                        [PIPE_FLOAT] = &counters->float_cycles,
                        [PIPE_DOUBLE] = &counters->double_cycles,
                        [PIPE_MATH] = &counters->math_cycles};
    *busy[cost->pipe] += cycles;
    uint64_t start = later(issuer->pipes[cost->pipe], group->issued);
    issuer->pipes[cost->pipe] = start + cycles;
    timing_wait(timing, issuer, (struct cell){start + 1, cost->line, STALL_PIPE});
    return start - group->issued;
}

/* A GPU's compiler moves an instruction up until its operands would be late, by so many others at
 * most, and across no branch, barrier or store that it may depend on. Gives the cycles gained. */
static uint64_t move_up(struct timed_group *group, struct timed_sub_group *issuer,
                        const struct ir_op *op, const struct cost *cost)
{
    uint32_t window = group->timing->description->compiler_window;
    if (!window)
        return 0;
    uint64_t *oldest = &issuer->recent[issuer->recent_place++ % window];
    uint64_t earliest =
        later(later(*oldest, issuer->region_start), last_operand(issuer, cost).time);
    *oldest = group->issued;
    if (ir_is_access(op)) {
        earliest = later(earliest, issuer->last_store[op->space]);
        if (op->code != IR_LOAD || op->flags & IR_VOLATILE)
            earliest = issuer->last_store[op->space] = group->issued;
    }
    return group->issued > earliest ? group->issued - earliest : 0;
}

static void before_op(void *state, const struct step *step)
{
    struct timed_group *group = state;
    struct timing *timing = group->timing;
    struct timed_sub_group *issuer = &group->sub_groups[step->sub_group];
    const struct ir_op *op = step->op;
    const struct cost *cost = &timing->costs.by_op[op->id];
    struct cell *result = &issuer->scoreboard[cost->cell];
    if (cost->is_free) {
        *result = last_operand(issuer, cost);
        return;
    }
    issue(group, step, cost->line, cost->instructions + 2 * cost->spills);
    uint64_t gain = move_up(group, issuer, op, cost);
    uint64_t done =
        group->issued + enter_pipe(group, step, cost) + timing->description->latency[cost->class];
    if (cost->spills)
        time_spills(group, step, cost);
    if (ir_is_access(op)) {
        *result = time_access(group, step, cost);
        result->time -= gain;
    } else if (waits_for_gateway(op)) {
        start_trip(group, step->lanes.mask, cost->line);
    } else if (cost->class != LATENCY_BRANCH) {
        *result = (struct cell){done - gain, cost->line, STALL_ARITHMETIC};
    } else if (!cost->is_unrolled) {
        timing_wait(timing, issuer, (struct cell){done, cost->line, STALL_BRANCH});
        issuer->region_start = issuer->clock;
    }
}

/* A phi is ready when its operand is, and not before the lanes that reached it earlier are. */
static void take_edge(void *state, const struct step *step, const struct ir_block *to,
                      unsigned edge)
{
    struct timed_group *group = state;
    const struct cost *costs = group->timing->costs.by_op;
    struct cell *scoreboard = group->sub_groups[step->sub_group].scoreboard;
    struct cell *saved = group->timing->saved_phis;
    IR_EACH_PHI (phi, to)
        *saved++ = scoreboard[costs[phi->operands[edge]->id].cell];
    saved = group->timing->saved_phis;
    IR_EACH_PHI (phi, to) {
        if (saved->time > scoreboard[costs[phi->id].cell].time)
            scoreboard[costs[phi->id].cell] = *saved;
        saved++;
    }
}

/* Removes the lanes' trips, and returns the one that ends last. It stays valid until another
 * starts, and is NULL if there was none. */
static const struct trip *end_trips(struct timed_group *group, uint32_t sub_group, uint64_t lanes)
{
    struct trips *trips = &group->sub_groups[sub_group].trips;
    const struct trip *last = NULL;
    for (uint32_t first = trips_single_out(trips, lanes); trips->count > first;) {
        const struct trip *trip = &trips->items[--trips->count];
        last = last && last->end >= trip->end ? last : trip;
        if (group->trace)
            trace_wait(group->trace, sub_group, trip, trip->end);
    }
    return last;
}

/* To go on with some of the same lanes, or with more, is no switch. */
static void start_entry(struct timed_group *group, uint32_t sub_group, struct lanes lanes,
                        uint32_t line)
{
    struct timing *timing = group->timing;
    struct timed_sub_group *runner = &group->sub_groups[sub_group];
    if (!(runner->lanes & lanes.mask)) {
        uint64_t end = runner->clock + timing->description->latency[LATENCY_SWITCH];
        timing->lines[line].branch_switches++;
        timing_wait(timing, runner, (struct cell){end, line, STALL_SWITCH});
    }
    runner->lanes = lanes.mask;
    if (timing->follows_schedule)
        timing_wait(timing, runner, (struct cell){timing->cycles, line, STALL_SWITCH});

    uint64_t idle_since = runner->clock;
    const struct trip *trip = end_trips(group, sub_group, lanes.mask);
    if (trip) {
        timing_wait(timing, runner, (struct cell){trip->end, trip->line, STALL_BARRIER});
        timing->barriers[trip->barrier].stalls += runner->clock - idle_since;
    }
    runner->region_start = runner->clock;
    if (group->trace)
        trace_entry(group->trace, sub_group, lanes.mask, trip, idle_since, runner->clock);
}

/* Lanes that only signal have no trip, unless that is their second signal in a phase. */
static void name_barrier(struct timed_group *group, const struct core_event *event, uint32_t line)
{
    struct trips *trips = &group->sub_groups[group->issuer].trips;
    uint32_t first = trips_single_out(trips, event->lanes.mask);
    if (first == trips->count)
        start_trip(group, event->lanes.mask, line);
    for (uint32_t i = first; i < trips->count; i++)
        trips->items[i].barrier = barrier_place(event->barrier);
}

static void release(struct timed_group *group, const struct core_event *event)
{
    struct timing *timing = group->timing;
    uint32_t width = timing->launch->module->width;
    timing->barriers[barrier_place(event->barrier)].releases++;
    for (uint32_t sub_group = 0; sub_group < group->place->sub_groups; sub_group++) {
        struct trips *trips = &group->sub_groups[sub_group].trips;
        uint64_t lanes =
            item_set_among(event->items, (struct lanes){first_lanes(width), sub_group * width});
        for (uint32_t i = trips_single_out(trips, lanes); i < trips->count; i++) {
            struct trip *trip = &trips->items[i];
            trip->barrier = barrier_place(event->barrier);
            trip->signaller = group->issuer;
            trip->release = later(trip->start, group->issued);
            trip->end = trip->release + timing->description->latency[LATENCY_GATEWAY];
        }
    }
}

static void hear(void *state, const struct core_event *event)
{
    struct timed_group *group = state;
    struct timing *timing = group->timing;
    uint32_t line = timing->costs.by_op[event->op].line;
    if (event->kind == CORE_SWITCH)
        start_entry(group, event->lanes.base / timing->launch->module->width, event->lanes, line);
    else if (event->kind == CORE_SPLIT)
        timing->lines[line].divergent_branches++;
    else if (event->kind == CORE_STALL || event->kind == CORE_PASS)
        name_barrier(group, event, line);
    else if (event->kind == CORE_RELEASE)
        release(group, event);
}

void timing_place(struct timed_group *group, uint32_t core, uint32_t first_engine, uint64_t now)
{
    const struct timing *timing = group->timing;
    if (group->trace && !group->core)
        trace_name_tracks(group->trace, core);
    group->core = &timing->cores[core];
    group->timing->spread.full_cycles = now;
    group->timing->spread.full_work = timing->spread.work;
    for (uint32_t i = 0; i < group->place->sub_groups; i++) {
        struct timed_sub_group *placed = &group->sub_groups[i];
        uint32_t engine = (first_engine + i) % timing->description->engines;
        placed->engine = &group->core->engines[engine];
        placed->pipes = group->core->pipes[engine];
        placed->clock = placed->region_start = later(placed->clock, now);
    }
}

/* One allocation holds the sub-groups, then the scoreboard and the trips of each. */
static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct timing *timing = launch_state;
    size_t count = place->sub_groups, cell_bytes = timing->costs.cell_count * sizeof(struct cell);
    size_t each = cell_bytes + timing->launch->module->width * sizeof(struct trip);
    struct timed_group *group = *state =
        malloc(sizeof(*group) + count * (sizeof(struct timed_sub_group) + each));
    if (!group)
        return false;
    *group = (struct timed_group){.timing = timing, .place = place};
    char *room = (char *)&group->sub_groups[count];
    for (size_t i = 0; i < count; i++, room += each)
        group->sub_groups[i] = (struct timed_sub_group){
            .lanes = UINT64_MAX,
            .scoreboard = memset(room, 0, cell_bytes),
            .trips.items = (void *)(room + cell_bytes),
        };
    group->trace = timing->trace ? trace_begin_group(timing->trace, place) : NULL;
    if (timing->follows_schedule)
        timing_place(group, place->index % timing->description->cores, 0, timing->cycles);
    timing->groups++;
    return true;
}

/* Trips that never ended are shown to last as long as the launch. */
static void end_group(void *state, bool finished)
{
    struct timed_group *group = state;
    for (uint32_t i = 0; group->trace && !finished && i < group->place->sub_groups; i++)
        LIST_EACH (trip, group->sub_groups[i].trips)
            trace_wait(group->trace, i, trip, later(trip->end, group->timing->cycles));
    if (group->trace)
        trace_end_group(group->trace);
    struct spread *spread = &group->timing->spread;
    spread->count++;
    spread->sum += (double)group->instructions;
    spread->squares += (double)group->instructions * (double)group->instructions;
    free(group);
}

/* A core always holds one work-group, however large. */
static void find_occupancy(struct timing *timing)
{
    const struct description *core = timing->description;
    const struct launch_request *request = timing->launch->request;
    const uint64_t *size = request->range.enqueued_size;
    uint32_t width = timing->launch->module->width;
    timing->sub_groups = (uint32_t)round_up(size[0] * size[1] * size[2], width) / width;
    uint32_t registers = timing->costs.registers * width;
    uint64_t room[] = {
        [LIMIT_SUB_GROUPS] = core->engines * core->sub_groups_per_engine / timing->sub_groups,
        [LIMIT_LOCAL_MEMORY] =
            request->local_bytes ? core->local_memory / request->local_bytes : UINT64_MAX,
        [LIMIT_REGISTERS] = registers ? core->registers / core->engines / registers *
                                            core->engines / timing->sub_groups
                                      : UINT64_MAX,
        [LIMIT_GROUPS] = core->groups_per_core ?: UINT64_MAX,
    };
    for (unsigned limit = 0; limit < COUNT_OF(room); limit++)
        timing->limit = room[limit] < room[timing->limit] ? limit : timing->limit;
    timing->groups_per_core = (uint32_t)later(room[timing->limit], 1);
}

static void build_machine(struct timing *timing)
{
    const struct observed_launch *launch = timing->launch;
    const struct description *core = timing->description;
    const uint64_t *counts = launch->request->range.group_count;
    uint64_t groups = counts[0] * counts[1] * counts[2], width = launch->module->width;
    const uint32_t lanes[PIPE_COUNT] = {[PIPE_INTEGER] = core->integer_lanes,
                                        [PIPE_FLOAT] = core->float_lanes,
                                        [PIPE_DOUBLE] = core->double_lanes,
                                        [PIPE_MATH] = core->math_lanes};
    for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++)
        timing->pipe_cycles[pipe] = lanes[pipe] ? later(width * core->engines / lanes[pipe], 1) : 0;
    timing->issue_cycles = (uint32_t)later(width / core->engine_lanes, 1);
    timing->modelled_cores = launch->request->sample ? sample_choose(timing) : core->cores;
    timing->cores = ARENA_NEW(launch->arena, struct timed_core, timing->modelled_cores);
    for (uint32_t i = 0; i < timing->modelled_cores; i++) {
        timing->cores[i].engines = ARENA_NEW(launch->arena, uint64_t, core->engines);
        timing->cores[i].pipes =
            arena_array(launch->arena, core->engines, sizeof(*timing->cores[i].pipes));
    }
    uint32_t busy =
        timing->modelled_cores < core->cores && groups < core->cores ? groups : core->cores;
    uint64_t resident = (groups + core->cores - 1) / core->cores;
    resident = resident < timing->groups_per_core ? resident : timing->groups_per_core;
    timing->groups_at_once = timing->modelled_cores < busy ? resident * busy : 0;
    if (core->l2_cache)
        timing->caches = caches_create(launch, timing->modelled_cores, busy,
                                       resident * launch->request->local_bytes);
}

static bool begin_launch(const struct observed_launch *launch, void **state)
{
    const struct description *core = &launch->options->model;
    struct arena *arena = launch->arena;
    struct timing *timing = ARENA_NEW(arena, struct timing, 1);
    timing->launch = launch;
    timing->description = core;
    timing->follows_schedule = launch->schedule != NULL;
    timing->costs = find_costs(launch);
    timing->lines = ARENA_NEW(arena, struct counters, launch->module->lines.count + 1);
    timing->barriers =
        ARENA_NEW(arena, struct barrier_counters, FIRST_NAMED_PLACE + core->named_barriers);
    timing->saved_phis = ARENA_NEW(arena, struct cell, launch->slots->most_phis + 1);
    find_occupancy(timing);
    build_machine(timing);
    timing->trace = launch->options->trace ? trace_begin_launch(launch) : NULL;
    *state = timing;
    return true;
}

static enum launch_result end_launch(void *state, enum launch_result result)
{
    struct timing *timing = state;
    const struct ir_module *module = timing->launch->module;
    for (uint32_t line = 0; line <= module->lines.count; line++) {
        struct counters *counters = &timing->lines[line];
        counters->issue_cycles = counters->instructions * timing->issue_cycles;
        counters->issued_lanes = counters->instructions * module->width;
    }
    if (timing->trace)
        trace_end_launch(timing->trace, timing->cycles);
    const struct launch_request *request = timing->launch->request;
    if (timing->caches)
        timing->cycles = later(timing->cycles, caches_drained(timing->caches));
    if (request->sample && result == LAUNCH_DONE)
        sample_judge(timing);
    if (request->sample && request->sample->verdict != SAMPLE_IS_ENOUGH)
        return result;
    timing->cycles += timing->description->launch_cycles;
    *request->modelled_time = nanoseconds_of(timing->description, timing->cycles);
    bool is_recorded = profile_add(timing, result == LAUNCH_DONE);
    return is_recorded || result != LAUNCH_DONE ? result : LAUNCH_NO_MEMORY;
}

const struct observer timing_observer = {
    .is_wanted = timing_is_wanted,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .drive = run_timed,
    .before_op = before_op,
    .edge = take_edge,
    .event = hear,
    .end_group = end_group,
    .end_launch = end_launch,
};
