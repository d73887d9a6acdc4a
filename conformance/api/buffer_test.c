/* Buffers, sub-buffers and shared virtual memory. */
#include "conformance/api/support.h"

static const char letters[] = "abcdefghijklmnop";

static void assert_holds(cl_mem buffer, const char *expected)
{
    char contents[64] = "";
    read_buffer(buffer, strlen(expected), contents);
    assert_string_equal(contents, expected);
}

static cl_mem make_part(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size,
                        cl_int *error)
{
    cl_buffer_region region = {origin, size};
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, error);
}

TEST(absurd_sizes_and_ranges_are_refused)
{
    cl_int error;
    assert_null(clCreateBuffer(context, 0, SIZE_MAX, NULL, &error));
    assert_int_equal(error, CL_INVALID_BUFFER_SIZE);
    assert_null(clSVMAlloc(context, 0, SIZE_MAX, 0));

    cl_mem buffer = make_buffer(16, letters);
    char bytes[16];
    assert_int_equal(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 8, -4, bytes, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    size_t zero[3] = {0}, wraps[3] = {0, SIZE_MAX / 4 + 1, 0}, region[3] = {4, 1, 1};
    assert_int_equal(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, wraps, zero, region, 4, 0, 0,
                                             0, bytes, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_success(clReleaseMemObject(buffer));
}

TEST(rectangles_may_interleave_but_not_overlap)
{
    cl_mem buffer = make_buffer(16, letters);
    size_t left[3] = {0}, right[3] = {2, 1, 0}, middle[3] = {1, 2, 0}, region[3] = {2, 3, 1};
    assert_success(clEnqueueCopyBufferRect(queue, buffer, buffer, left, right, region, 4, 0, 4, 0,
                                           0, NULL, NULL));
    assert_holds(buffer, "abcdefabijefmnij");
    region[1] = 2;
    assert_int_equal(clEnqueueCopyBufferRect(queue, buffer, buffer, middle, right, region, 4, 0, 4,
                                             0, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);

    char host[] = "........";
    size_t inside[3] = {1, 0, 0};
    assert_success(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, middle, inside, region, 4, 0, 4,
                                           0, host, 0, NULL, NULL));
    assert_string_equal(host, ".je..ni.");
    assert_success(clReleaseMemObject(buffer));
}

TEST(fills_repeat_patterns_of_every_size)
{
    enum { SIZE = 100 * 1024 + 256 };
    static unsigned char contents[SIZE];
    unsigned char pattern[128];
    for (size_t i = 0; i < sizeof(pattern); i++)
        pattern[i] = i + 1;
    for (size_t size = 1; size <= sizeof(pattern); size *= 2) {
        memset(contents, 0, SIZE);
        cl_mem buffer = make_buffer(SIZE, contents);
        assert_success(
            clEnqueueFillBuffer(queue, buffer, pattern, size, 128, SIZE - 256, 0, NULL, NULL));
        read_buffer(buffer, SIZE, contents);
        for (size_t i = 0; i < SIZE; i++)
            assert_int_equal(contents[i], i < 128 || i >= SIZE - 128 ? 0 : i % size + 1);
        assert_success(clReleaseMemObject(buffer));
    }
}

TEST(the_flag_for_queries_of_image_formats_is_no_error)
{
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_KERNEL_READ_AND_WRITE, 16, NULL, &error);
    assert_success(error);
    assert_success(clReleaseMemObject(buffer));
}

TEST(a_sub_buffer_shares_bytes_and_flags_with_its_parent)
{
    char host[512] = "";
    cl_int error;
    cl_mem parent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_HOST_WRITE_ONLY,
                                   sizeof(host), host, NULL);
    assert_null(make_part(parent, 0, 64, 16, &error));
    assert_int_equal(error, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_null(make_part(parent, CL_MEM_HOST_READ_ONLY, 128, 16, &error));
    assert_int_equal(error, CL_INVALID_VALUE);

    cl_mem part = make_part(parent, 0, 128, 256, NULL);
    assert_int_equal(clEnqueueCopyBuffer(queue, parent, part, 130, 0, 8, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);
    assert_success(clReleaseMemObject(parent));
    assert_success(clEnqueueWriteBuffer(queue, part, CL_TRUE, 2, 16, letters, 0, NULL, NULL));
    assert_string_equal(host + 130, letters);
    assert_int_equal(clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 1, host, 0, NULL, NULL),
                     CL_INVALID_OPERATION);
    assert_success(clReleaseMemObject(part));
}

TEST(each_map_takes_one_unmap)
{
    cl_mem buffer = make_buffer(16, letters);
    char *mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 4, 4, 0, NULL, NULL, NULL);
    memset(mapped, '-', 4);
    cl_uint count;
    assert_success(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof(count), &count, NULL));
    assert_int_equal(count, 1);
    assert_int_equal(clEnqueueUnmapMemObject(queue, buffer, mapped + 1, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_success(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    assert_int_equal(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_success(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, NULL, NULL));
    assert_holds(buffer, "abcd----ijklmnop");
    assert_success(clReleaseMemObject(buffer));
}

TEST(there_may_be_more_buffers_than_a_process_has_mappings)
{
    enum { COUNT = 70000 };
    static cl_mem buffers[COUNT];
    for (int i = 0; i < COUNT; i++)
        buffers[i] = make_buffer(sizeof(i), &i);
    for (int i = 0, value; i < COUNT; i++) {
        read_buffer(buffers[i], sizeof(value), &value);
        assert_int_equal(value, i);
        assert_success(clReleaseMemObject(buffers[i]));
    }
}

TEST(a_kernel_that_runs_off_a_buffer_fails_before_it_reaches_another)
{
    cl_kernel kernel = build_kernel("kernel void run_off(global int *p, long step) {"
                                    "    for (long i = 0; i < 1L << 40; i++) p[i * step] = -1;"
                                    "}",
                                    NULL);
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++)
        buffers[i] = make_buffer(16, letters);
    for (cl_long step = -1; step <= 1; step += 2) {
        cl_event event;
        assert_success(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1]));
        assert_success(clSetKernelArg(kernel, 1, sizeof(step), &step));
        assert_success(clEnqueueTask(queue, kernel, 0, NULL, &event));
        assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        assert_success(clReleaseEvent(event));
    }
    assert_holds(buffers[0], letters);
    assert_holds(buffers[2], letters);
    for (int i = 0; i < 3; i++)
        assert_success(clReleaseMemObject(buffers[i]));
    assert_success(clReleaseKernel(kernel));
}

TEST(shared_memory_is_aligned_and_its_commands_stay_inside_it)
{
    char *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 17, 4096);
    assert_int_equal((uintptr_t)shared % 4096, 0);
    assert_success(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, letters, 17, 0, NULL, NULL));
    assert_success(clEnqueueSVMMemFill(queue, shared + 2, "-+", 2, 6, 0, NULL, NULL));
    assert_success(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 17, 0, NULL, NULL));
    assert_string_equal(shared, "ab-+-+-+ijklmnop");
    assert_success(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    assert_int_equal(clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 1, letters, 17, 0, NULL, NULL),
                     CL_INVALID_VALUE);
    assert_int_equal(clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 1, shared, 2, 0, NULL, NULL),
                     CL_MEM_COPY_OVERLAP);

    assert_success(clEnqueueSVMFree(queue, 1, (void **)&shared, NULL, NULL, 0, NULL, NULL));
    assert_success(clFinish(queue));
    clSVMFree(context, shared);
    assert_non_null(strstr(last_message, "is not an SVM allocation"));
}

TEST(shared_memory_with_atomics_must_be_fine_grained)
{
    assert_null(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0));
    assert_null(clSVMAlloc(context, 0, 4, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absurd_sizes_and_ranges_are_refused),
        cmocka_unit_test(rectangles_may_interleave_but_not_overlap),
        cmocka_unit_test(fills_repeat_patterns_of_every_size),
        cmocka_unit_test(the_flag_for_queries_of_image_formats_is_no_error),
        cmocka_unit_test(a_sub_buffer_shares_bytes_and_flags_with_its_parent),
        cmocka_unit_test(each_map_takes_one_unmap),
        cmocka_unit_test(there_may_be_more_buffers_than_a_process_has_mappings),
        cmocka_unit_test(a_kernel_that_runs_off_a_buffer_fails_before_it_reaches_another),
        cmocka_unit_test(shared_memory_is_aligned_and_its_commands_stay_inside_it),
        cmocka_unit_test(shared_memory_with_atomics_must_be_fine_grained),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
