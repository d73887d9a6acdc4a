/* The blocks and loops of an LLVM function, which the C API does not analyse. */
#pragma once

#include "compiler/front/common/front.h"

struct flow_block {
    LLVMBasicBlockRef value;
    uint32_t order;
    LIST(struct flow_block *) predecessors;
    struct flow_loop *loop; /* the innermost one, or NULL */
    unsigned successors_seen;
};

/* A cycle that is entered only at its header. */
struct flow_loop {
    struct flow_block *header;
    LIST(struct flow_block *) latches;
    LIST(struct flow_block *) blocks; /* with the header, and those of inner loops */
    struct flow_loop *outer;
};

struct flow {
    LIST(struct flow_block *) blocks; /* the reachable ones, each after its dominators */
    LIST(struct flow_loop *) loops;   /* inner before outer */
    struct map by_value;
};

struct flow *find_blocks(struct arena *arena, LLVMValueRef function);
void find_loops(struct arena *arena, struct flow *flow);
bool loop_contains(const struct flow *flow, const struct flow_loop *loop, LLVMBasicBlockRef block);
