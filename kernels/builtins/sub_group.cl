/* The functions of cl_khr_subgroups and of the cl_khr_subgroup_* extensions.
 *
 * A collective of cl_khr_subgroups first waits for all the sub-group's lanes. All other functions
 * see the lanes that control flow brings there together. */
#include "kernels/builtins/lanes.h"

static ulong active_lanes(void)
{
    return __heddle_ballot(0, true);
}

static uint first_lane(void)
{
    return ctz(active_lanes());
}

DEFINE(int, sub_group_elect, (void), __heddle_lane(0) == first_lane())
DEFINE(int, sub_group_non_uniform_any, (int vote), __heddle_ballot(0, vote) != 0)
DEFINE(int, sub_group_non_uniform_all, (int vote), __heddle_ballot(0, !vote) == 0)
DEFINE(int, sub_group_any, (int vote), gather_lanes(), sub_group_non_uniform_any(vote))
DEFINE(int, sub_group_all, (int vote), gather_lanes(), sub_group_non_uniform_all(vote))

static uint4 as_ballot(ulong lanes)
{
    return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

static ulong whole_sub_group(void)
{
    return ULONG_MAX >> (64 - get_max_sub_group_size());
}

/* In a short sub-group, the bits of the lanes that it lacks count too. */
static ulong lanes_of(uint4 ballot)
{
    return upsample(ballot.y, ballot.x) & whole_sub_group();
}

static ulong own_lane(void)
{
    return 1ul << __heddle_lane(0);
}

static ulong lanes_below(void)
{
    return own_lane() - 1;
}

static ulong lanes_up_to(void)
{
    return own_lane() | lanes_below();
}

DEFINE(uint4, get_sub_group_eq_mask, (void), as_ballot(own_lane()))
DEFINE(uint4, get_sub_group_lt_mask, (void), as_ballot(lanes_below()))
DEFINE(uint4, get_sub_group_le_mask, (void), as_ballot(lanes_up_to()))
DEFINE(uint4, get_sub_group_gt_mask, (void), as_ballot(whole_sub_group() & ~lanes_up_to()))
DEFINE(uint4, get_sub_group_ge_mask, (void), as_ballot(whole_sub_group() & ~lanes_below()))

DEFINE(uint4, sub_group_ballot, (int vote), as_ballot(__heddle_ballot(0, vote)))
DEFINE(int, sub_group_inverse_ballot, (uint4 ballot), (lanes_of(ballot) & own_lane()) != 0)
DEFINE(int, sub_group_ballot_bit_extract, (uint4 ballot, uint lane),
       (ballot[lane / 32 % 4] >> lane) & 1)
DEFINE(uint, sub_group_ballot_bit_count, (uint4 ballot), popcount(lanes_of(ballot)))
DEFINE(uint, sub_group_ballot_inclusive_scan, (uint4 ballot),
       popcount(lanes_of(ballot) & lanes_up_to()))
DEFINE(uint, sub_group_ballot_exclusive_scan, (uint4 ballot),
       popcount(lanes_of(ballot) & lanes_below()))
DEFINE(uint, sub_group_ballot_find_lsb, (uint4 ballot), ctz(lanes_of(ballot)))
DEFINE(uint, sub_group_ballot_find_msb, (uint4 ballot), 63 - clz(lanes_of(ballot)))

static uint rotated_lane(int delta, uint cluster)
{
    uint lane = __heddle_lane(0);
    return (lane & -cluster) | ((lane + delta) & (cluster - 1));
}

#define MOVES(T, S, U)                                                                            \
    DEFINE(T, sub_group_shuffle, (T x, uint lane), AS(T, __heddle_shuffle(0, AS(U, x), lane)))    \
    DEFINE(T, sub_group_shuffle_xor, (T x, uint mask),                                            \
           sub_group_shuffle(x, __heddle_lane(0) ^ mask))                                         \
    DEFINE(T, sub_group_shuffle_up, (T x, uint delta),                                            \
           sub_group_shuffle(x, __heddle_lane(0) - delta))                                        \
    DEFINE(T, sub_group_shuffle_down, (T x, uint delta),                                          \
           sub_group_shuffle(x, __heddle_lane(0) + delta))                                        \
    DEFINE(T, sub_group_rotate, (T x, int delta), sub_group_shuffle(x, rotated_lane(delta, get_max_sub_group_size()))) \
    DEFINE(T, sub_group_clustered_rotate, (T x, int delta, uint cluster),                         \
           sub_group_shuffle(x, rotated_lane(delta, cluster)))                                    \
    DEFINE(T, sub_group_broadcast, (T x, uint lane), gather_lanes(), SAME(SOURCE, IR_SCOPE_SUB_GROUP, lane), sub_group_shuffle(x, lane))  \
    DEFINE(T, sub_group_non_uniform_broadcast, (T x, uint lane), SAME(SOURCE, IR_SCOPE_ITEM, lane), sub_group_shuffle(x, lane))      \
    DEFINE(T, sub_group_broadcast_first, (T x), sub_group_shuffle(x, first_lane()))               \
    DEFINE(int, sub_group_non_uniform_all_equal, (T x),                                           \
           sub_group_non_uniform_all(x == sub_group_broadcast_first(x)))
EACH_TYPE(MOVES)

/* The specification makes the size of a cluster a constant, but the optimiser may not show that. */
#define CLUSTER(combine, size, operand) cluster == size ? __heddle_reduce(IR_REDUCE_IMMEDIATE(combine, size), operand)
#define IN_CLUSTERS(combine, x) \
    CLUSTER(combine, 1, x) : CLUSTER(combine, 2, x) : CLUSTER(combine, 4, x) : CLUSTER(combine, 8, x) : CLUSTER(combine, 16, x) : CLUSTER(combine, 32, x) : __heddle_reduce(combine, x)

#define NON_UNIFORM(T, name, combine, operand)                                                     \
    DEFINE(T, sub_group_non_uniform_reduce_##name, (T x), __heddle_reduce(combine, operand))       \
    DEFINE(T, sub_group_non_uniform_scan_inclusive_##name, (T x), __heddle_scan(combine, operand)) \
    DEFINE(T, sub_group_clustered_reduce_##name, (T x, uint cluster),                              \
           IN_CLUSTERS(combine, operand))

#define COMBINING(T, name, combine)                               \
    NON_UNIFORM(T, name, combine, WIDENED(x))                     \
    DEFINE(T, sub_group_non_uniform_scan_exclusive_##name, (T x), \
           __heddle_scan_exclusive(combine, WIDENED(x)))

#define COLLECTIVE(T, name) \
    DEFINE(T, sub_group_##name, (T x), gather_lanes(), sub_group_non_uniform_##name(x))

#define COLLECTIVES(T, name, combine)    \
    COMBINING(T, name, combine)          \
    COLLECTIVE(T, reduce_##name)         \
    COLLECTIVE(T, scan_inclusive_##name) \
    COLLECTIVE(T, scan_exclusive_##name)

#define ARITHMETIC(T, S, U)             \
    COLLECTIVES(T, add, IR_COMBINE_ADD) \
    COLLECTIVES(T, min, LEAST(x))       \
    COLLECTIVES(T, max, MOST(x))        \
    COLLECTIVES(T, mul, IR_COMBINE_MUL)
EACH_TYPE(ARITHMETIC)

#define BITWISE(T, S, U)              \
    COMBINING(T, and, IR_COMBINE_AND) \
    COMBINING(T, or, IR_COMBINE_OR)   \
    COMBINING(T, xor, IR_COMBINE_XOR)
EACH_INTEGER(BITWISE)

/* The first lane of an exclusive scan gets the identity, which for `and` has every bit set. */
#define LOGICAL(name, combine)                                                \
    NON_UNIFORM(int, logical_##name, combine, x != 0)                         \
    DEFINE(int, sub_group_non_uniform_scan_exclusive_logical_##name, (int x), \
           __heddle_scan_exclusive(combine, x != 0) & 1)
LOGICAL(and, IR_COMBINE_AND)
LOGICAL(or, IR_COMBINE_OR)
LOGICAL(xor, IR_COMBINE_XOR)

/* The translator's names for those of SPV_KHR_uniform_group_instructions. */
#define SPELT(T, form, name) \
    DEFINE(T, sub_group_##form##_bitwise_##name, (T x), gather_lanes(), sub_group_non_uniform_##form##_##name(x))
#define UNIFORM(form, name)                                                               \
    SPELT(char, form, name) SPELT(short, form, name) SPELT(int, form, name) SPELT(long, form, name) \
    COLLECTIVE(int, form##_logical_##name)
#define EACH_FORM(name) UNIFORM(reduce, name) UNIFORM(scan_inclusive, name) UNIFORM(scan_exclusive, name)
EACH_FORM(and)
EACH_FORM(or)
EACH_FORM(xor)
