/* The proof that spinning work-items are deadlocked.
 *
 * A core whose work-groups all go in circles parks for a moment. The last to park proves it again
 * for every work-group, with nothing else running, and sees that plain stores changed nothing
 * either. The launch is then stuck as memory stands. That is a deadlock if it lasts for a while in
 * which no other command runs, and the host is in no position to write what a work-item spins on.
 *
 * Cores that only poll park in the same way. That proves nothing, but it is enough for lanes at a
 * ballot to go on without the spinners, and for a notice that the launch has long been waiting.
 */
#include "device/progress/deadlock.h"

#include "device/base/clock.h"
#include "device/progress/failure.h"
#include "device/progress/find_object.h"
#include "device/progress/sharing.h"

#include <xxhash.h>

/* Time for the host to enqueue a command that ends the spin. It gets several such spells if it has
 * a queue for that, since a thread other than the one that waits might do it. */
#define GRACE (1 * SECONDS)
enum { SPELLS_WITH_ANOTHER_QUEUE = 5 };

#define NOTICE_AFTER (10 * SECONDS)
#define WAIT_FOR_JUDGE (100 * MILLISECONDS)
#define SHORTEST_NAP (20 * MICROSECONDS)
#define LONGEST_NAP (10 * MILLISECONDS)

enum { FIRST_QUIET_ROTATIONS = 32, FEWEST_ROUNDS = 16, MOST_ROUNDS = 4096, LIVELOCK_ROUNDS = 128 };

/* Who, outside the launch, could write the memory that it spins on. */
enum reach { REACH_NOBODY, REACH_COMMANDS, REACH_HOST };

/* Commands of this process, launches included. */
static struct {
    _Atomic uint64_t begun, ended, stuck;
} commands;

void device_begin_transfer(void)
{
    commands.begun++;
}

void device_end_transfer(void)
{
    commands.ended++;
}

static void forget_commands(void)
{
    commands.ended = commands.begun;
    commands.stuck = 0;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_commands);
}

static uint64_t fingerprint(const struct launch *launch, const struct work_group *group)
{
    const struct divergence_table *table = &group->scheduler.table;
    const struct gateway *gateway = &group->scheduler.gateway;
    uint64_t hash = XXH3_64bits(group->registers, launch->register_bytes);
    hash = XXH3_64bits_withSeed(group->place.local_memory, launch->request->local_bytes, hash);
    hash = XXH3_64bits_withSeed(&table->resting, sizeof(table->resting), hash);
    for (uint32_t i = 0; i < table->sub_groups; i++)
        hash = XXH3_64bits_withSeed(table_row(table, i), table->counts[i] * sizeof(struct entry),
                                    hash);
    for (uint32_t i = 0; i < gateway->barrier_count; i++)
        hash = XXH3_64bits_withSeed(&gateway->barriers[i], offsetof(struct barrier, phase), hash);
    return hash;
}

static uint64_t fingerprint_memory(const struct launch *launch)
{
    const struct launch_request *request = launch->request;
    uint64_t hash = 0;
    for (size_t i = 0; i < request->object_count; i++)
        hash = XXH3_64bits_withSeed(request->objects[i].base, request->objects[i].size, hash);
    for (uint32_t i = 0; i < launch->module->variables.count; i++) {
        const struct ir_variable *variable = &launch->module->variables.items[i];
        if (variable->space == IR_GLOBAL)
            hash = XXH3_64bits_withSeed(request->code->variables[i], variable->size, hash);
    }
    return hash;
}

/* Memory that belongs to no object that we know can only be the host's. */
static enum reach reach_of(const struct launch *launch, const struct work_group *group,
                           uint64_t address)
{
    if (address - (uintptr_t)group->registers < launch->register_bytes ||
        address - (uintptr_t)group->place.local_memory < launch->request->local_bytes)
        return REACH_NOBODY;
    struct found_object found = find_object(launch, &group->place, address);
    return !found.holds_address || found.flags & MEMORY_HOST_SEES ? REACH_HOST : REACH_COMMANDS;
}

static void widen_reach(enum reach *reach, const struct launch *launch,
                        const struct work_group *group)
{
    const struct divergence_table *table = &group->scheduler.table;
    for (uint32_t sub_group = 0; sub_group < table->sub_groups; sub_group++)
        EACH_ENTRY (entry, table, sub_group) {
            uint64_t resting = item_set_among(&table->resting, table_lanes(table, *entry));
            const struct ir_op *op = resting ? launch->module->ops[entry->next - 1] : NULL;
            if (!op || op->code != IR_TURN || !op->immediate)
                continue;
            const uint64_t *addresses =
                launch->engine->turn_addresses(launch, group, sub_group, op);
            EACH_LANE (lane, resting) {
                enum reach own = reach_of(launch, group, addresses[lane]);
                *reach = own > *reach ? own : *reach;
            }
        }
}

/* Brent's search for a cycle. The longer a core has been quiet, the longer a cycle it looks for. */
static bool find_circle(struct core *core, struct work_group *group, enum reach *reach)
{
    const struct launch *launch = core->launch;
    uint64_t rounds = FEWEST_ROUNDS + core->quiet_rotations / 4, progress = core->progress;
    uint64_t earlier = 0;
    bool found = false;
    core->single_steps = true;
    for (uint64_t round = 1; !found && round <= rounds && round <= MOST_ROUNDS; round++) {
        if (group->state == ROUND_RESTING)
            core_resume(core, group);
        if (group->state != ROUND_RESTING || core->progress != progress ||
            launch_is_interrupted(launch))
            break;
        if (reach)
            widen_reach(reach, launch, group);
        uint64_t now = fingerprint(launch, group);
        found = round > 1 && now == earlier;
        if ((round & (round - 1)) == 0)
            earlier = now;
    }
    core->single_steps = false;
    return found;
}

bool goes_in_circles(struct core *core, struct work_group *group)
{
    return find_circle(core, group, NULL);
}

static bool all_go_in_circles(struct core *core, const struct core *owner, enum reach *reach)
{
    for (struct work_group *group = owner->suspended; group; group = group->next)
        if (!find_circle(core, group, reach))
            return false;
    return true;
}

static bool is_stuck(struct core *core, enum reach *reach)
{
    const struct launch *launch = core->launch;
    uint64_t before = fingerprint_memory(launch);
    for (const struct core *owner = launch->parked; owner; owner = owner->next)
        if (!all_go_in_circles(core, owner, reach))
            return false;
    return fingerprint_memory(launch) == before;
}

/* Launches that wait for each other are deadlocked together, but one that waits for the host may
 * yet end the spins of others. */
static void give_up_on(struct launch *launch, bool is_given_up_on)
{
    if (atomic_exchange(&launch->is_given_up_on, is_given_up_on) != is_given_up_on)
        commands.stuck += is_given_up_on ? 1 : -1;
}

void deadlock_forget(struct launch *launch)
{
    if (launch->stuck_since && atomic_exchange(&launch->stuck_since, 0))
        give_up_on(launch, false);
}

/* Changes whenever a command begins or ends, or a core joins the launch. */
static uint64_t epoch(const struct launch *launch)
{
    return commands.begun + commands.ended + launch->cores_come;
}

static void be_more_patient(struct core *core)
{
    core->rotations_before_proof = 2 * core->quiet_rotations + FIRST_QUIET_ROTATIONS;
}

/* For how many spells of grace a launch has to stay stuck. 0 if the host may end it at any time. */
static uint32_t spells_of_grace(const struct launch_request *request, enum reach reach)
{
    if (reach != REACH_COMMANDS)
        return reach == REACH_NOBODY;
    enum host_state state = request->host_state(request->host);
    return state == HOST_WAITS ? SPELLS_WITH_ANOTHER_QUEUE : state == HOST_HAS_NO_QUEUE;
}

static void set_polling(struct core *core, bool is_polling)
{
    core->launch->polling_cores += is_polling - core->is_polling;
    core->is_polling = is_polling;
}

static uint64_t parked_progress(const struct launch *launch)
{
    uint64_t progress = 0;
    for (const struct core *core = launch->parked; core; core = core->next)
        progress += core->progress;
    return progress;
}

static bool all_poll(struct core *core, enum reach *reach, bool *is_working)
{
    for (const struct core *owner = core->launch->parked; owner; owner = owner->next) {
        if (!only_poll(core, owner->suspended, owner->suspended_count, is_working))
            return false;
        for (struct work_group *group = owner->suspended; group; group = group->next)
            widen_reach(reach, core->launch, group);
    }
    return true;
}

/* Lets one company of lanes go on without those that spin. Without a proof, its work-group first
 * gets a long run of its own, and a shuffle never gives up a lane that it reads. */
static bool end_a_wait(struct core *core, bool is_proved)
{
    for (const struct core *owner = core->launch->parked; owner; owner = owner->next)
        for (struct work_group *group = owner->suspended; group; group = group->next) {
            struct company company = scheduler_first_to_go(&group->scheduler);
            if (!company.entry.lanes || (company.reads_awaited && !is_proved))
                continue;
            if (is_proved || only_poll(core, group, 1, &(bool){0}))
                give_up_waiting(core->launch, &group->scheduler);
            return true;
        }
    return false;
}

static void give_up_proof(struct launch *launch)
{
    deadlock_forget(launch);
    for (struct core *parked = launch->parked; parked; parked = parked->next)
        be_more_patient(parked);
}

static void start_afresh(struct launch *launch)
{
    give_up_proof(launch);
    launch->judged_at = launch->polling_since = 0;
    for (struct core *parked = launch->parked; parked; parked = parked->next)
        set_polling(parked, false);
}

/* Every core of the launch is parked, and stays so. */
static void judge(struct core *core)
{
    struct launch *launch = core->launch;
    uint64_t epoch_before = epoch(launch), progress = parked_progress(launch);
    enum reach reach = REACH_NOBODY;
    bool is_working = false, is_proved = is_stuck(core, &reach);
    bool circles_have_ended = progress != parked_progress(launch);
    for (const struct core *parked = launch->parked; parked; parked = parked->next)
        circles_have_ended &= parked->quiet_since != 0;
    if (!is_proved && (circles_have_ended || !all_poll(core, &reach, &is_working))) {
        start_afresh(launch);
        return;
    }
    /* Spins that count their tries in memory change it all the time. Others were woken meanwhile.
     */
    bool was_woken = progress != launch->polled_progress && progress == parked_progress(launch);
    launch->judged_at = clock_now();
    if (!launch->polling_since || was_woken)
        launch->polling_since = launch->judged_at;
    uint64_t waited = launch->judged_at - launch->polling_since;
    uint32_t spells = spells_of_grace(launch->request, reach);
    bool others_could_write = spells != 1 || commands.begun - commands.ended > 1;
    if ((reach == REACH_NOBODY || !others_could_write || waited >= GRACE) &&
        end_a_wait(core, is_proved)) {
        start_afresh(launch);
        return;
    }
    launch->polled_progress = parked_progress(launch);
    /* A report of a deadlock is probably on its way. */
    uint64_t notice_after = is_proved && spells ? 2 * NOTICE_AFTER : NOTICE_AFTER;
    if (waited >= notice_after && !is_working && !launch->has_given_notice) {
        launch->has_given_notice = true;
        report_long_wait(launch, notice_after / SECONDS);
    }
    if (!is_proved) {
        give_up_proof(launch);
        return;
    }
    bool is_alone =
        launch->stuck_epoch == epoch(launch) && commands.begun - commands.ended == commands.stuck;
    bool has_lasted = launch->is_given_up_on && (is_alone || reach == REACH_NOBODY);
    launch->stuck_spells = has_lasted ? launch->stuck_spells + 1 : 0;
    if (spells && launch->stuck_spells >= spells) {
        if (launch_fail(launch, LAUNCH_FAILED))
            report_spin_deadlock(launch);
        return;
    }
    launch->stuck_epoch = epoch_before;
    launch->stuck_since = clock_now();
    give_up_on(launch, spells != 0);
}

static void unpark(struct core *core)
{
    struct launch *launch = core->launch;
    if (launch->prover == core) {
        launch->prover = NULL;
        pthread_cond_broadcast(&launch->changed);
    }
    struct core **link = &launch->parked;
    while (*link != core)
        link = &(*link)->next;
    *link = core->next;
    launch->parked_count--;
}

static bool judgement_is_due(const struct launch *launch)
{
    return launch->polling_cores == launch->cores_come - launch->cores_gone &&
           clock_now() > launch->judged_at + GRACE;
}

static void park(struct core *core, uint64_t nap)
{
    struct launch *launch = core->launch;
    uint64_t now = clock_now();

    pthread_mutex_lock(&launch->lock);
    while (launch->prover)
        pthread_cond_wait(&launch->changed, &launch->lock);
    core->next = launch->parked;
    launch->parked = core;
    uint64_t stuck_since = launch->stuck_since;
    if (++launch->parked_count == launch->cores_come - launch->cores_gone &&
        (!stuck_since || now > stuck_since + GRACE)) {
        /* The lock is not held meanwhile, in case a kernel faults. */
        launch->prover = core;
        pthread_mutex_unlock(&launch->lock);
        judge(core);
        pthread_mutex_lock(&launch->lock);
    } else {
        wait_until(&launch->changed, &launch->lock,
                   now + (judgement_is_due(launch) ? WAIT_FOR_JUDGE : nap));
        while (launch->prover)
            pthread_cond_wait(&launch->changed, &launch->lock);
    }
    unpark(core);
    pthread_mutex_unlock(&launch->lock);
}

/* A nap is a small part of the time waited so far, so it adds little to the wait. */
static uint64_t next_nap(struct core *core)
{
    uint64_t now = clock_now();
    core->quiet_since = core->quiet_since ? core->quiet_since : now;
    uint64_t nap = SHORTEST_NAP + (now - core->quiet_since) / 8;
    return nap < LONGEST_NAP ? nap : LONGEST_NAP;
}

bool polling_is_due(const struct core *core)
{
    return core->turn_ops >= core->polling_due ||
           (core->is_polling && judgement_is_due(core->launch));
}

void deadlock_look_for_polling(struct core *core)
{
    if (core->turn_ops >= core->polling_due) {
        set_polling(core, only_poll(core, core->suspended, core->suspended_count, &(bool){0}));
        core->polling_due = next_look_for_polling(core);
    }
    if (core->is_polling && judgement_is_due(core->launch))
        park(core, 0);
}

void deadlock_note_quiet(struct core *core)
{
    if (++core->quiet_rotations < core->rotations_before_proof)
        return;
    uint64_t progress = core->progress;
    if (all_go_in_circles(core, core, NULL)) {
        set_polling(core, true);
        park(core, next_nap(core));
    } else if (core->progress != progress) {
        deadlock_note_progress(core);
    } else {
        core->quiet_since = 0;
        deadlock_forget(core->launch);
        be_more_patient(core);
    }
}

/* The rounds after which the work-group's own state repeats, whatever it does to memory; or 0. */
static uint32_t find_period(struct core *core, struct work_group *group)
{
    uint64_t earlier = 0;
    for (uint32_t round = 1, noted = 0; round <= LIVELOCK_ROUNDS; round++) {
        if (group->state != ROUND_RESTING || launch_is_interrupted(core->launch))
            break;
        core_resume(core, group);
        uint64_t now = fingerprint(core->launch, group);
        if (noted && now == earlier)
            return round - noted;
        if ((round & (round - 1)) == 0) {
            earlier = now;
            noted = round;
        }
    }
    return 0;
}

/* One period shows whether it alters memory, and the next that it puts everything back. */
static bool undoes_its_work(struct core *core, struct work_group *group, struct sharing *sharing,
                            enum reach *reach)
{
    const struct launch *launch = core->launch;
    uint32_t period = find_period(core, group);
    uint64_t progress = core->progress;
    for (uint32_t round = 0; round < period && group->state == ROUND_RESTING; round++)
        core_resume(core, group);
    if (!period)
        return false;
    bool is_busy = core->progress != progress;
    uint64_t state = fingerprint(launch, group), memory = fingerprint_memory(launch);
    for (uint32_t round = 0; round < period; round++) {
        if (group->state != ROUND_RESTING || launch_is_interrupted(launch) ||
            !sharing_stays_harmless(sharing, launch, group, is_busy))
            return false;
        widen_reach(reach, launch, group);
        core_resume(core, group);
    }
    return fingerprint(launch, group) == state && fingerprint_memory(launch) == memory;
}

static bool is_livelocked(struct core *core, enum reach *reach)
{
    struct sharing sharing = {0};
    struct work_group *group = core->suspended;
    core->single_steps = true;
    while (group && undoes_its_work(core, group, &sharing, reach))
        group = group->next;
    core->single_steps = false;
    arena_free(&sharing.arena);
    return !group;
}

void deadlock_note_busy(struct core *core)
{
    struct launch *launch = core->launch;
    bool is_due = livelock_proof_is_due(core);
    core->busy_rotations++;
    if (!is_due)
        return;
    enum reach reach = REACH_NOBODY;
    if (!is_livelocked(core, &reach)) {
        launch->livelocked_since = 0;
        return;
    }
    bool is_alone =
        launch->livelocked_epoch == epoch(launch) && commands.begun == commands.ended + 1;
    if (!launch->livelocked_since || (!is_alone && reach != REACH_NOBODY))
        launch->livelocked_since = clock_now();
    launch->livelocked_epoch = epoch(launch);
    uint32_t spells = spells_of_grace(launch->request, reach);
    if (spells && clock_now() - launch->livelocked_since >= spells * GRACE &&
        launch_fail(launch, LAUNCH_FAILED))
        report_livelock(launch, core->suspended);
}

void deadlock_note_progress(struct core *core)
{
    if (core->quiet_since) /* it went in circles */
        set_polling(core, false);
    core->quiet_rotations = core->quiet_since = 0;
    be_more_patient(core);
    deadlock_forget(core->launch);
}

void deadlock_join(struct core *core)
{
    core->launch->cores_come++;
    core->busy_rotations = core->turn_ops = 0;
    core->polling_due = next_look_for_polling(core);
    deadlock_note_progress(core);
}

void deadlock_leave(struct core *core)
{
    struct launch *launch = core->launch;
    if (launch_is_interrupted(launch)) {
        pthread_mutex_lock(&launch->lock);
        if (launch->prover == core)
            unpark(core);
        pthread_mutex_unlock(&launch->lock);
    }
    set_polling(core, false);
    launch->cores_gone++;
}
