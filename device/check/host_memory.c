/* A search tree of the buffers that began unwritten, and a set of mapped ranges. */
#include "device/check/host_memory.h"

#include "device/options/options.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct buffer {
    struct span span;
    bool is_all_written;
    uint8_t written_bits[]; /* from calloc, so the pages that are never touched cost nothing */
};

static struct {
    pthread_mutex_t lock;
    void *buffers;
    struct span *mapped;
    atomic_bool has_mapped; /* for a look without the lock */
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Spans that overlap are equal. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *first = left, *second = right;
    return (first->start >= second->end) - (first->end <= second->start);
}

static void lock(void)
{
    pthread_mutex_lock(&known.lock);
}

/* Returns whether it has taken the lock. */
static bool lock_if_checking(void)
{
    return options()->check & CHECK_UNINITIALIZED && pthread_mutex_lock(&known.lock) == 0;
}

static void unlock(void)
{
    pthread_mutex_unlock(&known.lock);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

static struct buffer *buffer_holding(struct span span)
{
    struct buffer **node = tfind(&span, &known.buffers, compare_spans);
    return node && (*node)->span.start <= span.start && span.end <= (*node)->span.end ? *node
                                                                                      : NULL;
}

static uint8_t *bits_of(struct span span)
{
    struct buffer *buffer = buffer_holding(span);
    return buffer && !buffer->is_all_written
               ? buffer->written_bits + (span.start - buffer->span.start)
               : NULL;
}

void host_memory_allocated(const void *start, size_t size)
{
    if (!lock_if_checking())
        return;
    struct buffer *buffer = calloc(1, sizeof(*buffer) + size);
    if (buffer) {
        buffer->span = span_at(start, size);
        struct buffer **node = tsearch(buffer, &known.buffers, compare_spans);
        if (!node || *node != buffer)
            free(buffer);
    }
    unlock();
}

/* False if there is no range. */
static bool forget_mapped(struct span *range)
{
    if (!range)
        return false;
    spans_remove(&known.mapped, range);
    known.has_mapped = known.mapped;
    free(range);
    return true;
}

void host_memory_freed(const void *start, size_t size)
{
    if (known.has_mapped) { /* as after an unmap that failed */
        lock();
        while (forget_mapped(spans_overlapping(known.mapped, span_at(start, size), NULL, NULL)))
            continue;
        unlock();
    }
    if (!lock_if_checking())
        return;
    struct buffer *buffer = buffer_holding(span_at(start, 1));
    if (buffer)
        tdelete(buffer, &known.buffers, compare_spans);
    free(buffer);
    unlock();
}

void host_memory_written(const void *start, const void *source, size_t size)
{
    if (!size || !lock_if_checking())
        return;
    uint8_t *bits = bits_of(span_at(start, size));
    const uint8_t *source_bits = source ? bits_of(span_at(source, size)) : NULL;
    struct buffer *buffer = buffer_holding(span_at(start, size));
    if (bits && source_bits)
        memmove(bits, source_bits, size);
    else if (bits && size == buffer->span.end - buffer->span.start)
        buffer->is_all_written = true;
    else if (bits)
        memset(bits, 0xff, size);
    unlock();
}

uint8_t *host_memory_written_bits(const void *start, size_t size)
{
    if (!lock_if_checking())
        return NULL;
    uint8_t *bits = bits_of(span_at(start, size));
    unlock();
    return bits;
}

void host_memory_launching(const struct launch_request *request)
{
    if (!(options()->check & CHECK_UNINITIALIZED) || request->code->variant.faithful)
        return;
    for (size_t i = 0; i < request->object_count; i++)
        if (!(request->objects[i].flags & MEMORY_READ_ONLY))
            host_memory_written(request->objects[i].base, NULL, request->objects[i].size);
}

void host_memory_mapped(struct span *range)
{
    lock();
    spans_add(&known.mapped, range);
    known.has_mapped = true;
    unlock();
}

void host_memory_unmapped(const void *start)
{
    lock();
    forget_mapped(spans_starting_at(known.mapped, start));
    unlock();
}

bool host_memory_is_mapped(const void *start, size_t size)
{
    if (!known.has_mapped)
        return false;
    lock();
    bool is_mapped = spans_overlapping(known.mapped, span_at(start, size), NULL, NULL);
    unlock();
    return is_mapped;
}
