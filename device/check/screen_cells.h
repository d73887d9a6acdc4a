/* The screen's record of who has touched each cell of memory. */
#pragma once

#include "device/progress/launch.h"

enum {
    CELL_READ = 1 << IR_GUARD_READ,
    CELL_WRITTEN = 1 << IR_GUARD_WRITE,
    CELL_ATOMIC = 1 << IR_GUARD_ATOMIC,
    CELL_KINDS = CELL_READ | CELL_WRITTEN | CELL_ATOMIC
};
enum { MOST_SCREENED_GROUPS = (1 << 28) - 2 };

/* A parameter or a local variable, by the number that guards give it. */
struct screened_object {
    const struct memory_object *memory; /* NULL unless it is a buffer */
    unsigned kinds;                     /* of the accesses that may reach it */
    unsigned cell_shift;
    bool is_local;
    uint64_t first_cell; /* of a local one, among those of a core */
    uint64_t *cells;     /* of a buffer. The low bits of each are the kinds that have reached it. */
    uint8_t *written_bits; /* as a checked object's */
};

struct screen_core;

struct screen_cells {
    struct screen_hooks hooks;
    struct screened_object objects[IR_GUARDED_OBJECTS + 1];
    uint64_t local_cells;
    _Atomic(struct screen_core *) cores;
};

/* Sets the hook. */
void screen_cells_begin(struct screen_cells *screen);
/* Returns whether each core's last work-group ended cleanly. */
bool screen_cells_end(struct screen_cells *screen);
