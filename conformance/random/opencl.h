/* As much of OpenCL C as the random kernels use, for GCC. Nothing here comes from Heddle. */
#pragma once

#include "conformance/random/reference.h"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef _Float16 half;

#define kernel
#define global
#define local
#define private
#define generic
#define to_global(p) in_space(p, GLOBAL_SPACE)
#define to_local(p) in_space(p, LOCAL_SPACE)
#define to_private(p) in_space(p, PRIVATE_SPACE)

#define get_local_id(d) (running->local_id[d])
#define get_local_size(d) (group.size[d])
#define get_group_id(d) (group.id[d])
#define get_num_groups(d) (group.count[d])
#define get_global_size(d) (group.range->sizes[d])
#define POSITION(d) (group.id[d] * group.range->group_sizes[d] + get_local_id(d))
#define get_global_id(d) (POSITION(d) + group.range->offsets[d])
#define get_local_linear_id() (running->number)
#define get_global_linear_id() \
    ((POSITION(2) * get_global_size(1) + POSITION(1)) * get_global_size(0) + POSITION(0))

#define barrier(flags) meet(WORK_GROUP_BARRIER, 0)
#define named_barrier_register(id, member) join(id, member)
#define ARRIVE(id, count, ...) arrive(id, count)
#define named_barrier_arrive(...) ARRIVE(__VA_ARGS__, 0)
#define named_barrier_wait(id) await(id)
#define SYNC(id, count, ...) meet(id, count)
#define named_barrier_sync(...) SYNC(__VA_ARGS__, 0)
#define named_barrier_leave(id) leave(id)

#define sub_group (group.range->width)
#define work_group MOST_ITEMS
#define get_sub_group_local_id() ((uint)(running->number % sub_group))
#define LANE get_sub_group_local_id()
#define get_sub_group_size() ((uint)smaller(sub_group, group.items - (running->number - LANE)))

/* reference.py rewrites sub_group_reduce_add(...) as reduce(sub_group, add, ...), and so on. */
#define COMBINE(span, operation, x, end) \
    (converge(__LINE__, x), (__typeof__(x))combined(operation##_OF(x), span, end))
#define add_OF(x) ADD, 0
#define and_OF(x) AND, -1
#define or_OF(x) OR, 0
#define xor_OF(x) XOR, 0
#define min_OF(x) MIN, SATURATED(x, (number)1 << 64)
#define max_OF(x) MAX, SATURATED(x, -((number)1 << 64))
#define reduce(span, operation, x) COMBINE(span, operation, x, MOST_ITEMS)
#define scan_inclusive(span, operation, x) COMBINE(span, operation, x, running->number + 1)
#define scan_exclusive(span, operation, x) COMBINE(span, operation, x, running->number)
#define clustered_reduce(span, operation, x, cluster) reduce(cluster, operation, x)

#define sub_group_non_uniform_any(vote) reduce(sub_group, or, !!(vote))
#define sub_group_non_uniform_all(vote) reduce(sub_group, and, !!(vote))
#define FIRST_LANE reduce(sub_group, min, LANE)
#define sub_group_elect() (LANE == FIRST_LANE)
#define sub_group_ballot(vote) AS(uint4, (number)reduce(sub_group, or, (ulong) !!(vote) << LANE))
#define sub_group_ballot_bit_count(ballot) popcount(AS(ulong, ballot))
#define sub_group_ballot_exclusive_scan(ballot) popcount(AS(ulong, ballot) & (1UL << LANE) - 1)
#define sub_group_ballot_bit_extract(ballot, lane) (AS(ulong, ballot) >> (lane) & 1)

#define sub_group_shuffle(x, lane) \
    (converge(__LINE__, AS(number, x)), AS(__typeof__(x), offer_of(lane)))
#define sub_group_shuffle_xor(x, mask) sub_group_shuffle(x, LANE ^ (mask))
#define sub_group_shuffle_up(x, delta) sub_group_shuffle(x, LANE - (delta))
#define sub_group_shuffle_down(x, delta) sub_group_shuffle(x, LANE + (delta))
#define sub_group_rotate(x, delta) sub_group_shuffle(x, (LANE + (delta)) % sub_group)
#define sub_group_non_uniform_broadcast sub_group_shuffle
#define sub_group_broadcast_first(x)  \
    ({                                \
        uint first_ = FIRST_LANE;     \
        sub_group_shuffle(x, first_); \
    })

/* No other work-item runs in between. */
#define UPDATE(p, new)           \
    ({                           \
        __auto_type at_ = p;     \
        __auto_type old_ = *at_; \
        *at_ = new;              \
        old_;                    \
    })
#define atomic_add(p, x) UPDATE(p, (uint)old_ + (x))
#define atomic_xor(p, x) UPDATE(p, old_ ^ (x))
#define atomic_or(p, x) UPDATE(p, old_ | (x))
#define atomic_min(p, x) UPDATE(p, min(old_, x))
#define atomic_max(p, x) UPDATE(p, max(old_, x))
#define atomic_xchg(p, x) UPDATE(p, x)
#define atomic_cmpxchg(p, expected, x) UPDATE(p, old_ == (expected) ? (x) : old_)
#define atomic_fetch_add_explicit(p, x, order) atomic_add(p, x)
#define atomic_uint uint

/* Integer functions work on numbers too wide to overflow. */
#define min(x, y) ((__typeof__(x))smaller(x, y))
#define max(x, y) ((__typeof__(x))larger(x, y))
#define clamp(x, low, high) min(max(x, low), high)
#define abs(x) ((uint)__builtin_abs(x))
#define SATURATED(x, sum) ((__typeof__(x))saturated(sum, 8 * sizeof(x), (__typeof__(x))-1 < 0))
#define add_sat(x, y) SATURATED(x, (number)(x) + (y))
#define sub_sat(x, y) SATURATED(x, (number)(x) - (y))
#define hadd(x, y) ((__typeof__(x))(((number)(x) + (y)) >> 1))
#define mul_hi(x, y) \
    ((__typeof__(x))((unsigned __int128)(x) * (unsigned __int128)(y) >> 8 * sizeof(x)))
#define BITS_OF(x) ((ulong)(x) & ~0UL >> (64 - 8 * sizeof(x)))
#define rotate(x, y) ((__typeof__(x))rotated(BITS_OF(x), y, 8 * sizeof(x)))
#define popcount(x) __builtin_popcountl(BITS_OF(x))
#define clz(x) leading_zeros(BITS_OF(x), 8 * sizeof(x))

/* reference.py puts this in place of a division that may be by zero. */
#define divide(x, operator, y) ((y) ? (number)(x) operator(y) : 77)

/* Rounding twice does no harm here, since a double has over twice the digits of a float. */
#define VIA_DOUBLE(function, x, ...) ((__typeof__(x))__builtin_##function(x, ##__VA_ARGS__))
#define sqrt(x) VIA_DOUBLE(sqrt, x)
#define fabs(x) VIA_DOUBLE(fabs, x)
#define floor(x) VIA_DOUBLE(floor, x)
#define ceil(x) VIA_DOUBLE(ceil, x)
#define trunc(x) VIA_DOUBLE(trunc, x)
#define rint(x) VIA_DOUBLE(rint, x)
#define round(x) VIA_DOUBLE(round, x)
#define fmin(x, y) VIA_DOUBLE(fmin, x, y)
#define fmax(x, y) VIA_DOUBLE(fmax, x, y)
#define copysign(x, y) VIA_DOUBLE(copysign, x, y)
#define fma(x, y, z) _Generic(x, float: __builtin_fmaf(x, y, z), default: VIA_DOUBLE(fma, x, y, z))
/* GCC takes a sum of converted integers to be a number, though as halves they may be infinite. */
#define isnan(x) __builtin_isnan((volatile double){x})
#define select(x, y, test) ((test) ? (y) : (x))

/* The same bits as another type. If that is the larger, its further bits are unset. */
#define AS(type, x)             \
    ({                          \
        union {                 \
            __typeof__(x) from; \
            type to;            \
        } both_ = {x};          \
        both_.to;               \
    })
#define as_ushort(x) AS(ushort, x)
#define as_uint(x) AS(uint, x)
#define as_ulong(x) AS(ulong, x)

/* reference.py rewrites convert_int_sat_rte(x) as SATURATING(int, ROUND_rte, x), and so on. */
#define SATURATING(type, rounding, x) SATURATED((type)0, whole_number(rounding(x)))
#define ROUND __builtin_truncl
#define ROUND_rte __builtin_rintl
#define ROUND_rtp __builtin_ceill
#define ROUND_rtn __builtin_floorl

/* Vectors only hold components, which reference.py loops over. One of three has room for four. */
#define ROOM(kind, n) (n + (n == 3)) * sizeof(kind)
#define VECTOR(kind, n) \
    typedef kind kind##n __attribute__((vector_size(ROOM(kind, n)), aligned(ROOM(kind, n))));
#define VECTORS(kind) \
    VECTOR(kind, 2) VECTOR(kind, 3) VECTOR(kind, 4) VECTOR(kind, 8) VECTOR(kind, 16)
#define BOTH_SIGNS(kind) VECTORS(kind) VECTORS(u##kind)
BOTH_SIGNS(char)
BOTH_SIGNS(short)
BOTH_SIGNS(int)
BOTH_SIGNS(long)
VECTORS(half)
VECTORS(float)
VECTORS(double)
#define EACH_COMPONENT(k, x) for (int k = 0; k < sizeof(x) / sizeof(x[0]); k++)
#define DIGIT(digits, k) (digits[k] < 'a' ? digits[k] & 15 : digits[k] - 'a' + 10)

/* reference.py rewrites vloadN(...) as vload(N, ...), and so for vstoreN. */
#define vload(n, at, p)                                                                     \
    ({                                                                                      \
        __typeof__((void)0, *(p)) __attribute__((vector_size(ROOM(*(p), n)))) loaded_ = {}; \
        __builtin_memcpy(&loaded_, (p) + n * (size_t)(at), n * sizeof *(p));                \
        loaded_;                                                                            \
    })
#define vstore(n, x, at, p) __builtin_memcpy((p) + n * (size_t)(at), &(x), n * sizeof *(p))
