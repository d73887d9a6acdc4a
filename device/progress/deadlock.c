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
#include "device/progress/polling.h"

/* Time for the host to enqueue a command that ends the spin. It gets several such periods if it has
 * a queue for that, since a thread other than the one that waits might do it. */
#define GRACE (1 * SECONDS)
enum { PERIODS_WITH_ANOTHER_QUEUE = 5 };

#define NOTICE_AFTER (10 * SECONDS)
#define WAIT_FOR_JUDGE (100 * MILLISECONDS)
#define SHORTEST_NAP (20 * MICROSECONDS)
#define LONGEST_NAP (10 * MILLISECONDS)

enum { FIRST_QUIET_ROTATIONS = 32, FIRST_BUSY_ROTATIONS = 64 };

static bool all_go_in_circles(struct residency *residency, const struct residency *owner,
                              enum reach *reach)
{
    for (struct work_group *group = owner->groups; group; group = group->next)
        if (!goes_in_circles(residency, group, reach))
            return false;
    return true;
}

static bool changes_nothing(struct residency *residency, enum reach *reach, bool is_thorough)
{
    const struct launch *launch = residency->launch;
    uint64_t before = fingerprint_memory(launch, is_thorough);
    for (const struct residency *owner = launch->judge->parked; owner;
         owner = owner->suspicion.next_parked)
        if (!all_go_in_circles(residency, owner, reach))
            return false;
    return fingerprint_memory(launch, is_thorough) == before;
}

/* A wait for the host ends in no report, and the host wants its answer soon. So there the thorough
 * look is put off, unless it has found something before. */
static bool is_stuck(struct residency *residency, enum reach *reach)
{
    struct judge *judge = residency->launch->judge;
    if (!changes_nothing(residency, reach, false))
        return false;
    if (*reach == REACH_HOST && !judge->stuck_since && !judge->has_changed_unnamed &&
        !residency->launch->is_trial)
        return true;
    judge->has_changed_unnamed = !changes_nothing(residency, reach, true);
    return !judge->has_changed_unnamed;
}

/* Launches that wait for each other are deadlocked together, but one that waits for the host may
 * yet end the spins of others. */
static void give_up_on(struct launch *launch, bool is_given_up_on)
{
    if (atomic_exchange(&launch->judge->is_given_up_on, is_given_up_on) != is_given_up_on)
        launch->activity->stuck += is_given_up_on ? 1 : -1;
}

void deadlock_forget(struct launch *launch)
{
    if (launch->judge->stuck_since && atomic_exchange(&launch->judge->stuck_since, 0))
        give_up_on(launch, false);
}

/* Changes whenever a command begins or ends, or a core enters the launch. */
static uint64_t epoch(const struct launch *launch)
{
    return launch->activity->begun + launch->activity->ended + launch->judge->cores_come;
}

static void be_more_patient(struct residency *residency)
{
    residency->suspicion.rotations_before_proof =
        2 * residency->suspicion.quiet_rotations + FIRST_QUIET_ROTATIONS;
}

/* For how many periods of grace a launch has to stay stuck. 0 if the host may end it at any time.
 */
static uint32_t periods_of_grace(const struct launch_request *request, enum reach reach)
{
    if (reach != REACH_COMMANDS)
        return reach == REACH_NOBODY;
    enum host_state state = request->host_state(request->host);
    return state == HOST_WAITS ? PERIODS_WITH_ANOTHER_QUEUE : state == HOST_HAS_NO_QUEUE;
}

static void set_polling(struct residency *residency, bool is_polling)
{
    if (is_polling != residency->suspicion.is_polling)
        residency->launch->judge->polling_cores += is_polling ? 1 : -1;
    residency->suspicion.is_polling = is_polling;
}

static uint64_t parked_progress(const struct launch *launch)
{
    uint64_t progress = 0;
    for (const struct residency *residency = launch->judge->parked; residency;
         residency = residency->suspicion.next_parked)
        progress += residency->turns.progress;
    return progress;
}

static bool all_poll(struct residency *residency, enum reach *reach, bool *is_working)
{
    for (const struct residency *owner = residency->launch->judge->parked; owner;
         owner = owner->suspicion.next_parked) {
        if (!only_poll(residency, owner->groups, owner->count, is_working))
            return false;
        for (struct work_group *group = owner->groups; group; group = group->next)
            widen_reach(reach, residency->launch, group);
    }
    return true;
}

/* Lets one company of lanes go on without those that spin. Without a proof, its work-group first
 * gets a long run of its own, and a shuffle never gives up a lane that it reads. */
static bool end_a_wait(struct residency *residency, bool is_proved)
{
    for (const struct residency *owner = residency->launch->judge->parked; owner;
         owner = owner->suspicion.next_parked)
        for (struct work_group *group = owner->groups; group; group = group->next) {
            struct company company = scheduler_first_to_go(&group->scheduler);
            if (!company.entry.lanes || (company.reads_awaited && !is_proved))
                continue;
            if (is_proved || only_poll(residency, group, 1, &(bool){0}))
                give_up_waiting(residency->launch, &group->scheduler);
            return true;
        }
    return false;
}

static void give_up_proof(struct launch *launch)
{
    deadlock_forget(launch);
    for (struct residency *parked = launch->judge->parked; parked;
         parked = parked->suspicion.next_parked)
        be_more_patient(parked);
}

static void start_afresh(struct launch *launch)
{
    give_up_proof(launch);
    launch->judge->judged_at = launch->judge->polling_since = 0;
    for (struct residency *parked = launch->judge->parked; parked;
         parked = parked->suspicion.next_parked)
        set_polling(parked, false);
}

/* Every core of the launch is parked, and stays so. */
static void pass_judgement(struct residency *residency)
{
    struct launch *launch = residency->launch;
    uint64_t epoch_before = epoch(launch), progress = parked_progress(launch);
    enum reach reach = REACH_NOBODY;
    bool is_working = false, is_proved = is_stuck(residency, &reach);
    bool circles_have_ended = progress != parked_progress(launch);
    for (const struct residency *parked = launch->judge->parked; parked;
         parked = parked->suspicion.next_parked)
        circles_have_ended &= parked->suspicion.circling_since != 0;
    if (!is_proved && (circles_have_ended || !all_poll(residency, &reach, &is_working))) {
        start_afresh(launch);
        return;
    }
    /* Spins that count their tries in memory change it all the time. Others were woken meanwhile.
     */
    bool was_woken =
        progress != launch->judge->polled_progress && progress == parked_progress(launch);
    launch->judge->judged_at = clock_now();
    if (!launch->judge->polling_since || was_woken)
        launch->judge->polling_since = launch->judge->judged_at;
    uint64_t waited = launch->judge->judged_at - launch->judge->polling_since;
    uint32_t periods = periods_of_grace(launch->request, reach);
    bool others_could_write = periods != 1 || launch->activity->begun - launch->activity->ended > 1;
    if ((reach == REACH_NOBODY || !others_could_write || waited >= GRACE || launch->is_trial) &&
        end_a_wait(residency, is_proved)) {
        start_afresh(launch);
        return;
    }
    launch->judge->polled_progress = parked_progress(launch);
    /* A report of a deadlock is probably on its way. */
    uint64_t notice_after = is_proved && periods ? 2 * NOTICE_AFTER : NOTICE_AFTER;
    if (waited >= notice_after && !is_working && !launch->judge->has_given_notice) {
        launch->judge->has_given_notice = true;
        report_long_wait(launch, notice_after / SECONDS);
    }
    if (!is_proved) {
        give_up_proof(launch);
        return;
    }
    bool is_alone = launch->judge->stuck_epoch == epoch(launch) &&
                    launch->activity->begun - launch->activity->ended == launch->activity->stuck;
    bool has_lasted = launch->judge->is_given_up_on && (is_alone || reach == REACH_NOBODY);
    launch->judge->stuck_periods = has_lasted ? launch->judge->stuck_periods + 1 : 0;
    if (launch->is_trial || (periods && launch->judge->stuck_periods >= periods)) {
        if (launch_fail(launch, LAUNCH_FAILED))
            report_spin_deadlock(launch);
        return;
    }
    launch->judge->stuck_epoch = epoch_before;
    launch->judge->stuck_since = clock_now();
    give_up_on(launch, periods != 0);
}

static void unpark(struct residency *residency)
{
    struct launch *launch = residency->launch;
    if (launch->judge->judging == residency) {
        launch->judge->judging = NULL;
        pthread_cond_broadcast(&launch->judge->changed);
    }
    struct residency **link = &launch->judge->parked;
    while (*link != residency)
        link = &(*link)->suspicion.next_parked;
    *link = residency->suspicion.next_parked;
    launch->judge->parked_count--;
}

static bool judgement_is_due(const struct launch *launch)
{
    return launch->judge->polling_cores == launch->judge->cores_come - launch->judge->cores_gone &&
           clock_now() > launch->judge->judged_at + GRACE;
}

static void park(struct residency *residency, uint64_t nap)
{
    struct launch *launch = residency->launch;
    uint64_t now = clock_now();

    pthread_mutex_lock(&launch->judge->lock);
    while (launch->judge->judging)
        pthread_cond_wait(&launch->judge->changed, &launch->judge->lock);
    residency->suspicion.next_parked = launch->judge->parked;
    launch->judge->parked = residency;
    uint64_t stuck_since = launch->judge->stuck_since;
    if (++launch->judge->parked_count == launch->judge->cores_come - launch->judge->cores_gone &&
        (!stuck_since || now > stuck_since + GRACE)) {
        /* The lock is not held meanwhile, in case a kernel faults. */
        launch->judge->judging = residency;
        pthread_mutex_unlock(&launch->judge->lock);
        pass_judgement(residency);
        pthread_mutex_lock(&launch->judge->lock);
    } else {
        wait_until(&launch->judge->changed, &launch->judge->lock,
                   now + (judgement_is_due(launch) ? WAIT_FOR_JUDGE : nap));
        while (launch->judge->judging)
            pthread_cond_wait(&launch->judge->changed, &launch->judge->lock);
    }
    unpark(residency);
    pthread_mutex_unlock(&launch->judge->lock);
}

/* A nap is a small part of the time waited so far, so it adds little to the wait. */
static uint64_t next_nap(struct residency *residency)
{
    uint64_t now = clock_now();
    residency->suspicion.circling_since =
        residency->suspicion.circling_since ? residency->suspicion.circling_since : now;
    uint64_t nap = SHORTEST_NAP + (now - residency->suspicion.circling_since) / 8;
    return nap < LONGEST_NAP ? nap : LONGEST_NAP;
}

static void set_all_aside(struct residency *residency)
{
    if (residency->set_all_aside)
        residency->set_all_aside(residency->driver);
}

/* A spin that counts its tries never goes in a circle. */
static void look_for_polling(struct residency *residency)
{
    if (residency->turns.ops >= residency->suspicion.polling_due) {
        set_all_aside(residency);
        set_polling(residency,
                    only_poll(residency, residency->groups, residency->count, &(bool){0}));
        residency->suspicion.polling_due = next_look_for_polling(residency);
    }
    if (residency->suspicion.is_polling && judgement_is_due(residency->launch)) {
        set_all_aside(residency);
        park(residency, 0);
    }
}

static void look_for_circles(struct residency *residency)
{
    if (++residency->suspicion.quiet_rotations < residency->suspicion.rotations_before_proof)
        return;
    set_all_aside(residency);
    uint64_t progress = residency->turns.progress;
    if (all_go_in_circles(residency, residency, NULL)) {
        set_polling(residency, true);
        park(residency, next_nap(residency));
    } else if (residency->turns.progress != progress) {
        deadlock_note_progress(residency);
    } else {
        residency->suspicion.circling_since = 0;
        deadlock_forget(residency->launch);
        be_more_patient(residency);
    }
}

static void look_for_livelock(struct residency *residency)
{
    struct launch *launch = residency->launch;
    uint64_t count = residency->suspicion.busy_rotations++;
    if (count < FIRST_BUSY_ROTATIONS || count & (count - 1))
        return;
    set_all_aside(residency);
    enum reach reach = REACH_NOBODY;
    if (!is_livelocked(residency, &reach)) {
        launch->judge->livelocked_since = 0;
        return;
    }
    bool is_alone = launch->judge->livelocked_epoch == epoch(launch) &&
                    launch->activity->begun == launch->activity->ended + 1;
    if (!launch->judge->livelocked_since || (!is_alone && reach != REACH_NOBODY))
        launch->judge->livelocked_since = clock_now();
    launch->judge->livelocked_epoch = epoch(launch);
    uint32_t periods = periods_of_grace(launch->request, reach);
    bool has_lasted = periods && clock_now() - launch->judge->livelocked_since >= periods * GRACE;
    if ((has_lasted || launch->is_trial) && launch_fail(launch, LAUNCH_FAILED))
        report_livelock(launch, residency->groups);
}

void deadlock_look(struct residency *residency, bool is_quiet)
{
    if (is_quiet)
        look_for_circles(residency);
    else if (residency->launch->options->scheduler == POLICY_STACK)
        look_for_livelock(residency);
    if (!launch_is_interrupted(residency->launch))
        look_for_polling(residency);
}

void deadlock_note_progress(struct residency *residency)
{
    if (residency->suspicion.circling_since) /* it went in circles */
        set_polling(residency, false);
    residency->suspicion.quiet_rotations = residency->suspicion.circling_since = 0;
    be_more_patient(residency);
    deadlock_forget(residency->launch);
}

void deadlock_enter(struct residency *residency)
{
    residency->launch->judge->cores_come++;
    residency->suspicion.polling_due = next_look_for_polling(residency);
    deadlock_note_progress(residency);
}

void deadlock_leave(struct residency *residency)
{
    struct launch *launch = residency->launch;
    if (launch_is_interrupted(launch)) {
        pthread_mutex_lock(&launch->judge->lock);
        if (launch->judge->judging == residency)
            unpark(residency);
        pthread_mutex_unlock(&launch->judge->lock);
    }
    set_polling(residency, false);
    launch->judge->cores_gone++;
}
