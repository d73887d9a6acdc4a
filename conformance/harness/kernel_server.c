/* Builds and runs one test kernel after another for server.py, so that they share a process.
 *
 * A job is the 64-bit words of `struct job`, then the source, the build options and the two
 * buffers. A kernel with more than two arguments gets the first buffer again for each of the rest.
 * The answer is a 32-bit OpenCL error code and the first buffer. */
#include "kernels/examples/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct job {
    size_t source_bytes, option_bytes, out_bytes, in_bytes;
    size_t dimensions, global[3], local[3], offset[3];
};

static char *receive(size_t size)
{
    char *bytes = calloc(size + 1, 1);
    if (!bytes || fread(bytes, 1, size, stdin) != size)
        exit(EXIT_FAILURE);
    return bytes;
}

static cl_int run_job(const struct host *host, cl_kernel kernel, const struct job *job, char *out,
                      char *in)
{
    struct launch launch = {.dimensions = job->dimensions};
    memcpy(launch.global, job->global, sizeof(launch.global));
    memcpy(launch.local, job->local, sizeof(launch.local));
    memcpy(launch.offset, job->offset, sizeof(launch.offset));

    cl_mem buffers[] = {
        clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, job->out_bytes, out, NULL),
        clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, job->in_bytes, in, NULL)};
    cl_uint count = 0;
    if (!buffers[0] || !buffers[1] ||
        clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL))
        exit(EXIT_FAILURE);
    for (cl_uint i = 0; i < count; i++)
        if (clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i == 1]))
            exit(EXIT_FAILURE);
    cl_int error = run_kernel(host, kernel, &launch);
    if (clEnqueueReadBuffer(host->queue, buffers[0], CL_TRUE, 0, job->out_bytes, out, 0, NULL,
                            NULL))
        exit(EXIT_FAILURE);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    return error;
}

static void serve(const struct host *host, const struct job *job, FILE *answers)
{
    char *source = receive(job->source_bytes), *options = receive(job->option_bytes);
    char *out = receive(job->out_bytes), *in = receive(job->in_bytes);
    cl_kernel kernel = build_kernel(host, source, options, "test");
    cl_int error = kernel ? run_job(host, kernel, job, out, in) : CL_BUILD_PROGRAM_FAILURE;
    if (kernel)
        clReleaseKernel(kernel);
    fwrite(&error, sizeof(error), 1, answers);
    fwrite(out, 1, job->out_bytes, answers);
    fflush(NULL);
    free(source);
    free(options);
    free(out);
    free(in);
}

int main(void)
{
    /* What kernels print goes to standard error, clear of the answers. */
    int descriptor = dup(STDOUT_FILENO);
    FILE *answers = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!answers)
        return EXIT_FAILURE;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct host host = open_host();
    for (struct job job; !feof(stdin) && !ferror(stdin) && fread(&job, sizeof(job), 1, stdin) == 1;)
        serve(&host, &job, answers);
    close_host(&host);
    return fclose(answers) ? EXIT_FAILURE : EXIT_SUCCESS;
}
