/* Gives each local and private variable its offset. */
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

void lay_out_variables(struct ir_module *module)
{
    module->local_bytes = lay_out(module, IR_LOCAL);
    module->private_bytes = lay_out(module, IR_PRIVATE);
}
