/* Entry points that answer questions about kernels, their arguments and their groups. */
#include "icd/api/info.h"
#include "icd/api/program.h"

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void *value,
                       size_t *size_out)
{
    API_CALL;
    const struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_string(query, ir_symbol_of(kernel->signature));
    case CL_KERNEL_NUM_ARGS:
        return ANSWER(query, cl_uint, kernel->signature->parameters.count);
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(query, cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return ANSWER(query, void *, kernel->object.context);
    case CL_KERNEL_PROGRAM:
        return ANSWER(query, void *, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return answer_string(
            query, kernel->program->input == FROM_SOURCE ? kernel->signature->attributes : "");
    default:
        return refuse_query(name);
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct ir_parameter *parameter)
{
    if (parameter->kind == IR_PARAMETER_LOCAL)
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    if (parameter->kind != IR_PARAMETER_BUFFER && parameter->kind != IR_PARAMETER_IMAGE)
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return parameter->space == IR_CONSTANT_SPACE ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                                 : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static cl_kernel_arg_access_qualifier access_qualifier(const char *access)
{
    if (strcmp(access, "read_only") == 0)
        return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    if (strcmp(access, "write_only") == 0)
        return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    return strcmp(access, "read_write") == 0 ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                             : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier type_qualifiers(const char *qualifiers)
{
    return (strstr(qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (strstr(qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (strstr(qualifiers, "pipe") ? CL_KERNEL_ARG_TYPE_PIPE : 0) |
           (strstr(qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

/* Every unit has the information, for reports. Only a source program's options say whether it was
 * asked for. */
static bool shows_argument_info(const struct kernel *kernel)
{
    return kernel->program->input != FROM_SOURCE ||
           has_option(kernel->built->build->options, "-cl-kernel-arg-info");
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void *value, size_t *size_out)
{
    API_CALL;
    const struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    if (index >= kernel->signature->parameters.count)
        return refuse_argument(kernel, index, CL_INVALID_ARG_INDEX, "");
    if (!shows_argument_info(kernel))
        return refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                      "the program was built without -cl-kernel-arg-info");
    const struct ir_parameter *parameter = &kernel->signature->parameters.items[index];
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_address_qualifier, address_qualifier(parameter));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_access_qualifier, access_qualifier(parameter->access));
    case CL_KERNEL_ARG_TYPE_NAME:
        return answer_string(query, parameter->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(query, cl_kernel_arg_type_qualifier, type_qualifiers(parameter->qualifiers));
    case CL_KERNEL_ARG_NAME:
        return answer_string(query, parameter->name);
    default:
        return refuse_query(name);
    }
}

/* The device may be left out where the context has only one. */
static cl_int find_built(cl_kernel handle, cl_device_id device, struct built_kernel **built)
{
    const struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    *built = kernel->built;
    if (!device && kernel->object.context->device_count == 1)
        return CL_SUCCESS;
    cl_int error = check_device(kernel->object.context, device);
    if (!error && !(*built = kernel_built_for(kernel, partition_from(device))))
        return refuse(CL_INVALID_DEVICE, "the program has not been built for the device");
    return error;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device,
                                cl_kernel_work_group_info name, size_t capacity, void *value,
                                size_t *size_out)
{
    API_CALL;
    struct built_kernel *kernel;
    cl_int error = find_built(handle, device, &kernel);
    if (error)
        return error;
    const uint32_t *required = kernel->signature->required_size;
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, kernel_group_limit(kernel));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return ANSWER(query, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return ANSWER(query, cl_ulong, kernel_local_bytes(kernel_from(handle), kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(query, size_t, built_kernel_width(kernel));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(query, cl_ulong, kernel->signature->private_bytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        return ANSWER(query, cl_ulong, 0);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        return refuse(CL_INVALID_VALUE, "only a built-in kernel has a largest global size");
    default:
        return refuse_query(name);
    }
}

/* The passes may choose a kernel's width only until the application has been told one. */
static size_t tell_width(struct built_kernel *kernel)
{
    kernel->width_was_told = true;
    return built_kernel_width(kernel);
}

static size_t sub_groups_for(struct built_kernel *kernel, size_t items)
{
    size_t width = tell_width(kernel);
    return items / width + (items % width != 0);
}

static size_t dimensions_in(size_t size)
{
    return size % sizeof(size_t) == 0 && size <= 3 * sizeof(size_t) ? size / sizeof(size_t) : 0;
}

static cl_int answer_for_local_size(struct built_kernel *kernel, cl_kernel_sub_group_info name,
                                    struct bytes input, struct query query)
{
    if (!input.data || !dimensions_in(input.size))
        return refuse(CL_INVALID_VALUE, "input_value is not a local size of 1 to 3 dimensions");
    if (name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE)
        return ANSWER(query, size_t, tell_width(kernel));
    size_t items = 1;
    for (size_t i = 0; i < dimensions_in(input.size); i++)
        items *= ((const size_t *)input.data)[i];
    return ANSWER(query, size_t, sub_groups_for(kernel, items));
}

static cl_int answer_local_size(struct built_kernel *kernel, struct bytes input, struct query query)
{
    if (!input.data || input.size != sizeof(size_t))
        return refuse(CL_INVALID_VALUE, "input_value is not one size_t");
    size_t dimensions = query.value ? dimensions_in(query.capacity) : 3;
    if (!dimensions)
        return refuse(CL_INVALID_VALUE, "param_value is not a local size of 1 to 3 dimensions");
    size_t count = *(const size_t *)input.data, width = tell_width(kernel), local[3] = {0};
    size_t limit = kernel_group_limit(kernel);
    const uint32_t *required = kernel->signature->required_size;
    if (required[0] && count == sub_groups_for(kernel, limit))
        memcpy(local, (size_t[]){required[0], required[1], required[2]}, sizeof(local));
    else if (!required[0] && count && count <= limit / width)
        memcpy(local, (size_t[]){count * width, 1, 1}, sizeof(local));
    return answer_bytes(query, local, dimensions * sizeof(size_t));
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void *input, size_t capacity, void *value,
                               size_t *size_out)
{
    API_CALL;
    struct built_kernel *kernel;
    cl_int error = find_built(handle, device, &kernel);
    if (error)
        return error;
    struct query query = {capacity, value, size_out};
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return answer_for_local_size(kernel, name, (struct bytes){input, input_size}, query);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return answer_local_size(kernel, (struct bytes){input, input_size}, query);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return ANSWER(query, size_t, sub_groups_for(kernel, kernel_group_limit(kernel)));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return ANSWER(query, size_t, 0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return ANSWER(query, size_t, kernel->signature->required_width);
    default:
        return refuse_query(name);
    }
}
