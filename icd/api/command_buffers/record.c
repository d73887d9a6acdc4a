/* The entry points that record barriers, copies and fills. Each has the call that would enqueue the
 * same command make it, and takes the command in place of the queue. */
#include "icd/api/command_buffers/command_buffer.h"
#include "icd/api/extension_functions.h"
#include "icd/runtime/commands/event.h"

#include <stdlib.h>

cl_int check_recording(const struct recording *recording)
{
    const struct command_buffer *buffer = command_buffer_from(recording->buffer);
    if (!buffer)
        return refuse_handle(recording->buffer, OBJECT_COMMAND_BUFFER);
    if (recording->queue)
        return refuse(CL_INVALID_COMMAND_QUEUE, "the buffer has one queue, so this must be NULL");
    if (!recording->wait_list != !recording->wait_count)
        return refuse(INVALID_SYNC_POINT_WAIT_LIST,
                      "the wait list is %sNULL and has %u sync points",
                      recording->wait_list ? "not " : "", recording->wait_count);
    return CL_SUCCESS;
}

static void drop_parts(const struct record *record)
{
    if (record->transfer)
        record->transfer->destroy(record->transfer);
    object_drop((struct object *)record->kernel);
    object_drop((struct object *)record->dispatch.kernel);
}

static void destroy_record(struct object *object)
{
    drop_parts((struct record *)object);
}

static cl_int check_place(struct command_buffer *buffer, const struct recording *recording)
{
    if (buffer->is_finalized)
        return refuse(CL_INVALID_OPERATION, "the command buffer has been finalized");
    for (cl_uint i = 0; i < recording->wait_count; i++)
        if (recording->wait_list[i] - 1 >= buffer->count)
            return refuse(INVALID_SYNC_POINT_WAIT_LIST,
                          "%u is no sync point of this command buffer", recording->wait_list[i]);
    if (buffer->count < buffer->capacity)
        return CL_SUCCESS;
    void *grown = reallocarray(buffer->records, 2 * (size_t)buffer->capacity + 1, sizeof(void *));
    if (!grown)
        return refuse_no_memory();
    buffer->records = grown;
    buffer->capacity = 2 * buffer->capacity + 1;
    return CL_SUCCESS;
}

/* Beside its wait list, a record follows a run of others, as it would in the buffer's queue. */
static cl_int append(struct command_buffer *buffer, const struct recording *recording,
                     const struct record *pattern)
{
    bool is_barrier = pattern->type == CL_COMMAND_BARRIER;
    bool is_in_order = !(buffer->queue->mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_uint last = is_in_order ? buffer->count : buffer->last_barrier, first = last - (last > 0);
    if (is_barrier && !recording->wait_count)
        last = buffer->count;
    size_t count = (size_t)recording->wait_count + (last - first);
    struct record *record = object_create(
        OBJECT_MUTABLE_COMMAND, sizeof(*record) + count * sizeof(cl_uint), NULL, destroy_record);
    if (!record)
        return refuse_no_memory();
    record->object.references = 0;
    memcpy(&record->type, &pattern->type, sizeof(*record) - offsetof(struct record, type));
    record->buffer = buffer;
    for (cl_uint i = 0; i < recording->wait_count; i++)
        record->waits[record->wait_count++] = recording->wait_list[i] - 1;
    while (first < last)
        record->waits[record->wait_count++] = first++;
    buffer->records[buffer->count++] = record;
    buffer->last_barrier = is_barrier ? buffer->count : buffer->last_barrier;
    if (recording->sync_point)
        *recording->sync_point = buffer->count;
    if (recording->handle)
        *recording->handle = record;
    return CL_SUCCESS;
}

cl_int record_command(const struct recording *recording, const struct record *pattern)
{
    struct command_buffer *buffer = recording->buffer;
    pthread_mutex_lock(&buffer->lock);
    cl_int error = check_place(buffer, recording) ?: append(buffer, recording, pattern);
    pthread_mutex_unlock(&buffer->lock);
    if (error)
        drop_parts(pattern);
    return error;
}

static cl_int take_command(struct recorder *recorder, cl_command_type type, struct command *command)
{
    return record_command((struct recording *)recorder,
                          &(struct record){.type = type, .transfer = command});
}

/* The next entry point that this thread calls will record its command. */
static cl_int begin_recording(struct recording *recording)
{
    cl_int error = check_recording(recording);
    if (error)
        return error;
    if ((recording->properties && *recording->properties) || recording->handle)
        return refuse(CL_INVALID_VALUE, "only a launch has properties or a mutable handle");
    call_divert(&recording->recorder);
    return CL_SUCCESS;
}

#define LIST_OF(...) __VA_ARGS__

/* `call` may name `queue`, which is the buffer's. */
#define RECORDER(name, parameters, call)                                                           \
    static cl_int record_##name(void *buffer, cl_command_queue queue,                              \
                                const cl_properties *properties, LIST_OF parameters cl_uint count, \
                                const cl_uint *wait_list, cl_uint *sync_point, void **handle)      \
    {                                                                                              \
        API_CALL_NAMED("clCommand" #name "KHR");                                                   \
        struct recording recording = {{take_command}, buffer,    queue,      properties,           \
                                      count,          wait_list, sync_point, handle};              \
        cl_int error = begin_recording(&recording);                                                \
        queue = error ? NULL : (cl_command_queue)((struct command_buffer *)buffer)->queue;         \
        return error ?: (call);                                                                    \
    }

#define NO_EVENTS 0, NULL, NULL

/* clang-format off */
RECORDER(BarrierWithWaitList, (), clEnqueueBarrierWithWaitList(queue, NO_EVENTS))
RECORDER(CopyBuffer, (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,),
         clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, NO_EVENTS))
RECORDER(CopyBufferRect,
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice,),
         clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                 from_slice, to_row, to_slice, NO_EVENTS))
RECORDER(CopyBufferToImage,
         (cl_mem from, cl_mem to, size_t offset, const size_t *origin, const size_t *region,),
         clEnqueueCopyBufferToImage(queue, from, to, offset, origin, region, NO_EVENTS))
RECORDER(CopyImage,
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region,),
         clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, NO_EVENTS))
RECORDER(CopyImageToBuffer,
         (cl_mem from, cl_mem to, const size_t *origin, const size_t *region, size_t offset,),
         clEnqueueCopyImageToBuffer(queue, from, to, origin, region, offset, NO_EVENTS))
RECORDER(FillBuffer,
         (cl_mem to, const void *pattern, size_t pattern_size, size_t offset, size_t size,),
         clEnqueueFillBuffer(queue, to, pattern, pattern_size, offset, size, NO_EVENTS))
RECORDER(FillImage, (cl_mem to, const void *colour, const size_t *origin, const size_t *region,),
         clEnqueueFillImage(queue, to, colour, origin, region, NO_EVENTS))
/* As a blocking copy, it takes no loan of the host's memory, which may change until it runs. */
RECORDER(SVMMemcpy, (void *to, const void *from, size_t size,),
         clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, NO_EVENTS))
RECORDER(SVMMemFill, (void *to, const void *pattern, size_t pattern_size, size_t size,),
         clEnqueueSVMMemFill(queue, to, pattern, pattern_size, size, NO_EVENTS))

#define ROW(name) {"clCommand" #name "KHR", record_##name}

const struct named_function recording_functions[] = {
    ROW(BarrierWithWaitList), ROW(CopyBuffer), ROW(CopyBufferRect), ROW(CopyBufferToImage),
    ROW(CopyImage), ROW(CopyImageToBuffer), ROW(FillBuffer), ROW(FillImage), ROW(SVMMemcpy),
    ROW(SVMMemFill), {0},
};
/* clang-format on */
