/* The passes, in order. */
#include "compiler/passes/pass.h"

#include "compiler/ir/text.h"

static void cut_and_analyse(struct vector_plan *plan)
{
    cut_at_stall_points(plan->module);
    order_blocks(plan->module);
    analyse(plan);
}

static void reorder_and_analyse(struct vector_plan *plan)
{
    order_blocks(plan->module);
    close_loops(plan->module);
    analyse(plan);
}

static struct vector_plan *plan_vector_code(struct ir_module *module, const struct variant *variant)
{
    struct vector_plan *plan = ARENA_NEW(module->arena, struct vector_plan, 1);
    *plan = (struct vector_plan){.module = module, .variant = *variant, .width = module->width};
    choose_plain_grid(plan);
    sink_stores(module);
    prepare_accesses(plan);
    interleave_private(plan);
    remove_dead_ops(module);
    close_loops(module);
    cut_and_analyse(plan);
    improve_grid(plan);
    if (unroll_walks(plan))
        reorder_and_analyse(plan);
    if (merge_accesses(plan))
        analyse(plan);
    if (serialize_loops(plan))
        reorder_and_analyse(plan);
    if (revise_stall_points(plan))
        cut_and_analyse(plan);
    plan_segments(plan);
    lay_out_registers(plan);
    return plan;
}

const char *run_passes(struct ir_module *module, const struct variant *variant,
                       struct vector_plan **plan)
{
    prune_blocks(module);
    if (!variant->faithful)
        remove_dead_ops(module);
    make_reducible(module);
    order_blocks(module);
    insert_turns(module);
    insert_gathers(module);
    lay_out_variables(module);
    module->width = choose_width(module, variant);
    *plan = variant->vector ? plan_vector_code(module, variant) : NULL;
    ir_number(module);
    return ir_validate(module);
}
