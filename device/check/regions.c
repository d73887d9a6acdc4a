/* Makes the regions of a launch. */
#include "device/check/regions.h"

#include "kernels/builtins/image_view.h"

enum { LARGEST_CELL = 16, SMALLEST_ATOMIC = 4 };

static void add_usage(struct usage *usage, struct usage more)
{
    usage->sizes |= more.sizes;
    usage->has_write |= more.has_write;
    usage->has_plain |= more.has_plain;
}

/* The built-ins have code for every format of image, but touch whole pixels. */
static struct usage usage_by(const struct ir_op *op, const struct checked_object *object,
                             enum domain domain)
{
    uint64_t sizes = ir_access_bytes(op) | (op->code == IR_ATOMIC ? 0 : op->immediate);
    if (object && object->view)
        sizes = object->view->pixel_size | object->view->row_pitch | object->view->slice_pitch;
    return (struct usage){sizes, ir_access_writes(op), !is_wide_atomic(op, domain)};
}

static struct region *new_region(struct regions *regions, struct checked_object *object)
{
    object->region = ARENA_NEW(regions->check->arena, struct region, 1);
    object->region->start = object->start;
    object->region->end = object->start + object->size;
    return object->region;
}

/* Gathers every object that overlaps the region, as it grows. */
static void take_in_overlaps(struct check *check, struct region *region)
{
    for (bool grew = true; grew;) {
        grew = false;
        LIST_EACH (each, check->objects) {
            struct checked_object *object = *each;
            uint64_t end = object->start + object->size;
            if (!object->overlaps || object->region || object->start >= region->end ||
                end <= region->start)
                continue;
            region->usage.sizes |= object->start - region->start;
            region->start = object->start < region->start ? object->start : region->start;
            region->end = end > region->end ? end : region->end;
            object->region = region;
            grew = true;
        }
    }
}

static void add_untraced_usage(const struct regions *regions, const struct checked_object *object)
{
    struct usage usage = regions->untraced[domain_of(object)];
    usage.has_write &= !(object->flags & MEMORY_READ_ONLY);
    if (!object->is_ours && !object->view)
        add_usage(&object->region->usage, usage);
}

static void finish_region(struct regions *regions, const struct checked_object *object)
{
    struct region *region = object->region;
    region->can_race = region->usage.has_write && region->usage.has_plain && !object->is_ours;
    region->cell_shift = (unsigned)__builtin_ctzll(region->usage.sizes | LARGEST_CELL);
    region->published.length = (region->end - region->start) / SMALLEST_ATOMIC + 1;
    region->flag_words.length = (region->end - region->start) / 64 + 1;
    history_init(&region->history, region_cells(region));
    regions->domains |= region->can_race << domain_of(object);
    if (region->can_race && object->space == IR_LOCAL) {
        region->local_index = regions->local.count;
        LIST_PUSH(regions->check->arena, regions->local, region);
    } else if (region->can_race && object->origin < FIRST_OBJECT + regions->check->named_objects) {
        LIST_PUSH(regions->check->arena, regions->global, region);
    }
}

static void survey_access(struct regions *regions, const struct ir_op *op)
{
    const struct checked_object *object = fixed_object(regions->check, op->operands[0]);
    if (object && object->region)
        add_usage(&object->region->usage, usage_by(op, object, domain_of(object)));
    if (object || op->space == IR_PRIVATE)
        return;
    if (op->space == IR_LOCAL || op->space == IR_GENERIC)
        add_usage(&regions->untraced[DOMAIN_LOCAL], usage_by(op, NULL, DOMAIN_LOCAL));
    if (op->space != IR_LOCAL)
        add_usage(&regions->untraced[DOMAIN_GLOBAL], usage_by(op, NULL, DOMAIN_GLOBAL));
}

void find_regions(struct regions *regions, struct check *check)
{
    *regions = (struct regions){.check = check};
    LIST_EACH (object, check->objects) {
        if ((*object)->space == IR_PRIVATE || (*object)->region)
            continue;
        struct region *region = new_region(regions, *object);
        if ((*object)->overlaps)
            take_in_overlaps(check, region);
    }
    for (uint32_t id = 0; id < check->module->op_count; id++)
        if (ir_is_access(check->module->ops[id]))
            survey_access(regions, check->module->ops[id]);
    LIST_EACH (object, check->objects)
        if ((*object)->region)
            add_untraced_usage(regions, *object);
    LIST_EACH (object, check->objects)
        if ((*object)->region)
            finish_region(regions, *object);
    /* For the objects that will be found by their address. */
    struct usage untraced = regions->untraced[DOMAIN_GLOBAL];
    regions->domains |= (untraced.has_write && untraced.has_plain) << DOMAIN_GLOBAL;
}

struct region *region_of(struct regions *regions, struct checked_object *object)
{
    if (!object->region) {
        new_region(regions, object);
        add_untraced_usage(regions, object);
        finish_region(regions, object);
    }
    return object->region;
}
