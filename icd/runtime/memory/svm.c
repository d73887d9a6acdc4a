/* Shared virtual memory. Host and device have one address space, so all that is left to do is to
 * know where the objects are. */
#include "icd/runtime/memory/svm.h"

#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/commands/event.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static struct memory *memory_of(const struct span *span)
{
    return span ? (struct memory *)((char *)span - offsetof(struct memory, among_allocations))
                : NULL;
}

static void list(struct context *context, struct memory *memory, enum sharing sharing)
{
    memory->sharing = sharing;
    memory->among_allocations = span_at(memory->data, memory->size);
    lock_tables();
    spans_add(&context->allocations, &memory->among_allocations);
    unlock_tables();
}

void svm_list_buffer(struct memory *buffer)
{
    list(buffer->object.context, buffer, BUFFER_WITH_ADDRESS);
}

void svm_unlist_buffer(struct memory *buffer)
{
    lock_tables();
    spans_remove(&buffer->object.context->allocations, &buffer->among_allocations);
    unlock_tables();
}

/* The innermost call in the program's own file, as addr2line takes it; or 0. */
static uintptr_t find_caller(void)
{
    void *frames[48];
    int count = backtrace(frames, COUNT_OF(frames));
    for (int i = 0; i < count; i++) {
        Dl_info symbol;
        struct link_map *file;
        if (dladdr1(frames[i], &symbol, (void **)&file, RTLD_DL_LINKMAP) && !*file->l_name)
            return (uintptr_t)frames[i] - 1 - file->l_addr;
    }
    return 0;
}

static void note_origin(struct memory *memory, const char *call)
{
    static _Atomic uint64_t count;
    int length =
        snprintf(memory->origin, sizeof(memory->origin), "number %lu, made by %s", ++count, call);
    uintptr_t caller = platform_options()->check ? find_caller() : 0;
    if (caller)
        snprintf(memory->origin + length, sizeof(memory->origin) - length, " for %.40s+0x%lx",
                 program_invocation_short_name, caller);
}

void *svm_allocate(struct context *context, struct allocation_order order)
{
    struct memory *memory = memory_create_unseen(context, order.flags, order.size, order.alignment);
    if (!memory)
        return NULL;
    object_hold((struct object *)order.device);
    memory->device = order.device;
    memory->hints = order.hints;
    note_origin(memory, order.call);
    /* The host writes the other kinds unseen. */
    if (order.sharing == DEVICE_ALLOCATION)
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_ALLOCATED, memory->data, .size = memory->size});
    void *data = memory->data;
    list(context, memory, order.sharing);
    return data;
}

static bool is_allocation(const struct span *span, const void *unused)
{
    (void)unused;
    return memory_is_allocation(memory_of(span));
}

static struct memory *allocation_at(struct context *context, const void *pointer)
{
    return memory_of(
        spans_overlapping(context->allocations, span_at(pointer, 1), is_allocation, NULL));
}

bool svm_free(struct context *context, void *pointer)
{
    lock_tables();
    struct memory *memory = allocation_at(context, pointer);
    bool found = memory && memory->data == pointer;
    if (found)
        spans_remove(&context->allocations, &memory->among_allocations);
    unlock_tables();
    if (found)
        object_release(&memory->object);
    return found;
}

/* A buffer would have kept the context alive. What is to be listed as a leak has to stay. */
void svm_free_all(struct context *context)
{
    while (context->allocations && !(platform_options()->check & CHECK_LEAKS))
        svm_free(context, memory_of(context->allocations)->data);
}

struct deferred_free {
    struct command command;
    struct queue *queue; /* which the command's event holds */
    svm_free_function *function;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static cl_int run_free(struct command *command)
{
    struct deferred_free *work = (struct deferred_free *)command;
    if (work->function)
        work->function((cl_command_queue)work->queue, work->count, work->pointers, work->user_data);
    else
        for (cl_uint i = 0; i < work->count; i++)
            svm_free(work->queue->object.context, work->pointers[i]);
    return CL_COMPLETE;
}

static void destroy_free(struct command *command)
{
    free(command);
}

struct command *svm_free_command(struct queue *queue, cl_uint count, void *const *pointers,
                                 svm_free_function *function, void *user_data)
{
    struct deferred_free *work = malloc(sizeof(*work) + count * sizeof(*pointers));
    if (!work)
        return NULL;
    *work = (struct deferred_free){
        {run_free, .destroy = destroy_free}, queue, function, user_data, count};
    for (cl_uint i = 0; i < count; i++)
        work->pointers[i] = pointers[i];
    return &work->command;
}

static struct memory *hold_at(struct context *context, const void *pointer, bool takes_buffers)
{
    lock_tables();
    struct memory *memory = allocation_at(context, pointer);
    if (!memory && takes_buffers)
        memory =
            memory_of(spans_overlapping(context->allocations, span_at(pointer, 1), NULL, NULL));
    bool is_held = memory && object_hold_watched(&memory->object);
    unlock_tables();
    return is_held ? memory : NULL;
}

struct memory *svm_hold(struct context *context, const void *pointer)
{
    return hold_at(context, pointer, true);
}

struct memory *svm_hold_allocation(struct context *context, const void *pointer)
{
    return hold_at(context, pointer, false);
}

bool svm_find(struct context *context, const void *pointer, struct memory_object *found)
{
    struct memory *memory = svm_hold_allocation(context, pointer);
    if (memory)
        *found = memory_describe(memory, -1);
    object_drop((struct object *)memory);
    return memory;
}

static bool tell_written(const struct span *span, const void *unused)
{
    (void)unused;
    device_tell(platform_device(), (struct memory_event){MEMORY_WRITTEN, (const void *)span->start,
                                                         .size = span->end - span->start});
    return false;
}

void svm_tell_all_written(struct context *context)
{
    lock_tables();
    spans_overlapping(context->allocations, span_at(NULL, SIZE_MAX), tell_written, NULL);
    unlock_tables();
}
