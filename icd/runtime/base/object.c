/* The life of API objects: their counts, their destructors and their end. */
#include "icd/runtime/base/object.h"

#include "icd/runtime/base/context.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/base/table_lock.h"

#include <stdlib.h>
#include <unistd.h>

struct destructor {
    struct destructor *next;
    destructor_function *function;
    void *user_data;
};

/* The loader reads a handle before we can check it. So the latest dead objects of each kind stay
 * allocated for a while, and a stale handle gets an error instead of a crash. */
enum { GRAVE_COUNT = 1024 };

static struct {
    _Alignas(64) atomic_uint next_grave;
    _Atomic(struct object *) graves[GRAVE_COUNT];
} kinds[OBJECT_KIND_COUNT];

static TAILQ_HEAD(, object) live = TAILQ_HEAD_INITIALIZER(live);
static pid_t owner_of_live; /* the child of a fork need not release what it inherits */

static void set_live(struct object *object, bool is_live)
{
    if (!(platform_options()->check & CHECK_LEAKS))
        return;
    lock_tables();
    owner_of_live = owner_of_live ? owner_of_live : getpid();
    if (is_live)
        TAILQ_INSERT_TAIL(&live, object, among_live);
    else
        TAILQ_REMOVE(&live, object, among_live);
    unlock_tables();
}

const struct object *first_live_object(void)
{
    return owner_of_live == getpid() ? TAILQ_FIRST(&live) : NULL;
}

void *object_create(enum object_kind kind, size_t size, struct context *context,
                    destroy_function *destroy)
{
    struct object *object = calloc(1, size);
    if (!object)
        return NULL;
    *object = (struct object){
        .dispatch = &dispatch_table,
        .kind = kind,
        .references = 1,
        .holds = 1,
        .watches = 1,
        .context = kind == OBJECT_CONTEXT ? (struct context *)object : context,
        .destroy = destroy,
    };
    object_hold((struct object *)context);
    set_live(object, true);
    return object;
}

void object_retain(struct object *object)
{
    object_hold(object);
    object->references++;
}

/* Takes one from a count that is above `least`, and returns what it was. */
static unsigned decrement_above(atomic_uint *count, unsigned least)
{
    unsigned before = *count;
    while (before > least && !atomic_compare_exchange_weak(count, &before, before - 1))
        continue;
    return before;
}

bool object_release(struct object *object)
{
    if (decrement_above(&object->references, 0) == 0)
        return false;
    object_drop(object);
    return true;
}

void object_hold(struct object *object)
{
    if (object)
        object->holds++;
}

void object_watch(struct object *object)
{
    if (object)
        object->watches++;
}

void object_unwatch(struct object *object)
{
    if (object && --object->watches == 0)
        free(object);
}

bool object_hold_watched(struct object *object)
{
    unsigned holds = object->holds;
    while (holds && !atomic_compare_exchange_weak(&object->holds, &holds, holds + 1))
        continue;
    return holds;
}

static void run_destructors(struct object *object)
{
    for (struct destructor *destructor = object->destructors, *next; destructor;
         destructor = next) {
        next = destructor->next;
        destructor->function(object, destructor->user_data);
        free(destructor);
    }
}

static void bury(struct object *object, enum object_kind kind)
{
    unsigned grave = kinds[kind].next_grave++ % GRAVE_COUNT;
    object_unwatch(atomic_exchange(&kinds[kind].graves[grave], object));
}

void object_drop(struct object *object)
{
    while (object && --object->holds == 0) {
        enum object_kind kind = object->kind;
        struct object *owner = kind == OBJECT_CONTEXT ? NULL : (struct object *)object->context;
        set_live(object, false);
        object->kind = OBJECT_FREED;
        run_destructors(object);
        if (object->destroy)
            object->destroy(object);
        bury(object, kind);
        object = owner;
    }
}

bool object_drop_unless_last(struct object *object)
{
    return decrement_above(&object->holds, 1) > 1;
}

bool object_add_destructor(struct object *object, destructor_function *function, void *user_data)
{
    struct destructor *destructor = malloc(sizeof(*destructor));
    if (!destructor)
        return false;
    *destructor = (struct destructor){object->destructors, function, user_data};
    while (!atomic_compare_exchange_weak(&object->destructors, &destructor->next, destructor))
        continue;
    return true;
}

const char *object_kind_name(enum object_kind kind)
{
    static const char *const names[OBJECT_KIND_COUNT] = {
        [OBJECT_FREED] = "released object",
        [OBJECT_PLATFORM] = "platform",
        [OBJECT_DEVICE] = "device",
        [OBJECT_CONTEXT] = "context",
        [OBJECT_QUEUE] = "command queue",
        [OBJECT_MEMORY] = "memory object",
        [OBJECT_SAMPLER] = "sampler",
        [OBJECT_PROGRAM] = "program",
        [OBJECT_KERNEL] = "kernel",
        [OBJECT_EVENT] = "event",
        [OBJECT_COMMAND_BUFFER] = "command buffer",
        [OBJECT_MUTABLE_COMMAND] = "mutable command",
    };
    return (unsigned)kind < OBJECT_KIND_COUNT ? names[kind] : "unknown object";
}
