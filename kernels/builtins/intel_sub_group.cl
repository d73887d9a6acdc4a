/* cl_intel_subgroups, and its forms for other types and for local memory. */

#include "kernels/builtins/pixels.h"

/* The two values of a relative shuffle stand side by side, the lower one first. */
#define SHUFFLES(T, S, U)                                                                      \
    DEFINE(T, intel_sub_group_shuffle, (T x, uint lane), sub_group_shuffle(x, lane))           \
    DEFINE(T, intel_sub_group_shuffle_xor, (T x, uint mask), sub_group_shuffle_xor(x, mask))   \
    OVERLOAD T intel_sub_group_shuffle_down(T lower, T upper, uint delta)                      \
    {                                                                                          \
        uint lane = (__heddle_lane(0) + delta) % __heddle_width(0); \
        T near = sub_group_shuffle(lower, lane), far = sub_group_shuffle(upper, lane); \
        return __heddle_lane(0) + delta < __heddle_width(0) ? near : far;                      \
    }                                                                                          \
    OVERLOAD T intel_sub_group_shuffle_up(T lower, T upper, uint delta)                        \
    {                                                                                          \
        uint lane = (__heddle_lane(0) - delta) % __heddle_width(0); \
        T near = sub_group_shuffle(upper, lane), far = sub_group_shuffle(lower, lane); \
        return delta <= __heddle_lane(0) ? near : far;                                         \
    }
EACH_TYPE(SHUFFLES)

#define COLLECTIVE(T, name) DEFINE(T, intel_sub_group_##name, (T x), sub_group_##name(x))
#define COLLECTIVES(T, name)             \
    COLLECTIVE(T, reduce_##name)         \
    COLLECTIVE(T, scan_inclusive_##name) \
    COLLECTIVE(T, scan_exclusive_##name)
#define NARROW(T)                                                                       \
    DEFINE(T, intel_sub_group_broadcast, (T x, uint lane), sub_group_broadcast(x, lane)) \
    COLLECTIVES(T, add)                                                                 \
    COLLECTIVES(T, min)                                                                 \
    COLLECTIVES(T, max)
NARROW(char)
NARROW(uchar)
NARROW(short)
NARROW(ushort)

/* A block of an image has a row for each component, and is addressed in bytes. A read beyond the
 * edge gives the nearest whole word, and a write there does nothing. */
static ulong read_bytes(view image, int2 at, uint size)
{
    int length = image->width * image->pixel_size;
    global uchar *row = row_at(image, (int3)(0, clamp(at.y, 0, image->height - 1), 0));
    ulong bits = 0;
    for (uint i = 0; i < size; i++) {
        int x = at.x + __heddle_lane(0) * size + i;
        x = x < 0 ? x & 3 : x >= length ? length - 4 + (x - length & 3) : x;
        bits |= (ulong)row[clamp(x, 0, length - 1)] << 8 * i;
    }
    return bits;
}

static void write_bytes(view image, int2 at, uint size, ulong bits)
{
    for (uint i = 0; i < size; i++) {
        uint x = at.x + __heddle_lane(0) * size + i;
        if (x < (uint)(image->width * image->pixel_size) && (uint)at.y < (uint)image->height)
            ((global uchar *)row_at(image, (int3)(0, at.y, 0)))[x] = bits >> 8 * i;
    }
}

PURE_PRIMITIVE view __heddle_image_view(read_only image2d_t);
PURE_PRIMITIVE view __heddle_image_view(write_only image2d_t);
PURE_PRIMITIVE view __heddle_image_view(read_write image2d_t);

#define EACH_PART(V, T, statement)                                 \
    _Pragma("unroll") for (int i = 0; i < (int)(sizeof(V) / sizeof(T)); i++) statement

#define READ(name, V, T, parameters, value)     \
    OVERLOAD V name parameters                  \
    {                                           \
        V block;                                \
        EACH_PART(V, T, ((T *)&block)[i] = value); \
        return block;                           \
    }

#define IMAGE_READ(name, V, T, access)                \
    READ(name, V, T, (access image2d_t image, int2 at), \
         read_bytes(__heddle_image_view(image), at + (int2)(0, i), sizeof(T)))

#define IMAGE_WRITE(name, V, T, access)                                                         \
    OVERLOAD void name(access image2d_t image, int2 at, V block)                                \
    {                                                                                           \
        EACH_PART(V, T, write_bytes(__heddle_image_view(image), at + (int2)(0, i), sizeof(T),   \
                                    ((T *)&block)[i]));                                         \
    }

#define OWN(p) (p)[__heddle_lane(0) + i * __heddle_width(0)]

#define BLOCK(suffix, V, T)                                                  \
    READ(intel_sub_group_block_read##suffix, V, T, (const T *p), OWN(p))     \
    IMAGE_READ(intel_sub_group_block_read##suffix, V, T, read_only)          \
    IMAGE_READ(intel_sub_group_block_read##suffix, V, T, read_write)         \
    IMAGE_WRITE(intel_sub_group_block_write##suffix, V, T, write_only)       \
    IMAGE_WRITE(intel_sub_group_block_write##suffix, V, T, read_write)       \
    OVERLOAD void intel_sub_group_block_write##suffix(T *p, V block)         \
    {                                                                        \
        EACH_PART(V, T, OWN(p) = ((T *)&block)[i]);                          \
    }

#define BLOCKS(suffix, T)      \
    BLOCK(suffix, T, T)        \
    BLOCK(suffix##2, T##2, T)  \
    BLOCK(suffix##4, T##4, T)  \
    BLOCK(suffix##8, T##8, T)
BLOCKS(, uint)
BLOCKS(_ui, uint)
BLOCKS(_uc, uchar)
BLOCKS(_us, ushort)
BLOCKS(_ul, ulong)
BLOCK(_uc16, uchar16, uchar)
BLOCK(_us16, ushort16, ushort)
BLOCK(_ul16, ulong16, ulong)
