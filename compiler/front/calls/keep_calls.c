/* Chooses the functions that stay calls. Inlining gives the best code, since constants, shapes and
 * private arrays are then seen across calls, so a kernel of ordinary size keeps none but those that
 * `noinline` asks for. A larger one keeps those that save the most, until it is small enough. */
#include "compiler/front/calls/calls.h"
#include "compiler/front/common/llvm.h"

/* In instructions as clang writes them. */
enum { SMALLEST_CALLEE = 48, LEAST_SAVING = 1000 };

static bool has_attribute(LLVMValueRef function, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

static bool is_real(LLVMTypeRef type)
{
    return is_kind(type, LLVMFloatTypeKind) || is_kind(type, LLVMDoubleTypeKind);
}

/* Any other built-in may need an argument to be a constant. */
static bool is_math(LLVMValueRef function)
{
    bool all_real = is_real(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        all_real &= is_real(LLVMTypeOf(LLVMGetParam(function, i)));
    return all_real;
}

static bool may_stay_a_call(const struct function *function)
{
    return !function->is_kept && function->copies > 1 && function->size >= SMALLEST_CALLEE &&
           !(function->traits & (SYNCHRONIZES | CROSSES_LANES | UNUSUAL | NEEDS_INLINING)) &&
           !is_kernel(function->value) && (function->from_unit || is_math(function->value));
}

/* Sets each function's size and copies, and returns the size of all the code. */
static uint64_t measure(struct call_graph *graph, struct function *kernel)
{
    LIST_EACH (each, graph->reached) {
        struct function *function = *each;
        function->size = function->own_instructions;
        function->copies = function == kernel;
        LIST_EACH (callee, function->callees)
            function->size += (*callee)->is_kept ? 0 : (*callee)->size;
    }
    uint64_t total = kernel->size;
    for (uint32_t i = graph->reached.count; i-- > 0;) {
        struct function *function = graph->reached.items[i];
        total += function->is_kept ? function->size : 0;
        LIST_EACH (callee, function->callees)
            (*callee)->copies += function->is_kept ? 1 : function->copies;
    }
    return total;
}

static uint64_t saving_of(const struct function *function)
{
    return may_stay_a_call(function) ? function->size * (function->copies - 1) : 0;
}

uint64_t keep_calls(struct call_graph *graph, struct function *kernel, uint64_t wanted_size)
{
    LIST_EACH (function, graph->reached)
        (*function)->is_kept = false;
    measure(graph, kernel);
    /* Without optimisation, clang marks every function so. */
    LIST_EACH (each, graph->reached) {
        struct function *function = *each;
        function->is_kept = function->from_unit && may_stay_a_call(function) &&
                            has_attribute(function->value, "noinline") &&
                            !has_attribute(function->value, "optnone");
    }
    for (;;) {
        uint64_t size = measure(graph, kernel);
        struct function *best = kernel;
        LIST_EACH (function, graph->reached)
            best = saving_of(*function) > saving_of(best) ? *function : best;
        if (size <= wanted_size || saving_of(best) < LEAST_SAVING)
            return size;
        best->is_kept = true;
    }
}
