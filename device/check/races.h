/* What the files of the race checker share. */
#pragma once

#include "device/check/regions.h"

/* The last write that altered an atomic or volatile word, and a read of it. */
struct handover {
    uint64_t address;
    const struct checked_object *object;
    const struct ir_op *write, *read;
};

struct races {
    struct check *check;
    struct regions regions;
    struct order order;
    struct archive archive;
    uint32_t *site_numbers;           /* by op id; 0 if it cannot race */
    LIST(const struct ir_op *) sites; /* by number */
    bool reports_same_value;
    bool has_outrun_records;
    uint64_t open_groups;
    struct spare *spares;

    struct map doubts_by_place;
    LIST(struct race *) doubts; /* that wait for the end of the launch */
    struct handover *writes;    /* the recent ones, by a hash of the address */
    struct map cures;
};

struct group_races {
    struct spare spare;
    struct races *launch;
    struct group_order order;
    struct handover *reads; /* the last of each work-item, and then of any; NULL before the first */
    struct history local[]; /* by a region's local_index */
};

/* What an atomic, a volatile access or a fence lacks to order two accesses. */
struct lack {
    const struct ir_op *op; /* NULL if there is none */
    enum { LACKS_SCOPE, LACKS_FLAG, LACKS_RELEASE, LACKS_ACQUIRE } what;
};

struct cure {
    struct lack lacks[2];              /* on the side that writes, and on the side that reads */
    const struct checked_object *flag; /* that holds the atomic word */
};

struct race {
    const struct ir_op *earlier, *later;
    struct actor earlier_actor, later_actor;
    const struct checked_object *object;
    uint64_t offset, times;
    enum level level; /* the narrowest scope that holds both work-items */
    bool is_same_value;
    bool is_across_barrier;
    struct cure cure;
};

/* race_reports.c */

void report_race(struct races *launch, const struct race *race);
/* For two volatile accesses, which race only if nothing ever polls or updates their word. */
void doubt_race(struct races *launch, const struct race *race);
/* Reports the doubts that stand, and any limit that may have hidden a race. */
void settle_races(void *state);

/* cures.c */

/* After an atomic or volatile access. */
void note_handovers(struct group_races *group, const struct step *step,
                    const struct accessed *target, uint64_t wrote);
struct cure find_cure(struct group_races *group, const struct race *race);
/* The same for all races that one faulty lock or flag causes, or 0 if there is no cure. */
uint64_t cause_of(const struct cure *cure);
void report_cure(struct report *report, const struct race *race);
