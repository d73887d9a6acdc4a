/* The short pipeline of LLVM's passes that a kernel goes through as scalar code. None of them
 * threads jumps past a cross-lane op, vectorises, or deletes a loop that may not end. */
#include "compiler/front/optimize/optimize.h"

#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/flow.h"

#define SROA "sroa<modify-cfg>"
#define COMBINE "instcombine<no-verify-fixpoint>"
#define UNROLL_MARKED \
    "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=0>"

static const char inline_all[] = "function(" SROA "),always-inline,function(" SROA ",early-cse)";
static const char faithful_passes[] =
    "sccp,early-cse,simplifycfg<no-speculate-blocks;no-simplify-cond-branch>";
static const char simplify[] = "simplifycfg," COMBINE ",simplifycfg";
static const char rotate[] =
    "loop-mssa(loop-rotate,licm<allowspeculation>),correlated-propagation,simplifycfg";
static const char unroll[] = UNROLL_MARKED ",simplifycfg," SROA ",early-cse," COMBINE;
static const char finish[] = "early-cse<memssa>," COMBINE ",loop-mssa(licm<allowspeculation>),"
                             "adce,simplifycfg";

/* An inner loop's trip count may be known only once the loop around it is unrolled. */
enum { UNROLL_ROUNDS = 4 };
/* For each loop that it changes, LLVM visits all that follows from the loop's values. */
enum { MOST_LOOPS_TO_CHANGE = 600 };

/* Vector code takes LLVM about a second for this many. The interpreter needs no machine code. */
enum { WANTED_SIZE = 20000, WANTED_INTERPRETED_SIZE = 200000 };

static void mark_for_inlining(LLVMValueRef function, bool inlines)
{
    remove_attribute(function, LLVMAttributeFunctionIndex, inlines ? "noinline" : "alwaysinline");
    add_attribute(function, LLVMAttributeFunctionIndex, inlines ? "alwaysinline" : "noinline", 0);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* `restrict` speaks of one work-item's accesses, but LLVM would also move them past barriers. */
static void forget_restrict(LLVMValueRef function)
{
    for (unsigned index = 1; index <= LLVMCountParams(function); index++)
        remove_attribute_everywhere(function, index, "noalias");
}

/* Whether the instruction gives a pointer that may not come from a parameter or a variable. */
static bool gives_foreign_pointer(LLVMValueRef instruction)
{
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    return is_kind(LLVMTypeOf(instruction), LLVMPointerTypeKind) && code != LLVMGetElementPtr &&
           code != LLVMAddrSpaceCast && code != LLVMPHI && code != LLVMSelect && code != LLVMAlloca;
}

/* Buffers that do not overlap are as good as `restrict`, if nothing else can point into them. */
static void restrict_buffers(struct front *front, LLVMValueRef kernel)
{
    EACH_FUNCTION (function, front->module)
        if (function == kernel || LLVMGetFirstUse(function))
            EACH_INSTRUCTION (instruction, function)
                if (gives_foreign_pointer(instruction))
                    return;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (is_kind(LLVMTypeOf(LLVMGetParam(kernel, i)), LLVMPointerTypeKind))
            add_attribute(kernel, i + 1, "noalias", 0);
}

static bool is_only_passed_on(LLVMValueRef parameter)
{
    EACH_USE (use, parameter) {
        LLVMValueRef call = LLVMGetUser(use), callee = callee_of(call);
        if (!callee)
            return false;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
            if (LLVMGetOperand(call, i) == parameter && !by_value_type(callee, i))
                return false;
    }
    return true;
}

static unsigned alignment_of_parameter(LLVMValueRef function, unsigned index)
{
    LLVMAttributeRef aligned =
        LLVMGetEnumAttributeAtIndex(function, index + 1, attribute_kind("align"));
    return aligned ? LLVMGetEnumAttributeValue(aligned) : 1;
}

static void copy_struct_parameter(struct front *front, LLVMValueRef function, unsigned index)
{
    LLVMTypeRef type = by_value_type(function, index);
    LLVMValueRef parameter = LLVMGetParam(function, index);
    build_before(front, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    const char *name = arena_string(front->scratch, name_of(parameter));
    rename_value(parameter, "");
    LLVMValueRef copy = LLVMBuildAlloca(front->builder, type, name);
    unsigned least = LLVMGetAlignment(copy), alignment = alignment_of_parameter(function, index);
    LLVMSetAlignment(copy, alignment > least ? alignment : least);
    LLVMReplaceAllUsesWith(parameter, copy);
    LLVMBuildMemCpy(front->builder, copy, least, parameter, least,
                    long_constant(front, LLVMABISizeOfType(front->layout, type)));
}

/* All work-items share the launch's read-only copy of a struct. Each makes its own, which
 * instcombine removes again if it is never written. */
static void share_struct_parameter(struct front *front, LLVMValueRef kernel, unsigned index)
{
    uint64_t size = LLVMABISizeOfType(front->layout, by_value_type(kernel, index));
    if (!is_only_passed_on(LLVMGetParam(kernel, index)) ||
        alignment_of_parameter(kernel, index) > BYTES_ALIGNMENT)
        copy_struct_parameter(front, kernel, index);
    remove_attribute(kernel, index + 1, "byval");
    add_attribute(kernel, index + 1, "noalias", 0);
    add_attribute(kernel, index + 1, "readonly", 0);
    add_attribute(kernel, index + 1, "align", BYTES_ALIGNMENT);
    if (size)
        add_attribute(kernel, index + 1, "dereferenceable", size);
}

static void forbid_assumptions(LLVMValueRef function)
{
    /* An access through a null pointer must fault, not vanish with all that leads to it. */
    add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
    /* There is no puts for printf to become. */
    LLVMAddTargetDependentFunctionAttr(function, "no-builtins", "");
}

static void prepare_kept(struct front *front, const struct function *kept)
{
    LLVMValueRef function = kept->value;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        if (by_value_type(function, i))
            copy_struct_parameter(front, function, i);
        remove_attribute_everywhere(function, i + 1, "byval");
        remove_attribute_everywhere(function, i + 1, "dereferenceable");
        remove_attribute_everywhere(function, i + 1, "noundef");
    }
    remove_attribute_everywhere(function, LLVMAttributeFunctionIndex, "alwaysinline");
    forbid_assumptions(function);
}

static void prepare_kernel(struct front *front, struct function *kernel)
{
    LLVMValueRef function = kernel->value;
    if (kernel->traits & SYNCHRONIZES)
        forget_restrict(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        /* LLVM could take loads through it out of their branches; see passes/rewritten.c. */
        remove_attribute(function, i + 1, "dereferenceable");
        if (by_value_type(function, i))
            share_struct_parameter(front, function, i);
    }
    forbid_assumptions(function);
}

/* A function that is never called may still be named, as a block's literal names its own. */
static void remove_uncalled(struct front *front, LLVMValueRef function)
{
    if (LLVMGetFirstUse(function) && LLVMIsDeclaration(function))
        return;
    if (LLVMGetFirstUse(function)) {
        const char *name = arena_string(front->scratch, name_of(function));
        rename_value(function, "");
        LLVMReplaceAllUsesWith(
            function, LLVMAddFunction(front->module, name, LLVMGlobalGetValueType(function)));
    }
    LLVMDeleteFunction(function);
}

static void prepare_module(struct call_graph *graph, struct function *kernel,
                           const struct variant *variant)
{
    struct front *front = graph->library.front;
    EACH_FUNCTION (function, front->module)
        if (!map_get(&graph->functions, function))
            remove_uncalled(front, function);

    LIST_EACH (each, graph->reached) {
        struct function *function = *each;
        if (LLVMIsDeclaration(function->value))
            continue;
        prepare_function(graph, function, variant);
        remove_attribute(function->value, LLVMAttributeFunctionIndex, "mustprogress");
        remove_attribute(function->value, LLVMAttributeFunctionIndex, "optnone");
        if (function != kernel) {
            forget_restrict(function->value);
            mark_for_inlining(function->value, !function->is_kept);
        }
        if (function->is_kept)
            prepare_kept(front, function);
    }
    if (variant->notes_variables)
        note_shared_variables(front, kernel->value);
    prepare_kernel(front, kernel);
    define_constants(front);
    EACH_FUNCTION (function, front->module) {
        struct primitive primitive = primitive_of(front, function);
        if (primitive.kind)
            describe_effects(function, primitive);
    }
}

/* Runs passes, and simplifies again if they have made a hidden value harmless. */
static void run_and_reveal(struct front *front, LLVMValueRef kernel, const char *passes)
{
    run_llvm_passes(front, kernel, passes);
    for (int round = 0; round < UNROLL_ROUNDS && reveal_values(front); round++)
        run_llvm_passes(front, kernel, COMBINE);
}

static void change_loops(struct call_graph *graph, LLVMValueRef kernel)
{
    struct front *front = graph->library.front;
    struct flow *flow = find_blocks(front->scratch, kernel);
    find_loops(front->scratch, flow);
    if (flow->loops.count > MOST_LOOPS_TO_CHANGE)
        return;
    run_llvm_passes(front, kernel, rotate);
    struct unroll_budget budget = {.instructions = 20000, .barriers = 128};
    for (int round = 0; round < UNROLL_ROUNDS && mark_loops_to_unroll(graph, kernel, &budget);
         round++)
        run_and_reveal(front, kernel, unroll);
}

static void optimize_function(struct call_graph *graph, const struct function *function,
                              const struct variant *variant)
{
    struct front *front = graph->library.front;
    if (variant->faithful && !variant->screening) {
        run_llvm_passes(front, function->value, faithful_passes);
        return;
    }
    run_and_reveal(front, function->value, simplify);
    if (!function->is_kept && variant->arguments.buffers_apart &&
        !(function->traits & SYNCHRONIZES))
        restrict_buffers(front, function->value);
    else if (!function->is_kept)
        tag_objects(front, function->value, variant->arguments.buffers_apart);
    change_loops(graph, function->value);
    run_and_reveal(front, function->value, SROA);
    run_llvm_passes(front, function->value, finish);
}

void optimize_kernel(struct call_graph *graph, struct function *kernel,
                     const struct variant *variant)
{
    struct front *front = graph->library.front;
    if (!variant->screening)
        keep_calls(graph, kernel, variant->vector ? WANTED_SIZE : WANTED_INTERPRETED_SIZE);
    else if (kernel->instructions > WANTED_SIZE)
        fail(front, BUILD_FAILED, "the kernel is too long to screen");
    prepare_module(graph, kernel, variant);
    run_llvm_passes(front, NULL, inline_all);
    specialize(front, variant);
    if (variant->screening)
        insert_guards(front, kernel->value, variant->screening);
    reveal_values(front);
    LIST_EACH (function, graph->reached)
        if ((*function)->is_kept || *function == kernel)
            optimize_function(graph, *function, variant);
    spell_out_wide_intrinsics(front);
}
