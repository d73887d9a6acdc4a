/* The work-group collectives.
 *
 * A scan or a reduction has three steps, with a barrier between them. Each run of lanes is scanned
 * and leaves its total in the first half of the scratch memory; one work-item scans the totals
 * into the second half; everyone reads from there. The halves take turns, so the next collective
 * can start with no third barrier. */
#include "kernels/builtins/lanes.h"

/* A sum or a product of floats depends on its order, so it takes runs as long as the narrowest sub-group and
 * gives the same bits at every width. Everything else takes whole sub-groups. */
#define SHORTEST_RUN 8

static uint runs_of(uint length)
{
    return (group_size() + length - 1) / length;
}

static local void *first_half(void)
{
    return __heddle_scratch();
}

static local void *second_half(void)
{
    return (local ulong *)__heddle_scratch() + runs_of(SHORTEST_RUN);
}

#define MOST_ITEMS 1024

#define BROADCASTS(T)                                                             \
    OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z)        \
    {                                                                             \
        local T *shared = first_half(); \
        SAME(SOURCE, IR_SCOPE_GROUP, x + MOST_ITEMS * (y + MOST_ITEMS * z)); \
        if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) \
            *shared = value;                                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                             \
        value = *shared;                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                             \
        return value;                                                             \
    }                                                                             \
    DEFINE(T, work_group_broadcast, (T value, size_t x, size_t y),                \
           work_group_broadcast(value, x, y, 0))                                  \
    DEFINE(T, work_group_broadcast, (T value, size_t x), work_group_broadcast(value, x, 0, 0))

/* Gives the inclusive scan of a run. */
#define SHORT_SCAN(T, name, sign)                                         \
    OVERLOAD static T name(T x)                                           \
    {                                                                     \
        for (uint distance = 1; distance < SHORTEST_RUN; distance *= 2) { \
            T sum = sub_group_shuffle_up(x, distance) sign x;             \
            x = __heddle_lane(0) % SHORTEST_RUN >= distance ? sum : x;    \
        }                                                                 \
        return x;                                                         \
    }
SHORT_SCAN(float, short_sum, +)
SHORT_SCAN(double, short_sum, +)
SHORT_SCAN(float, short_product, *)
SHORT_SCAN(double, short_product, *)

/* share_*() returns the second half: for each run what comes before it, then the whole. */
#define COLLECTIVES(T, name, combine, identity, scan, run)                              \
    OVERLOAD static local T *share_##name(T scanned)                                    \
    {                                                                                   \
        local T *totals = first_half(), *before = second_half();                        \
        uint item = get_local_linear_id();                                              \
        if (item % (run) == (run) - 1 || item == group_size() - 1)                      \
            totals[item / (run)] = scanned;                                             \
        barrier(CLK_LOCAL_MEM_FENCE);                                                   \
        if (item == 0) {                                                                \
            T sum = before[0] = identity;                                               \
            for (uint i = 0; i < runs_of(run); i++)                                     \
                before[i + 1] = sum = combine(sum, totals[i]);                          \
        }                                                                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                   \
        return before;                                                                  \
    }                                                                                   \
    OVERLOAD T work_group_reduce_##name(T x)                                            \
    {                                                                                   \
        gather_lanes();                                                                 \
        return share_##name(scan(x))[runs_of(run)];                                     \
    }                                                                                   \
    OVERLOAD T work_group_scan_inclusive_##name(T x)                                    \
    {                                                                                   \
        gather_lanes();                                                                 \
        T scanned = scan(x);                                                            \
        return combine(share_##name(scanned)[get_local_linear_id() / (run)], scanned);  \
    }                                                                                   \
    OVERLOAD T work_group_scan_exclusive_##name(T x)                                    \
    {                                                                                   \
        gather_lanes();                                                                 \
        T scanned = scan(x), previous = sub_group_shuffle_up(scanned, 1);               \
        previous = __heddle_lane(0) % (run) ? previous : identity;                      \
        return combine(share_##name(scanned)[get_local_linear_id() / (run)], previous); \
    }

#define WHOLE(T, name, combine, identity)                                                \
    COLLECTIVES(T, name, combine, identity, sub_group_non_uniform_scan_inclusive_##name, \
                __heddle_width(0))

#define WRAPPING_SUM(a, b) (__typeof__(b))((ulong)(a) + (ulong)(b))
#define WRAPPING_PRODUCT(a, b) (__typeof__(b))((ulong)(a) * (ulong)(b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define INTEGER(T, lowest, highest) \
    BROADCASTS(T)                   \
    WHOLE(T, add, WRAPPING_SUM, 0)  \
    WHOLE(T, mul, WRAPPING_PRODUCT, 1) \
    WHOLE(T, and, AND, ~(T)0)       \
    WHOLE(T, or, OR, 0)             \
    WHOLE(T, xor, XOR, 0)           \
    WHOLE(T, min, min, highest)     \
    WHOLE(T, max, max, lowest)
INTEGER(int, INT_MIN, INT_MAX)
INTEGER(uint, 0, UINT_MAX)
INTEGER(long, LONG_MIN, LONG_MAX)
INTEGER(ulong, 0, ULONG_MAX)

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define FLOAT(T)                                         \
    BROADCASTS(T)                                        \
    COLLECTIVES(T, mul, PRODUCT, 1, short_product, SHORTEST_RUN) \
    COLLECTIVES(T, add, SUM, 0, short_sum, SHORTEST_RUN) \
    WHOLE(T, min, fmin, INFINITY)                        \
    WHOLE(T, max, fmax, -INFINITY)
FLOAT(float)
FLOAT(double)

#define IN_FLOAT(name) DEFINE(half, work_group_##name, (half x), work_group_##name((float)x))
#define HALF(name)                  \
    IN_FLOAT(reduce_##name)         \
    IN_FLOAT(scan_inclusive_##name) \
    IN_FLOAT(scan_exclusive_##name)
BROADCASTS(half)
HALF(add)
HALF(min)
HALF(max)
HALF(mul)

/* SPIR-V's translator has names of its own for the bitwise ones. */
#define SPELT(T, form, name) DEFINE(T, work_group_##form##_bitwise_##name, (T x), work_group_##form##_##name(x))
#define ON_TRUTH(form, name) \
    SPELT(int, form, name) \
    SPELT(long, form, name) \
    DEFINE(int, work_group_##form##_logical_##name, (int x), work_group_##form##_##name(x != 0) & 1)
#define LOGICAL(name)              \
    ON_TRUTH(reduce, name)         \
    ON_TRUTH(scan_inclusive, name) \
    ON_TRUTH(scan_exclusive, name)
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)

DEFINE(int, work_group_any, (int vote), work_group_reduce_max(vote != 0))
DEFINE(int, work_group_all, (int vote), work_group_reduce_min(vote != 0))
