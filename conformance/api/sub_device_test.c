/* Sub-devices, with a build for each, and native kernels. */
#include "conformance/api/support.h"

static cl_uint units_of(cl_device_id part)
{
    cl_uint units;
    assert_success(clGetDeviceInfo(part, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL));
    return units;
}

TEST(counts_must_be_parts_of_the_whole)
{
    cl_uint count;
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    assert_success(clCreateSubDevices(device, equally, 0, NULL, &count));
    assert_int_equal(count, 2);
    cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 3, 0, 0};
    assert_int_equal(clCreateSubDevices(device, too_many, 0, NULL, &count),
                     CL_INVALID_DEVICE_PARTITION_COUNT);
}

static cl_int run_on(cl_context own, cl_device_id part, cl_kernel kernel)
{
    cl_command_queue its_queue = clCreateCommandQueue(own, part, 0, NULL);
    cl_mem buffer = clCreateBuffer(own, 0, 4, NULL, NULL);
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    cl_int result = clEnqueueTask(its_queue, kernel, 0, NULL, NULL);
    if (!result)
        assert_success(
            clEnqueueReadBuffer(its_queue, buffer, CL_TRUE, 0, 4, &result, 0, NULL, NULL));
    assert_success(clReleaseMemObject(buffer) || clReleaseCommandQueue(its_queue));
    return result;
}

TEST(each_device_runs_its_own_build)
{
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 1, 0, 0};
    cl_device_id parts[3];
    assert_success(clCreateSubDevices(device, counts, 3, parts, NULL));
    assert_int_equal(units_of(parts[0]), 3);
    cl_context own = clCreateContext(NULL, 3, parts, NULL, NULL, NULL);
    const char *source = "kernel void k(global int *p) { *p = N; }";
    cl_program program = clCreateProgramWithSource(own, 1, &source, NULL, NULL);
    assert_success(clBuildProgram(program, 1, &parts[1], "-DN=11", NULL, NULL));
    assert_success(clBuildProgram(program, 1, &parts[2], "-DN=22", NULL, NULL));
    assert_int_equal(clBuildProgram(program, 1, &device, "", NULL, NULL), CL_INVALID_DEVICE);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    assert_int_equal(run_on(own, parts[0], kernel), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_int_equal(run_on(own, parts[1], kernel), 11);
    assert_int_equal(run_on(own, parts[2], kernel), 22);
    assert_success(clReleaseKernel(kernel) || clReleaseProgram(program) || clReleaseContext(own));
    for (int i = 0; i < 3; i++)
        assert_success(clReleaseDevice(parts[i]));
    assert_int_equal(clRetainDevice(parts[0]), CL_INVALID_DEVICE);
}

TEST(each_device_has_its_own_variables)
{
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    cl_device_id parts[2];
    assert_success(clCreateSubDevices(device, equally, 2, parts, NULL));
    cl_context own = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
    const char *source = "global int runs; kernel void k(global int *p) { *p = ++runs; }";
    cl_program program = clCreateProgramWithSource(own, 1, &source, NULL, NULL);
    assert_success(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    for (int i = 0; i < 4; i++)
        assert_int_equal(run_on(own, parts[i % 2], kernel), 1 + i / 2);
    assert_success(clReleaseKernel(kernel) || clReleaseProgram(program) || clReleaseContext(own) ||
                   clReleaseDevice(parts[0]) || clReleaseDevice(parts[1]));
}

struct sum {
    int more;
    int *total;
};

static void add(void *arguments)
{
    const struct sum *sum = arguments;
    *sum->total += sum->more;
}

TEST(a_native_kernel_gets_a_copy_with_addresses_for_buffers)
{
    cl_mem buffer = make_buffer(4, &(int){40});
    cl_event gate = clCreateUserEvent(context, NULL);
    struct sum sum = {2, NULL};
    const void *place = &sum.total, *outside = &sum + 1;
    assert_success(
        clEnqueueNativeKernel(queue, add, &sum, sizeof(sum), 1, &buffer, &place, 1, &gate, NULL));
    assert_int_equal(
        clEnqueueNativeKernel(queue, add, &sum, sizeof(sum), 1, &buffer, &outside, 0, NULL, NULL),
        CL_INVALID_VALUE);
    sum.more = 0;
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    read_buffer(buffer, 4, &sum.more);
    assert_int_equal(sum.more, 42);
    assert_success(clReleaseMemObject(buffer) || clReleaseEvent(gate));
}

int main(void)
{
    setenv("HEDDLE_THREADS", "5", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_must_be_parts_of_the_whole),
        cmocka_unit_test(each_device_runs_its_own_build),
        cmocka_unit_test(each_device_has_its_own_variables),
        cmocka_unit_test(a_native_kernel_gets_a_copy_with_addresses_for_buffers),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
