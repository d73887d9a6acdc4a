/* Entry points that create kernel objects and set their arguments. */
#include "icd/api/extension_functions.h"
#include "icd/api/newer.h"
#include "icd/api/program.h"
#include "icd/runtime/base/sampler.h"
#include "icd/runtime/commands/event.h"

static bool takes_the_same(const struct ir_signature *one, const struct ir_signature *other)
{
    for (uint32_t i = 0; i < one->parameters.count && i < other->parameters.count; i++) {
        const struct ir_parameter *a = &one->parameters.items[i], *b = &other->parameters.items[i];
        if (a->kind != b->kind || a->size != b->size ||
            strcmp(a->base_type_name, b->base_type_name))
            return false;
    }
    return one->parameters.count == other->parameters.count;
}

/* Whether every device that has an executable has the kernel, with the same parameters. */
static bool is_the_same_everywhere(const struct program *program, const struct built_kernel *built)
{
    for (cl_uint i = 0; i < program->object.context->device_count; i++) {
        const struct build *build = program->devices[i].build;
        if (!build || !build->interface || build == built->build)
            continue;
        const struct built_kernel *other =
            build_find_kernel(build, ir_symbol_of(built->signature), IR_FOR_HOST);
        if (!other || !takes_the_same(built->signature, other->signature))
            return false;
    }
    return true;
}

static cl_int create_named(struct program *program, const struct build *build, const char *name,
                           struct kernel **kernel)
{
    if (!name)
        return refuse(CL_INVALID_VALUE, "kernel_name is NULL");
    struct built_kernel *built = build_find_kernel(build, name, IR_FOR_HOST);
    if (!built)
        return refuse(CL_INVALID_KERNEL_NAME, "the program has no kernel '%s'; it has '%s'", name,
                      build->kernel_names);
    if (!is_the_same_everywhere(program, built))
        return refuse(CL_INVALID_KERNEL_DEFINITION, "kernel '%s' differs between devices", name);
    *kernel = kernel_create(program->object.context, program, built);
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

static cl_uint count_kernels(const struct program *program, const struct build *build)
{
    cl_uint count = 0;
    for (uint32_t i = 0; i < build->kernel_count; i++)
        count += is_the_same_everywhere(program, &build->kernels[i]);
    return count;
}

static cl_int create_all(struct program *program, const struct build *build, cl_uint capacity,
                         cl_kernel *kernels)
{
    if (capacity < count_kernels(program, build))
        return refuse(CL_INVALID_VALUE, "num_kernels is %u but the program has %u", capacity,
                      count_kernels(program, build));
    for (cl_uint i = 0, count = 0; i < build->kernel_count; i++) {
        if (!is_the_same_everywhere(program, &build->kernels[i]))
            continue;
        kernels[count] =
            (cl_kernel)kernel_create(program->object.context, program, &build->kernels[i]);
        if (kernels[count++])
            continue;
        while (--count)
            object_release((struct object *)kernels[count - 1]);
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
        *count_out = count_kernels(program, build);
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
    bool is_pipe = strstr(parameter->qualifiers, "pipe");
    if (size != sizeof(cl_mem))
        return refuse_size(kernel, index, size, sizeof(cl_mem));
    if (!is_image && !is_pipe && !handle_at(value)) {
        kernel_set_word(kernel, index, 0);
        return CL_SUCCESS;
    }
    struct memory *memory = memory_from(handle_at(value));
    if (!memory ||
        (is_image ? !is_image_of_type(memory, parameter->base_type_name)
                  : memory->type != (is_pipe ? CL_MEM_OBJECT_PIPE : CL_MEM_OBJECT_BUFFER)))
        return refuse_argument(kernel, index, CL_INVALID_MEM_OBJECT,
                               is_image  ? "takes an image of that type"
                               : is_pipe ? "takes a pipe"
                                         : "takes a buffer");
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
    if (!size && platform_version() < CL_MAKE_VERSION(3, 1, 0))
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
    if (!strcmp(kernel->signature->parameters.items[index].base_type_name, "queue_t")) {
        const struct queue *queue = queue_from(handle_at(value));
        if (!queue || !queue->size || queue->object.context != kernel->object.context)
            return refuse_argument(kernel, index, CL_INVALID_DEVICE_QUEUE,
                                   "takes one of its context's queues on the device");
    }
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

static cl_int set_pointer(cl_kernel handle, cl_uint index, const void *pointer, bool is_address)
{
    struct kernel *kernel = kernel_from(handle);
    if (!kernel)
        return refuse_handle(handle, OBJECT_KERNEL);
    const struct ir_parameter *parameters = kernel->signature->parameters.items;
    if (index >= kernel->signature->parameters.count ||
        parameters[index].kind != IR_PARAMETER_BUFFER ||
        strstr(parameters[index].qualifiers, "pipe") ||
        (is_address && parameters[index].space == IR_CONSTANT_SPACE))
        return refuse_argument(
            kernel, index, is_address ? CL_INVALID_ARG_INDEX : CL_INVALID_ARG_VALUE,
            is_address ? "is not a global pointer" : "is not a global or constant pointer");
    kernel_set_shared_pointer(kernel, index, pointer);
    return CL_SUCCESS;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    API_CALL;
    return set_pointer(kernel, index, pointer, false);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer)
{
    API_CALL;
    return set_pointer(kernel, index, pointer, false);
}

static cl_int set_device_pointer(cl_kernel kernel, cl_uint index, cl_ulong address)
{
    API_CALL_NAMED("clSetKernelArgDevicePointerEXT");
    return set_pointer(kernel, index, (const void *)address, true);
}

const struct named_function pointer_argument_functions[] = {
    NAMED_FUNCTION(clSetKernelArgMemPointerINTEL),
    {"clSetKernelArgDevicePointerEXT", set_device_pointer},
    {0},
};

static cl_int set_switch(struct kernel *kernel, cl_kernel_exec_info name, size_t size,
                         const cl_bool *value)
{
    if (size != sizeof(cl_bool))
        return refuse(CL_INVALID_VALUE, "the value is a cl_bool, not %zu bytes", size);
    if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
        kernel->host_memory = *value ? HOST_MEMORY_USED : HOST_MEMORY_UNUSED;
        return CL_SUCCESS;
    }
    unsigned kind = 1 << (name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL);
    kernel->indirect_kinds = (kernel->indirect_kinds & ~kind) | (*value ? kind : 0);
    return CL_SUCCESS;
}

static cl_int set_pointers(struct kernel *kernel, enum pointer_list list, size_t size,
                           const void *const *pointers)
{
    if (size % sizeof(void *))
        return refuse(CL_INVALID_VALUE, "%zu bytes are not a whole number of pointers", size);
    return kernel_declare_shared_pointers(kernel, list, pointers, size / sizeof(void *))
               ? CL_SUCCESS
               : refuse_no_memory();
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
        return set_pointers(kernel, SVM_POINTERS, size, value);
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        return set_pointers(kernel, UNIFIED_POINTERS, size, value);
    case KERNEL_EXEC_INFO_DEVICE_PTRS:
        return set_pointers(kernel, BUFFER_POINTERS, size, value);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return set_switch(kernel, name, size, value);
    default:
        return refuse(CL_INVALID_VALUE, "0x%x is no kind of execution information", name);
    }
}
