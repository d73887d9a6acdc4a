/* A command: the work behind an event. Each kind embeds this at the start of a struct of its own.
 */
#pragma once

#include "compiler/base/spans.h"
#include "icd/runtime/base/opencl.h"

/* Rows of bytes, whose addresses rise. */
struct rows {
    char *start;
    size_t bytes, rows, slices, row_pitch, slice_pitch;
};

/* Memory that a command may touch, as is known when it is enqueued. */
struct use {
    struct rows rows;
    bool reads, writes;
    bool is_exact; /* it touches all of it; a launch tells its own touches instead */
    bool is_lent;  /* by the host, which may go on without waiting */
    bool is_mapped, is_unmapped;
    bool is_borrowed;    /* by a buffer, whose destructor may free the allocation with no wait */
    struct users *users; /* NULL unless it lies in a shared allocation */
};

/* For a command that has pointers to the host's own objects, whose ends are not known. */
#define USE_OF_ANY_MEMORY \
    ((struct use){{(char *)1, (size_t)1 << 62, 1, .slices = 1}, .reads = true, .writes = true})

struct command {
    /* Does the work, under no lock, on one of our threads or on a thread that waits for it.
     * Returns CL_COMPLETE, or the negative status for its event. */
    cl_int (*run)(struct command *command);
    /* Drops what the command holds and frees it. Called once, whether or not it ran. */
    void (*destroy)(struct command *command);

    /* A twin that has not run, or NULL when memory runs out. Only copies and fills have this. */
    struct command *(*duplicate)(const struct command *command);

    struct event *event;                                          /* from its enqueue on */
    enum { SHARES_NOTHING, SHARES_ITS_USES, SHARES_ANY } sharing; /* of the shared allocations */
    uint64_t modelled_time; /* of a launch that has been timed, in nanoseconds */
    bool has_parts;         /* the host gives it children, and then calls event_let_start */

    /* For the races between commands; see command_races.h. */
    bool (*get_use)(const struct command *command, size_t index, struct use *use); /* may be NULL */
    const char *call, *kernel; /* names; the second may be NULL */
    struct followed_command *followed;
    char
        *detour; /* unless it is NULL, a copy goes here, with no gaps, and not to its destination */
};

static inline size_t rows_count(struct rows rows)
{
    return rows.rows * rows.slices;
}

static inline char *rows_at(struct rows rows, size_t row)
{
    return rows.start + row / rows.rows * rows.slice_pitch + row % rows.rows * rows.row_pitch;
}

/* From its first byte to its last. */
static inline struct span rows_span(struct rows rows)
{
    return span_at(rows.start, rows_at(rows, rows_count(rows) - 1) + rows.bytes - rows.start);
}
