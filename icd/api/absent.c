/* The entry points for sharing with graphics APIs, which the device does not do. Each gives the
 * error that the specification names for that case. */
#include "icd/api/absent.h"

#include "icd/api/call.h"

/* Nearly all arguments are beside the point here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Refuses a wrong handle as such, and a right one with `code`. */
static cl_int refuse_graphics(const void *handle, enum object_kind kind, cl_int code)
{
    if (!object_from(handle, kind))
        return refuse_handle(handle, kind);
    return refuse(code, "Heddle has no sharing with graphics APIs");
}

/* No context is ever made from a graphics context. */
static void *refuse_graphics_object(cl_context context, cl_int *error_out)
{
    return not_created(refuse_graphics(context, OBJECT_CONTEXT, CL_INVALID_CONTEXT), error_out);
}

#define GRAPHICS_CREATION(type, name, ...)                        \
    type name(cl_context context, __VA_ARGS__, cl_int *error_out) \
    {                                                             \
        API_CALL;                                                 \
        return refuse_graphics_object(context, error_out);        \
    }

#define GRAPHICS_TEXTURE(name)                                                            \
    GRAPHICS_CREATION(cl_mem, name, cl_mem_flags flags, cl_GLenum target, cl_GLint level, \
                      cl_GLuint texture)

#define GRAPHICS_COMMAND(name)                                                                    \
    cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count, \
                const cl_event *wait_list, cl_event *event)                                       \
    {                                                                                             \
        API_CALL;                                                                                 \
        return refuse_graphics(queue, OBJECT_QUEUE, CL_INVALID_CONTEXT);                          \
    }

GRAPHICS_CREATION(cl_mem, clCreateFromGLBuffer, cl_mem_flags flags, cl_GLuint buffer)
GRAPHICS_CREATION(cl_mem, clCreateFromGLRenderbuffer, cl_mem_flags flags, cl_GLuint buffer)
GRAPHICS_CREATION(cl_event, clCreateEventFromGLsyncKHR, cl_GLsync sync)
GRAPHICS_CREATION(cl_event, clCreateEventFromEGLSyncKHR, CLeglSyncKHR sync, CLeglDisplayKHR display)
GRAPHICS_CREATION(cl_mem, clCreateFromEGLImageKHR, CLeglDisplayKHR display, CLeglImageKHR image,
                  cl_mem_flags flags, const cl_egl_image_properties_khr *properties)
GRAPHICS_TEXTURE(clCreateFromGLTexture)
GRAPHICS_TEXTURE(clCreateFromGLTexture2D)
GRAPHICS_TEXTURE(clCreateFromGLTexture3D)
GRAPHICS_COMMAND(clEnqueueAcquireGLObjects)
GRAPHICS_COMMAND(clEnqueueReleaseGLObjects)
GRAPHICS_COMMAND(clEnqueueAcquireEGLObjectsKHR)
GRAPHICS_COMMAND(clEnqueueReleaseEGLObjectsKHR)

cl_int clGetGLObjectInfo(cl_mem memory, cl_gl_object_type *type, cl_GLuint *name)
{
    API_CALL;
    return refuse_graphics(memory, OBJECT_MEMORY, CL_INVALID_GL_OBJECT);
}

cl_int clGetGLTextureInfo(cl_mem memory, cl_gl_texture_info name, size_t capacity, void *value,
                          size_t *size_out)
{
    API_CALL;
    return refuse_graphics(memory, OBJECT_MEMORY, CL_INVALID_GL_OBJECT);
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info name,
                             size_t capacity, void *value, size_t *size_out)
{
    API_CALL;
    return refuse(CL_INVALID_OPERATION, "Heddle has no sharing with graphics APIs");
}

cl_int absent_windows_call(void)
{
    return CL_INVALID_OPERATION;
}

void *absent_windows_creation(void)
{
    return NULL;
}
