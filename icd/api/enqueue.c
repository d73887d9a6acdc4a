/* What all clEnqueue* calls share, and the commands that only order others. */
#include "icd/api/enqueue.h"

#include "icd/runtime/commands/event.h"

cl_int check_same_context(const struct submission *submission, const struct object *object)
{
    if (object->context != submission->context)
        return refuse(CL_INVALID_CONTEXT, "the %s is from another context than the queue",
                      object_kind_name(object->kind));
    return CL_SUCCESS;
}

cl_int begin_submission(struct submission *submission, cl_command_queue handle, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event_out)
{
    struct queue *queue = queue_from(handle);
    *submission = (struct submission){
        .queue = queue, .wait_count = wait_count, .wait_list = wait_list, .event_out = event_out};
    if (!queue)
        return refuse_handle(handle, OBJECT_QUEUE);
    if (queue->size)
        return refuse(CL_INVALID_COMMAND_QUEUE, "the queue is on the device, for kernels to use");
    submission->context = queue->object.context;
    if (!wait_list != !wait_count)
        return refuse(CL_INVALID_EVENT_WAIT_LIST, "the wait list is %sNULL and has %u events",
                      wait_list ? "not " : "", wait_count);
    for (cl_uint i = 0; i < wait_count; i++) {
        const struct event *event = event_from(wait_list[i]);
        if (!event)
            return refuse(CL_INVALID_EVENT_WAIT_LIST, "event_wait_list[%u] is not an event", i);
        cl_int error = check_same_context(submission, &event->object);
        if (error)
            return error;
    }
    return CL_SUCCESS;
}

cl_int submit(const struct submission *submission, cl_command_type type, struct command *command)
{
    if (command)
        command->call = call_name();
    if (call_recorder())
        return call_recorder()->take(call_recorder(), type, command);
    struct event *event = queue_enqueue(submission->queue, type, command, submission->wait_count,
                                        (struct event *const *)submission->wait_list);
    if (!event)
        return refuse_no_memory();
    bool failed = submission->blocking && event_wait(event) < 0;
    if (submission->event_out && !failed)
        *submission->event_out = (cl_event)event;
    else
        object_release(&event->object);
    if (failed)
        return refuse(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                      "an event in the wait list failed");
    return CL_SUCCESS;
}

cl_int submit_new(const struct submission *submission, cl_command_type type,
                  struct command *command)
{
    return command ? submit(submission, type, command) : refuse_no_memory();
}

static cl_int enqueue_fence(cl_command_queue queue, cl_command_type type, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    return error ? error : submit(&submission, type, NULL);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    return enqueue_fence(queue, CL_COMMAND_MARKER, wait_count, wait_list, event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    return enqueue_fence(queue, CL_COMMAND_BARRIER, wait_count, wait_list, event);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    API_CALL;
    if (queue_from(queue) && !event)
        return refuse(CL_INVALID_VALUE, "event is NULL");
    return enqueue_fence(queue, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    API_CALL;
    return enqueue_fence(queue, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    API_CALL;
    if (!queue_from(queue))
        return refuse_handle(queue, OBJECT_QUEUE);
    if (!count || !events)
        return refuse(CL_INVALID_VALUE, "the list of events is empty");
    for (cl_uint i = 0; i < count; i++)
        if (!event_from(events[i]))
            return refuse_handle(events[i], OBJECT_EVENT);
    return enqueue_fence(queue, CL_COMMAND_BARRIER, count, events, NULL);
}
