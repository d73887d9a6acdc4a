/* The entry points for events. */
#include "icd/runtime/commands/event.h"

#include "icd/api/call.h"
#include "icd/api/info.h"

cl_event clCreateUserEvent(cl_context handle, cl_int *error_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    return created_if_memory(event_create_user(context), error_out);
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status)
{
    API_CALL;
    struct event *event = event_from(handle);
    if (!event)
        return refuse_handle(handle, OBJECT_EVENT);
    if (event->queue)
        return refuse(CL_INVALID_EVENT, "the event is not a user event");
    if (status > CL_COMPLETE)
        return refuse(CL_INVALID_VALUE, "status %d is not final", status);
    if (!event_resolve(event, status))
        return refuse(CL_INVALID_OPERATION, "the status has been set before");
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    API_CALL;
    return retain_handle(event, OBJECT_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    API_CALL;
    return release_handle(event, OBJECT_EVENT);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    API_CALL;
    if (!count || !events)
        return refuse(CL_INVALID_VALUE, "the list of events is empty");
    for (cl_uint i = 0; i < count; i++) {
        const struct event *event = event_from(events[i]);
        if (!event)
            return refuse_handle(events[i], OBJECT_EVENT);
        if (event->object.context != this_call.context)
            return refuse(CL_INVALID_CONTEXT, "event %u is from another context than the first", i);
    }
    /* A callback may release any of them meanwhile. */
    for (cl_uint i = 0; i < count; i++)
        object_hold((struct object *)events[i]);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = event_wait((struct event *)events[i]);
        if (status < 0 && !error)
            error = refuse(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                           "event %u failed with status %d", i, status);
    }
    for (cl_uint i = 0; i < count; i++)
        object_drop((struct object *)events[i]);
    return error;
}

cl_int clSetEventCallback(cl_event handle, cl_int status, event_callback_function *function,
                          void *user_data)
{
    API_CALL;
    struct event *event = event_from(handle);
    if (!event)
        return refuse_handle(handle, OBJECT_EVENT);
    if (!function)
        return refuse(CL_INVALID_VALUE, "pfn_notify is NULL");
    if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE)
        return refuse(CL_INVALID_VALUE, "a callback cannot wait for status %d", status);
    return event_add_callback(event, status, function, user_data) ? CL_SUCCESS : refuse_no_memory();
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *value,
                      size_t *size_out)
{
    API_CALL;
    struct event *event = event_from(handle);
    if (!event)
        return refuse_handle(handle, OBJECT_EVENT);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(query, void *, event->queue);
    case CL_EVENT_CONTEXT:
        return ANSWER(query, void *, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(query, cl_command_type, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return ANSWER(query, cl_int, event_poll(event));
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, event->object.references);
    default:
        return refuse_query(name);
    }
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity,
                               void *value, size_t *size_out)
{
    API_CALL;
    struct event *event = event_from(handle);
    if (!event)
        return refuse_handle(handle, OBJECT_EVENT);
    if (!event->profiled)
        return refuse(CL_PROFILING_INFO_NOT_AVAILABLE,
                      "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    if (event_poll(event) != CL_COMPLETE)
        return refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
        return ANSWER(query, cl_ulong, event->times[MOMENT_QUEUED]);
    case CL_PROFILING_COMMAND_START:
        return ANSWER(query, cl_ulong, event->times[MOMENT_STARTED]);
    case CL_PROFILING_COMMAND_END:
        return ANSWER(query, cl_ulong, event->times[MOMENT_ENDED]);
    case CL_PROFILING_COMMAND_COMPLETE:
        return ANSWER(query, cl_ulong, event->times[MOMENT_COMPLETED]);
    default:
        return refuse_query(name);
    }
}
