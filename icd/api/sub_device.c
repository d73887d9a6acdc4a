/* The entry points for sub-devices. Each has a share of the threads that serve a launch. */
#include "icd/api/call.h"

#include <string.h>

typedef cl_device_partition_property property;

static void destroy_partition(struct object *object)
{
    object_drop(&((struct partition *)object)->parent->object);
}

static cl_int count_parts(const struct partition *whole, const property *properties, cl_uint *count)
{
    property units = partition_units(whole), sum = 0;
    if (units < 2 || !properties ||
        (*properties != CL_DEVICE_PARTITION_EQUALLY &&
         *properties != CL_DEVICE_PARTITION_BY_COUNTS))
        return refuse(CL_INVALID_VALUE,
                      "a device of two compute units or more is parted equally or by counts");
    if (*properties == CL_DEVICE_PARTITION_EQUALLY) {
        if (properties[1] < 1 || properties[2])
            return refuse(CL_INVALID_VALUE, "the list is not one count of compute units above 0");
        if (properties[1] >= units)
            return refuse(properties[1] > units ? CL_INVALID_DEVICE_PARTITION_COUNT
                                                : CL_DEVICE_PARTITION_FAILED,
                          "the device has only %ld compute units", units);
        *count = units / properties[1];
        return CL_SUCCESS;
    }
    for (*count = 0; properties[1 + *count]; ++*count)
        if (properties[1 + *count] < 0 || properties[1 + *count] > units ||
            (sum += properties[1 + *count]) > units)
            return refuse(CL_INVALID_DEVICE_PARTITION_COUNT,
                          "the counts are not parts of %ld compute units", units);
    if (!*count || properties[2 + *count])
        return refuse(CL_INVALID_VALUE, "the list of counts is empty, or something follows it");
    return CL_SUCCESS;
}

static cl_device_id create_part(struct partition *whole, const property *properties, cl_uint count,
                                cl_uint index)
{
    bool is_equal = *properties == CL_DEVICE_PARTITION_EQUALLY;
    size_t length = 3 + (is_equal ? 0 : count), bytes = length * sizeof(property);
    struct partition *part =
        object_create(OBJECT_DEVICE, sizeof(*part) + bytes, NULL, destroy_partition);
    if (part) {
        object_hold(&whole->object);
        part->parent = whole;
        part->units = properties[is_equal ? 1 : 1 + index];
        part->property_count = length;
        memcpy(part->properties, properties, bytes);
    }
    return (cl_device_id)part;
}

cl_int clCreateSubDevices(cl_device_id handle, const property *properties, cl_uint capacity,
                          cl_device_id *devices, cl_uint *count_out)
{
    API_CALL;
    struct partition *whole = partition_from(handle);
    if (!whole)
        return refuse_handle(handle, OBJECT_DEVICE);
    cl_uint count;
    cl_int error = count_parts(whole, properties, &count);
    if (error)
        return error;
    if (devices && capacity < count)
        return refuse(CL_INVALID_VALUE, "num_devices is %u, and there are %u", capacity, count);
    for (cl_uint i = 0; devices && i < count; i++) {
        if ((devices[i] = create_part(whole, properties, count, i)))
            continue;
        while (i)
            object_release((struct object *)devices[--i]);
        return refuse_no_memory();
    }
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

/* The extension has other numbers for its properties, and is not offered. */
cl_int clCreateSubDevicesEXT(cl_device_id device,
                             const cl_device_partition_property_ext *properties, cl_uint capacity,
                             cl_device_id *devices, cl_uint *count)
{
    (void)properties;
    return clCreateSubDevices(device, NULL, capacity, devices, count);
}

cl_int clRetainDevice(cl_device_id device)
{
    API_CALL;
    return device == THE_DEVICE ? CL_SUCCESS : retain_handle(device, OBJECT_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device)
{
    API_CALL;
    return device == THE_DEVICE ? CL_SUCCESS : release_handle(device, OBJECT_DEVICE);
}
