/* Gives each local and private variable its place. */
#include "compiler/passes/pass.h"

static uint64_t lay_out(struct ir_module *module, enum ir_space space)
{
    uint64_t size = 0, alignment = 1;
    LIST_EACH (variable, module->variables) {
        if (variable->space != space)
            continue;
        uint64_t wanted = variable->alignment ? variable->alignment : 1;
        /* Vector code reads local arrays a cache line at a time. */
        if (space == IR_LOCAL && variable->size >= 64 && wanted < 64)
            wanted = 64;
        variable->offset = round_up(size, wanted);
        size = variable->offset + variable->size;
        alignment = wanted > alignment ? wanted : alignment;
    }
    module->alignment = alignment > module->alignment ? alignment : module->alignment;
    return space == IR_PRIVATE ? round_up(size, alignment) : size;
}

bool lay_out_variables(struct vector_plan *plan)
{
    plan->module->local_bytes = lay_out(plan->module, IR_LOCAL);
    plan->module->private_bytes = lay_out(plan->module, IR_PRIVATE);
    return true;
}

/* In vector code, the lanes' copies of a private variable lie one after another. */
bool size_private_variables(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    plan->privates = ARENA_NEW(module->arena, struct private_plan, module->variables.count);
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const struct ir_variable *variable = &module->variables.items[i];
        uint64_t size = round_up(variable->size, variable->alignment > 8 ? variable->alignment : 8);
        if (variable->space == IR_PRIVATE)
            plan->privates[i] = (struct private_plan){.stride = size, .bytes = size * plan->width};
    }
    return true;
}
