/* The entry points that read, write, copy, fill and map images. */
#include "icd/api/image.h"
#include "icd/runtime/memory/image_format.h"

/* A part of an image. */
struct box {
    struct place place;
    struct extent extent;
};

static cl_int find_box(const struct submission *submission, cl_mem handle, const size_t *origin,
                       const size_t *region, struct box *box)
{
    struct memory *image;
    cl_int error = find_memory(submission, handle, IMAGE, &image);
    if (error)
        return error;
    if (!origin || !region)
        return refuse(CL_INVALID_VALUE, "an origin or the region is NULL");

    /* The API gives the layer of a 1-D array second, and the view has it third. */
    const struct image_view *view = &image->view;
    int y = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 1, z = 3 - y;
    size_t sizes[3] = {view->width};
    sizes[y] = view->height;
    sizes[z] = view->depth;
    for (int i = 0; i < 3; i++)
        if (!region[i] || origin[i] > sizes[i] || region[i] > sizes[i] - origin[i])
            return refuse(CL_INVALID_VALUE,
                          "in dimension %d, a region of %zu at %zu does not fit an image of %zu", i,
                          region[i], origin[i], sizes[i]);
    size_t offset =
        origin[0] * view->pixel_size + origin[y] * view->row_pitch + origin[z] * view->slice_pitch;
    box->place = (struct place){image, image->data + offset, view->row_pitch,
                                .slice_pitch = view->slice_pitch};
    box->extent = (struct extent){region[0] * view->pixel_size, region[y], region[z]};
    return CL_SUCCESS;
}

static cl_int exchange_pixels(const struct submission *submission, cl_command_type type,
                              cl_mem image, const size_t *origin, const size_t *region,
                              struct place host)
{
    struct box box;
    cl_int error = find_box(submission, image, origin, region, &box);
    if (error)
        return error;
    if (!host.start)
        return refuse(CL_INVALID_VALUE, "ptr is NULL");
    if (host.slice_pitch && !image_has_slices(box.place.memory->type))
        return refuse(CL_INVALID_VALUE, "the slice pitch must be 0 for an image without slices");
    if (!settle_image_pitches(&host, box.extent))
        return refuse(CL_INVALID_VALUE, "the pitches do not fit %zu rows of %zu bytes",
                      box.extent.rows, box.extent.bytes);
    cl_map_flags access = type == CL_COMMAND_READ_IMAGE ? CL_MAP_READ : CL_MAP_WRITE;
    return submit_host_copy(submission, type, access, box.place, host, box.extent);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *pointer, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    submission.blocking = blocking;
    struct place to = {NULL, pointer, row_pitch, .slice_pitch = slice_pitch};
    return exchange_pixels(&submission, CL_COMMAND_READ_IMAGE, image, origin, region, to);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t row_pitch,
                           size_t slice_pitch, const void *pointer, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    submission.blocking = blocking;
    struct place from = {NULL, (char *)pointer, row_pitch, .slice_pitch = slice_pitch};
    return exchange_pixels(&submission, CL_COMMAND_WRITE_IMAGE, image, origin, region, from);
}

/* Between a 1-D array and another type, the rows of one side are the slices of the other. */
static void treat_layers_as_rows(struct box *box)
{
    if (box->place.memory->type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return;
    box->place.row_pitch = box->place.slice_pitch;
    box->extent = (struct extent){box->extent.bytes, box->extent.slices, 1};
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
                          const size_t *source_origin, const size_t *target_origin,
                          const size_t *region, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct box from, to;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_box(&submission, source, source_origin, region, &from)) ||
        (error = find_box(&submission, target, target_origin, region, &to)))
        return error;
    const struct image_view *from_view = &from.place.memory->view;
    const struct image_view *to_view = &to.place.memory->view;
    if (from_view->channel_order != to_view->channel_order ||
        from_view->channel_type != to_view->channel_type)
        return refuse(CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
    treat_layers_as_rows(&from);
    treat_layers_as_rows(&to);
    return submit_copy(&submission, CL_COMMAND_COPY_IMAGE, to.place, from.place, from.extent);
}

/* In the buffer, the pixels lie without gaps. */
static cl_int copy_with_buffer(const struct submission *submission, cl_command_type type,
                               cl_mem image, const size_t *origin, const size_t *region,
                               cl_mem handle, size_t offset)
{
    struct memory *buffer;
    struct box box;
    cl_int error = find_memory(submission, handle, BUFFER, &buffer);
    if (error || (error = find_box(submission, image, origin, region, &box)))
        return error;
    if (box.place.memory->type == CL_MEM_OBJECT_IMAGE1D_BUFFER &&
        box.place.memory->parent == buffer)
        return refuse(CL_INVALID_MEM_OBJECT, "the image was created from this buffer");
    struct place packed;
    size_t size = box.extent.bytes * box.extent.rows * box.extent.slices;
    if ((error = locate_range(buffer, offset, size, &packed)))
        return error;
    settle_image_pitches(&packed, box.extent);
    return submit_new(submission, type,
                      type == CL_COMMAND_COPY_IMAGE_TO_BUFFER
                          ? copy_command(packed, box.place, box.extent)
                          : copy_command(box.place, packed, box.extent));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    return copy_with_buffer(&submission, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, origin, region,
                            buffer, offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    return copy_with_buffer(&submission, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, origin, region,
                            buffer, offset);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour,
                          const size_t *origin, const size_t *region, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct box box;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_box(&submission, image, origin, region, &box)))
        return error;
    if (!colour)
        return refuse(CL_INVALID_VALUE, "fill_color is NULL");
    char pixel[PIXEL_BYTES_LIMIT];
    format_encode(image_format(box.place.memory), colour, pixel);
    struct bytes pattern = {pixel, box.place.memory->view.pixel_size};
    return submit_new(&submission, CL_COMMAND_FILL_IMAGE,
                      fill_command(box.place, box.extent, pattern));
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch,
                        size_t *slice_pitch, cl_uint wait_count, const cl_event *wait_list,
                        cl_event *event, cl_int *error_out)
{
    API_CALL;
    struct submission submission;
    struct box box;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_box(&submission, image, origin, region, &box)))
        return not_created(error, error_out);
    bool has_slices = image_has_slices(box.place.memory->type);
    if (!row_pitch || (has_slices && !slice_pitch))
        return not_created(refuse(CL_INVALID_VALUE, "the pointer for a pitch is NULL"), error_out);
    *row_pitch = box.place.row_pitch;
    if (slice_pitch)
        *slice_pitch = has_slices ? box.place.slice_pitch : 0;
    submission.blocking = blocking;
    error = submit_map(&submission, CL_COMMAND_MAP_IMAGE, flags, box.place, box.extent);
    return created(error ? NULL : box.place.start, error, error_out);
}
