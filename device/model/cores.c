/* Hands work-groups to the modelled cores, and keeps the cores' clocks close together.
 *
 * Forward progress holds here too, since residency decides as it does for a host thread. When every
 * work-group on the cores keeps giving up its turns, all are suspended to make room for others, or
 * for the proof of a deadlock. */
#include "device/model/cores.h"

#include "device/engines/interpreter/interpreter.h"
#include "device/model/issue.h"
#include "device/model/meter.h"

#include <inttypes.h>

enum {
    /* The cycles that a core may run ahead of the others. Only spins and shared caches can tell. */
    LEAD_WITH_CACHES = 256,
    LEAD_WITH_SPINS = 64,
    LEAD = 4096,
    ROTATIONS_PER_SLICE = 32,
};

struct modelled_core {
    uint64_t clock;      /* nothing more happens on it before this cycle */
    uint64_t next_cycle; /* in which something will, or NEVER_READY */
    struct execution_engine *engines;
    struct resident *residents; /* NULL until it is first used */
    uint32_t vacancies;
};

struct modelled_device {
    struct issuing issuing;
    struct modelled_core *cores;
    uint32_t core_count, resident_count;
    uint64_t lead, finished_groups;

    struct work_group *waiting, *last_waiting; /* that were suspended */

    uint64_t rotations; /* since a work-group finished, or all were suspended */
    uint64_t wanted;    /* new work-groups that go before the waiting ones */
};

static struct launch *launch_of(const struct modelled_device *device)
{
    return device->issuing.residency->launch;
}

static void build_core(const struct modelled_device *device, struct modelled_core *core)
{
    const struct timing *timing = device->issuing.timing;
    struct arena *arena = timing->launch->arena;
    uint32_t engines = timing->description->engines;
    uint32_t count = timing->groups_per_core * timing->sub_groups;
    struct issuer *issuers = ARENA_NEW(arena, struct issuer, count);
    core->residents = ARENA_NEW(arena, struct resident, timing->groups_per_core);
    for (uint32_t i = 0; i < timing->groups_per_core; i++)
        core->residents[i].issuers = &issuers[i * timing->sub_groups];

    core->engines = ARENA_NEW(arena, struct execution_engine, engines);
    for (uint32_t i = 0; i < engines; i++) {
        struct execution_engine *engine = &core->engines[i];
        *engine = (struct execution_engine){
            .issuers = ARENA_NEW(arena, struct issuer *, count / engines + 1),
            .ready = ARENA_NEW(arena, uint64_t, count / engines + 1),
            .free_from = &timing->cores[core - device->cores].engines[i],
            .is_stale = true,
        };
        for (uint32_t place = i; place < count; place += engines) {
            issuers[place] = (struct issuer){&core->residents[place / timing->sub_groups], engine,
                                             .ready = &engine->ready[engine->issuer_count]};
            *issuers[place].ready = NEVER_READY;
            engine->issuers[engine->issuer_count++] = &issuers[place];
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
    struct residency *residency = device->issuing.residency;
    bool wants_new = (!device->waiting || device->wanted) && residency_can_start(residency);
    struct work_group *group = wants_new ? residency_start(residency) : NULL;
    if (group) {
        residency_keep(residency, group);
        device->wanted -= device->wanted != 0;
    } else if ((group = device->waiting)) {
        device->waiting = group->next_waiting;
    }
    return group;
}

/* Takes the resident's work-group off the core, and returns it. */
static struct work_group *vacate(struct modelled_device *device, struct modelled_core *core,
                                 struct resident *resident)
{
    struct work_group *group = resident->group;
    for (uint32_t i = 0; i < group->place.sub_groups; i++)
        if (resident->timed->sub_groups[i].clock > core->clock)
            core->clock = resident->timed->sub_groups[i].clock;
    resident->group = NULL;
    core->vacancies++;
    device->resident_count--;
    return group;
}

static void start_rotation(struct modelled_device *device)
{
    device->issuing.rotation = (struct rotation){device->issuing.rotation.number + 1, 0};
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

/* No issuer of the resident has an entry, or can have one. */
static void end_group(struct modelled_device *device, struct modelled_core *core,
                      struct resident *resident)
{
    struct launch *launch = launch_of(device);
    while (!resident->running && !launch_is_interrupted(launch) &&
           scheduler_free_gathered(&resident->group->scheduler))
        resident_fill(&device->issuing, resident);
    if (resident->running || launch_is_interrupted(launch))
        return;
    struct residency *residency = device->issuing.residency;
    residency_end_round(residency, resident->group);
    if (resident->group->state != ROUND_FINISHED)
        return;
    struct work_group **link = &residency->groups;
    for (struct work_group *group = vacate(device, core, resident); *link != group;)
        link = &(*link)->next;
    residency_retire(residency, link);
    start_rotation(device);
    device->finished_groups++;
    device->rotations = device->wanted = 0;
}

static void place_group(struct modelled_device *device, struct modelled_core *core,
                        struct work_group *group)
{
    const struct timing *timing = device->issuing.timing;
    if (!core->residents)
        build_core(device, core);
    struct resident *resident = core->residents;
    while (resident->group)
        resident++;
    *resident =
        (struct resident){group, interpreter_state_of(launch_of(device), group, &timing_observer),
                          .issuers = resident->issuers};
    core->vacancies--;
    device->resident_count++;
    for (struct issuer *issuer = resident->issuers;
         issuer < resident->issuers + group->place.sub_groups; issuer++) {
        enum { ALIGNMENT = 64 };
        size_t bytes = timing->launch->slots->words[AREA_TEMPORARY] * sizeof(uint64_t) + ALIGNMENT;
        if (!issuer->temporaries)
            issuer->temporaries = (uint64_t *)round_up(
                (uintptr_t)arena_array(timing->launch->arena, bytes, 1), ALIGNMENT);
        issuer->turn.most = timing->description->turn_length;
        turn_start(&device->issuing.residency->turns, &issuer->turn, false);
        issuer->has_signalled = issuer->was_busy = false;
        issuer->turns = 0;
    }
    timing_place(resident->timed, (uint32_t)(core - device->cores),
                 (uint32_t)(resident->issuers->engine - core->engines), core->clock);
    resident_fill(&device->issuing, resident);
    if (!resident->running)
        end_group(device, core, resident);
}

/* Stops early at a vacancy, so that the next work-group goes to the core that is free first. */
static void run_core(struct modelled_device *device, struct modelled_core *core)
{
    uint32_t engines = device->issuing.timing->description->engines;
    uint64_t end = core->next_cycle + device->lead;
    core->next_cycle = NEVER_READY;
    while (core->residents && !launch_is_interrupted(launch_of(device))) {
        struct execution_engine *engine = earliest_engine(core->engines, engines);
        if (engine->next_cycle >= end) {
            core->next_cycle = engine->next_cycle;
            return;
        }
        struct resident *resident = engine->next->resident;
        issuer_issue(&device->issuing, engine->next);
        if (!resident->running) {
            end_group(device, core, resident);
            core->next_cycle = core->clock;
            return;
        }
    }
}

static void suspend_all(void *driver)
{
    struct modelled_device *device = driver;
    for (struct modelled_core *core = device->cores; core < device->cores + device->core_count;
         core++)
        for (uint32_t i = 0; core->residents && i < device->issuing.timing->groups_per_core; i++)
            if (core->residents[i].group && !launch_is_interrupted(launch_of(device))) {
                resident_drain(&device->issuing, &core->residents[i]);
                add_waiting(device, vacate(device, core, &core->residents[i]));
            }
}

/* Work-groups that wait for a place get one after a slice of rotations, new ones at once. */
static void end_rotation(struct modelled_device *device, uint64_t now)
{
    uint64_t more = residency_end_rotation(device->issuing.residency);
    device->wanted = more ? more : device->wanted;
    if (more || (++device->rotations >= ROTATIONS_PER_SLICE && device->waiting)) {
        device->issuing.timing->suspensions += device->resident_count;
        device->rotations = 0;
        suspend_all(device);
    }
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

void run_timed(void *state, struct residency *residency)
{
    struct launch *launch = residency->launch;
    struct timing *timing = state;
    struct modelled_device device = {
        .issuing = {residency, timing, .rotation.number = 1},
        .cores = ARENA_NEW(timing->launch->arena, struct modelled_core, timing->modelled_cores),
        .core_count = timing->modelled_cores,
        .lead = launch_may_spin(launch) ? LEAD_WITH_SPINS
                : timing->caches        ? LEAD_WITH_CACHES
                                        : LEAD,
    };
    residency->set_all_aside = suspend_all;
    residency->driver = &device;
    residency->interval = residency->first_interval = ROTATIONS_PER_SLICE;
    for (uint32_t i = 0; i < device.core_count; i++)
        device.cores[i].vacancies = timing->groups_per_core;

    struct meter meter = meter_start(launch->module->signature.name);
    while (!launch_is_interrupted(launch)) {
        struct modelled_core *core = earliest_core(&device);
        uint64_t now = core->next_cycle;
        if (now == NEVER_READY)
            break;
        core->clock = now > core->clock ? now : core->clock;
        struct work_group *group = core->vacancies ? next_group(&device) : NULL;
        if (group)
            place_group(&device, core, group);
        else
            run_core(&device, core);
        if (device.resident_count && device.issuing.rotation.rested == device.resident_count)
            end_rotation(&device, now);
        if (meter_is_due(&meter))
            meter_show(&meter, "%" PRIu64 " of %" PRIu64 " work-groups, cycle %" PRIu64,
                       device.finished_groups, launch->group_count, now);
    }
    meter_stop(&meter);
    for (struct modelled_core *core = device.cores; core < device.cores + device.core_count; core++)
        for (uint32_t i = 0; core->residents && i < timing->groups_per_core; i++)
            if (core->residents[i].group)
                resident_abandon(&core->residents[i]);
    residency->driver = NULL;
}
