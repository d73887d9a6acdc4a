/* The entry points and the checks that apply to every kind of memory object. */
#include "icd/api/memory.h"

#include "icd/api/info.h"
#include "icd/api/newer.h"
#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/memory/mappings.h"
#include "icd/runtime/memory/svm.h"

static bool has_several(cl_bitfield bits)
{
    return bits & (bits - 1);
}

cl_int check_memory_flags(cl_mem_flags flags)
{
    flags &= ~CL_MEM_KERNEL_READ_AND_WRITE; /* it is valid, and means nothing to an object */
    if (flags & ~(cl_mem_flags)(KERNEL_ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_POINTER_FLAGS))
        return refuse(CL_INVALID_VALUE, "the flags 0x%lx have an unknown bit", flags);
    if (has_several(flags & KERNEL_ACCESS_FLAGS) || has_several(flags & HOST_ACCESS_FLAGS) ||
        (flags & CL_MEM_USE_HOST_PTR && has_several(flags & HOST_POINTER_FLAGS)))
        return refuse(CL_INVALID_VALUE, "the flags 0x%lx contradict each other", flags);
    return CL_SUCCESS;
}

cl_int check_new_memory(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                        const void *host_pointer)
{
    if (!context_from(context))
        return refuse_handle(context, OBJECT_CONTEXT);
    if (properties && *properties)
        return refuse(CL_INVALID_PROPERTY, "property 0x%lx is not supported", *properties);
    cl_int error = check_memory_flags(flags);
    if (error)
        return error;
    if (!host_pointer != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return refuse(CL_INVALID_HOST_PTR,
                      "host_ptr is %sNULL, and the flags have %s CL_MEM_COPY_HOST_PTR",
                      host_pointer ? "not " : "",
                      host_pointer ? "neither CL_MEM_USE_HOST_PTR nor" : "CL_MEM_USE_HOST_PTR or");
    return CL_SUCCESS;
}

cl_int inherit_flags(cl_mem_flags *flags, const struct memory *parent)
{
    if (*flags & HOST_POINTER_FLAGS)
        return refuse(CL_INVALID_VALUE, "a view of another memory object has no host pointer");
    cl_mem_flags kernel = *flags & KERNEL_ACCESS_FLAGS, host = *flags & HOST_ACCESS_FLAGS;
    cl_mem_flags parent_kernel = parent->flags & KERNEL_ACCESS_FLAGS;
    cl_mem_flags parent_host = parent->flags & HOST_ACCESS_FLAGS;
    if ((kernel && parent_kernel & ~CL_MEM_READ_WRITE && kernel != parent_kernel) ||
        (host & ~CL_MEM_HOST_NO_ACCESS && parent_host && host != parent_host))
        return refuse(CL_INVALID_VALUE, "the flags 0x%lx allow more than the parent's 0x%lx",
                      *flags, parent->flags);
    *flags = (kernel ? kernel : parent_kernel) | (host ? host : parent_host) |
             (parent->flags & HOST_POINTER_FLAGS);
    return CL_SUCCESS;
}

cl_int find_memory(const struct submission *submission, cl_mem handle, enum memory_class class,
                   struct memory **memory)
{
    *memory = memory_from(handle);
    if (!*memory)
        return refuse_handle(handle, OBJECT_MEMORY);
    if (class != ANY_MEMORY && !(class == IMAGE ? memory_is_image : memory_is_buffer)(*memory))
        return refuse(CL_INVALID_MEM_OBJECT, "the memory object is not %s",
                      class == IMAGE ? "an image" : "a buffer");
    return check_same_context(submission, &(*memory)->object);
}

/* `access` is in the terms of a map, also for a read or a write. */
static cl_int check_host_access(const struct memory *memory, cl_map_flags access)
{
    if (access & CL_MAP_READ && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return refuse(CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
    if (access & ~CL_MAP_READ && memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return refuse(CL_INVALID_OPERATION,
                      "the memory object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int check_map_flags(cl_map_flags flags)
{
    if (flags & ~(CL_MAP_READ | CL_MAP_WRITE) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
        return refuse(CL_INVALID_VALUE, "the map flags 0x%lx are not valid", flags);
    return CL_SUCCESS;
}

cl_int locate_range(struct memory *buffer, size_t offset, size_t size, struct place *place)
{
    if (offset > buffer->size || size > buffer->size - offset)
        return refuse(CL_INVALID_VALUE, "%zu bytes at offset %zu do not fit in a buffer of %zu",
                      size, offset, buffer->size);
    *place = (struct place){.memory = buffer, .start = buffer->data + offset};
    return CL_SUCCESS;
}

cl_int check_pattern(struct bytes pattern, size_t start, size_t size)
{
    if (!pattern.data)
        return refuse(CL_INVALID_VALUE, "pattern is NULL");
    if (!pattern.size || pattern.size > PATTERN_LIMIT || has_several(pattern.size))
        return refuse(CL_INVALID_VALUE, "pattern_size %zu is not a power of two up to %d",
                      pattern.size, PATTERN_LIMIT);
    if (start % pattern.size || size % pattern.size)
        return refuse(CL_INVALID_VALUE, "the start or the size is not a multiple of pattern_size");
    return CL_SUCCESS;
}

/* A kernel may reach a shared allocation that its launch does not name. */
static bool is_watchable(const struct submission *submission, const void *pointer)
{
    struct memory_object shared;
    return commands_are_followed() && !svm_find(submission->context, pointer, &shared);
}

struct place hold_place(const struct submission *submission, struct place place)
{
    place.memory = svm_hold_allocation(submission->context, place.start);
    place.is_lent = !submission->blocking && !place.memory && commands_are_followed();
    return place;
}

void check_host_range(const void *start, size_t size)
{
    size_t room = platform_options()->check & CHECK_API ? storage_room_at(start) : SIZE_MAX;
    if (size > room)
        report_mistake(
            room ? "the range passes the end of the allocation or buffer that it begins in"
                 : "a pointer lies outside its allocation or buffer, or that has been freed");
}

cl_int submit_host_copy(const struct submission *submission, cl_command_type type,
                        cl_map_flags access, struct place device, struct place host,
                        struct extent extent)
{
    cl_int error = check_host_access(device.memory, access);
    if (error)
        return error;
    check_host_range(host.start, span_of_box(host, extent).end - (uintptr_t)host.start);
    host = hold_place(submission, host);
    error = submit_new(submission, type,
                       access == CL_MAP_READ ? copy_command(host, device, extent)
                                             : copy_command(device, host, extent));
    object_drop((struct object *)host.memory);
    return error;
}

cl_int submit_copy(const struct submission *submission, cl_command_type type, struct place to,
                   struct place from, struct extent extent)
{
    if (boxes_overlap(to, extent, from, extent))
        return refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return submit_new(submission, type, copy_command(to, from, extent));
}

cl_int submit_map(const struct submission *submission, cl_command_type type, cl_map_flags flags,
                  struct place place, struct extent extent)
{
    cl_int error = check_map_flags(flags);
    if (error || (error = check_host_access(place.memory, flags)))
        return error;
    bool for_writing = flags & ~CL_MAP_READ;
    switch (mappings_add(place, extent, for_writing)) {
    case MAPPING_OVERLAPS:
        return refuse(CL_INVALID_OPERATION, "the region overlaps one that is mapped for writing");
    case MAPPING_NO_MEMORY:
        return refuse_no_memory();
    case MAPPING_ADDED:
        break;
    }
    error = submit_new(submission, type, map_command(place, extent, flags != CL_MAP_READ));
    if (error)
        mappings_remove(place.memory, place.start, for_writing, NULL);
    return error;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *pointer,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct memory *memory;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = find_memory(&submission, handle, ANY_MEMORY, &memory)))
        return error;
    /* If the pointer was mapped both ways, this order refuses no later map by mistake. */
    struct mapped_box box;
    if (!mappings_remove(memory, pointer, true, &box) &&
        !mappings_remove(memory, pointer, false, &box))
        return refuse(CL_INVALID_VALUE, "%p is not a mapping of this memory object", pointer);
    box.is_last &= is_watchable(&submission, pointer);
    return submit_new(&submission, CL_COMMAND_UNMAP_MEM_OBJECT, unmap_command(box));
}

cl_int check_migration_flags(cl_mem_migration_flags flags)
{
    if (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return refuse(CL_INVALID_VALUE, "the migration flags 0x%lx have an unknown bit", flags);
    return CL_SUCCESS;
}

/* There is only one memory, so nothing moves. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_migration_flags(flags)))
        return error;
    if (!count || !objects)
        return refuse(CL_INVALID_VALUE, "the list of memory objects is empty");
    struct memory *memory;
    for (cl_uint i = 0; i < count; i++)
        if ((error = find_memory(&submission, objects[i], ANY_MEMORY, &memory)))
            return error;
    return submit(&submission, CL_COMMAND_MIGRATE_MEM_OBJECTS, NULL);
}

cl_int clRetainMemObject(cl_mem memory)
{
    API_CALL;
    return retain_handle(memory, OBJECT_MEMORY);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    API_CALL;
    return release_handle(memory, OBJECT_MEMORY);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void (*function)(cl_mem, void *),
                                        void *user_data)
{
    API_CALL;
    return add_destructor(memory, OBJECT_MEMORY, (destructor_function *)function, user_data);
}

/* It is the same on each of the context's devices. */
static cl_int answer_address(const struct memory *memory, struct query query)
{
    const struct memory *whole =
        memory->parent && memory_is_buffer(memory) ? memory->parent : memory;
    if (whole->sharing != BUFFER_WITH_ADDRESS)
        return refuse(CL_INVALID_OPERATION,
                      "the buffer was not created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    cl_uint count = memory->object.context->device_count;
    cl_int error = answer_size(query, count * sizeof(cl_ulong));
    for (cl_uint i = 0; !error && query.value && i < count; i++)
        ((cl_ulong *)query.value)[i] = (uintptr_t)memory->data;
    return error;
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void *value,
                          size_t *size_out)
{
    API_CALL;
    const struct memory *memory = memory_from(handle);
    if (!memory)
        return refuse_handle(handle, OBJECT_MEMORY);
    struct query query = {capacity, value, size_out};
    void *host_pointer = memory->flags & CL_MEM_USE_HOST_PTR ? memory->data : NULL;
    struct memory_object shared;
    switch (name) {
    case CL_MEM_TYPE:
        return ANSWER(query, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS:
        return ANSWER(query, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE:
        return ANSWER(query, size_t, memory->size);
    case CL_MEM_HOST_PTR:
        return ANSWER(query, void *, host_pointer);
    case CL_MEM_MAP_COUNT:
        return ANSWER(query, cl_uint, memory->map_count);
    case CL_MEM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, memory->object.references);
    case CL_MEM_CONTEXT:
        return ANSWER(query, void *, memory->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return ANSWER(query, void *, memory->parent);
    case CL_MEM_OFFSET:
        return ANSWER(query, size_t, memory->parent ? memory->data - memory->parent->data : 0);
    case CL_MEM_USES_SVM_POINTER:
        return ANSWER(query, cl_bool,
                      host_pointer && svm_find(memory->object.context, host_pointer, &shared));
    case CL_MEM_PROPERTIES:
        return answer_bytes(query, memory->properties,
                            memory->property_count * sizeof(*memory->properties));
    case MEM_DEVICE_ADDRESS:
        return answer_address(memory, query);
    default:
        return refuse_query(name);
    }
}
