/* The call graph below a unit's kernels, and what each function amounts to once it is inlined. */
#pragma once

#include "compiler/front/calls/library.h"
#include "compiler/front/calls/primitives.h"

/* A function has the traits of its ops, and these. */
enum {
    UNUSUAL = 2 * LAST_IR_TRAIT,        /* it has something that the importer may refuse */
    NEEDS_INLINING = 4 * LAST_IR_TRAIT, /* for a trap's callers, or for an image's format */
};

struct function {
    LLVMValueRef value;
    struct primitive primitive;
    bool from_unit;                  /* the user wrote its body */
    LIST(struct function *) callees; /* one for each call */
    uint64_t own_instructions;
    LIST(LLVMValueRef) local_variables; /* that its own body uses */

    /* With all that it calls. */
    uint64_t instructions, private_bytes;
    unsigned traits;

    /* Set by keep_calls. */
    bool is_kept;
    uint64_t size, copies; /* with the callees that are inlined; of that code, in all */

    bool open;         /* its body is being walked */
    const void *stamp; /* of the last walk that saw it */
};

struct call_graph {
    struct library library;
    struct map functions;
    LIST(struct function *) kernels;
    LIST(struct function *) reached; /* callees before their callers */
};

/* Loads one kernel, or all for NULL, and gives a body to each function below but the primitives.
 * Fails if a kernel cannot run. */
struct call_graph *load_kernels(struct front *front, struct bytes unit, const char *kernel);

/* Marks the functions that are to stay calls, so that the kernel's code has about the wanted number
 * of instructions. Returns the number that it has. */
uint64_t keep_calls(struct call_graph *graph, struct function *kernel, uint64_t wanted_size);

/* Of the user's local variables. */
uint64_t local_bytes_of(struct call_graph *graph, struct function *kernel);

void describe_kernel(struct call_graph *graph, struct function *kernel,
                     struct ir_signature *signature);
/* Also names the kernels that hold something unusual. Only an import can tell whether that may run,
 * and whether it is supported. */
struct ir_interface *describe_unit(struct front *front, struct bytes unit, word_list *unusual);
