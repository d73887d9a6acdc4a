/* The checker of `out of bounds`: accesses outside their object or image, misaligned ones, and
 * those that the object's flags or a mapping forbid. */
#include "device/check/check.h"
#include "kernels/builtins/image_view.h"

#include <inttypes.h>

#define KIND "out of bounds"

static uint64_t alignment_of(const struct ir_op *op)
{
    return op->code == IR_ATOMIC ? ir_access_bytes(op) : op->immediate;
}

/* Counts the fault. If it is the first, returns its report, with a note on who did it. */
static struct report *blame(struct check *check, const struct step *step,
                            const struct checked_object *object, uint64_t lanes,
                            const char *variety)
{
    struct fault_site site = {KIND, variety, step->op, .object = object};
    struct report *report = lanes ? count_fault(check, site, __builtin_popcountll(lanes)) : NULL;
    if (report)
        report_actor(report, check, step->op, actor_of(step, first_lane(lanes)),
                     check->is_async[step->op->id] ? "async copy"
                     : ir_access_writes(step->op)  ? "write"
                                                   : "read");
    return report;
}

static void report_outside(struct check *check, const struct step *step,
                           const struct checked_object *object, uint64_t lanes)
{
    struct report *report =
        blame(check, step, object, lanes, ir_access_writes(step->op) ? "write" : "read");
    if (!report)
        return;
    unsigned lane = first_lane(lanes);
    uint64_t address = operand_values(step, 0)[lane];
    const char *access = report_access(report, step->op);
    if (address + NEAR_NULL < 2 * NEAR_NULL)
        report_summary(report, "%s at offset %" PRId64 " from a null pointer", access,
                       (int64_t)address);
    else if (!object)
        report_summary(report, "%s at address 0x%" PRIx64 ", which is in no buffer or variable",
                       access, address);
    else
        report_summary(report, "%s at %s", access,
                       report_offset(report, object, check->targets.offsets[lane]));

    const struct checked_object *neighbour =
        object_at(check, step->group, step->lanes.base + lane, address);
    if (object && neighbour && neighbour != object && neighbour->name && !neighbour->is_ours)
        report_note(report, NULL, "it would have landed in %s '%s'", neighbour->kind,
                    neighbour->name);
}

/* Returns the lanes. */
static uint64_t report_inside(struct check *check, const struct step *step,
                              const struct checked_object *object, uint64_t lanes,
                              const char *fault)
{
    struct report *report = blame(check, step, object, lanes, fault);
    if (report)
        report_summary(report, "%s: %s at %s", fault, report_access(report, step->op),
                       report_offset(report, object, check->targets.offsets[first_lane(lanes)]));
    return lanes;
}

/* Offsets are judged, not addresses: a buffer may use the host's memory, at any address. The rows
 * of an image may start anywhere. */
static uint64_t misaligned_lanes(const struct check *check, const struct ir_op *op,
                                 const struct accessed *target)
{
    uint64_t lanes = 0, low_bits = alignment_of(op) - 1;
    if (target->object->view || !(target->offset_bits & low_bits))
        return 0;
    EACH_LANE (lane, target->valid)
        if (check->targets.offsets[lane] & low_bits)
            lanes |= lane_bit(lane);
    return lanes;
}

static uint64_t mapped_lanes(const struct check *check, const struct step *step, uint64_t lanes)
{
    EACH_LANE (lane, lanes)
        if (!check->request->is_mapped((const void *)operand_values(step, 0)[lane],
                                       ir_access_bytes(step->op)))
            lanes &= ~lane_bit(lane);
    return lanes;
}

/* Reading a write-only buffer harms nothing, so that alone is carried out. */
static void judge_inside(struct check *check, const struct step *step, struct accessed *target)
{
    const struct checked_object *object = target->object;
    uint64_t misaligned = misaligned_lanes(check, step->op, target);
    if (misaligned)
        target->valid &= ~report_inside(check, step, object, misaligned, "misaligned access");
    if (!object->flags)
        return;
    if (object->flags & MEMORY_WRITE_ONLY && step->op->code == IR_LOAD && !object->view)
        report_inside(check, step, object, target->valid, "write-only memory");
    if (object->flags & MEMORY_READ_ONLY && ir_access_writes(step->op))
        target->valid &= ~report_inside(check, step, object, target->valid, "read-only memory");
    if (object->flags & MEMORY_MAPPED && ir_access_writes(step->op))
        target->valid &= ~report_inside(check, step, object,
                                        mapped_lanes(check, step, target->valid), "mapped memory");
}

static uint64_t judge_access(void *state, const struct step *step)
{
    struct check *check = state;
    uint64_t allowed = 0;
    EACH_ACCESSED (target, check) {
        if (target->valid != target->lanes)
            report_outside(check, step, target->object, target->lanes & ~target->valid);
        if (target->valid)
            judge_inside(check, step, target);
        allowed |= target->valid;
    }
    return allowed;
}

/* The built-ins make an access outside an image harmless, and only tell us of it. */
static void judge_pixel(struct check *check, const struct step *step)
{
    const uint64_t *x = operand_values(step, 1), *y = operand_values(step, 2),
                   *z = operand_values(step, 3);
    EACH_LANE (lane, step->lanes.mask) {
        const struct checked_object *image =
            object_at(check, step->group, 0, operand_values(step, 0)[lane]);
        const struct image_view *view = image ? image->view : NULL;
        if (!view || (x[lane] < (uint64_t)view->width && y[lane] < (uint64_t)view->height &&
                      z[lane] < (uint64_t)view->depth))
            continue;
        struct report *report =
            count_fault(check, (struct fault_site){KIND, "pixel", step->op, .object = image}, 1);
        if (!report)
            continue;
        report_summary(report,
                       "pixel (%" PRId64 ", %" PRId64 ", %" PRId64
                       ") of %s, which has %d x %d x %d pixels",
                       (int64_t)x[lane], (int64_t)y[lane], (int64_t)z[lane],
                       report_object(report, image), view->width, view->height, view->depth);
        report_actor(report, check, step->op, actor_of(step, lane), "access");
    }
}

/* An index may leave its row or its member and still land inside the object, so the access is
 * carried out. One that leaves the object too is reported when it comes to that. */
static void judge_subscript(struct check *check, const struct step *step)
{
    const uint64_t *addresses = operand_values(step, 0), *indices = operand_values(step, 1);
    uint64_t length = step->op->operands[2]->immediate;
    const char *action = step->op->operands[3]->immediate ? "write" : "read";
    EACH_LANE (lane, step->lanes.mask) {
        if (indices[lane] < length)
            continue;
        uint32_t item = step->lanes.base + lane;
        const struct checked_object *object =
            fixed_object(check, step->op->operands[0])
                ?: object_at(check, step->group, item, addresses[lane]);
        uint64_t offset =
            object ? addresses[lane] - object_address(check, step->group, item, object) : 0;
        if (!object || offset >= object->size)
            continue;
        struct report *report =
            count_fault(check, (struct fault_site){KIND, action, step->op, .object = object}, 1);
        if (!report)
            continue;
        report_summary(
            report, "index %" PRId64 " of an inner array of %" PRIu64 " elements: %s at %s",
            (int64_t)indices[lane], length, action, report_offset(report, object, offset));
        report_actor(report, check, step->op, actor_of(step, lane), action);
    }
}

static void before_note(void *state, const struct step *step)
{
    if (is_note(step->op, IR_NOTE_SUBSCRIPT))
        judge_subscript(state, step);
    else
        judge_pixel(state, step);
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return 1 << HOOK_ACCESS | (is_note(op, IR_NOTE_IMAGE_ACCESS) || is_note(op, IR_NOTE_SUBSCRIPT))
                                  << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    *state = check_of(observed);
    return true;
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_BOUNDS;
}

const struct observer bounds_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .before_op = before_note,
    .access = judge_access,
};
