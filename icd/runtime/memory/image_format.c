/* The tables of channel orders and channel types, and the conversion of a colour to a pixel. */
#include "icd/runtime/memory/image_format.h"

#include "compiler/base/arena.h"
#include "compiler/target/target.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

enum encoding { SNORM, UNORM, SIGNED, UNSIGNED, FLOATING, PACKED };

static const struct channel_type {
    cl_channel_type name;
    enum encoding encoding;
    unsigned size; /* of a channel, or of a whole packed pixel */
} types[] = {
    {CL_SNORM_INT8, SNORM, 1},        {CL_SNORM_INT16, SNORM, 2},
    {CL_UNORM_INT8, UNORM, 1},        {CL_UNORM_INT16, UNORM, 2},
    {CL_SIGNED_INT8, SIGNED, 1},      {CL_SIGNED_INT16, SIGNED, 2},
    {CL_SIGNED_INT32, SIGNED, 4},     {CL_UNSIGNED_INT8, UNSIGNED, 1},
    {CL_UNSIGNED_INT16, UNSIGNED, 2}, {CL_UNSIGNED_INT32, UNSIGNED, 4},
    {CL_HALF_FLOAT, FLOATING, 2},     {CL_FLOAT, FLOATING, 4},
    {CL_UNORM_SHORT_565, PACKED, 2},  {CL_UNORM_SHORT_555, PACKED, 2},
    {CL_UNORM_INT_101010, PACKED, 4}, {CL_UNORM_INT_101010_2, PACKED, 4},
};

/* The channel types that the device has for an order. */
enum type_set { NO_TYPES, UNPACKED_TYPES, BYTE_TYPES, REAL_TYPES, DEPTH_TYPES, SRGB_TYPES };

static const struct channel_order {
    cl_channel_order name;
    enum type_set supported;
    const char *channels; /* as they lie in memory */
} orders[] = {
    {CL_R, UNPACKED_TYPES, "r"},       {CL_A, UNPACKED_TYPES, "a"},
    {CL_RG, UNPACKED_TYPES, "rg"},     {CL_RA, UNPACKED_TYPES, "ra"},
    {CL_RGBA, UNPACKED_TYPES, "rgba"}, {CL_BGRA, BYTE_TYPES, "bgra"},
    {CL_ARGB, BYTE_TYPES, "argb"},     {CL_ABGR, BYTE_TYPES, "abgr"},
    {CL_INTENSITY, REAL_TYPES, "r"},   {CL_LUMINANCE, REAL_TYPES, "r"},
    {CL_DEPTH, DEPTH_TYPES, "r"},      {CL_sRGBA, SRGB_TYPES, "rgba"},
    {CL_sBGRA, NO_TYPES, "bgra"},      {CL_sRGB, NO_TYPES, "rgb"},
    {CL_sRGBx, NO_TYPES, "rgbx"},      {CL_RGB, NO_TYPES, "rgb"},
    {CL_RGBx, NO_TYPES, "rgbx"},       {CL_RGx, NO_TYPES, "rgx"},
    {CL_Rx, NO_TYPES, "rx"},
};

static const struct channel_type *type_of(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].name == format.image_channel_data_type)
            return &types[i];
    return NULL;
}

static const struct channel_order *order_of(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i].name == format.image_channel_order)
            return &orders[i];
    return NULL;
}

size_t format_pixel_size(cl_image_format format)
{
    const struct channel_order *order = order_of(format);
    const struct channel_type *type = type_of(format);
    if (!order || !type)
        return 0;
    if (type->encoding != PACKED)
        return strlen(order->channels) * type->size;
    bool fits = type->name == CL_UNORM_INT_101010_2
                    ? order->name == CL_RGBA
                    : order->name == CL_RGB || order->name == CL_RGBx;
    return fits ? type->size : 0;
}

bool format_is_supported(cl_image_format format, cl_mem_object_type image_type, cl_mem_flags flags)
{
    const struct channel_order *order = order_of(format);
    const struct channel_type *type = type_of(format);
    if (!order || !type)
        return false;
    switch (order->supported) {
    case NO_TYPES:
        return false;
    case UNPACKED_TYPES:
        return type->encoding != PACKED;
    case BYTE_TYPES:
        return type->size == 1;
    case REAL_TYPES:
        return type->encoding == SNORM || type->encoding == UNORM || type->encoding == FLOATING;
    case DEPTH_TYPES:
        return (type->name == CL_UNORM_INT16 || type->name == CL_FLOAT) &&
               (image_type == CL_MEM_OBJECT_IMAGE2D || image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY);
    case SRGB_TYPES:
        return type->name == CL_UNORM_INT8 && flags & CL_MEM_READ_ONLY;
    }
    return false;
}

size_t format_list(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *formats,
                   size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        for (size_t j = 0; j < COUNT_OF(types); j++) {
            cl_image_format format = {orders[i].name, types[j].name};
            if (!format_is_supported(format, type, flags))
                continue;
            if (count < capacity)
                formats[count] = format;
            count++;
        }
    }
    return count;
}

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

static double clamp(double value, double low, double high)
{
    return isnan(value) ? 0 : fmin(fmax(value, low), high);
}

static uint32_t encode_channel(const struct channel_type *type, union component value)
{
    double most_unsigned = ldexp(1, 8 * type->size) - 1;
    double most_signed = ldexp(1, 8 * type->size - 1) - 1;
    switch (type->encoding) {
    case SNORM:
        return (int32_t)roundevenf(clamp(value.real, -1, 1) * most_signed);
    case UNORM:
        return roundevenf(clamp(value.real, 0, 1) * most_unsigned);
    case SIGNED:
        return (int32_t)clamp(value.integer, -most_signed - 1, most_signed);
    case UNSIGNED:
        return clamp(value.bits, 0, most_unsigned);
    case FLOATING:
    case PACKED:
        break;
    }
    return type->size == 2 ? cl_half_from_float(value.real, CL_HALF_RTE) : value.bits;
}

static float to_srgb(float linear)
{
    return linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
}

void format_encode(cl_image_format format, const void *colour, void *pixel)
{
    IN_PLAIN_FLOAT_MODE;
    static const char components[] = "rgba";
    const struct channel_order *order = order_of(format);
    const struct channel_type *type = type_of(format);
    for (size_t i = 0; order->channels[i]; i++) {
        union component value;
        size_t index = strchr(components, order->channels[i]) - components;
        memcpy(&value, (const char *)colour + index * sizeof(value), sizeof(value));
        if (order->supported == SRGB_TYPES && order->channels[i] != 'a')
            value.real = to_srgb(value.real);
        uint32_t bits = encode_channel(type, value);
        memcpy((char *)pixel + i * type->size, &bits, type->size);
    }
}
