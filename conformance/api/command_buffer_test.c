/* Command buffers, and updates of their launches. */
#include "conformance/api/support.h"
#include "icd/api/newer.h"

#define ENDING cl_uint, const cl_uint *, cl_uint *, void **
#define create                                                                                \
    EXTENSION(clCreateCommandBufferKHR, void *, cl_uint, cl_command_queue *, cl_properties *, \
              cl_int *)
#define finalize EXTENSION(clFinalizeCommandBufferKHR, cl_int, void *)
#define release EXTENSION(clReleaseCommandBufferKHR, cl_int, void *)
#define enqueue                                                                                \
    EXTENSION(clEnqueueCommandBufferKHR, cl_int, cl_uint, void *, void *, cl_uint, cl_event *, \
              cl_event *)
#define record_fill                                                                           \
    EXTENSION(clCommandFillBufferKHR, cl_int, void *, void *, void *, cl_mem, void *, size_t, \
              size_t, size_t, ENDING)
#define record_barrier \
    EXTENSION(clCommandBarrierWithWaitListKHR, cl_int, void *, void *, void *, ENDING)
#define record_launch                                                                        \
    EXTENSION(clCommandNDRangeKernelKHR, cl_int, void *, void *, void *, cl_kernel, cl_uint, \
              size_t *, size_t *, size_t *, ENDING)
#define update                                                                \
    EXTENSION(clUpdateMutableCommandsKHR, cl_int, void *, cl_uint, cl_uint *, \
              struct dispatch_update **)

static cl_mem number;
static cl_kernel append; /* a decimal digit to it */

static int set_up(void **state)
{
    open_device(state);
    number = make_buffer(4, &(int){0});
    append = build_kernel("kernel void k(global int *p, int digit) { *p = 10 * *p + digit; }", "");
    return clSetKernelArg(append, 0, sizeof(number), &number);
}

static int tear_down(void **state)
{
    return clReleaseKernel(append) || clReleaseMemObject(number) || close_device(state);
}

static cl_uint record_digit(void *buffer, int digit, cl_uint after, void **handle)
{
    cl_uint point;
    assert_success(clSetKernelArg(append, 1, 4, &digit));
    assert_success(record_launch(buffer, NULL, NULL, append, 1, NULL, &(size_t){1}, NULL,
                                 after != 0, after ? &after : NULL, &point, handle));
    return point;
}

static int take_number(void)
{
    int value;
    read_buffer(number, 4, &value);
    assert_success(clEnqueueWriteBuffer(queue, number, CL_TRUE, 0, 4, &(int){0}, 0, NULL, NULL));
    return value;
}

TEST(it_runs_in_order_each_time_and_outlives_its_release)
{
    void *buffer = create(1, &queue, NULL, NULL);
    record_digit(buffer, 1, 0, NULL);
    record_digit(buffer, 2, 0, NULL);
    assert_int_equal(enqueue(0, NULL, buffer, 0, NULL, NULL), CL_INVALID_OPERATION);
    assert_success(finalize(buffer));
    assert_int_equal(record_barrier(buffer, NULL, NULL, 0, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_non_null(strstr(last_message, "clCommandBarrierWithWaitListKHR"));
    for (int i = 0; i < 3; i++)
        assert_success(enqueue(0, NULL, buffer, 0, NULL, NULL));
    assert_success(release(buffer));
    assert_int_equal(take_number(), 121212);
    assert_int_equal(finalize(buffer), INVALID_COMMAND_BUFFER);
}

TEST(sync_points_and_barriers_order_it_in_a_queue_out_of_order)
{
    cl_command_queue loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    void *buffer = create(1, &loose, NULL, NULL);
    cl_uint point;
    assert_success(
        record_fill(buffer, NULL, NULL, number, &(int){9}, 4, 0, 4, 0, NULL, &point, NULL));
    point = record_digit(buffer, 2, record_digit(buffer, 1, point, NULL), NULL) + 1;
    assert_int_equal(record_barrier(buffer, NULL, NULL, 1, &point, NULL, NULL),
                     INVALID_SYNC_POINT_WAIT_LIST);
    assert_success(record_barrier(buffer, NULL, NULL, 0, NULL, NULL, NULL));
    record_digit(buffer, 3, 0, NULL);
    assert_success(finalize(buffer));
    cl_event done;
    assert_success(enqueue(0, NULL, buffer, 0, NULL, &done));
    assert_success(clWaitForEvents(1, &done));
    assert_int_equal(take_number(), 9123);
    assert_success(release(buffer) || clReleaseEvent(done) || clReleaseCommandQueue(loose));
}

TEST(a_failed_wait_runs_none_of_it)
{
    void *buffer = create(1, &queue, NULL, NULL);
    record_digit(buffer, 1, 0, NULL);
    assert_success(finalize(buffer));
    cl_event gate = clCreateUserEvent(context, NULL), done;
    assert_success(enqueue(0, NULL, buffer, 1, &gate, &done));
    assert_success(clSetUserEventStatus(gate, -1));
    assert_int_equal(take_number(), 0);
    assert_true(status_of(done) < 0);
    assert_success(release(buffer) || clReleaseEvent(done) || clReleaseEvent(gate));
}

TEST(an_update_is_whole_and_leaves_earlier_enqueues_alone)
{
    void *buffer =
        create(1, &queue, (cl_properties[]){COMMAND_BUFFER_FLAGS, BUFFER_IS_MUTABLE, 0}, NULL);
    struct dispatch_update good = {.argument_count = 1,
                                   .arguments = &(struct dispatch_setting){1, 4, &(int){2}}};
    record_digit(buffer, 1, 0, &good.command);
    struct dispatch_update bad = good;
    bad.arguments = &(struct dispatch_setting){1, 2, "x"};
    assert_success(finalize(buffer));
    cl_event gate = clCreateUserEvent(context, NULL);
    assert_success(enqueue(0, NULL, buffer, 1, &gate, NULL));
    struct dispatch_update *both[] = {&good, &bad};
    assert_int_equal(update(buffer, 2, (cl_uint[2]){0}, both), CL_INVALID_ARG_SIZE);
    assert_success(enqueue(0, NULL, buffer, 0, NULL, NULL));
    assert_success(update(buffer, 1, (cl_uint[2]){0}, both));
    assert_success(enqueue(0, NULL, buffer, 0, NULL, NULL));
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(take_number(), 112);
    assert_success(release(buffer) || clReleaseEvent(gate));
}

TEST(an_update_may_empty_the_range)
{
    void *buffer =
        create(1, &queue, (cl_properties[]){COMMAND_BUFFER_FLAGS, BUFFER_IS_MUTABLE, 0}, NULL);
    struct dispatch_update empty = {.global = &(size_t){0}, .local = &(size_t){0}}, *list = &empty;
    record_digit(buffer, 1, 0, &empty.command);
    assert_success(finalize(buffer));
    assert_success(update(buffer, 1, &(cl_uint){0}, &list));
    assert_success(enqueue(0, NULL, buffer, 0, NULL, NULL));
    assert_int_equal(take_number(), 0);
    empty.global = &(size_t){1};
    assert_int_equal(update(buffer, 1, &(cl_uint){0}, &list), CL_INVALID_WORK_GROUP_SIZE);
    assert_success(release(buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_runs_in_order_each_time_and_outlives_its_release),
        cmocka_unit_test(sync_points_and_barriers_order_it_in_a_queue_out_of_order),
        cmocka_unit_test(a_failed_wait_runs_none_of_it),
        cmocka_unit_test(an_update_is_whole_and_leaves_earlier_enqueues_alone),
        cmocka_unit_test(an_update_may_empty_the_range),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
