/* Chooses the loops to unroll in full. Vector code gains little from losing a loop's overhead, and
 * each copy of a body costs time to compile, so a loop needs a reason: it is tiny, the user asks,
 * a private array can then live in registers, or a short tree of barriers or of exchanges between
 * lanes gets constant strides. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"
#include "compiler/front/optimize/trips.h"

#include <llvm-c/DebugInfo.h>

#define WANTED "heddle.unroll"
#define UNWANTED "llvm.loop.unroll.disable"
#define CHOSEN "llvm.loop.unroll.full"
#define CHOSEN_BY_BOUND "llvm.loop.unroll.enable" /* which takes a small upper bound too */

/* The largest size after unrolling, in instructions on components, for each reason. */
enum { TINY_LOOP = 160, BARRIER_LOOP = 3000, ARRAY_LOOP = 6000, WANTED_LOOP = 6000 };
enum { MOST_BARRIER_TRIPS = 12, LARGEST_ARRAY_IN_REGISTERS = 1024 };

struct unroller {
    struct front *front;
    struct call_graph *graph;
    struct flow *flow;
    struct map in_memory; /* private arrays that no unrolling can turn into registers */
    struct map growth;    /* of each loop, the cost that unrolling its inner loops adds */
};

struct cost {
    uint64_t instructions, barriers;
};

static LLVMValueRef loop_node(struct front *front, LLVMValueRef branch)
{
    return LLVMGetMetadata(branch, metadata_kind(front, "llvm.loop"));
}

static bool has_hint(struct front *front, LLVMValueRef branch, const char *prefix)
{
    LLVMValueRef node = loop_node(front, branch), hint;
    for (unsigned i = 1; (hint = node_operand(node, i)); i++) {
        LLVMValueRef name = node_operand(hint, 0);
        unsigned length;
        const char *text = name ? LLVMGetMDString(name, &length) : NULL;
        if (text && starts_with(text, prefix))
            return true;
    }
    return false;
}

static LLVMMetadataRef hint_node(LLVMContextRef context, const char *name)
{
    LLVMMetadataRef text = LLVMMDStringInContext2(context, name, strlen(name));
    return LLVMMDNodeInContext2(context, &text, 1);
}

/* A loop's node starts with a reference to itself. */
static void set_hint(struct front *front, LLVMValueRef branch, const char *name)
{
    LLVMContextRef context = front->context;
    LLVMMetadataRef operands[] = {LLVMTemporaryMDNode(context, NULL, 0), hint_node(context, name),
                                  hint_node(context, "llvm.loop.unroll.runtime.disable")};
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, operands, COUNT_OF(operands));
    LLVMMetadataReplaceAllUsesWith(operands[0], node);
    LLVMSetMetadata(branch, metadata_kind(front, "llvm.loop"), LLVMMetadataAsValue(context, node));
}

void restate_loop_hints(struct front *front, LLVMValueRef branch)
{
    if (has_hint(front, branch, UNWANTED))
        set_hint(front, branch, UNWANTED);
    else if (has_hint(front, branch, "llvm.loop.unroll."))
        set_hint(front, branch, WANTED);
    else
        LLVMSetMetadata(branch, metadata_kind(front, "llvm.loop"), NULL);
}

static bool is_table_entry(LLVMValueRef value)
{
    LLVMValueRef table =
        LLVMIsALoadInst(value) ? LLVMIsAGlobalVariable(base_of(address_of(value))) : NULL;
    return table && LLVMIsGlobalConstant(table);
}

/* Whether a value follows from loop counters, constants and constant tables alone. `own` is set if
 * one of the counters is that of `loop`. */
static bool follows_counters(const struct flow *flow, LLVMValueRef value,
                             const struct flow_loop *loop, bool *own, unsigned depth)
{
    if (LLVMIsAPHINode(value)) {
        const struct flow_block *block = map_get(&flow->by_value, LLVMGetInstructionParent(value));
        *own |= loop && is_phi_of(value, loop);
        return block && block->loop;
    }
    bool computed = is_arithmetic(value) || LLVMIsAGetElementPtrInst(value) ||
                    LLVMIsASelectInst(value) || is_table_entry(value);
    if (!computed || depth > DEEPEST_EXPRESSION)
        return LLVMIsConstant(value) || LLVMIsAAllocaInst(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!follows_counters(flow, LLVMGetOperand(value, i), loop, own, depth + 1))
            return false;
    return true;
}

/* The private array that an instruction takes an address in, or NULL. */
static LLVMValueRef indexed_array(LLVMValueRef instruction)
{
    return LLVMIsAGetElementPtrInst(instruction) ? LLVMIsAAllocaInst(base_of(instruction)) : NULL;
}

static void find_arrays_in_memory(struct unroller *unroller)
{
    struct front *front = unroller->front;
    LIST_EACH (block, unroller->flow->blocks)
        EACH_IN_BLOCK (instruction, (*block)->value) {
            LLVMValueRef array = indexed_array(instruction);
            if (array && (LLVMABISizeOfType(front->layout, LLVMGetAllocatedType(array)) >
                              LARGEST_ARRAY_IN_REGISTERS ||
                          !follows_counters(unroller->flow, instruction, NULL, &(bool){0}, 0)))
                map_set(front->scratch, &unroller->in_memory, array, array);
        }
}

static bool frees_array(const struct unroller *unroller, const struct flow_loop *loop,
                        LLVMValueRef instruction)
{
    LLVMValueRef array = indexed_array(instruction);
    bool own = false;
    return array && !map_get(&unroller->in_memory, array) &&
           follows_counters(unroller->flow, instruction, loop, &own, 0) && own;
}

/* As in `tile[me ^ i]`, which is a gather for any i, and a shuffle for a known one. */
static bool picks_partner(const struct unroller *unroller, const struct flow_loop *loop,
                          LLVMValueRef instruction)
{
    if (!LLVMIsAGetElementPtrInst(instruction) || space_of(base_of(instruction)) != IR_LOCAL)
        return false;
    LLVMValueRef index = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
    index = LLVMIsACastInst(index) ? LLVMGetOperand(index, 0) : index;
    bool own = false;
    for (unsigned i = 0; i < 2 && LLVMGetInstructionOpcode(index) == LLVMXor; i++)
        if (follows_counters(unroller->flow, LLVMGetOperand(index, i), loop, &own, 0) && own)
            return true;
    return false;
}

static void add_cost(const struct unroller *unroller, LLVMValueRef instruction, struct cost *cost)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAPHINode(instruction) || LLVMIsAExtractElementInst(instruction) ||
        LLVMIsAInsertElementInst(instruction) || LLVMIsAShuffleVectorInst(instruction))
        return;
    cost->instructions += is_kind(type, LLVMVectorTypeKind) ? LLVMGetVectorSize(type) : 1;
    const struct function *callee = map_get(&unroller->graph->functions, callee_of(instruction));
    cost->barriers += callee && callee->primitive.kind == PRIMITIVE_OP &&
                      ir_op_infos[callee->primitive.code].effect == EFFECT_GATEWAY;
}

static struct cost *growth_of(struct unroller *unroller, const struct flow_loop *loop)
{
    struct cost *growth = map_get(&unroller->growth, loop);
    if (!growth) {
        growth = ARENA_NEW(unroller->front->scratch, struct cost, 1);
        map_set(unroller->front->scratch, &unroller->growth, loop, growth);
    }
    return growth;
}

/* Finds the cost of one trip, and returns the most trips that the loop has reason to unroll. */
static uint64_t weigh_loop(struct unroller *unroller, const struct flow_loop *loop, bool wanted,
                           struct cost *cost)
{
    bool for_array = false, exchanges = false;
    *cost = *growth_of(unroller, loop);
    LIST_EACH (block, loop->blocks)
        EACH_IN_BLOCK (instruction, (*block)->value) {
            add_cost(unroller, instruction, cost);
            for_array = for_array || frees_array(unroller, loop, instruction);
            exchanges = exchanges || picks_partner(unroller, loop, instruction);
        }
    if (wanted || for_array)
        return (wanted ? WANTED_LOOP : ARRAY_LOOP) / cost->instructions;
    uint64_t trips = (cost->barriers || exchanges ? BARRIER_LOOP : TINY_LOOP) / cost->instructions;
    return cost->barriers && trips > MOST_BARRIER_TRIPS ? MOST_BARRIER_TRIPS : trips;
}

static bool consider_loop(struct unroller *unroller, const struct flow_loop *loop,
                          struct unroll_budget *budget)
{
    struct front *front = unroller->front;
    const struct flow_block *latch = loop->latches.items[0];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch->value);
    if (has_hint(front, branch, UNWANTED) || has_hint(front, branch, CHOSEN))
        return false;

    struct cost trip;
    uint64_t most = weigh_loop(unroller, loop, has_hint(front, branch, WANTED), &trip) ?: 1;
    struct trips counted = count_trips(front->builder, unroller->flow, loop, most);
    /* A loop that was chosen and is still there is one that LLVM could not count. */
    if (!counted.exact && has_hint(front, branch, CHOSEN_BY_BOUND))
        return false;
    uint64_t trips = counted.count;
    struct cost added = {(trips - 1) * trip.instructions, (trips - 1) * trip.barriers};
    if (!trips || added.instructions > budget->instructions || added.barriers > budget->barriers)
        return false;

    budget->instructions -= added.instructions;
    budget->barriers -= added.barriers;
    for (const struct flow_loop *outer = loop->outer; outer; outer = outer->outer) {
        growth_of(unroller, outer)->instructions += added.instructions;
        growth_of(unroller, outer)->barriers += added.barriers;
    }
    set_hint(front, branch, counted.exact ? CHOSEN : CHOSEN_BY_BOUND);
    return true;
}

bool mark_loops_to_unroll(struct call_graph *graph, LLVMValueRef kernel,
                          struct unroll_budget *budget)
{
    struct front *front = graph->library.front;
    struct unroller unroller = {front, graph, .flow = find_blocks(front->scratch, kernel)};
    find_loops(front->scratch, unroller.flow);
    find_arrays_in_memory(&unroller);
    bool marked = false;
    LIST_EACH (loop, unroller.flow->loops)
        marked |= consider_loop(&unroller, *loop, budget);
    return marked;
}
