/* Entry points that create programs and answer questions about them. */
#include "icd/api/program.h"
#include "icd/api/call.h"
#include "icd/api/info.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/spirv.h"
#include "icd/runtime/building/toolchain.h"

#include <stdlib.h>

cl_int check_device_list(const struct context *context, struct device_list devices)
{
    if (!devices.count != !devices.items)
        return refuse(CL_INVALID_VALUE, "num_devices is %u but device_list is %s", devices.count,
                      devices.items ? "not NULL" : "NULL");
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; !error && i < devices.count; i++)
        error = check_device(context, devices.items[i]);
    return error;
}

static cl_int check_required_device_list(const struct context *context, cl_uint count,
                                         const cl_device_id *devices)
{
    if (!count && !devices)
        return refuse(CL_INVALID_VALUE, "device_list is empty");
    return check_device_list(context, (struct device_list){count, devices});
}

/* Programs often count a string's terminator in its length, or the whole buffer that holds it. */
static size_t length_of(const char **strings, const size_t *lengths, cl_uint index)
{
    return lengths && lengths[index] ? strnlen(strings[index], lengths[index])
                                     : strlen(strings[index]);
}

static struct bytes join_strings(cl_uint count, const char **strings, const size_t *lengths)
{
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++)
        if (__builtin_add_overflow(size, length_of(strings, lengths, i), &size))
            return (struct bytes){0};
    char *text = malloc(size), *end = text;
    if (!text)
        return (struct bytes){0};
    for (cl_uint i = 0; i < count; i++)
        end = mempcpy(end, strings[i], length_of(strings, lengths, i));
    *end = 0;
    return (struct bytes){text, end - text};
}

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *error_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    if (!count || !strings)
        return not_created(refuse(CL_INVALID_VALUE, "there are no strings"), error_out);
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return not_created(refuse(CL_INVALID_VALUE, "strings[%u] is NULL", i), error_out);
    struct bytes text = join_strings(count, strings, lengths);
    return created_if_memory(text.data ? program_create(context, FROM_SOURCE, text) : NULL,
                             error_out);
}

static cl_int refuse_spirv(void)
{
    return refuse(CL_INVALID_OPERATION,
                  "the device takes no SPIR-V, since no SPIR-V translator is installed");
}

cl_program clCreateProgramWithIL(cl_context handle, const void *il, size_t size, cl_int *error_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    if (!toolchain_has_spirv())
        return not_created(refuse_spirv(), error_out);
    const char *fault = il && size ? spirv_fault((struct bytes){il, size}) : "it is empty";
    if (fault)
        return not_created(refuse(CL_INVALID_VALUE, "il cannot be used: %s", fault), error_out);
    void *copy = malloc(size);
    if (!copy)
        return not_created(refuse_no_memory(), error_out);
    struct bytes module = {memcpy(copy, il, size), size};
    return created_if_memory(program_create(context, FROM_SPIRV, module), error_out);
}

static cl_int load_binary(const unsigned char *binary, size_t size, struct build **build)
{
    if (!binary || !size)
        return refuse(CL_INVALID_VALUE, "a binary is NULL or has a length of 0");
    const char *fault;
    *build = build_from_binary((struct bytes){binary, size}, &fault);
    if (fault)
        return refuse(CL_INVALID_BINARY, "the binary cannot be used: %s", fault);
    return *build ? CL_SUCCESS : refuse_no_memory();
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint device_count,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *statuses,
                                     cl_int *error_out)
{
    API_CALL;
    struct context *context = context_from(handle);
    if (!context)
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    cl_int error = check_required_device_list(context, device_count, devices);
    if (error)
        return not_created(error, error_out);
    if (!lengths || !binaries)
        return not_created(refuse(CL_INVALID_VALUE, "lengths or binaries is NULL"), error_out);

    struct program *program = program_create(context, FROM_BINARY, (struct bytes){0});
    if (!program)
        return not_created(refuse_no_memory(), error_out);
    /* A device that is named twice keeps its last binary. */
    for (cl_uint i = 0; i < device_count; i++) {
        struct build **build =
            &program->devices[context_place_of(context, partition_from(devices[i]))].build;
        build_drop(*build);
        *build = NULL;
        cl_int status = load_binary(binaries[i], lengths[i], build);
        if (statuses)
            statuses[i] = status;
        error = error ? error : status;
    }
    for (cl_uint i = 0; i < context->device_count; i++)
        program->devices[i].is_left_out = !program->devices[i].build;
    if (error)
        object_release(&program->object);
    return created(error ? NULL : program, error, error_out);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint device_count,
                                             const cl_device_id *devices, const char *names,
                                             cl_int *error_out)
{
    API_CALL;
    if (!context_from(handle))
        return not_created(refuse_handle(handle, OBJECT_CONTEXT), error_out);
    cl_int error = check_required_device_list(context_from(handle), device_count, devices);
    if (!error)
        error =
            refuse(CL_INVALID_VALUE, "the device has no built-in kernel '%s'", names ? names : "");
    return not_created(error, error_out);
}

cl_int clRetainProgram(cl_program handle)
{
    API_CALL;
    return retain_handle(handle, OBJECT_PROGRAM);
}

cl_int clReleaseProgram(cl_program handle)
{
    API_CALL;
    return release_handle(handle, OBJECT_PROGRAM);
}

cl_int clSetProgramReleaseCallback(cl_program handle, program_notify_function *notify,
                                   void *user_data)
{
    API_CALL;
    (void)notify, (void)user_data;
    if (!program_from(handle))
        return refuse_handle(handle, OBJECT_PROGRAM);
    return refuse(CL_INVALID_OPERATION, "the device has no destructors for program variables");
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                          const void *value)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    if (!toolchain_has_spirv())
        return refuse_spirv();
    if (program->input != FROM_SPIRV)
        return refuse(CL_INVALID_PROGRAM, "the program was not created from SPIR-V");
    struct specialization constant = {.id = id, .size = spirv_constant_size(program->text, id)};
    if (!constant.size)
        return refuse(CL_INVALID_SPEC_ID, "the module has no specialization constant %u", id);
    if (size != constant.size || !value)
        return refuse(CL_INVALID_VALUE, "constant %u needs a value of %u bytes", id, constant.size);
    memcpy(&constant.bits, value, size);
    if (!program_specialize(program, constant))
        return refuse(CL_OUT_OF_HOST_MEMORY, "memory ran out, or the program is being built");
    return CL_SUCCESS;
}

static cl_uint count_devices(const struct program *program)
{
    cl_uint count = 0;
    for (cl_uint i = 0; i < program->object.context->device_count; i++)
        count += !program->devices[i].is_left_out;
    return count;
}

/* Each of these has a word for each device. */
static cl_int answer_by_device(struct program *program, cl_program_info name, struct query query)
{
    const struct context *context = program->object.context;
    cl_int error = answer_size(query, count_devices(program) * sizeof(uintptr_t));
    uintptr_t *word = error ? NULL : query.value;
    for (cl_uint i = 0; word && i < context->device_count; i++) {
        if (program->devices[i].is_left_out)
            continue;
        struct build *build = program_hold_build(program, i, NULL);
        bool exists = build && build->type != CL_PROGRAM_BINARY_TYPE_NONE;
        struct container binary = exists ? build_as_binary(build) : (struct container){0};
        if (name == CL_PROGRAM_DEVICES)
            *word = (uintptr_t)context->devices[i].partition;
        else if (name == CL_PROGRAM_BINARY_SIZES)
            *word = exists ? container_size(&binary) : 0;
        else if (exists && *word)
            container_write(&binary, (void *)*word);
        build_drop(build);
        word++;
    }
    return error;
}

static cl_int answer_executable(const struct build *build, cl_program_info name, struct query query)
{
    if (!build)
        return refuse_no_executable();
    if (name == CL_PROGRAM_NUM_KERNELS)
        return ANSWER(query, size_t, build->kernel_count);
    if (name == CL_PROGRAM_KERNEL_NAMES)
        return answer_string(query, build->kernel_names);
    return ANSWER(query, cl_bool, CL_FALSE);
}

static cl_int answer_program(struct program *program, const struct build *build,
                             cl_program_info name, struct query query)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER(query, void *, program->object.context);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(query, cl_uint, count_devices(program));
    case CL_PROGRAM_SOURCE:
        return answer_string(query, program->input == FROM_SOURCE ? program->text.data : "");
    case CL_PROGRAM_IL:
        if (program->input != FROM_SPIRV)
            return answer_size(query, 0);
        return answer_bytes(query, program->text.data, program->text.size);
    case CL_PROGRAM_DEVICES:
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_by_device(program, name, query);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return answer_executable(build, name, query);
    default:
        return refuse_query(name);
    }
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *value,
                        size_t *size_out)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    struct build *build = program_hold_executable(program);
    cl_int error = answer_program(program, build, name, (struct query){capacity, value, size_out});
    build_drop(build);
    return error;
}

static cl_int answer_build(const struct build *build, bool is_building, cl_program_build_info name,
                           struct query query)
{
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(query, cl_build_status, is_building ? CL_BUILD_IN_PROGRESS : build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_string(query, build->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_string(query, build->log);
    case CL_PROGRAM_BINARY_TYPE:
        return ANSWER(query, cl_program_binary_type, build->type);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ANSWER(query, size_t, build->global_bytes);
    default:
        return refuse_query(name);
    }
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size_out)
{
    API_CALL;
    static const struct build none = {.status = CL_BUILD_NONE, .options = "", .log = ""};
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    cl_int error = check_device(program->object.context, device);
    if (error)
        return error;
    int place = context_place_of(program->object.context, partition_from(device));
    if (place < 0 || program->devices[place].is_left_out)
        return refuse(CL_INVALID_DEVICE, "the device is not one of the program's");
    bool is_building;
    struct build *build = program_hold_build(program, place, &is_building);
    error = answer_build(build ? build : &none, is_building, name,
                         (struct query){capacity, value, size_out});
    build_drop(build);
    return error;
}
