/* Arenas: memory that is handed out piece by piece and freed all at once. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A zeroed struct is an empty arena. When memory runs out, an allocation jumps to `escape`, or
 * returns NULL if that is not set. Code that takes an arena from its caller expects the jump. */
struct arena {
    struct arena_chunk *chunks;
    size_t used;
    jmp_buf *escape;
};

/* Zeroed, and aligned for any scalar. */
void *arena_array(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vformat(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void arena_free(struct arena *arena);

/* What `print` writes, as text in the arena. NULL when memory runs out. */
const char *printed_text(struct arena *arena, void (*print)(FILE *out, const void *subject),
                         const void *subject);

/* Fails as an allocation would, for code that has run out of some other memory. */
void *arena_run_out(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

/* A growing array in an arena, which must have an escape. A zeroed one is empty. */
#define LIST(type)                \
    struct {                      \
        __typeof__(type) *items;  \
        uint32_t count, capacity; \
    }

void *list_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_size);

#define LIST_PUSH(arena, list, ...)                                                         \
    do {                                                                                    \
        __auto_type list_ = &(list);                                                        \
        __typeof__(*list_->items) item_ = __VA_ARGS__;                                      \
        if (list_->count == list_->capacity)                                                \
            list_->items = list_grow(arena, list_->items, &list_->capacity, sizeof(item_)); \
        list_->items[list_->count++] = item_;                                               \
    } while (0)

/* `item` points at each element in turn. The list must not grow meanwhile. */
#define LIST_EACH(item, list) \
    for (__auto_type item = (list).items; item && item < (list).items + (list).count; item++)

struct bytes {
    const void *data;
    size_t size;
};

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* States what is always so, for readers and the static analyser. A build with UBSan checks it. */
#define INVARIANT(condition) ((condition) ? (void)0 : __builtin_unreachable())

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}
