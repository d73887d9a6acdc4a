/* The entry points for contexts. */
#include "icd/api/call.h"
#include "icd/api/info.h"
#include "icd/api/platform.h"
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
    svm_free_all((struct context *)object);
}

static cl_context create_context(const cl_context_properties *properties,
                                 context_notify_function *notify, void *user_data,
                                 cl_int *error_out)
{
    size_t count = 0;
    cl_int error = properties ? check_properties(properties, &count) : CL_SUCCESS;
    if (error)
        return not_created(error, error_out);
    if (!notify && user_data)
        return not_created(refuse(CL_INVALID_VALUE, "there is user_data but no pfn_notify"),
                           error_out);
    struct context *context =
        object_create(OBJECT_CONTEXT, sizeof(*context), NULL, destroy_context);
    if (context) {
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
        if (!is_device(devices[i]))
            return not_created(refuse_handle(devices[i], OBJECT_DEVICE), error_out);
    return create_context(properties, notify, user_data, error_out);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_notify_function *notify, void *user_data,
                                   cl_int *error_out)
{
    API_CALL;
    cl_int error = check_device_type(type);
    if (error)
        return not_created(error, error_out);
    return create_context(properties, notify, user_data, error_out);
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
        return ANSWER(query, cl_uint, 1);
    case CL_CONTEXT_DEVICES:
        return ANSWER(query, cl_device_id, THE_DEVICE);
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(query, context->properties,
                            context->property_count * sizeof(*context->properties));
    default:
        return refuse_query(name);
    }
}
