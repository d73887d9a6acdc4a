/* The time of an access: the core's ports, the banks of local memory, and the caches. */
#include "device/model/timing.h"

enum ir_space space_at(const struct observed_launch *launch, const struct group_place *place,
                       uint64_t address)
{
    if (address - (uintptr_t)place->local_memory < launch->request->local_bytes)
        return IR_LOCAL;
    bool is_private =
        address - (uintptr_t)place->private_memory < place->items * launch->slots->private_stride;
    return is_private ? IR_PRIVATE : IR_GLOBAL;
}

struct sending {
    struct timed_group *group;
    const struct step *step;
    struct counters *counters;
    struct traffic traffic;
    uint64_t latency;
    struct bank_passes passes;
};

/* Queues `count` transfers at a port, and returns the cycle in which the last one starts. */
static uint64_t queue_at(struct sending *it, uint64_t *port, uint32_t count, uint32_t cycles_each)
{
    *port = later(*port, it->group->issued) + (uint64_t)count * cycles_each;
    it->counters->port_cycles += (uint64_t)count * cycles_each;
    return *port - cycles_each;
}

static uint32_t passes_of_phase(void *context, const struct traffic *phase)
{
    struct sending *it = context;
    struct timing *timing = it->group->timing;
    struct bank_passes passes =
        count_bank_passes(&timing->seen, phase, timing->description->local_banks);
    it->passes.taken += passes.taken;
    it->passes.needed += passes.needed;
    return passes.taken;
}

static uint32_t cycles_of_phases(struct sending *it, const struct traffic *traffic,
                                 phase_server *serve)
{
    const struct timing *timing = it->group->timing;
    return serve_in_phases(traffic, timing->launch->module->width, timing->description->phase_bytes,
                           serve, it);
}

/* A latency includes the cycles of the port that any access takes, of which `least` are its kind's.
 */
static uint64_t queue_in_pipe(struct sending *it, uint32_t cycles, uint32_t least)
{
    const struct timing *timing = it->group->timing;
    uint32_t lanes = timing->description->memory_lanes;
    least = later(least, lanes ? timing->launch->module->width / lanes : 0);
    return queue_at(it, &it->group->core->local_port, later(cycles, least), 1) + 1 - least;
}

static uint64_t send_local(struct sending *it)
{
    struct counters *counters = it->counters;
    uint32_t taken = cycles_of_phases(it, &it->traffic, passes_of_phase);
    struct bank_passes passes = it->passes;
    counters->local_accesses++;
    counters->bank_conflicts += (passes.taken - passes.needed) * (taken / passes.taken);
    counters->conflict_ways =
        later(counters->conflict_ways, (passes.taken + passes.needed - 1) / passes.needed);
    uint32_t each = it->group->timing->description->pass_cycles;
    return queue_in_pipe(it, taken * each, each);
}

/* The L1 cache looks lines up while it reads its banks, which are those of local memory. */
static uint32_t cycles_in_l1(void *context, const struct traffic *phase)
{
    struct timing *timing = ((struct sending *)context)->group->timing;
    const struct description *core = timing->description;
    uint32_t lines = count_transactions(&timing->seen, phase, core->cache_line);
    return later(later(lines * core->transaction_cycles, core->l1_cycles),
                 (lines > 1 && !phase->modifies ? passes_of_phase(context, phase) : 1) *
                     core->pass_cycles);
}

/* With one core standing for all: those of the work-groups that run at once whose IDs differ only
 * in dimensions that the address does not depend on. */
static uint32_t count_sharers(const struct timing *timing, const struct ir_op *address)
{
    const uint64_t *counts = timing->launch->request->range.group_count;
    uint64_t left = timing->groups_at_once, sharers = 1;
    for (unsigned i = 0; i < 3 && left > 1; i++) {
        sharers *= timing->costs.forms[address->id].dimensions >> i & 1 ? 1
                   : left < counts[i]                                   ? left
                                                                        : counts[i];
        left = (left + counts[i] / 2) / counts[i];
    }
    return sharers;
}

/* The lanes of a sub-group have their private words side by side. */
static void interleave(const struct sending *it, uint64_t *addresses, struct cache_request *request)
{
    const struct observed_launch *launch = it->group->timing->launch;
    const struct group_place *place = it->group->place;
    uint64_t stride = launch->slots->private_stride ?: 1, width = launch->module->width,
             bytes = it->traffic.bytes;
    uint64_t home =
        place->index % (it->group->timing->description->cores * it->group->timing->groups_per_core);
    EACH_LANE (lane, it->traffic.lanes)
        addresses[lane] = (it->traffic.addresses[lane] - (uintptr_t)place->private_memory) %
                              stride / bytes * bytes * width +
                          lane * bytes;
    request->base = (UINT64_C(1) << 62) + round_up(stride * width, 128) *
                                              (home * place->sub_groups + it->step->sub_group);
    request->sharers = 1;
}

static uint64_t send_to_caches(struct sending *it, enum ir_space space)
{
    struct timed_group *group = it->group;
    struct timing *timing = group->timing;
    const struct ir_op *op = it->step->op;
    struct traffic traffic = it->traffic;
    uint64_t addresses[IR_MAX_WIDTH];
    struct cache_request request = {&traffic,
                                    group->core - timing->cores,
                                    later(group->issued, group->core->local_port),
                                    ir_access_writes(op),
                                    ir_communicates(op),
                                    .sharers = count_sharers(timing, op->operands[0])};
    if (space == IR_PRIVATE) {
        interleave(it, addresses, &request);
        traffic.addresses = addresses;
        it->counters->spilled_accesses++;
    }
    struct cache_answer answer = caches_access(timing->caches, &request);
    it->counters->transactions += space == IR_PRIVATE ? 0 : answer.lines;
    it->counters->l2_bytes += answer.l2_bytes;
    it->counters->dram_bytes += answer.dram_bytes;
    it->latency = answer.latency;
    return queue_in_pipe(it, cycles_of_phases(it, &traffic, cycles_in_l1),
                         timing->description->l1_cycles) +
           answer.wait;
}

/* Constant memory is taken to be in a cache of its own, which serves a line in each cycle. */
static uint64_t send_global(struct sending *it, enum ir_space space)
{
    struct timed_group *group = it->group;
    struct timing *timing = group->timing;
    it->counters->global_accesses++;
    it->counters->global_bytes +=
        (uint64_t)it->traffic.bytes * __builtin_popcountll(it->traffic.lanes);
    if (timing->caches && space == IR_GLOBAL)
        return send_to_caches(it, space);
    uint32_t count =
        count_transactions(&timing->seen, &it->traffic, timing->description->cache_line);
    it->counters->transactions += count;
    return space == IR_CONSTANT_SPACE ? group->issued + count - 1
                                      : queue_at(it, &group->core->global_port, count,
                                                 timing->description->transaction_cycles);
}

/* A generic access counts as one to the space of its first lane. Behind caches, a sub-group may
 * have stores on their way for as long as a load would take. */
struct cell time_access(struct timed_group *group, const struct step *step, const struct cost *cost)
{
    static const enum latency classes[] = {
        [IR_PRIVATE] = LATENCY_PRIVATE,
        [IR_GLOBAL] = LATENCY_GLOBAL,
        [IR_CONSTANT_SPACE] = LATENCY_CONSTANT,
        [IR_LOCAL] = LATENCY_LOCAL,
    };
    struct timing *timing = group->timing;
    const uint32_t *latency = timing->description->latency;
    const struct ir_op *op = step->op;
    struct sending it = {group, step, &timing->lines[cost->line],
                         .traffic = {
                             .addresses = values_of(&step->values, op->operands[0]),
                             .lanes = step->lanes.mask,
                             .bytes = ir_access_bytes(op),
                             .modifies = op->code == IR_ATOMIC && ir_access_writes(op),
                         }};
    enum ir_space space = op->space != IR_GENERIC
                              ? op->space
                              : space_at(timing->launch, group->place,
                                         it.traffic.addresses[__builtin_ctzll(it.traffic.lanes)]);
    it.latency = latency[classes[space]];
    struct cell sent = {group->issued, cost->line, STALL_ARITHMETIC};
    if (space == IR_LOCAL)
        sent = (struct cell){send_local(&it), cost->line, STALL_LOCAL};
    else if (space != IR_PRIVATE || timing->caches)
        sent = (struct cell){(space == IR_PRIVATE ? send_to_caches : send_global)(&it, space),
                             cost->line, STALL_GLOBAL};
    struct cell done = {sent.time + it.latency, sent.line, sent.cause};

    struct timed_sub_group *sender = &group->sub_groups[step->sub_group];
    if (timing->caches && sent.time > latency[LATENCY_GLOBAL])
        timing_wait(timing, sender,
                    (struct cell){sent.time - latency[LATENCY_GLOBAL], sent.line, sent.cause});
    if (op->code == IR_STORE || it.traffic.modifies) {
        sender->stores_sent = sent.time > sender->stores_sent.time ? sent : sender->stores_sent;
        sender->stores_done = done.time > sender->stores_done.time ? done : sender->stores_done;
    }
    return done;
}

/* Each is a load that hits the L1 cache, and a store that goes through it. */
void time_spills(struct timed_group *group, const struct step *step, const struct cost *cost)
{
    struct timing *timing = group->timing;
    struct sending it = {group, step, .counters = &timing->lines[cost->line]};
    uint64_t bytes = (uint64_t)cost->spills * timing->launch->module->width * BANK_BYTES;
    uint64_t sent =
        queue_at(&it, &group->core->local_port, cost->spills, timing->description->spill_cycles);
    if (timing->caches)
        sent = later(sent, group->issued + caches_send(timing->caches, group->core - timing->cores,
                                                       group->issued, bytes));
    it.counters->spilled_accesses += 2 * (uint64_t)cost->spills;
    it.counters->l2_bytes += bytes;
    timing_wait(timing, &group->sub_groups[step->sub_group],
                (struct cell){sent, cost->line, STALL_GLOBAL});
}
