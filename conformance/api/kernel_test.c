/* Kernel objects, their arguments, and the ranges that they are launched over. */
#include "conformance/api/support.h"

static const char count_source[] =
    "kernel void count(global int *visits) {\n"
    "    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1);\n"
    "    visits[y * get_global_size(0) + x] += 1;\n"
    "}";

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                     const size_t *local)
{
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL);
}

/* The buffer becomes the kernel's first argument. */
static cl_mem give_zeros(cl_kernel kernel, size_t count)
{
    cl_int *zeros = calloc(count, sizeof(*zeros));
    cl_mem buffer = make_buffer(count * sizeof(*zeros), zeros);
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    free(zeros);
    return buffer;
}

static cl_int first_of(cl_mem buffer)
{
    cl_int value;
    read_buffer(buffer, sizeof(value), &value);
    return value;
}

static void release(cl_kernel kernel, cl_mem buffer)
{
    assert_success(clReleaseKernel(kernel));
    assert_success(clReleaseMemObject(buffer));
}

static void assert_each_visited_once(cl_kernel kernel, size_t offset, const size_t global[2],
                                     const size_t *local)
{
    size_t count = global[0] * global[1], room = count + 1024;
    cl_mem buffer = give_zeros(kernel, room);
    assert_success(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){offset, 0}, global, local, 0,
                                          NULL, NULL));
    cl_int *visits = calloc(room, sizeof(*visits));
    read_buffer(buffer, room * sizeof(*visits), visits);
    for (size_t i = 0; i < room; i++)
        assert_int_equal(visits[i], i < count);
    free(visits);
    assert_success(clReleaseMemObject(buffer));
}

TEST(arguments_of_every_kind_arrive_as_they_were_at_the_launch)
{
    cl_kernel kernel = build_kernel(
        "struct pair { char a; long b; };\n"
        "kernel void k(global int *out, char c, float3 v, struct pair p, local int *one,\n"
        "              local long16 *two, global int *none) {\n"
        "    *one = c;\n"
        "    *two = p.b;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    *out = *one + (int)v.z + p.a + two->sf + (none ? 9 : 0) + (size_t)two % 128;\n"
        "}",
        NULL);
    cl_mem buffer = give_zeros(kernel, 1);
    struct {
        cl_char a;
        cl_long b;
    } pair = {30, 4000};
    assert_success(clSetKernelArg(kernel, 1, 1, &(cl_char){-1}));
    assert_success(clSetKernelArg(kernel, 2, sizeof(cl_float3), &(cl_float3){{1, 2, 200}}));
    assert_success(clSetKernelArg(kernel, 3, sizeof(pair), &pair));
    assert_success(clSetKernelArg(kernel, 4, 4, NULL));
    assert_success(clSetKernelArg(kernel, 5, 128, NULL));
    assert_int_equal(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    assert_non_null(strstr(last_message, "none"));
    assert_success(clSetKernelArg(kernel, 6, sizeof(cl_mem), NULL));

    cl_kernel clone = clCloneKernel(kernel, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    assert_success(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    pair.b = 5000;
    assert_success(clSetKernelArg(kernel, 3, sizeof(pair), &pair));
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(first_of(buffer), 4229);
    assert_success(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    assert_int_equal(first_of(buffer), 5229);
    assert_success(clEnqueueTask(queue, clone, 0, NULL, NULL));
    assert_int_equal(first_of(buffer), 4229);
    assert_success(clReleaseEvent(gate));
    assert_success(clReleaseKernel(clone));
    release(kernel, buffer);
}

TEST(wrong_arguments_are_refused_by_name)
{
    cl_kernel kernel = build_kernel(
        "kernel void k(global int *out, int n, local int *spare, image2d_t i, sampler_t s) {}", "");
    cl_mem buffer = give_zeros(kernel, 1);
    assert_int_equal(clSetKernelArg(kernel, 5, 4, &buffer), CL_INVALID_ARG_INDEX);
    assert_int_equal(clSetKernelArg(kernel, 0, 4, &buffer), CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 0, 8, &queue), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(kernel, 1, 8, &buffer), CL_INVALID_ARG_SIZE);
    assert_non_null(strstr(last_message, "argument 1 (int n) of kernel k takes 4 bytes, not 8"));
    assert_int_equal(clSetKernelArg(kernel, 1, 4, NULL), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(kernel, 2, 8, &buffer), CL_INVALID_ARG_VALUE);
    assert_int_equal(clSetKernelArg(kernel, 2, 0, NULL),
                     is_version_3_1() ? CL_SUCCESS : CL_INVALID_ARG_SIZE);
    assert_int_equal(clSetKernelArg(kernel, 3, 8, &buffer), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(kernel, 4, 8, &buffer), CL_INVALID_SAMPLER);
    assert_int_equal(clSetKernelArgSVMPointer(kernel, 1, NULL), CL_INVALID_ARG_VALUE);
    release(kernel, buffer);
}

TEST(an_argument_that_was_released_long_ago_is_refused)
{
    cl_kernel kernel = build_kernel(count_source, NULL);
    for (int is_part = 0; is_part < 2; is_part++) {
        cl_mem whole = give_zeros(kernel, 1);
        if (is_part) {
            cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                            &(cl_buffer_region){0, 4}, NULL);
            assert_success(clSetKernelArg(kernel, 0, sizeof(part), &part));
            assert_success(clReleaseMemObject(part));
        }
        assert_success(clReleaseMemObject(whole));
        for (int i = 0; i < 2000; i++)
            assert_success(clReleaseMemObject(make_buffer(4, NULL)));
        assert_int_equal(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
        assert_non_null(strstr(last_message, "has been released"));
    }
    assert_success(clReleaseKernel(kernel));
}

TEST(wrong_ranges_are_refused_and_empty_ones_do_nothing)
{
    cl_kernel kernel = build_kernel(count_source, NULL);
    cl_mem buffer = give_zeros(kernel, 1);
    const size_t global[] = {4096, 4096, 1}, vast[] = {1UL << 40, 1UL << 40};
    assert_int_equal(launch(kernel, 0, global, NULL), CL_INVALID_WORK_DIMENSION);
    assert_int_equal(launch(kernel, 4, global, NULL), CL_INVALID_WORK_DIMENSION);
    assert_int_equal(launch(kernel, 1, global, (size_t[]){0}), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch(kernel, 1, global, (size_t[]){7}), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch(kernel, 2, global, (size_t[]){64, 64}), CL_INVALID_WORK_GROUP_SIZE);
    assert_int_equal(launch(kernel, 1, global, (size_t[]){2048}), CL_INVALID_WORK_ITEM_SIZE);
    assert_int_equal(launch(kernel, 2, vast, NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_int_equal(
        clEnqueueNDRangeKernel(queue, kernel, 1, (size_t[]){SIZE_MAX}, global, NULL, 0, NULL, NULL),
        CL_INVALID_GLOBAL_OFFSET);
    assert_success(launch(kernel, 2, (size_t[]){5, 0}, NULL));
    assert_success(launch(kernel, 1, NULL, NULL));
    assert_int_equal(first_of(buffer), 0);
    release(kernel, buffer);
}

TEST(a_required_size_is_used_and_enforced)
{
    cl_kernel kernel = build_kernel("__attribute__((reqd_work_group_size(6, 1, 1)))\n"
                                    "kernel void k(global int *out) { *out = get_local_size(0); }",
                                    NULL);
    cl_mem buffer = give_zeros(kernel, 1);
    assert_int_equal(launch(kernel, 1, (size_t[]){12}, (size_t[]){4}), CL_INVALID_WORK_GROUP_SIZE);
    assert_success(launch(kernel, 1, (size_t[]){12}, NULL));
    assert_int_equal(first_of(buffer), 6);
    release(kernel, buffer);
}

TEST(any_range_is_covered_exactly)
{
    static const size_t ranges[][2] = {{1, 1},   {37, 1},  {100003, 1}, {65536, 1}, {1000, 3},
                                       {3, 640}, {1, 997}, {512, 96},   {67, 67}};
    cl_kernel kernel = build_kernel(count_source, NULL);
    for (size_t i = 0; i < sizeof(ranges) / sizeof(*ranges); i++)
        assert_each_visited_once(kernel, 0, ranges[i], NULL);
    assert_each_visited_once(kernel, (1UL << 32) - 50, (size_t[]){100, 2}, NULL);
    assert_success(clReleaseKernel(kernel));

    kernel = build_kernel(count_source, "-cl-std=CL3.0");
    for (size_t width = 1; width < 40; width++)
        assert_each_visited_once(kernel, 0, (size_t[]){3 * width + width % 2, 4},
                                 (size_t[]){width, 1 + width % 3});
    assert_success(clReleaseKernel(kernel));
}

TEST(the_suggested_size_is_the_one_that_runs)
{
    __auto_type suggest =
        (clGetKernelSuggestedLocalWorkSizeKHR_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    cl_kernel kernel =
        build_kernel("kernel void k(global int *out) { *out = get_local_size(0); }", NULL);
    cl_mem buffer = give_zeros(kernel, 1);
    static const size_t globals[] = {1, 30, 1000, 1031, 1 << 20};
    size_t local = 0;
    for (size_t i = 0; i < sizeof(globals) / sizeof(*globals); i++) {
        assert_success(suggest(queue, kernel, 1, NULL, &globals[i], &local));
        assert_int_equal(globals[i] % local, 0);
        assert_success(launch(kernel, 1, &globals[i], NULL));
        assert_int_equal(first_of(buffer), local);
    }
    assert_in_range(local, 64, 1024);
    release(kernel, buffer);
}

TEST(the_reported_sub_groups_are_the_ones_that_run)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out) {\n"
                                    "    *out = get_max_sub_group_size() * 1000 +\n"
                                    "           get_num_sub_groups();\n"
                                    "}",
                                    "-cl-std=CL3.0");
    cl_mem buffer = give_zeros(kernel, 1);
    const size_t local[] = {25, 4};
    size_t width, count;
    assert_success(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                           sizeof(local), local, sizeof(width), &width, NULL));
    assert_success(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                           sizeof(local), local, sizeof(count), &count, NULL));
    assert_success(launch(kernel, 2, local, local));
    assert_int_equal(first_of(buffer), width * 1000 + count);
    release(kernel, buffer);
}

TEST(memory_past_the_limits_is_refused_with_the_reason)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out, local char *a, local char *b) {"
                                    "    *a = 3; *b = 4; *out = *a * *b;"
                                    "}",
                                    NULL);
    cl_mem buffer = give_zeros(kernel, 1);
    cl_ulong limit;
    assert_success(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(limit), &limit, NULL));
    assert_success(clSetKernelArg(kernel, 1, 1, NULL));
    assert_success(clSetKernelArg(kernel, 2, SIZE_MAX, NULL));
    assert_int_equal(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    assert_non_null(strstr(last_message, "local memory"));
    assert_success(clSetKernelArg(kernel, 2, limit - 1, NULL));
    assert_success(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    assert_int_equal(first_of(buffer), 12);
    release(kernel, buffer);

    kernel = build_kernel("kernel void k(global int *out) {"
                          "    int vast[1 << 28]; vast[out[0]] = 1; *out = vast[out[1]];"
                          "}",
                          NULL);
    buffer = give_zeros(kernel, 2);
    assert_int_equal(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
    assert_non_null(strstr(last_message, "private memory"));
    release(kernel, buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_of_every_kind_arrive_as_they_were_at_the_launch),
        cmocka_unit_test(wrong_arguments_are_refused_by_name),
        cmocka_unit_test(an_argument_that_was_released_long_ago_is_refused),
        cmocka_unit_test(wrong_ranges_are_refused_and_empty_ones_do_nothing),
        cmocka_unit_test(a_required_size_is_used_and_enforced),
        cmocka_unit_test(any_range_is_covered_exactly),
        cmocka_unit_test(the_suggested_size_is_the_one_that_runs),
        cmocka_unit_test(the_reported_sub_groups_are_the_ones_that_run),
        cmocka_unit_test(memory_past_the_limits_is_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
