/* Native kernels: commands that call a function of the host. */
#include "device/host/guard.h"
#include "icd/api/memory.h"
#include "icd/runtime/commands/command_races.h"

#include <stdlib.h>
#include <string.h>

struct native_kernel {
    struct command command;
    void (*function)(void *);
    void *arguments; /* our copy, or NULL */
    size_t count;
    struct memory *buffers[]; /* held */
};

/* It may read or write any of its buffers' bytes, and nothing tells us which. */
static cl_int run_native(struct command *command)
{
    const struct native_kernel *native = (struct native_kernel *)command;
    device_begin_transfer(platform_device());
    native->function(native->arguments);
    guard_forget_mask();
    for (size_t i = 0; i < native->count; i++) {
        const struct memory *buffer = native->buffers[i];
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_WRITTEN, buffer->data, .size = buffer->size});
        follow_touch(
            command,
            &(struct touch){buffer->data, .size = buffer->size,
                            TOUCH_GUESSED | (buffer->flags & CL_MEM_READ_ONLY ? 0 : TOUCH_WRITES)});
    }
    device_end_transfer(platform_device());
    return CL_COMPLETE;
}

static bool get_use(const struct command *command, size_t index, struct use *use)
{
    (void)command;
    *use = USE_OF_ANY_MEMORY;
    return index == 0;
}

static void destroy_native(struct command *command)
{
    struct native_kernel *native = (struct native_kernel *)command;
    for (size_t i = 0; i < native->count; i++)
        object_drop(&native->buffers[i]->object);
    free(native->arguments);
    free(native);
}

static cl_int place_buffer(const struct submission *submission, struct native_kernel *native,
                           cl_mem handle, size_t offset, size_t size)
{
    struct memory *buffer = NULL;
    if (offset > size || size - offset < sizeof(void *))
        return refuse(CL_INVALID_VALUE, "an entry of args_mem_loc does not point into args");
    cl_int error = handle ? find_memory(submission, handle, BUFFER, &buffer) : CL_SUCCESS;
    if (error)
        return error;
    memcpy((char *)native->arguments + offset, &(void *){buffer ? buffer->data : NULL},
           sizeof(void *));
    object_hold((struct object *)buffer);
    if (buffer)
        native->buffers[native->count++] = buffer;
    return CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *), void *arguments,
                             size_t size, cl_uint count, const cl_mem *buffers, const void **places,
                             cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    if (!function)
        return refuse(CL_INVALID_VALUE, "user_func is NULL");
    if (!arguments != !size || (count && !arguments))
        return refuse(CL_INVALID_VALUE, "args does not agree with cb_args or num_mem_objects");
    if (!count != !buffers || !count != !places)
        return refuse(CL_INVALID_VALUE, "num_mem_objects does not agree with the two lists");
    struct native_kernel *native = malloc(sizeof(*native) + count * sizeof(struct memory *));
    if (!native)
        return refuse_no_memory();
    *native = (struct native_kernel){{run_native, destroy_native, .get_use = get_use},
                                     function,
                                     .arguments = size ? malloc(size) : NULL};
    if (native->arguments)
        memcpy(native->arguments, arguments, size);
    else if (size)
        error = refuse_no_memory();
    for (cl_uint i = 0; !error && i < count; i++)
        error = place_buffer(&submission, native, buffers[i],
                             (uintptr_t)places[i] - (uintptr_t)arguments, size);
    if (!error)
        return submit(&submission, CL_COMMAND_NATIVE_KERNEL, &native->command);
    destroy_native(&native->command);
    return error;
}
