/* Rewrites a function before any pass sees it. LLVM reasons about one thread of C, in which no
 * unwritten variable is read and a vector may be written back whole. A kernel expects a GPU. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/variables.h"
#include "compiler/front/optimize/optimize.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef component_address(struct front *front, LLVMValueRef vector_load,
                                      LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(front->builder, LLVMGetElementType(LLVMTypeOf(vector_load)),
                                 address_of(vector_load), &index, 1, "");
}

static void make_like(struct front *front, LLVMValueRef component_access, LLVMValueRef vector_load)
{
    unsigned size = LLVMABISizeOfType(front->layout, LLVMGetElementType(LLVMTypeOf(vector_load)));
    unsigned alignment = LLVMGetAlignment(vector_load);
    LLVMSetAlignment(component_access, size < alignment ? size : alignment);
    LLVMSetVolatile(component_access, LLVMGetVolatile(vector_load));
}

/* Whether `value` is loaded from memory for `user` alone, with no write in between. */
static bool is_loaded_for(LLVMValueRef value, LLVMValueRef user)
{
    if (!LLVMIsALoadInst(value) || LLVMIsAAllocaInst(address_of(value)) || !has_one_use(value))
        return false;
    LLVMValueRef next = LLVMGetNextInstruction(value);
    while (next && next != user && !LLVMIsAStoreInst(next) && !LLVMIsACallInst(next))
        next = LLVMGetNextInstruction(next);
    return next == user;
}

static void store_component(struct front *front, LLVMValueRef load, LLVMValueRef index,
                            LLVMValueRef value)
{
    make_like(front, LLVMBuildStore(front->builder, value, component_address(front, load, index)),
              load);
}

/* Goes past the shuffle to its second operand where it can, so that the first may die. */
static LLVMValueRef shuffled_component(struct front *front, LLVMValueRef shuffle, unsigned index)
{
    int chosen = LLVMGetMaskValue(shuffle, index) - (int)LLVMGetNumMaskElements(shuffle);
    return LLVMBuildExtractElement(front->builder,
                                   chosen < 0 ? shuffle : LLVMGetOperand(shuffle, 1),
                                   long_constant(front, chosen < 0 ? index : (unsigned)chosen), "");
}

/* Clang writes `p->x = 1` as a load and a store of the whole vector, which would undo what another
 * work-item writes to `p->y` in between. */
static void store_only_changed_components(struct front *front, LLVMValueRef store)
{
    LLVMValueRef vector = LLVMGetOperand(store, 0);
    if (!LLVMIsAInsertElementInst(vector) && !LLVMIsAShuffleVectorInst(vector))
        return;
    LLVMValueRef load = LLVMGetOperand(vector, 0);
    if (!is_loaded_for(load, store) || address_of(load) != address_of(store) ||
        LLVMTypeOf(load) != LLVMTypeOf(vector) || !has_one_use(vector))
        return;

    build_before(front, store);
    if (LLVMIsAInsertElementInst(vector)) {
        store_component(front, load, LLVMGetOperand(vector, 2), LLVMGetOperand(vector, 1));
    } else {
        for (unsigned i = 0; i < LLVMGetNumMaskElements(vector); i++)
            if (LLVMGetMaskValue(vector, i) != (int)i)
                store_component(front, load, long_constant(front, i),
                                shuffled_component(front, vector, i));
    }
    LLVMInstructionEraseFromParent(store);
    if (!LLVMGetFirstUse(vector)) {
        LLVMInstructionEraseFromParent(vector);
        LLVMInstructionEraseFromParent(load);
    } else {
        LLVMSetVolatile(load, false);
    }
}

/* `(*p)[i]` needs one component, not all of them and a chain of selects. */
static void load_only_indexed_component(struct front *front, LLVMValueRef extract)
{
    LLVMValueRef load = LLVMGetOperand(extract, 0), index = LLVMGetOperand(extract, 1);
    if (LLVMIsConstant(index) || !is_loaded_for(load, extract))
        return;
    build_before(front, extract);
    LLVMValueRef component = LLVMBuildLoad2(front->builder, LLVMTypeOf(extract),
                                            component_address(front, load, index), "");
    make_like(front, component, load);
    replace_instruction(extract, component);
    LLVMInstructionEraseFromParent(load);
}

/* LLVM keeps volatile accesses in order among themselves, but moves plain ones past them. */
static void fence_volatile_access(struct front *front, LLVMValueRef access)
{
    build_before(front, access);
    build_keep(front, NULL);
    build_before(front, LLVMGetNextInstruction(access));
    build_keep(front, NULL);
}

static LLVMValueRef build_unwritten(struct front *front, LLVMValueRef variable)
{
    /* Each type needs a declaration of its own. */
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    const char *name = arena_format(front->scratch, UNWRITTEN_PREFIX "%p.%s", (void *)type,
                                    source_name(front->scratch, variable));
    LLVMValueRef immediate = LLVMConstNull(LLVMInt32TypeInContext(front->context));
    LLVMTypeRef parameter = LLVMTypeOf(immediate);
    return build_call(front,
                      declare_function(front, name, LLVMFunctionType(type, &parameter, 1, false)),
                      &immediate, 1);
}

static bool is_parameter_slot(LLVMValueRef variable)
{
    EACH_USE (use, variable)
        if (LLVMIsAStoreInst(LLVMGetUser(use)) &&
            LLVMIsAArgument(LLVMGetOperand(LLVMGetUser(use), 0)))
            return !LLVMInstructionGetDebugLoc(LLVMGetUser(use));
    return false;
}

bool has_address_taken(LLVMValueRef variable)
{
    EACH_USE (use, variable)
        if (address_of(LLVMGetUser(use)) != variable ||
            (LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 0) == variable))
            return true;
    return false;
}

/* Whether its declaration plainly sets all of it. LLVM then uses the source in its place if it can.
 */
static bool is_set_whole(struct front *front, LLVMValueRef variable)
{
    LLVMValueRef size =
        long_constant(front, LLVMABISizeOfType(front->layout, LLVMGetAllocatedType(variable)));
    EACH_USE (use, variable) {
        LLVMValueRef copy = LLVMIsAMemCpyInst(LLVMGetUser(use));
        if (copy && LLVMGetOperand(copy, 0) == variable && LLVMGetOperand(copy, 2) == size &&
            (LLVMGetInstructionParent(copy) == LLVMGetInstructionParent(variable) ||
             starts_with(name_of(LLVMGetOperand(copy, 1)), "__const.")))
            return true;
    }
    return false;
}

/* A scalar starts as zero, or for the checkers as a value that LLVM cannot fold away. They watch
 * arrays, structs and whatever has its address taken in memory, so those must stay there. */
static void initialize_variable(struct front *front, LLVMValueRef variable, LLVMValueRef before,
                                bool faithful)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    build_before(front, before);
    if (faithful && (is_aggregate(type) || has_address_taken(variable)))
        note_unwritten(front, variable);
    else if (is_aggregate(type) && !is_set_whole(front, variable))
        fill_with_anything(front, variable);
    else if (!is_aggregate(type) && !is_kind(type, LLVMTargetExtTypeKind) &&
             !is_parameter_slot(variable))
        LLVMBuildStore(front->builder,
                       faithful ? build_unwritten(front, variable) : LLVMConstNull(type), variable);
}

/* Clang clears each variable where it is declared. For the checkers, one that is declared after the
 * function's first block, as in a loop, begins anew there. */
static void remove_clearing(struct front *front, LLVMValueRef function, bool faithful)
{
    struct declaration {
        LLVMValueRef variable, place;
    };
    LIST(struct declaration) later = {0};
    unsigned annotation = metadata_kind(front, "annotation");
    EACH_INSTRUCTION (instruction, function) {
        if (!LLVMGetMetadata(instruction, annotation) ||
            !(LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction)))
            continue;
        LLVMValueRef variable = base_of(address_of(instruction) ?: LLVMGetOperand(instruction, 0));
        if (faithful && LLVMIsAAllocaInst(variable) &&
            LLVMGetInstructionParent(variable) != LLVMGetInstructionParent(instruction)) {
            build_before(front, instruction);
            LIST_PUSH(front->scratch, later, {variable, build_keep(front, NULL)});
        }
        LLVMInstructionEraseFromParent(instruction);
    }
    LIST_EACH (declaration, later) {
        initialize_variable(front, declaration->variable, declaration->place, true);
        LLVMInstructionEraseFromParent(declaration->place);
    }
}

static void keep_access(struct front *front, LLVMValueRef access)
{
    if (LLVMIsAAllocaInst(address_of(access)) || LLVMGetVolatile(access))
        return;
    LLVMSetVolatile(access, true);
    mark(front, access, KEPT_ACCESS);
}

/* Inlining copies a struct that is passed by value. Cut into pieces, its padding would look like
 * members. */
static void keep_struct_parameters(struct front *front, LLVMValueRef function)
{
    build_before(front, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (by_value_type(function, i))
            build_keep(front, LLVMGetParam(function, i));
}

static bool is_from_opencl_1(struct front *front)
{
    enum { OPENCL_2 = 200000 };
    const char *name = "spirv.Source"; /* a language, and its version */
    unsigned count = LLVMGetNamedMetadataNumOperands(front->module, name);
    LLVMValueRef *versions = ARENA_NEW(front->scratch, LLVMValueRef, count + 1);
    LLVMGetNamedMetadataOperands(front->module, name, versions);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef version = node_operand(versions[i], 1);
        if (!version || !LLVMIsAConstantInt(version) || LLVMIsNull(version) ||
            LLVMConstIntGetZExtValue(version) >= OPENCL_2)
            return false;
    }
    return count;
}

/* SPIR-V's translator spells the atomics and fences of OpenCL 1.x as those of C11, relaxed and of
 * work-group scope. The checkers must judge them as they were written. */
static void restore_old_atomic(struct front *front, LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (!strstr(name, "atomic_") || !strstr(name, "12memory_order") ||
        !strstr(name, "12memory_scope") || !is_from_opencl_1(front))
        return;
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, last));
    LLVMSetOperand(call, last, LLVMConstInt(type, IR_SCOPE_DEVICE, false));
    if (!strstr(name, "_fence"))
        LLVMSetOperand(call, last - 1, LLVMConstInt(type, IR_NO_ORDER, false));
}

/* Unoptimised C++ reaches every variable through a generic pointer, as if its address were taken.
 */
static void reach_variables_directly(LLVMValueRef function)
{
    EACH_INSTRUCTION (cast, function) {
        if (!LLVMIsAAddrSpaceCastInst(cast) || !LLVMIsAAllocaInst(LLVMGetOperand(cast, 0)) ||
            has_address_taken(cast))
            continue;
        for (LLVMUseRef use; (use = LLVMGetFirstUse(cast));)
            LLVMSetOperand(LLVMGetUser(use), LLVMIsAStoreInst(LLVMGetUser(use)) != NULL,
                           LLVMGetOperand(cast, 0));
        LLVMInstructionEraseFromParent(cast);
    }
}

static void narrow_vector_accesses(struct front *front, LLVMValueRef function)
{
    EACH_INSTRUCTION (instruction, function) {
        if (LLVMIsAStoreInst(instruction))
            store_only_changed_components(front, instruction);
        else if (LLVMIsAExtractElementInst(instruction))
            load_only_indexed_component(front, instruction);
    }
}

static void prepare_instruction(struct front *front, LLVMValueRef instruction, bool faithful)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        initialize_variable(front, instruction, LLVMGetNextInstruction(instruction), faithful);
        break;
    case LLVMLoad:
    case LLVMStore:
        if (faithful) {
            keep_access(front, instruction);
            note_subscripts(front, instruction);
        } else if (space_of(address_of(instruction)) == IR_PRIVATE) {
            LLVMSetVolatile(instruction, false); /* nobody else can see it */
        } else if (LLVMGetVolatile(instruction)) {
            fence_volatile_access(front, instruction);
        }
        break;
    case LLVMBr:
        restate_loop_hints(front, instruction);
        break;
    case LLVMCall:
        if (faithful) {
            note_subscripts(front, instruction);
            restore_old_atomic(front, instruction);
        }
        LLVMRemoveCallSiteEnumAttribute(instruction, LLVMAttributeFunctionIndex,
                                        attribute_kind("noinline"));
        /* Each trap keeps its own line. */
        if (starts_with(callee_name(instruction), "llvm.trap"))
            LLVMAddCallSiteAttribute(
                instruction, LLVMAttributeFunctionIndex,
                LLVMCreateEnumAttribute(front->context, attribute_kind("nomerge"), 0));
        break;
    default:
        break;
    }
}

void prepare_function(struct call_graph *graph, struct function *function,
                      const struct variant *variant)
{
    struct front *front = graph->library.front;
    bool built_in = !function->from_unit, faithful = variant->faithful;
    if (!built_in && faithful && !variant->notes_variables)
        reach_variables_directly(function->value);
    if (!built_in) {
        remove_clearing(front, function->value, faithful);
        narrow_vector_accesses(front, function->value);
    }
    if (!built_in && variant->notes_lines)
        note_lines(front, function->value, variant->notes_variables);
    if (!built_in && variant->notes_variables)
        note_variables(front, function->value);
    if (!built_in && variant->notes_numbers)
        EACH_INSTRUCTION (instruction, function->value)
            note_numbers(graph, instruction);
    EACH_INSTRUCTION (instruction, function->value)
        define_result(front, instruction, !built_in, faithful);
    EACH_INSTRUCTION (instruction, function->value) {
        if (built_in && faithful && (address_of(instruction) || LLVMIsATerminatorInst(instruction)))
            mark(front, instruction, OF_BUILT_IN);
        prepare_instruction(front, instruction, faithful && !built_in);
    }
    if (faithful && !is_kernel(function->value))
        keep_struct_parameters(front, function->value);
    if (function->traits & CROSSES_LANES && !built_in)
        tie_exits_to_loops(graph, function);
}
