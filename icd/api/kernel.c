/* Entry points that create kernel objects and set their arguments. */
#include "icd/api/program.h"
#include "icd/runtime/base/sampler.h"

static cl_int create_named(struct program *program, const struct build *build, const char *name,
                           struct kernel **kernel)
{
    if (!name)
        return refuse(CL_INVALID_VALUE, "kernel_name is NULL");
    struct built_kernel *built = build_find_kernel(build, name);
    if (!built)
        return refuse(CL_INVALID_KERNEL_NAME, "the program has no kernel '%s'; it has '%s'", name,
                      build->kernel_names);
    *kernel = kernel_create(program, built);
    return *kernel ? CL_SUCCESS : refuse_no_memory();
}

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *error_out)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return not_created(refuse_handle(handle, OBJECT_PROGRAM), error_out);
    const struct build *build = program_attach_kernel(program);
    if (!build)
        return not_created(refuse_no_executable(), error_out);
    struct kernel *kernel = NULL;
    cl_int error = create_named(program, build, name, &kernel);
    program_detach_kernel(program);
    return created(kernel, error, error_out);
}

static cl_int create_all(struct program *program, const struct build *build, cl_uint capacity,
                         cl_kernel *kernels)
{
    cl_uint count = build->interface->kernels.count;
    if (capacity < count)
        return refuse(CL_INVALID_VALUE, "num_kernels is %u but the program has %u", capacity,
                      count);
    for (cl_uint i = 0; i < count; i++) {
        kernels[i] = (cl_kernel)kernel_create(program, &build->kernels[i]);
        if (kernels[i])
            continue;
        while (i)
            object_release((struct object *)kernels[--i]);
        return refuse_no_memory();
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count_out)
{
    API_CALL;
    struct program *program = program_from(handle);
    if (!program)
        return refuse_handle(handle, OBJECT_PROGRAM);
    const struct build *build = program_attach_kernel(program);
    if (!build)
        return refuse_no_executable();
    cl_int error = kernels ? create_all(program, build, capacity, kernels) : CL_SUCCESS;
    if (!error && count_out)
        *count_out = build->interface->kernels.count;
    program_detach_kernel(program);
    return error;
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int *error_out)
{
    API_CALL;
    const struct kernel *source = kernel_from(handle);
    if (!source)
        return not_created(refuse_handle(handle, OBJECT_KERNEL), error_out);
    return created_if_memory(kernel_clone(source), error_out);
}

cl_int clRetainKernel(cl_kernel handle)
{
    API_CALL;
    return retain_handle(handle, OBJECT_KERNEL);
}

cl_int clReleaseKernel(cl_kernel handle)
{
    API_CALL;
    return release_handle(handle, OBJECT_KERNEL);
}

cl_int refuse_argument(const struct kernel *kernel, cl_uint index, cl_int code, const char *fault)
{
    const struct ir_signature *signature = kernel->signature;
    if (index >= signature->parameters.count)
        return refuse(CL_INVALID_ARG_INDEX, "kernel %s has %u arguments, so none has index %u",
                      signature->name, signature->parameters.count, index);
    const struct ir_parameter *parameter = &signature->parameters.items[index];
    return refuse(code, "argument %u (%s %s) of kernel %s %s", index, parameter->type_name,
                  parameter->name, signature->name, fault);
}

static cl_int refuse_size(const struct kernel *kernel, cl_uint index, size_t given, size_t needed)
{
    char fault[80];
    snprintf(fault, sizeof(fault), "takes %zu bytes, not %zu", needed, given);
    return refuse_argument(kernel, index, CL_INVALID_ARG_SIZE, fault);
}

/* The value need not be aligned. */
static void *handle_at(const void *value)
{
    void *handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof(handle));
    return handle;
}

static bool is_image_of_type(const struct memory *image, const char *type_name)
{
    static const struct {
        const char *name;
        cl_mem_object_type type;
        bool is_depth;
    } types[] = {
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D, false},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, false},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, false},
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D, false},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, false},
        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D, true},
        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, true},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D, false},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type_name, types[i].name) == 0)
            return image->type == types[i].type &&
                   (!types[i].is_depth || image->view.channel_order == CL_DEPTH);
    return memory_is_image(image);
}

static bool allows_access(const struct memory *image, const char *access)
{
    return !(image->flags & CL_MEM_WRITE_ONLY && strcmp(access, "read_only") == 0) &&
           !(image->flags & CL_MEM_READ_ONLY && strcmp(access, "write_only") == 0);
}

static cl_int set_memory(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
    const struct ir_parameter *parameter = &kernel->signature->parameters.items[index];
    bool is_image = parameter->kind == IR_PARAMETER_IMAGE;
    if (size != sizeof(cl_mem))
        return refuse_size(kernel, index, size, sizeof(cl_mem));
    if (!is_image && !handle_at(value)) {
        kernel_set_word(kernel, index, 0);
        return CL_SUCCESS;
    }
    struct memory *memory = memory_from(handle_at(value));
    if (!memory ||
        (is_image ? !is_image_of_type(memory, parameter->base_type_name) : memory_is_image(memory)))
        return refuse_argument(kernel, index, CL_INVALID_MEM_OBJECT,
                               is_image ? "takes an image of that type" : "takes a buffer");
    if (memory->object.context != kernel->object.context)
        return refuse_argument(kernel, index, CL_INVALID_CONTEXT, "is from another context");
    if (is_image && !allows_access(memory, parameter->access))
        return refuse_argument(kernel, index, CL_INVALID_ARG_VALUE,
                               "needs an access that the image's flags forbid");
    kernel_set_memory(kernel, index, memory);
    return CL_SUCCESS;
}

static cl_int set_sampler(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
    if (size != sizeof(cl_sampler))
        return refuse_size(kernel, index, size, sizeof(cl_sampler));
    const struct sampler *sampler = sampler_from(handle_at(value));
    if (!sampler)
        return refuse_argument(kernel, index, CL_INVALID_SAMPLER, "takes a sampler");
    if (sampler->object.context != kernel->object.context)
        return refuse_argument(kernel, index, CL_INVALID_CONTEXT, "is from another context");
    kernel_set_word(kernel, index, sampler_bits(sampler));
    return CL_SUCCESS;
}

static cl_int set_local(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
    if (value)
        return refuse_argument(kernel, index, CL_INVALID_ARG_VALUE,
                               "is in local memory, so it takes a size and no value");
    if (!size)
        return refuse_argument(kernel, index, CL_INVALID_ARG_SIZE, "needs a size above 0");
    kernel_set_word(kernel, index, size);
    return CL_SUCCESS;
}

static cl_int set_value(struct kernel *kernel, cl_uint index, size_t size, const void *value)
{
    size_t needed = kernel->signature->parameters.items[index].size;
    if (!value)
        return refuse_argument(kernel, index, CL_INVALID_ARG_VALUE, "needs a value");
    if (size != needed)
        return refuse_size(kernel, index, size, needed);
    kernel_set_value(kernel, index, value);
    return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    API_CALL;
    struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    if (index >= kernel->signature->parameters.count)
        return refuse_argument(kernel, index, CL_INVALID_ARG_INDEX, "");
    switch (kernel->signature->parameters.items[index].kind) {
    case IR_PARAMETER_BUFFER:
    case IR_PARAMETER_IMAGE:
        return set_memory(kernel, index, size, value);
    case IR_PARAMETER_SAMPLER:
        return set_sampler(kernel, index, size, value);
    case IR_PARAMETER_LOCAL:
        return set_local(kernel, index, size, value);
    case IR_PARAMETER_SCALAR:
    case IR_PARAMETER_BYTES:
        break;
    }
    return set_value(kernel, index, size, value);
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer)
{
    API_CALL;
    struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    if (index >= kernel->signature->parameters.count ||
        kernel->signature->parameters.items[index].kind != IR_PARAMETER_BUFFER)
        return refuse_argument(kernel, index, CL_INVALID_ARG_VALUE,
                               "is not a global or constant pointer");
    kernel_set_shared_pointer(kernel, index, pointer);
    return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                           const void *value)
{
    API_CALL;
    struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    if (size && !value)
        return refuse(CL_INVALID_VALUE, "param_value is NULL");
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
        if (size % sizeof(void *))
            return refuse(CL_INVALID_VALUE, "%zu bytes are not a whole number of pointers", size);
        if (!kernel_declare_shared_pointers(kernel, value, size / sizeof(void *)))
            return refuse_no_memory();
        return CL_SUCCESS;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        if (size != sizeof(cl_bool))
            return refuse(CL_INVALID_VALUE, "the value is a cl_bool, not %zu bytes", size);
        if (*(const cl_bool *)value)
            return refuse(CL_INVALID_OPERATION, "the device has no fine-grained system SVM");
        return CL_SUCCESS;
    default:
        return refuse(CL_INVALID_VALUE, "0x%x is no kind of execution information", name);
    }
}
