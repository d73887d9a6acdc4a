/* Entry points that build, compile and link programs. Each finishes its work before it returns,
 * and then calls the application's callback. */
#include "icd/api/program.h"

#include "icd/runtime/base/platform.h"

#include <stdlib.h>

/* The three calls have different codes for the same failures. */
struct failure_codes {
    cl_int failed, bad_options;
};

static cl_int refuse_build(struct program *program, cl_uint place, enum build_result result,
                           struct failure_codes codes)
{
    if (result == BUILD_NO_MEMORY)
        return refuse_no_memory();
    cl_int code = result == BUILD_BAD_OPTIONS ? codes.bad_options : codes.failed;
    if (result == BUILD_BAD_INPUT && program->input == FROM_BINARY)
        code = CL_INVALID_BINARY;
    struct build *build = program_hold_build(program, place, NULL);
    refuse(code, "%s", build->log);
    build_drop(build);
    return code;
}

static cl_int check_request(const struct context *context, struct device_list devices,
                            program_notify_function *notify, const void *user_data)
{
    if (!notify && user_data)
        return refuse(CL_INVALID_VALUE, "user_data is given without pfn_notify");
    return check_device_list(context, devices);
}

static cl_int carry_out(struct program *program, struct device_list devices,
                        struct build_order order, struct failure_codes codes,
                        program_notify_function *notify, void *user_data)
{
    for (cl_uint i = 0; devices.count && i < program->object.context->device_count; i++)
        if (program->devices[i].is_left_out && device_list_has(devices, program->object.context, i))
            return refuse(CL_INVALID_DEVICE, "device_list has a device that the program has not");
    switch (program_reserve(program)) {
    case PROGRAM_BUILDING:
        return refuse(CL_INVALID_OPERATION, "the program is already being built");
    case PROGRAM_HAS_KERNELS:
        return refuse(CL_INVALID_OPERATION, "kernels of the program have not been released");
    case PROGRAM_FREE:
        break;
    }
    cl_uint place;
    enum build_result result = program_build(program, order, devices, &place);
    cl_int error = result == BUILD_DONE ? CL_SUCCESS : refuse_build(program, place, result, codes);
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
    struct device_list list = {device_count, devices};
    cl_int error = check_request(program->object.context, list, notify, user_data);
    if (error)
        return error;
    if (program->input == FROM_UNITS)
        return refuse(CL_INVALID_OPERATION, "the program was made by clLinkProgram");
    struct build_order order = {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                                .options = options ? options : ""};
    struct failure_codes codes = {CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
    return carry_out(program, list, order, codes, notify, user_data);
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
    struct device_list list = {device_count, devices};
    cl_int error = check_request(program->object.context, list, notify, user_data);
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
        error = carry_out(program, list, order, codes, notify, user_data);
    free(headers);
    return error;
}

struct link {
    const char *options;
    cl_uint count;
    const cl_program *inputs;
    struct build **builds; /* of one device at a time, held */
    struct bytes *units;
    cl_uint unit_count;
};

static cl_int hold_units(struct link *link, cl_uint place)
{
    link->unit_count = 0;
    for (cl_uint i = 0; i < link->count; i++) {
        bool is_building;
        build_drop(link->builds[i]);
        struct build *build = link->builds[i] =
            program_hold_build(program_from(link->inputs[i]), place, &is_building);
        if (is_building)
            return refuse(CL_INVALID_OPERATION, "an input program is still being built");
        if (build && (build->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                      build->type == CL_PROGRAM_BINARY_TYPE_LIBRARY))
            link->units[link->unit_count++] = build->unit;
    }
    return CL_SUCCESS;
}

static cl_int refuse_inputs(void)
{
    return refuse(CL_INVALID_OPERATION,
                  "an input program is neither a compiled object nor a library");
}

static cl_int link_for_device(struct program *program, cl_uint place, const struct link *link)
{
    struct build_order order = {
        .input = FROM_UNITS,
        .type = has_option(link->options, "-create-library") ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                                             : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        .options = link->options,
        .units = link->units,
        .unit_count = link->unit_count,
    };
    enum build_result result;
    program->devices[place].build = build_and_construct(program->object.context, &order, &result);
    struct failure_codes codes = {CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS};
    return result == BUILD_DONE ? CL_SUCCESS : refuse_build(program, place, result, codes);
}

/* A device for which none of the inputs is compiled gets nothing. */
static cl_int link_for_all(struct program *program, struct device_list devices, struct link *link)
{
    const struct context *context = program->object.context;
    cl_int error = CL_SUCCESS;
    bool has_linked = false;
    for (cl_uint i = 0; i < context->device_count; i++)
        program->devices[i].is_left_out = !device_list_has(devices, context, i);
    for (cl_uint i = 0; !error && i < link->count; i++)
        error = check_input(context, link->inputs[i]);
    for (cl_uint i = 0; !error && i < context->device_count; i++) {
        if (program->devices[i].is_left_out || (error = hold_units(link, i)) || !link->unit_count)
            continue;
        error =
            link->unit_count < link->count ? refuse_inputs() : link_for_device(program, i, link);
        has_linked = true;
    }
    return error || has_linked ? error : refuse_inputs();
}

/* A link that fails still gives a program, for its log. */
static cl_int link_programs(struct context *context, struct device_list devices, struct link link,
                            struct program **linked)
{
    link.builds = calloc(link.count, sizeof(*link.builds));
    link.units = calloc(link.count, sizeof(*link.units));
    struct program *program = program_create(context, FROM_UNITS, (struct bytes){0});
    cl_int error = link.builds && link.units && program ? link_for_all(program, devices, &link)
                                                        : refuse_no_memory();
    for (cl_uint i = 0; link.builds && i < link.count; i++)
        build_drop(link.builds[i]);
    free(link.builds);
    free(link.units);
    if (!error || error == CL_LINK_PROGRAM_FAILURE)
        *linked = program;
    else if (program)
        object_release(&program->object);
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
    struct device_list list = {device_count, devices};
    cl_int error = check_request(context, list, notify, user_data);
    if (error)
        return not_created(error, error_out);
    if (!input_count || !inputs)
        return not_created(refuse(CL_INVALID_VALUE, "there are no input programs"), error_out);
    struct program *program = NULL;
    error = link_programs(context, list,
                          (struct link){options ? options : "", input_count, .inputs = inputs},
                          &program);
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
