/* Fails each of Heddle's allocations in turn, by standing in for the allocator. LLVM's own are left
 * alone, since it cannot survive that. Under AddressSanitizer this also finds each leak. */
#include "conformance/api/counter.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each of Heddle's allocations takes one, and the one that takes the last fails. */
static atomic_long allocations_left;

/* A sanitizer allocates before it is ready to check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

UNCHECKED static int is_in_heddle(struct dl_phdr_info *library, size_t size, void *address)
{
    (void)size;
    for (const ElfW(Phdr) *each = library->dlpi_phdr;
         each < library->dlpi_phdr + library->dlpi_phnum; each++)
        if ((uintptr_t)address - library->dlpi_addr - each->p_vaddr < each->p_memsz)
            return strstr(library->dlpi_name, "libheddle") ? 1 : -1;
    return 0;
}

UNCHECKED static bool fails(void *caller)
{
    if (allocations_left <= 0 || dl_iterate_phdr(is_in_heddle, caller) != 1)
        return false;
    if (--allocations_left)
        return false;
    errno = ENOMEM;
    return true;
}

#define STAND_IN(type, name, failure, parameters, arguments)                    \
    UNCHECKED __attribute__((visibility("default"))) type name parameters       \
    {                                                                           \
        static __typeof__(name) *real;                                          \
        if (!real)                                                              \
            real = dlsym(RTLD_NEXT, #name);                                     \
        return fails(__builtin_return_address(0)) ? (failure) : real arguments; \
    }

STAND_IN(void *, malloc, NULL, (size_t size), (size))
STAND_IN(void *, calloc, NULL, (size_t count, size_t size), (count, size))
STAND_IN(void *, realloc, NULL, (void *old, size_t size), (old, size))
STAND_IN(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
STAND_IN(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
STAND_IN(FILE *, open_memstream, NULL, (char **text, size_t *size), (text, size))
STAND_IN(void *, mmap, MAP_FAILED,
         (void *at, size_t size, int access, int flags, int file, off_t offset),
         (at, size, access, flags, file, offset))

static void ignore_event(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

static void note_end(cl_context gone, void *ended)
{
    (void)gone;
    *(atomic_bool *)ended = true;
}

static cl_int use_memory(cl_context within, cl_command_queue commands)
{
    cl_int error;
    cl_mem part = NULL, image = NULL, buffer = clCreateBuffer(within, 0, 256, NULL, &error);
    cl_buffer_region region = {128, 128};
    if (!error)
        part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    if (!error)
        image =
            clCreateImage2D(within, 0, &(cl_image_format){CL_R, CL_FLOAT}, 2, 2, 0, NULL, &error);
    if (!error)
        error = clEnqueueCopyImageToBuffer(commands, image, part, (size_t[3]){0},
                                           (size_t[]){2, 2, 1}, 0, 0, NULL, NULL);
    void *mapped = NULL;
    if (!error)
        mapped =
            clEnqueueMapBuffer(commands, part, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &error);
    if (!error)
        error = clEnqueueUnmapMemObject(commands, part, mapped, 0, NULL, NULL);
    clReleaseMemObject(image);
    clReleaseMemObject(part);
    clReleaseMemObject(buffer);
    return error;
}

static cl_int use_small_objects(cl_context within, cl_command_queue commands)
{
    cl_int error;
    cl_event gate = NULL;
    cl_sampler sampler = clCreateSampler(within, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &error);
    if (!error)
        gate = clCreateUserEvent(within, &error);
    if (!error)
        error = clSetEventCallback(gate, CL_COMPLETE, ignore_event, NULL);
    if (!error)
        error = clEnqueueBarrierWithWaitList(commands, 1, &gate, NULL);
    void *shared = error ? NULL : clSVMAlloc(within, 0, 4, 0);
    if (!error)
        error = shared ? clEnqueueSVMFree(commands, 1, &shared, NULL, NULL, 0, NULL, NULL)
                       : CL_OUT_OF_HOST_MEMORY;
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    clReleaseSampler(sampler);
    return error;
}

/* A launch that runs out of memory once it is enqueued says so in its event. */
static cl_int launch(const struct counter *counter)
{
    cl_event event;
    cl_int error = counter_launch(counter, COUNTER_ITEMS, &event);
    if (error)
        return error;
    clWaitForEvents(1, &event);
    error = status_of(event);
    clReleaseEvent(event);
    if (!error && !counter_is(counter, COUNTER_ITEMS, 1))
        assert_true(allocations_left <= 0 && counter_is(counter, COUNTER_ITEMS, 1));
    return error;
}

/* The context can only end if no object in it has leaked. */
static cl_int use_everything(void)
{
    cl_int error;
    cl_context within = clCreateContext(NULL, 1, &device, keep_message, NULL, &error);
    if (error)
        return error;
    atomic_bool ended = false;
    if ((error = clSetContextDestructorCallback(within, note_end, &ended))) {
        clReleaseContext(within);
        return error;
    }
    struct counter counter;
    if (!(error = counter_open(&counter, within)) && !(error = launch(&counter)) &&
        !(error = use_memory(within, counter.queue)))
        error = use_small_objects(within, counter.queue);
    counter_close(&counter);
    assert_success(clReleaseContext(within));
    for (int naps = 0; !ended && naps < 10 * 1000; naps++)
        usleep(1000);
    assert_true(ended);
    return error;
}

/* Some failures cost only a cache entry or a thread, and then all still works. */
static void sweep(bool misses_cache)
{
    assert_success(use_everything());
    int reported = 0;
    for (long count = 1;; count++) {
        if (misses_cache)
            counter_vary_source();
        allocations_left = count;
        cl_int error = use_everything();
        bool one_failed = atomic_exchange(&allocations_left, 0) <= 0;
        if (error && (error != CL_OUT_OF_HOST_MEMORY || !one_failed))
            fail_msg("error %d when allocation %ld fails: %s", error, count, last_message);
        reported += error != CL_SUCCESS;
        if (!one_failed)
            break;
    }
    print_message("%d failures were reported\n", reported);
    assert_true(reported >= 25);
}

TEST(each_failure_is_reported_or_survived_with_a_cached_kernel)
{
    sweep(false);
}

TEST(each_failure_is_reported_or_survived_in_the_compiler)
{
    sweep(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_reported_or_survived_with_a_cached_kernel),
        cmocka_unit_test(each_failure_is_reported_or_survived_in_the_compiler),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
