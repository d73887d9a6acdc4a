/* The command that runs a kernel, with a copy of the arguments that it had at the time. */
#pragma once

#include "icd/runtime/commands/command.h"
#include "icd/runtime/kernels/kernel.h"

struct launch_command {
    struct command command;
    struct context *context;
    struct partition *device;    /* which its queue holds */
    struct built_kernel *kernel; /* its build is held */
    struct launch_request request;
    struct memory_object *objects;
    struct memory **memories; /* held; by object */
    void *found;              /* held: a search tree of those that it has reached unnamed */
    bool is_indirect;         /* it may reach allocations that it does not name */
    bool shares_with_host;    /* it is known to have pointers to memory that is in no object */

    /* See children.h. It is the owner's if the host enqueued the launch. */
    _Atomic(struct family *) family;
    bool is_child;
};

struct launch_failure {
    cl_int code;
    unsigned argument; /* with CL_INVALID_KERNEL_ARGS: the one that has been released */
    char reason[sizeof(struct variant_failure)]; /* with any other code but that for no memory */
};

/* All arguments are set, and the range has its local size. NULL if the kernel cannot run; the first
 * time that it is for want of resources, that is reported too. */
struct command *launch_create(const struct kernel *kernel, struct built_kernel *built,
                              struct partition *device, struct range range,
                              struct launch_failure *failure);

/* For reports, once it is sure to be enqueued. */
void launch_take_number(struct command *command);

static inline struct launch_command *launch_of(const struct launch_request *request)
{
    return request->owner;
}
