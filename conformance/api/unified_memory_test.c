/* Unified memory, the host's own memory, buffers with addresses, and variables by name. */
#include "conformance/api/support.h"
#include "icd/api/newer.h"

#include <pthread.h>
#include <unistd.h>

#define CALL(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static const char add_one[] = "kernel void k(global int *p) { p[get_global_id(0)] += 1; }";

static int *on_device(size_t words)
{
    cl_int error;
    int *pointer = CALL(clDeviceMemAllocINTEL)(context, device, NULL, 4 * words, 0, &error);
    assert_success(error);
    return pointer;
}

static uint64_t ask_of(const void *pointer, cl_mem_info_intel name)
{
    uint64_t answer = 0;
    assert_success(CALL(clGetMemAllocInfoINTEL)(context, pointer, name, 8, &answer, NULL));
    return answer;
}

TEST(a_device_allocation_is_filled_changed_and_copied)
{
    int *words = on_device(64), seven = 7, out[64];
    cl_kernel kernel = build_kernel(add_one, "");
    assert_success(CALL(clEnqueueMemFillINTEL)(queue, words, &seven, 4, 256, 0, NULL, NULL));
    assert_success(CALL(clSetKernelArgMemPointerINTEL)(kernel, 0, words + 32));
    run_items(kernel, 32, NULL);
    assert_success(CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, out, words, 256, 0, NULL, NULL));
    assert_int_equal(out[31], 7);
    assert_int_equal(out[32], 8);
    assert_int_equal(CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, out, words + 1, 256, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(CALL(clMemFreeINTEL)(context, words + 1), CL_INVALID_VALUE);
    assert_success(CALL(clMemFreeINTEL)(context, words));
    assert_success(clReleaseKernel(kernel));
}

TEST(an_allocation_is_known_by_any_address_in_it)
{
    cl_int error;
    cl_mem_properties_intel hints[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                       CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    char *shared = CALL(clSharedMemAllocINTEL)(context, device, hints, 100, 4096, &error);
    assert_int_equal((uintptr_t)shared % 4096, 0);
    assert_int_equal(ask_of(shared + 99, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
    assert_int_equal(ask_of(shared + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), (uintptr_t)shared);
    assert_int_equal(ask_of(shared, CL_MEM_ALLOC_SIZE_INTEL), 100);
    assert_int_equal(ask_of(shared, CL_MEM_ALLOC_DEVICE_INTEL), (uintptr_t)device);
    assert_int_equal(ask_of(shared, CL_MEM_ALLOC_FLAGS_INTEL), hints[1]);
    assert_int_equal(ask_of(shared + 100, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_null(CALL(clHostMemAllocINTEL)(context, hints, 100, 0, &error));
    assert_int_equal(error, CL_INVALID_PROPERTY);
    assert_null(CALL(clHostMemAllocINTEL)(context, NULL, 100, 3, &error));
    assert_int_equal(error, CL_INVALID_VALUE);
    assert_null(CALL(clDeviceMemAllocINTEL)(context, NULL, NULL, 100, 0, &error));
    assert_int_equal(error, CL_INVALID_DEVICE);
    assert_success(CALL(clMemFreeINTEL)(context, shared));
}

static void *open_later(void *gate)
{
    usleep(20000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

/* The user stands behind the gate. Releases both events. */
static void assert_free_waits(void *allocation, cl_event gate, cl_event user)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, open_later, gate), 0);
    assert_success(CALL(clMemBlockingFreeINTEL)(context, allocation));
    assert_int_equal(status_of(user), CL_COMPLETE);
    pthread_join(thread, NULL);
    assert_success(clReleaseEvent(gate));
    assert_success(clReleaseEvent(user));
}

TEST(a_blocking_free_waits_for_the_users_alone)
{
    int *used = on_device(1), *unused = on_device(1);
    cl_event gate = clCreateUserEvent(context, NULL), fill;
    assert_success(CALL(clEnqueueMemFillINTEL)(queue, used, "abcd", 4, 4, 1, &gate, &fill));
    assert_success(CALL(clMemBlockingFreeINTEL)(context, unused));
    assert_free_waits(used, gate, fill);
}

TEST(a_list_of_pointers_leaves_the_other_lists_alone)
{
    int *used = on_device(1);
    cl_kernel kernel = build_kernel("kernel void k(ulong p) { *(global int *)p = 1; }", "");
    assert_success(clSetKernelArg(kernel, 0, sizeof(cl_ulong), &(cl_ulong){(uintptr_t)used}));
    assert_success(
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof(used), &used));
    assert_success(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, NULL));
    cl_kernel clone = clCloneKernel(kernel, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), launch;
    assert_success(clEnqueueTask(queue, clone, 1, &gate, &launch));
    assert_free_waits(used, gate, launch);
    assert_success(clReleaseKernel(clone));
    assert_success(clReleaseKernel(kernel));
}

TEST(a_blocking_free_waits_for_the_commands_of_buffers)
{
    for (int lends = 0; lends < 2; lends++) {
        int *words = CALL(clHostMemAllocINTEL)(context, NULL, 16, 0, NULL), own[4];
        cl_mem buffer = clCreateBuffer(context, lends ? CL_MEM_USE_HOST_PTR : 0, 16,
                                       lends ? words : NULL, NULL);
        cl_event gate = clCreateUserEvent(context, NULL), read;
        assert_success(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 16, lends ? own : words, 1,
                                           &gate, &read));
        assert_success(clReleaseMemObject(buffer));
        assert_free_waits(words, gate, read);
    }
}

TEST(only_unified_memory_is_freed_as_such)
{
    void *other = clSVMAlloc(context, 0, 4, 0);
    assert_int_equal(CALL(clMemFreeINTEL)(context, other), CL_INVALID_VALUE);
    clSVMFree(context, other);
}

TEST(an_argument_may_always_point_at_the_memory_of_the_host)
{
    int words[4] = {1, 2, 3, 4};
    cl_kernel kernel = build_kernel(add_one, "");
    assert_success(clSetKernelArgSVMPointer(kernel, 0, words));
    run_items(kernel, 4, NULL);
    assert_success(clFinish(queue));
    assert_int_equal(words[3], 5);
    assert_success(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM,
                                       sizeof(cl_bool), &(cl_bool){CL_FALSE}));
    run_items(kernel, 4, NULL);
    assert_success(clFinish(queue));
    assert_int_equal(words[3], 6);
    assert_success(clReleaseKernel(kernel));
}

TEST(a_buffer_has_an_address_if_it_asks)
{
    cl_mem_properties properties[] = {MEM_DEVICE_PRIVATE_ADDRESS, CL_TRUE, 0};
    int words[4] = {0};
    cl_mem buffer =
        clCreateBufferWithProperties(context, properties, CL_MEM_COPY_HOST_PTR, 16, words, NULL);
    cl_mem plain = make_buffer(16, NULL);
    cl_ulong address;
    assert_int_equal(clGetMemObjectInfo(plain, MEM_DEVICE_ADDRESS, 8, &address, NULL),
                     CL_INVALID_OPERATION);
    assert_success(clGetMemObjectInfo(buffer, MEM_DEVICE_ADDRESS, 8, &address, NULL));
    cl_kernel kernel = build_kernel(add_one, "");
    assert_success(EXTENSION(clSetKernelArgDevicePointerEXT, cl_int, cl_kernel, cl_uint,
                             cl_ulong)(kernel, 0, address + 8));
    run_items(kernel, 1, NULL);
    read_buffer(buffer, sizeof(words), words);
    assert_memory_equal(words, ((int[]){0, 0, 1, 0}), sizeof(words));
    assert_success(clReleaseKernel(kernel));
    assert_success(clReleaseMemObject(buffer));
    assert_success(clReleaseMemObject(plain));
}

#define EXCHANGE(call, name, size, offset, pointer)                                              \
    EXTENSION(call, cl_int, cl_command_queue, cl_program, const char *, cl_bool, size_t, size_t, \
              void *, cl_uint, cl_event *,                                                       \
              cl_event *)(queue, program, name, CL_TRUE, size, offset, pointer, 0, NULL, NULL)

TEST(variables_are_read_and_written_by_name)
{
    cl_program program = build_program("namespace n { global int pair[2] = {1, 2}; }\n"
                                       "kernel void k() { n::pair[0] += n::pair[1]; }",
                                       "-cl-std=CLC++");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    int word = 10;
    assert_success(EXCHANGE(clEnqueueWriteGlobalVariableINTEL, "n::pair", 4, 4, &word));
    run_items(kernel, 1, NULL);
    assert_success(EXCHANGE(clEnqueueReadGlobalVariableINTEL, "_ZN1n4pairE", 4, 0, &word));
    assert_int_equal(word, 11);
    assert_int_equal(EXCHANGE(clEnqueueReadGlobalVariableINTEL, "n::pair", 4, 5, &word),
                     CL_INVALID_VALUE);
    assert_int_equal(EXCHANGE(clEnqueueReadGlobalVariableINTEL, "other", 4, 0, &word),
                     CL_INVALID_ARG_VALUE);
    assert_success(clReleaseKernel(kernel));
    assert_success(clReleaseProgram(program));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_allocation_is_filled_changed_and_copied),
        cmocka_unit_test(an_allocation_is_known_by_any_address_in_it),
        cmocka_unit_test(a_blocking_free_waits_for_the_users_alone),
        cmocka_unit_test(a_list_of_pointers_leaves_the_other_lists_alone),
        cmocka_unit_test(a_blocking_free_waits_for_the_commands_of_buffers),
        cmocka_unit_test(only_unified_memory_is_freed_as_such),
        cmocka_unit_test(an_argument_may_always_point_at_the_memory_of_the_host),
        cmocka_unit_test(a_buffer_has_an_address_if_it_asks),
        cmocka_unit_test(variables_are_read_and_written_by_name),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
