/* Finds the object that each access is meant for: the one that its pointer came from, wherever the
 * pointer has got to since.
 *
 * Where tracing leaves several, a value's origin travels beside it. A pointer that comes out of
 * memory is of the object that it points into, unless it was stored while it pointed outside its
 * own, or into one of several that overlap. Such strays are remembered by where they lie. */
#include "device/check/spares.h"
#include "device/check/trace_origins.h"

#include <string.h>

enum { STEPS_PER_LOOK_AT_CLOCK = 1 << 14 };

struct stray {
    uint64_t pointer;
    uint32_t origin;
};

struct origins {
    struct check check;
    const bool *follows; /* by op id */
    uint32_t *rows;      /* by op id: its row of origins in a work-group, one for each work-item */
    uint32_t row_count;
    uint32_t *saved; /* while phis take their values */
    struct map strays;
    struct spare *spares;
    uint32_t jumps;
};

struct group_origins {
    struct spare spare;
    struct origins *launch;
    const struct group_place *place;
    uint32_t rows[];
};

struct check *check_of(const struct observed_launch *launch)
{
    return &((struct origins *)state_of_observer(launch, &origins_observer))->check;
}

static uint32_t *row_of(struct group_origins *group, const struct step *step,
                        const struct ir_op *op, unsigned component)
{
    const struct origins *launch = group->launch;
    return group->rows + (size_t)(launch->rows[op->id] + component) * launch->check.items +
           step->lanes.base;
}

static uint32_t origin_in_lane(struct group_origins *group, const struct step *step,
                               const struct ir_op *op, uint64_t lane)
{
    uint32_t origin = group->launch->check.origins[op->id];
    return origin == ORIGIN_SEVERAL ? row_of(group, step, op, 0)[lane] : origin;
}

/* The host may have stored a pointer to the end of an object. */
static uint32_t origin_at(struct group_origins *group, uint32_t item, uint64_t pointer)
{
    struct check *check = &group->launch->check;
    const struct checked_object *object = object_at(check, group->place, item, pointer);
    object = object ? object : object_at(check, group->place, item, pointer - 1);
    return object ? object->origin : ORIGIN_NONE;
}

static void follow_load(struct group_origins *group, const struct step *step)
{
    const struct ir_op *op = step->op;
    const uint64_t *addresses = operand_values(step, 0), *loaded = values_of(&step->values, op);
    for (unsigned i = 0; i < op->components; i++, loaded += group->launch->check.module->width)
        EACH_LANE (lane, step->lanes.mask) {
            const struct stray *stray =
                map_get(&group->launch->strays, (const uint64_t *)addresses[lane] + i);
            row_of(group, step, op, i)[lane] =
                stray && stray->origin && stray->pointer == loaded[lane]
                    ? stray->origin
                    : origin_at(group, step->lanes.base + lane, loaded[lane]);
        }
}

static void note_stored(struct group_origins *group, uint32_t item, const void *address,
                        struct stray stored)
{
    struct origins *launch = group->launch;
    struct check *check = &launch->check;
    const struct checked_object *object = object_from(check, stored.origin);
    bool strays = object && (object->overlaps ||
                             stored.pointer - object_address(check, group->place, item, object) >=
                                 object->size);
    struct stray *known = map_get(&launch->strays, address);
    if (known)
        *known = strays ? stored : (struct stray){0};
    else if (strays)
        map_set(check->arena, &launch->strays, address,
                arena_copy(check->arena, &stored, sizeof(stored)));
}

static void follow_store(struct group_origins *group, const struct step *step)
{
    const uint64_t *addresses = operand_values(step, 0);
    for (unsigned i = 1; i < step->op->operand_count; i++)
        EACH_LANE (lane, step->lanes.mask)
            note_stored(group, step->lanes.base + lane, (const uint64_t *)addresses[lane] + i - 1,
                        (struct stray){operand_values(step, i)[lane],
                                       origin_in_lane(group, step, step->op->operands[i], lane)});
}

static uint32_t origin_of_result(struct group_origins *group, const struct step *step,
                                 uint64_t lane)
{
    const struct ir_op *op = step->op;
    uint32_t item = step->lanes.base + lane;
    uint64_t value = values_of(&step->values, op)[lane];
    if (op->code == IR_ATOMIC || op->code == IR_SHUFFLE)
        return origin_at(group, item, value);
    if (op->code == IR_SELECT)
        return origin_in_lane(group, step, op->operands[operand_values(step, 0)[lane] ? 1 : 2],
                              lane);
    uint32_t first = origin_in_lane(group, step, op->operands[0], lane);
    if (op->code == IR_BITCAST && op->type == IR_PTR && first < FIRST_OBJECT)
        return origin_at(group, item, value);
    if (op->code == IR_BITCAST || op->code == IR_OFFSET)
        return first;
    return combine_origins(op->code, first, origin_in_lane(group, step, op->operands[1], lane));
}

static void after_op(void *state, const struct step *step)
{
    struct group_origins *group = state;
    if (step->op->code == IR_LOAD)
        follow_load(group, step);
    else if (step->op->code == IR_STORE)
        follow_store(group, step);
    else
        EACH_LANE (lane, step->lanes.mask)
            row_of(group, step, step->op, 0)[lane] = origin_of_result(group, step, lane);
}

static void edge(void *state, const struct step *step, const struct ir_block *to, unsigned index)
{
    struct group_origins *group = state;
    struct origins *launch = group->launch;
    if (++launch->jumps % STEPS_PER_LOOK_AT_CLOCK == 0)
        send_overdue_findings(&launch->check);
    if (!launch->row_count)
        return;
    uint32_t *saved = launch->saved;
    IR_EACH_PHI (phi, to)
        EACH_LANE (lane, launch->follows[phi->id] ? step->lanes.mask : 0)
            *saved++ = origin_in_lane(group, step, phi->operands[index], lane);
    saved = launch->saved;
    IR_EACH_PHI (phi, to)
        EACH_LANE (lane, launch->follows[phi->id] ? step->lanes.mask : 0)
            row_of(group, step, phi, 0)[lane] = *saved++;
}

static void add_target(struct group_origins *group, const struct step *step,
                       struct checked_object *object, uint64_t lanes)
{
    struct check *check = &group->launch->check;
    const uint64_t *pointers = operand_values(step, 0);
    uint64_t *offsets = check->targets.offsets, bytes = ir_access_bytes(step->op), outside = 0,
             bits = 0;
    if (object && bytes <= object->size) {
        uint64_t start = object_address(check, group->place, step->lanes.base, object);
        uint64_t stride = object->space == IR_PRIVATE ? check->slots->private_stride : 0;
        uint64_t last = object->size - bytes;
        EACH_LANE (lane, lanes) {
            uint64_t offset = offsets[lane] = pointers[lane] - start - lane * stride;
            bits |= offset;
            if (__builtin_expect(offset > last, false))
                outside |= lane_bit(lane);
        }
    } else {
        outside = lanes;
        EACH_LANE (lane, lanes)
            offsets[lane] =
                pointers[lane] -
                (object ? object_address(check, group->place, step->lanes.base + lane, object) : 0);
    }
    check->targets.items[check->targets.count++] =
        (struct accessed){object, lanes, lanes & ~outside, bits};
}

static void add_targets_by_lane(struct group_origins *group, const struct step *step)
{
    struct check *check = &group->launch->check;
    struct checked_object *objects[IR_MAX_WIDTH];
    EACH_LANE (lane, step->lanes.mask)
        objects[lane] = object_from(check, origin_in_lane(group, step, step->op->operands[0], lane))
                            ?: object_at(check, group->place, step->lanes.base + lane,
                                         operand_values(step, 0)[lane]);
    for (uint64_t left = step->lanes.mask, alike; left; left &= ~alike) {
        struct checked_object *object = objects[first_lane(left)];
        alike = 0;
        EACH_LANE (lane, left)
            alike |= (uint64_t)(objects[lane] == object) << lane;
        add_target(group, step, object, alike);
    }
}

static uint64_t find_targets(void *state, const struct step *step)
{
    struct group_origins *group = state;
    struct check *check = &group->launch->check;
    struct checked_object *object = fixed_object(check, step->op->operands[0]);
    check->targets.count = 0;
    if (object)
        add_target(group, step, object, step->lanes.mask);
    else
        add_targets_by_lane(group, step);
    return step->lanes.mask;
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    const struct origins *launch = state;
    if (ir_effect_of(op) == EFFECT_CONTROL) {
        const struct ir_block *next = op->block->successors[0];
        bool ends_loop = next && next->id <= op->block->id;
        return (launch->row_count || ends_loop) << HOOK_EDGE;
    }
    return 1 << HOOK_ACCESS | (launch->follows[op->id] && op->code != IR_PART) << HOOK_AFTER_OP;
}

/* A part is a row of its load. */
static void assign_rows(struct origins *launch)
{
    const struct check *check = &launch->check;
    const struct ir_module *module = check->module;
    launch->rows = ARENA_NEW(check->arena, uint32_t, module->op_count);
    launch->saved = ARENA_NEW(check->arena, uint32_t, check->slots->most_phis * module->width);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (!launch->follows[id] || op->code == IR_STORE)
            continue;
        if (op->code == IR_PART) {
            launch->rows[id] = launch->rows[op->operands[0]->id] + op->immediate;
        } else {
            launch->rows[id] = launch->row_count;
            launch->row_count += op->components;
        }
    }
}

static void find_async_accesses(struct check *check)
{
    check->is_async = ARENA_NEW(check->arena, bool, check->module->op_count);
    bool in_copy = false;
    for (uint32_t id = 0; id < check->module->op_count; id++) {
        const struct ir_op *op = check->module->ops[id];
        in_copy = is_note(op, IR_NOTE_COPY) || (in_copy && !is_note(op, IR_NOTE_COPY_END));
        check->is_async[id] = in_copy && ir_is_access(op) && op->flags & IR_BUILT_IN;
    }
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    struct origins *launch = ARENA_NEW(observed->arena, struct origins, 1);
    struct check *check = &launch->check;
    const uint64_t *size = observed->request->range.enqueued_size;
    check->request = observed->request;
    check->module = observed->module;
    check->wanted = observed->options->check;
    check->slots = observed->slots;
    check->arena = observed->arena;
    check->items = (uint32_t)(size[0] * size[1] * size[2]);
    check->next_finding = &check->first_finding;
    list_objects(check);
    trace_origins(check);
    find_async_accesses(check);
    launch->follows = ops_to_follow(check);
    assign_rows(launch);
    *state = launch;
    return true;
}

static bool begin_group(void *launch_state, const struct group_place *place, void **state)
{
    struct origins *launch = launch_state;
    size_t bytes = (size_t)launch->row_count * launch->check.items * sizeof(uint32_t);
    struct group_origins *group =
        spare_take(&launch->spares, launch->check.arena, sizeof(*group) + bytes);
    group->launch = launch;
    group->place = place;
    *state = group;
    return true;
}

static void end_group(void *state, bool finished)
{
    (void)finished;
    struct group_origins *group = state;
    spare_give(&group->launch->spares, group);
}

static enum launch_result end_launch(void *state, enum launch_result result)
{
    send_findings(&((struct origins *)state)->check);
    return result;
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECKS_OF_KERNELS;
}

const struct observer origins_observer = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .hooks_for = hooks_for,
    .access = find_targets,
    .after_op = after_op,
    .edge = edge,
    .end_group = end_group,
    .end_launch = end_launch,
};
