/* The entry points for shared virtual memory. */
#include "icd/runtime/memory/svm.h"

#include "icd/api/memory.h"
#include "icd/runtime/base/platform.h"

static cl_int check_allocation(cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_svm_mem_flags grain = flags & ~(cl_svm_mem_flags)KERNEL_ACCESS_FLAGS;
    if (grain && (grain & ~CL_MEM_SVM_ATOMICS) != CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return refuse(CL_INVALID_VALUE, "the flags 0x%lx are not valid for SVM", flags);
    if (!size || size > platform_allocation_limit())
        return refuse(CL_INVALID_BUFFER_SIZE, "the size %zu is not between 1 and %lu", size,
                      platform_allocation_limit());
    if (alignment && SVM_ALIGNMENT_LIMIT % alignment)
        return refuse(CL_INVALID_VALUE, "the alignment %u is not a power of two up to %d",
                      alignment, SVM_ALIGNMENT_LIMIT);
    return check_memory_flags(flags & KERNEL_ACCESS_FLAGS);
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), NULL);
    if (check_allocation(flags, size, alignment))
        return NULL;
    return created_if_memory(svm_allocate(context, flags, size, alignment), NULL);
}

void clSVMFree(cl_context handle, void *pointer)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        refuse_handle(handle, OBJECT_CONTEXT);
    else if (pointer && !svm_free(context, pointer))
        refuse(CL_INVALID_VALUE, "%p is not an SVM allocation of this context", pointer);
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

/* Host memory may stand in for SVM in these commands, and its end is not known. */
static cl_int check_range(struct context *context, const char *pointer, size_t size)
{
    if (!pointer)
        return refuse(CL_INVALID_VALUE, "a pointer is NULL");
    struct memory_object shared;
    if (svm_find(context, pointer, &shared) && size > shared.size - (pointer - (char *)shared.base))
        return refuse(CL_INVALID_VALUE,
                      "%zu bytes at offset %td pass the end of an allocation of %lu", size,
                      pointer - (char *)shared.base, shared.size);
    return CL_SUCCESS;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *target,
                          const void *source, size_t size, cl_uint wait_count,
                          const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_range(submission.context, target, size)) ||
        (error = check_range(submission.context, source, size)))
        return error;
    submission.blocking = blocking;
    struct place to = {.start = target, .is_lent = is_lent_by_host(&submission, target)},
                 from = {.start = (char *)source, .is_lent = is_lent_by_host(&submission, source)};
    return submit_copy(&submission, CL_COMMAND_SVM_MEMCPY, to, from, one_row(size));
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern_data,
                           size_t pattern_size, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    struct bytes pattern = {pattern_data, pattern_size};
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_range(submission.context, pointer, size)) ||
        (error = check_pattern(pattern, (uintptr_t)pointer, size)))
        return error;
    return submit_new(&submission, CL_COMMAND_SVM_MEMFILL,
                      fill_command((struct place){.start = pointer}, one_row(size), pattern));
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_range(submission.context, pointer, size)) ||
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
    if (error || (error = check_range(submission.context, pointer, 0)))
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
    for (cl_uint i = 0; i < count; i++) {
        struct memory_object shared;
        if (!svm_find(submission.context, pointers[i], &shared))
            return refuse(CL_INVALID_VALUE, "svm_pointers[%u] is not in an SVM allocation", i);
        if ((error = check_range(submission.context, pointers[i], sizes ? sizes[i] : 0)))
            return error;
    }
    return submit(&submission, CL_COMMAND_SVM_MIGRATE_MEM, NULL);
}
