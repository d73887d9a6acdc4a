/* What every API object starts with: its kind, its context and its counts. A handle is a pointer
 * to this header. */
#pragma once

#include "icd/runtime/base/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

enum object_kind {
    OBJECT_FREED,
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    OBJECT_COMMAND_BUFFER,
    OBJECT_MUTABLE_COMMAND,
    OBJECT_KIND_COUNT,
};

struct object;
typedef void destructor_function(void *handle, void *user_data);

/* Frees what the object owns, but not the object. It must accept one that is half built. */
typedef void destroy_function(struct object *object);

struct object {
    const struct dispatch_table *dispatch; /* first, for the loader */
    enum object_kind kind;
    atomic_uint references;  /* the application's */
    atomic_uint holds;       /* the references, and our own uses */
    atomic_uint watches;     /* on the struct itself; one is the object's own */
    struct context *context; /* held; a context's is itself, and some objects have none */
    destroy_function *destroy;
    _Atomic(struct destructor *) destructors;
    TAILQ_ENTRY(object) among_live;
};

/* The loader's table, with room for the entries that are newer than the headers. */
extern struct dispatch_table {
    cl_icd_dispatch named;
    void *newer[4];
} dispatch_table;

/* Objects are listed only under --check=leaks. The caller holds the lock of the tables. */
const struct object *first_live_object(void);

/* `size` zeroed bytes that start with a header with one reference, or NULL. */
void *object_create(enum object_kind kind, size_t size, struct context *context,
                    destroy_function *destroy);

/* The application's count. A release fails if the application has no reference left. */
void object_retain(struct object *object);
bool object_release(struct object *object);

/* Our own uses, which keep the object alive unseen. Both accept NULL. A drop may call the
 * application's destructors, so make it under no lock. */
void object_hold(struct object *object);
void object_drop(struct object *object);

/* A drop that is safe under a lock. It fails, and does nothing, if this is the last hold. */
bool object_drop_unless_last(struct object *object);

/* A watch keeps only the struct, so that the watcher can tell that the object has ended. The first
 * two accept NULL. The last fails if the object has ended. */
void object_watch(struct object *object);
void object_unwatch(struct object *object);
bool object_hold_watched(struct object *object);

/* Destructors run newest first, before `destroy`. Fails when memory runs out. */
bool object_add_destructor(struct object *object, destructor_function *function, void *user_data);

/* "context", "command queue" and so on. */
const char *object_kind_name(enum object_kind kind);
