/* What the tests of the OpenCL API share: a context and a queue on Heddle, and short ways to make
 * objects. Each helper fails the running test if its call fails. */
#pragma once

#include "icd/runtime/base/opencl.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

#define assert_success(call) assert_int_equal(call, CL_SUCCESS)

/* Valid between open_device and close_device. The queue is in order. */
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* The latest message to the context's callback, on this thread. */
static _Thread_local char last_message[1024];

static inline void keep_message(const char *message, const void *details, size_t size, void *data)
{
    (void)details, (void)size, (void)data;
    strncpy(last_message, message, sizeof(last_message) - 1);
}

static inline cl_command_queue make_queue(cl_command_queue_properties properties)
{
    cl_int error;
    cl_command_queue made = clCreateCommandQueue(context, device, properties, &error);
    assert_success(error);
    return made;
}

/* The set-up and tear-down of a group of tests. */
static inline int open_device(void **state)
{
    (void)state;
    char name[64];
    assert_success(clGetPlatformIDs(1, &platform, NULL));
    assert_success(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(name), name, NULL));
    assert_string_equal(name, "Heddle");
    assert_success(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_int error;
    context = clCreateContext(NULL, 1, &device, keep_message, NULL, &error);
    assert_success(error);
    queue = make_queue(0);
    return 0;
}

static inline int close_device(void **state)
{
    (void)state;
    assert_success(clFinish(queue));
    assert_success(clReleaseCommandQueue(queue));
    assert_success(clReleaseContext(context));
    return 0;
}

/* Defines a test. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* A copy of `contents`, or with NULL an unwritten buffer. */
static inline cl_mem make_buffer(size_t size, const void *contents)
{
    cl_int error;
    cl_mem_flags flags = contents ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(context, flags, size, (void *)contents, &error);
    assert_success(error);
    return buffer;
}

static inline void read_buffer(cl_mem buffer, size_t size, void *contents)
{
    assert_success(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
}

static inline cl_program build_program(const char *source, const char *options)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    assert_success(error);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        char log[4096] = "";
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
        fail_msg("the build failed: %s", log);
    }
    return program;
}

/* The only kernel of a source. */
static inline cl_kernel build_kernel(const char *source, const char *options)
{
    cl_program program = build_program(source, options);
    cl_kernel kernel;
    assert_success(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    assert_success(clReleaseProgram(program));
    return kernel;
}

static inline cl_int status_of(cl_event event)
{
    cl_int status;
    assert_success(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
    return status;
}

static inline bool is_version_3_1(void)
{
    cl_version version;
    assert_success(
        clGetDeviceInfo(device, CL_DEVICE_NUMERIC_VERSION, sizeof(version), &version, NULL));
    return version == CL_MAKE_VERSION(3, 1, 0);
}

/* Calls an entry point that the loader does not have, with that type. */
#define EXTENSION(name, result, ...) \
    ((result (*)(__VA_ARGS__))clGetExtensionFunctionAddressForPlatform(platform, #name))

static inline void run_items(cl_kernel kernel, size_t items, cl_event *event)
{
    assert_success(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, event));
}

static inline int descriptor_count(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}
