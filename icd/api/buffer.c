/* The entry points for buffers and sub-buffers. */
#include "icd/api/memory.h"
#include "icd/api/newer.h"
#include "icd/runtime/memory/svm.h"

#include <string.h>

static cl_int check_buffer_size(struct context *context, size_t size, const char *host_pointer)
{
    if (!size || size > platform_allocation_limit())
        return refuse(CL_INVALID_BUFFER_SIZE, "the size %zu is not between 1 and %lu", size,
                      platform_allocation_limit());
    struct memory_object shared;
    if (host_pointer && svm_find(context, host_pointer, &shared) &&
        size > shared.size - (host_pointer - (char *)shared.base))
        return refuse(CL_INVALID_BUFFER_SIZE, "%zu bytes pass the end of the SVM allocation", size);
    return CL_SUCCESS;
}

static cl_mem create_buffer(cl_context handle, const cl_mem_properties *properties,
                            cl_mem_flags flags, size_t size, void *host_pointer, cl_int *error_out)
{
    struct context *context = context_from(handle);
    size_t known =
        properties && *properties == MEM_DEVICE_PRIVATE_ADDRESS && properties[1] <= CL_TRUE ? 2 : 0;
    cl_int error =
        check_new_memory(handle, known ? properties + known : properties, flags, host_pointer);
    if (error || (error = check_buffer_size(context, size, host_pointer)))
        return not_created(error, error_out);
    struct memory *buffer =
        memory_create(context, CL_MEM_OBJECT_BUFFER, flags ? flags : CL_MEM_READ_WRITE, size,
                      flags & CL_MEM_USE_HOST_PTR ? host_pointer : NULL);
    if (buffer) {
        buffer->property_count = properties ? known + 1 : 0;
        if (known)
            memcpy(buffer->properties, properties, known * sizeof(*properties));
        if (known && properties[1])
            svm_list_buffer(buffer);
        if (flags & CL_MEM_COPY_HOST_PTR)
            memcpy(buffer->data, host_pointer, size);
        if (!host_pointer)
            device_tell(platform_device(),
                        (struct memory_event){MEMORY_ALLOCATED, buffer->data, .size = size});
    }
    return created_if_memory(buffer, error_out);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer,
                      cl_int *error_out)
{
    API_CALL;
    return create_buffer(context, NULL, flags, size, host_pointer, error_out);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_pointer,
                                    cl_int *error_out)
{
    API_CALL;
    return create_buffer(context, properties, flags, size, host_pointer, error_out);
}

static cl_int check_sub_buffer(struct memory *parent, cl_buffer_create_type type,
                               const cl_buffer_region *region)
{
    if (!memory_is_buffer(parent) || parent->parent)
        return refuse(CL_INVALID_MEM_OBJECT, "the parent is an image, a pipe or a sub-buffer");
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return refuse(CL_INVALID_VALUE, "a sub-buffer needs a CL_BUFFER_CREATE_TYPE_REGION");
    if (!region->size)
        return refuse(CL_INVALID_BUFFER_SIZE, "the size is 0");
    struct place place;
    cl_int error = locate_range(parent, region->origin, region->size, &place);
    if (!error && region->origin % MEMORY_ALIGNMENT)
        return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin %zu is not a multiple of %d",
                      region->origin, MEMORY_ALIGNMENT);
    return error;
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *error_out)
{
    API_CALL;
    struct memory *parent = memory_from(handle);
    if (!parent)
        return not_created(refuse_handle(handle, OBJECT_MEMORY), error_out);
    const cl_buffer_region *region = info;
    cl_int error = check_memory_flags(flags);
    if (error || (error = inherit_flags(&flags, parent)) ||
        (error = check_sub_buffer(parent, type, region)))
        return not_created(error, error_out);
    return created_if_memory(
        memory_create_within(parent, CL_MEM_OBJECT_BUFFER, flags, region->origin, region->size),
        error_out);
}

/* Ranges of bytes */

static cl_int find_range(const struct submission *submission, cl_mem handle, size_t offset,
                         size_t size, struct place *place)
{
    struct memory *buffer;
    cl_int error = find_memory(submission, handle, BUFFER, &buffer);
    return error ? error : locate_range(buffer, offset, size, place);
}

static cl_int exchange_range(struct submission *submission, cl_command_type type, cl_mem buffer,
                             cl_bool blocking, size_t offset, size_t size, const void *pointer)
{
    struct place device, host = {.start = (char *)pointer};
    cl_int error = find_range(submission, buffer, offset, size, &device);
    if (error)
        return error;
    if (!pointer)
        return refuse(CL_INVALID_VALUE, "ptr is NULL");
    submission->blocking = blocking;
    cl_map_flags access = type == CL_COMMAND_READ_BUFFER ? CL_MAP_READ : CL_MAP_WRITE;
    return submit_host_copy(submission, type, access, device, host, one_row(size));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *pointer, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    return exchange_range(&submission, CL_COMMAND_READ_BUFFER, buffer, blocking, offset, size,
                          pointer);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *pointer, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    return exchange_range(&submission, CL_COMMAND_WRITE_BUFFER, buffer, blocking, offset, size,
                          pointer);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
                           size_t source_offset, size_t target_offset, size_t size,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct place from, to;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_range(&submission, source, source_offset, size, &from)) ||
        (error = find_range(&submission, target, target_offset, size, &to)))
        return error;
    return submit_copy(&submission, CL_COMMAND_COPY_BUFFER, to, from, one_row(size));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern_data,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct place to;
    struct bytes pattern = {pattern_data, pattern_size};
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_range(&submission, buffer, offset, size, &to)) ||
        (error = check_pattern(pattern, offset, size)))
        return error;
    return submit_new(&submission, CL_COMMAND_FILL_BUFFER,
                      fill_command(to, one_row(size), pattern));
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event, cl_int *error_out)
{
    API_CALL;
    struct submission submission;
    struct place place;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_range(&submission, buffer, offset, size, &place)))
        return not_created(error, error_out);
    if (!size)
        return not_created(refuse(CL_INVALID_VALUE, "the size is 0"), error_out);
    submission.blocking = blocking;
    error = submit_map(&submission, CL_COMMAND_MAP_BUFFER, flags, place, one_row(size));
    return created(error ? NULL : place.start, error, error_out);
}

/* Rectangles */

/* One side of a rectangular copy, as the application gives it. */
struct rectangle {
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

/* The offset of a point, or SIZE_MAX if it is too far to count. */
static size_t offset_of(const struct place *place, size_t x, size_t y, size_t z)
{
    size_t rows, slices, sum;
    if (__builtin_mul_overflow(y, place->row_pitch, &rows) ||
        __builtin_mul_overflow(z, place->slice_pitch, &slices) ||
        __builtin_add_overflow(rows, slices, &sum) || __builtin_add_overflow(sum, x, &sum))
        return SIZE_MAX;
    return sum;
}

static cl_int settle_pitches(struct rectangle rectangle, const size_t *region, struct place *place)
{
    place->row_pitch = rectangle.row_pitch ? rectangle.row_pitch : region[0];
    if (place->row_pitch < region[0])
        return refuse(CL_INVALID_VALUE, "the row pitch %zu is less than the width %zu",
                      place->row_pitch, region[0]);
    size_t least = offset_of(place, 0, region[1], 0);
    place->slice_pitch = rectangle.slice_pitch ? rectangle.slice_pitch : least;
    if (place->slice_pitch < least || place->slice_pitch % place->row_pitch)
        return refuse(CL_INVALID_VALUE, "the slice pitch %zu is not %zu or more rows of %zu bytes",
                      place->slice_pitch, region[1], place->row_pitch);
    return CL_SUCCESS;
}

/* Moves `place` from the start of `size` bytes to the rectangle inside them. */
static cl_int locate_rectangle(struct rectangle rectangle, const size_t *region, size_t size,
                               struct place *place)
{
    const size_t *origin = rectangle.origin;
    if (!origin || !region)
        return refuse(CL_INVALID_VALUE, "an origin or the region is NULL");
    if (!region[0] || !region[1] || !region[2])
        return refuse(CL_INVALID_VALUE, "the region is empty");
    cl_int error = settle_pitches(rectangle, region, place);
    if (error)
        return error;
    size_t start = offset_of(place, origin[0], origin[1], origin[2]);
    size_t span = offset_of(place, region[0], region[1] - 1, region[2] - 1);
    if (start > size || span > size - start)
        return refuse(CL_INVALID_VALUE, "the region spans %zu bytes at offset %zu, of %zu", span,
                      start, size);
    place->start += start;
    return CL_SUCCESS;
}

static cl_int find_rectangle(const struct submission *submission, cl_mem handle,
                             struct rectangle rectangle, const size_t *region, struct place *place)
{
    cl_int error = find_range(submission, handle, 0, 0, place);
    return error ? error : locate_rectangle(rectangle, region, place->memory->size, place);
}

static cl_int exchange_rectangle(const struct submission *submission, cl_command_type type,
                                 cl_mem buffer, struct rectangle in_buffer,
                                 struct rectangle in_host, const size_t *region,
                                 const void *pointer)
{
    struct place device, host = {.start = (char *)pointer};
    cl_int error = find_rectangle(submission, buffer, in_buffer, region, &device);
    if (error)
        return error;
    if (!pointer)
        return refuse(CL_INVALID_VALUE, "ptr is NULL");
    if ((error = locate_rectangle(in_host, region, PTRDIFF_MAX, &host)))
        return error;
    cl_map_flags access = type == CL_COMMAND_READ_BUFFER_RECT ? CL_MAP_READ : CL_MAP_WRITE;
    return submit_host_copy(submission, type, access, device, host,
                            (struct extent){region[0], region[1], region[2]});
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    submission.blocking = blocking;
    struct rectangle from = {origin, row_pitch, slice_pitch};
    struct rectangle to = {host_origin, host_row_pitch, host_slice_pitch};
    return exchange_rectangle(&submission, CL_COMMAND_READ_BUFFER_RECT, buffer, from, to, region,
                              pointer);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *pointer,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    submission.blocking = blocking;
    struct rectangle to = {origin, row_pitch, slice_pitch};
    struct rectangle from = {host_origin, host_row_pitch, host_slice_pitch};
    return exchange_rectangle(&submission, CL_COMMAND_WRITE_BUFFER_RECT, buffer, to, from, region,
                              pointer);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                               const size_t *source_origin, const size_t *target_origin,
                               const size_t *region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch,
                               size_t target_slice_pitch, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct rectangle in_source = {source_origin, source_row_pitch, source_slice_pitch};
    struct rectangle in_target = {target_origin, target_row_pitch, target_slice_pitch};
    struct place from, to;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_rectangle(&submission, source, in_source, region, &from)) ||
        (error = find_rectangle(&submission, target, in_target, region, &to)))
        return error;
    if (source == target && (from.row_pitch != to.row_pitch || from.slice_pitch != to.slice_pitch))
        return refuse(CL_INVALID_VALUE, "a copy within one buffer has different pitches");
    return submit_copy(&submission, CL_COMMAND_COPY_BUFFER_RECT, to, from,
                       (struct extent){region[0], region[1], region[2]});
}
