/* The entry points that create and describe images. */
#include "icd/api/image.h"

#include "icd/api/info.h"
#include "icd/runtime/memory/image_format.h"

/* An image that has been asked for. */
struct plan {
    cl_mem_object_type type;
    cl_mem_flags flags;
    cl_image_format format;
    size_t pixel_size, width;
    struct extent extent;
    struct place layout; /* of the application's pixels, or the parent's */
    struct memory *parent;
};

static bool is_image_type(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool settle_image_pitches(struct place *place, struct extent extent)
{
    if (!place->row_pitch)
        place->row_pitch = extent.bytes;
    if (!place->row_pitch || place->row_pitch < extent.bytes ||
        place->row_pitch > PTRDIFF_MAX / extent.rows)
        return false;
    if (!place->slice_pitch)
        place->slice_pitch = place->row_pitch * extent.rows;
    return place->slice_pitch >= place->row_pitch * extent.rows &&
           place->slice_pitch <= PTRDIFF_MAX / extent.slices;
}

static cl_int check_dimension(const char *name, size_t size, size_t limit)
{
    if (!size || size > limit)
        return refuse(CL_INVALID_IMAGE_SIZE, "the %s %zu is not between 1 and %zu", name, size,
                      limit);
    return CL_SUCCESS;
}

static cl_int plan_extent(struct plan *plan, const cl_image_desc *description)
{
    bool is_3d = plan->type == CL_MEM_OBJECT_IMAGE3D;
    size_t limit = is_3d ? IMAGE_3D_LIMIT : IMAGE_2D_LIMIT;
    if (plan->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        limit = IMAGE_BUFFER_LIMIT;
    size_t height = image_has_rows(plan->type) ? description->image_height : 1;
    size_t depth = is_3d ? description->image_depth : 1;
    size_t layers = image_has_layers(plan->type) ? description->image_array_size : 1;
    plan->width = description->image_width;
    plan->extent = (struct extent){plan->width * plan->pixel_size, height, depth * layers};
    cl_int error = check_dimension("width", plan->width, limit);
    if (error || (error = check_dimension("height", height, limit)) ||
        (error = check_dimension("depth", depth, limit)) ||
        (error = check_dimension("array size", layers, IMAGE_LAYER_LIMIT)))
        return error;
    size_t bytes = plan->extent.bytes * plan->extent.rows * plan->extent.slices;
    return check_dimension("size in bytes", bytes, platform_allocation_limit());
}

static cl_int plan_pitches(struct plan *plan, const cl_image_desc *description)
{
    struct place *layout = &plan->layout;
    layout->row_pitch = description->image_row_pitch;
    layout->slice_pitch = image_has_slices(plan->type) ? description->image_slice_pitch : 0;
    if (!layout->start && !description->mem_object && (layout->row_pitch || layout->slice_pitch))
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "there is a pitch but no host_ptr");
    if (!settle_image_pitches(layout, plan->extent) || layout->row_pitch % plan->pixel_size ||
        layout->slice_pitch % layout->row_pitch)
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR,
                      "the pitches %zu and %zu do not fit %zu rows of %zu bytes",
                      description->image_row_pitch, description->image_slice_pitch,
                      plan->extent.rows, plan->extent.bytes);
    return CL_SUCCESS;
}

static size_t planned_size(const struct plan *plan)
{
    return plan->layout.slice_pitch * plan->extent.slices;
}

/* Another view of a 2-D image may differ only in the order of its channels. */
static cl_int plan_view_of_image(struct plan *plan, const cl_image_desc *description)
{
    const struct image_view *view = &plan->parent->view;
    if (plan->type != CL_MEM_OBJECT_IMAGE2D || plan->parent->type != plan->type ||
        plan->width != (size_t)view->width || plan->extent.rows != (size_t)view->height ||
        (description->image_row_pitch && description->image_row_pitch != view->row_pitch))
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not a 2-D image of this shape");
    if (plan->format.image_channel_data_type != (cl_channel_type)view->channel_type ||
        plan->pixel_size != (size_t)view->pixel_size)
        return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "mem_object has other channels");
    plan->layout.row_pitch = view->row_pitch;
    plan->layout.slice_pitch = view->slice_pitch;
    return CL_SUCCESS;
}

static cl_int plan_parent(struct plan *plan, const struct context *context,
                          const cl_image_desc *description)
{
    bool needs_parent = plan->type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!description->mem_object && !needs_parent)
        return CL_SUCCESS;
    plan->parent = memory_from(description->mem_object);
    if (!plan->parent || plan->parent->object.context != context ||
        plan->parent->type == CL_MEM_OBJECT_PIPE)
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not one of this context's");
    if (!needs_parent && plan->type != CL_MEM_OBJECT_IMAGE2D)
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "this type of image cannot have a mem_object");
    cl_int error = inherit_flags(&plan->flags, plan->parent);
    if (error)
        return error;
    if (memory_is_image(plan->parent))
        return plan_view_of_image(plan, description);
    if (planned_size(plan) > plan->parent->size)
        return refuse(CL_INVALID_IMAGE_SIZE, "the image takes %zu bytes, and its buffer has %zu",
                      planned_size(plan), plan->parent->size);
    return CL_SUCCESS;
}

static cl_int plan_image(struct plan *plan, const struct context *context,
                         const cl_image_format *format, const cl_image_desc *description)
{
    if (!format || !(plan->pixel_size = format_pixel_size(*format)))
        return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL or not a format");
    if (!description || !is_image_type(description->image_type))
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL or has no image type");
    if (description->num_mip_levels || description->num_samples)
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
    plan->format = *format;
    plan->type = description->image_type;
    cl_int error = plan_extent(plan, description);
    if (error || (error = plan_pitches(plan, description)) ||
        (error = plan_parent(plan, context, description)))
        return error;
    if (!format_is_supported(*format, plan->type, plan->flags))
        return refuse(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                      "order 0x%x with type 0x%x is not supported for this image and these flags",
                      format->image_channel_order, format->image_channel_data_type);
    return CL_SUCCESS;
}

static struct memory *build_image(struct context *context, struct plan plan)
{
    struct place given = plan.layout;
    bool is_copy = !plan.parent && plan.flags & CL_MEM_COPY_HOST_PTR;
    if (is_copy) {
        plan.layout = (struct place){0};
        settle_image_pitches(&plan.layout, plan.extent);
    }
    size_t size = planned_size(&plan);
    cl_mem_flags flags = plan.flags ? plan.flags : CL_MEM_READ_WRITE;
    struct memory *image = plan.parent
                               ? memory_create_within(plan.parent, plan.type, flags, 0, size)
                               : memory_create(context, plan.type, flags, size, plan.layout.start);
    if (!image)
        return NULL;
    plan.layout.start = image->data;
    if (is_copy)
        copy_box(plan.layout, given, plan.extent);
    image->view = (struct image_view){
        .address = (uintptr_t)image->data,
        .row_pitch = plan.layout.row_pitch,
        .slice_pitch = plan.layout.slice_pitch,
        .width = plan.width,
        .height = plan.extent.rows,
        .depth = plan.extent.slices,
        .pixel_size = plan.pixel_size,
        .channel_order = plan.format.image_channel_order,
        .channel_type = plan.format.image_channel_data_type,
    };
    return image;
}

static cl_mem create_image(cl_context handle, const cl_mem_properties *properties,
                           cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *description, void *host_pointer, cl_int *error_out)
{
    struct context *context = context_from(handle);
    struct plan plan = {.flags = flags, .layout.start = host_pointer};
    cl_int error = check_new_memory(handle, properties, flags, host_pointer);
    if (error || (error = plan_image(&plan, context, format, description)))
        return not_created(error, error_out);
    struct memory *image = build_image(context, plan);
    if (image)
        image->property_count = properties != NULL;
    return created_if_memory(image, error_out);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *host_pointer, cl_int *error_out)
{
    API_CALL;
    return create_image(context, NULL, flags, format, description, host_pointer, error_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *description, void *host_pointer,
                                   cl_int *error_out)
{
    API_CALL;
    return create_image(context, properties, flags, format, description, host_pointer, error_out);
}

/* OpenCL 1.1 has no descriptors, and calls a wrong pitch a wrong size. */
static cl_mem create_old_image(cl_context context, cl_mem_flags flags,
                               const cl_image_format *format, cl_image_desc description,
                               void *host_pointer, cl_int *error_out)
{
    cl_int error;
    cl_mem image = create_image(context, NULL, flags, format, &description, host_pointer, &error);
    return created(image, error == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : error,
                   error_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host_pointer,
                       cl_int *error_out)
{
    API_CALL;
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height,
                                 .image_row_pitch = row_pitch};
    return create_old_image(context, flags, format, description, host_pointer, error_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host_pointer, cl_int *error_out)
{
    API_CALL;
    if (context_from(context) && depth == 1)
        return not_created(refuse(CL_INVALID_IMAGE_SIZE, "the depth must be above 1"), error_out);
    cl_image_desc description = {
        CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
        .image_slice_pitch = slice_pitch};
    return create_old_image(context, flags, format, description, host_pointer, error_out);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count_out)
{
    API_CALL;
    if (!context_from(context))
        return refuse_handle(context, OBJECT_CONTEXT);
    cl_int error = check_memory_flags(flags);
    if (error)
        return error;
    if (!is_image_type(type))
        return refuse(CL_INVALID_VALUE, "0x%x is not an image type", type);
    if (formats && !capacity)
        return refuse(CL_INVALID_VALUE, "num_entries is 0");
    size_t count = format_list(type, flags, formats, formats ? capacity : 0);
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *value,
                      size_t *size_out)
{
    API_CALL;
    const struct memory *image = memory_from(handle);
    if (!image)
        return refuse_handle(handle, OBJECT_MEMORY);
    if (!memory_is_image(image))
        return refuse(CL_INVALID_MEM_OBJECT, "the memory object is not an image");
    struct query query = {capacity, value, size_out};
    const struct image_view *view = &image->view;
    switch (name) {
    case CL_IMAGE_FORMAT:
        return ANSWER(query, cl_image_format, image_format(image));
    case CL_IMAGE_ELEMENT_SIZE:
        return ANSWER(query, size_t, view->pixel_size);
    case CL_IMAGE_ROW_PITCH:
        return ANSWER(query, size_t, view->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return ANSWER(query, size_t, image_has_slices(image->type) ? view->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return ANSWER(query, size_t, view->width);
    case CL_IMAGE_HEIGHT:
        return ANSWER(query, size_t, image_has_rows(image->type) ? view->height : 0);
    case CL_IMAGE_DEPTH:
        return ANSWER(query, size_t, image->type == CL_MEM_OBJECT_IMAGE3D ? view->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return ANSWER(query, size_t, image_has_layers(image->type) ? view->depth : 0);
    case CL_IMAGE_BUFFER:
        return ANSWER(query, void *,
                      image->parent && !memory_is_image(image->parent) ? image->parent : NULL);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return ANSWER(query, cl_uint, 0);
    default:
        return refuse_query(name);
    }
}
