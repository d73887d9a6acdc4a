/* A search tree of the buffers that began unwritten. */
#include "device/check/host_memory.h"

#include "compiler/base/spans.h"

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

static void note_allocated(struct span span)
{
    struct buffer *buffer = calloc(1, sizeof(*buffer) + (span.end - span.start));
    if (!buffer)
        return;
    buffer->span = span;
    struct buffer **node = tsearch(buffer, &known.buffers, compare_spans);
    if (!node || *node != buffer)
        free(buffer);
}

static void note_freed(struct span span)
{
    struct buffer *buffer = buffer_holding(span);
    if (buffer)
        tdelete(buffer, &known.buffers, compare_spans);
    free(buffer);
}

static void note_written(struct span span, const void *source)
{
    size_t size = span.end - span.start;
    uint8_t *bits = bits_of(span);
    const uint8_t *source_bits = source ? bits_of(span_at(source, size)) : NULL;
    struct buffer *buffer = buffer_holding(span);
    if (bits && source_bits)
        memmove(bits, source_bits, size);
    else if (bits && size == buffer->span.end - buffer->span.start)
        buffer->is_all_written = true;
    else if (bits)
        memset(bits, 0xff, size);
}

void note_memory_event(const struct memory_event *event)
{
    struct span span = span_at(event->start, event->size);
    if (!event->size)
        return;
    lock();
    if (event->kind == MEMORY_ALLOCATED)
        note_allocated(span);
    else if (event->kind == MEMORY_FREED)
        note_freed(span);
    else
        note_written(span, event->source);
    unlock();
}

uint8_t *written_bits_of(const void *start, size_t size)
{
    lock();
    uint8_t *bits = bits_of(span_at(start, size));
    unlock();
    return bits;
}
