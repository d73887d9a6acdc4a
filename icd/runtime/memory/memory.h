/* Memory objects: buffers, sub-buffers and images. The device shares the host's memory, so each
 * has one copy, at an address that never changes. */
#pragma once

#include "compiler/base/spans.h"
#include "device/device.h"
#include "icd/runtime/base/context.h"
#include "icd/runtime/memory/storage.h"
#include "kernels/builtins/image_view.h"

struct memory {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    char *data; /* a buffer argument is this address */
    size_t size;
    struct image_view view;              /* an image argument is the address of this */
    struct memory *parent;               /* held: the object whose bytes these are, or NULL */
    struct storage storage;              /* behind `data` */
    bool has_properties;                 /* it was given a list, which can only be empty */
    atomic_uint map_count;               /* maps less unmaps, as enqueued */
    struct span *read_maps, *write_maps; /* see mappings.c */
};

static inline bool memory_is_image(const struct memory *memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER;
}

/* Each returns NULL when memory runs out. With `data` NULL, the object gets storage of its own. */
struct memory *memory_create(struct context *context, cl_mem_object_type type, cl_mem_flags flags,
                             size_t size, void *data);
struct memory *memory_create_within(struct memory *parent, cl_mem_object_type type,
                                    cl_mem_flags flags, size_t offset, size_t size);

/* Whether VARIANT_PADDING bytes on both sides of it can be read. */
bool memory_is_padded(const struct memory *memory);

/* MEMORY_READ_ONLY and MEMORY_WRITE_ONLY, as the API's flags give them. */
unsigned memory_access_flags(cl_mem_flags flags);

/* The object as a launch sees it. Call it when the launch runs: maps come and go until then. */
struct memory_object memory_describe(const struct memory *memory, int parameter);
