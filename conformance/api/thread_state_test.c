/* The state of the host's thread changes no result, and is as it was after a call or a fault: its
 * blocked signals, its locale and its floating-point mode. */
#include "conformance/api/float_mode.h"
#include "conformance/api/support.h"

#include <fenv.h>
#include <locale.h>
#include <signal.h>

/* A thread that waits at once mostly runs the launch itself. */
static void fault_again_and_again(const char *source)
{
    cl_kernel kernel = build_kernel(source, NULL);
    assert_success(clSetKernelArg(kernel, 0, sizeof(cl_ulong), &(cl_ulong){64}));
    for (int i = 0; i < 10; i++) {
        cl_event event;
        assert_success(clEnqueueTask(queue, kernel, 0, NULL, &event));
        clWaitForEvents(1, &event);
        assert_int_equal(status_of(event), CL_OUT_OF_RESOURCES);
        assert_success(clReleaseEvent(event));
    }
    assert_success(clReleaseKernel(kernel));
}

TEST(a_fault_fails_only_its_launch_in_a_thread_that_blocks_signals)
{
    sigset_t all, before, after;
    const char *source = "kernel void k(ulong address) { *(global int *)address = 1; }";
    fault_again_and_again(source);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    fault_again_and_again(source);
    pthread_sigmask(SIG_SETMASK, &before, &after);
    assert_true(sigismember(&after, SIGSEGV) && sigismember(&after, SIGBUS));
}

TEST(a_fault_in_printf_leaves_the_locale_and_the_rounding)
{
    fesetround(FE_UPWARD);
    fault_again_and_again(
        "kernel void k(ulong address) { printf(\"%f %s\", 0.5f, (constant char *)address); }");
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_int_equal(rounding, FE_UPWARD);
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
}

static void enter_odd_mode(int rounding)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(rounding);
    feenableexcept(FE_ALL_EXCEPT);
    flush_denormals();
}

static void assert_fill_gives(cl_image_format format, const float colour[4], uint64_t expected)
{
    static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const size_t origin[3] = {0}, region[] = {1, 1, 1};
    cl_mem image = clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 1, 1, 0, NULL, NULL);
    for (int i = 0; i < 3; i++) {
        uint64_t pixel = 0;
        enter_odd_mode(roundings[i]);
        uint64_t mode = float_controls();
        cl_int error = clEnqueueFillImage(queue, image, colour, origin, region, 0, NULL, NULL);
        bool is_kept = float_controls() == mode && !fetestexcept(FE_ALL_EXCEPT) &&
                       fegetround() == roundings[i];
        fesetenv(FE_DFL_ENV);
        assert_success(error);
        assert_true(is_kept);
        assert_success(
            clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, &pixel, 0, NULL, NULL));
        assert_int_equal(pixel, expected);
    }
    assert_success(clReleaseMemObject(image));
}

/* The first two, times 255, are a tie only once they are rounded to floats. */
TEST(a_fill_of_an_image_rounds_to_nearest)
{
    const float colour[] = {0.3f, 0.7f, 1e-40f, __builtin_nansf("")};
    assert_fill_gives((cl_image_format){CL_RGBA, CL_UNORM_INT8}, colour, 178 << 8 | 76);
    assert_fill_gives((cl_image_format){CL_RGBA, CL_SNORM_INT8}, colour, 89 << 8 | 38);
    assert_fill_gives((cl_image_format){CL_sRGBA, CL_UNORM_INT8}, colour, 218 << 8 | 149);
    assert_fill_gives((cl_image_format){CL_RG, CL_HALF_FLOAT}, colour, 0x399a34cd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_fails_only_its_launch_in_a_thread_that_blocks_signals),
        cmocka_unit_test(a_fault_in_printf_leaves_the_locale_and_the_rounding),
        cmocka_unit_test(a_fill_of_an_image_rounds_to_nearest),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
