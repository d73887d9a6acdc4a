/* Decides whether a launch can be screened, keeps what it may overwrite, and afterwards leaves what
 * the checkers would have: the written bits and the footprint. */
#include "device/check/screen.h"

#include "device/base/clock.h"
#include "device/base/item_set.h"
#include "device/check/host_memory.h"
#include "device/check/order.h"
#include "device/check/screen_cells.h"

#include <string.h>
#include <sys/mman.h>

enum { TRIPS_OF_A_LOOP = 128, TRIPS_OF_NESTED_LOOPS = 1024 };
enum { BYTES_PER_OP = 4 }; /* that a screen may go through, and still gain on the interpreter */
enum { HUGE_PAGE = 2 << 20, MOST_KEPT_COPIES = 256 << 20, LARGEST_CELL_SHIFT = 4 };
#define LONGEST_WAIT (100 * MILLISECONDS)

struct screen {
    struct screen_cells cells;
    const struct launch_request *request;
    const struct kernel_code *code;
    uint64_t sizes[IR_GUARDED_OBJECTS];
    bool has_atomics, may_acquire;
    size_t copy_bytes, cell_count;
};

#define EACH_BUFFER(object, screen)                                       \
    for (struct screened_object *object = (screen)->cells.objects;        \
         object < (screen)->cells.objects + IR_GUARDED_OBJECTS; object++) \
        if (object->memory && object->kinds)

enum screening screening_for(const struct options *options)
{
    unsigned checks = options->check & CHECKS_OF_KERNELS;
    if (!checks || checks & CHECK_NUMBERS || options->engine != ENGINE_VECTOR ||
        options->scheduler != POLICY_SWITCHING)
        return SCREENS_NOTHING;
    return checks == CHECK_BOUNDS ? SCREENS_BOUNDS : SCREENS_ALL;
}

uint64_t work_of_launch(const struct ir_module *module, const struct range *range)
{
    uint64_t ops = 0, all;
    IR_EACH_BLOCK (block, module) {
        uint64_t trips = !block->loop         ? 1
                         : block->loop->outer ? TRIPS_OF_NESTED_LOOPS
                                              : TRIPS_OF_A_LOOP;
        ops += trips * (block->last->id - block->first->id + 1);
    }
    return __builtin_mul_overflow(ops, range_items(range), &all) ? UINT64_MAX : all;
}

static bool is_written(const struct screened_object *object)
{
    return object->kinds & (CELL_WRITTEN | CELL_ATOMIC);
}

/* Without atomics, a second run writes all the places that a clean start of the first has. */
static bool needs_copy(const struct screen *screen, const struct screened_object *object)
{
    return is_written(object) && (object->kinds != CELL_WRITTEN || screen->has_atomics);
}

static uint64_t cells_of(const struct screened_object *object)
{
    return object->memory->size >> object->cell_shift;
}

static bool survey_code(struct screen *screen)
{
    const struct ir_module *module = screen->code->module;
    for (unsigned i = 0; i < IR_GUARDED_OBJECTS; i++)
        screen->cells.objects[i].cell_shift = LARGEST_CELL_SHIFT;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (op->code == IR_UNDEFINED && op->immediate &&
            screen->code->variant.screening == SCREENS_ALL)
            return false;
        screen->has_atomics |= op->code == IR_ATOMIC;
        EACH_LANE (number, op->code == IR_GUARD ? IR_GUARD_OBJECTS(op->immediate) : 0) {
            struct screened_object *object = &screen->cells.objects[number];
            object->kinds |= 1 << IR_GUARD_KIND(op->immediate);
            if (IR_GUARD_GRAIN(op->immediate) < object->cell_shift)
                object->cell_shift = IR_GUARD_GRAIN(op->immediate);
        }
    }
    return !plan_has_stops(screen->code->plan);
}

static bool is_plain_buffer(const struct screen *screen, const struct screened_object *object)
{
    const struct launch_request *request = screen->request;
    const struct memory_object *own = object->memory;
    if ((uintptr_t)own->base != request->arguments[own->parameter] ||
        (own->flags & MEMORY_WRITE_ONLY && object->kinds & CELL_READ) ||
        (own->flags & (MEMORY_READ_ONLY | MEMORY_HOST_SEES) && is_written(object)))
        return false;
    for (size_t i = 0; i < request->object_count && is_written(object); i++) {
        const struct memory_object *other = &request->objects[i];
        if (other != own && memory_objects_overlap(own, other))
            return false;
    }
    return true;
}

static bool survey_arguments(struct screen *screen)
{
    const struct launch_request *request = screen->request;
    const struct ir_signature *signature = &screen->code->module->signature;
    for (size_t i = 0; i < request->object_count; i++) {
        unsigned number = request->objects[i].parameter;
        if (number < IR_GUARDED_OBJECTS) {
            screen->cells.objects[number].memory = &request->objects[i];
            screen->sizes[number] = request->objects[i].size;
        }
    }
    for (unsigned i = 0; i < IR_GUARDED_OBJECTS; i++) {
        struct screened_object *object = &screen->cells.objects[i];
        const struct ir_parameter *parameter =
            i < signature->parameters.count ? &signature->parameters.items[i] : NULL;
        object->is_local = !parameter || parameter->kind == IR_PARAMETER_LOCAL;
        if (parameter && !object->memory)
            screen->sizes[i] =
                parameter->kind == IR_PARAMETER_BYTES ? parameter->size : request->local_sizes[i];
        if (!object->kinds)
            continue;
        if (object->memory && !is_plain_buffer(screen, object))
            return false;
        if (!object->is_local && is_written(object) &&
            (parameter->kind != IR_PARAMETER_BUFFER || parameter->space != IR_GLOBAL))
            return false;
    }
    return true;
}

static void choose_watched(struct screen *screen)
{
    struct screen_cells *cells = &screen->cells;
    for (unsigned i = 0; i < IR_GUARDED_OBJECTS; i++) {
        struct screened_object *object = &cells->objects[i];
        if (object->is_local && object->kinds) {
            object->first_cell = cells->local_cells;
            cells->local_cells +=
                (screen->sizes[i] ?: screen->request->local_bytes) >> object->cell_shift;
            cells->hooks.watched |= lane_bit(i);
        } else if (object->memory && object->kinds) {
            object->written_bits = written_bits_of(object->memory->base, object->memory->size);
            if (!is_written(object) && !object->written_bits && !screen->request->has_rivals)
                continue;
            screen->cell_count += cells_of(object);
            cells->hooks.watched |= lane_bit(i);
        }
    }
}

static bool map_pages(struct scratch_pages *pages, size_t size)
{
    if (size <= pages->size)
        return true;
    if (pages->size)
        munmap(pages->start, pages->size);
    pages->size = round_up(size, HUGE_PAGE);
    pages->start =
        mmap(NULL, pages->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages->start == MAP_FAILED)
        pages->size = 0;
    else
        madvise(pages->start, pages->size, MADV_HUGEPAGE);
    return pages->size;
}

static void drop_pages(struct scratch_pages *pages)
{
    if (pages->size)
        munmap(pages->start, pages->size);
    pages->size = 0;
}

static void copy_buffers(struct screen *screen, char *copy, bool back)
{
    EACH_BUFFER(object, screen)
    {
        if (!needs_copy(screen, object))
            continue;
        char *base = object->memory->base;
        memcpy(back ? base : copy, back ? copy : base, object->memory->size);
        copy += object->memory->size;
    }
}

/* Calls `found` for each run of cells that such an access has reached. */
static void find_runs(const struct screen *screen, const struct screened_object *object,
                      unsigned kind,
                      void (*found)(const struct screen *, const struct screened_object *, unsigned,
                                    struct touch))
{
    for (uint64_t cell = 0, end = cells_of(object); cell < end && object->kinds & kind; cell++) {
        uint64_t first = cell;
        while (cell < end && object->cells[cell] & kind)
            cell++;
        if (cell > first)
            found(screen, object, kind,
                  (struct touch){.offset = first << object->cell_shift,
                                 .size = (cell - first) << object->cell_shift});
    }
}

static void mark_written(const struct screen *screen, const struct screened_object *object,
                         unsigned kind, struct touch run)
{
    (void)screen, (void)kind;
    note_memory_event(&(struct memory_event){
        MEMORY_WRITTEN, (char *)object->memory->base + run.offset, .size = run.size});
}

static void tell_touch(const struct screen *screen, const struct screened_object *object,
                       unsigned kind, struct touch run)
{
    run.base = object->memory->base;
    run.name = screen->code->module->signature.parameters.items[object->memory->parameter].name;
    run.kind |= (kind != CELL_READ ? TOUCH_WRITES : 0) | (kind == CELL_ATOMIC ? TOUCH_ATOMIC : 0);
    run.kind |= screen->may_acquire ? TOUCH_MAY_ACQUIRE : 0;
    screen->request->touched(screen->request, &run);
}

static void leave_traces(struct screen *screen)
{
    screen->may_acquire = screen->has_atomics && may_acquire(screen->request->code->module);
    EACH_BUFFER(object, screen)
    {
        if (object->written_bits)
            find_runs(screen, object, CELL_WRITTEN, mark_written);
        EACH_LANE (kind, screen->request->touched ? object->kinds : 0)
            if (object->cells)
                find_runs(screen, object, 1 << kind, tell_touch);
            else
                tell_touch(screen, object, 1 << kind,
                           (struct touch){.size = object->memory->size, .kind = TOUCH_GUESSED});
    }
}

static bool run_alone(struct screens *screens, struct screen *screen, struct launch *launch,
                      void (*run)(void *context, struct launch *launch), void *context)
{
    struct scratch_pages pages = {0};
    if (!map_pages(&screens->copies, screen->copy_bytes) ||
        !map_pages(&pages, screen->cell_count * sizeof(uint64_t)))
        return false;
    uint64_t used = 0;
    EACH_BUFFER(object, screen)
    if (pages.start && screen->cells.hooks.watched >> (object - screen->cells.objects) & 1) {
        object->cells = (uint64_t *)pages.start + used;
        used += cells_of(object);
    }
    copy_buffers(screen, screens->copies.start, false);
    screen_cells_begin(&screen->cells);
    run(context, launch);
    bool is_clean = screen_cells_end(&screen->cells) && launch->result == LAUNCH_DONE;
    if (!is_clean)
        copy_buffers(screen, screens->copies.start, true);
    else if (screen->code->variant.screening == SCREENS_ALL)
        leave_traces(screen);
    drop_pages(&pages);
    if (screens->copies.size > MOST_KEPT_COPIES)
        drop_pages(&screens->copies);
    return is_clean;
}

bool screen_launch(struct screens *screens, const struct launch *checked,
                   void (*run)(void *context, struct launch *launch), void *context)
{
    const struct launch_request *given = checked->request;
    struct screen screen = {.request = given, .code = given->screening_code};
    const uint64_t *groups = given->range.group_count;
    if (!screen.code || screen.code->module->signature.parameters.count > IR_GUARDED_OBJECTS ||
        groups[0] * groups[1] * groups[2] > MOST_SCREENED_GROUPS || !survey_code(&screen) ||
        !survey_arguments(&screen))
        return false;
    if (screen.code->variant.screening == SCREENS_ALL)
        choose_watched(&screen);
    EACH_BUFFER(object, &screen)
    screen.copy_bytes += needs_copy(&screen, object) ? object->memory->size : 0;
    if ((screen.copy_bytes + screen.cell_count) / BYTES_PER_OP >
        work_of_launch(checked->module, &given->range))
        return false;

    uint64_t arguments[IR_GUARDED_OBJECTS];
    struct launch_request request = *given;
    request_use_code(&request, screen.code, arguments);
    screen.cells.hooks.sizes = screen.sizes;
    screen.cells.hooks.width = screen.code->module->width;
    struct launch launch = *checked;
    launch.request = &request;
    launch.module = screen.code->module;
    launch.screen = &screen.cells.hooks;

    if (!solitude_enter(screens->solitude, LONGEST_WAIT))
        return false;
    bool is_clean = run_alone(screens, &screen, &launch, run, context);
    solitude_leave(screens->solitude);
    return is_clean;
}
