/* Imports a kernel: its parameters, blocks, branches and phis. */
#include "compiler/front/import/import.h"

#include "compiler/front/import/importer.h"

#include "compiler/front/optimize/flow.h"
#include "compiler/front/optimize/optimize.h"

#include <stdlib.h>

enum { LONGEST_CHAIN_OF_CASES = 3 };

/* One of LLVM's blocks may become several, for a switch or a long copy. */
struct blocks {
    struct importer *importer;
    const struct flow *flow;
    struct ir_block **starts; /* by the order of LLVM's block */
    LIST(uint32_t) origins;   /* by the id of ours: the order of LLVM's */
    bool has_passed_trial;
    struct ir_block *exit; /* where it returns to; NULL in a kernel that keeps no call */
    struct value result;   /* of a function: phis at its exit */
};

struct switch_case {
    uint64_t number;
    struct ir_block *target;
};

static struct ir_block *target_of(const struct blocks *blocks, LLVMValueRef terminator,
                                  unsigned index)
{
    const struct flow_block *block =
        map_get(&blocks->flow->by_value, LLVMGetSuccessor(terminator, index));
    return blocks->starts[block->order];
}

static void branch(struct importer *importer, struct ir_op *condition, struct ir_block *if_true,
                   struct ir_block *if_false)
{
    if (if_true == if_false) {
        ir_jump(&importer->builder, if_true);
        return;
    }
    ir_branch(&importer->builder, condition, if_true, if_false);
    importer->builder.block->last->flags = importer->origin;
}

static int by_number(const void *left, const void *right)
{
    uint64_t first = ((const struct switch_case *)left)->number;
    uint64_t second = ((const struct switch_case *)right)->number;
    return (first > second) - (first < second);
}

/* A binary search, and a chain of tests at its leaves. */
static void search_cases(struct importer *importer, struct ir_op *selector,
                         const struct switch_case *cases, unsigned count,
                         struct ir_block *otherwise)
{
    if (count > LONGEST_CHAIN_OF_CASES) {
        unsigned half = count / 2;
        struct ir_block *low = ir_new_block(importer->module),
                        *high = ir_new_block(importer->module);
        branch(importer, compare_to(importer, IR_LESS, selector, cases[half].number), low, high);
        importer->builder.block = low;
        search_cases(importer, selector, cases, half, otherwise);
        importer->builder.block = high;
        search_cases(importer, selector, cases + half, count - half, otherwise);
        return;
    }
    if (count == 0)
        ir_jump(&importer->builder, otherwise);
    for (unsigned i = 0; i < count; i++) {
        struct ir_op *matches = compare_to(importer, IR_EQUAL, selector, cases[i].number);
        while (i + 1 < count && cases[i + 1].target == cases[i].target)
            matches = binary(importer, IR_OR, matches,
                             compare_to(importer, IR_EQUAL, selector, cases[++i].number));
        struct ir_block *next = i + 1 < count ? ir_new_block(importer->module) : otherwise;
        branch(importer, matches, cases[i].target, next);
        importer->builder.block = next;
    }
}

static void import_switch(const struct blocks *blocks, LLVMValueRef instruction)
{
    struct importer *importer = blocks->importer;
    unsigned count = LLVMGetNumSuccessors(instruction) - 1;
    struct switch_case *cases = ARENA_NEW(importer->front->scratch, struct switch_case, count);
    struct value given = operand_of(importer, instruction, 0);
    /* A wide selector is turned into the place of its case. */
    struct ir_op *selector = given.count > 1 ? constant(importer, IR_I32, count) : given.parts[0];
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef number = LLVMGetSwitchCaseValue(instruction, i + 1);
        if (given.count > 1)
            selector = choose(importer,
                              compare_wide(importer, IR_EQUAL, given, value_of(importer, number)),
                              constant(importer, IR_I32, i), selector);
        cases[i] = (struct switch_case){given.count > 1 ? i : LLVMConstIntGetZExtValue(number),
                                        target_of(blocks, instruction, i + 1)};
    }
    qsort(cases, count, sizeof(*cases), by_number);
    search_cases(importer, selector, cases, count, target_of(blocks, instruction, 0));
}

static void import_branch(const struct blocks *blocks, LLVMValueRef instruction)
{
    struct importer *importer = blocks->importer;
    if (LLVMIsConditional(instruction))
        branch(importer, value_of(importer, LLVMGetCondition(instruction)).parts[0],
               target_of(blocks, instruction, 0), target_of(blocks, instruction, 1));
    else
        ir_jump(&importer->builder, target_of(blocks, instruction, 0));
}

/* Its operands follow once every block has all its predecessors. */
static struct value start_phi(struct importer *importer, LLVMTypeRef type)
{
    struct value value = new_value(importer, type);
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] = ir_emit(&importer->builder, IR_PHI, value.types[i].type, 0, 0, NULL);
    return value;
}

/* `incoming` has room for a value from each of LLVM's blocks. */
static void finish_phi(const struct blocks *blocks, LLVMValueRef instruction,
                       LLVMValueRef *incoming)
{
    struct importer *importer = blocks->importer;
    for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
        const struct flow_block *from =
            map_get(&blocks->flow->by_value, LLVMGetIncomingBlock(instruction, i));
        if (from)
            incoming[from->order] = LLVMGetIncomingValue(instruction, i);
    }
    struct value value = value_of(importer, instruction);
    for (unsigned part = 0; part < value.count; part++) {
        struct ir_op *phi = value.parts[part];
        phi->operand_count = phi->block->predecessors.count;
        phi->operands = ARENA_NEW(importer->module->arena, struct ir_op *, phi->operand_count);
        for (unsigned i = 0; i < phi->operand_count; i++) {
            uint32_t id = phi->block->predecessors.items[i]->id;
            INVARIANT(id < blocks->origins.count);
            uint32_t origin = blocks->origins.items[id];
            phi->operands[i] = value_of(importer, incoming[origin]).parts[part];
        }
    }
}

/* `instruction` is a ret, or else gives no value. */
static void import_return(const struct blocks *blocks, LLVMValueRef instruction)
{
    struct importer *importer = blocks->importer;
    for (unsigned i = 0; i < blocks->result.count; i++)
        ir_add_operand(importer->module, blocks->result.parts[i],
                       LLVMIsAReturnInst(instruction)
                           ? operand_of(importer, instruction, 0).parts[i]
                           : unused_part(importer, blocks->result.types[i].type));
    if (blocks->exit)
        ir_jump(&importer->builder, blocks->exit);
    else
        ir_emit(&importer->builder, IR_RETURN, IR_VOID, 0, 0, NULL);
}

static void import_instruction(const struct blocks *blocks, LLVMValueRef instruction)
{
    struct importer *importer = blocks->importer;
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    switch (code) {
    case LLVMRet:
    case LLVMUnreachable:
        import_return(blocks, instruction);
        break;
    case LLVMBr:
        import_branch(blocks, instruction);
        break;
    case LLVMSwitch:
        import_switch(blocks, instruction);
        break;
    case LLVMAlloca: /* becomes a variable when it is first used */
        break;
    case LLVMPHI:
        define(importer, instruction, start_phi(importer, LLVMTypeOf(instruction)));
        break;
    case LLVMCall:
        define(importer, instruction, import_call(importer, instruction));
        break;
    case LLVMLoad:
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
        define(importer, instruction, import_access(importer, instruction));
        break;
    default:
        define(importer, instruction, import_operation(importer, instruction, code));
    }
}

/* What cannot be imported becomes a trap, and its value undefined. */
static void import_or_trap(const struct blocks *blocks, LLVMValueRef instruction)
{
    struct importer *importer = blocks->importer;
    struct ir_builder builder = importer->builder;
    jmp_buf escape;
    importer->dead_code = &escape;
    if (!setjmp(escape)) {
        import_instruction(blocks, instruction);
        importer->dead_code = NULL;
        return;
    }
    importer->dead_code = NULL;
    importer->builder = builder;
    ir_emit(&importer->builder, IR_TRAP, IR_VOID, 0, 0, NULL);
    if (LLVMIsATerminatorInst(instruction))
        import_return(blocks, instruction);
    else if (!is_kind(LLVMTypeOf(instruction), LLVMVoidTypeKind))
        define(importer, instruction, value_of(importer, LLVMGetUndef(LLVMTypeOf(instruction))));
}

static void note_origins(struct blocks *blocks, uint32_t order)
{
    while (blocks->origins.count < blocks->importer->module->blocks.count)
        LIST_PUSH(blocks->importer->front->scratch, blocks->origins, order);
}

/* An instruction that LLVM made up or merged has no line, and takes that of the one before. */
static void import_block(struct blocks *blocks, const struct flow_block *block)
{
    struct importer *importer = blocks->importer;
    importer->builder.block = blocks->starts[block->order];
    EACH_IN_BLOCK (instruction, block->value) {
        importer->builder.location =
            location_of(importer, instruction) ?: importer->builder.location;
        bool of_built_in =
            importer->variant->faithful &&
            LLVMGetMetadata(instruction, metadata_kind(importer->front, OF_BUILT_IN));
        importer->origin = of_built_in ? IR_BUILT_IN : 0;
        importer->first_new_op = importer->module->op_count;
        (blocks->has_passed_trial ? import_or_trap : import_instruction)(blocks, instruction);
    }
    note_origins(blocks, block->order);
}

/* Returns its first block. */
static struct ir_block *import_body(struct blocks blocks, LLVMValueRef function)
{
    struct importer *importer = blocks.importer;
    struct arena *arena = importer->front->scratch;
    blocks.flow = find_blocks(arena, function);
    uint32_t count = blocks.flow->blocks.count;
    blocks.starts = ARENA_NEW(arena, struct ir_block *, count);
    for (uint32_t order = 0; order < count; order++) {
        blocks.starts[order] = ir_new_block(importer->module);
        note_origins(&blocks, order);
    }
    LIST_EACH (block, blocks.flow->blocks)
        import_block(&blocks, *block);

    LLVMValueRef *incoming = ARENA_NEW(arena, LLVMValueRef, count);
    LIST_EACH (block, blocks.flow->blocks)
        for (LLVMValueRef phi = LLVMGetFirstInstruction((*block)->value); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi))
            finish_phi(&blocks, phi, incoming);
    return blocks.starts[0];
}

/* Hangs the function on the block `before`, and returns the block that follows both. */
static struct ir_block *import_function(struct importer *importer, LLVMValueRef function,
                                        uint64_t number, struct ir_block *before)
{
    struct ir_module *module = importer->module;
    struct ir_block *entry = ir_new_block(module), *after = ir_new_block(module);
    struct ir_builder *builder = &importer->builder;
    *builder = ir_at_end(module, before);
    ir_branch(builder, ir_emit(builder, IR_FUNCTION, IR_I1, number, 0, NULL), entry, after);

    struct blocks blocks = {importer, .exit = ir_new_block(module)};
    *builder = ir_at_end(module, blocks.exit);
    blocks.result = start_phi(importer, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    ir_emit(builder, IR_RESULT, IR_VOID, 0, blocks.result.count, blocks.result.parts);
    ir_jump(builder, after);

    *builder = ir_at_end(module, entry);
    for (unsigned i = 0, index = 0; i < LLVMCountParams(function); i++) {
        struct value value = new_value(importer, LLVMTypeOf(LLVMGetParam(function, i)));
        for (unsigned part = 0; part < value.count; part++)
            value.parts[part] =
                ir_emit(builder, IR_ARGUMENT, value.types[part].type, index++, 0, NULL);
        define(importer, LLVMGetParam(function, i), value);
    }
    struct ir_block *first = import_body(blocks, function);
    *builder = ir_at_end(module, entry);
    ir_jump(builder, first);
    return after;
}

static void import_code(struct importer *importer, const struct call_graph *graph,
                        const struct function *kernel, bool has_passed_trial)
{
    struct ir_module *module = importer->module;
    LIST(LLVMValueRef) kept = {0};
    for (uint32_t i = graph->reached.count; i-- > 0;)
        if (graph->reached.items[i]->is_kept) {
            LIST_PUSH(importer->front->scratch, kept, graph->reached.items[i]->value);
            map_set(importer->front->scratch, &importer->function_numbers,
                    graph->reached.items[i]->value, (void *)(uintptr_t)kept.count);
        }
    struct blocks blocks = {importer, .has_passed_trial = has_passed_trial,
                            .exit = kept.count ? ir_new_block(module) : NULL};
    struct ir_block *first = import_body(blocks, kernel->value), *last = blocks.exit;
    for (uint32_t i = 0; i < kept.count; i++)
        last = import_function(importer, kept.items[i], i, last);

    struct ir_builder builder = ir_at_end(module, module->blocks.items[0]);
    if (!last) {
        ir_jump(&builder, first);
        return;
    }
    /* The functions must seem reachable even if the kernel never returns. */
    ir_branch(&builder, ir_emit(&builder, IR_NEVER, IR_I1, 0, 0, NULL), blocks.exit, first);
    builder = ir_at_end(module, last);
    ir_emit(&builder, IR_RETURN, IR_VOID, 0, 0, NULL);
}

static void import_parameter(struct importer *importer, LLVMValueRef kernel, unsigned index)
{
    LLVMValueRef source = LLVMGetParam(kernel, index);
    LLVMTypeRef type = LLVMTypeOf(source);
    struct value value = new_value(importer, type);
    bool in_memory =
        importer->module->signature.parameters.items[index].kind == IR_PARAMETER_BYTES &&
        !is_kind(type, LLVMPointerTypeKind);
    struct ir_op *op = ir_emit(&importer->builder, IR_PARAMETER,
                               in_memory ? IR_PTR : value.types[0].type, index, 0, NULL);
    if (in_memory)
        value = load_value(importer, (struct access){op, BYTES_ALIGNMENT, 0}, type);
    else
        value.parts[0] = op;
    define(importer, source, value);
}

struct ir_module *import_kernel(struct front *front, struct bytes unit, const char *name,
                                const struct variant *variant)
{
    static const struct variant any_launch = {.has_offset = true, .large = true};
    variant = variant ? variant : &any_launch;
    struct call_graph *graph = load_kernels(front, unit, name);
    if (graph->kernels.count != 1)
        fail(front, BUILD_FAILED, "the program has no kernel '%s'", name);
    struct function *kernel = graph->kernels.items[0];
    struct ir_module *module = ir_new_module(front->job->arena);
    describe_kernel(graph, kernel, &module->signature);
    optimize_kernel(graph, kernel, variant);

    struct importer importer = {
        .front = front,
        .variant = variant,
        .module = module,
        .builder = ir_at_end(module, module->blocks.items[0]),
        .variables = {.front = front, .variables = &module->variables},
    };
    for (unsigned i = 0; i < LLVMCountParams(kernel->value); i++)
        import_parameter(&importer, kernel->value, i);
    import_code(&importer, graph, kernel, kernel->traits & UNUSUAL && variant != &any_launch);
    read_initial_values(&importer.variables);
    module->declarations = front->declarations;
    tidy_module(&importer);
    return module;
}
