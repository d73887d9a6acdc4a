/* Finds the values for the reports of a checked launch, at no cost to one that has none.
 *
 * The checkers' variant keeps no variables, since a value that is kept alive can change what they
 * judge. So its reports are held back for a moment, while the debug variant runs on copies of the
 * buffers. A note gets values only if that run writes the very same note. */
#include "device/base/clock.h"
#include "device/check/check.h"
#include "device/check/screen.h"
#include "device/check/search/trial.h"
#include "device/debug/run.h"

#include <stdlib.h>

#define LONGEST_HOLD (2 * SECONDS)
enum { MOST_HELD = 32, BYTES_OF_ANY_LAUNCH = 1 << 16, MOST_COPIED = 64 << 20 };

struct held_reports {
    struct report_taker taker;
    struct debug_run run;
    struct launch_request request;
    uint64_t *arguments;
    uint64_t deadline;
    unsigned count, wanting;
    struct report reports[MOST_HELD];
};

static void send_held(struct held_reports *held)
{
    report_divert(NULL);
    for (unsigned i = 0; i < held->count; i++)
        report_send(&held->reports[i]);
    held->count = held->wanting = 0;
}

static bool waits_for_values(const struct report *report)
{
    return wants_values(report) && !(report->site && report_site_is_known(report->site));
}

/* Those that follow a held one are held too, to keep their order. */
static bool hold_report(struct report_taker *taker, struct report *report)
{
    struct held_reports *held = (struct held_reports *)taker;
    bool wants = waits_for_values(report);
    if (held->count == MOST_HELD || clock_now() > held->deadline) {
        send_held(held);
        return false;
    }
    if (!wants && !held->count)
        return false;
    held->reports[held->count++] = *report;
    held->wanting += wants;
    return true;
}

static bool is_same_note(const struct report_note *a, const struct report_note *b)
{
    return a->location && b->location && a->location->line->number == b->location->line->number &&
           !strcmp(a->location->line->text, b->location->line->text) && !strcmp(a->text, b->text);
}

static void copy_values(struct report *to, const struct report *from)
{
    for (struct report_note *note = to->notes; note; note = note->next)
        for (const struct report_note *other = from->notes; other && !note->values;
             other = other->next)
            if (other->values && is_same_note(note, other))
                note->values = report_phrase(to, "%s", other->values);
}

bool take_values_for_held(struct debug_run *run, struct report *report)
{
    struct held_reports *held = run->held;
    add_values(run, report);
    for (struct report *own = held->reports; own < held->reports + held->count; own++)
        if (report->notes && own->site == report->site && !strcmp(own->kind, report->kind) &&
            waits_for_values(own)) {
            copy_values(own, report);
            if (!--held->wanting && run->groups)
                abandon_pass(run);
        }
    arena_free(&report->arena);
    return true;
}

static bool find_no_memory(const struct launch_request *request, const void *address,
                           struct memory_object *found)
{
    (void)request, (void)address, (void)found;
    return false;
}

static bool is_plain_buffer(const struct launch_request *request,
                            const struct memory_object *object)
{
    for (const struct memory_object *other = request->objects; other < object; other++)
        if (memory_objects_overlap(object, other))
            return false;
    return object->parameter >= 0 &&
           request->arguments[object->parameter] - (uintptr_t)object->base < object->size &&
           request->code->module->signature.parameters.items[object->parameter].kind ==
               IR_PARAMETER_BUFFER;
}

/* The copies take far less time than the launch. */
static bool is_worth_copying(const struct launch_request *request)
{
    const struct ir_module *module = request->code->module;
    uint64_t bytes = 0;
    for (const struct memory_object *object = request->objects;
         object < request->objects + request->object_count; object++)
        if (!(object->flags & MEMORY_READ_ONLY))
            bytes += is_plain_buffer(request, object) ? object->size : MOST_COPIED;
    LIST_EACH (variable, module->variables)
        bytes += variable->space == IR_GLOBAL ? MOST_COPIED : 0;
    return bytes < MOST_COPIED && !ir_has_op(module, IR_ASK) &&
           (bytes < BYTES_OF_ANY_LAUNCH || bytes < work_of_launch(module, &request->range));
}

static void copy_buffers(struct inquiry *inquiry, void *subject)
{
    struct held_reports *held = subject;
    struct launch_request *request = &held->request;
    struct arena *arena = &inquiry->words.arena;
    size_t count = request->code->module->signature.parameters.count;
    struct memory_object *objects =
        ARENA_NEW(arena, struct memory_object, request->object_count + 1);
    held->arguments = ARENA_NEW(arena, uint64_t, count + 1);
    for (size_t i = 0; i < count; i++)
        held->arguments[i] = request->arguments[i];
    for (size_t i = 0; i < request->object_count; i++) {
        const struct memory_object *given = &request->objects[i];
        objects[i] = *given;
        if (given->flags & MEMORY_READ_ONLY)
            continue;
        char *room = arena_array(arena, given->size + FRAME_ALIGNMENT, 1);
        objects[i].base = room + ((uintptr_t)given->base - (uintptr_t)room) % FRAME_ALIGNMENT;
        memcpy(objects[i].base, given->base, given->size);
        held->arguments[given->parameter] += (uintptr_t)objects[i].base - (uintptr_t)given->base;
    }
    request->objects = objects;
    request->arguments = held->arguments;
    request->find_memory = find_no_memory;
    request->is_of_runtime = NULL;
    request->touched = NULL;
    request->debug_run = &held->run;
}

static void use_debug_variant(struct inquiry *inquiry, void *subject)
{
    struct held_reports *held = subject;
    const struct kernel_code *code = held->request.debug_code(&held->request);
    if (!code)
        turn_down(inquiry, "it has no debug variant");
    request_use_code(&held->request, code, held->arguments);
    read_symbols(&held->run.symbols, &inquiry->words.arena, code->module);
}

/* The checker of bounds keeps the run inside its copies. */
static void look_again(struct held_reports *held, struct launch launch,
                       const struct launch_runner *runner)
{
    static const struct observer *const observers[] = {&origins_observer, &bounds_checker,
                                                       &debug_observer, NULL};
    if (!attempt(&held->run.inquiry, use_debug_variant, held) || !held->run.symbols.record_bytes)
        return;
    struct options options = options_for_trials(launch.options);
    options.check = CHECK_BOUNDS;
    launch.options = &options;
    launch.observers = observers;
    launch.request = &held->request;
    launch.is_trial = true;
    held->run.held = held;
    held->run.deadline = clock_now() + LONGEST_HOLD;
    run_pass(&held->run, launch, runner);
}

enum launch_result run_with_second_look(struct launch *launch, const struct launch_runner *runner)
{
    const struct variant *variant = &launch->request->code->variant;
    struct held_reports *held =
        variant->faithful && !variant->interleaved && is_worth_copying(launch->request)
            ? calloc(1, sizeof(*held))
            : NULL;
    if (!held)
        return runner->run(runner->context, launch);
    struct launch fresh = *launch;
    held->taker.take = hold_report;
    held->request = *launch->request;
    held->deadline = clock_now() + LONGEST_HOLD;
    report_divert(attempt(&held->run.inquiry, copy_buffers, held) ? &held->taker : NULL);
    enum launch_result result = runner->run(runner->context, launch);
    if (held->wanting)
        look_again(held, fresh, runner);
    send_held(held);
    arena_free(&held->run.inquiry.words.arena);
    free(held);
    return result;
}
