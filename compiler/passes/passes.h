/* The passes that make an imported module ready to run. They need no LLVM. */
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/ir/variant.h"

#include <stdio.h>

struct vector_plan;

/* Afterwards:
 *  - blocks are ordered so that "lowest instruction pointer first" reconverges earliest: every
 *    edge goes forward but the jump from a loop's one latch, and the last block is the one return;
 *  - ops are numbered in that order; a turn op stands wherever a loop may spin, and a gather op
 *    wherever a stall may have parted the lanes of a cross-lane op;
 *  - the width and the offsets of local and private variables are set.
 * For a vector variant `plan` is set too, and the module is fit only for the code generator and
 * for looking up stall points. With a `dump`, each pass's result is validated and printed there.
 * Returns NULL, or a message if the module is at fault. */
const char *run_passes(struct ir_module *module, const struct variant *variant, FILE *dump,
                       struct vector_plan **plan);

/* Most vector code never stops, and the device then needs no op of its module and only this much of
 * its plan. So the cache can keep those in place of the imported IR, and no pass need run again. */
struct plan_outline {
    uint64_t sub_group_bytes;
    uint32_t group_size;
    int16_t row_dimension, has_barriers;
};

/* Returns the module without its ops, or NULL if the device needs those. */
struct ir_module *outline_plan(const struct vector_plan *plan, struct plan_outline *outline);
struct vector_plan *plan_from_outline(struct ir_module *module, const struct plan_outline *outline);

/* Prints the module cut into segments, with each value's shape. */
void print_segments(FILE *out, const struct vector_plan *plan);

/* The bytes of a work-group's register file, private memory included. */
uint64_t register_file_size(const struct vector_plan *plan, uint32_t sub_groups);

/* Where one sub-group's part of the register file starts. It ends where the next one's starts.
 * With stops, it opens with a word for each lane that is the core's to use, and a struct kept. */
uint64_t sub_group_registers(const struct vector_plan *plan, uint32_t sub_group);

/* Whether neighbouring lanes differ in their second local ID, not in their first. */
bool plan_runs_down_columns(const struct vector_plan *plan);

/* Whether work-items can ever stop. If not, one call of run_group runs a work-group to its end. */
bool plan_has_stops(const struct vector_plan *plan);

/* Whether they can stop for the gateway, other than at a convergent barrier. */
bool plan_calls_gateway(const struct vector_plan *plan);

/* The words that a stop lists for an operand: none for a constant, else its scalars if they
 * describe it, else its vector. */
uint32_t stop_operand_words(const struct vector_plan *plan, const struct ir_op *operand);
/* Sets the values of `lanes` from those words. */
void read_stop_operand(const struct vector_plan *plan, const struct ir_op *operand,
                       const uint64_t *words, uint64_t lanes, uint64_t *values);

/* The scalars that lanes keep at a stall point, and the words from one record to the next. */
uint32_t kept_scalars(const struct vector_plan *plan, const struct ir_op *stall_point);
uint32_t kept_record_words(const struct vector_plan *plan);

/* Whether the code after this stall point is entered by run_group, not by run_entry. If so, it is
 * a barrier that every live work-item of the work-group waits at when it releases. */
bool resumes_whole_group(const struct vector_plan *plan, const struct ir_op *stall_point);
