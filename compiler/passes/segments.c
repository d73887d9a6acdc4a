/* Plans each segment: which blocks it holds, which are pending when each one starts, and which must
 * be skipped when no lane waits at them.
 *
 * This is the divergence scheduler's rule, lowest instruction pointer first, worked out ahead of
 * time: after a block, control goes to the first block at which lanes may wait. */
#include "compiler/passes/pass.h"

enum { MAX_UNGUARDED_OPS = 12 };

/* Every lane of `first` gets to `block`, once, if no edge jumps over it and nothing stalls. */
static struct ir_block *find_same_lanes(const struct vector_plan *plan, struct ir_block *block)
{
    struct ir_block *first = block->dominator;
    while (first && first->loop && !ir_loop_holds(first->loop, block))
        first = first->loop->dominator;
    if (!first || first->loop != block->loop)
        return NULL;
    for (uint32_t id = first->id; id < block->id; id++) {
        const struct ir_block *between = plan->module->blocks.items[id];
        if (stall_of(plan, between) || function_after(between))
            return NULL;
        for (unsigned i = 0; i < ir_successor_count(between); i++)
            if (between->successors[i]->id > block->id)
                return NULL;
    }
    struct ir_block *earlier = plan->blocks[first->id].same_lanes;
    return earlier ? earlier : first;
}

/* Whether running the block with no lane is harmless, and cheaper than testing for that. */
static bool may_run_empty(const struct vector_plan *plan, const struct ir_block *block)
{
    if ((block->loop && block->loop->latch == block) ||
        (block->last->code == IR_BRANCH && !diverges(plan, block)))
        return false;
    unsigned cost = 0;
    for (const struct ir_op *op = block->first; op != block->last; op = op->next) {
        if (ir_effect_of(op) != EFFECT_NONE || is_slow(op))
            return false;
        cost += op->code != IR_PHI && op->code != IR_CONSTANT;
    }
    return cost <= MAX_UNGUARDED_OPS;
}

struct planner {
    struct vector_plan *plan;
    struct visit *visits; /* by block; unused where `block` is NULL */
    bool *harmless;       /* by block: may_run_empty */
    uint32_t first, current, last;
    bool again;
};

static bool runs_empty(const struct visit *visit)
{
    return visit->may_be_empty && !visit->guarded;
}

/* Control passes to the first of `next`, which surely has lanes if `filled`. */
static void pass_on(struct planner *planner, const struct pending *next, bool leaks, bool filled)
{
    if (!next)
        return;
    INVARIANT(next->block);
    struct ir_block *block = next->block, *same = planner->plan->blocks[block->id].same_lanes;
    struct visit *visit = &planner->visits[block->id], old = *visit;
    visit->block = block;
    visit->pending = pending_union(planner->plan->module->arena, visit->pending, next->next);
    visit->leaks |= leaks;
    if (same)
        visit->may_be_empty |= runs_empty(&planner->visits[same->id]);
    else
        visit->may_be_empty |= !filled && (leaks || next->next);
    visit->guarded = visit->may_be_empty && !planner->harmless[block->id];

    bool changed = !old.block || old.pending != visit->pending || old.leaks != visit->leaks ||
                   old.may_be_empty != visit->may_be_empty;
    planner->again |= changed && block->id <= planner->current;
    planner->first = block->id < planner->first ? block->id : planner->first;
    planner->last = block->id > planner->last ? block->id : planner->last;
}

static void follow(struct planner *planner, const struct visit *visit)
{
    const struct vector_plan *plan = planner->plan;
    struct arena *arena = plan->module->arena;
    const struct ir_block *block = visit->block;
    const struct ir_op *stall = stall_of(plan, block);
    bool leaves = stall || function_after(block);
    if (visit->guarded || leaves)
        pass_on(planner, visit->pending, visit->leaks || leaves, false);
    if (leaves && !(stall && may_fall_through(stall)))
        return;

    if (diverges(plan, block)) {
        const struct pending *next = pending_with(arena, visit->pending, block->successors[0]);
        pass_on(planner, pending_with(arena, next, block->successors[1]), visit->leaks, false);
        return;
    }
    for (unsigned i = 0; i < ir_successor_count(block); i++) {
        const struct pending *next = pending_with(arena, visit->pending, block->successors[i]);
        pass_on(planner, next, visit->leaks,
                next->block == block->successors[i] && !runs_empty(visit));
    }
}

/* It begins at `first` if there are no starts. */
static struct segment plan_segment(struct planner *planner, op_list starts, struct ir_block *first)
{
    struct vector_plan *plan = planner->plan;
    struct segment segment = {.starts = starts};
    planner->first = UINT32_MAX;
    planner->last = 0;
    if (!starts.count)
        pass_on(planner, &(struct pending){first, NULL}, false, true);
    LIST_EACH (start, starts)
        pass_on(planner, &(struct pending){(*start)->block->successors[0], NULL}, false, true);

    do {
        planner->again = false;
        for (planner->current = planner->first; planner->current <= planner->last;
             planner->current++)
            if (planner->visits[planner->current].block)
                follow(planner, &planner->visits[planner->current]);
    } while (planner->again);

    for (uint32_t id = planner->first; id <= planner->last; id++) {
        if (!planner->visits[id].block)
            continue;
        LIST_PUSH(plan->module->arena, segment.visits, planner->visits[id]);
        segment.has_stops |= plan->blocks[id].stall && !plan->blocks[id].convergent;
        planner->visits[id] = (struct visit){0};
    }
    return segment;
}

bool plan_segments(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    struct planner planner = {plan, ARENA_NEW(module->arena, struct visit, module->blocks.count),
                              ARENA_NEW(module->arena, bool, module->blocks.count), .again = false};
    IR_EACH_BLOCK (block, module) {
        plan->blocks[block->id].same_lanes = find_same_lanes(plan, block);
        planner.harmless[block->id] = may_run_empty(plan, block);
    }

    op_list others = {0};
    LIST_PUSH(module->arena, plan->group_segments,
              plan_segment(&planner, others, module->blocks.items[0]));
    LIST_EACH (function, plan->functions)
        if (function->entry)
            function->segment = plan_segment(&planner, others, function->entry);
    IR_EACH_BLOCK (block, module) {
        struct block_plan *facts = &plan->blocks[block->id];
        if (facts->convergent) {
            facts->segment = plan->group_segments.count;
            LIST_PUSH(module->arena, plan->group_segments,
                      plan_segment(&planner, (op_list){&facts->stall, 1, 1}, NULL));
        } else if (facts->stall) {
            if (facts->stall->code == IR_PAUSE && others.count) {
                LIST_PUSH(module->arena, plan->entry_segments,
                          plan_segment(&planner, others, NULL));
                others = (op_list){0};
            }
            LIST_PUSH(module->arena, others, facts->stall);
            plan->calls_gateway |= ir_effect_of(facts->stall) == EFFECT_GATEWAY;
        }
    }
    if (others.count)
        LIST_PUSH(module->arena, plan->entry_segments, plan_segment(&planner, others, NULL));
    return true;
}
