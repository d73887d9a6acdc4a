/* Entry points that launch kernels, and the checks of a launch's range and arguments. */
#include "icd/api/launch.h"

#include "icd/api/program.h"
#include "icd/runtime/commands/event.h"
#include "icd/runtime/kernels/launch.h"
#include "icd/runtime/kernels/local_size.h"

cl_int check_kernel(const struct submission *submission, cl_kernel handle)
{
    const struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    cl_int error = check_same_context(submission, &kernel->object);
    if (!error && !kernel_built_for(kernel, submission->queue->device))
        return refuse(CL_INVALID_PROGRAM_EXECUTABLE,
                      "the program has not been built for the queue's device");
    return error;
}

int missing_argument(const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++)
        if (!kernel->arguments[i].is_set)
            return (int)i;
    return -1;
}

static cl_int check_arguments(const struct kernel *kernel)
{
    int index = missing_argument(kernel);
    return index < 0 ? CL_SUCCESS
                     : refuse_argument(kernel, index, CL_INVALID_KERNEL_ARGS, "has not been set");
}

static bool is_empty(const struct range *range)
{
    return !range->global_size[0] || !range->global_size[1] || !range->global_size[2];
}

static cl_int read_global_size(struct given_range given, struct range *range)
{
    if (given.dimensions < 1 || given.dimensions > 3)
        return refuse(CL_INVALID_WORK_DIMENSION, "work_dim is %u, not 1 to 3", given.dimensions);
    *range = (struct range){given.dimensions, .global_size = {1, 1, 1}, .enqueued_size = {1, 1, 1}};
    uint64_t items = 1;
    bool overflows = false;
    for (unsigned i = 0; i < given.dimensions; i++) {
        range->global_size[i] = given.global ? given.global[i] : 0;
        range->global_offset[i] = given.offset ? given.offset[i] : 0;
        if (range->global_offset[i] > SIZE_MAX - range->global_size[i])
            return refuse(CL_INVALID_GLOBAL_OFFSET,
                          "the offset and size of dimension %u add up to more than a size_t", i);
        overflows |= __builtin_mul_overflow(items, range->global_size[i], &items);
    }
    if (overflows && !is_empty(range))
        return refuse(CL_INVALID_GLOBAL_WORK_SIZE, "the range has more than 2^64 work-items");
    return CL_SUCCESS;
}

static cl_int check_local_size(const struct ir_signature *signature, const struct range *range)
{
    const uint64_t *local = range->enqueued_size;
    const uint32_t *required = signature->required_size;
    uint32_t limit = platform_device()->limits.group_size;
    for (unsigned i = 0; i < 3; i++) {
        if (required[0] && local[i] != required[i])
            return refuse(CL_INVALID_WORK_GROUP_SIZE,
                          "kernel %s requires a local size of %u x %u x %u, not %lu x %lu x %lu",
                          signature->name, required[0], required[1], required[2], local[0],
                          local[1], local[2]);
        if (local[i] > limit)
            return refuse(CL_INVALID_WORK_ITEM_SIZE,
                          "the local size of dimension %u is %lu, and the limit is %u", i, local[i],
                          limit);
    }
    uint64_t items = local[0] * local[1] * local[2];
    if (!items || items > limit)
        return refuse(CL_INVALID_WORK_GROUP_SIZE,
                      "a work-group has 1 to %u work-items, not %lu x %lu x %lu", limit, local[0],
                      local[1], local[2]);
    for (unsigned i = 0; signature->needs_uniform_groups && i < range->dimensions; i++)
        if (range->global_size[i] % local[i])
            return refuse(CL_INVALID_WORK_GROUP_SIZE,
                          "the local size %lu of dimension %u does not divide the global size %lu, "
                          "as it must before -cl-std=CL2.0 or with -cl-uniform-work-group-size",
                          local[i], i, range->global_size[i]);
    return CL_SUCCESS;
}

/* With `is_hidden`, the application is not told the size. A kernel that cannot tell either may
 * then have a remainder, even if it was built for uniform work-groups. */
static cl_int settle_local_size(const struct ir_signature *signature, const size_t *given,
                                bool is_hidden, struct range *range)
{
    if (!given && !signature->required_size[0]) {
        choose_local_size(
            signature, &platform_device()->limits,
            !signature->needs_uniform_groups || (is_hidden && !signature->sees_groups), range);
        return CL_SUCCESS;
    }
    for (unsigned i = 0; i < range->dimensions; i++)
        range->enqueued_size[i] = given ? given[i] : signature->required_size[i];
    cl_int error = check_local_size(signature, range);
    if (!error && is_hidden)
        improve_local_size(signature, &platform_device()->limits, range);
    return error;
}

cl_int read_range(const struct kernel *kernel, const struct queue *queue, struct given_range given,
                  struct range *range)
{
    cl_int error = read_global_size(given, range);
    if (error || is_empty(range))
        return error;
    return settle_local_size(kernel_built_for(kernel, queue->device)->signature, given.local, true,
                             range);
}

cl_int make_launch(const struct kernel *kernel, const struct queue *queue, struct given_range given,
                   struct command **command)
{
    struct range range;
    cl_int error = check_arguments(kernel);
    if (error || (error = read_range(kernel, queue, given, &range)) || is_empty(&range))
        return error;
    struct launch_failure failure;
    struct command *launch = launch_create(kernel, kernel_built_for(kernel, queue->device),
                                           queue->device, range, &failure);
    if (launch && command)
        launch_take_number(*command = launch);
    else if (launch)
        launch->destroy(launch);
    else if (failure.code == CL_INVALID_KERNEL_ARGS)
        return refuse_argument(kernel, failure.argument, failure.code, "has been released");
    else if (failure.code == CL_OUT_OF_HOST_MEMORY)
        return refuse_no_memory();
    else
        return refuse(failure.code, "kernel %s: %s", kernel->signature->name, failure.reason);
    return CL_SUCCESS;
}

static cl_int enqueue_launch(const struct submission *submission, cl_command_type type,
                             cl_kernel handle, struct given_range given)
{
    struct command *command = NULL;
    cl_int error = check_kernel(submission, handle);
    if (!error)
        error = make_launch(kernel_from(handle), submission->queue, given, &command);
    return error ? error : submit(submission, type, command);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event_out);
    return error ? error
                 : enqueue_launch(&submission, CL_COMMAND_NDRANGE_KERNEL, kernel,
                                  (struct given_range){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *wait_list, cl_event *event_out)
{
    API_CALL;
    static const size_t ones[] = {1, 1, 1};
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event_out);
    return error ? error
                 : enqueue_launch(&submission, CL_COMMAND_TASK, kernel,
                                  (struct given_range){1, NULL, ones, ones});
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel handle,
                                            cl_uint dimensions, const size_t *offset,
                                            const size_t *global, size_t *local_out)
{
    API_CALL;
    struct submission submission;
    struct range range = {0};
    cl_int error = begin_submission(&submission, queue, 0, NULL, NULL);
    if (error || (error = check_kernel(&submission, handle)) ||
        (error = read_global_size((struct given_range){dimensions, offset, global, NULL}, &range)))
        return error;
    if (is_empty(&range))
        return refuse(CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    if (!local_out)
        return refuse(CL_INVALID_VALUE, "suggested_local_work_size is NULL");
    const struct kernel *kernel = kernel_from(handle);
    if ((error = check_arguments(kernel)) ||
        (error = settle_local_size(kernel_built_for(kernel, submission.queue->device)->signature,
                                   NULL, false, &range)))
        return error;
    memcpy(local_out, range.enqueued_size, dimensions * sizeof(size_t));
    return CL_SUCCESS;
}
