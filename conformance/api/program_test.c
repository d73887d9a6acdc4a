/* Programs: building, linking, binaries and program-scope variables. */
#include "conformance/api/support.h"

#include <stdio.h>

static const char answer_source[] = "kernel void answer(global int *out) { *out = 6 * FACTOR; }";

struct binary {
    unsigned char *data;
    size_t size;
};

static cl_program from_source(const char *source)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    assert_success(error);
    return program;
}

static cl_program compiled(const char *source)
{
    cl_program program = from_source(source);
    assert_success(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program from_binary(struct binary binary, cl_int expected)
{
    cl_int error, status;
    cl_program program = clCreateProgramWithBinary(
        context, 1, &device, &binary.size, (const unsigned char **)&binary.data, &status, &error);
    assert_int_equal(error, expected);
    assert_int_equal(status, expected);
    return program;
}

static struct binary binary_of(cl_program program)
{
    struct binary binary;
    assert_success(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size_t), &binary.size, NULL));
    binary.data = malloc(binary.size);
    assert_success(
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &binary.data, NULL));
    return binary;
}

static cl_int build_number(cl_program program, cl_program_build_info name)
{
    size_t value = 0;
    assert_success(clGetProgramBuildInfo(program, device, name, sizeof(value), &value, NULL));
    return (cl_int)value;
}

static void assert_log_has(cl_program program, const char *part)
{
    char log[4096];
    assert_success(
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL));
    if (!strstr(log, part))
        fail_msg("expected \"%s\" in the log: %s", part, log);
}

/* What one work-item of the kernel writes to its only argument. */
static cl_int result_of(cl_program program, const char *name)
{
    cl_int error, result = -1;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    assert_success(error);
    cl_mem buffer = make_buffer(sizeof(result), &result);
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    assert_success(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    read_buffer(buffer, sizeof(result), &result);
    assert_success(clReleaseMemObject(buffer));
    assert_success(clReleaseKernel(kernel));
    return result;
}

TEST(strings_are_joined_up_to_their_terminators)
{
    const char *strings[] = {"kernel void k(global int *out)\0stale", "{ *out = 3; }ignored"};
    cl_program program = clCreateProgramWithSource(context, 2, strings, (size_t[]){36, 13}, NULL);
    char source[64];
    assert_success(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof(source), source, NULL));
    assert_string_equal(source, "kernel void k(global int *out){ *out = 3; }");
    assert_success(clReleaseProgram(program));
}

static void note_status(cl_program program, void *status)
{
    *(cl_int *)status = build_number(program, CL_PROGRAM_BUILD_STATUS);
}

TEST(a_failed_build_has_a_log_and_can_be_repeated)
{
    cl_program program = from_source(answer_source);
    cl_int status, error;
    assert_int_equal(build_number(program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    assert_int_equal(clBuildProgram(program, 0, NULL, "", note_status, &status),
                     CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(status, CL_BUILD_ERROR);
    assert_log_has(program, "FACTOR");
    assert_null(clCreateKernel(program, "answer", &error));
    assert_int_equal(error, CL_INVALID_PROGRAM_EXECUTABLE);
    assert_int_equal(clBuildProgram(program, 0, NULL, "-cl-nonsense", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_log_has(program, "-cl-nonsense");
    assert_success(clBuildProgram(program, 0, NULL, "-DFACTOR=7", note_status, &status));
    assert_int_equal(status, CL_BUILD_SUCCESS);
    assert_int_equal(result_of(program, "answer"), 42);
    assert_success(clReleaseProgram(program));
}

TEST(a_waiting_launch_keeps_its_code_through_a_rebuild)
{
    cl_program program = build_program(answer_source, "-DFACTOR=7");
    cl_kernel kernel = clCreateKernel(program, "answer", NULL);
    cl_mem buffer = make_buffer(sizeof(cl_int), NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    assert_success(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer));
    assert_success(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    assert_int_equal(clBuildProgram(program, 0, NULL, "-DFACTOR=2", NULL, NULL),
                     CL_INVALID_OPERATION);
    assert_success(clReleaseKernel(kernel));
    assert_success(clBuildProgram(program, 0, NULL, "-DFACTOR=2", NULL, NULL));
    assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
    cl_int result;
    read_buffer(buffer, sizeof(result), &result);
    assert_int_equal(result, 42);
    assert_int_equal(result_of(program, "answer"), 12);
    assert_success(clReleaseEvent(gate));
    assert_success(clReleaseMemObject(buffer));
    assert_success(clReleaseProgram(program));
}

TEST(objects_headers_and_a_saved_library_link_together)
{
    cl_program header = from_source("int twice(int x);");
    cl_program user = from_source("#include <maths/twice.h>\n"
                                  "kernel void k(global int *out) { *out = twice(21); }");
    const char *name = "maths/twice.h";
    assert_success(clCompileProgram(user, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    cl_program object = compiled("int twice(int x) { return 2 * x; }");
    cl_int error;
    cl_program library = clLinkProgram(context, 0, NULL, " -create-library -enable-link-options", 1,
                                       &object, NULL, NULL, &error);
    assert_success(error);
    struct binary binary = binary_of(library);
    cl_program inputs[] = {user, from_binary(binary, CL_SUCCESS)};
    assert_int_equal(build_number(inputs[1], CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_LIBRARY);

    cl_program whole = clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &error);
    assert_success(error);
    assert_int_equal(result_of(whole, "k"), 42);
    cl_program partial = clLinkProgram(context, 0, NULL, NULL, 1, inputs, NULL, NULL, &error);
    assert_int_equal(error, CL_LINK_PROGRAM_FAILURE);
    assert_log_has(partial, "twice");
    assert_null(clLinkProgram(context, 0, NULL, NULL, 1, &whole, NULL, NULL, &error));
    assert_int_equal(error, CL_INVALID_OPERATION);
    assert_null(clLinkProgram(context, 0, NULL, "-nonsense", 2, inputs, NULL, NULL, &error));
    assert_int_equal(error, CL_INVALID_LINKER_OPTIONS);
    assert_null(
        clLinkProgram(context, 0, NULL, "-enable-link-options", 2, inputs, NULL, NULL, &error));
    assert_int_equal(error, CL_INVALID_LINKER_OPTIONS);
    assert_non_null(strstr(last_message, "needs '-create-library'"));

    const cl_program all[] = {header, user, object, library, inputs[1], whole, partial};
    for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++)
        assert_success(clReleaseProgram(all[i]));
    free(binary.data);
}

TEST(a_binary_outlasts_a_build_with_wrong_options)
{
    cl_program object = compiled("kernel void k(global int *out) { *out = 42; }");
    struct binary binary = binary_of(object);
    cl_program program = from_binary(binary, CL_SUCCESS);
    assert_int_equal(clBuildProgram(program, 0, NULL, "-w -nonsense", NULL, NULL),
                     CL_INVALID_BUILD_OPTIONS);
    assert_log_has(program, "'-nonsense'");
    assert_int_equal(build_number(program, CL_PROGRAM_BINARY_TYPE),
                     CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    assert_success(clBuildProgram(program, 0, NULL, "-D A -I b -x spir -cl-std=CL3.0", NULL, NULL));
    assert_int_equal(result_of(program, "k"), 42);
    assert_success(clReleaseProgram(program));
    assert_success(clReleaseProgram(object));
    free(binary.data);
}

TEST(only_a_whole_binary_loads)
{
    cl_program program = build_program(answer_source, "-DFACTOR=7");
    struct binary binary = binary_of(program);
    assert_success(clReleaseProgram(program));
    for (size_t size = 1; size < binary.size; size++)
        assert_null(from_binary((struct binary){binary.data, size}, CL_INVALID_BINARY));
    assert_non_null(strstr(last_message, "truncated"));
    for (size_t i = 0; i < binary.size; i++) {
        binary.data[i] ^= 1 << i % 8;
        assert_null(from_binary(binary, CL_INVALID_BINARY));
        binary.data[i] ^= 1 << i % 8;
    }
    assert_null(from_binary((struct binary){(unsigned char *)answer_source, sizeof(answer_source)},
                            CL_INVALID_BINARY));
    assert_non_null(strstr(last_message, "not from Heddle"));

    program = from_binary(binary, CL_SUCCESS);
    assert_success(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(program, "answer"), 42);
    assert_success(clReleaseProgram(program));
    free(binary.data);
}

/* The file is the binary of `answer_source` with -DFACTOR=7, as `od -An -v -tx1 -w32` prints it. It
 * must keep loading, so never make it anew. */
TEST(a_saved_binary_of_version_1_still_runs)
{
    unsigned char data[8192];
    struct binary binary = {data, 0};
    FILE *file = fopen("conformance/api/binary_version_1.txt", "r");
    if (!file)
        abort();
    for (char digits[3]; binary.size < sizeof(data) && fscanf(file, "%2s", digits) == 1;)
        data[binary.size++] = strtoul(digits, NULL, 16);
    fclose(file);
    cl_program program = from_binary(binary, CL_SUCCESS);
    assert_success(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(program, "answer"), 42);
    assert_success(clReleaseProgram(program));
}

TEST(kernels_share_variables_and_programs_do_not)
{
    const char *source = "global int counts[3] = {5, 10};\n"
                         "global int *global second = &counts[1];\n"
                         "kernel void bump(global int *out) { *out = ++*second; }\n"
                         "kernel void peek(global int *out) { *out = counts[1] + counts[2]; }";
    cl_program one = build_program(source, "-cl-std=CL3.0");
    cl_program other = build_program(source, "-cl-std=CL3.0");
    assert_int_equal(build_number(one, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 20);
    assert_int_equal(result_of(one, "bump"), 11);
    assert_int_equal(result_of(one, "bump"), 12);
    assert_int_equal(result_of(one, "peek"), 12);
    assert_int_equal(result_of(other, "peek"), 10);
    assert_success(clReleaseProgram(one));
    assert_success(clReleaseProgram(other));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_joined_up_to_their_terminators),
        cmocka_unit_test(a_failed_build_has_a_log_and_can_be_repeated),
        cmocka_unit_test(a_waiting_launch_keeps_its_code_through_a_rebuild),
        cmocka_unit_test(objects_headers_and_a_saved_library_link_together),
        cmocka_unit_test(a_binary_outlasts_a_build_with_wrong_options),
        cmocka_unit_test(only_a_whole_binary_loads),
        cmocka_unit_test(a_saved_binary_of_version_1_still_runs),
        cmocka_unit_test(kernels_share_variables_and_programs_do_not),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
