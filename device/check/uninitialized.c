/* The checker of `uninitialized`: a value that was never written decides a branch or an address, or
 * is stored to global memory. Until then it may be copied and computed with.
 *
 * Memory has a shadow of the bits that were written, and values have the opposite (shadows.h). */
#include "device/check/host_memory.h"
#include "device/check/shadows.h"
#include "device/check/spares.h"

#include <string.h>

#define STORED "is stored to global memory"

struct unwritten {
    struct shadow_plan plan;
    struct spare *spares;
};

struct group_unwritten {
    struct spare spare;
    struct unwritten *launch;
    struct shadow *shadows;
    uint8_t *local_bits, *private_bits;
};

static struct shadows shadows_of(const struct group_unwritten *group, const struct step *step)
{
    const struct shadow_plan *plan = &group->launch->plan;
    return (struct shadows){plan, group->shadows + (size_t)step->sub_group * plan->count};
}

/* The written bits of an object, for lane 0 and at what distance for each further lane. */
struct written {
    uint8_t *bits; /* NULL if all are */
    uint64_t stride;
};

static struct written written_of(const struct group_unwritten *group, const struct step *step,
                                 const struct checked_object *object)
{
    uint64_t stride = group->launch->plan.check->slots->private_stride;
    if (object->space == IR_PRIVATE)
        return (struct written){group->private_bits + step->lanes.base * stride + object->start,
                                stride};
    return (struct written){
        object->space == IR_LOCAL ? group->local_bits + object->start : object->written_bits, 0};
}

static inline uint64_t unwritten_bits(const uint8_t *bits, unsigned bytes)
{
    uint64_t word = UINT64_MAX;
    if (bytes == sizeof(uint32_t))
        memcpy(&word, bits, sizeof(uint32_t));
    else
        for (unsigned i = 0; i < bytes; i++)
            word ^= (uint64_t)(uint8_t)~bits[i] << 8 * i;
    return ~word;
}

static inline void set_unwritten_bits(uint8_t *bits, unsigned bytes, uint64_t unwritten)
{
    uint64_t word = ~unwritten;
    if (bytes == sizeof(uint32_t))
        memcpy(bits, &word, sizeof(uint32_t));
    else
        for (unsigned i = 0; i < bytes; i++)
            bits[i] = word >> 8 * i;
}

static void report_absent_lane(struct check *check, const struct step *step,
                               const struct undefined_bits *undefined, uint64_t lanes,
                               const char *use)
{
    struct fault_site site = {"uninitialized", use, step->op, .other = undefined->source};
    struct report *report = count_fault(check, site, __builtin_popcountll(lanes));
    if (!report)
        return;
    int lane = (int)undefined->offset;
    report_summary(report, "a value from an absent lane %s: lane %d %s", use, lane,
                   undefined->offset < check->module->width ? "did not take part in the shuffle"
                                                            : "is outside the sub-group");
    report_actor(report, check, step->op, actor_of(step, first_lane(lanes)), "used");
    if (location_near(undefined->source) != location_near(step->op))
        report_note(report, location_near(undefined->source), "shuffled here");
}

static void report_use(struct check *check, const struct step *step, const struct shadow *shadow,
                       uint64_t lanes, const char *use)
{
    const struct undefined_bits *undefined = &shadow->by_lane[first_lane(lanes)];
    if (undefined->source->code == IR_SHUFFLE) {
        report_absent_lane(check, step, undefined, lanes, use);
        return;
    }
    const struct checked_object *object =
        undefined->object
            ? undefined->object
            : object_from(check, check->variable_origins[undefined->source->immediate - 1]);
    struct fault_site site = {"uninitialized", use, step->op, .object = object};
    struct report *report = count_fault(check, site, __builtin_popcountll(lanes));
    if (!report)
        return;
    if (step->op->flags & IR_MAY_BE_PADDING && strcmp(use, STORED) == 0) {
        report->kind = "incomplete check";
        report->is_notice = true;
        report_summary(report, "unwritten bits are stored; SPIR-V does not tell whether they are "
                               "only the rest of a union, of a 3-vector or of some bit-fields");
    } else if (!undefined->object && strcmp(object->name, "retval") == 0)
        report_summary(report, "the result of a function that returned none %s", use);
    else
        report_summary(report, "a value that was never written %s: it comes from %s", use,
                       undefined->object && !object->is_ours
                           ? report_offset(report, object, undefined->offset)
                           : report_object(report, object));
    report_actor(report, check, step->op, actor_of(step, first_lane(lanes)), "used");
    if (undefined->object && location_near(undefined->source) != location_near(step->op))
        report_note(report, location_near(undefined->source), "read here");
}

static void judge_operand(struct group_unwritten *group, const struct step *step, unsigned index,
                          const char *use)
{
    const struct shadow *shadow = shadow_of(shadows_of(group, step), step->op->operands[index]);
    if (shadow->lanes & step->lanes.mask)
        report_use(group->launch->plan.check, step, shadow, shadow->lanes & step->lanes.mask, use);
}

static void load_undefined_bits(struct group_unwritten *group, const struct step *step,
                                const struct accessed *target, struct written written)
{
    const struct shadow_plan *plan = &group->launch->plan;
    const uint64_t *offsets = plan->check->targets.offsets;
    const struct ir_op *op = step->op;
    unsigned bytes = ir_bytes(op->type);
    for (unsigned i = 0; i < op->components; i++)
        EACH_LANE (lane, target->valid) {
            uint64_t offset = offsets[lane] + i * bytes;
            uint64_t bits = unwritten_bits(written.bits + lane * written.stride + offset, bytes);
            if (__builtin_expect(bits != 0, false))
                add_undefined_bits(plan, shadow_of(shadows_of(group, step), op) + i, lane,
                                   (struct undefined_bits){bits, op, target->object, offset});
        }
}

/* Global memory counts as written afterwards, so that one fault makes one report. But a pipe only
 * carries a value. */
static void store_undefined_bits(struct group_unwritten *group, const struct step *step,
                                 const struct accessed *target, struct written written)
{
    struct check *check = group->launch->plan.check;
    const struct ir_op *op = step->op;
    unsigned bytes = ir_bytes(ir_access_type(op));
    uint64_t reported = op->flags & IR_COPY ? UINT64_MAX : 0;
    for (unsigned i = 0; i < op->components; i++) {
        const struct shadow *stored = shadow_of(shadows_of(group, step), op->operands[1 + i]);
        uint64_t undefined_lanes = stored->lanes & target->valid;
        if (target->object->space == IR_GLOBAL && !(target->object->flags & MEMORY_OF_PIPE)) {
            if (undefined_lanes & ~reported)
                report_use(check, step, stored, undefined_lanes & ~reported, STORED);
            reported |= undefined_lanes;
            undefined_lanes = 0;
        }
        EACH_LANE (lane, written.bits ? target->valid : 0)
            set_unwritten_bits(written.bits + lane * written.stride + check->targets.offsets[lane] +
                                   i * bytes,
                               bytes, undefined_lanes >> lane & 1 ? stored->by_lane[lane].bits : 0);
    }
}

/* Returns the undefined bits of what one lane's atomic leaves in memory, given those of what it
 * found. */
static struct undefined_bits undefined_bits_after_atomic(struct shadows shadows,
                                                         const struct step *step, unsigned lane,
                                                         struct undefined_bits old)
{
    const struct ir_op *op = step->op;
    enum ir_combine what = IR_ATOMIC_WHAT(op->immediate);
    struct undefined_bits undefined =
        what == IR_ATOMIC_STORE || what == IR_ATOMIC_EXCHANGE ? (struct undefined_bits){0} : old;
    for (unsigned i = 1; i < op->operand_count; i++) {
        const struct shadow *operand = shadow_of(shadows, op->operands[i]);
        bool is_guess = what == IR_ATOMIC_COMPARE_EXCHANGE && i == 1;
        if (operand->lanes >> lane & 1 && !undefined.bits && !is_guess)
            undefined = operand->by_lane[lane];
    }
    uint64_t given = operand_values(step, op->operand_count - 1)[lane];
    if (old.bits && (what == IR_COMBINE_AND || what == IR_COMBINE_OR))
        undefined.bits &= what == IR_COMBINE_AND ? given : ~given;
    return undefined;
}

static void update_undefined_bits(struct group_unwritten *group, const struct step *step,
                                  const struct accessed *target, struct written written)
{
    struct shadows shadows = shadows_of(group, step);
    struct check *check = shadows.plan->check;
    const struct ir_op *op = step->op;
    struct undefined_bits left[IR_MAX_WIDTH];
    struct shadow stored = {.by_lane = left};
    EACH_LANE (lane, target->valid) {
        uint64_t offset = check->targets.offsets[lane];
        uint8_t *bits = written.bits ? written.bits + lane * written.stride + offset : NULL;
        struct undefined_bits old = {bits ? unwritten_bits(bits, ir_bytes(op->type)) : 0, op,
                                     target->object, offset};
        add_undefined_bits(shadows.plan, shadow_of(shadows, op), lane, old);
        if (!ir_access_writes(op))
            continue;
        left[lane] = undefined_bits_after_atomic(shadows, step, lane, old);
        bool is_fault = left[lane].bits && target->object->space == IR_GLOBAL;
        stored.lanes |= (uint64_t)is_fault << lane;
        if (bits)
            set_unwritten_bits(bits, ir_bytes(op->type), is_fault ? 0 : left[lane].bits);
    }
    if (stored.lanes)
        report_use(check, step, &stored, stored.lanes, STORED);
}

/* A built-in may look an unwritten component up in its own tables, and no harm is done unless the
 * result is used. */
static void judge_address(struct group_unwritten *group, const struct step *step)
{
    struct shadows shadows = shadows_of(group, step);
    const struct ir_op *op = step->op;
    const struct shadow *address = shadow_of(shadows, op->operands[0]);
    if (!(address->lanes & step->lanes.mask))
        return;
    if (!(op->flags & IR_BUILT_IN) || op->code != IR_LOAD ||
        (op->space != IR_CONSTANT_SPACE && op->space != IR_PRIVATE)) {
        judge_operand(group, step, 0, "decides an address");
        return;
    }
    EACH_LANE (lane, address->lanes & step->lanes.mask) {
        struct undefined_bits undefined = address->by_lane[lane];
        undefined.bits = ir_wrap(op->type, UINT64_MAX);
        for (unsigned i = 0; i < op->components; i++)
            add_undefined_bits(shadows.plan, shadow_of(shadows, op) + i, lane, undefined);
    }
}

static void after_access(struct group_unwritten *group, const struct step *step)
{
    const struct ir_op *op = step->op;
    struct shadows shadows = shadows_of(group, step);
    for (unsigned i = 0; shadows.plan->places[op->id] && i < op->components; i++)
        shadow_of(shadows, op)[i].lanes &= ~step->lanes.mask;
    judge_address(group, step);
    EACH_ACCESSED (target, shadows.plan->check) {
        if (!target->valid)
            continue;
        struct written written = written_of(group, step, target->object);
        if (op->code == IR_STORE)
            store_undefined_bits(group, step, target, written);
        else if (op->code == IR_ATOMIC)
            update_undefined_bits(group, step, target, written);
        else if (written.bits)
            load_undefined_bits(group, step, target, written);
    }
}

static void after_op(void *state, const struct step *step)
{
    if (ir_is_access(step->op))
        after_access(state, step);
    else
        pass_undefined_bits(shadows_of(state, step), step);
}

static void begin_variable(struct group_unwritten *group, const struct step *step)
{
    const struct checked_object *variable =
        fixed_object(group->launch->plan.check, step->op->operands[0]);
    if (!variable || variable->space != IR_PRIVATE)
        return;
    struct written written = written_of(group, step, variable);
    EACH_LANE (lane, step->lanes.mask)
        memset(written.bits + lane * written.stride, 0, variable->size);
}

static void before_op(void *state, const struct step *step)
{
    const struct ir_op *op = step->op;
    if (is_note(op, IR_NOTE_UNWRITTEN))
        begin_variable(state, step);
    else
        for (unsigned i = 0; i < op->operand_count; i++)
            judge_operand(state, step, i,
                          op->code == IR_BRANCH ? "decides a branch"
                          : op->code == IR_NOTE ? "decides an address"
                                                : "decides a barrier");
}

static void edge(void *state, const struct step *step, const struct ir_block *to, unsigned index)
{
    pass_undefined_bits_to_phis(shadows_of(state, step), step->lanes.mask, to, index);
}

static bool has_undefined_phi(const struct shadow_plan *plan, const struct ir_block *block)
{
    if (block)
        IR_EACH_PHI (phi, block)
            if (plan->places[phi->id])
                return true;
    return false;
}

/* A built-in's branches only choose how to compute a result, which is undefined anyway. */
static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct shadow_plan *plan = &((struct unwritten *)state)->plan;
    bool uses_undefined_bits = false;
    for (unsigned i = 0; i < op->operand_count; i++)
        uses_undefined_bits |= plan->places[op->operands[i]->id] != 0;
    if (ir_is_access(op))
        return (uses_undefined_bits || may_reach_unwritten(plan->check, op)) << HOOK_AFTER_OP;
    if (ir_effect_of(op) == EFFECT_CONTROL)
        return (uses_undefined_bits && !(op->flags & IR_BUILT_IN)) << HOOK_BEFORE_OP |
               (has_undefined_phi(plan, op->block->successors[0]) ||
                has_undefined_phi(plan, op->block->successors[1]))
                   << HOOK_EDGE;
    if (ir_effect_of(op) == EFFECT_GATEWAY || is_note(op, IR_NOTE_IMAGE_ACCESS))
        return uses_undefined_bits << HOOK_BEFORE_OP;
    return is_note(op, IR_NOTE_UNWRITTEN) << HOOK_BEFORE_OP | (plan->places[op->id] != 0)
                                                                  << HOOK_AFTER_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct unwritten *launch = ARENA_NEW(observed->arena, struct unwritten, 1);
    plan_shadows(&launch->plan, check_of(observed));
    *state = launch;
    return true;
}

/* A note begins the life of each of the user's private variables. The built-ins' own memory counts
 * as written from the start. */
static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    (void)place;
    struct unwritten *launch = launch_state;
    const struct check *check = launch->plan.check;
    struct group_unwritten *group = *state =
        spare_take(&launch->spares, check->arena, sizeof(*group));
    if (!group->launch) {
        uint64_t sub_groups = (check->items - 1) / check->module->width + 1;
        group->shadows = ARENA_NEW(check->arena, struct shadow, sub_groups * launch->plan.count);
        group->local_bits = ARENA_NEW(check->arena, uint8_t, check->request->local_bytes);
        group->private_bits = arena_array(check->arena, check->items, check->slots->private_stride);
        memset(group->private_bits, 0xff, check->items * check->slots->private_stride);
        group->launch = launch;
    }
    for (uint32_t i = 0; i < check->named_objects; i++) {
        const struct checked_object *object = check->objects.items[i];
        if (object->space == IR_LOCAL)
            memset(group->local_bits + object->start, object->is_ours ? 0xff : 0, object->size);
    }
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_unwritten *group = state;
    spare_give(&group->launch->spares, group);
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_UNINITIALIZED;
}

const struct observer uninitialized_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .memory_event = note_memory_event,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .before_op = before_op,
    .after_op = after_op,
    .edge = edge,
    .end_group = end_group,
};
