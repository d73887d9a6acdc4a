/* Evaluates a loop's exit condition for each value of its counter. The builder folds constants, so
 * it does the arithmetic and adds no instruction. */
#include "compiler/front/optimize/trips.h"

enum { MOST_GUESSED_TRIPS = 8 }; /* LLVM unrolls no further by an upper bound */

struct run {
    LLVMBuilderRef builder;
    const struct flow *flow;
    const struct flow_loop *loop;
    LLVMValueRef counter, current;
    LLVMValueRef unknown; /* the one value in the counter's start that is taken as zero */
};

static LLVMValueRef find_counter(const struct flow_loop *loop, LLVMValueRef value, unsigned depth)
{
    if (is_phi_of(value, loop))
        return value;
    LLVMValueRef counter = NULL;
    if (is_arithmetic(value) && depth < DEEPEST_EXPRESSION)
        for (int i = 0; !counter && i < LLVMGetNumOperands(value); i++)
            counter = find_counter(loop, LLVMGetOperand(value, i), depth + 1);
    return counter;
}

static LLVMValueRef incoming(const struct run *run, bool from_latch)
{
    bool first = LLVMGetIncomingBlock(run->counter, 0) == run->loop->latches.items[0]->value;
    return LLVMGetIncomingValue(run->counter, first != from_latch);
}

/* NULL if the start is constant. */
static LLVMValueRef unknown_in(LLVMValueRef start)
{
    while (LLVMIsACastInst(start) ||
           (LLVMIsABinaryOperator(start) && LLVMIsAConstantInt(LLVMGetOperand(start, 1))))
        start = LLVMGetOperand(start, 0);
    return LLVMIsAConstantInt(start) ? NULL : start;
}

/* A constant, or NULL. */
static LLVMValueRef evaluate(const struct run *run, LLVMValueRef value, unsigned depth)
{
    if (!is_kind(LLVMTypeOf(value), LLVMIntegerTypeKind))
        return NULL;
    if (value == run->counter)
        return run->current;
    if (value == run->unknown)
        return LLVMConstNull(LLVMTypeOf(value));
    if (!is_arithmetic(value) || depth > DEEPEST_EXPRESSION)
        return LLVMIsAConstantInt(value);
    LLVMValueRef operands[2] = {0};
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!(operands[i] = evaluate(run, LLVMGetOperand(value, i), depth + 1)))
            return NULL;
    LLVMOpcode code = LLVMGetInstructionOpcode(value);
    if (code == LLVMICmp)
        return LLVMBuildICmp(run->builder, LLVMGetICmpPredicate(value), operands[0], operands[1],
                             "");
    return LLVMIsAConstantInt(
        operands[1] ? LLVMBuildBinOp(run->builder, code, operands[0], operands[1], "")
                    : LLVMBuildCast(run->builder, code, operands[0], LLVMTypeOf(value), ""));
}

static struct trips run_until_exit(struct run run, const struct flow_block *exiting, uint64_t most)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(exiting->value);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        !(run.counter = find_counter(run.loop, LLVMGetCondition(branch), 0)))
        return (struct trips){0};
    run.unknown = unknown_in(incoming(&run, false));
    if (run.unknown && most > MOST_GUESSED_TRIPS)
        most = MOST_GUESSED_TRIPS;

    run.current = evaluate(&run, incoming(&run, false), 0);
    for (uint64_t trips = 1; run.current && trips <= most; trips++) {
        LLVMValueRef taken = evaluate(&run, LLVMGetCondition(branch), 0);
        if (!taken)
            break;
        if (!loop_contains(run.flow, run.loop, LLVMGetSuccessor(branch, LLVMIsNull(taken))))
            return (struct trips){trips, !run.unknown};
        run.current = evaluate(&run, incoming(&run, true), 0);
    }
    return (struct trips){0};
}

struct trips count_trips(LLVMBuilderRef builder, const struct flow *flow,
                         const struct flow_loop *loop, uint64_t most)
{
    if (loop->latches.count != 1 || loop->header->predecessors.count != 2)
        return (struct trips){0};
    struct run run = {.builder = builder, .flow = flow, .loop = loop};
    struct trips trips = run_until_exit(run, loop->latches.items[0], most);
    return trips.count ? trips : run_until_exit(run, loop->header, most);
}
