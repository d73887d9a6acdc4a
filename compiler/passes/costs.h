/* The cost model: what vector code is expected to spend, on the plan's target. Every pass that
 * chooses between two ways to the same result asks here. All but `is_slow` need shapes. */
#pragma once

#include "compiler/passes/plan.h"

/* Costs count instructions that handle all the lanes of a machine vector. */
enum {
    PLAIN_COST = 1,
    STRIDED_COST = 3,   /* an access to every few elements, with its shuffles */
    SLOW_COST = 6,      /* a division or a math function */
    SCATTERED_COST = 8, /* an access that takes each lane by itself */
};

/* Takes many times as long as an addition. */
bool is_slow(const struct ir_op *op);

/* Of the whole work-group's accesses. */
uint64_t cost_of_accesses(const struct vector_plan *plan);

/* What the kernel's loops consist of. */
struct loop_mix {
    unsigned arithmetic; /* ops on vectors */
    unsigned effects;    /* accesses that differ between lanes, and stall points */
    unsigned walks;      /* those loads in which each lane reads along a stretch of its own */
    bool diverges;
};

struct loop_mix mix_of_loops(const struct vector_plan *plan);

/* The most bytes of one lane that are in vector registers at once, and the bytes of all lanes that
 * there is room for. */
unsigned register_pressure(const struct vector_plan *plan);
unsigned register_room(const struct target *target);
