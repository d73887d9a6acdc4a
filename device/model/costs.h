/* What timing needs to know of each op, worked out once for a launch. */
#pragma once

#include "device/engines/observer.h"
#include "device/options/description.h"

/* Of the scoreboard, which has a cell for each of the interpreter's slots after these. */
enum { CELL_ALWAYS_READY, CELL_NEVER_READ, FIRST_SLOT_CELL };

struct cost {
    const uint32_t *reads; /* the cells of the operands that it may have to wait for */
    uint32_t read_count;
    uint32_t cell; /* of its result */
    uint32_t line; /* an id, or the number of the module's lines if it has none */
    bool is_free;  /* a GPU would need no instruction for it */
    uint8_t class; /* enum latency; for an access, see the space that it turns out to be in */
};

struct costs {
    struct cost *by_op;
    uint32_t cell_count;
};

struct costs find_costs(const struct observed_launch *launch);
