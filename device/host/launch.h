/* A launch in progress: what the cores that run it share. */
#pragma once

#include "device/engines/observer.h"
#include "device/engines/print.h"
#include "device/host/workers.h"

enum { MAX_SHARES = 16, MAX_VAIN_WAITS = 16 };

/* A run of work-groups that one core starts on. Others take from it when theirs is used up. */
struct share {
    _Alignas(64) _Atomic uint64_t next;
    uint64_t end;
};

enum interruption { INTERRUPT_NONE, INTERRUPT_FAILURE, INTERRUPT_TIMEOUT };

/* A bit for each place in a launch's list of observers. */
typedef uint16_t observer_set;

struct launch {
    struct job job;
    const struct launch_request *request;
    const struct ir_module *module;
    const struct engine *engine;
    uint64_t group_count;
    uint32_t items, sub_groups; /* of a whole work-group */
    bool has_remainders;
    uint64_t register_bytes;

    /* For the interpreter. */
    struct arena arena;
    const struct slots *slots;
    struct policy policy;
    const struct observer *const *observers;
    void *observer_states[MAX_OBSERVERS];
    observer_set watchers;
    observer_set (*hooked)[HOOK_COUNT]; /* by op id: those who want each hook */
    jmp_buf out_of_memory;              /* the arena's escape */

    _Atomic uint32_t interrupt; /* enum interruption */
    _Atomic enum launch_result result;
    atomic_bool left_work; /* a core was interrupted before it had run out of work-groups */
    struct printer printer;

    /* Handing out work-groups. */
    uint32_t cores, share_count;
    _Atomic uint64_t most_in_chunk;
    uint64_t start_time;
    bool has_asked_for_help;
    _Atomic uint64_t suspended_bytes;
    struct share *shares;

    /* Proving a deadlock. The lock guards the fields that are not atomic. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint cores_come, cores_gone;
    struct core *parked;
    uint32_t parked_count;
    struct core *prover;
    _Atomic uint64_t stuck_since; /* 0 unless it is proved stuck as memory stands */
    uint64_t stuck_epoch;
    uint64_t livelocked_since, livelocked_epoch;
    atomic_uint polling_cores;
    _Atomic uint64_t judged_at; /* when all were last found to poll, or 0 */
    uint64_t polling_since, polled_progress;
    bool has_given_notice;
    _Atomic uint64_t vain_waits[MAX_VAIN_WAITS]; /* see go_without_spinners */
    unsigned vain_wait_count;
    uint32_t stuck_spells;      /* how many times in a row it has stayed so for the grace period */
    atomic_bool is_given_up_on; /* it is stuck, and does not look to the host for help */
    bool is_over;
};

static inline bool launch_is_interrupted(const struct launch *launch)
{
    return atomic_load_explicit(&launch->interrupt, memory_order_relaxed) != INTERRUPT_NONE;
}

/* Ends the launch. True for the first caller, who is to report why. */
bool launch_fail(struct launch *launch, enum launch_result result);

/* Takes the next chunk of work-groups, by linear index, for a core. If none is left, it returns
 * false and sets nothing. */
bool launch_claim(struct launch *launch, uint32_t core, uint64_t *first, uint64_t *end);
uint64_t launch_unclaimed(const struct launch *launch);

/* Offers the launch to the workers, unless that has been done. Only core 0 may call it. */
void launch_ask_for_help(struct launch *launch);
