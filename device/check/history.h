/* The history of memory: for each cell, the earlier accesses that a later one could race with.
 *
 * An access is forgotten once a later one, which it happens before, would race with all that it
 * would. Most cells therefore hold one record. With only work-group barriers, two unordered readers
 * stand for any number; with finer synchronisation, a cell that overflows gets a crowd. */
#pragma once

#include "device/check/order.h"
#include "device/check/sparse.h"

/* A record is one word: from the top, a clear bit, the agent, the time, the site and these. */
enum {
    RECORD_WRITES = 1,
    RECORD_ATOMIC = 2,
    RECORD_WEAK =
        4, /* an atomic that others may conflict with: it is volatile, or of narrow scope */
    RECORD_KIND = RECORD_WRITES | RECORD_ATOMIC | RECORD_WEAK,
    RECORD_ASYNC = 8,
    RECORD_FLAG_BITS = 4,
};

enum { RECORDS_IN_CELL = 3 };

struct history {
    struct sparse records[RECORDS_IN_CELL]; /* a cell's are filled in order */
    bool has_crowds;
    bool has_forgotten;               /* a record of some full cell, for lack of room for a crowd */
    uint64_t chunks_after_condensing; /* of second records */
};

/* What a launch's histories share. */
struct archive {
    unsigned time_shift, agent_shift;
    uint64_t last_time;  /* that a record can hold */
    bool keeps_everyone; /* some synchronisation is finer than a work-group barrier */
    struct pool crowds;
    uint64_t most_crowd_bytes;
    int64_t credit;     /* of records in crowds that may yet be compared */
    bool is_incomplete; /* one of those two limits may have hidden a race */
};

static inline uint64_t record_agent(const struct archive *archive, uint64_t record)
{
    return record >> archive->agent_shift;
}

static inline uint64_t record_time(const struct archive *archive, uint64_t record)
{
    return record >> archive->time_shift & archive->last_time;
}

/* The lanes of one access, as they enter the history. */
struct arrival {
    struct archive *archive;
    struct history *history;
    const struct group_order *order;
    enum domain domain;
    uint64_t lanes;
    uint32_t first_item;     /* lane 0 */
    uint64_t first_record;   /* lane 0's, but for its own ticks */
    const uint64_t *offsets; /* by lane; with `origin` added, they count bytes of the history */
    uint64_t origin, bytes;
    unsigned cell_shift;
    /* It is an update that acquires. The atomic writes before it are then over for its work-item,
     * released or not, so the last to count may clear the counter with a plain store. */
    bool follows_updates;

    /* Hears of each earlier access that a lane is not ordered after and conflicts with. Returns
     * whether that is harmless, in which case both are remembered. */
    bool (*conflict)(const struct arrival *arrival, unsigned lane, uint64_t cell, uint64_t earlier);
    void *context;
};

void history_init(struct history *history, uint64_t cells);
void history_clear(struct history *history, struct archive *archive);
/* For when no later access can be ordered after any that is recorded. It acts only now and then. */
void history_condense(struct history *history);
void history_add(const struct arrival *arrival);
