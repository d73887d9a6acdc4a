/* The places of a modelled core, and how the sub-groups in them take turns to issue. */
#pragma once

#include "device/model/cores.h"

#define NEVER_READY UINT64_MAX

/* A sub-group's place on an engine. */
struct seat {
    struct berth *berth;
    struct timed_engine *engine;
    uint64_t *ready;    /* when its next instruction can issue; NEVER_READY with no entry */
    struct entry entry; /* that it is running */
    uint64_t *temporaries;

    uint64_t turns, turn_end; /* that it has used up, and the cycle in which the last ended */
    int32_t turn_length, turn_left;
    uint32_t changes;   /* to memory, in this turn */
    bool has_signalled; /* in this turn */
    uint64_t rested_in; /* the rotation in which it last gave up its turn */
};

/* A work-group's place on a core. */
struct berth {
    struct work_group *group; /* NULL while it is vacant */
    struct timed_group *timed;
    struct seat *seats;
    uint32_t running;   /* seats that have an entry */
    uint64_t rested_in; /* the rotation in which all of those last gave up their turns */
};

/* Its seats are every so many of the core's, so that a work-group spreads over the engines. */
struct timed_engine {
    struct seat **seats;
    uint64_t *ready; /* by seat */
    uint32_t seat_count;
    const uint64_t *free_from;

    /* The seat that has been ready for longest, and the cycle in which it will issue. */
    bool is_stale;
    struct seat *next;
    uint64_t next_cycle;
};

/* A rotation is over when every resident work-group has given up its turns. */
struct rotation {
    uint64_t number;
    uint32_t rested; /* berths */
};

struct issuing {
    struct core *core;
    struct timing *timing;
    struct rotation rotation;
};

/* Gives an entry to each seat of the berth that has none and can have one. */
void berth_fill(struct issuing *issuing, struct berth *berth);
/* Runs each entry of the berth until the scheduler has it back. */
void berth_drain(struct issuing *issuing, struct berth *berth);
/* Hands each back as it stands, for the report of a launch that was interrupted. */
void berth_abandon(struct berth *berth);

/* Of these engines, the one that issues first. Its `next_cycle` may be NEVER_READY. */
struct timed_engine *earliest_engine(struct timed_engine *engines, uint32_t count);
/* Issues the seat's next instruction. */
void seat_issue(struct issuing *issuing, struct seat *seat);
