/* Memory objects: their bytes and their parents. */
#include "icd/runtime/memory/memory.h"
#include "icd/runtime/base/platform.h"

#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/memory/mapped.h"
#include "icd/runtime/memory/mappings.h"

static void destroy_memory(struct object *object)
{
    struct memory *memory = (struct memory *)object;
    mappings_clear(memory);
    if (!memory->parent)
        follow_forget_memory(memory->data, memory->size);
    if (!memory->parent && !(memory->flags & CL_MEM_USE_HOST_PTR)) {
        mapped_remove_all(memory->data, memory->size); /* as after an unmap that failed */
        device_tell(platform_device(),
                    (struct memory_event){MEMORY_FREED, memory->data, .size = memory->size});
    }
    storage_free(&memory->storage);
    object_drop((struct object *)memory->parent);
}

struct memory *memory_create(struct context *context, cl_mem_object_type type, cl_mem_flags flags,
                             size_t size, void *data)
{
    struct memory *memory = object_create(OBJECT_MEMORY, sizeof(*memory), context, destroy_memory);
    if (!memory)
        return NULL;
    if (data) {
        storage_borrow(&memory->storage, context, data, size);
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

unsigned memory_access_flags(cl_mem_flags flags)
{
    return (flags & CL_MEM_READ_ONLY ? MEMORY_READ_ONLY : 0) |
           (flags & CL_MEM_WRITE_ONLY ? MEMORY_WRITE_ONLY : 0);
}

struct memory_object memory_describe(const struct memory *memory, int parameter)
{
    unsigned flags = memory_access_flags(memory->flags);
    if (is_mapped(memory->data, memory->size))
        flags |= MEMORY_MAPPED | MEMORY_HOST_SEES;
    if (memory->flags & CL_MEM_USE_HOST_PTR)
        flags |= MEMORY_HOST_SEES;
    return (struct memory_object){
        .base = memory->data, .size = memory->size, .parameter = parameter, .flags = flags};
}
