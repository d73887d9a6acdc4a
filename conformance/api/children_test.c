/* Device-side enqueue, and pipes. */
#include "conformance/api/support.h"

enum { WORDS = 4, ON_DEVICE = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE };

static cl_command_queue queue_on_device(cl_bitfield mode, cl_uint size)
{
    cl_int error;
    cl_command_queue made = clCreateCommandQueueWithProperties(
        context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, mode, CL_QUEUE_SIZE, size, 0},
        &error);
    assert_success(error);
    return made;
}

/* Runs one work-item of the only kernel, on zeros. Returns its status. */
static cl_int run_parent(const char *source, cl_uint queue_size, int words[WORDS])
{
    cl_command_queue own = queue_on_device(ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, queue_size);
    cl_kernel kernel = build_kernel(source, "-cl-std=CL3.0 -g");
    cl_mem buffer = make_buffer(4 * WORDS, (int[WORDS]){0});
    cl_event event;
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    run_items(kernel, 1, &event);
    read_buffer(buffer, 4 * WORDS, words);
    cl_int status = status_of(event);
    assert_success(clReleaseMemObject(buffer) || clReleaseKernel(kernel) || clReleaseEvent(event) ||
                   clReleaseCommandQueue(own));
    return status;
}

#define ENQUEUE "enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, "
#define assert_words(words, ...) assert_memory_equal(words, ((int[WORDS]){__VA_ARGS__}), 4 * WORDS)

TEST(a_long_chain_of_children_ends_before_its_first_parent)
{
    int words[WORDS];
    assert_success(run_parent("void step(global int *p) {\n"
                              "    if (++*p < 20000) " ENQUEUE "ndrange_1D(1), ^{ step(p); });\n"
                              "}\n"
                              "kernel void k(global int *p) { step(p); }",
                              1024, words));
    assert_words(words, 20000);
}

TEST(events_order_children_and_a_block_has_local_memory)
{
    int words[WORDS];
    assert_success(run_parent(
        "kernel void k(global int *p) {\n"
        "    clk_event_t gate = create_user_event(), first, both, none = CLK_NULL_EVENT;\n"
        "    " ENQUEUE "ndrange_1D(1), 1, &gate, &first, ^{ p[0] = 10 * p[0] + 2; });\n"
        "    enqueue_marker(get_default_queue(), 1, &first, &both);\n"
        "    " ENQUEUE "ndrange_1D(8, 8), 1, &both, NULL, ^(local void *own) {\n"
        "        ((local int *)own)[get_local_id(0)] = get_local_id(0);\n"
        "        barrier(CLK_LOCAL_MEM_FENCE);\n"
        "        if (!get_local_id(0)) p[0] = 10 * p[0] + ((local int *)own)[3];\n"
        "    }, 32u);\n"
        "    " ENQUEUE "ndrange_1D(1), ^{\n"
        "        p[0] = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });\n"
        "    release_event(first), release_event(both);\n"
        "    p[1] = is_valid_event(gate) + 2 * is_valid_event(first) + 4 * is_valid_event(none);\n"
        "    p[2] = get_default_queue() != CLK_NULL_QUEUE;\n"
        "    p[3] = get_kernel_work_group_size(^{});\n"
        "}",
        1024, words));
    assert_words(words, 123, 1, 1, 1024);
}

TEST(an_enqueue_says_why_it_fails)
{
    int words[WORDS];
    assert_success(run_parent("kernel void k(global int *p) {\n"
                              "    void (^nothing)(void) = ^{};\n"
                              "    p[0] = enqueue_kernel(CLK_NULL_QUEUE, 0, ndrange_1D(1), "
                              "nothing) == CLK_INVALID_QUEUE;\n"
                              "    p[1] = " ENQUEUE
                              "ndrange_1D(4096, 2048), nothing) == CLK_INVALID_NDRANGE;\n"
                              "    while (!(p[2] = " ENQUEUE "ndrange_1D(1), nothing))) p[3]++;\n"
                              "    p[2] = p[2] == CLK_DEVICE_QUEUE_FULL;\n"
                              "}",
                              200, words));
    assert_words(words, 1, 1, 1, 2);
}

TEST(a_failed_child_or_a_user_event_that_nobody_sets_fails_the_parent)
{
    int words[WORDS];
    assert_true(run_parent("kernel void k(global int *p) {\n"
                           "    " ENQUEUE "ndrange_1D(1), ^{ __builtin_trap(); }); }",
                           1024, words) < 0);
    assert_true(run_parent("kernel void k(global int *p) {\n"
                           "    clk_event_t gate = create_user_event();\n"
                           "    " ENQUEUE "ndrange_1D(1), 1, &gate, NULL, ^{ *p = 1; }); }",
                           1024, words) < 0);
    assert_words(words, 0);
}

TEST(a_queue_on_the_device_takes_nothing_from_the_host)
{
    cl_command_queue own = queue_on_device(ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 1024);
    assert_ptr_equal(queue_on_device(ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 1024), own);
    assert_int_equal(clEnqueueBarrier(own), CL_INVALID_COMMAND_QUEUE);
    assert_success(clReleaseCommandQueue(own) || clReleaseCommandQueue(own));
    assert_success(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT, sizeof(own), &own, NULL));
    assert_null(own);
}

TEST(a_pipe_passes_each_packet_once_and_refuses_more_than_it_holds)
{
    cl_program program = build_program(
        "kernel void put(write_only pipe int2 p, global int *sums) {\n"
        "    int2 packet = (int2)(1, 2);\n"
        "    reserve_id_t id = work_group_reserve_write_pipe(p, 1);\n"
        "    if (is_valid_reserve_id(id)) {\n"
        "        if (!get_local_id(0)) write_pipe(p, id, 0, &packet);\n"
        "        work_group_commit_write_pipe(p, id);\n"
        "    }\n"
        "    if (write_pipe(p, &packet)) atomic_inc(sums);\n"
        "}\n"
        "kernel void take(read_only pipe int2 p, global int *sums) {\n"
        "    int2 packet;\n"
        "    if (!read_pipe(p, &packet)) atomic_add(sums + 1, packet.x + packet.y);\n"
        "    if (!get_global_id(0)) sums[2] = get_pipe_max_packets(p);\n"
        "    if (!get_global_id(0)) sums[3] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);\n"
        "}",
        "-cl-std=CL3.0");
    cl_mem pipe = clCreatePipe(context, 0, 8, 100, NULL, NULL),
           sums = make_buffer(16, (int[WORDS]){0});
    cl_kernel kernels[2];
    assert_success(clCreateKernelsInProgram(program, 2, kernels, NULL));
    assert_int_equal(clSetKernelArg(kernels[0], 0, sizeof(sums), &sums), CL_INVALID_MEM_OBJECT);
    assert_int_equal(clSetKernelArg(kernels[0], 1, sizeof(pipe), &pipe), CL_INVALID_MEM_OBJECT);
    for (int i = 0; i < 6; i++) {
        assert_success(clSetKernelArg(kernels[i % 2], 0, sizeof(pipe), &pipe));
        assert_success(clSetKernelArg(kernels[i % 2], 1, sizeof(sums), &sums));
        assert_success(clEnqueueNDRangeKernel(queue, kernels[i % 2], 1, NULL, &(size_t){128},
                                              &(size_t){128}, 0, NULL, NULL));
    }
    int words[WORDS];
    read_buffer(sums, sizeof(words), words);
    assert_words(words, 3 * 29, 3 * 300, 100, 0);
    assert_success(clReleaseKernel(kernels[0]) || clReleaseKernel(kernels[1]) ||
                   clReleaseProgram(program) || clReleaseMemObject(pipe) ||
                   clReleaseMemObject(sums));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_chain_of_children_ends_before_its_first_parent),
        cmocka_unit_test(events_order_children_and_a_block_has_local_memory),
        cmocka_unit_test(an_enqueue_says_why_it_fails),
        cmocka_unit_test(a_failed_child_or_a_user_event_that_nobody_sets_fails_the_parent),
        cmocka_unit_test(a_queue_on_the_device_takes_nothing_from_the_host),
        cmocka_unit_test(a_pipe_passes_each_packet_once_and_refuses_more_than_it_holds),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
