/* A core's life in a launch: admitting work-groups, running rounds, suspending and resuming. */
#include "device/host/core.h"

#include "device/model/cores.h"
#include "device/options/options.h"
#include "device/progress/deadlock.h"
#include "device/progress/failure.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_INTERVAL = 8, /* rotations, before a core admits more work-groups */
    /* Extra rounds in a rotation, for each suspended work-group and at least. */
    ENCORES_PER_GROUP = 4,
    FEWEST_ENCORES = 16,
    QUIET_ENCORES = 3,         /* in a row, before the next work-group gets its turn */
    MOST_KEPT_BYTES = 8 << 20, /* of a register file, between launches */
};

static void start_turn(struct core *core, bool restless)
{
    core->progress += core->frame.changed;
    core->frame.changed = 0;
    core->turn_length = core->single_steps ? 1 : turns_draw(&core->turns, restless);
    core->frame.turn_left = core->turn_length;
}

bool core_end_turn(struct core *core, const struct work_group *group)
{
    bool useful =
        !core->single_steps && turns_judge(&core->turns, core->turn_length, core->frame.changed);
    core->turn_ops += (uint64_t)core->turn_length;
    start_turn(core, group->scheduler.restless);
    return useful;
}

void core_trap(struct core *core, const struct work_group *group, const struct ir_op *op,
               struct lanes lanes)
{
    if (launch_fail(core->launch, LAUNCH_FAILED))
        report_trap(core->launch, group, op, lanes);
}

void core_misuse(struct core *core, const struct work_group *group)
{
    const struct scheduler *scheduler = &group->scheduler;
    if (scheduler->gateway.misuse.kind == MISUSE_NO_MEMORY || scheduler->gathering.is_out_of_memory)
        launch_fail(core->launch, LAUNCH_NO_MEMORY);
    else if (launch_fail(core->launch, LAUNCH_FAILED))
        (scheduler->gathering.late.mask ? report_missed_shuffle : report_misuse)(core->launch,
                                                                                 group);
}

void core_adopt(struct core *core, struct work_group *group)
{
    struct observed_group *place = &group->place;
    uint32_t width = core->launch->module->width;
    memcpy(place->id, core->frame.group_id, sizeof(place->id));
    memcpy(place->local_size, core->frame.local_size, sizeof(place->local_size));
    place->index = core->next_index - 1;
    place->items = (uint32_t)(place->local_size[0] * place->local_size[1] * place->local_size[2]);
    place->sub_groups = (place->items + width - 1) >> __builtin_ctz(width);
    place->core = core->number;
    group->state = ROUND_RESTING;
    group->scheduler.listener.hear = NULL;
    scheduler_reset(&group->scheduler, core->launch->module, place->sub_groups);
}

static void use_memory_of(struct core *core, struct work_group *group)
{
    core->frame.local_memory = group->place.local_memory;
    core->frame.registers = group->registers;
    core->frame.live = group->live;
}

/* If the launch is interrupted, the work-group is left as it stands, for a report. */
static void run_round(struct core *core, struct work_group *group)
{
    struct launch *launch = core->launch;
    struct entry entry;
    uint64_t progress = core->progress;
    while (!launch_is_interrupted(launch)) {
        if (scheduler_take(&group->scheduler, &entry)) {
            launch->engine->run_entry(core, group, entry);
        } else if (!go_without_spinners(launch, &group->scheduler, ANY_SUB_GROUP)) {
            group->state = scheduler_round_end(&group->scheduler);
            break;
        }
    }
    core->progress += core->frame.changed + (group->state == ROUND_FINISHED);
    core->frame.changed = 0;
    group->was_busy = core->progress != progress;
    if (group->state == ROUND_DEADLOCK && launch_fail(launch, LAUNCH_FAILED))
        report_barrier_deadlock(launch, group);
}

void core_enter(struct core *core, struct work_group *group)
{
    memcpy(core->frame.group_id, group->place.id, sizeof(group->place.id));
    memcpy(core->frame.local_size, group->place.local_size, sizeof(group->place.local_size));
    use_memory_of(core, group);
}

void core_resume(struct core *core, struct work_group *group)
{
    core_enter(core, group);
    /* Lanes that only read cannot get in each other's way, and once split they may never run as one
     * again. */
    bool may_split = group->was_busy && !core->single_steps;
    scheduler_start_round(&group->scheduler, may_split ? &core->turns : NULL);
    start_turn(core, group->scheduler.restless);
    run_round(core, group);
}

static void end_group(const struct core *core, struct work_group *group)
{
    if (core->launch->engine->end_group)
        core->launch->engine->end_group(group);
}

static void suspend_first_spare(struct core *core)
{
    struct work_group *group = core->spares;
    core->spares = group->next;
    group->next = NULL;
    *core->suspended_end = group;
    core->suspended_end = &group->next;
    core->suspended_count++;
    core->launch->suspended_bytes += work_group_bytes(core->launch);
    /* Work-groups that wait for one another are best started in order, and spread over cores. */
    core->launch->most_in_chunk = 1;
    if (core->number == 0)
        launch_ask_for_help(core->launch);
}

static void retire(struct core *core, struct work_group **link)
{
    struct work_group *group = *link;
    end_group(core, group);
    *link = group->next;
    if (!*link)
        core->suspended_end = link;
    core->suspended_count--;
    core->launch->suspended_bytes -= work_group_bytes(core->launch);
    group->next = core->spares;
    core->spares = group;
}

static bool has_chunk(struct core *core)
{
    if (core->next_index < core->end_index)
        return true;
    if (!launch_claim(core->launch, core->number, &core->next_index, &core->end_index))
        return false;
    if (core->launch->policy.kind == POLICY_RANDOM) {
        core->next_index =
            policy_shuffle(core->next_index, core->launch->group_count, options()->seed);
        core->end_index = core->next_index + 1;
    }
    const uint64_t *counts = core->frame.range.group_count;
    uint64_t row = core->next_index / counts[0];
    core->next_id[0] = core->next_index % counts[0];
    core->next_id[1] = row % counts[1];
    core->next_id[2] = row / counts[1];
    return true;
}

/* A core may always hold one work-group, whatever the limit. */
static bool has_room(const struct core *core)
{
    return !core->suspended_count ||
           (core->launch->suspended_bytes >> 20 < options()->suspended_memory &&
            core->suspended_count != options()->resident_groups);
}

bool core_can_admit(const struct core *core)
{
    return (core->next_index < core->end_index || launch_unclaimed(core->launch)) && has_room(core);
}

/* Starts work-groups until `wanted` of them have been suspended, or no more can be started. */
static void admit(struct core *core, uint64_t wanted)
{
    struct launch *launch = core->launch;
    while (wanted && !launch_is_interrupted(launch) && has_room(core) && has_chunk(core)) {
        if (!core->spares && !(core->spares = work_group_new(launch, !core->suspended_count))) {
            launch_fail(launch, LAUNCH_NO_MEMORY);
            return;
        }
        struct work_group *group = core->spares;
        use_memory_of(core, group);
        start_turn(core, false);
        core->progress++;
        if (!launch->engine->start_groups(core, group))
            continue;
        run_round(core, group);
        if (group->state == ROUND_FINISHED) {
            end_group(core, group);
        } else {
            suspend_first_spare(core);
            wanted--;
        }
    }
}

struct work_group *core_start_group(struct core *core)
{
    struct launch *launch = core->launch;
    if (!has_room(core) || !has_chunk(core))
        return NULL;
    if (!core->spares && !(core->spares = work_group_new(launch, !core->suspended_count))) {
        launch_fail(launch, LAUNCH_NO_MEMORY);
        return NULL;
    }
    struct work_group *group = core->spares;
    if (!launch->engine->start_groups(core, group))
        return NULL;
    suspend_first_spare(core);
    return group;
}

void core_retire(struct core *core, struct work_group *group)
{
    struct work_group **link = &core->suspended;
    while (*link != group)
        link = &(*link)->next;
    retire(core, link);
}

/* A work-group that changes memory is likely to hold the lock or the ticket that the others wait
 * for, so it goes on while it does. Returns how many of the `encores` are left. */
static uint64_t resume_while_busy(struct core *core, struct work_group *group, uint64_t encores)
{
    for (unsigned credit = 0;; credit--, encores--) {
        core_resume(core, group);
        if (group->was_busy)
            credit = QUIET_ENCORES;
        if (!credit || !encores || group->state != ROUND_RESTING)
            return encores;
    }
}

static void rotate(struct core *core)
{
    uint64_t encores = FEWEST_ENCORES + ENCORES_PER_GROUP * core->suspended_count;
    for (struct work_group **link = &core->suspended;
         *link && !launch_is_interrupted(core->launch);) {
        if ((*link)->state == ROUND_RESTING)
            encores = resume_while_busy(core, *link, encores);
        if ((*link)->state == ROUND_FINISHED)
            retire(core, link);
        else
            link = &(*link)->next;
    }
}

/* Rotates until a work-group finishes, or it is time to admit more, which it then returns true for.
 * A long finite loop looks like a spin, so that takes `interval` rotations, unless the oldest
 * work-group is seen to go round in a circle. */
static bool rotate_for(struct core *core, uint64_t interval)
{
    uint64_t count = core->suspended_count;
    for (uint64_t rotations = 1; !launch_is_interrupted(core->launch); rotations++) {
        uint64_t progress = core->progress;
        rotate(core);
        core->turns.lull = core->progress == progress ? core->turns.lull + 1 : 0;
        if (core->progress != progress)
            deadlock_note_progress(core);
        if (core->suspended_count < count)
            return false;
        if (!core_can_admit(core)) {
            if (core->progress == progress)
                deadlock_note_quiet(core);
            else
                deadlock_note_busy(core);
            if (polling_is_due(core))
                deadlock_look_for_polling(core);
        } else if (rotations >= interval ||
                   (rotations == FIRST_INTERVAL && goes_in_circles(core, core->suspended))) {
            return true;
        }
    }
    return false;
}

/* Each admission doubles the number of suspended work-groups, and adds half to the interval. */
static void run_groups(void *argument)
{
    struct core *core = argument;
    uint64_t interval = FIRST_INTERVAL;
    for (admit(core, 1); core->suspended_count && !launch_is_interrupted(core->launch);) {
        if (rotate_for(core, interval)) {
            core->turns.lull = 0;
            admit(core, core->suspended_count);
            interval += interval < UINT32_MAX ? interval / 2 : 0;
            deadlock_note_progress(core);
        } else if (!core->suspended_count) {
            admit(core, 1);
            interval = FIRST_INTERVAL;
        }
    }
}

static void run_groups_with_escape(void *argument)
{
    struct launch *launch = ((struct core *)argument)->launch;
    if (setjmp(launch->out_of_memory))
        launch_fail(launch, LAUNCH_NO_MEMORY);
    else if (launch_is_timed(launch))
        run_timed(argument);
    else
        run_groups(argument);
}

static int32_t print(struct frame *frame, const char *format, const void *arguments)
{
    return printer_print(&((struct core *)frame)->launch->printer, format, arguments);
}

static void join(struct core *core, struct launch *launch, uint32_t number)
{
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
    core->number = number;
    core->next_index = core->end_index = 0;
    core->suspended_end = &core->suspended;
    core->turns = turns_from_seed(options()->seed ^ (uint64_t)number << 48);
    core->single_steps = false;
    core->step.op = NULL;
    if (core->spares && !work_group_suits(core->spares, launch)) {
        work_group_free(core->spares);
        core->spares = NULL;
    }
    deadlock_join(core);
}

/* Keeps one work-group's memory for the next launch, unless it is large. */
static void leave(struct core *core)
{
    struct launch *launch = core->launch;
    if (launch->interrupt == INTERRUPT_TIMEOUT) {
        if (core->suspended && launch_fail(launch, LAUNCH_FAILED))
            report_timeout(launch, core->suspended);
        if (core->next_index < core->end_index || launch_unclaimed(launch))
            launch->left_work = true;
    }
    deadlock_leave(core);
    if (core->spares)
        end_group(core, core->spares);
    while (core->suspended)
        retire(core, &core->suspended);
    for (struct work_group **link = &core->spares, *group; (group = *link);) {
        bool is_kept = link == &core->spares && group->is_fenced &&
                       group->most_register_bytes <= MOST_KEPT_BYTES;
        if (is_kept) {
            link = &group->next;
        } else {
            *link = group->next;
            work_group_free(group);
        }
    }
}

/* Cores that serve no launch. They keep their stacks and memory, and the one that a thread had last
 * is likely to be in its cache. */
static struct idle_cores {
    pthread_mutex_t lock;
    struct core *first;
} idle = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static void forget_idle_cores(void)
{
    idle = (struct idle_cores){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_idle_cores);
}

static struct core *take_idle_core(uint32_t number)
{
    pthread_mutex_lock(&idle.lock);
    struct core **link = &idle.first;
    while (*link && (*link)->number != number && (*link)->next)
        link = &(*link)->next;
    struct core *core = *link;
    if (core)
        *link = core->next;
    pthread_mutex_unlock(&idle.lock);

    if (!core && (core = calloc(1, sizeof(*core))) && !(core->stack = guard_new_stack())) {
        free(core);
        return NULL;
    }
    return core;
}

void core_serve(struct launch *launch, uint32_t number)
{
    struct core *core = take_idle_core(number);
    if (!core) {
        if (number == 0)
            launch_fail(launch, LAUNCH_NO_MEMORY);
        return;
    }
    join(core, launch, number);
    struct fault fault;
    void (*run)(void *) =
        launch->watchers && launch->cores == 1 ? run_groups_with_escape : run_groups;
    if (!guard_call(core->stack, run, core, &fault) && launch_fail(launch, LAUNCH_FAILED))
        report_fault(core, &fault);
    leave(core);

    pthread_mutex_lock(&idle.lock);
    core->next = idle.first;
    idle.first = core;
    pthread_mutex_unlock(&idle.lock);
}
