/* A cell is one word: from the top, the work-group, the barriers that it had passed, the work-item,
 * the kinds of access since that barrier, and the kinds ever. All ones stand for several. */
#include "device/check/screen_cells.h"

#include "device/base/item_set.h"

#include <stdlib.h>

enum { NOW_SHIFT = 3, ITEM_SHIFT = 6, EPOCH_SHIFT = 18, GROUP_SHIFT = 36 };
enum { MOST_LANES = 1 << (EPOCH_SHIFT - ITEM_SHIFT), NARROWEST = 8 };
enum { FENCES_LOCAL = 1 };

#define ANY_ITEM ((uint64_t)(MOST_LANES - 1) << ITEM_SHIFT)
#define ANY_GROUP (UINT64_MAX << GROUP_SHIFT)
#define DOUBT UINT64_C(0)

struct screen_core {
    struct screen_core *next;
    uint64_t group;     /* in its place in a cell */
    uint64_t stamps[2]; /* the same with the epoch, for global and for local memory */
    uint64_t arrived, phase;
    uint64_t last_phases[MOST_LANES / NARROWEST]; /* by sub-group: that it has arrived in */
    uint64_t local_cells[];
};

/* `own` is what the cell would hold if this were the first access. */
static inline uint64_t cell_after(uint64_t old, uint64_t own)
{
    uint64_t kind = own & CELL_KINDS, difference = old ^ own;
    if (difference >> GROUP_SHIFT)
        return kind != CELL_WRITTEN && (old & CELL_KINDS) == kind ? ANY_GROUP | kind : DOUBT;
    if (difference >> EPOCH_SHIFT)
        return own | (old & CELL_KINDS);
    if (!(difference >> ITEM_SHIFT))
        return old | own;
    return kind != CELL_WRITTEN && (old >> NOW_SHIFT & CELL_KINDS) == kind ? old | ANY_ITEM : DOUBT;
}

/* What an earlier work-group left counts for nothing, and the first access must write. */
static inline bool touch_local(uint64_t *cell, uint64_t own)
{
    if ((*cell ^ own) >> GROUP_SHIFT)
        return (*cell = own) & CELL_WRITTEN;
    return (*cell = cell_after(*cell, own)) != DOUBT;
}

static bool was_written(const struct screened_object *object, uint64_t cell)
{
    for (uint64_t i = 0; object->written_bits && i < UINT64_C(1) << object->cell_shift; i++)
        if (object->written_bits[(cell << object->cell_shift) + i] != UINT8_MAX)
            return false;
    return true;
}

static inline bool touch_global(const struct screened_object *object, uint64_t index, uint64_t own)
{
    _Atomic uint64_t *cell = (_Atomic uint64_t *)&object->cells[index];
    uint64_t old = 0, new = own;
    /* A write most often comes first, and a look at a fresh page would fault it in twice. */
    if (!(own & CELL_WRITTEN))
        old = atomic_load_explicit(cell, memory_order_relaxed);
    do {
        new = old                                                ? cell_after(old, own)
              : own & CELL_WRITTEN || was_written(object, index) ? own
                                                                 : DOUBT;
        if (new == old || new == DOUBT)
            return new != DOUBT;
    } while (!atomic_compare_exchange_weak(cell, &old, new));
    return true;
}

/* The lanes of one row, whose offsets are `stride` apart. */
struct row {
    uint64_t lanes, offset, stride, bytes;
    uint64_t own; /* of its lane 0 */
};

static inline bool touch_row(const struct screened_object *object, uint64_t *local, struct row row)
{
    unsigned shift = object->cell_shift;
    uint64_t count = row.bytes >> shift;
    /* Two lanes at one place leave what any number would. */
    if (!row.stride)
        row.lanes = (row.lanes & -row.lanes) | lane_bit(63 - __builtin_clzll(row.lanes));
    bool is_clean = true;
    EACH_LANE (lane, row.lanes) {
        uint64_t first = (row.offset + lane * row.stride) >> shift,
                 own = row.own + (lane << ITEM_SHIFT);
        for (uint64_t cell = first; cell < first + count; cell++)
            is_clean &= local ? touch_local(&local[cell], own) : touch_global(object, cell, own);
    }
    return is_clean;
}

/* Most reads of local memory find that several have read there since the barrier. */
static inline bool is_settled(const uint64_t *cells, uint64_t count, uint64_t own)
{
    uint64_t differences = 0;
    for (uint64_t i = 0; i < count; i++)
        differences |= cells[i] ^ (own | ANY_ITEM);
    return differences <= CELL_KINDS;
}

static bool pass_barrier(struct screen_core *core, const struct frame *frame, unsigned flags,
                         uint64_t sub_group, uint64_t lanes)
{
    if (core->last_phases[sub_group] == core->phase)
        return false;
    core->last_phases[sub_group] = core->phase;
    core->arrived += __builtin_popcountll(lanes);
    if (core->arrived < frame->local_size[0] * frame->local_size[1] * frame->local_size[2])
        return true;
    core->arrived = 0;
    core->phase++;
    core->stamps[false] += (uint64_t)(flags > FENCES_LOCAL) << EPOCH_SHIFT;
    core->stamps[true] += (uint64_t)(flags & FENCES_LOCAL) << EPOCH_SHIFT;
    return !((core->stamps[false] ^ core->group) >> GROUP_SHIFT) &&
           !((core->stamps[true] ^ core->group) >> GROUP_SHIFT);
}

static struct screen_core *add_core(struct screen_cells *screen)
{
    struct screen_core *core = calloc(1, sizeof(*core) + screen->local_cells * sizeof(uint64_t));
    if (!core)
        return NULL;
    core->phase = 1;
    core->next = screen->cores;
    while (!atomic_compare_exchange_weak(&screen->cores, &core->next, core))
        continue;
    return core;
}

/* NULL if there is no memory, or if the last work-group left a barrier open. */
static inline struct screen_core *core_for(struct frame *frame)
{
    struct screen_core *core = frame->watch_state ?: (frame->watch_state = add_core(frame->screen));
    const uint64_t *id = frame->group_id, *counts = frame->range.group_count;
    uint64_t group = (1 + id[0] + counts[0] * (id[1] + counts[1] * id[2])) << GROUP_SHIFT;
    if (!core || core->group == group)
        return core;
    core->group = core->stamps[false] = core->stamps[true] = group;
    return core->arrived ? NULL : core;
}

__attribute__((flatten)) static int32_t watch(struct frame *frame, uint64_t guard, uint64_t number,
                                              uint64_t sub_group, uint64_t lanes,
                                              const uint64_t *offsets, int64_t stride,
                                              uint64_t row_length)
{
    const struct screen_cells *screen = frame->screen;
    struct screen_core *core = core_for(frame);
    uint64_t first_item = sub_group * screen->hooks.width, kind = UINT64_C(1)
                                                                  << IR_GUARD_KIND(guard);
    if (!core || first_item + IR_MAX_WIDTH >= MOST_LANES)
        return false;
    if (IR_GUARD_KIND(guard) == IR_GUARD_BARRIER)
        return pass_barrier(core, frame, IR_GUARD_BYTES(guard), sub_group, lanes);
    if (!(frame->watched >> number & 1))
        return true;

    const struct screened_object *object = &screen->objects[number];
    uint64_t *local = object->is_local ? core->local_cells + object->first_cell : NULL;
    struct row row = {.stride = stride,
                      .bytes = IR_GUARD_BYTES(guard),
                      .own = core->stamps[object->is_local] | first_item << ITEM_SHIFT |
                             kind << NOW_SHIFT | kind};
    uint64_t whole = first_lanes(row_length);
    bool is_dense = local && kind == CELL_READ && (!stride || row.stride == row.bytes);
    uint64_t cells_in_row = (stride ? row_length * row.bytes : row.bytes) >> object->cell_shift;
    for (; lanes; lanes = lanes >> (row_length - 1) >> 1, row.own += row_length << ITEM_SHIFT) {
        row.offset = *offsets++;
        row.lanes = lanes & whole;
        if (!row.lanes ||
            (is_dense && (row.lanes == whole || !stride) &&
             is_settled(local + (row.offset >> object->cell_shift), cells_in_row, row.own)))
            continue;
        if (!(local ? touch_row(object, local, row) : touch_row(object, NULL, row)))
            return false;
    }
    return true;
}

void screen_cells_begin(struct screen_cells *screen)
{
    screen->hooks.watch = watch;
}

bool screen_cells_end(struct screen_cells *screen)
{
    bool is_clean = true;
    for (struct screen_core *core = screen->cores, *next; core; core = next) {
        next = core->next;
        is_clean &= !core->arrived;
        free(core);
    }
    return is_clean;
}
