/* Shared virtual memory. Host and device have one address space, so all that is left to do is to
 * know where the allocations are. */
#include "icd/runtime/memory/svm.h"

#include "icd/runtime/base/platform.h"
#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/commands/event.h"
#include "icd/runtime/memory/memory.h"

#include <search.h>
#include <stdlib.h>

struct allocation {
    struct memory_object range; /* first, for compare_ranges */
    struct storage storage;
};

/* Ranges that overlap are equal, so that one byte finds its allocation. */
static int compare_ranges(const void *left, const void *right)
{
    const struct memory_object *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->base, b_start = (uintptr_t)b->base;
    if (a_start < b_start)
        return b_start - a_start < a->size ? 0 : -1;
    return a_start - b_start < b->size ? 0 : 1;
}

static struct allocation *allocation_at(struct context *context, const void *pointer)
{
    struct memory_object byte = {.base = (void *)pointer, .size = 1};
    struct allocation **node = tfind(&byte, &context->svm_allocations, compare_ranges);
    return node ? *node : NULL;
}

static void free_allocation(void *allocation)
{
    storage_free(&((struct allocation *)allocation)->storage);
    free(allocation);
}

void *svm_allocate(struct context *context, cl_svm_mem_flags flags, size_t size, size_t alignment)
{
    struct allocation *allocation = malloc(sizeof(*allocation));
    if (!allocation)
        return NULL;
    void *data = NULL;
    size_t padding = alignment > MEMORY_ALIGNMENT ? alignment : 0;
    if (storage_allocate(&allocation->storage, context, size + padding)) {
        allocation->range = (struct memory_object){
            .base = (void *)round_up((uintptr_t)allocation->storage.data, padding ? padding : 1),
            .size = size,
            .parameter = -1,
            .flags = memory_access_flags(flags) |
                     (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? MEMORY_HOST_SEES : 0) |
                     (flags & CL_MEM_SVM_ATOMICS ? MEMORY_HOST_SYNCS : 0),
        };
        lock_tables();
        if (tsearch(allocation, &context->svm_allocations, compare_ranges))
            data = allocation->range.base;
        unlock_tables();
    }
    if (!data)
        free_allocation(allocation);
    return data;
}

bool svm_free(struct context *context, void *pointer)
{
    lock_tables();
    struct allocation *allocation = allocation_at(context, pointer);
    bool found = allocation && allocation->range.base == pointer;
    if (found)
        tdelete(allocation, &context->svm_allocations, compare_ranges);
    unlock_tables();
    if (found)
        free_allocation(allocation);
    return found;
}

void svm_free_all(struct context *context)
{
    tdestroy(context->svm_allocations, free_allocation);
    context->svm_allocations = NULL;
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

bool svm_find(struct context *context, const void *pointer, struct memory_object *found)
{
    lock_tables();
    const struct allocation *allocation = allocation_at(context, pointer);
    if (allocation)
        *found = allocation->range;
    unlock_tables();
    return allocation != NULL;
}
