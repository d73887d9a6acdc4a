/* Shared virtual memory: a context's allocations, found by any address inside them. */
#pragma once

#include "device/device.h"
#include "icd/runtime/base/context.h"
#include "icd/runtime/commands/command.h"

struct queue;

/* Returns NULL when memory runs out. */
void *svm_allocate(struct context *context, cl_svm_mem_flags flags, size_t size, size_t alignment);

/* Fails if no allocation starts at `pointer`. */
bool svm_free(struct context *context, void *pointer);
void svm_free_all(struct context *context);

/* A command that frees allocations, or hands them to `function` if there is one. */
typedef void svm_free_function(cl_command_queue queue, cl_uint count, void **pointers,
                               void *user_data);
struct command *svm_free_command(struct queue *queue, cl_uint count, void *const *pointers,
                                 svm_free_function *function, void *user_data);

/* Describes the allocation that holds `pointer`, with -1 for its parameter, if there is one. */
bool svm_find(struct context *context, const void *pointer, struct memory_object *found);
