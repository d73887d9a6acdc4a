/* The API call in progress: how it checks its handles and how it says why it fails. */
#pragma once

#include "compiler/base/arena.h"
#include "icd/runtime/base/context.h"

struct command;

/* Takes a command in place of the queue, even if it fails. */
struct recorder {
    cl_int (*take)(struct recorder *recorder, cl_command_type type, struct command *command);
};

struct call {
    const char *name;
    struct recorder *recorder;  /* NULL unless another entry point has diverted this one */
    struct recorder *diversion; /* for the next call that this one makes */
    struct context *context;    /* of the first handle that the call looked up */
    struct call *outer;         /* a callback may make calls of its own */
};

void call_begin(struct call *call, const char *name);
void call_end(struct call *call);
const char *call_name(void);

/* The next entry point that this call makes goes by its name, and submits to the recorder. */
void call_divert(struct recorder *recorder);
struct recorder *call_recorder(void);

/* The first line of every entry point that can refuse. It names the call for the helpers below. */
#define API_CALL API_CALL_NAMED(__func__)
/* For an extension whose declarations differ between versions of the headers. */
#define API_CALL_NAMED(name)                                  \
    struct call this_call __attribute__((cleanup(call_end))); \
    call_begin(&this_call, name)

/* Tells the compiler and the analyser that a code from another file is an error. */
static inline cl_int as_error(cl_int code)
{
    INVARIANT(code < 0);
    return code;
}

/* Returns `code`, and says which call failed and why: to the context's callback, and under --check
 * in a report. Hold no lock. */
#define refuse(code, ...) as_error(announce_refusal(code, __VA_ARGS__))
cl_int announce_refusal(cl_int code, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Only the report, for a call that goes ahead. */
void report_mistake(const char *cause);

/* The same without a report, for a question that programs ask to learn whether they may. */
cl_int decline(cl_int code, const char *cause);

/* Refuses a handle that a lookup turned down, with the code for its kind, and says whether it is
 * null, released or of another kind. */
#define refuse_handle(handle, expected) as_error(announce_wrong_handle(handle, expected))
cl_int announce_wrong_handle(const void *handle, enum object_kind expected) __attribute__((cold));

static inline cl_int refuse_no_memory(void)
{
    return refuse(CL_OUT_OF_HOST_MEMORY, "the host is out of memory");
}

/* For entry points that return an object: stores the code, and returns the object or NULL. */
static inline void *created(void *object, cl_int code, cl_int *error_out)
{
    if (error_out)
        *error_out = code;
    return object;
}

static inline void *not_created(cl_int code, cl_int *error_out)
{
    return created(NULL, code, error_out);
}

/* The same for an object that is NULL only if memory ran out. */
static inline void *created_if_memory(void *object, cl_int *error_out)
{
    return created(object, object ? CL_SUCCESS : refuse_no_memory(), error_out);
}

/* The object behind a handle, or NULL if the handle is not one of that kind. */
void *object_from(const void *handle, enum object_kind kind);

#define DEFINE_LOOKUP(name, handle_type, kind)                 \
    static inline struct name *name##_from(handle_type handle) \
    {                                                          \
        return object_from(handle, kind);                      \
    }

DEFINE_LOOKUP(partition, cl_device_id, OBJECT_DEVICE)
DEFINE_LOOKUP(context, cl_context, OBJECT_CONTEXT)
DEFINE_LOOKUP(queue, cl_command_queue, OBJECT_QUEUE)
DEFINE_LOOKUP(memory, cl_mem, OBJECT_MEMORY)
DEFINE_LOOKUP(sampler, cl_sampler, OBJECT_SAMPLER)
DEFINE_LOOKUP(program, cl_program, OBJECT_PROGRAM)
DEFINE_LOOKUP(kernel, cl_kernel, OBJECT_KERNEL)
DEFINE_LOOKUP(event, cl_event, OBJECT_EVENT)

/* Refuses a device that is neither one of the context's nor a part of one. */
cl_int check_device(const struct context *context, cl_device_id handle);

/* The whole of clRetain*, clRelease* and clSet*DestructorCallback, for any kind. */
cl_int retain_handle(void *handle, enum object_kind kind);
cl_int release_handle(void *handle, enum object_kind kind);
cl_int add_destructor(void *handle, enum object_kind kind, destructor_function *function,
                      void *user_data);

/* Marks the few functions that the loader finds by name. */
#define ICD_EXPORT __attribute__((visibility("default")))
