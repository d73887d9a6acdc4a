/* Contexts: the owners of all other objects. */
#pragma once

#include "icd/runtime/base/platform.h"

/* The commands that have used a shared allocation, and all that those knew; see command_races.h. */
struct users {
    struct knowledge *known;
    uint64_t last; /* that the host has to wait for before a free; or 0 */
};

typedef void context_notify_function(const char *message, const void *details, size_t details_size,
                                     void *user_data);

/* Each of the two properties once, and the closing zero. */
enum { CONTEXT_PROPERTY_LIMIT = 5 };

struct context {
    struct object object;
    cl_context_properties properties[CONTEXT_PROPERTY_LIMIT];
    size_t property_count;
    context_notify_function *notify;
    void *notify_data;
    atomic_uint large_allocations; /* memory objects and SVM that pass VARIANT_LARGE */
    atomic_uint streams; /* of commands: one for each queue, and two if it is out of order */
    atomic_uint waiters; /* threads that wait for one of its events */

    /* Under the tables' lock. */
    struct span *allocations; /* that kernels may reach by address; see svm.c */
    LIST_HEAD(, queue) device_queues;

    /* Under the schedule's lock: the pending commands that use shared allocations. */
    TAILQ_HEAD(event_list, event) sharers;
    uint64_t sharer_count;
    struct users indirect_users; /* that may have reached any allocation */

    cl_uint device_count;
    struct context_device {
        struct partition *partition; /* held */
        struct queue *default_queue; /* on the device; under the tables' lock, and not held */
    } devices[];
};

/* The place of the device among the context's, or else of its nearest ancestor; or -1. */
static inline int context_place_of(const struct context *context, const struct partition *device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < context->device_count; i++)
            if (context->devices[i].partition == device)
                return (int)i;
    return -1;
}

/* Whether a kernel in this context could reach an object that needs `variant.large`. */
static inline bool context_has_large_memory(const struct context *context)
{
    return context->large_allocations != 0;
}
