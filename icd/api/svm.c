/* The entry points for shared virtual memory. */
#include "icd/api/svm.h"

#include "icd/runtime/commands/event.h"

cl_int check_size_and_alignment(size_t size, cl_uint alignment)
{
    if (!size || size > platform_allocation_limit())
        return refuse(CL_INVALID_BUFFER_SIZE, "the size %zu is not between 1 and %lu", size,
                      platform_allocation_limit());
    if (alignment && SVM_ALIGNMENT_LIMIT % alignment)
        return refuse(CL_INVALID_VALUE, "the alignment %u is not a power of two up to %d",
                      alignment, SVM_ALIGNMENT_LIMIT);
    return CL_SUCCESS;
}

static cl_int check_allocation(cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_svm_mem_flags grain = flags & ~(cl_svm_mem_flags)KERNEL_ACCESS_FLAGS;
    if (grain && (grain & ~CL_MEM_SVM_ATOMICS) != CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return refuse(CL_INVALID_VALUE, "the flags 0x%lx are not valid for SVM", flags);
    return check_size_and_alignment(size, alignment)
               ?: check_memory_flags(flags & KERNEL_ACCESS_FLAGS);
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), NULL);
    if (check_allocation(flags, size, alignment))
        return NULL;
    struct allocation_order order = {SVM_ALLOCATION, flags, size, alignment, .call = call_name()};
    return created_if_memory(svm_allocate(context, order), NULL);
}

cl_int free_allocation(cl_context handle, void *pointer, enum freeing how)
{
    struct context *context = context_from(handle);
    if (!context)
        return refuse_handle(handle, OBJECT_CONTEXT);
    struct memory *memory = svm_hold_allocation(context, pointer);
    bool is_found =
        memory && memory->data == pointer && (how == FREE_SVM || memory->sharing != SVM_ALLOCATION);
    if (is_found && how == FREE_UNIFIED_AFTER_ITS_USERS)
        context_await_users(context, &memory->users);
    else if (is_found && platform_options()->check & CHECK_API &&
             context_is_using(context, &memory->users))
        report_mistake("the host has not waited for a command that uses the allocation");
    object_drop((struct object *)memory);
    if (pointer && !(is_found && svm_free(context, pointer)))
        return refuse(CL_INVALID_VALUE, "%p is not %s allocation of this context", pointer,
                      how == FREE_SVM ? "an SVM" : "a unified");
    return CL_SUCCESS;
}

void clSVMFree(cl_context context, void *pointer)
{
    API_CALL;
    free_allocation(context, pointer, FREE_SVM);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
                        svm_free_function *function, void *user_data, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error)
        return error;
    if (!count != !pointers)
        return refuse(CL_INVALID_VALUE, "svm_pointers is %sNULL and has %u pointers",
                      pointers ? "not " : "", count);
    return submit_new(&submission, CL_COMMAND_SVM_FREE,
                      svm_free_command(submission.queue, count, pointers, function, user_data));
}

cl_int check_shared_range(struct context *context, const void *start, size_t size)
{
    const char *pointer = start;
    if (!pointer)
        return refuse(CL_INVALID_VALUE, "a pointer is NULL");
    struct memory_object shared;
    if (!svm_find(context, pointer, &shared))
        check_host_range(pointer, size);
    else if (size > shared.size - (pointer - (char *)shared.base))
        return refuse(CL_INVALID_VALUE,
                      "%zu bytes at offset %td pass the end of an allocation of %lu", size,
                      pointer - (char *)shared.base, shared.size);
    return CL_SUCCESS;
}

cl_int submit_shared_copy(const struct submission *submission, cl_command_type type, void *target,
                          const void *source, size_t size)
{
    cl_int error = check_shared_range(submission->context, target, size);
    if (error || (error = check_shared_range(submission->context, source, size)))
        return error;
    struct place to = hold_place(submission, (struct place){.start = target});
    struct place from = hold_place(submission, (struct place){.start = (char *)source});
    error = submit_copy(submission, type, to, from, one_row(size));
    object_drop((struct object *)to.memory);
    object_drop((struct object *)from.memory);
    return error;
}

cl_int submit_shared_fill(const struct submission *submission, cl_command_type type, void *target,
                          struct bytes pattern, size_t size)
{
    cl_int error = check_shared_range(submission->context, target, size);
    if (error || (error = check_pattern(pattern, (uintptr_t)target, size)))
        return error;
    struct place to = {svm_hold_allocation(submission->context, target), .start = target};
    error = submit_new(submission, type, fill_command(to, one_row(size), pattern));
    object_drop((struct object *)to.memory);
    return error;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *target,
                          const void *source, size_t size, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    submission.blocking = blocking;
    return error ?: submit_shared_copy(&submission, CL_COMMAND_SVM_MEMCPY, target, source, size);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern_data,
                           size_t pattern_size, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    return begin_submission(&submission, queue, wait_count, wait_list, event)
               ?: submit_shared_fill(&submission, CL_COMMAND_SVM_MEMFILL, pointer,
                                     (struct bytes){pattern_data, pattern_size}, size);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_shared_range(submission.context, pointer, size)) ||
        (error = check_map_flags(flags)))
        return error;
    if (!size)
        return refuse(CL_INVALID_VALUE, "the size is 0");
    submission.blocking = blocking;
    return submit(&submission, CL_COMMAND_SVM_MAP, NULL);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_shared_range(submission.context, pointer, 0)))
        return error;
    return submit(&submission, CL_COMMAND_SVM_UNMAP, NULL);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_migration_flags(flags)))
        return error;
    if (!count || !pointers)
        return refuse(CL_INVALID_VALUE, "the list of pointers is empty");
    for (cl_uint i = 0; i < count; i++)
        if ((error = check_shared_range(submission.context, pointers[i], sizes ? sizes[i] : 0)))
            return error;
    return submit(&submission, CL_COMMAND_SVM_MIGRATE_MEM, NULL);
}
