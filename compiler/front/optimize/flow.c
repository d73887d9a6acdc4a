/* Reverse postorder and natural loops, without recursion: a kernel may have 100,000 blocks. */
#include "compiler/front/optimize/flow.h"

typedef LIST(struct flow_block *) block_stack;

static struct flow_block *add_block(struct arena *arena, struct flow *flow, LLVMBasicBlockRef value)
{
    struct flow_block *block = ARENA_NEW(arena, struct flow_block, 1);
    block->value = value;
    map_set(arena, &flow->by_value, value, block);
    return block;
}

struct flow *find_blocks(struct arena *arena, LLVMValueRef function)
{
    struct flow *flow = ARENA_NEW(arena, struct flow, 1);
    block_stack path = {0}, finished = {0};
    LIST_PUSH(arena, path, add_block(arena, flow, LLVMGetEntryBasicBlock(function)));
    while (path.count) {
        struct flow_block *block = path.items[path.count - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->value);
        unsigned left = LLVMGetNumSuccessors(terminator) - block->successors_seen++;
        if (!left) {
            LIST_PUSH(arena, finished, path.items[--path.count]);
            continue;
        }
        /* The last successor first, so that the first comes first in the end. */
        LLVMBasicBlockRef value = LLVMGetSuccessor(terminator, left - 1);
        struct flow_block *successor = map_get(&flow->by_value, value);
        if (!successor) {
            successor = add_block(arena, flow, value);
            LIST_PUSH(arena, path, successor);
        }
        LIST_PUSH(arena, successor->predecessors, block);
    }
    while (finished.count) {
        struct flow_block *block = finished.items[--finished.count];
        block->order = flow->blocks.count;
        LIST_PUSH(arena, flow->blocks, block);
    }
    return flow;
}

/* Walks back from the latches. False if that passes the header by, so that there is another way
 * into the cycle. `visitors` says for each block which loop last came by. */
static bool collect_body(struct arena *arena, struct flow_loop *loop, struct flow_loop **visitors)
{
    LIST_PUSH(arena, loop->blocks, loop->header);
    visitors[loop->header->order] = loop;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        struct flow_block *block = loop->blocks.items[i];
        LIST_EACH (each, block->predecessors) {
            bool outside = (*each)->order < loop->header->order;
            if (outside && block != loop->header)
                return false;
            if (!outside && visitors[(*each)->order] != loop) {
                visitors[(*each)->order] = loop;
                LIST_PUSH(arena, loop->blocks, *each);
            }
        }
    }
    return true;
}

static void adopt_blocks(struct flow_loop *loop)
{
    LIST_EACH (block, loop->blocks) {
        struct flow_loop *inner = (*block)->loop;
        if (!inner)
            (*block)->loop = loop;
        else if (!inner->outer)
            inner->outer = loop;
    }
}

void find_loops(struct arena *arena, struct flow *flow)
{
    struct flow_loop **visitors = ARENA_NEW(arena, struct flow_loop *, flow->blocks.count);
    for (uint32_t i = flow->blocks.count; i--;) {
        struct flow_loop found = {.header = flow->blocks.items[i]};
        LIST_EACH (predecessor, found.header->predecessors)
            if ((*predecessor)->order >= i)
                LIST_PUSH(arena, found.latches, *predecessor);
        if (!found.latches.count)
            continue;
        struct flow_loop *loop = arena_copy(arena, &found, sizeof(found));
        if (collect_body(arena, loop, visitors)) {
            adopt_blocks(loop);
            LIST_PUSH(arena, flow->loops, loop);
        }
    }
}

bool loop_contains(const struct flow *flow, const struct flow_loop *loop, LLVMBasicBlockRef block)
{
    const struct flow_block *found = map_get(&flow->by_value, block);
    const struct flow_loop *around = found ? found->loop : NULL;
    while (around && around != loop)
        around = around->outer;
    return around;
}
