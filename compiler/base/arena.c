/* Arenas as a chain of chunks that double in size, up to a cap. */
#include "compiler/base/arena.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20 };

struct arena_chunk {
    struct arena_chunk *next;
    size_t size;
    _Alignas(max_align_t) char data[];
};

void *arena_run_out(struct arena *arena)
{
    if (arena->escape)
        longjmp(*arena->escape, 1);
    return NULL;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX / 2)
        return arena_run_out(arena);
    size = round_up(size, _Alignof(max_align_t));

    struct arena_chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - arena->used < size) {
        size_t usual = chunk ? 2 * chunk->size : FIRST_CHUNK;
        usual = usual < LARGEST_CHUNK ? usual : LARGEST_CHUNK;
        size_t capacity = size > usual ? size : usual;
        chunk = calloc(1, sizeof(*chunk) + capacity);
        if (!chunk)
            return arena_run_out(arena);
        chunk->next = arena->chunks;
        chunk->size = capacity;
        arena->chunks = chunk;
        arena->used = 0;
    }
    arena->used += size;
    return chunk->data + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_array(arena, size, 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_array(arena, size, 1);
    if (text)
        vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    arena->used = 0;
}

void *list_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_size)
{
    size_t wanted = *capacity ? 2 * (size_t)*capacity : 2;
    void *grown = arena_array(arena, wanted, item_size);
    if (items)
        memcpy(grown, items, *capacity * item_size);
    *capacity = (uint32_t)wanted;
    return grown;
}

const char *printed_text(struct arena *arena, void (*print)(FILE *out, const void *subject),
                         const void *subject)
{
    char *buffer = NULL;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);
    if (!out)
        return NULL;
    print(out, subject);
    bool is_whole = !ferror(out);
    is_whole &= fclose(out) == 0 && buffer;

    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    const char *text = is_whole ? arena_copy(arena, buffer, size + 1) : NULL;
    arena->escape = escape;
    free(buffer);
    return text;
}
