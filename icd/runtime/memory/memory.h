/* Memory objects: buffers, sub-buffers, images and pipes, and the objects behind shared
 * allocations. The device shares the host's memory, so each has one copy, at an address that never
 * changes. */
#pragma once

#include "compiler/base/spans.h"
#include "device/device.h"
#include "icd/runtime/base/context.h"
#include "icd/runtime/memory/storage.h"
#include "kernels/builtins/image_view.h"

/* How an object is reached by its address. */
enum sharing {
    NOT_SHARED,
    BUFFER_WITH_ADDRESS,
    SVM_ALLOCATION,
    HOST_ALLOCATION,
    DEVICE_ALLOCATION,
    SHARED_ALLOCATION,
};

/* The one property, and the closing zero. */
enum { MEMORY_PROPERTY_LIMIT = 3 };

struct memory {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    char *data; /* a buffer argument is this address */
    size_t size;
    struct image_view view; /* an image argument is the address of this */
    struct memory *parent;  /* held: the object whose bytes these are, or NULL */
    struct storage storage; /* behind `data` */
    bool is_stand_in;       /* for a program's variable, whose life goes on */
    cl_mem_properties properties[MEMORY_PROPERTY_LIMIT];
    size_t property_count;
    atomic_uint map_count;               /* maps less unmaps, as enqueued */
    struct span *read_maps, *write_maps; /* see mappings.c */

    /* See svm.h. */
    enum sharing sharing;
    struct span among_allocations;
    struct memory *lender;    /* held: the allocation whose bytes it uses, or NULL */
    struct users users;       /* under the schedule's lock */
    struct partition *device; /* held: that an allocation was made for, or NULL */
    cl_bitfield hints;        /* the flags of a unified allocation */
    char origin[120];         /* for reports */
};

static inline bool memory_is_buffer(const struct memory *memory)
{
    return memory->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool memory_is_image(const struct memory *memory)
{
    return !memory_is_buffer(memory) && memory->type != CL_MEM_OBJECT_PIPE;
}

static inline bool memory_is_allocation(const struct memory *memory)
{
    return memory->sharing >= SVM_ALLOCATION;
}

/* NULL unless there is an object, and it is an allocation or lies in one. */
static inline struct users *users_of(struct memory *memory)
{
    struct memory *under = memory && memory->lender ? memory->lender : memory;
    return under && memory_is_allocation(under) ? &under->users : NULL;
}

/* Each returns NULL when memory runs out. With `data` NULL, the object gets storage of its own. */
struct memory *memory_create(struct context *context, cl_mem_object_type type, cl_mem_flags flags,
                             size_t size, void *data);
struct memory *memory_create_within(struct memory *parent, cl_mem_object_type type,
                                    cl_mem_flags flags, size_t offset, size_t size);

/* An allocation, which does not keep its context alive. */
struct memory *memory_create_unseen(struct context *context, cl_mem_flags flags, size_t size,
                                    size_t alignment);

/* Whether VARIANT_PADDING bytes on both sides of it can be read. */
bool memory_is_padded(const struct memory *memory);

/* The object as a launch sees it. Call it when the launch runs: maps come and go until then. */
struct memory_object memory_describe(const struct memory *memory, int parameter);
