/* Image formats: which exist, which the device has, and how a colour is stored in them. */
#pragma once

#include "icd/runtime/base/opencl.h"

#include <stdbool.h>

enum { PIXEL_BYTES_LIMIT = 16 };

/* 0 if OpenCL has no such format. */
size_t format_pixel_size(cl_image_format format);

/* `flags` say how kernels use the image. */
bool format_is_supported(cl_image_format format, cl_mem_object_type type, cl_mem_flags flags);

/* Writes up to `capacity` of the supported formats, and returns how many there are. */
size_t format_list(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *formats,
                   size_t capacity);

/* Converts a colour, as clEnqueueFillImage takes it, to a pixel of a supported format. */
void format_encode(cl_image_format format, const void *colour, void *pixel);
