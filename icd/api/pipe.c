/* The entry points for pipes. Kernels do the rest, in kernels/builtins/pipes.cl. */
#include "icd/api/info.h"
#include "icd/api/memory.h"
#include "kernels/builtins/pipe_view.h"

#include <string.h>

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packet_size, cl_uint capacity,
                    const cl_pipe_properties *properties, cl_int *error_out)
{
    API_CALL;
    const cl_mem_flags usual = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    struct context *context = context_from(handle);
    size_t header = PIPE_PACKETS_OFFSET(capacity), size = header + (size_t)packet_size * capacity;
    cl_int error = CL_SUCCESS;
    if (!context)
        error = refuse_handle(handle, OBJECT_CONTEXT);
    else if (flags & ~usual || properties)
        error = refuse(CL_INVALID_VALUE, "a pipe has no properties, and no flags but "
                                         "CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    else if (!packet_size || packet_size > PIPE_PACKET_LIMIT || !capacity)
        error = refuse(CL_INVALID_PIPE_SIZE, "a pipe holds a packet or more, of 1 to %d bytes",
                       PIPE_PACKET_LIMIT);
    else if (size > platform_allocation_limit())
        error =
            refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe needs %zu bytes; the limit is %lu",
                   size, platform_allocation_limit());
    if (error)
        return not_created(error, error_out);
    struct memory *pipe = memory_create(context, CL_MEM_OBJECT_PIPE, flags ?: usual, size, NULL);
    if (pipe) {
        memset(pipe->data, 0, header);
        *(struct pipe_view *)pipe->data =
            (struct pipe_view){.packet_size = packet_size, .capacity = capacity};
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_ALLOCATED, pipe->data, .size = size});
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_WRITTEN, pipe->data, .size = header});
    }
    return created_if_memory(pipe, error_out);
}

cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info name, size_t capacity, void *value,
                     size_t *size_out)
{
    API_CALL;
    const struct memory *pipe = memory_from(handle);
    if (!pipe)
        return refuse_handle(handle, OBJECT_MEMORY);
    if (pipe->type != CL_MEM_OBJECT_PIPE)
        return refuse(CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
    const struct pipe_view *view = (const struct pipe_view *)pipe->data;
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_PIPE_PACKET_SIZE:
        return ANSWER(query, cl_uint, view->packet_size);
    case CL_PIPE_MAX_PACKETS:
        return ANSWER(query, cl_uint, view->capacity);
    case CL_PIPE_PROPERTIES:
        return answer_size(query, 0);
    default:
        return refuse_query(name);
    }
}
