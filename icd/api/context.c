/* The entry points for contexts. */
#include "icd/api/call.h"
#include "icd/api/info.h"
#include "icd/api/platform.h"
#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/memory/svm.h"

#include <string.h>

static cl_int check_property(cl_context_properties name, cl_context_properties value)
{
    if (name == CL_CONTEXT_PLATFORM)
        return value == (cl_context_properties)THE_PLATFORM
                   ? CL_SUCCESS
                   : refuse(CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Heddle");
    if (name != CL_CONTEXT_INTEROP_USER_SYNC)
        return refuse(CL_INVALID_PROPERTY, "property 0x%lx is not supported", name);
    if (value != CL_TRUE && value != CL_FALSE)
        return refuse(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
    return CL_SUCCESS;
}

/* `count` includes the closing zero. */
static cl_int check_properties(const cl_context_properties *properties, size_t *count)
{
    size_t i = 0;
    for (; properties[i]; i += 2) {
        for (size_t earlier = 0; earlier < i; earlier += 2)
            if (properties[earlier] == properties[i])
                return refuse(CL_INVALID_PROPERTY, "property 0x%lx is repeated", properties[i]);
        cl_int error = check_property(properties[i], properties[i + 1]);
        if (error)
            return error;
    }
    *count = i + 1;
    return CL_SUCCESS;
}

static void destroy_context(struct object *object)
{
    struct context *context = (struct context *)object;
    svm_free_all(context);
    follow_forget_users(&context->indirect_users);
    for (cl_uint i = 0; i < context->device_count; i++)
        object_drop(&context->devices[i].partition->object);
}

static void add_device(struct context *context, struct partition *device)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i].partition == device)
            return;
    object_hold(&device->object);
    context->devices[context->device_count++].partition = device;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint device_count,
                                 const cl_device_id *devices, context_notify_function *notify,
                                 void *user_data, cl_int *error_out)
{
    size_t count = 0;
    cl_int error = properties ? check_properties(properties, &count) : CL_SUCCESS;
    if (error)
        return not_created(error, error_out);
    if (!notify && user_data)
        return not_created(refuse(CL_INVALID_VALUE, "there is user_data but no pfn_notify"),
                           error_out);
    struct context *context =
        object_create(OBJECT_CONTEXT, sizeof(*context) + device_count * sizeof(*context->devices),
                      NULL, destroy_context);
    if (context) {
        TAILQ_INIT(&context->sharers);
        for (cl_uint i = 0; i < device_count; i++)
            add_device(context, (struct partition *)devices[i]);
        if (properties)
            memcpy(context->properties, properties, count * sizeof(*properties));
        context->property_count = count;
        context->notify = notify;
        context->notify_data = user_data;
    }
    return created_if_memory(context, error_out);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint device_count,
                           const cl_device_id *devices, context_notify_function *notify,
                           void *user_data, cl_int *error_out)
{
    API_CALL;
    if (!devices || !device_count)
        return not_created(refuse(CL_INVALID_VALUE, "the list of devices is empty"), error_out);
    for (cl_uint i = 0; i < device_count; i++)
        if (!partition_from(devices[i]))
            return not_created(refuse_handle(devices[i], OBJECT_DEVICE), error_out);
    return create_context(properties, device_count, devices, notify, user_data, error_out);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_notify_function *notify, void *user_data,
                                   cl_int *error_out)
{
    API_CALL;
    cl_int error = check_device_type(type);
    if (error)
        return not_created(error, error_out);
    return create_context(properties, 1, &(cl_device_id){THE_DEVICE}, notify, user_data, error_out);
}

cl_int clRetainContext(cl_context context)
{
    API_CALL;
    return retain_handle(context, OBJECT_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    API_CALL;
    return release_handle(context, OBJECT_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void (*function)(cl_context, void *),
                                      void *user_data)
{
    API_CALL;
    return add_destructor(context, OBJECT_CONTEXT, (destructor_function *)function, user_data);
}

static cl_int answer_devices(const struct context *context, struct query query)
{
    cl_int error = answer_size(query, context->device_count * sizeof(cl_device_id));
    for (cl_uint i = 0; !error && query.value && i < context->device_count; i++)
        ((void **)query.value)[i] = context->devices[i].partition;
    return error;
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *value,
                        size_t *size_out)
{
    API_CALL;
    const struct context *context = context_from(handle);
    if (!context)
        return refuse_handle(handle, OBJECT_CONTEXT);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return ANSWER(query, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return answer_devices(context, query);
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(query, context->properties,
                            context->property_count * sizeof(*context->properties));
    default:
        return refuse_query(name);
    }
}
