/* Walks the calls below each kernel. Most are inlined later, so recursion and a size that would
 * explode are found here, before any time is spent on them. */
#include "compiler/front/calls/calls.h"

#include "compiler/front/calls/substitutes.h"
#include "compiler/front/calls/unusual.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"

/* The interpreter inlines even those calls that the compiler keeps. */
enum { MOST_COMPILED = 2000000, MOST_INLINED = 30000000, DEEPEST_CALL = 500 };

static const char *user_name(struct front *front, LLVMValueRef function)
{
    const char *name = base_name(front->scratch, name_of(function));
    const char *kernel_body = "__clang_ocl_kern_imp_";
    return starts_with(name, kernel_body) ? name + strlen(kernel_body) : name;
}

static _Noreturn void refuse(struct front *front, LLVMValueRef instruction, const char *problem)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    if (length)
        add_to_log(front, arena_format(front->scratch, "%.*s:%u: ", (int)length, file,
                                       LLVMGetDebugLocLine(instruction)));
    fail(front, BUILD_FAILED, "%s", problem);
}

static _Noreturn void refuse_call(struct front *front, LLVMValueRef call, const char *problem)
{
    refuse(front, call,
           arena_format(front->scratch, "the function '%s' %s", user_name(front, callee_of(call)),
                        problem));
}

/* Sums double at each level of a call tree, and must not wrap. */
static void accumulate(uint64_t *sum, uint64_t amount)
{
    if (__builtin_add_overflow(*sum, amount, sum))
        *sum = UINT64_MAX;
}

static struct function *walk(struct call_graph *graph, LLVMValueRef value, unsigned depth);

static void walk_call(struct call_graph *graph, struct function *caller, LLVMValueRef call,
                      unsigned depth)
{
    struct front *front = graph->library.front;
    LLVMValueRef value = callee_of(call);
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(value))
        refuse_call(front, call, "is declared with other types than it is defined with");
    if (depth > DEEPEST_CALL)
        refuse_call(front, call,
                    arena_format(front->scratch, "is over %d calls deep", DEEPEST_CALL));
    struct function *callee = walk(graph, value, depth + 1);
    if (callee->open)
        refuse_call(front, call, "is recursive, which OpenCL C does not allow");

    accumulate(&caller->instructions, callee->instructions);
    accumulate(&caller->private_bytes, callee->private_bytes);
    caller->traits |= callee->traits;
    LIST_PUSH(front->scratch, caller->callees, callee);
}

/* Scalars and vectors that have a variable of their own will be values, and count for nothing. */
static void walk_instruction(struct front *front, struct function *function,
                             LLVMValueRef instruction)
{
    LLVMValueRef address = address_of(instruction);
    if (LLVMIsAAllocaInst(instruction)) {
        LLVMTypeRef type = LLVMGetAllocatedType(instruction);
        if (is_aggregate(type))
            accumulate(&function->private_bytes, LLVMABISizeOfType(front->layout, type));
    } else if (!address || !LLVMIsAAllocaInst(address)) {
        accumulate(&function->instructions, 1);
        function->own_instructions++;
        if (function->from_unit && LLVMIsAUnreachableInst(instruction))
            function->traits |= NEEDS_INLINING;
        if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
            LLVMIsAFenceInst(instruction) ||
            (address && (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction))))
            function->traits |= SYNCHRONIZES;
    }
}

static struct function *walk(struct call_graph *graph, LLVMValueRef value, unsigned depth)
{
    struct front *front = graph->library.front;
    struct function *function = map_get(&graph->functions, value);
    if (function)
        return function;
    function = ARENA_NEW(front->scratch, struct function, 1);
    *function = (struct function){.value = value, .primitive = primitive_of(front, value)};
    function->from_unit = LLVMGetFirstBasicBlock(value); /* a built-in is not read yet */
    map_set(front->scratch, &graph->functions, value, function);

    if (function->primitive.kind == PRIMITIVE_OP)
        function->traits = ir_op_infos[function->primitive.code].traits;
    else if (starts_with(name_of(value), "llvm.") && strstr(name_of(value), "trap"))
        function->traits = SEES_GROUPS | NEEDS_INLINING; /* its report names work-items */
    else if (function->primitive.kind == PRIMITIVE_IMAGE_VIEW)
        function->traits = NEEDS_INLINING;
    else if (!function->primitive.kind && !LLVMGetIntrinsicID(value) &&
             !provide_body(&graph->library, value))
        function->traits = UNUSUAL;
    if (function->from_unit) {
        substitute_built_ins(front, value);
        rewrite_handles(front, value);
    }

    function->open = true;
    EACH_INSTRUCTION (instruction, value) {
        if (function->from_unit && is_unusual(instruction))
            function->traits |= UNUSUAL;
        walk_instruction(front, function, instruction);
        if (callee_of(instruction))
            walk_call(graph, function, instruction, depth);
    }
    function->open = false;
    LIST_PUSH(front->scratch, graph->reached, function);
    return function;
}

static void note_users(struct call_graph *graph, LLVMValueRef variable, LLVMValueRef value)
{
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAConstantExpr(user))
            note_users(graph, variable, user);
        if (!LLVMIsAInstruction(user))
            continue;
        struct function *function =
            map_get(&graph->functions, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
        if (function && function->stamp != variable) {
            function->stamp = variable;
            LIST_PUSH(graph->library.front->scratch, function->local_variables, variable);
        }
    }
}

struct call_graph *load_kernels(struct front *front, struct bytes unit, const char *kernel)
{
    struct call_graph *graph = ARENA_NEW(front->scratch, struct call_graph, 1);
    graph->library.front = front;
    load_with_library(&graph->library, unit, kernel);

    EACH_FUNCTION (value, front->module) {
        if (!is_kernel(value) || LLVMIsDeclaration(value) ||
            LLVMGetLinkage(value) != LLVMExternalLinkage)
            continue;
        struct function *function = walk(graph, value, 0);
        if (function->instructions > MOST_INLINED)
            fail(front, BUILD_FAILED,
                 "the kernel '%s' has over %d instructions once its calls are inlined",
                 name_of(value), MOST_INLINED);
        if (function->instructions > MOST_COMPILED &&
            keep_calls(graph, function, MOST_COMPILED) > MOST_COMPILED)
            fail(front, BUILD_FAILED,
                 "the kernel '%s' has over %d instructions once the calls that cannot stay are "
                 "inlined",
                 name_of(value), MOST_COMPILED);
        LIST_PUSH(front->scratch, graph->kernels, function);
    }
    EACH_GLOBAL (variable, front->module)
        if (space_of(variable) == IR_LOCAL)
            note_users(graph, variable, variable);
    return graph;
}

static void add_local_bytes(struct front *front, struct function *function, struct map *counted,
                            uint64_t *bytes)
{
    if (function->stamp == counted)
        return;
    function->stamp = counted;
    LIST_EACH (variable, function->local_variables) {
        if (map_get(counted, *variable))
            continue;
        map_set(front->scratch, counted, *variable, *variable);
        *bytes = round_up(*bytes, LLVMGetAlignment(*variable) ?: 1);
        accumulate(bytes, LLVMABISizeOfType(front->layout, LLVMGlobalGetValueType(*variable)));
    }
    LIST_EACH (callee, function->callees)
        add_local_bytes(front, *callee, counted, bytes);
}

uint64_t local_bytes_of(struct call_graph *graph, struct function *kernel)
{
    struct front *front = graph->library.front;
    uint64_t bytes = 0;
    add_local_bytes(front, kernel, ARENA_NEW(front->scratch, struct map, 1), &bytes);
    return bytes;
}
