/* Entry points that build, compile and link programs. Each finishes its work before it returns,
 * and then calls the application's callback. */
#include "icd/api/program.h"

#include "icd/runtime/base/platform.h"

#include <stdlib.h>

/* The three calls have different codes for the same failures. */
struct failure_codes {
    cl_int failed, bad_options;
};

static cl_int refuse_build(struct program *program, enum build_result result,
                           struct failure_codes codes)
{
    if (result == BUILD_NO_MEMORY)
        return refuse_no_memory();
    cl_int code = result == BUILD_BAD_OPTIONS ? codes.bad_options : codes.failed;
    if (result == BUILD_BAD_INPUT && program->input == FROM_BINARY)
        code = CL_INVALID_BINARY;
    struct build *build = program_hold_build(program, NULL);
    refuse(code, "%s", build->log);
    build_drop(build);
    return code;
}

static cl_int check_request(cl_uint device_count, const cl_device_id *devices,
                            program_notify_function *notify, const void *user_data)
{
    if (!notify && user_data)
        return refuse(CL_INVALID_VALUE, "user_data is given without pfn_notify");
    return check_device_list(device_count, devices);
}

static cl_int carry_out(struct program *program, struct build_order order,
                        struct failure_codes codes, program_notify_function *notify,
                        void *user_data)
{
    switch (program_reserve(program)) {
    case PROGRAM_BUILDING:
        return refuse(CL_INVALID_OPERATION, "the program is already being built");
    case PROGRAM_HAS_KERNELS:
        return refuse(CL_INVALID_OPERATION, "kernels of the program have not been released");
    case PROGRAM_FREE:
        break;
    }
    enum build_result result = program_build(program, order);
    cl_int error = result == BUILD_DONE ? CL_SUCCESS : refuse_build(program, result, codes);
    if (notify)
        notify((cl_program)program, user_data);
    return error;
}

cl_int clBuildProgram(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                      const char *options, program_notify_function *notify, void *user_data)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    cl_int error = check_request(device_count, devices, notify, user_data);
    if (error)
        return error;
    if (program->input == FROM_UNITS)
        return refuse(CL_INVALID_OPERATION, "the program was made by clLinkProgram");
    struct build_order order = {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                .options = options ? options : ""};
    struct failure_codes codes = {CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
    return carry_out(program, order, codes, notify, user_data);
}

/* Refuses an entry of a list of programs unless it is a program of the context. */
static cl_int check_input(const struct context *context, cl_program handle)
{
    const struct program *input = program_from(handle);
    if (!input)
        return refuse_handle(handle, OBJECT_PROGRAM);
    if (input->object.context != context)
        return refuse(CL_INVALID_CONTEXT, "an input program is from another context");
    return CL_SUCCESS;
}

static cl_int gather_headers(const struct context *context, cl_uint count,
                             const cl_program *programs, const char **names,
                             struct named_text *headers)
{
    for (cl_uint i = 0; i < count; i++) {
        cl_int error = check_input(context, programs[i]);
        if (error)
            return error;
        const struct program *header = program_from(programs[i]);
        if (header->input != FROM_SOURCE)
            return refuse(CL_INVALID_OPERATION, "input_headers[%u] has no source", i);
        if (!names[i])
            return refuse(CL_INVALID_VALUE, "header_include_names[%u] is NULL", i);
        headers[i] = (struct named_text){names[i], header->text};
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program handle, cl_uint device_count, const cl_device_id *devices,
                        const char *options, cl_uint header_count, const cl_program *programs,
                        const char **names, program_notify_function *notify, void *user_data)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    cl_int error = check_request(device_count, devices, notify, user_data);
    if (error)
        return error;
    if (program->input == FROM_SPIRV)
        header_count = 0;
    else if (!header_count != !programs || !header_count != !names)
        return refuse(CL_INVALID_VALUE, "num_input_headers does not agree with the two lists");
    else if (program->input != FROM_SOURCE)
        return refuse(CL_INVALID_OPERATION, "the program has neither source nor IL");

    struct named_text *headers = calloc((size_t)header_count + 1, sizeof(*headers));
    if (!headers)
        return refuse_no_memory();
    struct build_order order = {.type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                .options = options ? options : "",
                                .headers = headers,
                                .header_count = header_count};
    struct failure_codes codes = {CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS};
    error = gather_headers(program->object.context, header_count, programs, names, headers);
    if (!error)
        error = carry_out(program, order, codes, notify, user_data);
    free(headers);
    return error;
}

static cl_int hold_unit(const struct context *context, cl_program handle, struct build **build,
                        struct bytes *unit)
{
    cl_int error = check_input(context, handle);
    if (error)
        return error;
    bool is_building;
    *build = program_hold_build(program_from(handle), &is_building);
    if (is_building)
        return refuse(CL_INVALID_OPERATION, "an input program is still being built");
    if (!*build || ((*build)->type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT &&
                    (*build)->type != CL_PROGRAM_BINARY_TYPE_LIBRARY))
        return refuse(CL_INVALID_OPERATION,
                      "an input program is neither a compiled object nor a library");
    *unit = (*build)->unit;
    return CL_SUCCESS;
}

/* A link that fails still gives a program, for its log. */
static cl_int link_units(struct context *context, const char *options, const struct bytes *units,
                         size_t unit_count, struct program **linked)
{
    struct build_order order = {
        .input = FROM_UNITS,
        .type = has_option(options, "-create-library") ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                       : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        .options = options,
        .units = units,
        .unit_count = unit_count,
    };
    enum build_result result;
    struct build *build = build_create(&order, &result);
    struct program *program = build ? program_create_built(context, FROM_UNITS, build) : NULL;
    if (!program)
        return refuse_no_memory();
    struct failure_codes codes = {CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS};
    cl_int error = result == BUILD_DONE ? CL_SUCCESS : refuse_build(program, result, codes);
    if (result == BUILD_BAD_OPTIONS)
        object_release(&program->object);
    else
        *linked = program;
    return error;
}

static cl_int link_programs(struct context *context, const char *options, cl_uint count,
                            const cl_program *inputs, struct program **linked)
{
    struct build **builds = calloc(count, sizeof(*builds));
    struct bytes *units = calloc(count, sizeof(*units));
    cl_int error = builds && units ? CL_SUCCESS : refuse_no_memory();
    for (cl_uint i = 0; builds && units && !error && i < count; i++)
        error = hold_unit(context, inputs[i], &builds[i], &units[i]);
    if (!error)
        error = link_units(context, options, units, count, linked);
    for (cl_uint i = 0; builds && i < count; i++)
        build_drop(builds[i]);
    free(builds);
    free(units);
    return error;
}

cl_program clLinkProgram(cl_context handle, cl_uint device_count, const cl_device_id *devices,
                         const char *options, cl_uint input_count, const cl_program *inputs,
                         program_notify_function *notify, void *user_data, cl_int *error_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    cl_int error = check_request(device_count, devices, notify, user_data);
    if (error)
        return not_created(error, error_out);
    if (!input_count || !inputs)
        return not_created(refuse(CL_INVALID_VALUE, "there are no input programs"), error_out);
    struct program *program = NULL;
    error = link_programs(context, options ? options : "", input_count, inputs, &program);
    if (program && notify)
        notify((cl_program)program, user_data);
    return created(program, error, error_out);
}

/* Unloading is a hint, and LLVM does not survive it. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    API_CALL;
    return platform == THE_PLATFORM ? CL_SUCCESS : refuse_handle(platform, OBJECT_PLATFORM);
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}
