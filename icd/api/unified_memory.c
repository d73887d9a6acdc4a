/* The entry points of cl_intel_unified_shared_memory. The host can reach all three kinds of
 * allocation, but the checkers take it that only commands write a device allocation. */
#include "icd/api/extension_functions.h"
#include "icd/api/info.h"
#include "icd/api/svm.h"

static cl_int read_properties(const cl_mem_properties_intel *properties,
                              struct allocation_order *order)
{
    const cl_bitfield placement =
        CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    if (!properties || !*properties)
        return CL_SUCCESS;
    if (*properties != CL_MEM_ALLOC_FLAGS_INTEL || properties[2])
        return refuse(CL_INVALID_PROPERTY, "the only property is CL_MEM_ALLOC_FLAGS_INTEL, once");
    order->hints = properties[1];
    if (order->hints & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL |
                         (order->sharing == SHARED_ALLOCATION ? placement : 0)) ||
        (order->hints & placement) == placement)
        return refuse(CL_INVALID_PROPERTY, "the flags 0x%lx do not suit this kind of allocation",
                      order->hints);
    return CL_SUCCESS;
}

static void *allocate(cl_context handle, cl_device_id device,
                      const cl_mem_properties_intel *properties, struct allocation_order order,
                      cl_int *error_out)
{
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    cl_int error =
        device || order.sharing == DEVICE_ALLOCATION ? check_device(context, device) : CL_SUCCESS;
    if (error || (error = read_properties(properties, &order)) ||
        (error = check_size_and_alignment(order.size, order.alignment)))
        return not_created(error, error_out);
    order.device = (struct partition *)device;
    order.call = call_name();
    return created_if_memory(svm_allocate(context, order), error_out);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *error_out)
{
    API_CALL;
    struct allocation_order order = {HOST_ALLOCATION, .size = size, .alignment = alignment};
    return allocate(context, NULL, properties, order, error_out);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *error_out)
{
    API_CALL;
    struct allocation_order order = {DEVICE_ALLOCATION, .size = size, .alignment = alignment};
    return allocate(context, device, properties, order, error_out);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *error_out)
{
    API_CALL;
    struct allocation_order order = {SHARED_ALLOCATION, .size = size, .alignment = alignment};
    return allocate(context, device, properties, order, error_out);
}

cl_int clMemFreeINTEL(cl_context context, void *pointer)
{
    API_CALL;
    return free_allocation(context, pointer, FREE_UNIFIED);
}

cl_int clMemBlockingFreeINTEL(cl_context context, void *pointer)
{
    API_CALL;
    return free_allocation(context, pointer, FREE_UNIFIED_AFTER_ITS_USERS);
}

static cl_int answer_of_allocation(const struct memory *memory, cl_mem_info_intel name,
                                   struct query query)
{
    static const struct memory none;
    if (!memory || memory->sharing == SVM_ALLOCATION)
        memory = &none;
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return ANSWER(query, cl_uint,
                      memory->sharing == HOST_ALLOCATION     ? CL_MEM_TYPE_HOST_INTEL
                      : memory->sharing == DEVICE_ALLOCATION ? CL_MEM_TYPE_DEVICE_INTEL
                      : memory->sharing == SHARED_ALLOCATION ? CL_MEM_TYPE_SHARED_INTEL
                                                             : CL_MEM_TYPE_UNKNOWN_INTEL);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return ANSWER(query, void *, memory->data);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return ANSWER(query, size_t, memory->size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return ANSWER(query, void *, memory->device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return ANSWER(query, cl_bitfield, memory->hints);
    default:
        return refuse_query(name);
    }
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void *pointer, cl_mem_info_intel name,
                              size_t capacity, void *value, size_t *size_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return refuse_handle(handle, OBJECT_CONTEXT);
    struct memory *memory = svm_hold_allocation(context, pointer);
    cl_int error = answer_of_allocation(memory, name, (struct query){capacity, value, size_out});
    object_drop((struct object *)memory);
    return error;
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *target, const void *pattern,
                             size_t pattern_size, size_t size, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    return begin_submission(&submission, queue, wait_count, wait_list, event)
               ?: submit_shared_fill(&submission, CL_COMMAND_MEMFILL_INTEL, target,
                                     (struct bytes){pattern, pattern_size}, size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *target, cl_int value, size_t size,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    return clEnqueueMemFillINTEL(queue, target, &(cl_uchar){value}, 1, size, wait_count, wait_list,
                                 event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *target,
                            const void *source, size_t size, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    submission.blocking = blocking;
    return error ?: submit_shared_copy(&submission, CL_COMMAND_MEMCPY_INTEL, target, source, size);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size,
                                cl_mem_migration_flags flags, cl_uint wait_count,
                                const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_migration_flags(flags)) ||
        (error = check_shared_range(submission.context, pointer, size)))
        return error;
    return submit(&submission, CL_COMMAND_MIGRATEMEM_INTEL, NULL);
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *pointer, size_t size,
                               cl_mem_advice_intel advice, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    API_CALL;
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    if (error || (error = check_shared_range(submission.context, pointer, size)))
        return error;
    if (advice)
        return refuse(CL_INVALID_VALUE, "the device takes no advice but 0");
    return submit(&submission, CL_COMMAND_MEMADVISE_INTEL, NULL);
}

const struct named_function unified_memory_functions[] = {
    NAMED_FUNCTION(clHostMemAllocINTEL),     NAMED_FUNCTION(clDeviceMemAllocINTEL),
    NAMED_FUNCTION(clSharedMemAllocINTEL),   NAMED_FUNCTION(clMemFreeINTEL),
    NAMED_FUNCTION(clMemBlockingFreeINTEL),  NAMED_FUNCTION(clGetMemAllocInfoINTEL),
    NAMED_FUNCTION(clEnqueueMemFillINTEL),   NAMED_FUNCTION(clEnqueueMemsetINTEL),
    NAMED_FUNCTION(clEnqueueMemcpyINTEL),    NAMED_FUNCTION(clEnqueueMigrateMemINTEL),
    NAMED_FUNCTION(clEnqueueMemAdviseINTEL), {0},
};
