/* Under --check=leaks, lists at exit the objects that the application has not released. */

#include "device/report/report.h"
#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/commands/event.h"
#include "icd/runtime/kernels/kernel.h"

#include <unistd.h>

enum { MOST_LISTED = 10 };

static const char *describe_memory(struct report *report, const struct memory *memory)
{
    if (memory_is_allocation(memory))
        return report_phrase(report, "an allocation of %zu bytes (%s)", memory->size,
                             memory->origin);
    const char *what = memory_is_image(memory)     ? "an image"
                       : !memory_is_buffer(memory) ? "a pipe"
                       : memory->parent            ? "a sub-buffer"
                                                   : "a buffer";
    return report_phrase(report, "%s of %zu bytes", what, memory->size);
}

/* What tells the object from others of its kind, or NULL. */
static const char *describe(struct report *report, const struct object *object)
{
    const struct kernel *kernel = (const void *)object;
    const struct program *program = (const void *)object;
    if (object->kind == OBJECT_MEMORY)
        return describe_memory(report, (const void *)object);
    if (object->kind == OBJECT_KERNEL && kernel->signature)
        return report_phrase(report, "kernel %s", kernel->signature->name);
    const struct build *build = object->kind == OBJECT_PROGRAM ? program->devices->build : NULL;
    if (build && build->interface)
        return report_phrase(report, "the program of %s", build->kernel_names);
    if (object->kind == OBJECT_EVENT)
        return ((const struct event *)object)->queue ? "a command's event" : "a user event";
    return NULL;
}

static void report_kind(enum object_kind kind)
{
    struct report report = {.kind = "leak"};
    size_t count = 0;
    lock_tables();
    for (const struct object *object = first_live_object(); object;
         object = TAILQ_NEXT(object, among_live)) {
        unsigned references = object->references;
        if (object->kind != kind || !references || ++count > MOST_LISTED)
            continue;
        report_note(&report, NULL, "%s at %p has %u reference%s",
                    describe(&report, object) ?: "the one", (const void *)object, references,
                    references == 1 ? "" : "s");
    }
    unlock_tables();
    if (!count)
        return;
    if (count > MOST_LISTED)
        report_note(&report, NULL, "and %zu more", count - MOST_LISTED);
    report_summary(&report, "%zu %s%s not released", count, object_kind_name(kind),
                   count == 1 ? " was" : "s were");
    report_send(&report);
}

/* A library's destructors run after the application's own. */
__attribute__((destructor)) static void report_leaks(void)
{
    for (enum object_kind kind = OBJECT_DEVICE; kind < OBJECT_KIND_COUNT; kind++)
        report_kind(kind);
}
