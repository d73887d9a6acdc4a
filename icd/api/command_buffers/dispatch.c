/* The entry points that record a launch, update it and describe it. */
#include "icd/api/command_buffers/command_buffer.h"
#include "icd/api/extension_functions.h"
#include "icd/api/info.h"

#include <stdlib.h>

/* The clone is ours alone, and on no list of leaks. */
static cl_int clone_into(struct dispatch *dispatch, const struct kernel *source)
{
    if (!(dispatch->kernel = kernel_clone(source)))
        return refuse_no_memory();
    dispatch->kernel->object.references = 0;
    return CL_SUCCESS;
}

static void take_range(struct dispatch *dispatch, struct given_range given)
{
    size_t bytes = dispatch->dimensions * sizeof(size_t);
    if (given.offset)
        memcpy(dispatch->offset, given.offset, bytes);
    if (given.global)
        memcpy(dispatch->global, given.global, bytes);
    if (given.local)
        memcpy(dispatch->local, given.local, bytes);
    dispatch->has_local |= given.local != NULL;
}

/* Once it has its arguments, it is compiled too, so that an enqueue will not fail or wait. */
static cl_int try_launch(const struct kernel *kernel, const struct queue *queue,
                         struct given_range given, bool may_lack_arguments)
{
    if (may_lack_arguments && missing_argument(kernel) >= 0)
        return read_range(kernel, queue, given, &(struct range){0});
    return make_launch(kernel, queue, given, NULL);
}

static cl_int record_launch(void *handle, cl_command_queue queue, const cl_properties *list,
                            cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global, const size_t *local, cl_uint wait_count,
                            const cl_uint *wait_list, cl_uint *sync_point, void **handle_out)
{
    API_CALL_NAMED("clCommandNDRangeKernelKHR");
    static const cl_properties names[] = {MUTABLE_DISPATCH_UPDATABLE_FIELDS,
                                          MUTABLE_DISPATCH_ASSERTS};
    struct recording recording = {{0},        handle,    queue,      list,
                                  wait_count, wait_list, sync_point, handle_out};
    struct given_range given = {dimensions, offset, global, local};
    struct record record = {.type = CL_COMMAND_NDRANGE_KERNEL,
                            .dispatch.dimensions = dimensions,
                            .properties.flags = UPDATES_ALL};
    const struct command_buffer *buffer = handle;
    struct submission submission;
    cl_int error = check_recording(&recording);
    if (error ||
        (error = begin_submission(&submission, (cl_command_queue)buffer->queue, 0, NULL, NULL)) ||
        (error = read_record_properties(list, names, &record.properties)) ||
        (error = check_kernel(&submission, kernel)))
        return error;
    if (record.properties.flags & ~UPDATES_ALL)
        return refuse(CL_INVALID_VALUE, "the fields 0x%lx have an unknown bit",
                      record.properties.flags);
    if (!local && (record.properties.asserts | buffer->properties.asserts))
        return refuse(CL_INVALID_VALUE, "an assertion about work-groups needs a local size");
    record.kernel = kernel_from(kernel);
    bool may_lack_arguments =
        buffer->properties.flags & BUFFER_IS_MUTABLE && record.properties.flags & UPDATES_ARGUMENTS;
    if ((error = try_launch(record.kernel, buffer->queue, given, may_lack_arguments)) ||
        (error = clone_into(&record.dispatch, record.kernel)))
        return error;
    take_range(&record.dispatch, given);
    object_hold(&record.kernel->object);
    return record_command(&recording, &record);
}

static cl_int check_update(const struct command_buffer *buffer, cl_uint type,
                           const struct dispatch_update *update)
{
    if (type || !update)
        return refuse(CL_INVALID_VALUE, "a config is NULL or of an unknown type");
    const struct record *record = record_from(update->command);
    if (!record || record->buffer != buffer)
        return refuse(INVALID_MUTABLE_COMMAND, "a config's command is not of this command buffer");
    if (update->dimensions && update->dimensions != record->dispatch.dimensions)
        return refuse(CL_INVALID_OPERATION, "the launch was recorded with %u dimensions, not %u",
                      record->dispatch.dimensions, update->dimensions);
    cl_bitfield fields = (update->offset ? UPDATES_OFFSET : 0) |
                         (update->global ? UPDATES_GLOBAL_SIZE : 0) |
                         (update->local ? UPDATES_LOCAL_SIZE : 0) |
                         (update->argument_count || update->pointer_count ? UPDATES_ARGUMENTS : 0) |
                         (update->info_count ? UPDATES_EXEC_INFO : 0);
    if (fields & ~record->properties.flags)
        return refuse(CL_INVALID_OPERATION, "the fields 0x%lx were not recorded as updatable",
                      fields & ~record->properties.flags);
    if (!update->arguments != !update->argument_count ||
        !update->pointers != !update->pointer_count || !update->infos != !update->info_count)
        return refuse(CL_INVALID_VALUE, "a list of a config does not agree with its count");
    return CL_SUCCESS;
}

/* The local size of an empty range has not been checked, and may be 0. */
static bool is_uniform(const struct dispatch *dispatch)
{
    for (cl_uint i = 0; dispatch->has_local && i < dispatch->dimensions; i++)
        if (dispatch->local[i] && dispatch->global[i] % dispatch->local[i])
            return false;
    return true;
}

/* Leaves the dispatch with a kernel of its own, or none, even if it fails. */
static cl_int apply(const struct queue *queue, const struct dispatch_update *update,
                    const struct dispatch *before, struct dispatch *dispatch)
{
    *dispatch = *before;
    cl_int error = clone_into(dispatch, before->kernel);
    cl_kernel kernel = (cl_kernel)dispatch->kernel;
    const struct dispatch_setting *arguments = update->arguments, *pointers = update->pointers,
                                  *infos = update->infos;
    for (cl_uint i = 0; !error && i < update->argument_count; i++)
        error = clSetKernelArg(kernel, arguments[i].which, arguments[i].size, arguments[i].value);
    for (cl_uint i = 0; !error && i < update->pointer_count; i++)
        error = clSetKernelArgSVMPointer(kernel, pointers[i].which, pointers[i].value);
    for (cl_uint i = 0; !error && i < update->info_count; i++)
        error = clSetKernelExecInfo(kernel, infos[i].which, infos[i].size, infos[i].value);
    take_range(dispatch, (struct given_range){0, update->offset, update->global, update->local});
    if (error ||
        (error = read_range(dispatch->kernel, queue, dispatch_range(dispatch), &(struct range){0})))
        return error;
    if (is_uniform(dispatch) != is_uniform(before))
        return refuse(CL_INVALID_OPERATION,
                      "the update changes whether the work-groups are uniform");
    return CL_SUCCESS;
}

static void exchange(struct record *record, struct dispatch *other)
{
    struct dispatch own = record->dispatch;
    record->dispatch = *other;
    *other = own;
}

/* All take effect, or none does. */
static cl_int update_all(struct command_buffer *buffer, cl_uint count, const cl_uint *types,
                         const struct dispatch_update *const *updates)
{
    struct dispatch *others = calloc((size_t)count + 1, sizeof(*others));
    if (!others)
        return refuse_no_memory();
    cl_int error = CL_SUCCESS;
    cl_uint done = 0;
    while (done < count && !(error = check_update(buffer, types[done], updates[done]))) {
        struct record *record = updates[done]->command;
        if ((error = apply(buffer->queue, updates[done], &record->dispatch, &others[done])))
            break;
        exchange(record, &others[done++]);
    }
    while (error && done--)
        exchange(updates[done]->command, &others[done]);
    for (cl_uint i = 0; i < count; i++)
        object_drop((struct object *)others[i].kernel);
    free(others);
    return error;
}

static cl_int update_commands(void *handle, cl_uint count, const cl_uint *types,
                              const struct dispatch_update *const *updates)
{
    API_CALL_NAMED("clUpdateMutableCommandsKHR");
    struct command_buffer *buffer = command_buffer_from(handle);
    if (!buffer)
        return refuse_handle(handle, OBJECT_COMMAND_BUFFER);
    if (!count != !types || !count != !updates)
        return refuse(CL_INVALID_VALUE, "num_configs does not agree with the two lists");
    pthread_mutex_lock(&buffer->lock);
    cl_int error = buffer->is_finalized && buffer->properties.flags & BUFFER_IS_MUTABLE
                       ? update_all(buffer, count, types, updates)
                       : refuse(CL_INVALID_OPERATION, "it is not mutable, or not finalized");
    pthread_mutex_unlock(&buffer->lock);
    return error;
}

static cl_int get_command_info(void *handle, cl_uint name, size_t capacity, void *value,
                               size_t *size_out)
{
    API_CALL_NAMED("clGetMutableCommandInfoKHR");
    const struct record *record = record_from(handle);
    if (!record)
        return refuse_handle(handle, OBJECT_MUTABLE_COMMAND);
    pthread_mutex_lock(&record->buffer->lock);
    struct dispatch dispatch = record->dispatch;
    pthread_mutex_unlock(&record->buffer->lock);
    struct query query = {capacity, value, size_out};
    size_t bytes = dispatch.dimensions * sizeof(size_t);
    switch (name) {
    case MUTABLE_COMMAND_QUEUE:
        return ANSWER(query, void *, record->buffer->queue);
    case MUTABLE_COMMAND_BUFFER:
        return ANSWER(query, void *, record->buffer);
    case MUTABLE_COMMAND_TYPE:
        return ANSWER(query, cl_command_type, record->type);
    case MUTABLE_COMMAND_PROPERTIES_ARRAY:
        return answer_bytes(query, record->properties.list,
                            record->properties.count * sizeof(cl_properties));
    case MUTABLE_DISPATCH_KERNEL:
        return ANSWER(query, void *, record->kernel);
    case MUTABLE_DISPATCH_DIMENSIONS:
        return ANSWER(query, cl_uint, dispatch.dimensions);
    case MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET:
        return answer_bytes(query, dispatch.offset, bytes);
    case MUTABLE_DISPATCH_GLOBAL_WORK_SIZE:
        return answer_bytes(query, dispatch.global, bytes);
    case MUTABLE_DISPATCH_LOCAL_WORK_SIZE:
        return answer_bytes(query, dispatch.local, bytes);
    default:
        return refuse_query(name);
    }
}

const struct named_function dispatch_functions[] = {
    {"clCommandNDRangeKernelKHR", record_launch},
    {"clUpdateMutableCommandsKHR", update_commands},
    {"clGetMutableCommandInfoKHR", get_command_info},
    {0},
};
