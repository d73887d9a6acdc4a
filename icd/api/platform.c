/* The entry points for the platform. */
#include "icd/api/platform.h"

#include "device/report/launcher_link.h"
#include "icd/api/call.h"
#include "icd/api/info.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/extensions.h"

/* NULL stands for the default platform. */
static bool is_platform(cl_platform_id handle)
{
    return !handle || handle == THE_PLATFORM;
}

/* Whoever set a variable asked for something, and would not learn otherwise that it is ignored. */
static void warn_of_wrong_options(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const char *error = platform_options()->error;
    if (*error && !atomic_flag_test_and_set(&warned))
        write_message("heddle: %s\n", error);
}

/* Lists the one platform or the one device. */
static cl_int list_one(struct object *object, cl_uint capacity, void *list, cl_uint *count)
{
    if (list ? !capacity : !count)
        return refuse(CL_INVALID_VALUE, "there is no room for the answer");
    if (list)
        *(struct object **)list = object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    API_CALL;
    warn_of_wrong_options();
    return list_one(&the_platform, capacity, platforms, count);
}

ICD_EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms,
                                         cl_uint *count)
{
    return clGetPlatformIDs(capacity, platforms, count);
}

ICD_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                    void *value, size_t *size_out)
{
    API_CALL;
    if (!is_platform(platform))
        return refuse_handle(platform, OBJECT_PLATFORM);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answer_string(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return answer_string(query, platform_version_text());
    case CL_PLATFORM_NUMERIC_VERSION:
        return ANSWER(query, cl_version, platform_version());
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return answer_string(query, "Heddle");
    case CL_PLATFORM_EXTENSIONS:
        return answer_string(query, platform_extension_text());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_names(query, platform_extensions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(query, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_string(query, "HEDDLE");
    default:
        return refuse_query(name);
    }
}

cl_int check_device_type(cl_device_type type)
{
    cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                           CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (!type || (type != CL_DEVICE_TYPE_ALL && type & ~known))
        return refuse(CL_INVALID_DEVICE_TYPE, "0x%lx is not a device type", type);
    if (!(type & (CL_DEVICE_TYPE_DEFAULT | platform_device_type())))
        return refuse(CL_DEVICE_NOT_FOUND, "the device is not of type 0x%lx; see --device-type",
                      type);
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count)
{
    API_CALL;
    if (!is_platform(platform))
        return refuse_handle(platform, OBJECT_PLATFORM);
    cl_int error = check_device_type(type);
    if (error == CL_DEVICE_NOT_FOUND && count)
        *count = 0;
    return error ? error : list_one(&the_device.object, capacity, devices, count);
}
