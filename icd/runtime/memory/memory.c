/* Memory objects: their bytes and their parents. */
#include "icd/runtime/memory/memory.h"
#include "icd/runtime/base/platform.h"

#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/memory/mapped.h"
#include "icd/runtime/memory/mappings.h"
#include "icd/runtime/memory/svm.h"

static void destroy_memory(struct object *object)
{
    struct memory *memory = (struct memory *)object;
    if (memory->sharing == BUFFER_WITH_ADDRESS)
        svm_unlist_buffer(memory);
    object_drop((struct object *)memory->device);
    mappings_clear(memory);
    if (!memory->parent && !memory->is_stand_in)
        follow_forget_memory(memory->data, memory->size);
    follow_forget_users(&memory->users);
    if (!memory->parent && !(memory->flags & CL_MEM_USE_HOST_PTR)) {
        mapped_remove_all(memory->data, memory->size); /* as after an unmap that failed */
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_FREED, memory->data, .size = memory->size});
    }
    storage_free(&memory->storage);
    object_drop((struct object *)memory->parent);
    object_drop((struct object *)memory->lender);
}

struct memory *memory_create(struct context *context, cl_mem_object_type type, cl_mem_flags flags,
                             size_t size, void *data)
{
    struct memory *memory = object_create(OBJECT_MEMORY, sizeof(*memory), context, destroy_memory);
    if (!memory)
        return NULL;
    if (data) {
        storage_borrow(&memory->storage, context, data, size);
        memory->lender = svm_hold_allocation(context, data);
    } else if (!storage_allocate(&memory->storage, context, size)) {
        object_release(&memory->object);
        return NULL;
    }
    memory->type = type;
    memory->flags = flags;
    memory->data = memory->storage.data;
    memory->size = size;
    return memory;
}

struct memory *memory_create_unseen(struct context *context, cl_mem_flags flags, size_t size,
                                    size_t alignment)
{
    struct memory *memory = object_create(OBJECT_MEMORY, sizeof(*memory), NULL, destroy_memory);
    if (!memory)
        return NULL;
    size_t padding = alignment > MEMORY_ALIGNMENT ? alignment : 0;
    if (!storage_allocate(&memory->storage, context, size + padding)) {
        object_drop(&memory->object);
        return NULL;
    }
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags;
    memory->data = (char *)round_up((uintptr_t)memory->storage.data, padding ?: 1);
    memory->size = size;
    return memory;
}

struct memory *memory_create_within(struct memory *parent, cl_mem_object_type type,
                                    cl_mem_flags flags, size_t offset, size_t size)
{
    struct memory *memory =
        memory_create(parent->object.context, type, flags, size, parent->data + offset);
    if (memory) {
        object_hold(&parent->object);
        memory->parent = parent;
    }
    return memory;
}

bool memory_is_padded(const struct memory *memory)
{
    while (memory->parent)
        memory = memory->parent;
    return memory->storage.mapped_size != 0;
}

struct memory_object memory_describe(const struct memory *memory, int parameter)
{
    static const char *const kinds[SHARED_ALLOCATION + 1] = {
        [HOST_ALLOCATION] = "host allocation",
        [DEVICE_ALLOCATION] = "device allocation",
        [SHARED_ALLOCATION] = "shared allocation",
    };
    const char *kind = kinds[memory->sharing];
    if (!kind && memory_is_allocation(memory) && parameter < 0)
        kind = "shared allocation";
    if (!kind)
        kind = memory_is_image(memory) ? "image" : memory_is_buffer(memory) ? "buffer" : "pipe";

    unsigned flags = (memory->flags & CL_MEM_READ_ONLY ? MEMORY_READ_ONLY : 0) |
                     (memory->flags & CL_MEM_WRITE_ONLY ? MEMORY_WRITE_ONLY : 0) |
                     (memory->flags & CL_MEM_SVM_ATOMICS ? MEMORY_HOST_SYNCS : 0) |
                     (memory->type == CL_MEM_OBJECT_PIPE ? MEMORY_OF_PIPE : 0);
    if (is_mapped(memory->data, memory->size))
        flags |= MEMORY_MAPPED | MEMORY_HOST_SEES;
    if (memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER))
        flags |= MEMORY_HOST_SEES;
    if (memory->sharing == HOST_ALLOCATION || memory->sharing == SHARED_ALLOCATION)
        flags |= MEMORY_HOST_SEES | MEMORY_HOST_MAY_SYNC;
    return (struct memory_object){memory->data, memory->size,
                                  parameter,    flags,
                                  kind,         .origin = *memory->origin ? memory->origin : NULL};
}
