/* From a kernel and its callees, as clang wrote them, to the few functions that are to be imported.
 */
#pragma once

#include "compiler/front/calls/calls.h"

enum { BYTES_ALIGNMENT = 128 }; /* of a vector or struct parameter */

void optimize_kernel(struct call_graph *graph, struct function *kernel,
                     const struct variant *variant);

/* Rewrites what LLVM would take liberties with, or would get wrong for more than one lane. */
void prepare_function(struct call_graph *graph, struct function *function,
                      const struct variant *variant);
/* poison.c. The third builds where the builder stands. The last shows LLVM the values that were
 * hidden from it and can do no more harm; false if there is none. */
void define_constants(struct front *front);
void define_result(struct front *front, LLVMValueRef instruction, bool of_user, bool faithful);
void fill_with_anything(struct front *front, LLVMValueRef variable);
bool reveal_values(struct front *front);

void insert_guards(struct front *front, LLVMValueRef kernel, enum screening screening);
void tag_objects(struct front *front, LLVMValueRef kernel, bool buffers_apart);
void spell_out_wide_intrinsics(struct front *front);

/* Marks the accesses that are volatile only to keep them in a faithful variant. */
#define KEPT_ACCESS "heddle.kept"
/* The value of a variable that was never written is a call of a function whose name starts so, and
 * ends with a dot and the variable's. */
#define UNWRITTEN_PREFIX "_Z18__heddle_undefined.unwritten."

/* notes.c. The first two build where the builder stands; the second makes the variable stay in
 * memory. */
void build_note(struct front *front, enum ir_note note, const LLVMValueRef *operands,
                unsigned count);
void note_unwritten(struct front *front, LLVMValueRef variable);
void note_subscripts(struct front *front, LLVMValueRef instruction);
void note_lines(struct front *front, LLVMValueRef function, bool with_scopes);
void note_numbers(struct call_graph *graph, LLVMValueRef instruction);

/* variable_notes.c. The second is for those in local, constant and global memory. */
void note_variables(struct front *front, LLVMValueRef function);
void note_shared_variables(struct front *front, LLVMValueRef kernel);

/* Whether a private variable is used by anything but its own loads and stores. */
bool has_address_taken(LLVMValueRef variable);

/* Keeps `if (c) { ballot; break; }` inside its loop. It needs clang's order of blocks. */
void tie_exits_to_loops(struct call_graph *graph, struct function *function);

/* Replaces a branch's loop hints, which could have LLVM unroll a loop in part, by our own. */
void restate_loop_hints(struct front *front, LLVMValueRef branch);

/* What may still be spent on unrolling in one kernel. */
struct unroll_budget {
    uint64_t instructions, barriers;
};
/* Asks LLVM to unroll the loops that are worth it. False if there is none. */
bool mark_loops_to_unroll(struct call_graph *graph, LLVMValueRef kernel,
                          struct unroll_budget *budget);
