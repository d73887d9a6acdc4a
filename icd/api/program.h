/* What the entry points for programs, builds and kernels share. */
#pragma once

#include "icd/api/call.h"
#include "icd/runtime/building/extensions.h"
#include "icd/runtime/kernels/kernel.h"

typedef void program_notify_function(cl_program program, void *user_data);

/* An empty list passes. */
cl_int check_device_list(const struct context *context, struct device_list devices);

static inline cl_int refuse_no_executable(void)
{
    return refuse(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
}

/* Names the argument before the fault, as in "needs a value". If the kernel has no such argument,
 * refuses the index instead. */
cl_int refuse_argument(const struct kernel *kernel, cl_uint index, cl_int code, const char *fault);
