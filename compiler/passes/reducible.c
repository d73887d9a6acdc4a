/* Gives every cycle the form of a plain loop. Needs prune_blocks.
 *
 * Afterwards each loop has one header with two predecessors, a preheader and a latch, which both
 * end in a jump; and each loop has an exit. A cycle with several ways in gets a new header, which
 * passes each lane on to the block that it was bound for. */
#include "compiler/passes/pass.h"

struct node {
    uint32_t region; /* the set of blocks that it is being searched in */
    uint32_t index, lowest;
    unsigned next_successor;
    bool on_stack;
};

struct search {
    struct ir_module *module;
    struct ir_block *exit;
    LIST(struct node) nodes; /* by block */
    LIST(block_list) cycles; /* found, and yet to be put in form */
    uint32_t regions;
};

static struct node *node_of(struct search *search, const struct ir_block *block)
{
    while (search->nodes.count <= block->id)
        LIST_PUSH(search->module->arena, search->nodes, {0});
    return &search->nodes.items[block->id];
}

static uint32_t mark_region(struct search *search, block_list blocks)
{
    search->regions++;
    LIST_EACH (block, blocks)
        *node_of(search, *block) = (struct node){.region = search->regions};
    return search->regions;
}

static void take_component(struct search *search, block_list *stack, struct ir_block *root)
{
    block_list component = {0};
    struct ir_block *block = NULL;
    while (block != root) {
        INVARIANT(stack->count); /* the root is on it */
        block = stack->items[--stack->count];
        node_of(search, block)->on_stack = false;
        LIST_PUSH(search->module->arena, component, block);
    }
    if (component.count > 1 || root->successors[0] == root || root->successors[1] == root)
        LIST_PUSH(search->module->arena, search->cycles, component);
}

/* Tarjan's strongly connected components, with the recursion kept in `path`. */
static void find_cycles(struct search *search, block_list blocks)
{
    struct arena *arena = search->module->arena;
    node_of(search, search->module->blocks.items[search->module->blocks.count - 1]);
    uint32_t region = mark_region(search, blocks), count = 0;
    struct node *nodes = search->nodes.items;
    block_list path = {0}, stack = {0};
    LIST_EACH (root, blocks) {
        if (!nodes[(*root)->id].index)
            LIST_PUSH(arena, path, *root);
        while (path.count) {
            struct ir_block *block = path.items[path.count - 1];
            struct node *node = &nodes[block->id];
            if (!node->index) {
                node->index = node->lowest = ++count;
                node->on_stack = true;
                LIST_PUSH(arena, stack, block);
            }
            if (node->next_successor == ir_successor_count(block)) {
                path.count--;
                if (node->lowest == node->index)
                    take_component(search, &stack, block);
                continue;
            }
            struct ir_block *successor = block->successors[node->next_successor];
            const struct node *next = &nodes[successor->id];
            if (next->region == region && !next->index) {
                LIST_PUSH(arena, path, successor);
                continue;
            }
            if (next->region == region && next->on_stack && next->lowest < node->lowest)
                node->lowest = next->lowest;
            node->next_successor++;
        }
    }
}

static void redirect(struct ir_module *module, struct ir_block *from, const struct ir_block *old,
                     struct ir_block *new)
{
    from->successors[from->successors[0] != old] = new;
    LIST_PUSH(module->arena, new->predecessors, from);
}

/* Leads every edge into `entries` to one new header instead, and moves their phis there. */
static struct ir_block *add_dispatch(struct search *search, block_list *cycle, uint32_t region,
                                     block_list entries)
{
    struct ir_module *module = search->module;
    struct ir_block *header = ir_new_block(module);
    struct ir_builder builder = ir_at_end(module, header);
    unsigned edges = 0;
    LIST_EACH (entry, entries)
        edges += (*entry)->predecessors.count;
    struct ir_op *choice = ir_emit(&builder, IR_PHI, IR_I32, 0, edges, NULL);

    for (unsigned i = 0; i < entries.count; i++) {
        struct ir_block *entry = entries.items[i];
        unsigned first = header->predecessors.count, count = entry->predecessors.count;
        for (unsigned edge = 0; edge < count; edge++) {
            struct ir_block *from = entry->predecessors.items[edge];
            struct ir_block *middle = ir_split_edge(module, from, entry);
            if (node_of(search, from)->region == region)
                LIST_PUSH(module->arena, *cycle, middle);
            redirect(module, middle, entry, header);
            choice->operands[first + edge] = ir_constant(module, IR_I32, i);
        }
        entry->predecessors.count = 0;
        IR_EACH_PHI (phi, entry) {
            struct ir_op **operands = ARENA_NEW(module->arena, struct ir_op *, edges);
            struct ir_op *unused = ir_constant(module, phi->type, 0);
            for (unsigned edge = 0; edge < edges; edge++)
                operands[edge] = edge - first < count ? phi->operands[edge - first] : unused;
            phi->operands = operands;
            phi->operand_count = edges;
            ir_move(&builder, phi);
        }
    }

    for (unsigned i = 0; i + 1 < entries.count; i++) {
        LIST_PUSH(module->arena, *cycle, builder.block);
        struct ir_block *rest = i + 2 < entries.count ? ir_new_block(module) : entries.items[i + 1];
        struct ir_op *chosen =
            IR_EMIT(&builder, IR_COMPARE, IR_I1, IR_EQUAL, choice, ir_constant(module, IR_I32, i));
        ir_branch(&builder, chosen, entries.items[i], rest);
        builder.block = rest;
    }
    return header;
}

/* Gathers the header's edges from inside the region, or from outside, in a block that jumps. */
static struct ir_block *funnel(struct search *search, struct ir_block *header, uint32_t region,
                               bool inside)
{
    struct ir_module *module = search->module;
    LIST(unsigned) edges = {0};
    for (unsigned edge = 0; edge < header->predecessors.count; edge++)
        if ((node_of(search, header->predecessors.items[edge])->region == region) == inside)
            LIST_PUSH(module->arena, edges, edge);
    INVARIANT(edges.count); /* a header has edges of both kinds */
    struct ir_block *first = header->predecessors.items[edges.items[0]];
    if (edges.count == 1)
        return ir_split_edge(module, first, header);

    struct ir_block *block = ir_new_block(module);
    struct ir_builder builder = {module, block, NULL, first->last->location};
    LIST_EACH (edge, edges)
        redirect(module, header->predecessors.items[*edge], header, block);
    IR_EACH_PHI (phi, header) {
        struct ir_op *gathered = ir_emit(&builder, IR_PHI, phi->type, 0, edges.count, NULL);
        for (unsigned i = 0; i < edges.count; i++)
            gathered->operands[i] = phi->operands[edges.items[i]];
        ir_add_operand(module, phi, gathered);
    }
    ir_jump(&builder, header);
    while (edges.count)
        ir_remove_edge(header, edges.items[--edges.count]);
    return block;
}

static bool has_edge_out(struct search *search, const struct ir_block *block, uint32_t region)
{
    for (unsigned i = 0; i < ir_successor_count(block); i++)
        if (node_of(search, block->successors[i])->region != region)
            return true;
    return false;
}

static bool has_edge_in(struct search *search, const struct ir_block *block, uint32_t region)
{
    LIST_EACH (predecessor, block->predecessors)
        if (node_of(search, *predecessor)->region != region)
            return true;
    return false;
}

static void add_unused_exit(struct search *search, struct ir_block *latch)
{
    struct ir_module *module = search->module;
    struct ir_block *last = ir_split_block(module, latch->last);
    struct ir_builder builder = {module, latch, NULL, latch->last->location};
    ir_remove(latch->last);
    last->predecessors.count = 0;
    ir_branch(&builder, ir_emit(&builder, IR_NEVER, IR_I1, 0, 0, NULL), search->exit, last);
}

static void form_loop(struct search *search, block_list cycle)
{
    struct arena *arena = search->module->arena;
    uint32_t region = mark_region(search, cycle);
    block_list entries = {0}, body = {0};
    bool ends = false;
    LIST_EACH (block, cycle) {
        if (has_edge_in(search, *block, region))
            LIST_PUSH(arena, entries, *block);
        ends |= has_edge_out(search, *block, region);
    }
    INVARIANT(entries.count); /* every block can be reached */
    struct ir_block *header = entries.items[0];
    if (entries.count > 1) {
        header = add_dispatch(search, &cycle, region, entries);
        region = mark_region(search, cycle);
    }
    funnel(search, header, region, false);
    struct ir_block *latch = funnel(search, header, region, true);
    if (!ends)
        add_unused_exit(search, latch);

    LIST_EACH (block, cycle)
        if (*block != header)
            LIST_PUSH(arena, body, *block);
    find_cycles(search, body);
}

bool make_reducible(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    struct search search = {module, .exit = module->blocks.items[module->blocks.count - 1]};
    find_cycles(&search, (block_list){module->blocks.items, module->blocks.count, 0});
    while (search.cycles.count)
        form_loop(&search, search.cycles.items[--search.cycles.count]);
    return true;
}
