/* The entry points that reach a program's variables by name: cl_intel_global_variable_access. */
#include "icd/api/extension_functions.h"
#include "icd/api/memory.h"
#include "icd/api/program.h"
#include "icd/runtime/commands/event.h"

/* On success, the build is held. */
static cl_int find_variable(struct program *program, cl_device_id device, const char *name,
                            struct build **build, struct memory_object *found)
{
    struct context *context = program->object.context;
    cl_int error = check_device(context, device);
    if (error)
        return error;
    *build = program_hold_build(program, context_place_of(context, partition_from(device)), NULL);
    if (!*build || !(*build)->interface)
        error = refuse_no_executable();
    else if (!name)
        error = refuse(CL_INVALID_VALUE, "the name is NULL");
    else if (!build_find_variable(*build, name, found))
        error = refuse(CL_INVALID_ARG_VALUE, "the program has no variable '%s'", name);
    if (error)
        build_drop(*build);
    return error;
}

static cl_int get_pointer(cl_device_id device, cl_program handle, const char *name,
                          size_t *size_out, void **pointer_out)
{
    API_CALL_NAMED("clGetDeviceGlobalVariablePointerINTEL");
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    struct build *build;
    struct memory_object variable;
    cl_int error = find_variable(program, device, name, &build, &variable);
    if (error)
        return error;
    if (size_out)
        *size_out = variable.size;
    if (pointer_out) {
        *pointer_out = variable.base;
        build->has_shown_a_variable = true;
    }
    build_drop(build);
    return CL_SUCCESS;
}

static void drop_build(void *buffer, void *build)
{
    (void)buffer;
    build_drop(build);
}

/* The command holds a buffer that stands for the variable, and that holds the build. */
static cl_int exchange(const struct submission *submission, cl_command_type type, cl_program handle,
                       const char *name, size_t size, size_t offset, const void *pointer)
{
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    struct build *build;
    struct memory_object variable;
    cl_int error = check_same_context(submission, &program->object);
    if (error || (error = find_variable(program, (cl_device_id)submission->queue->device, name,
                                        &build, &variable)))
        return error;
    struct memory *buffer =
        memory_create(submission->context, CL_MEM_OBJECT_BUFFER,
                      CL_MEM_USE_HOST_PTR | (variable.flags ? CL_MEM_HOST_READ_ONLY : 0),
                      variable.size, variable.base);
    struct place place;
    if (!buffer || !object_add_destructor(&buffer->object, drop_build, build)) {
        build_drop(build);
        error = refuse_no_memory();
    } else if (!pointer) {
        error = refuse(CL_INVALID_VALUE, "ptr is NULL");
    } else if (!(error = locate_range(buffer, offset, size, &place))) {
        buffer->is_stand_in = true;
        error = submit_host_copy(submission, type,
                                 type == CL_COMMAND_READ_BUFFER ? CL_MAP_READ : CL_MAP_WRITE, place,
                                 (struct place){.start = (char *)pointer}, one_row(size));
    }
    if (buffer)
        object_release(&buffer->object);
    return error;
}

static cl_int read_variable(cl_command_queue queue, cl_program program, const char *name,
                            cl_bool blocking, size_t size, size_t offset, void *pointer,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL_NAMED("clEnqueueReadGlobalVariableINTEL");
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    submission.blocking = blocking;
    return error
               ?: exchange(&submission, CL_COMMAND_READ_BUFFER, program, name, size, offset,
                           pointer);
}

static cl_int write_variable(cl_command_queue queue, cl_program program, const char *name,
                             cl_bool blocking, size_t size, size_t offset, const void *pointer,
                             cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    API_CALL_NAMED("clEnqueueWriteGlobalVariableINTEL");
    struct submission submission;
    cl_int error = begin_submission(&submission, queue, wait_count, wait_list, event);
    submission.blocking = blocking;
    return error
               ?: exchange(&submission, CL_COMMAND_WRITE_BUFFER, program, name, size, offset,
                           pointer);
}

const struct named_function variable_functions[] = {
    {"clGetDeviceGlobalVariablePointerINTEL", get_pointer},
    {"clEnqueueReadGlobalVariableINTEL", read_variable},
    {"clEnqueueWriteGlobalVariableINTEL", write_variable},
    {0},
};
