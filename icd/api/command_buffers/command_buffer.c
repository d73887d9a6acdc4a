/* The entry points that create, finalize, enqueue and describe a command buffer. */
#include "icd/api/command_buffers/command_buffer.h"

#include "icd/api/extension_functions.h"
#include "icd/api/info.h"
#include "icd/runtime/commands/event.h"

#include <stdlib.h>

cl_int read_record_properties(const cl_properties *list, const cl_properties names[2],
                              struct record_properties *properties)
{
    size_t i = 0;
    for (; list && list[i]; i += 2) {
        if ((list[i] != names[0] && list[i] != names[1]) || i == 4 || (i && list[i] == *list))
            return refuse(CL_INVALID_VALUE, "property 0x%lx is unknown or repeated", list[i]);
        *(list[i] == names[0] ? &properties->flags : &properties->asserts) = list[i + 1];
    }
    if (properties->asserts & ~ASSERTS_NO_MORE_GROUPS)
        return refuse(CL_INVALID_VALUE, "the assertions 0x%lx have an unknown bit",
                      properties->asserts);
    if (list)
        memcpy(properties->list, list, (properties->count = i + 1) * sizeof(*list));
    return CL_SUCCESS;
}

static void destroy_buffer(struct object *object)
{
    struct command_buffer *buffer = (struct command_buffer *)object;
    for (cl_uint i = 0; i < buffer->count; i++)
        object_drop(&buffer->records[i]->object);
    free(buffer->records);
    object_drop(&buffer->queue->object);
}

static void *create_buffer(cl_uint count, const cl_command_queue *queues, const cl_properties *list,
                           cl_int *error_out)
{
    API_CALL_NAMED("clCreateCommandBufferKHR");
    static const cl_properties names[] = {COMMAND_BUFFER_FLAGS,
                                          COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS};
    if (count != 1 || !queues)
        return not_created(refuse(CL_INVALID_VALUE, "a command buffer has one queue"), error_out);
    struct submission submission;
    struct record_properties properties = {0};
    cl_int error = begin_submission(&submission, *queues, 0, NULL, NULL);
    if (error || (error = read_record_properties(list, names, &properties)))
        return not_created(error, error_out);
    if (properties.flags & ~(BUFFER_FOR_SIMULTANEOUS_USE | BUFFER_IS_MUTABLE))
        return not_created(
            refuse(CL_INVALID_VALUE, "the flags 0x%lx have an unknown bit", properties.flags),
            error_out);
    struct command_buffer *buffer =
        object_create(OBJECT_COMMAND_BUFFER, sizeof(*buffer), submission.context, destroy_buffer);
    if (buffer) {
        object_hold(&submission.queue->object);
        buffer->queue = submission.queue;
        buffer->properties = properties;
        buffer->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    }
    return created_if_memory(buffer, error_out);
}

static cl_int retain_buffer(void *handle)
{
    API_CALL_NAMED("clRetainCommandBufferKHR");
    return retain_handle(handle, OBJECT_COMMAND_BUFFER);
}

static cl_int release_buffer(void *handle)
{
    API_CALL_NAMED("clReleaseCommandBufferKHR");
    return release_handle(handle, OBJECT_COMMAND_BUFFER);
}

static cl_int finalize_buffer(void *handle)
{
    API_CALL_NAMED("clFinalizeCommandBufferKHR");
    struct command_buffer *buffer = command_buffer_from(handle);
    if (!buffer)
        return refuse_handle(handle, OBJECT_COMMAND_BUFFER);
    pthread_mutex_lock(&buffer->lock);
    bool was_finalized = buffer->is_finalized;
    buffer->is_finalized = true;
    pthread_mutex_unlock(&buffer->lock);
    return was_finalized ? refuse(CL_INVALID_OPERATION, "it has been finalized before")
                         : CL_SUCCESS;
}

static cl_uint state_of(struct command_buffer *buffer)
{
    pthread_mutex_lock(&buffer->lock);
    cl_uint state = buffer->is_finalized ? BUFFER_IS_EXECUTABLE : BUFFER_RECORDS;
    for (cl_uint i = 0; state == BUFFER_IS_EXECUTABLE && i < buffer->count; i++)
        if (buffer->records[i]->kernel &&
            missing_argument(buffer->records[i]->dispatch.kernel) >= 0)
            state = BUFFER_IS_FINALIZED;
    pthread_mutex_unlock(&buffer->lock);
    return state;
}

/* One execution. All that can fail is done before any of it is enqueued. */
struct execution {
    cl_uint count;
    struct event **wait_list; /* with room for the longest */
    struct part {
        struct command *command;
        struct event *event;
    } parts[];
};

static cl_int prepare_part(const struct record *record, struct queue *queue, struct part *part)
{
    cl_int error = CL_SUCCESS;
    if (record->kernel)
        error = make_launch(record->dispatch.kernel, queue, dispatch_range(&record->dispatch),
                            &part->command);
    else if (record->transfer && !(part->command = record->transfer->duplicate(record->transfer)))
        error = refuse_no_memory();
    if (part->command && record->kernel)
        part->command->call = "clCommandNDRangeKernelKHR";
    if (!error && !(part->event = event_create_child(queue, record->type, record->wait_count)))
        error = refuse_no_memory();
    return error;
}

static cl_int run_whole(struct command *command)
{
    (void)command;
    return CL_COMPLETE;
}

static void destroy_whole(struct command *command)
{
    free(command);
}

static cl_int start(const struct submission *submission, const struct command_buffer *buffer,
                    struct execution *execution)
{
    struct command *whole = malloc(sizeof(*whole));
    if (!whole)
        return refuse_no_memory();
    *whole = (struct command){run_whole, destroy_whole, .has_parts = true};
    struct submission own = *submission;
    cl_event handle;
    own.event_out = &handle;
    cl_int error = submit(&own, COMMAND_COMMAND_BUFFER, whole);
    if (error)
        return error;
    struct event *event = (struct event *)handle;
    for (cl_uint i = 0; i < execution->count; i++) {
        const struct record *record = buffer->records[i];
        struct part *part = &execution->parts[i];
        for (size_t k = 0; k < record->wait_count; k++)
            execution->wait_list[k] = execution->parts[record->waits[k]].event;
        event_adopt(event, part->event, part->command, record->wait_count, execution->wait_list);
        part->command = NULL;
    }
    event_let_start(event);
    if (submission->event_out)
        *submission->event_out = handle;
    else
        object_release(&event->object);
    return CL_SUCCESS;
}

static cl_int execute(const struct submission *submission, const struct command_buffer *buffer)
{
    size_t longest = 0;
    for (cl_uint i = 0; i < buffer->count; i++)
        longest =
            buffer->records[i]->wait_count > longest ? buffer->records[i]->wait_count : longest;
    struct execution *execution = calloc(
        1, sizeof(*execution) + buffer->count * sizeof(struct part) + longest * sizeof(void *));
    if (!execution)
        return refuse_no_memory();
    execution->count = buffer->count;
    execution->wait_list = (struct event **)(execution->parts + buffer->count);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; !error && i < execution->count; i++)
        error = prepare_part(buffer->records[i], submission->queue, &execution->parts[i]);
    if (!error)
        error = start(submission, buffer, execution);
    for (struct part *part = execution->parts; part < execution->parts + execution->count; part++) {
        if (part->command)
            part->command->destroy(part->command);
        if (part->event)
            object_release(&part->event->object);
    }
    free(execution);
    return error;
}

static cl_int enqueue_buffer(cl_uint count, cl_command_queue *queues, void *handle,
                             cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL_NAMED("clEnqueueCommandBufferKHR");
    struct command_buffer *buffer = command_buffer_from(handle);
    if (!buffer)
        return refuse_handle(handle, OBJECT_COMMAND_BUFFER);
    if (!count != !queues || count > 1)
        return refuse(CL_INVALID_VALUE, "the list of queues is neither NULL nor of one queue");
    struct submission submission;
    cl_int error = begin_submission(&submission, queues ? *queues : (cl_command_queue)buffer->queue,
                                    wait_count, wait_list, event);
    if (error || (error = check_same_context(&submission, &buffer->object)))
        return error;
    if (submission.queue->device != buffer->queue->device)
        return refuse(CL_INVALID_DEVICE, "the queue is for another device than the buffer's");
    pthread_mutex_lock(&buffer->lock);
    error =
        state_of(buffer) == BUFFER_IS_EXECUTABLE
            ? execute(&submission, buffer)
            : refuse(CL_INVALID_OPERATION, "it is not finalized, or a kernel lacks an argument");
    pthread_mutex_unlock(&buffer->lock);
    return error;
}

static cl_int get_buffer_info(void *handle, cl_uint name, size_t capacity, void *value,
                              size_t *size_out)
{
    API_CALL_NAMED("clGetCommandBufferInfoKHR");
    struct command_buffer *buffer = command_buffer_from(handle);
    if (!buffer)
        return refuse_handle(handle, OBJECT_COMMAND_BUFFER);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case COMMAND_BUFFER_QUEUES:
        return ANSWER(query, void *, buffer->queue);
    case COMMAND_BUFFER_NUM_QUEUES:
        return ANSWER(query, cl_uint, 1);
    case COMMAND_BUFFER_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, buffer->object.references);
    case COMMAND_BUFFER_STATE:
        return ANSWER(query, cl_uint, state_of(buffer));
    case COMMAND_BUFFER_PROPERTIES_ARRAY:
        return answer_bytes(query, buffer->properties.list,
                            buffer->properties.count * sizeof(cl_properties));
    case COMMAND_BUFFER_CONTEXT:
        return ANSWER(query, void *, buffer->object.context);
    default:
        return refuse_query(name);
    }
}

const struct named_function command_buffer_functions[] = {
    {"clCreateCommandBufferKHR", create_buffer},
    {"clRetainCommandBufferKHR", retain_buffer},
    {"clReleaseCommandBufferKHR", release_buffer},
    {"clFinalizeCommandBufferKHR", finalize_buffer},
    {"clEnqueueCommandBufferKHR", enqueue_buffer},
    {"clGetCommandBufferInfoKHR", get_buffer_info},
    {0},
};
