/* A machine with pages of 64 KB, made by standing in for the calls that see pages. Like its kernel,
 * they refuse a start inside a page, and take in the whole of the last. */
#include "conformance/api/counter.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 64 << 10 };

static atomic_int protections, refusals;

static uintptr_t whole_pages(uintptr_t bytes)
{
    return (bytes + PAGE - 1) & -(uintptr_t)PAGE;
}

/* A sanitizer's own mappings must be left alone. */
#if !IS_SANITIZED
#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

static int on_pages(long call, void *start, size_t size, int how)
{
    if ((uintptr_t)start % PAGE == 0)
        return (int)syscall(call, start, whole_pages(size), how);
    refusals++;
    errno = EINVAL;
    return -1;
}

int getpagesize(void)
{
    return PAGE;
}

void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    size = whole_pages(size);
    long room = syscall(SYS_mmap, at, size + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == -1)
        return MAP_FAILED;
    return (void *)syscall(SYS_mmap, whole_pages(room), size, access, flags | MAP_FIXED, file,
                           offset);
}

int mprotect(void *start, size_t size, int access)
{
    protections++;
    return on_pages(SYS_mprotect, start, size, access);
}

int madvise(void *start, size_t size, int advice)
{
    return on_pages(SYS_madvise, start, size, advice);
}

int munmap(void *start, size_t size)
{
    return on_pages(SYS_munmap, start, size, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#pragma GCC visibility pop
#endif

/* It has constants, a call into a library, local memory and a barrier. */
static const char source[] =
    "constant int steps[] = {1, 2, 3, 4};"
    "kernel void k(global int *p, long far) {"
    "    local int turned[64];"
    "    turned[63 - get_local_id(0)] = steps[get_local_id(0) % 4] + (int)tgamma(0.5 + far);"
    "    barrier(CLK_LOCAL_MEM_FENCE);"
    "    p[get_global_id(0) + far] = turned[get_local_id(0)];"
    "}";

static cl_int status_of_launch(cl_kernel kernel, cl_mem buffer, cl_long far)
{
    cl_event event;
    cl_int status;
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    assert_success(clSetKernelArg(kernel, 1, sizeof(far), &far));
    assert_success(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNTER_ITEMS},
                                          &(size_t){64}, 0, NULL, &event));
    clWaitForEvents(1, &event);
    assert_success(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
    assert_success(clReleaseEvent(event));
    return status;
}

TEST(kernels_run_and_overruns_are_caught)
{
    if (IS_SANITIZED)
        skip();
    cl_kernel kernel = build_kernel(source, NULL);
    size_t size = whole_pages(1 << 20) + 100;
    cl_mem buffer = make_buffer(size, NULL);
    assert_int_equal(status_of_launch(kernel, buffer, 0), CL_COMPLETE);
    int results[COUNTER_ITEMS];
    read_buffer(buffer, sizeof(results), results);
    for (int i = 0; i < COUNTER_ITEMS; i++)
        assert_int_equal(results[i], 5 - i % 4);
    assert_true(status_of_launch(kernel, buffer, (size + (512 << 10)) / sizeof(int)) < 0);
    assert_success(clReleaseMemObject(buffer));
    assert_success(clReleaseKernel(kernel));
    assert_true(protections >= 4);
    assert_int_equal(refusals, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_run_and_overruns_are_caught)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
