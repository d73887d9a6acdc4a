/* The checks of a launch's range and arguments, for queues and for command buffers. */
#pragma once

#include "icd/api/enqueue.h"
#include "icd/runtime/kernels/kernel.h"

/* A range as the application gives it. Any of the arrays may be NULL. */
struct given_range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

/* Refuses a kernel that is not from the queue's context, or not built for its device. */
cl_int check_kernel(const struct submission *submission, cl_kernel handle);

/* Its local size is settled too, unless it is empty. */
cl_int read_range(const struct kernel *kernel, const struct queue *queue, struct given_range given,
                  struct range *range);

/* The index of an argument that has not been set, or -1. */
int missing_argument(const struct kernel *kernel);

/* An empty range needs no command. With `command` NULL, it only tries. */
cl_int make_launch(const struct kernel *kernel, const struct queue *queue, struct given_range given,
                   struct command **command);
