/* Shared virtual memory: the objects of a context that are found by an address inside them. These
 * are its allocations of SVM and of unified memory, and the buffers that have a device address. */
#pragma once

#include "icd/runtime/commands/command.h"
#include "icd/runtime/memory/memory.h"

struct queue;

struct allocation_order {
    enum sharing sharing;
    cl_svm_mem_flags flags;
    size_t size, alignment;
    struct partition *device; /* may be NULL */
    cl_bitfield hints;
    const char *call;
};

/* Returns NULL when memory runs out. */
void *svm_allocate(struct context *context, struct allocation_order order);

/* Fails if no allocation starts at `pointer`. Its bytes last while a command holds them. */
bool svm_free(struct context *context, void *pointer);
void svm_free_all(struct context *context);

void svm_list_buffer(struct memory *buffer);
void svm_unlist_buffer(struct memory *buffer);

/* A command that frees allocations, or hands them to `function` if there is one. */
typedef void svm_free_function(cl_command_queue queue, cl_uint count, void **pointers,
                               void *user_data);
struct command *svm_free_command(struct queue *queue, cl_uint count, void *const *pointers,
                                 svm_free_function *function, void *user_data);

/* The object that `pointer` lies in, held, or NULL. The second passes buffers over. */
struct memory *svm_hold(struct context *context, const void *pointer);
struct memory *svm_hold_allocation(struct context *context, const void *pointer);

/* Describes the allocation that holds `pointer`, with -1 for its parameter, if there is one. */
bool svm_find(struct context *context, const void *pointer, struct memory_object *found);

/* For the checkers, before something that they do not watch may write to any allocation. */
void svm_tell_all_written(struct context *context);
