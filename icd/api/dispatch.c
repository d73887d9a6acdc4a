/* How the loader and the application find the entry points. */
#include "device/report/report.h"
#include "icd/api/absent.h"
#include "icd/api/call.h"
#include "icd/api/extension_functions.h"
#include "icd/runtime/commands/event.h"

#include <string.h>

static void *find_function(const char *name)
{
    static const struct named_function of_the_core[] = {
        {"clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR},
        {"clGetPlatformInfo", clGetPlatformInfo},
        {"clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties},
        {"clCreateProgramWithILKHR", clCreateProgramWithIL},
        {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo},
        {"clGetKernelSuggestedLocalWorkSizeKHR", clGetKernelSuggestedLocalWorkSizeKHR},
        {"clGetKernelSuggestedLocalWorkSize", clGetKernelSuggestedLocalWorkSizeKHR},
        {0},
    };
    static const struct named_function *const lists[] = {
        of_the_core,        unified_memory_functions, pointer_argument_functions,
        variable_functions, command_buffer_functions, recording_functions,
        dispatch_functions,
    };
    for (size_t i = 0; name && i < COUNT_OF(lists); i++)
        for (const struct named_function *function = lists[i]; function->name; function++)
            if (!strcmp(name, function->name))
                return function->address;
    return NULL;
}

ICD_EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    return find_function(name);
}

/* For the pytest plug-in, which lets a test's commands end before it judges the test. */
ICD_EXPORT int heddle_is_busy(void)
{
    return commands_are_under_way();
}

/* For the same, if the driver was loaded first. */
ICD_EXPORT void heddle_set_next_error(const char *path)
{
    report_await_in(path);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == THE_PLATFORM ? find_function(name) : NULL;
}

/* OpenCL 3.1 has one entry more, which only newer headers name. */
__attribute__((constructor)) static void add_newer_entries(void)
{
    void *entry = clGetKernelSuggestedLocalWorkSizeKHR;
    memcpy((char *)&dispatch_table + offsetof(cl_icd_dispatch, clSetContextDestructorCallback) +
               sizeof(entry),
           &entry, sizeof(entry));
}

#define ENTRY(name) .name = name

struct dispatch_table dispatch_table = {
    .named = {
        ENTRY(clGetPlatformIDs),
        ENTRY(clGetPlatformInfo),
        ENTRY(clGetDeviceIDs),
        ENTRY(clGetDeviceInfo),
        ENTRY(clCreateContext),
        ENTRY(clCreateContextFromType),
        ENTRY(clRetainContext),
        ENTRY(clReleaseContext),
        ENTRY(clGetContextInfo),
        ENTRY(clCreateCommandQueue),
        ENTRY(clRetainCommandQueue),
        ENTRY(clReleaseCommandQueue),
        ENTRY(clGetCommandQueueInfo),
        ENTRY(clSetCommandQueueProperty),
        ENTRY(clCreateBuffer),
        ENTRY(clCreateImage2D),
        ENTRY(clCreateImage3D),
        ENTRY(clRetainMemObject),
        ENTRY(clReleaseMemObject),
        ENTRY(clGetSupportedImageFormats),
        ENTRY(clGetMemObjectInfo),
        ENTRY(clGetImageInfo),
        ENTRY(clCreateSampler),
        ENTRY(clRetainSampler),
        ENTRY(clReleaseSampler),
        ENTRY(clGetSamplerInfo),
        ENTRY(clCreateProgramWithSource),
        ENTRY(clCreateProgramWithBinary),
        ENTRY(clRetainProgram),
        ENTRY(clReleaseProgram),
        ENTRY(clBuildProgram),
        ENTRY(clUnloadCompiler),
        ENTRY(clGetProgramInfo),
        ENTRY(clGetProgramBuildInfo),
        ENTRY(clCreateKernel),
        ENTRY(clCreateKernelsInProgram),
        ENTRY(clRetainKernel),
        ENTRY(clReleaseKernel),
        ENTRY(clSetKernelArg),
        ENTRY(clGetKernelInfo),
        ENTRY(clGetKernelWorkGroupInfo),
        ENTRY(clWaitForEvents),
        ENTRY(clGetEventInfo),
        ENTRY(clRetainEvent),
        ENTRY(clReleaseEvent),
        ENTRY(clGetEventProfilingInfo),
        ENTRY(clFlush),
        ENTRY(clFinish),
        ENTRY(clEnqueueReadBuffer),
        ENTRY(clEnqueueWriteBuffer),
        ENTRY(clEnqueueCopyBuffer),
        ENTRY(clEnqueueReadImage),
        ENTRY(clEnqueueWriteImage),
        ENTRY(clEnqueueCopyImage),
        ENTRY(clEnqueueCopyImageToBuffer),
        ENTRY(clEnqueueCopyBufferToImage),
        ENTRY(clEnqueueMapBuffer),
        ENTRY(clEnqueueMapImage),
        ENTRY(clEnqueueUnmapMemObject),
        ENTRY(clEnqueueNDRangeKernel),
        ENTRY(clEnqueueTask),
        ENTRY(clEnqueueNativeKernel),
        ENTRY(clEnqueueMarker),
        ENTRY(clEnqueueWaitForEvents),
        ENTRY(clEnqueueBarrier),
        ENTRY(clGetExtensionFunctionAddress),
        ENTRY(clSetEventCallback),
        ENTRY(clCreateSubBuffer),
        ENTRY(clSetMemObjectDestructorCallback),
        ENTRY(clCreateUserEvent),
        ENTRY(clSetUserEventStatus),
        ENTRY(clEnqueueReadBufferRect),
        ENTRY(clEnqueueWriteBufferRect),
        ENTRY(clEnqueueCopyBufferRect),
        ENTRY(clCreateSubDevices),
        ENTRY(clRetainDevice),
        ENTRY(clReleaseDevice),
        ENTRY(clCreateImage),
        ENTRY(clCreateProgramWithBuiltInKernels),
        ENTRY(clCompileProgram),
        ENTRY(clLinkProgram),
        ENTRY(clUnloadPlatformCompiler),
        ENTRY(clGetKernelArgInfo),
        ENTRY(clEnqueueFillBuffer),
        ENTRY(clEnqueueFillImage),
        ENTRY(clEnqueueMigrateMemObjects),
        ENTRY(clEnqueueMarkerWithWaitList),
        ENTRY(clEnqueueBarrierWithWaitList),
        ENTRY(clGetExtensionFunctionAddressForPlatform),
        ENTRY(clCreateCommandQueueWithProperties),
        ENTRY(clCreatePipe),
        ENTRY(clGetPipeInfo),
        ENTRY(clSVMAlloc),
        ENTRY(clSVMFree),
        ENTRY(clEnqueueSVMFree),
        ENTRY(clEnqueueSVMMemcpy),
        ENTRY(clEnqueueSVMMemFill),
        ENTRY(clEnqueueSVMMap),
        ENTRY(clEnqueueSVMUnmap),
        ENTRY(clCreateSamplerWithProperties),
        ENTRY(clSetKernelArgSVMPointer),
        ENTRY(clSetKernelExecInfo),
        ENTRY(clCloneKernel),
        ENTRY(clCreateProgramWithIL),
        ENTRY(clEnqueueSVMMigrateMem),
        ENTRY(clGetDeviceAndHostTimer),
        ENTRY(clGetHostTimer),
        ENTRY(clGetKernelSubGroupInfo),
        ENTRY(clSetDefaultDeviceCommandQueue),
        ENTRY(clSetProgramReleaseCallback),
        ENTRY(clSetProgramSpecializationConstant),
        ENTRY(clCreateBufferWithProperties),
        ENTRY(clCreateImageWithProperties),
        ENTRY(clSetContextDestructorCallback),

        /* Extensions that became part of the core. */
        .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
        .clRetainDeviceEXT = clRetainDevice,
        .clReleaseDeviceEXT = clReleaseDevice,

        /* Extensions that the device does not have. */
        ENTRY(clCreateFromGLBuffer),
        ENTRY(clCreateFromGLTexture2D),
        ENTRY(clCreateFromGLTexture3D),
        ENTRY(clCreateFromGLRenderbuffer),
        ENTRY(clGetGLObjectInfo),
        ENTRY(clGetGLTextureInfo),
        ENTRY(clEnqueueAcquireGLObjects),
        ENTRY(clEnqueueReleaseGLObjects),
        ENTRY(clGetGLContextInfoKHR),
        ENTRY(clCreateSubDevicesEXT),
        ENTRY(clCreateEventFromGLsyncKHR),
        ENTRY(clCreateFromGLTexture),
        ENTRY(clCreateFromEGLImageKHR),
        ENTRY(clEnqueueAcquireEGLObjectsKHR),
        ENTRY(clEnqueueReleaseEGLObjectsKHR),
        ENTRY(clCreateEventFromEGLSyncKHR),
        .clGetDeviceIDsFromD3D10KHR = absent_windows_call,
        .clCreateFromD3D10BufferKHR = absent_windows_creation,
        .clCreateFromD3D10Texture2DKHR = absent_windows_creation,
        .clCreateFromD3D10Texture3DKHR = absent_windows_creation,
        .clEnqueueAcquireD3D10ObjectsKHR = absent_windows_call,
        .clEnqueueReleaseD3D10ObjectsKHR = absent_windows_call,
        .clGetDeviceIDsFromD3D11KHR = absent_windows_call,
        .clCreateFromD3D11BufferKHR = absent_windows_creation,
        .clCreateFromD3D11Texture2DKHR = absent_windows_creation,
        .clCreateFromD3D11Texture3DKHR = absent_windows_creation,
        .clCreateFromDX9MediaSurfaceKHR = absent_windows_creation,
        .clEnqueueAcquireD3D11ObjectsKHR = absent_windows_call,
        .clEnqueueReleaseD3D11ObjectsKHR = absent_windows_call,
        .clGetDeviceIDsFromDX9MediaAdapterKHR = absent_windows_call,
        .clEnqueueAcquireDX9MediaSurfacesKHR = absent_windows_call,
        .clEnqueueReleaseDX9MediaSurfacesKHR = absent_windows_call,
    }};
