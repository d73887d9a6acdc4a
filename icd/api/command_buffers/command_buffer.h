/* Command buffers: recorded commands, which become the children of a command each time that the
 * buffer is enqueued. */
#pragma once

#include "icd/api/launch.h"
#include "icd/api/newer.h"

#include <pthread.h>

/* Each of the two properties once, and the closing zero. */
enum { RECORD_PROPERTY_LIMIT = 5 };

struct record_properties {
    cl_properties list[RECORD_PROPERTY_LIMIT];
    size_t count;
    cl_bitfield flags; /* a buffer's, or the fields of a launch that may be updated */
    cl_bitfield asserts;
};

/* A launch as it stands after its last update. */
struct dispatch {
    struct kernel *kernel; /* our clone, held */
    cl_uint dimensions;
    size_t offset[3], global[3], local[3];
    bool has_local;
};

/* Its sync point is its place in the buffer, plus 1. It is a mutable command's handle. */
struct record {
    struct object object;
    struct command_buffer *buffer; /* not held */
    cl_command_type type;
    struct command *transfer; /* the pattern of a copy or a fill, or NULL */

    struct kernel *kernel; /* held: the application's, or NULL if this is no launch */
    struct dispatch dispatch;
    struct record_properties properties;

    size_t wait_count;
    cl_uint waits[]; /* the places of the records before it */
};

struct command_buffer {
    struct object object;
    struct queue *queue; /* held */
    struct record_properties properties;

    pthread_mutex_t lock; /* recursive, since a refusal calls the application back */
    bool is_finalized;
    struct record **records;
    cl_uint count, capacity;
    cl_uint last_barrier; /* its sync point, or 0 */
};

DEFINE_LOOKUP(command_buffer, const void *, OBJECT_COMMAND_BUFFER)
DEFINE_LOOKUP(record, const void *, OBJECT_MUTABLE_COMMAND)

/* What all the calls that record are given. */
struct recording {
    struct recorder recorder; /* first */
    void *buffer;
    cl_command_queue queue;
    const cl_properties *properties;
    cl_uint wait_count;
    const cl_uint *wait_list;
    cl_uint *sync_point;
    void **handle;
};

/* Checks those, but for the properties and the handle. */
cl_int check_recording(const struct recording *recording);

/* Adds a record like `pattern`, and takes over what that holds even if it fails. */
cl_int record_command(const struct recording *recording, const struct record *pattern);

/* `names` are those of the flags and of the assertions. */
cl_int read_record_properties(const cl_properties *list, const cl_properties names[2],
                              struct record_properties *properties);

static inline struct given_range dispatch_range(const struct dispatch *dispatch)
{
    return (struct given_range){dispatch->dimensions, dispatch->offset, dispatch->global,
                                dispatch->has_local ? dispatch->local : NULL};
}
