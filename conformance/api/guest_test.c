/* The runtime as a guest in someone else's process: forks, exits, signals, streams, floating-point
 * modes and idle time. */
#include "conformance/api/counter.h"
#include "conformance/api/float_mode.h"

#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct counter counter;

static bool is_child;

/* LeakSanitizer asks this. A child cannot reach what its parent's other threads held. */
__attribute__((visibility("default"))) int ignores_leaks(void) __asm__("__lsan_is_turned_off");

int ignores_leaks(void)
{
    return is_child;
}

/* Runs a function in a child, which must return true within two minutes. */
static void assert_in_child(bool (*function)(void), void (*leave)(int))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        is_child = true;
        alarm(120);
        leave(function() ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool count_on(void)
{
    return !counter_launch(&counter, COUNTER_ITEMS, NULL) && counter_is(&counter, COUNTER_ITEMS, 2);
}

static bool count_afresh(void)
{
    cl_event event;
    cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (counter_open(&counter, own) || counter_launch(&counter, COUNTER_ITEMS, &event))
        return false;
    while (status_of(event) > CL_COMPLETE)
        usleep(100);
    return count_on();
}

TEST(a_child_can_use_old_objects_and_make_new_ones)
{
    assert_success(counter_open(&counter, context));
    assert_success(counter_launch(&counter, COUNTER_ITEMS, NULL));
    assert_success(clFinish(counter.queue));
    assert_in_child(count_on, _exit);
    assert_in_child(count_afresh, _exit);
    assert_true(count_on());
    counter_close(&counter);
}

static atomic_int *flag;
static cl_event spinning;

/* Leaves a kernel running until the flag is 2. */
static bool start_spinning(void)
{
    cl_kernel kernel = build_kernel("kernel void spin(global atomic_int *flag) {"
                                    "    atomic_store(flag, 1);"
                                    "    while (atomic_load(flag) != 2);"
                                    "}",
                                    "-cl-std=CL3.0");
    flag = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof(*flag), 0);
    *flag = 0;
    if (clSetKernelArgSVMPointer(kernel, 0, flag) ||
        clEnqueueTask(queue, kernel, 0, NULL, &spinning))
        return false;
    while (*flag != 1)
        usleep(100);
    return !clReleaseKernel(kernel);
}

static bool see_the_spinner_fail(void)
{
    return !clFinish(queue) && status_of(spinning) < 0 && count_afresh();
}

TEST(a_launch_that_a_fork_cuts_off_fails_in_the_child_alone)
{
    assert_true(start_spinning());
    assert_in_child(see_the_spinner_fail, _exit);
    *flag = 2;
    assert_success(clWaitForEvents(1, &spinning));
    assert_success(clReleaseEvent(spinning));
    clSVMFree(context, flag);
}

static cl_event gate, reads[2];
static cl_mem seven;
static int read_values[2];

static void *enqueue_read(void *is_second)
{
    size_t i = is_second != NULL;
    clEnqueueReadBuffer(queue, seven, CL_FALSE, 0, sizeof(int), &read_values[i], 1, &gate,
                        &reads[i]);
    return NULL;
}

static bool see_only_the_own_read(void)
{
    return !clSetUserEventStatus(gate, CL_COMPLETE) && !clFinish(queue) && read_values[0] == 7 &&
           status_of(reads[1]) < 0 && read_values[1] == 0;
}

TEST(a_child_does_not_run_the_commands_of_threads_that_it_has_lost)
{
    gate = clCreateUserEvent(context, NULL);
    seven = make_buffer(sizeof(int), &(int){7});
    enqueue_read(NULL);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, enqueue_read, reads), 0);
    pthread_join(thread, NULL);
    assert_in_child(see_only_the_own_read, _exit);
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_success(clFinish(queue));
    assert_int_equal(read_values[1], 7);
    clReleaseEvent(gate);
    clReleaseEvent(reads[0]);
    clReleaseEvent(reads[1]);
    clReleaseMemObject(seven);
}

static bool leave_work_in_flight(void)
{
    bool started = !counter_open(&counter, context) && start_spinning();
    for (int i = 0; started && i < 1000; i++)
        started = !counter_launch(&counter, COUNTER_ITEMS, NULL);
    return started;
}

TEST(a_process_can_exit_with_work_in_flight)
{
    assert_in_child(leave_work_in_flight, exit);
}

static bool compile_and_count(void)
{
    struct counter own;
    counter_vary_source();
    bool right = !counter_open(&own, context) && !counter_launch(&own, COUNTER_ITEMS, NULL) &&
                 counter_is(&own, COUNTER_ITEMS, 1);
    counter_close(&own);
    return right;
}

static atomic_bool has_compiled_enough;
static atomic_int compilations;

static void *keep_compiling(void *unused)
{
    while (!has_compiled_enough) {
        if (!compile_and_count())
            abort();
        compilations++;
    }
    return unused;
}

TEST(a_child_can_compile_though_another_thread_was_compiling)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_compiling, NULL), 0);
    for (int i = 0; i < 5; i++)
        assert_in_child(compile_and_count, _exit);
    has_compiled_enough = true;
    pthread_join(thread, NULL);
}

/* It was registered before LLVM was loaded, so it runs after whatever LLVM does at exit. */
static void compile_at_exit(void)
{
    if (compilations < 0 && !compile_and_count())
        _exit(1);
}

static bool leave_compilations_in_flight(void)
{
    has_compiled_enough = false;
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, keep_compiling, NULL);
    for (int before = compilations; compilations == before;)
        usleep(100);
    compilations = INT_MIN;
    return true;
}

TEST(a_process_can_compile_while_it_exits)
{
    if (IS_SANITIZED)
        skip(); /* LLVM's destructors run if the allocator has been replaced */
    assert_in_child(leave_compilations_in_flight, exit);
}

/* A build that fails must be told from one that works, even without clang's exit status. */
static bool compile_good_and_bad(void)
{
    const char *source = "kernel void k(void) { nonsense }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE &&
           strstr(last_message, "nonsense") && !clReleaseProgram(program) && compile_and_count();
}

static void collect_children(int number)
{
    int saved = errno;
    while (number == SIGCHLD && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static bool compile_without_exit_statuses(void)
{
    signal(SIGCHLD, SIG_IGN);
    bool right = compile_good_and_bad();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = collect_children}, NULL);
    return right && compile_good_and_bad();
}

TEST(the_host_may_ignore_or_collect_all_children)
{
    assert_in_child(compile_without_exit_statuses, _exit);
}

static bool compile_without_streams(void)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        close(descriptor);
    return compile_good_and_bad() && descriptor_count() == 0;
}

TEST(the_host_may_close_its_standard_streams)
{
    assert_in_child(compile_without_streams, _exit);
}

TEST(no_child_and_no_descriptor_is_left_behind)
{
    int before = descriptor_count();
    assert_true(compile_good_and_bad());
    assert_int_equal(descriptor_count(), before);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

/* The host rounds up, flushes denormals and traps. The kernel must do none of that. */
static bool compute_in_an_odd_mode(void)
{
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    flush_denormals();
    uint64_t mode = float_controls();

    char source[256];
    snprintf(source, sizeof(source),
             "kernel void k%d(global float *p) { p[0] += 0x1p-30f; p[1] /= 2; p[2] = 1 / p[2];"
             "                                   p[3] = 1.0f + 0x1p-30f; }",
             getpid());
    cl_kernel kernel = build_kernel(source, NULL);
    uint32_t bits[] = {0x3f800000, 2, 0, 0}, expected[] = {0x3f800000, 1, 0x7f800000, 0x3f800000};
    cl_mem buffer = make_buffer(sizeof(bits), bits);
    clSetKernelArg(kernel, 0, sizeof(buffer), &buffer);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    read_buffer(buffer, sizeof(bits), bits);
    return memcmp(bits, expected, sizeof(bits)) == 0 && float_controls() == mode;
}

TEST(the_hosts_floating_point_mode_and_ours_stay_apart)
{
    assert_in_child(compute_in_an_odd_mode, _exit);
}

/* If any other thread took the signal, it would end the process. */
TEST(our_threads_take_none_of_the_hosts_signals)
{
    assert_success(counter_open(&counter, context));
    assert_success(counter_launch(&counter, COUNTER_ITEMS, NULL));
    counter_close(&counter);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    usleep(20 * 1000);
    assert_int_equal(sigtimedwait(&set, NULL, &(struct timespec){0}), SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

static long wakings_during_a_nap(void)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    usleep(100 * 1000);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_nvcsw - before.ru_nvcsw;
}

TEST(idle_threads_sleep)
{
    assert_success(counter_open(&counter, context));
    assert_success(counter_launch(&counter, COUNTER_ITEMS, NULL));
    assert_success(clFinish(counter.queue));
    wakings_during_a_nap();
    assert_in_range(wakings_during_a_nap(), 0, 20);
    counter_close(&counter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_can_use_old_objects_and_make_new_ones),
        cmocka_unit_test(a_launch_that_a_fork_cuts_off_fails_in_the_child_alone),
        cmocka_unit_test(a_child_does_not_run_the_commands_of_threads_that_it_has_lost),
        cmocka_unit_test(a_process_can_exit_with_work_in_flight),
        cmocka_unit_test(a_child_can_compile_though_another_thread_was_compiling),
        cmocka_unit_test(a_process_can_compile_while_it_exits),
        cmocka_unit_test(the_host_may_ignore_or_collect_all_children),
        cmocka_unit_test(the_host_may_close_its_standard_streams),
        cmocka_unit_test(no_child_and_no_descriptor_is_left_behind),
        cmocka_unit_test(the_hosts_floating_point_mode_and_ours_stay_apart),
        cmocka_unit_test(our_threads_take_none_of_the_hosts_signals),
        cmocka_unit_test(idle_threads_sleep),
    };
    atexit(compile_at_exit);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
