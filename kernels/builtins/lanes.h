/* The cross-lane ops, for the sub-group and work-group functions. */
#pragma once

#include "kernels/builtins/library.h"

PRIMITIVE ulong __heddle_ballot(uint, bool);
PRIMITIVE void __heddle_sub_group_barrier(uint);

#define LANE_OPS(T, S, U)                        \
    PRIMITIVE T __heddle_shuffle(uint, T, uint); \
    PRIMITIVE T __heddle_reduce(uint, T);        \
    PRIMITIVE T __heddle_scan(uint, T);          \
    PRIMITIVE T __heddle_scan_exclusive(uint, T);
EACH_INTEGER(LANE_OPS)
LANE_OPS(float, int, uint)
LANE_OPS(double, long, ulong)

/* The ops know no half, so it crosses lanes as a float. */
#define WIDENED(x) _Generic(x, half: (float)(x), default: (x))

/* The ways of combining that depend on the type of x. */
#define LEAST(x) (IS_UNSIGNED(__typeof__(x)) ? IR_COMBINE_UMIN : IR_COMBINE_MIN)
#define MOST(x) (IS_UNSIGNED(__typeof__(x)) ? IR_COMBINE_UMAX : IR_COMBINE_MAX)

PRIMITIVE void __heddle_note(uint, ulong, ulong, ulong);

/* Tells the checkers of an argument that must be the same throughout a scope. */
#define SAME(what, scope, value) __heddle_note(IR_NOTE_SAME, IR_SAME_##what, scope, value)

/* Waits for every live lane of the sub-group, and orders no memory. */
static inline void gather_lanes(void)
{
    __heddle_sub_group_barrier(IR_ATOMIC_IMMEDIATE(0, IR_RELAXED, IR_SCOPE_SUB_GROUP));
}
