/* The places of a modelled core, and how the sub-groups in them take turns to issue. */
#pragma once

#include "device/model/cores.h"

#define NEVER_READY UINT64_MAX

/* A sub-group on an execution engine, where it issues instructions. */
struct issuer {
    struct resident *resident;
    struct execution_engine *engine;
    uint64_t *ready;    /* when its next instruction can issue; NEVER_READY with no entry */
    struct entry entry; /* that it is running */
    uint64_t *temporaries;

    struct turn turn;
    uint64_t turns, turn_end; /* that it has used up, and the cycle in which the last ended */
    bool has_signalled;       /* in this turn */
    bool was_busy;            /* its last turn changed memory */
    uint64_t rested_in;       /* the rotation in which it last gave up its turn */
};

/* A work-group on a modelled core, or room for one. */
struct resident {
    struct work_group *group; /* NULL while it is vacant */
    struct timed_group *timed;
    struct issuer *issuers;
    uint32_t running;   /* issuers that have an entry */
    uint64_t rested_in; /* the rotation in which all of those last gave up their turns */
};

/* Its issuers are every so many of the core's, so that a work-group spreads over them all. */
struct execution_engine {
    struct issuer **issuers;
    uint64_t *ready; /* by issuer */
    uint32_t issuer_count;
    const uint64_t *free_from;

    /* The issuer that has been ready for longest, and the cycle in which it will issue. */
    bool is_stale;
    struct issuer *next;
    uint64_t next_cycle;
};

/* A rotation is over when every resident work-group has given up its turns. */
struct rotation {
    uint64_t number;
    uint32_t rested; /* residents */
};

struct issuing {
    struct residency *residency;
    struct timing *timing;
    struct rotation rotation;
};

/* Gives an entry to each issuer of the resident that has none and can have one. */
void resident_fill(struct issuing *issuing, struct resident *resident);
/* Runs each entry of the resident until the scheduler has it back. */
void resident_drain(struct issuing *issuing, struct resident *resident);
/* Hands each back as it stands, for the report of a launch that was interrupted. */
void resident_abandon(struct resident *resident);

/* Of these engines, the one that issues first. Its `next_cycle` may be NEVER_READY. */
struct execution_engine *earliest_engine(struct execution_engine *engines, uint32_t count);
/* Issues the issuer's next instruction. */
void issuer_issue(struct issuing *issuing, struct issuer *issuer);
