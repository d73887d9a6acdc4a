/* Counts the trips of a loop by running its counter. */
#pragma once

#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/flow.h"

enum { DEEPEST_EXPRESSION = 8 };

/* A count that is not exact is a guess, for LLVM to prove: the counter starts from an unknown
 * value, as in `for (i = id; i < 256; i += 64)` and `for (i = x - 1; i <= x + 1; i++)`. */
struct trips {
    uint64_t count; /* 0 if it is unknown, or more than the most asked for */
    bool exact;
};

struct trips count_trips(LLVMBuilderRef builder, const struct flow *flow,
                         const struct flow_loop *loop, uint64_t most);

static inline bool is_arithmetic(LLVMValueRef value)
{
    return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAICmpInst(value);
}

static inline bool is_phi_of(LLVMValueRef value, const struct flow_loop *loop)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->header->value;
}
