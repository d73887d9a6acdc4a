/* The contract between vector code and the core that calls it.
 *
 * Vector code runs lanes until each has returned or stopped at a stall point, and lists the stops.
 * It never touches the gateway: the core carries out the op that lanes stopped at, and later calls
 * again to go on after that op. Between calls, all state is in the register file. */
#pragma once

#include "compiler/ir/ir.h"

enum stop_kind {
    STOP_REACHED,     /* the lanes stand at the op, which the core has yet to carry out */
    STOP_DEFERRED,    /* they are past the op and ready, but could not run with the others */
    STOP_INTERRUPTED, /* they stand at the op, which can be any, and cannot go on */
    STOP_TRAPPED,     /* they have reached a trap op; this is the call's last stop */
};

struct stop {
    uint64_t lanes;
    uint32_t op;
    uint16_t sub_group;
    uint16_t kind;
};

/* In a sub-group's part of the register file: the uniform values of the lanes that have stopped,
 * but not at a convergent barrier. Each such stop with scalars to keep writes a record, at the
 * place of its first lane: its lanes, and then a word for each scalar. */
struct kept {
    uint64_t
        firsts; /* the lanes whose records are in use; the code sets bits, the core clears them */
    uint64_t records[];
};

struct range {
    uint32_t dimensions;
    uint64_t global_offset[3], global_size[3], enqueued_size[3], group_count[3]; /* 0 or 1 unused */
};

struct frame;

/* Is shown the active lanes of a guard, and returns 0 to make it trap. Each row of lanes has an
 * offset, for its first lane; those of the others follow at the stride. */
typedef int32_t watch_function(struct frame *frame, uint64_t guard, uint64_t object,
                               uint64_t sub_group, uint64_t lanes, const uint64_t *offsets,
                               int64_t stride, uint64_t row_length);

struct frame {
    /* The launch. */
    struct range range;
    const uint64_t *arguments; /* see enum ir_parameter_kind */
    void *const *variables;    /* by index, the addresses of global and constant variables */
    const volatile uint32_t *interrupt; /* an interruptible variant gives up once this is not 0 */
    int32_t (*print)(struct frame *frame, const char *format, const void *arguments);
    uint64_t (*ask)(struct frame *frame, uint64_t question, const void *details);

    /* For the guards of a screening variant. The last two are `watch`'s own. */
    const uint64_t *sizes; /* by parameter */
    uint64_t watched;      /* a bit for each object whose accesses are to be shown */
    watch_function *watch;
    void *screen, *watch_state;

    /* The work-group. Both areas are aligned to FRAME_ALIGNMENT, and as the module asks. */
    uint64_t group_id[3], local_size[3];
    uint8_t *local_memory, *registers;
    uint64_t local_bytes, register_bytes;
    /* By sub-group, the lanes that have not returned. The code neither reads it when it starts a
     * work-group, nor writes it. */
    const uint64_t *live;

    /* The call. */
    int32_t turn_left; /* each turn op takes 1 off, and stops its lanes if that leaves 0 or less */
    uint32_t behind;  /* the lowest op that other lanes of the sub-group stand after, or UINT32_MAX;
                         lanes stop at a gather or lap op whose ir_gather_reach is not before it */
    uint32_t changed; /* in a kernel with turn ops, counts the atomic and volatile writes that alter
                         memory */
    uint32_t stop_count, operand_count; /* the call adds to them */
    struct stop *stops; /* with room for one per work-item; lanes in none have returned */
    uint64_t *operands; /* of those stops in turn, each with its stop_operand_words */
};

enum { FRAME_ALIGNMENT = 128 };

#define START_OF_KERNEL UINT32_MAX

/* Runs all live work-items, from START_OF_KERNEL or after a barrier that resumes_whole_group. It
 * passes such barriers by itself for as long as no work-item stops anywhere else. */
#define RUN_GROUP_SYMBOL "heddle_run_group"
typedef void run_group_function(struct frame *frame, uint32_t after);

/* Runs lanes after any other stall point, with the scalars in the first one's record. Present only
 * if plan_has_stops. */
#define RUN_ENTRY_SYMBOL "heddle_run_entry"
typedef void run_entry_function(struct frame *frame, uint32_t after, uint32_t sub_group,
                                uint64_t lanes);
