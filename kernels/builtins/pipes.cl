/* Pipes, under the names that clang calls. No work-item ever waits for another: a reservation takes
 * slots whose turn has come, and a commit passes each on to the other end. */
#include "kernels/builtins/lanes.h"
#include "kernels/builtins/pipe_view.h"

typedef global struct pipe_view *view;
typedef private struct reservation *handle;

PURE_PRIMITIVE handle __heddle_retype(reserve_id_t);
PURE_PRIMITIVE reserve_id_t __heddle_retype(handle);

DEFINE(reserve_id_t, __null_reserve_id, (void), __heddle_retype((handle)NO_RESERVATION))
DEFINE(bool, is_valid_reserve_id, (reserve_id_t id), (ulong)__heddle_retype(id) != NO_RESERVATION)

static global atomic_ulong *reserved_by(view p, enum pipe_end end)
{
    return (global atomic_ulong *)&p->reserved[end];
}

static global atomic_uint *turn_of(view p, ulong slot)
{
    return (global atomic_uint *)&p->turns[slot % p->capacity];
}

static bool have_turn(view p, enum pipe_end end, ulong first, uint count)
{
    for (ulong place = first; place < first + count; place++)
        if (atomic_load_explicit(turn_of(p, place), memory_order_acquire) !=
            (uint)(2 * (place / p->capacity) + end))
            return false;
    return true;
}

/* A packet of another size would overrun its slot, or the kernel's variable. */
static void insist_on_size(view p, uint size)
{
    if (size != p->packet_size)
        __builtin_trap();
}

static ulong reserve(view p, enum pipe_end end, uint count, uint size)
{
    insist_on_size(p, size);
    ulong first = atomic_load_explicit(reserved_by(p, end), memory_order_relaxed);
    while (count <= p->capacity) {
        /* Slots that another work-item has taken meanwhile are no reason to fail. */
        uint taken = have_turn(p, end, first, count) ? count : 0;
        if (atomic_compare_exchange_strong_explicit(reserved_by(p, end), &first, first + taken,
                                                    memory_order_relaxed, memory_order_relaxed))
            return taken == count ? upsample(count, (uint)(first % p->capacity)) : NO_RESERVATION;
    }
    return NO_RESERVATION;
}

static uint length_of(ulong reservation)
{
    return reservation == NO_RESERVATION ? 0 : reservation >> 32;
}

static void commit(view p, ulong reservation)
{
    for (uint i = 0; i < length_of(reservation); i++)
        atomic_fetch_add_explicit(turn_of(p, (ulong)(uint)reservation + i), 1, memory_order_release);
}

static int move(view p, enum pipe_end end, ulong reservation, uint index, void *packet, uint size)
{
    if (index >= length_of(reservation))
        return -1;
    global char *slot = (global char *)p + PIPE_PACKETS_OFFSET(p->capacity) +
                        ((ulong)(uint)reservation + index) % p->capacity * size;
    if (end == PIPE_READERS)
        __builtin_memcpy(packet, slot, size);
    else
        __builtin_memcpy(slot, packet, size);
    return 0;
}

/* Tells the checkers of a step with a reservation that the kernel holds, and returns that. */
static ulong noted(view p, enum pipe_end end, ulong reservation, long step)
{
    __heddle_note(IR_NOTE_RESERVATION, (ulong)reserved_by(p, end), reservation, step);
    return reservation;
}

/* One work-item reserves and commits for all, and barriers pass its order on. */
#define TOGETHER(scope, SCOPE, leads, verb, end)                                             \
    handle __##scope##_reserve_##verb##_pipe(view p, uint count, uint size, uint alignment)  \
    {                                                                                        \
        ulong reservation = (leads) ? (ulong)__reserve_##verb##_pipe(p, count, size, alignment) : 0; \
        SAME(PACKETS, SCOPE, count);                                                         \
        scope##_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);                          \
        return (handle)scope##_reduce_max(reservation);                                      \
    }                                                                                        \
    void __##scope##_commit_##verb##_pipe(view p, handle id, uint size, uint alignment)      \
    {                                                                                        \
        SAME(PACKETS, SCOPE, (ulong)id);                                                     \
        scope##_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);                          \
        if (leads)                                                                           \
            __commit_##verb##_pipe(p, id, size, alignment);                                  \
    }

#define END(verb, end, access)                                                                    \
    handle __reserve_##verb##_pipe(view p, uint count, uint size, uint alignment)                 \
    {                                                                                             \
        (void)alignment;                                                                          \
        return (handle)noted(p, end, reserve(p, end, count, size), PIPE_RESERVES);                \
    }                                                                                             \
    void __commit_##verb##_pipe(view p, handle id, uint size, uint alignment)                     \
    {                                                                                             \
        (void)size, (void)alignment, commit(p, noted(p, end, (ulong)id, PIPE_COMMITS));           \
    }                                                                                             \
    int __##verb##_pipe_4(view p, handle id, uint index, void *packet, uint size, uint alignment) \
    {                                                                                             \
        (void)alignment;                                                                          \
        return move(p, end, noted(p, end, (ulong)id, index), index, packet, size);                \
    }                                                                                             \
    int __##verb##_pipe_2(view p, void *packet, uint size, uint alignment)                        \
    {                                                                                             \
        ulong reservation = reserve(p, end, 1, size);                                             \
        int result = move(p, end, reservation, 0, packet, size);                                  \
        return (void)alignment, commit(p, reservation), result;                                   \
    }                                                                                             \
    uint __get_pipe_max_packets_##access(view p, uint size, uint alignment)                       \
    {                                                                                             \
        return (void)size, (void)alignment, p->capacity;                                          \
    }                                                                                             \
    uint __get_pipe_num_packets_##access(view p, uint size, uint alignment)                       \
    {                                                                                             \
        ulong read = atomic_load(reserved_by(p, PIPE_READERS));                                   \
        ulong count = atomic_load(reserved_by(p, PIPE_WRITERS)) - read;                           \
        return (void)size, (void)alignment, min(count, (ulong)p->capacity);                       \
    }                                                                                             \
    TOGETHER(work_group, IR_SCOPE_GROUP, get_local_linear_id() == 0, verb, end)                   \
    TOGETHER(sub_group, IR_SCOPE_SUB_GROUP, get_sub_group_local_id() == 0, verb, end)
END(read, PIPE_READERS, ro)
END(write, PIPE_WRITERS, wo)
