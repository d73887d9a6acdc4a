/* The call graph below a unit's kernels, and what each function amounts to once it is inlined. */
#pragma once

#include "compiler/front/calls/library.h"
#include "compiler/front/calls/primitives.h"

/* A function has the traits of its ops, and this if it has something the importer may refuse. */
enum { UNUSUAL = 2 * LAST_IR_TRAIT };

struct function {
    LLVMValueRef value;
    struct primitive primitive;
    bool from_unit; /* the user wrote its body */
    LIST(struct function *) callees;
    LIST(LLVMValueRef) local_variables; /* that its own body uses */

    /* With all that it calls. */
    uint64_t instructions, private_bytes;
    unsigned traits;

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

/* Of the user's local variables. */
uint64_t local_bytes_of(struct call_graph *graph, struct function *kernel);

void describe_kernel(struct call_graph *graph, struct function *kernel,
                     struct ir_signature *signature);
/* Also names the kernels that hold something unusual. Only an import can tell whether that may run,
 * and whether it is supported. */
struct ir_interface *describe_unit(struct front *front, struct bytes unit, word_list *unusual);
