/* The host program behind `heddle FILE.cl`: builds the file, binds the arguments from the command
 * line, runs the kernel once and prints the buffers that it may have written. */
#include "icd/launcher/kernel_file.h"

#include "icd/launcher/files.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct run {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    char *kernel_name;
    struct parameter *parameters;
    cl_uint parameter_count;
    char refusal[640]; /* why the last call failed, in the driver's words */
};

struct extent {
    size_t sizes[3];
    cl_uint dimensions; /* 0 if the flag was not given */
};

static void require(cl_int error, const char *action)
{
    if (error)
        quit(EXIT_FAILURE, "cannot %s: OpenCL error %d", action, error);
}

/* Calls an info query twice, for the size and then for the text. */
#define QUERY_TEXT(query, ...)                                           \
    ({                                                                   \
        size_t size_;                                                    \
        require(query(__VA_ARGS__, 0, NULL, &size_), "call " #query);    \
        char *text_ = allocated(calloc(size_ + 1, 1));                   \
        require(query(__VA_ARGS__, size_, text_, NULL), "call " #query); \
        text_;                                                           \
    })

static struct extent read_extent(char *const *flags, enum own_flag flag, cl_uint dimensions)
{
    struct extent extent = {0};
    const struct option_row *row = flag_row(option_count + flag);
    const char *whole = flags[flag] ? flags[flag] : row->initial;
    for (char *text = (char *)whole; text; text = *text ? text + 1 : NULL) {
        bool is_number = isdigit(*text);
        errno = 0;
        size_t size = strtoull(text, &text, 10);
        if (!is_number || errno || (*text && *text != ',') || extent.dimensions == 3 ||
            (!size && flag != FLAG_OFFSET))
            quit(EXIT_USAGE, "--%s is '%s': expected one to three sizes, as in 64 or 16,16",
                 row->flag, whole);
        extent.sizes[extent.dimensions++] = size;
    }
    if (whole && dimensions && extent.dimensions != dimensions)
        quit(EXIT_USAGE, "--%s must have as many sizes as --global: %u, not %u", row->flag,
             dimensions, extent.dimensions);
    return extent;
}

static void note_refusal(const char *message, const void *details, size_t size, void *user_data)
{
    (void)details, (void)size;
    struct run *run = user_data;
    snprintf(run->refusal, sizeof run->refusal, "%s", message);
}

static void open_device(struct run *run)
{
    cl_platform_id platform;
    cl_int error;
    require(clGetPlatformIDs(1, &platform, NULL), "load the driver");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &run->device, NULL), "find the device");
    run->context = clCreateContext(NULL, 1, &run->device, note_refusal, run, &error);
    require(error, "create a context");
    run->queue = clCreateCommandQueueWithProperties(run->context, run->device, NULL, &error);
    require(error, "create a queue");
}

static void write_escaped(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', stream);
        fputc(*text == '\n' || *text == '\r' ? '?' : *text, stream);
    }
}

/* The file's text after a #line, so that messages and reports carry its name. */
static char *named_source(const char *path)
{
    size_t size;
    const char *fault;
    char *text = read_text(path, &fault), *source;
    if (!text)
        quit(EXIT_USAGE, "cannot read %s: %s", path, fault);
    FILE *stream = allocated(open_memstream(&source, &size));
    fputs("#line 1 \"", stream);
    write_escaped(stream, path);
    fprintf(stream, "\"\n%s", text);
    free(text);
    return allocated(fclose(stream) ? NULL : source);
}

static char *build_options(const char *path, const char *given)
{
    size_t size;
    char *options, *copy = allocated(strdup(path));
    FILE *stream = allocated(open_memstream(&options, &size));
    fputs("-cl-kernel-arg-info -I \"", stream);
    write_escaped(stream, dirname(copy));
    fprintf(stream, "\" %s", given ? given : "");
    free(copy);
    return allocated(fclose(stream) ? NULL : options);
}

static void build(struct run *run, const char *path, const char *given_options)
{
    char *source = named_source(path), *options = build_options(path, given_options);
    cl_int error;
    run->program = clCreateProgramWithSource(run->context, 1, (const char **)&source, NULL, &error);
    require(error, "create the program");
    error = clBuildProgram(run->program, 0, NULL, options, NULL, NULL);
    char *log = QUERY_TEXT(clGetProgramBuildInfo, run->program, run->device, CL_PROGRAM_BUILD_LOG);
    fprintf(stderr, "%s%s", log, *log && log[strlen(log) - 1] != '\n' ? "\n" : "");
    free(log);
    free(options);
    free(source);
    if (error)
        quit(EXIT_FAILURE, "%s does not build", path);
}

static void choose_kernel(struct run *run, const char *path, const char *wanted)
{
    char *names = QUERY_TEXT(clGetProgramInfo, run->program, CL_PROGRAM_KERNEL_NAMES);
    if (!*names)
        quit(EXIT_USAGE, "%s has no kernel", path);
    if (!wanted && strchr(names, ';'))
        quit(EXIT_USAGE, "%s has several kernels; choose with --kernel from %s", path, names);
    cl_int error;
    run->kernel_name = allocated(strdup(wanted ? wanted : names));
    run->kernel = clCreateKernel(run->program, run->kernel_name, &error);
    if (error == CL_INVALID_KERNEL_NAME)
        quit(EXIT_USAGE, "%s has no kernel '%s', only %s", path, run->kernel_name, names);
    require(error, "create the kernel");
    free(names);
}

static void describe_parameters(struct run *run)
{
    require(clGetKernelInfo(run->kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &run->parameter_count,
                            NULL),
            "count the parameters");
    run->parameters = allocated(calloc(run->parameter_count + 1, sizeof(*run->parameters)));
    for (cl_uint i = 0; i < run->parameter_count; i++) {
        struct parameter *parameter = &run->parameters[i];
        parameter->name = QUERY_TEXT(clGetKernelArgInfo, run->kernel, i, CL_KERNEL_ARG_NAME);
        parameter->type_name =
            QUERY_TEXT(clGetKernelArgInfo, run->kernel, i, CL_KERNEL_ARG_TYPE_NAME);
        cl_kernel_arg_type_qualifier qualifiers;
        require(clGetKernelArgInfo(run->kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                   sizeof(parameter->space), &parameter->space, NULL),
                "read an address space");
        require(clGetKernelArgInfo(run->kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(qualifiers),
                                   &qualifiers, NULL),
                "read a type's qualifiers");
        parameter->is_constant = qualifiers & CL_KERNEL_ARG_TYPE_CONST;
    }
}

static const char *qualifiers_of(const struct parameter *parameter)
{
    switch (parameter->space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return parameter->is_constant ? "global const " : "global ";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "constant ";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "local ";
    default:
        return "";
    }
}

__attribute__((format(printf, 2, 3))) static _Noreturn void refuse(const struct run *run,
                                                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("heddle: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n  kernel void %s(", run->kernel_name);
    for (cl_uint i = 0; i < run->parameter_count; i++) {
        const struct parameter *parameter = &run->parameters[i];
        int length = strcspn(parameter->type_name, "*");
        fprintf(stderr, "%s%s%.*s %s%s", i ? ", " : "", qualifiers_of(parameter), length,
                parameter->type_name, parameter->type_name + length, parameter->name);
    }
    fputs(")\n", stderr);
    exit(EXIT_USAGE);
}

/* The length of the NAME in NAME=ARGUMENT, or 0. */
static size_t name_length(const char *argument)
{
    size_t length = strcspn(argument, "=:");
    return argument[length] == '=' ? length : 0;
}

static void assign_named(struct run *run, const char *argument)
{
    int length = name_length(argument);
    for (struct parameter *parameter = run->parameters; parameter->name; parameter++) {
        if (strncmp(parameter->name, argument, length) || parameter->name[length])
            continue;
        if (parameter->text)
            refuse(run, "'%s' is given twice", parameter->name);
        parameter->text = argument + length + 1;
        return;
    }
    refuse(run, "the kernel has no parameter '%.*s'", length, argument);
}

/* Arguments without a name go, in order, to the parameters that the named ones leave. */
static void assign_arguments(struct run *run, char **arguments, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (name_length(arguments[i]))
            assign_named(run, arguments[i]);
    struct parameter *next = run->parameters;
    for (unsigned i = 0; i < count; i++) {
        if (name_length(arguments[i]))
            continue;
        while (next->text)
            next++;
        if (!next->name)
            refuse(run, "'%s' is one argument too many", arguments[i]);
        next->text = arguments[i];
    }
}

static void bind_argument(struct run *run, cl_uint index)
{
    struct parameter *parameter = &run->parameters[index];
    bool is_pointer = strchr(parameter->type_name, '*');
    if (!is_pointer && (parameter->space != CL_KERNEL_ARG_ADDRESS_PRIVATE ||
                        !strcmp(parameter->type_name, "sampler_t")))
        refuse(run, "'%s' is an image or a sampler, which needs a host program", parameter->name);
    if (!parameter->text)
        refuse(run, "no argument for '%s'", parameter->name);
    const char *wrong = read_argument(parameter);
    if (wrong)
        refuse(run, "'%s' cannot be '%s': %s", parameter->name, parameter->text, wrong);

    cl_int error;
    if (is_pointer && parameter->bytes) {
        parameter->buffer = clCreateBuffer(run->context, CL_MEM_COPY_HOST_PTR, parameter->size,
                                           parameter->bytes, &error);
        if (error)
            refuse(run, "the device has no room for the %zu bytes of '%s'", parameter->size,
                   parameter->name);
        error = clSetKernelArg(run->kernel, index, sizeof(cl_mem), &parameter->buffer);
    } else {
        error = clSetKernelArg(run->kernel, index, parameter->size, parameter->bytes);
    }
    if (error)
        refuse(run, "'%s' cannot be '%s': %zu bytes are the wrong size for it", parameter->name,
               parameter->text, parameter->size);
}

/* A launch that starts and then fails has made its own report. */
static bool launch(struct run *run, struct extent global, struct extent local, struct extent offset)
{
    cl_event event;
    cl_int error = clEnqueueNDRangeKernel(run->queue, run->kernel, global.dimensions, offset.sizes,
                                          global.sizes, local.dimensions ? local.sizes : NULL, 0,
                                          NULL, &event);
    if (error)
        quit(EXIT_FAILURE, "cannot launch '%s': %s", run->kernel_name, run->refusal);
    error = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return !error;
}

static void print_results(const struct run *run)
{
    for (const struct parameter *parameter = run->parameters; parameter->name; parameter++) {
        if (parameter->space != CL_KERNEL_ARG_ADDRESS_GLOBAL || parameter->is_constant)
            continue;
        require(clEnqueueReadBuffer(run->queue, parameter->buffer, CL_TRUE, 0, parameter->size,
                                    parameter->bytes, 0, NULL, NULL),
                "read a buffer");
        print_buffer(parameter);
    }
}

static void release(struct run *run)
{
    for (struct parameter *parameter = run->parameters; parameter->name; parameter++) {
        if (parameter->buffer)
            clReleaseMemObject(parameter->buffer);
        free(parameter->bytes);
        free(parameter->type_name);
        free(parameter->name);
    }
    free(run->parameters);
    free(run->kernel_name);
    clReleaseKernel(run->kernel);
    clReleaseProgram(run->program);
    clReleaseCommandQueue(run->queue);
    clReleaseContext(run->context);
}

int run_kernel_file(const char *path, char *const *flags, char **arguments, unsigned count)
{
    struct extent global = read_extent(flags, FLAG_GLOBAL, 0);
    struct extent local = read_extent(flags, FLAG_LOCAL, global.dimensions);
    struct extent offset = read_extent(flags, FLAG_OFFSET, global.dimensions);
    struct run run = {0};
    open_device(&run);
    build(&run, path, flags[FLAG_BUILD_OPTIONS]);
    choose_kernel(&run, path, flags[FLAG_KERNEL]);
    describe_parameters(&run);
    assign_arguments(&run, arguments, count);
    for (cl_uint i = 0; i < run.parameter_count; i++)
        bind_argument(&run, i);
    bool succeeded = launch(&run, global, local, offset);
    if (succeeded && !flags[FLAG_QUIET])
        print_results(&run);
    release(&run);
    return succeeded && !fflush(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
