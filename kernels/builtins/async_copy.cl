/* Copies between global and local memory, by a whole work-group.
 *
 * Each work-item copies its share at once, so waiting for an event is waiting for the others. Only
 * the checkers care which copy an event stands for: a new one is the address of the destination. */
#include "kernels/builtins/library.h"

PRIMITIVE void __heddle_note(uint);
PRIMITIVE void __heddle_note(uint, ulong, ulong);
PRIMITIVE void __heddle_note(uint, ulong, ulong, ulong, ulong, ulong, ulong, ulong);
PURE_PRIMITIVE ulong __heddle_bitcast(uint, event_t);
PURE_PRIMITIVE event_t __heddle_bitcast(uint, ulong);

/* A 3-vector is copied as a 4-vector is. To the checkers, its last component stays padding. */
#define COPY_ONE(n, T, to, from) \
    *(to) = *(from);                                                                  \
    if (n + 0 == 3) \
    __heddle_copy_bytes((T *)(to) + 3, (const T *)(from) + 3, sizeof(T))

/* The stride applies to the side in global memory. */
#define COPIES(n, T)                                                                           \
    OVERLOAD event_t async_work_group_strided_copy(T##n *to, const T##n *from, size_t count,   \
                                                   size_t stride, event_t event)               \
    {                                                                                          \
        size_t to_stride = is_local(to) ? 1 : stride, from_stride = is_local(to) ? stride : 1; \
        ulong name = __heddle_bitcast(0, event) ?: (ulong)to;                                  \
        __heddle_note(IR_NOTE_COPY, (ulong)to, (ulong)from, to_stride, from_stride, count,     \
                      sizeof(*to), name);                                                      \
        for (size_t first = 0; first < count; first += group_size()) {                         \
            size_t i = first + get_local_linear_id();                                          \
            if (i < count) {                                                                   \
                COPY_ONE(n, T, to + i * to_stride, from + i * from_stride);                    \
            } \
        }                                                                                      \
        __heddle_note(IR_NOTE_COPY_END);                                                       \
        return __heddle_bitcast(0, name);                                                      \
    }                                                                                          \
    DEFINE(event_t, async_work_group_copy,                                                     \
           (T##n * to, const T##n *from, size_t count, event_t event),                         \
           async_work_group_strided_copy(to, from, count, 1, event))                           \
    DEFINE(void, prefetch, (const T##n *p, size_t count), (void)p, (void)count)

#define ALL_COPIES(T, S, U) \
    COPIES(, T)             \
    EACH_LENGTH(COPIES, T)
EACH_TYPE(ALL_COPIES)

OVERLOAD void wait_group_events(int count, event_t *events)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    __heddle_note(IR_NOTE_COPY_WAIT, (ulong)count, (ulong)events);
}
