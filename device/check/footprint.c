/* Finds the bytes of global memory that a launch touches, for the races between commands. */
#include "device/check/order.h"
#include "device/check/sparse.h"

enum { KINDS = (TOUCH_WRITES | TOUCH_ATOMIC) + 1 };

struct footprint {
    struct check *check;
    struct map bits; /* by object: for each kind of touch, a bit for each byte */
    const struct checked_object *last_object;
    struct sparse *last_bits;
    bool may_acquire;
};

static struct sparse *bits_of(struct footprint *footprint, const struct checked_object *object)
{
    if (object == footprint->last_object)
        return footprint->last_bits;
    struct sparse *bits = map_get(&footprint->bits, object);
    if (!bits) {
        bits = ARENA_NEW(footprint->check->arena, struct sparse, KINDS);
        for (unsigned kind = 0; kind < KINDS; kind++)
            bits[kind].length = object->size / 64 + 1;
        map_set(footprint->check->arena, &footprint->bits, object, bits);
    }
    footprint->last_object = object;
    return footprint->last_bits = bits;
}

static void set_bits(struct sparse *bits, struct arena *arena, uint64_t start, uint64_t end)
{
    for (uint64_t count; start < end; start += count) {
        count = 64 - start % 64 < end - start ? 64 - start % 64 : end - start;
        *sparse_at(bits, arena, start / 64) |= first_lanes(count) << start % 64;
    }
}

static uint64_t note_access(void *state, const struct step *step)
{
    struct footprint *footprint = state;
    struct check *check = footprint->check;
    uint64_t bytes = ir_access_bytes(step->op);
    unsigned kind = (ir_access_writes(step->op) ? TOUCH_WRITES : 0) |
                    (ir_communicates(step->op) ? TOUCH_ATOMIC : 0);
    EACH_ACCESSED (target, check) {
        if (!target->valid || !target->object->is_memory)
            continue;
        struct sparse *bits = &bits_of(footprint, target->object)[kind];
        uint64_t start = 0, end = 0;
        EACH_LANE (lane, target->valid) {
            uint64_t offset = check->targets.offsets[lane];
            if (offset < start || offset > end) {
                set_bits(bits, check->arena, start, end);
                start = end = offset;
            }
            end = offset + bytes > end ? offset + bytes : end;
        }
        set_bits(bits, check->arena, start, end);
    }
    return step->lanes.mask;
}

static void tell_runs(const struct launch_request *request, const struct sparse *bits,
                      struct touch run)
{
    for (uint64_t chunk = 0; chunk < sparse_chunk_count(bits); chunk++)
        for (uint64_t i = 0; bits->chunks[chunk] && i < sparse_chunk_length(bits); i++)
            for (uint64_t word = bits->chunks[chunk][i]; word;) {
                uint64_t lowest = word & ~(word + (word & -word));
                uint64_t offset = (chunk * SPARSE_CHUNK + i) * 64 + first_lane(word);
                if (offset != run.offset + run.size) {
                    if (run.size)
                        request->touched(request, &run);
                    run.offset = offset;
                    run.size = 0;
                }
                run.size += __builtin_popcountll(lowest);
                word &= ~lowest;
            }
    if (run.size)
        request->touched(request, &run);
}

static enum launch_result end_launch(void *state, enum launch_result result)
{
    struct footprint *footprint = state;
    LIST_EACH (object, footprint->check->objects) {
        const struct sparse *bits = map_get(&footprint->bits, *object);
        for (unsigned kind = 0; bits && kind < KINDS; kind++)
            tell_runs(
                footprint->check->request, &bits[kind],
                (struct touch){(const void *)(*object)->start, (*object)->name,
                               .kind = kind | (footprint->may_acquire ? TOUCH_MAY_ACQUIRE : 0)});
    }
    return result;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return (op->space != IR_PRIVATE && op->space != IR_LOCAL) << HOOK_ACCESS;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    if (!observed->request->touched)
        return true;
    struct footprint *footprint = *state = ARENA_NEW(observed->arena, struct footprint, 1);
    footprint->check = check_of(observed);
    footprint->may_acquire = may_acquire(observed->module);
    return true;
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECKS_OF_RACES;
}

const struct observer footprint_observer = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .access = note_access,
    .end_launch = end_launch,
};
