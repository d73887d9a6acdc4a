/* Decides what becomes of a launch in which no further work-group can start. */
#pragma once

#include "device/progress/circles.h"

#include <pthread.h>

enum { MAX_VAIN_WAITS = 16 };

/* One core's reasons to think that its work-groups are stuck. */
struct suspicion {
    uint64_t quiet_rotations, rotations_before_proof, busy_rotations;
    uint64_t circling_since; /* 0 unless they go in circles */
    uint64_t polling_due;    /* the count of turn ops at which to look for polling next */
    bool is_polling;         /* when it last looked */
    struct residency *next_parked;
};

/* What the cores of a launch share. The lock guards the fields that are not atomic. */
struct judge {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint cores_come, cores_gone, polling_cores;
    struct residency *parked;
    uint32_t parked_count;
    struct residency *judging;

    _Atomic uint64_t stuck_since; /* 0 unless it is proved stuck as memory stands */
    uint64_t stuck_epoch, livelocked_since, livelocked_epoch;
    uint32_t stuck_periods;     /* of grace, for which it has stayed so */
    bool has_changed_unnamed;   /* memory, while it went in circles */
    atomic_bool is_given_up_on; /* it is stuck, and does not look to the host for help */

    _Atomic uint64_t judged_at; /* when all were last found to poll, or 0 */
    uint64_t polling_since, polled_progress;
    bool has_given_notice;
    _Atomic uint64_t vain_waits[MAX_VAIN_WAITS]; /* see go_without_spinners */
    unsigned vain_wait_count;
};

void deadlock_enter(struct residency *residency);
void deadlock_leave(struct residency *residency);
void deadlock_note_progress(struct residency *residency);

/* After a rotation. It may put the thread to sleep for a moment, or fail the launch. */
void deadlock_look(struct residency *residency, bool is_quiet);

/* Drops whatever has been proved about the launch. */
void deadlock_forget(struct launch *launch);
