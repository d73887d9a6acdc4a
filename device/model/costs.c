/* Sorts ops into the classes of a core description. */
#include "device/model/costs.h"

#include "device/report/report.h"

static bool is_free(const struct ir_op *op)
{
    if (op->code == IR_JUMP)
        return op->block->successors[0]->id == op->block->id + 1;
    return ir_op_infos[op->code].cost == COST_FREE;
}

static enum latency class_of(const struct ir_op *op)
{
    switch (ir_op_infos[op->code].cost) {
    case COST_INTEGER:
        return LATENCY_INTEGER;
    case COST_DIVIDE:
        return LATENCY_DIVIDE;
    case COST_MATH:
        return LATENCY_MATH;
    case COST_LANES:
        return LATENCY_LANES;
    case COST_BRANCH:
        return LATENCY_BRANCH;
    case COST_FREE:
    case COST_PLAIN:
        break;
    }
    enum ir_type given = op->operand_count ? op->operands[0]->type : IR_VOID;
    if (op->type == IR_F64 || given == IR_F64)
        return LATENCY_DOUBLE;
    return op->type == IR_F32 || given == IR_F32 ? LATENCY_FLOAT : LATENCY_INTEGER;
}

static enum pipe pipe_of(const struct ir_op *op)
{
    static const enum pipe pipes[LATENCY_COUNT] = {[LATENCY_INTEGER] = PIPE_INTEGER,
                                                   [LATENCY_FLOAT] = PIPE_FLOAT,
                                                   [LATENCY_DOUBLE] = PIPE_DOUBLE,
                                                   [LATENCY_DIVIDE] = PIPE_MATH,
                                                   [LATENCY_MATH] = PIPE_MATH};
    return ir_effect_of(op) == EFFECT_NONE ? pipes[class_of(op)] : PIPE_NONE;
}

static unsigned flops_of(const struct ir_op *op)
{
    return op->code == IR_FMA || op->code == IR_MAD ? 2
                                                    : op->code >= IR_FADD && op->code <= IR_FDIV;
}

static uint32_t cell_of(const struct observed_launch *launch, const struct ir_op *op)
{
    if (op->type == IR_VOID)
        return CELL_NEVER_READ;
    struct home home = launch->slots->homes[op->id];
    if (home.area == AREA_CONSTANT)
        return CELL_ALWAYS_READY;
    uint64_t start = home.area == AREA_KEPT ? launch->slots->words[AREA_TEMPORARY] : 0;
    return (uint32_t)(FIRST_SLOT_CELL + (start + home.word) / launch->module->width);
}

static void list_reads(const struct observed_launch *launch, const struct ir_op *op,
                       struct cost *cost)
{
    uint32_t *reads = ARENA_NEW(launch->arena, uint32_t, op->operand_count);
    for (unsigned i = 0; i < op->operand_count; i++)
        if (op->operands[i]->code != IR_CONSTANT)
            reads[cost->read_count++] = cell_of(launch, op->operands[i]);
    cost->reads = reads;
}

struct costs find_costs(const struct observed_launch *launch)
{
    const struct ir_module *module = launch->module;
    struct costs costs = {ARENA_NEW(launch->arena, struct cost, module->op_count), FIRST_SLOT_CELL,
                          .forms = find_forms(launch->arena, module)};
    IR_EACH_BLOCK (block, module) {
        const struct ir_location *location = location_near(block->first);
        IR_EACH_OP (op, block) {
            location = op->location ? op->location : location;
            struct cost *cost = &costs.by_op[op->id];
            *cost = (struct cost){
                .cell = cell_of(launch, op),
                .line = location && location->line ? location->line->id : module->lines.count,
                .is_free = is_free(op),
                .class = class_of(op),
                .pipe = pipe_of(op),
                .instructions = 1,
                .flops = flops_of(op),
            };
            list_reads(launch, op, cost);
            if (cost->cell >= costs.cell_count)
                costs.cell_count = cost->cell + 1;
        }
    }
    if (launch->options->model.compiler_window)
        fold_instructions(launch->arena, module, &costs);
    if (launch->options->model.registers)
        count_registers(launch, &costs);
    return costs;
}
