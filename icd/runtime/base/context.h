/* Contexts: the owners of all other objects. Each has the one device. */
#pragma once

#include "icd/runtime/base/object.h"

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
    atomic_uint streams;   /* of commands: one for each queue, and two if it is out of order */
    atomic_uint waiters;   /* threads that wait for one of its events */
    void *svm_allocations; /* a search tree, which svm.c owns */
};

/* Whether a kernel in this context could reach an object that needs `variant.large`. */
static inline bool context_has_large_memory(const struct context *context)
{
    return context->large_allocations != 0;
}
