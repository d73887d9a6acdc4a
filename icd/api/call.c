/* The API call in progress: its handles and its refusals. */
#include "icd/api/call.h"

#include "device/report/report.h"
#include "icd/api/newer.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct call *current;

void call_begin(struct call *call, const char *name)
{
    *call = (struct call){.name = name, .outer = current};
    if (current && current->diversion) {
        call->name = current->name;
        call->recorder = current->diversion;
        current->diversion = NULL;
    }
    current = call;
}

void call_divert(struct recorder *recorder)
{
    current->diversion = recorder;
}

struct recorder *call_recorder(void)
{
    return current->recorder;
}

void call_end(struct call *call)
{
    current = call->outer;
}

const char *call_name(void)
{
    return current->name;
}

static const char *error_name(cl_int code)
{
    switch (code) {
#define ERROR(name) \
    case CL_##name: \
        return "CL_" #name;
#include "icd/api/errors.def"
#undef ERROR
    case INVALID_COMMAND_BUFFER:
        return "CL_INVALID_COMMAND_BUFFER_KHR";
    case INVALID_SYNC_POINT_WAIT_LIST:
        return "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR";
    case INVALID_MUTABLE_COMMAND:
        return "CL_INVALID_MUTABLE_COMMAND_KHR";
    default:
        return "an error";
    }
}

/* These are an answer to a fair question, or follow from a fault that has its own report. */
static bool is_mistake(cl_int code)
{
    return code != CL_DEVICE_NOT_FOUND && code != CL_OUT_OF_RESOURCES &&
           code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static cl_int announce(cl_int code, const char *cause, bool reports)
{
    const struct context *context = current->context;
    char message[640];
    snprintf(message, sizeof(message), "%s gives %s: %s", current->name, error_name(code), cause);
    if (platform_options()->check & CHECK_API && reports)
        report_send(&(struct report){
            .kind = "API error", .summary = message, .occasion.test = running_test()});
    if (context && context->notify)
        context->notify(message, NULL, 0, context->notify_data);
    return code;
}

cl_int announce_refusal(cl_int code, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof(cause), format, arguments);
    va_end(arguments);
    return announce(code, cause, is_mistake(code));
}

void report_mistake(const char *cause)
{
    struct report report = {.kind = "API error", .occasion.test = running_test()};
    report_summary(&report, "%s: %s", current->name, cause);
    report_send(&report);
}

cl_int decline(cl_int code, const char *cause)
{
    return announce(code, cause, false);
}

cl_int announce_wrong_handle(const void *handle, enum object_kind expected)
{
    static const cl_int codes[OBJECT_KIND_COUNT] = {
        [OBJECT_PLATFORM] = CL_INVALID_PLATFORM,
        [OBJECT_DEVICE] = CL_INVALID_DEVICE,
        [OBJECT_CONTEXT] = CL_INVALID_CONTEXT,
        [OBJECT_QUEUE] = CL_INVALID_COMMAND_QUEUE,
        [OBJECT_MEMORY] = CL_INVALID_MEM_OBJECT,
        [OBJECT_SAMPLER] = CL_INVALID_SAMPLER,
        [OBJECT_PROGRAM] = CL_INVALID_PROGRAM,
        [OBJECT_KERNEL] = CL_INVALID_KERNEL,
        [OBJECT_EVENT] = CL_INVALID_EVENT,
        [OBJECT_COMMAND_BUFFER] = INVALID_COMMAND_BUFFER,
        [OBJECT_MUTABLE_COMMAND] = INVALID_MUTABLE_COMMAND,
    };
    const struct object *object = handle;
    cl_int code = codes[expected];
    const char *name = object_kind_name(expected);
    if (!object)
        return refuse(code, "the %s is NULL", name);
    if (object->dispatch != &dispatch_table)
        return refuse(code, "the %s is not one of Heddle's", name);
    if (object->kind == OBJECT_FREED || object->kind == expected)
        return refuse(code, "the %s has been released", name);
    return refuse(code, "the %s is a handle of another kind: %s", name,
                  object_kind_name(object->kind));
}

void *object_from(const void *handle, enum object_kind kind)
{
    struct object *object = (struct object *)handle;
    if (!object || object->dispatch != &dispatch_table || object->kind != kind)
        return NULL;
    if (!current->context)
        current->context = object->context;
    return object;
}

cl_int check_device(const struct context *context, cl_device_id handle)
{
    const struct partition *device = partition_from(handle);
    if (!device)
        return refuse_handle(handle, OBJECT_DEVICE);
    if (context_place_of(context, device) < 0)
        return refuse(CL_INVALID_DEVICE, "the device is not one of the context's");
    return CL_SUCCESS;
}

cl_int retain_handle(void *handle, enum object_kind kind)
{
    struct object *object = object_from(handle, kind);
    if (!object)
        return refuse_handle(handle, kind);
    object_retain(object);
    return CL_SUCCESS;
}

cl_int release_handle(void *handle, enum object_kind kind)
{
    struct object *object = object_from(handle, kind);
    return object && object_release(object) ? CL_SUCCESS : refuse_handle(handle, kind);
}

cl_int add_destructor(void *handle, enum object_kind kind, destructor_function *function,
                      void *user_data)
{
    struct object *object = object_from(handle, kind);
    if (!object)
        return refuse_handle(handle, kind);
    if (!function)
        return refuse(CL_INVALID_VALUE, "pfn_notify is NULL");
    return object_add_destructor(object, function, user_data) ? CL_SUCCESS : refuse_no_memory();
}
