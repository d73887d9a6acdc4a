/* Hands work-groups to the modelled cores, and keeps the cores' clocks close together.
 *
 * Forward progress holds here too. When every resident work-group keeps giving up its turns, all
 * are suspended to make room for others, or for the proof of a deadlock. */
#include "device/model/cores.h"

#include "device/model/issue.h"
#include "device/model/meter.h"
#include "device/progress/deadlock.h"
#include "device/progress/failure.h"

enum {
    /* The cycles that a core may run ahead of the others. Only spins can tell. */
    LEAD_WITH_SPINS = 64,
    LEAD = 4096,
    ROTATIONS_PER_SLICE = 32,
};

struct modelled_core {
    uint64_t clock;      /* nothing more happens on it before this cycle */
    uint64_t next_cycle; /* in which something will, or NEVER_READY */
    struct timed_engine *engines;
    struct berth *berths; /* NULL until it is first used */
    uint32_t vacancies;
};

struct modelled_device {
    struct issuing issuing;
    struct modelled_core *cores;
    uint32_t core_count, residents;
    uint64_t lead, finished_groups;

    struct work_group *waiting, *last_waiting; /* that were suspended */

    uint64_t rotations; /* since a work-group finished or more were let in */
    uint64_t interval;  /* before more are let in */
    uint64_t wanted;    /* new work-groups go before waiting ones until so many have started */
    uint64_t progress;  /* the core's, when the rotation began */
};

static struct launch *launch_of(const struct modelled_device *device)
{
    return device->issuing.core->launch;
}

static void build_core(const struct modelled_device *device, struct modelled_core *core)
{
    const struct timing *timing = device->issuing.timing;
    struct arena *arena = &launch_of(device)->arena;
    uint32_t engines = timing->description->engines;
    uint32_t count = timing->groups_per_core * timing->sub_groups;
    struct seat *seats = ARENA_NEW(arena, struct seat, count);
    core->berths = ARENA_NEW(arena, struct berth, timing->groups_per_core);
    for (uint32_t i = 0; i < timing->groups_per_core; i++)
        core->berths[i].seats = &seats[i * timing->sub_groups];

    core->engines = ARENA_NEW(arena, struct timed_engine, engines);
    for (uint32_t i = 0; i < engines; i++) {
        struct timed_engine *engine = &core->engines[i];
        *engine = (struct timed_engine){
            .seats = ARENA_NEW(arena, struct seat *, count / engines + 1),
            .ready = ARENA_NEW(arena, uint64_t, count / engines + 1),
            .free_from = &timing->cores[core - device->cores].engines[i],
            .is_stale = true,
        };
        for (uint32_t place = i; place < count; place += engines) {
            seats[place] = (struct seat){&core->berths[place / timing->sub_groups], engine,
                                         .ready = &engine->ready[engine->seat_count]};
            *seats[place].ready = NEVER_READY;
            engine->seats[engine->seat_count++] = &seats[place];
        }
    }
}

static void add_waiting(struct modelled_device *device, struct work_group *group)
{
    group->next_waiting = NULL;
    *(device->waiting ? &device->last_waiting->next_waiting : &device->waiting) = group;
    device->last_waiting = group;
}

static struct work_group *next_group(struct modelled_device *device)
{
    struct core *core = device->issuing.core;
    bool wants_new = !device->waiting || core->suspended_count < device->wanted;
    struct work_group *group = wants_new ? core_start_group(core) : NULL;
    if (group || !device->waiting)
        return group;
    group = device->waiting;
    device->waiting = group->next_waiting;
    return group;
}

/* Frees the berth, and returns its work-group. */
static struct work_group *vacate(struct modelled_device *device, struct modelled_core *core,
                                 struct berth *berth)
{
    struct work_group *group = berth->group;
    for (uint32_t i = 0; i < group->place.sub_groups; i++)
        if (berth->timed->sub_groups[i].clock > core->clock)
            core->clock = berth->timed->sub_groups[i].clock;
    berth->group = NULL;
    core->vacancies++;
    device->residents--;
    return group;
}

static void start_rotation(struct modelled_device *device)
{
    device->issuing.rotation = (struct rotation){device->issuing.rotation.number + 1, 0};
    device->progress = device->issuing.core->progress;
}

/* Cores that found no work-group for a vacancy look again. */
static void wake_cores(struct modelled_device *device, uint64_t now)
{
    for (struct modelled_core *core = device->cores; core < device->cores + device->core_count;
         core++) {
        uint64_t cycle = core->clock > now ? core->clock : now;
        if (core->vacancies && cycle < core->next_cycle)
            core->next_cycle = cycle;
    }
}

/* No seat of the berth has an entry, or can have one. */
static void end_group(struct modelled_device *device, struct modelled_core *core,
                      struct berth *berth)
{
    struct launch *launch = launch_of(device);
    while (!berth->running && !launch_is_interrupted(launch) &&
           scheduler_free_gathered(&berth->group->scheduler))
        berth_fill(&device->issuing, berth);
    if (berth->running || launch_is_interrupted(launch))
        return;
    berth->group->state = scheduler_round_end(&berth->group->scheduler);
    if (berth->group->state != ROUND_FINISHED) {
        if (launch_fail(launch, LAUNCH_FAILED))
            report_barrier_deadlock(launch, berth->group);
        return;
    }
    core_retire(device->issuing.core, vacate(device, core, berth));
    deadlock_note_progress(device->issuing.core);
    start_rotation(device);
    device->finished_groups++;
    device->rotations = device->wanted = 0;
    device->interval = ROTATIONS_PER_SLICE;
}

static void seat_group(struct modelled_device *device, struct modelled_core *core,
                       struct work_group *group)
{
    struct launch *launch = launch_of(device);
    if (!core->berths)
        build_core(device, core);
    struct berth *berth = core->berths;
    while (berth->group)
        berth++;
    *berth = (struct berth){group, group->observer_states[0], .seats = berth->seats};
    core->vacancies--;
    device->residents++;
    for (struct seat *seat = berth->seats; seat < berth->seats + group->place.sub_groups; seat++) {
        enum { ALIGNMENT = 64 };
        size_t bytes = launch->slots->words[AREA_TEMPORARY] * sizeof(uint64_t) + ALIGNMENT;
        if (!seat->temporaries)
            seat->temporaries =
                (uint64_t *)round_up((uintptr_t)arena_array(&launch->arena, bytes, 1), ALIGNMENT);
        seat->turn_left = 0;
        seat->turns = 0;
    }
    timing_seat(berth->timed, (uint32_t)(core - device->cores),
                (uint32_t)(berth->seats->engine - core->engines), core->clock);
    berth_fill(&device->issuing, berth);
    if (!berth->running)
        end_group(device, core, berth);
}

/* Stops early at a vacancy, so that the next work-group goes to the core that is free first. */
static void run_core(struct modelled_device *device, struct modelled_core *core)
{
    uint32_t engines = device->issuing.timing->description->engines;
    uint64_t end = core->next_cycle + device->lead;
    core->next_cycle = NEVER_READY;
    while (core->berths && !launch_is_interrupted(launch_of(device))) {
        struct timed_engine *engine = earliest_engine(core->engines, engines);
        if (engine->next_cycle >= end) {
            core->next_cycle = engine->next_cycle;
            return;
        }
        struct berth *berth = engine->next->berth;
        seat_issue(&device->issuing, engine->next);
        if (!berth->running) {
            end_group(device, core, berth);
            core->next_cycle = core->clock;
            return;
        }
    }
}

/* Returns how many work-groups were resident. */
static uint32_t suspend_all(struct modelled_device *device)
{
    uint32_t count = device->residents;
    for (struct modelled_core *core = device->cores; core < device->cores + device->core_count;
         core++)
        for (uint32_t i = 0; core->berths && i < device->issuing.timing->groups_per_core; i++)
            if (core->berths[i].group && !launch_is_interrupted(launch_of(device))) {
                berth_drain(&device->issuing, &core->berths[i]);
                add_waiting(device, vacate(device, core, &core->berths[i]));
            }
    return count;
}

static void look_for_deadlock(struct modelled_device *device, bool is_quiet)
{
    struct core *core = device->issuing.core;
    bool looks_for_polling = polling_is_due(core);
    if (looks_for_polling || (is_quiet ? deadlock_proof_is_due(core) : livelock_proof_is_due(core)))
        suspend_all(device);
    if (looks_for_polling && !launch_is_interrupted(core->launch))
        deadlock_look_for_polling(core);
    if (launch_is_interrupted(core->launch))
        return;
    if (is_quiet)
        deadlock_note_quiet(core);
    else
        deadlock_note_busy(core);
}

/* As on a host core, each admission doubles the work-groups that have started, and the interval. */
static void end_rotation(struct modelled_device *device, uint64_t now)
{
    struct core *core = device->issuing.core;
    bool can_admit = core_can_admit(core);
    bool is_quiet = core->progress == device->progress;
    bool is_slice_over = ++device->rotations % ROTATIONS_PER_SLICE == 0;
    if (can_admit && device->rotations >= device->interval) {
        device->wanted = 2 * core->suspended_count;
        device->interval *= 2;
        device->rotations = 0;
    }
    if (is_slice_over && (device->waiting || (can_admit && core->suspended_count < device->wanted)))
        device->issuing.timing->suspensions += suspend_all(device);
    if (can_admit || !is_quiet)
        deadlock_note_progress(core);
    if (!can_admit)
        look_for_deadlock(device, is_quiet);
    wake_cores(device, now);
    start_rotation(device);
}

/* Of cores that are ready in one cycle, the emptiest, so that work-groups are dealt out in turn. */
static struct modelled_core *earliest_core(const struct modelled_device *device)
{
    struct modelled_core *earliest = device->cores;
    for (struct modelled_core *core = earliest; core < device->cores + device->core_count; core++)
        if (core->next_cycle < earliest->next_cycle ||
            (core->next_cycle == earliest->next_cycle && core->vacancies > earliest->vacancies))
            earliest = core;
    return earliest;
}

void run_timed(struct core *host_core)
{
    struct launch *launch = host_core->launch;
    struct timing *timing = launch->observer_states[0];
    struct modelled_device device = {
        .issuing = {host_core, timing, .rotation.number = 1},
        .cores = ARENA_NEW(&launch->arena, struct modelled_core, timing->description->cores),
        .core_count = timing->description->cores,
        .lead = launch->policy.may_spin ? LEAD_WITH_SPINS : LEAD,
        .interval = ROTATIONS_PER_SLICE,
    };
    for (uint32_t i = 0; i < device.core_count; i++)
        device.cores[i].vacancies = timing->groups_per_core;

    struct meter meter = meter_start(launch->module->signature.name, launch->group_count);
    while (!launch_is_interrupted(launch)) {
        struct modelled_core *core = earliest_core(&device);
        uint64_t now = core->next_cycle;
        if (now == NEVER_READY)
            break;
        core->clock = now > core->clock ? now : core->clock;
        struct work_group *group = core->vacancies ? next_group(&device) : NULL;
        if (group)
            seat_group(&device, core, group);
        else
            run_core(&device, core);
        if (device.residents && device.issuing.rotation.rested == device.residents)
            end_rotation(&device, now);
        meter_show(&meter, device.finished_groups, now);
    }
    meter_stop(&meter);
    for (struct modelled_core *core = device.cores; core < device.cores + device.core_count; core++)
        for (uint32_t i = 0; core->berths && i < timing->groups_per_core; i++)
            if (core->berths[i].group)
                berth_abandon(&core->berths[i]);
}
