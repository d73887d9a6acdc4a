/* The timing model's rules: the scoreboard, the memory ports and the trip through the gateway. */
#include "device/model/timing.h"

#include "device/model/cores.h"
#include "device/model/profile.h"
#include "device/model/trace.h"
#include "device/options/model.h"

#include <stdlib.h>
#include <string.h>

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void wait_for(struct timing *timing, struct timed_sub_group *waiter, struct cell cell)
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
    wait_for(timing, waiter, last_operand(waiter, &timing->costs.by_op[op->id]));
    if (op->code == IR_FENCE)
        wait_for(timing, waiter, waiter->stores_done);
    else if (op->code == IR_RETURN || ir_effect_of(op) == EFFECT_GATEWAY)
        wait_for(timing, waiter, waiter->stores_sent);
    waiter->prepared = op;
    return waiter->clock;
}

void timing_pause(struct timed_group *group, struct entry entry, uint64_t cycles)
{
    struct timed_sub_group *waiter = &group->sub_groups[entry.sub_group];
    uint32_t line = group->timing->costs.by_op[entry.next].line;
    wait_for(group->timing, waiter, (struct cell){waiter->clock + cycles, line, STALL_SWITCH});
}

/* A generic access counts as one to the space of its first lane. */
static enum ir_space space_of(const struct timed_group *group, const struct ir_op *op,
                              const struct traffic *traffic)
{
    const struct observed_launch *launch = group->timing->launch;
    const struct group_place *place = group->place;
    uint64_t address = traffic->addresses[__builtin_ctzll(traffic->lanes)];
    if (op->space != IR_GENERIC)
        return op->space;
    if (address - (uintptr_t)place->local_memory < launch->request->local_bytes)
        return IR_LOCAL;
    bool is_private =
        address - (uintptr_t)place->private_memory < place->items * launch->slots->private_stride;
    return is_private ? IR_PRIVATE : IR_GLOBAL;
}

/* Queues `count` transfers at a port, and returns the cycle in which the last one starts. */
static uint64_t queue_at(uint64_t *port, uint64_t now, uint32_t count, uint32_t cycles_each)
{
    *port = later(*port, now) + (uint64_t)count * cycles_each;
    return *port - cycles_each;
}

static uint64_t send_local(struct timed_group *group, struct counters *counters,
                           const struct traffic *traffic)
{
    struct timing *timing = group->timing;
    struct bank_passes passes =
        count_bank_passes(&timing->seen, traffic, timing->description->local_banks);
    counters->local_accesses++;
    counters->bank_conflicts += passes.taken - passes.needed;
    counters->conflict_ways =
        later(counters->conflict_ways, (passes.taken + passes.needed - 1) / passes.needed);
    return queue_at(&group->core->local_port, group->issued, passes.taken, 1);
}

/* Constant memory is taken to be in a cache of its own, which serves a line in each cycle. */
static uint64_t send_global(struct timed_group *group, struct counters *counters,
                            const struct traffic *traffic, bool is_constant)
{
    struct timing *timing = group->timing;
    uint32_t count = count_transactions(&timing->seen, traffic, timing->description->cache_line);
    counters->global_accesses++;
    counters->transactions += count;
    return is_constant ? group->issued + count - 1
                       : queue_at(&group->core->global_port, group->issued, count,
                                  timing->description->transaction_cycles);
}

/* Returns when its result is ready. */
static struct cell time_access(struct timed_group *group, const struct step *step, uint32_t line)
{
    static const enum latency classes[] = {
        [IR_PRIVATE] = LATENCY_PRIVATE,
        [IR_GLOBAL] = LATENCY_GLOBAL,
        [IR_CONSTANT_SPACE] = LATENCY_CONSTANT,
        [IR_LOCAL] = LATENCY_LOCAL,
    };
    const struct ir_op *op = step->op;
    struct counters *counters = &group->timing->lines[line];
    struct traffic traffic = {
        .addresses = values_of(&step->values, op->operands[0]),
        .lanes = step->lanes.mask,
        .bytes = ir_access_bytes(op),
        .modifies = op->code == IR_ATOMIC && ir_access_writes(op),
    };
    enum ir_space space = space_of(group, op, &traffic);
    struct cell sent = {group->issued, line, STALL_ARITHMETIC};
    if (space == IR_LOCAL)
        sent = (struct cell){send_local(group, counters, &traffic), line, STALL_LOCAL};
    else if (space != IR_PRIVATE)
        sent = (struct cell){send_global(group, counters, &traffic, space == IR_CONSTANT_SPACE),
                             line, STALL_GLOBAL};
    struct cell done = sent;
    done.time += group->timing->description->latency[classes[space]];

    struct timed_sub_group *sender = &group->sub_groups[step->sub_group];
    if (op->code == IR_STORE || traffic.modifies) {
        sender->stores_sent = sent.time > sender->stores_sent.time ? sent : sender->stores_sent;
        sender->stores_done = done.time > sender->stores_done.time ? done : sender->stores_done;
    }
    return done;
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

static void issue(struct timed_group *group, const struct step *step, uint32_t line)
{
    struct timing *timing = group->timing;
    struct timed_sub_group *issuer = &group->sub_groups[step->sub_group];
    if (issuer->prepared != step->op)
        timing_prepare(group, step->sub_group, step->op);
    issuer->prepared = NULL;
    wait_for(timing, issuer, (struct cell){*issuer->engine, line, STALL_ENGINE});
    group->issuer = step->sub_group;
    group->issued = issuer->clock;
    *issuer->engine = issuer->clock += timing->issue_cycles;
    timing->cycles = later(timing->cycles, issuer->clock);

    struct counters *counters = &timing->lines[line];
    counters->instructions++;
    counters->active_lanes += (uint64_t)__builtin_popcountll(step->lanes.mask);
    counters->branches += step->op->code == IR_BRANCH;
    if (group->trace)
        trace_issue(group->trace, step->sub_group, line, issuer->clock);
}

static void before_op(void *state, const struct step *step)
{
    struct timed_group *group = state;
    struct timing *timing = group->timing;
    struct timed_sub_group *issuer = &group->sub_groups[step->sub_group];
    const struct ir_op *op = step->op;
    struct cost cost = timing->costs.by_op[op->id];
    struct cell *result = &issuer->scoreboard[cost.cell];
    if (cost.is_free) {
        *result = last_operand(issuer, &cost);
        return;
    }
    issue(group, step, cost.line);
    uint64_t done = group->issued + timing->description->latency[cost.class];
    if (ir_is_access(op))
        *result = time_access(group, step, cost.line);
    else if (waits_for_gateway(op))
        start_trip(group, step->lanes.mask, cost.line);
    else if (cost.class == LATENCY_BRANCH)
        wait_for(timing, issuer, (struct cell){done, cost.line, STALL_BRANCH});
    else
        *result = (struct cell){done, cost.line, STALL_ARITHMETIC};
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
        wait_for(timing, runner, (struct cell){end, line, STALL_SWITCH});
    }
    runner->lanes = lanes.mask;
    if (timing->follows_schedule)
        wait_for(timing, runner, (struct cell){timing->cycles, line, STALL_SWITCH});

    uint64_t idle_since = runner->clock;
    const struct trip *trip = end_trips(group, sub_group, lanes.mask);
    if (trip) {
        wait_for(timing, runner, (struct cell){trip->end, trip->line, STALL_BARRIER});
        timing->barriers[trip->barrier].stalls += runner->clock - idle_since;
    }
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
    for (uint32_t i = 0; i < group->place->sub_groups; i++) {
        struct timed_sub_group *placed = &group->sub_groups[i];
        placed->engine = &group->core->engines[(first_engine + i) % timing->description->engines];
        placed->clock = later(placed->clock, now);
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
    uint64_t groups = core->engines * core->sub_groups_per_engine / timing->sub_groups;
    timing->is_bound_by_local_memory = groups * request->local_bytes > core->local_memory;
    if (timing->is_bound_by_local_memory)
        groups = core->local_memory / request->local_bytes;
    timing->groups_per_core = (uint32_t)later(groups, 1);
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
    timing->issue_cycles = (uint32_t)later(launch->module->width / core->engine_lanes, 1);
    timing->cores = ARENA_NEW(arena, struct timed_core, core->cores);
    for (uint32_t i = 0; i < core->cores; i++)
        timing->cores[i].engines = ARENA_NEW(arena, uint64_t, core->engines);
    timing->lines = ARENA_NEW(arena, struct counters, launch->module->lines.count + 1);
    timing->barriers =
        ARENA_NEW(arena, struct barrier_counters, FIRST_NAMED_PLACE + core->named_barriers);
    timing->saved_phis = ARENA_NEW(arena, struct cell, launch->slots->most_phis + 1);
    find_occupancy(timing);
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
