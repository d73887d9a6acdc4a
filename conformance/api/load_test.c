/* The runtime under load: many threads, launches and builds. `load_test SECONDS BUILDS` keeps the
 * threads going for that long, and compiles that many programs. */
#include "conformance/api/counter.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 64, ROUNDS = 10, LAUNCHES = 50 };

/* A sanitizer needs fewer repetitions to find a leak, and is slow. */
enum { THOUSAND = IS_SANITIZED ? 20 : 1000 };

static time_t deadline;
static long build_count = 10;
static atomic_int failures, callbacks_due;
static struct counter shared;
static atomic_int shared_launches;

static void count_callback(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    if (status != CL_COMPLETE || clReleaseEvent(event) != CL_SUCCESS) {
        print_error("a callback had the status %d: %s\n", status, last_message);
        failures++;
    }
    callbacks_due--;
}

/* Waits for a launch in one of the ways that there are, or not at all. */
static cl_int launch_and_follow(const struct counter *counter, int way)
{
    cl_event event;
    cl_int error = counter_launch(counter, COUNTER_ITEMS, &event);
    if (error)
        return error;
    switch (way % 5) {
    case 0:
        callbacks_due++;
        return clSetEventCallback(event, CL_COMPLETE, count_callback, NULL);
    case 1:
        error = clWaitForEvents(1, &event);
        break;
    case 2:
        error = clFinish(counter->queue);
        break;
    }
    return error ? error : clReleaseEvent(event);
}

static bool run_round(bool own_context)
{
    cl_context within = own_context ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : context;
    struct counter counter;
    cl_int error = counter_open(&counter, within);
    for (int i = 0; i < LAUNCHES && !error; i++) {
        if (!(error = launch_and_follow(&counter, i)))
            error = launch_and_follow(&shared, i + 1);
        shared_launches++;
    }
    bool right = !error && counter_is(&counter, COUNTER_ITEMS, LAUNCHES);
    if (!right)
        print_error("a round failed with error %d: %s\n", error, last_message);
    counter_close(&counter);
    if (own_context)
        clReleaseContext(within);
    return right;
}

static void *work(void *index)
{
    for (int round = 0; round < ROUNDS || time(NULL) < deadline; round++) {
        if (round % ROUNDS == 1 && (uintptr_t)index % 2)
            counter_vary_source();
        failures += !run_round(((uintptr_t)index + round) % 2);
    }
    return NULL;
}

TEST(many_threads_share_contexts_and_queues)
{
    assert_success(counter_open(&shared, context));
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, (void *)i), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_true(counter_is(&shared, COUNTER_ITEMS, shared_launches));
    while (callbacks_due)
        nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
    assert_int_equal(failures, 0);
    counter_close(&shared);
}

static void launch_thousands(const struct counter *counter, int thousands)
{
    for (int i = 1; i <= thousands * THOUSAND; i++) {
        assert_success(counter_launch(counter, 1, NULL));
        if (i % 100 == 0)
            assert_success(clFinish(counter->queue));
    }
}

static size_t heap_bytes(void)
{
#if __GLIBC_PREREQ(2, 33)
    return mallinfo2().uordblks;
#else
    return mallinfo().uordblks;
#endif
}

TEST(a_million_launches_leave_memory_flat)
{
    struct counter counter;
    assert_success(counter_open(&counter, context));
    launch_thousands(&counter, 10);
    size_t before = heap_bytes();
    launch_thousands(&counter, 990);
    assert_in_range(heap_bytes(), 0, before + (1 << 20));
    assert_true(counter_is(&counter, 1, 1000 * THOUSAND));
    counter_close(&counter);
}

static void build_and_launch(long count, bool misses_cache)
{
    while (count--) {
        struct counter counter;
        if (misses_cache)
            counter_vary_source();
        assert_success(counter_open(&counter, context));
        assert_success(counter_launch(&counter, 1, NULL));
        assert_true(counter_is(&counter, 1, 1));
        counter_close(&counter);
    }
}

/* In blocks of 4 KB, so that code, stacks and buffers count. An emulator leaves its own out of this
 * file. */
static long address_space(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        abort();
    unsigned long bytes = 0;
    for (char line[PATH_MAX + 128], *dash; fgets(line, sizeof(line), maps);) {
        unsigned long start = strtoul(line, &dash, 16);
        bytes += strtoul(dash + 1, NULL, 16) - start;
    }
    fclose(maps);
    return (long)(bytes >> 12);
}

static void assert_builds_stay_flat(long count, bool miss_cache)
{
    build_and_launch(miss_cache ? 3 : 1100, miss_cache); /* 1024 dead handles of a kind are kept */
    size_t heap = heap_bytes();
    long pages = address_space();
    int descriptors = descriptor_count();
    build_and_launch(count, miss_cache);
    print_message("%ld builds: the heap grew by %zd bytes\n", count, heap_bytes() - heap);
    assert_in_range(heap_bytes(), 0, heap + (256 << 10));
    assert_int_equal(descriptor_count(), descriptors);
    if (!IS_SANITIZED) /* a sanitizer's allocator holds on to what is freed */
        assert_in_range(address_space(), 0, pages + (miss_cache ? 1 << 15 : count / 2));
}

TEST(builds_leave_memory_and_descriptors_flat)
{
    assert_builds_stay_flat(10L * THOUSAND, false);
    assert_builds_stay_flat(build_count, true);
}

static long peak_kilobytes_after_launch(cl_kernel kernel, size_t items)
{
    assert_success(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &(size_t){1024}, 0, NULL, NULL));
    assert_success(clFinish(queue));
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

TEST(a_launch_of_2_to_the_30_takes_no_more_memory_than_a_small_one)
{
    if (IS_SANITIZED)
        skip(); /* the memory would be the sanitizer's */
    cl_kernel kernel = build_kernel("kernel void k(global uint *groups) {"
                                    "    barrier(CLK_LOCAL_MEM_FENCE);"
                                    "    if (get_local_id(0) == 0) atomic_inc(groups);"
                                    "}",
                                    NULL);
    cl_uint groups = 0;
    cl_mem buffer = make_buffer(sizeof(groups), &groups);
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    long small = peak_kilobytes_after_launch(kernel, 1 << 20);
    assert_in_range(peak_kilobytes_after_launch(kernel, 1 << 30), 0, small + 1024);
    read_buffer(buffer, sizeof(groups), &groups);
    assert_int_equal(groups, (1 << 10) + (1 << 20));
    assert_success(clReleaseMemObject(buffer));
    assert_success(clReleaseKernel(kernel));
}

int main(int count, char **arguments)
{
    deadline = time(NULL) + (count > 1 ? strtol(arguments[1], NULL, 10) : 0);
    if (count > 2)
        build_count = strtol(arguments[2], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_of_2_to_the_30_takes_no_more_memory_than_a_small_one),
        cmocka_unit_test(many_threads_share_contexts_and_queues),
        cmocka_unit_test(a_million_launches_leave_memory_flat),
        cmocka_unit_test(builds_leave_memory_and_descriptors_flat),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
