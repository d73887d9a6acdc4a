/* Ties the exit blocks of a loop to it, where they hold a cross-lane op.
 *
 * In `while (...) { if (c) { ballot; break; } }` the ballot sees the lanes that leave in this
 * iteration. In the flow graph its block lies outside the loop, where lanes that left at different
 * times would meet first. Only clang's order of blocks still shows where it was written, so this
 * runs first, and gives the block a way back to the header that is never taken. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/flow.h"
#include "compiler/front/optimize/optimize.h"

static bool crosses_lanes(struct call_graph *graph, LLVMBasicBlockRef block)
{
    EACH_IN_BLOCK (instruction, block) {
        const struct function *callee = map_get(&graph->functions, callee_of(instruction));
        if (callee && callee->traits & CROSSES_LANES)
            return true;
    }
    return false;
}

static void add_way_back(struct front *front, LLVMValueRef jump, LLVMBasicBlockRef header)
{
    LLVMValueRef immediate = LLVMConstNull(LLVMInt32TypeInContext(front->context));
    LLVMTypeRef parameter = LLVMTypeOf(immediate);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMInt1TypeInContext(front->context), &parameter, 1, false);
    build_before(front, jump);
    LLVMValueRef never =
        build_call(front, declare_function(front, "__heddle_never", type), &immediate, 1);
    LLVMBuildCondBr(front->builder, never, header, LLVMGetSuccessor(jump, 0));

    LLVMBasicBlockRef from = LLVMGetInstructionParent(jump);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(header); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        LLVMAddIncoming(phi, &phi, &from, 1);
    LLVMInstructionEraseFromParent(jump);
}

/* The blocks that lie between a loop's header and its last latch, but are no part of it. */
struct exits {
    LIST(LLVMBasicBlockRef) blocks;
    struct map members;
};

static struct exits find_exits(struct arena *arena, const struct flow *flow,
                               const struct flow_loop *loop)
{
    struct exits exits = {0};
    uint32_t left = loop->blocks.count;
    for (LLVMBasicBlockRef block = loop->header->value; left;
         block = LLVMGetNextBasicBlock(block)) {
        if (!block) /* a goto has put part of the loop before its header */
            return (struct exits){0};
        if (loop_contains(flow, loop, block)) {
            left--;
        } else if (map_get(&flow->by_value, block)) {
            LIST_PUSH(arena, exits.blocks, block);
            map_set(arena, &exits.members, block, block);
        }
    }
    return exits;
}

static void tie_exits(struct call_graph *graph, const struct flow *flow,
                      const struct flow_loop *loop)
{
    struct front *front = graph->library.front;
    struct exits exits = find_exits(front->scratch, flow, loop);
    bool needed = false;
    LIST_EACH (block, exits.blocks)
        needed |= crosses_lanes(graph, *block);
    if (!needed)
        return;
    LIST_EACH (block, exits.blocks) {
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(*block);
        if (LLVMIsABranchInst(jump) && !LLVMIsConditional(jump) &&
            !map_get(&exits.members, LLVMGetSuccessor(jump, 0)))
            add_way_back(front, jump, loop->header->value);
    }
}

void tie_exits_to_loops(struct call_graph *graph, struct function *function)
{
    struct arena *arena = graph->library.front->scratch;
    struct flow *flow = find_blocks(arena, function->value);
    find_loops(arena, flow);
    LIST_EACH (loop, flow->loops)
        tie_exits(graph, flow, *loop);
}
