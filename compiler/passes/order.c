/* Finds dominators and loops, and puts the blocks in the order of their instruction pointers.
 * Needs make_reducible.
 *
 * Afterwards a merge follows its branches, a loop is contiguous with its latch last, and the blocks
 * that one dominates follow it directly, unless they lie outside its loop. */
#include "compiler/passes/pass.h"

static void renumber(struct ir_module *module, struct ir_block **blocks)
{
    module->blocks.items = blocks;
    module->blocks.capacity = module->blocks.count;
    for (uint32_t i = 0; i < module->blocks.count; i++)
        blocks[i]->id = i;
}

/* Visits the second successor first, so that the true side of a branch comes out ahead. */
static void sort_in_reverse_postorder(struct ir_module *module)
{
    uint32_t place = module->blocks.count;
    struct ir_block **sorted = ARENA_NEW(module->arena, struct ir_block *, place);
    bool *seen = ARENA_NEW(module->arena, bool, place);
    block_list path = {0};
    LIST_PUSH(module->arena, path, module->blocks.items[0]);
    while (path.count) {
        struct ir_block *block = path.items[path.count - 1], *next = NULL;
        seen[block->id] = true;
        for (unsigned i = 0; i < ir_successor_count(block); i++)
            if (!seen[block->successors[i]->id])
                next = block->successors[i];
        if (next)
            LIST_PUSH(module->arena, path, next);
        else
            sorted[--place] = path.items[--path.count];
    }
    renumber(module, sorted);
}

static struct ir_block *common_dominator(struct ir_block *a, struct ir_block *b)
{
    while (a != b) {
        if (a->id > b->id)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void find_dominators(struct ir_module *module)
{
    IR_EACH_BLOCK (block, module) {
        block->dominator = block->loop = block->outer = block->latch = NULL;
        LIST_EACH (from, block->predecessors) {
            if ((*from)->id >= block->id)
                block->latch = *from;
            else
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, *from) : *from;
        }
    }
}

/* Walks back from the latch. Inner loops are already known, and are taken whole. */
static void find_loop(struct ir_module *module, struct ir_block *header)
{
    block_list work = {0};
    header->loop = header;
    LIST_PUSH(module->arena, work, header->latch);
    while (work.count) {
        struct ir_block *block = work.items[--work.count];
        if (block->loop) {
            for (block = block->loop; block->outer;)
                block = block->outer;
            if (block == header)
                continue;
            block->outer = header;
        } else {
            block->loop = header;
        }
        LIST_EACH (from, block->predecessors)
            LIST_PUSH(module->arena, work, *from);
    }
}

static bool is_inside(const struct ir_block *block, const struct ir_block *header)
{
    const struct ir_block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop != NULL;
}

/* What is placed after a block: first `inside`, and then, after a header's whole loop, `after`. */
struct children {
    block_list inside, after;
};

static void adopt(struct ir_module *module, struct children *children, struct ir_block *block)
{
    block_list *list = &children[block->dominator->id].inside;
    for (struct ir_block *loop = block->dominator->loop; loop && !is_inside(block, loop);
         loop = loop->outer)
        list = &children[loop->id].after;
    LIST_PUSH(module->arena, *list, block);
}

static void sort_by_nesting(struct ir_module *module)
{
    uint32_t count = module->blocks.count, place = 0;
    struct children *children = ARENA_NEW(module->arena, struct children, count);
    for (uint32_t i = count - 1; i > 0; i--)
        adopt(module, children, module->blocks.items[i]);

    struct ir_block **sorted = ARENA_NEW(module->arena, struct ir_block *, count);
    block_list stack = {0};
    LIST_PUSH(module->arena, stack, module->blocks.items[0]);
    while (stack.count) {
        struct ir_block *block = sorted[place++] = stack.items[--stack.count];
        LIST_EACH (child, children[block->id].after)
            LIST_PUSH(module->arena, stack, *child);
        LIST_EACH (child, children[block->id].inside)
            LIST_PUSH(module->arena, stack, *child);
    }
    renumber(module, sorted);
}

bool order_blocks(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    sort_in_reverse_postorder(module);
    find_dominators(module);
    for (uint32_t i = module->blocks.count; i-- > 0;)
        if (module->blocks.items[i]->latch)
            find_loop(module, module->blocks.items[i]);
    sort_by_nesting(module);
    return true;
}
