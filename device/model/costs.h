/* What timing needs to know of each op, worked out once for a launch. */
#pragma once

#include "device/engines/observer.h"
#include "device/model/forms.h"
#include "device/options/description.h"

/* Of the scoreboard, which has a cell for each of the interpreter's slots after these. */
enum { CELL_ALWAYS_READY, CELL_NEVER_READ, FIRST_SLOT_CELL };

enum pipe { PIPE_NONE, PIPE_INTEGER, PIPE_FLOAT, PIPE_DOUBLE, PIPE_MATH, PIPE_COUNT };

struct cost {
    const uint32_t *reads; /* the cells of the operands that it may have to wait for */
    uint32_t read_count;
    uint32_t cell; /* of its result */
    uint32_t line; /* an id, or the number of the module's lines if it has none */
    bool is_free;  /* a GPU would need no instruction for it */
    uint8_t class; /* enum latency; for an access, see the space that it turns out to be in */
    uint8_t pipe, instructions, flops;
    bool is_twin;     /* it differs from an earlier address only by a constant */
    bool is_unrolled; /* the branch of a loop that would be */
    uint32_t spills;  /* of the last op of a block: the registers that the block spills */
};

struct costs {
    struct cost *by_op;
    uint32_t cell_count;
    const struct form *forms;
    uint32_t registers; /* of a work-item; 0 if the core has no limit */
    uint64_t spilled_bytes;
};

struct costs find_costs(const struct observed_launch *launch);

/* Its later stages, in folding.c and registers.c. */
void fold_instructions(struct arena *arena, const struct ir_module *module, struct costs *costs);
void count_registers(const struct observed_launch *launch, struct costs *costs);
