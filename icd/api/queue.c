/* The entry points for command queues. */
#include "icd/api/enqueue.h"
#include "icd/api/info.h"
#include "icd/runtime/commands/device_queues.h"

#include <string.h>

static cl_int check_mode(cl_command_queue_properties mode)
{
    cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    if (mode & ~(QUEUE_MODES | on_device))
        return refuse(CL_INVALID_VALUE, "the properties 0x%lx have an unknown bit", mode);
    if (mode & on_device &&
        !(mode & CL_QUEUE_ON_DEVICE && mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return refuse(CL_INVALID_VALUE, "a device queue must be on the device and out of order");
    return CL_SUCCESS;
}

/* `count` includes the closing zero. */
static cl_int read_properties(const cl_queue_properties *properties,
                              cl_command_queue_properties *mode, uint32_t *size, size_t *count)
{
    bool has_mode = false, has_size = false;
    size_t i = 0;
    for (; properties[i]; i += 2) {
        if (properties[i] == CL_QUEUE_PROPERTIES && !has_mode) {
            has_mode = true;
            *mode = properties[i + 1];
        } else if (properties[i] == CL_QUEUE_SIZE && !has_size) {
            has_size = true;
            *size = properties[i + 1];
            if (!*size || properties[i + 1] > DEVICE_QUEUE_BYTES_LIMIT)
                return refuse(CL_INVALID_VALUE, "CL_QUEUE_SIZE is not between 1 and %d",
                              DEVICE_QUEUE_BYTES_LIMIT);
        } else {
            return refuse(CL_INVALID_VALUE, "property 0x%lx is unknown or repeated", properties[i]);
        }
    }
    if (has_size && !(*mode & CL_QUEUE_ON_DEVICE))
        return refuse(CL_INVALID_VALUE, "only a device-side queue has a CL_QUEUE_SIZE");
    *count = i + 1;
    return CL_SUCCESS;
}

static cl_command_queue create_queue(cl_context handle, cl_device_id device,
                                     cl_command_queue_properties mode,
                                     const cl_queue_properties *properties, cl_int *error_out)
{
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    size_t count = 0;
    uint32_t size = DEVICE_QUEUE_USUAL_BYTES;
    cl_int error = check_device(context, device);
    if (error || (properties && (error = read_properties(properties, &mode, &size, &count))) ||
        (error = check_mode(mode)))
        return not_created(error, error_out);
    struct queue *queue = queue_create(context, partition_from(device), mode);
    if (queue && properties) {
        memcpy(queue->properties, properties, count * sizeof(*properties));
        queue->property_count = count;
    }
    struct queue *kept = queue && mode & CL_QUEUE_ON_DEVICE ? device_queue_add(queue, size) : queue;
    if (kept != queue)
        object_release(&queue->object);
    return created_if_memory(kept, error_out);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties mode, cl_int *error_out)
{
    API_CALL;
    return create_queue(context, device, mode, NULL, error_out);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *error_out)
{
    API_CALL;
    return create_queue(context, device, 0, properties, error_out);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context handle, cl_device_id device,
                                      cl_command_queue queue_handle)
{
    API_CALL;
    const struct context *context = context_from(handle);
    if (!context)
        return refuse_handle(handle, OBJECT_CONTEXT);
    cl_int error = check_device(context, device);
    if (error)
        return error;
    struct queue *queue = queue_from(queue_handle);
    if (!queue)
        return refuse_handle(queue_handle, OBJECT_QUEUE);
    if (!queue->size || queue->object.context != context || (cl_device_id)queue->device != device)
        return refuse(CL_INVALID_COMMAND_QUEUE, "the queue is not on that device in that context");
    set_default_device_queue(queue);
    return CL_SUCCESS;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    API_CALL;
    return retain_handle(queue, OBJECT_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    API_CALL;
    return release_handle(queue, OBJECT_QUEUE);
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties mode,
                                 cl_bool enable, cl_command_queue_properties *old_mode)
{
    API_CALL;
    struct queue *queue = queue_from(handle);
    if (!queue)
        return refuse_handle(handle, OBJECT_QUEUE);
    if (mode & ~QUEUE_MODES || queue->size)
        return refuse(CL_INVALID_VALUE,
                      "only the order and the profiling of a host's queue can change");
    if (mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        queue_finish(queue);
    if (old_mode)
        *old_mode = queue->mode;
    queue_set_mode(queue, enable ? queue->mode | mode : queue->mode & ~mode);
    return CL_SUCCESS;
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                             void *value, size_t *size_out)
{
    API_CALL;
    const struct queue *queue = queue_from(handle);
    if (!queue)
        return refuse_handle(handle, OBJECT_QUEUE);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return ANSWER(query, void *, queue->object.context);
    case CL_QUEUE_DEVICE:
        return ANSWER(query, void *, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(query, cl_command_queue_properties, queue->mode);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return answer_bytes(query, queue->properties,
                            queue->property_count * sizeof(*queue->properties));
    case CL_QUEUE_DEVICE_DEFAULT:
        return ANSWER(query, void *, default_device_queue(queue->object.context, queue->device));
    case CL_QUEUE_SIZE:
        if (queue->size)
            return ANSWER(query, cl_uint, queue->size);
        return refuse(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
    default:
        return refuse_query(name);
    }
}

/* Commands start without a flush. */
cl_int clFlush(cl_command_queue queue)
{
    API_CALL;
    return begin_submission(&(struct submission){0}, queue, 0, NULL, NULL);
}

cl_int clFinish(cl_command_queue queue)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, 0, NULL, NULL);
    if (!error)
        queue_finish(submission.queue);
    return error;
}
