/* Turns a faithful kernel, with all its calls inlined, into a screening one: each access and note
 * becomes a guard, and LLVM may then optimise the rest as usual. A guard must fail wherever a
 * checker would report, and may fail elsewhere too; see device/check/screen.h. The build fails for
 * a kernel with anything that guards cannot vouch for. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"
#include "compiler/front/optimize/pointers.h"

enum { LARGEST_CELL = 16, MOST_CELLS_READ = 64 };

struct access {
    LLVMValueRef instruction, pointer;
    enum ir_guard_kind kind;
    uint64_t bytes, alignment;
};

/* A private variable of the user's. Its shadow has a byte for each cell: 1 once that is written. */
struct watched_variable {
    uint64_t sizes; /* of its accesses and their alignments, ored */
    LLVMValueRef shadow;
};

struct guards {
    struct front *front;
    struct pointers pointers;
    bool watches; /* more than bounds */
    LIST(struct access) accesses;
    LIST(LLVMValueRef) notes, barriers;
    struct map variables;
};

static void require(struct guards *guards, bool condition, const char *what)
{
    if (!condition)
        fail(guards->front, BUILD_FAILED, "guards cannot vouch for %s", what);
}

static uint64_t constant_of(struct guards *guards, LLVMValueRef value)
{
    require(guards, LLVMIsAConstantInt(value), "a length, flag or scope that is not constant");
    return LLVMConstIntGetZExtValue(value);
}

/* The last operand only lets LLVM show that the guard always holds. */
static void build_guard(struct front *front, uint64_t immediate, LLVMValueRef offset,
                        LLVMValueRef end, LLVMValueRef object)
{
    LLVMValueRef arguments[] = {long_constant(front, immediate), offset, end,
                                object ?: long_constant(front, 0),
                                LLVMBuildICmp(front->builder, LLVMIntULT, offset, end, "")};
    build_op(front, IR_GUARD, LLVMVoidTypeInContext(front->context), arguments,
             COUNT_OF(arguments));
}

static void require_zero(struct front *front, LLVMValueRef value)
{
    build_guard(front, 0, value, long_constant(front, 1), NULL);
}

static void add_access(struct guards *guards, struct access access)
{
    const struct candidates *objects = candidates_of(&guards->pointers, access.pointer);
    require(guards, access.kind == IR_GUARD_READ || !objects->has_constant,
            "a write to a constant");
    require(guards, access.bytes <= IR_GUARD_MOST_BYTES || !objects->shared, "so long a copy");
    if (access.bytes)
        LIST_PUSH(guards->front->scratch, guards->accesses, access);
}

static bool is_hole(LLVMValueRef vector, unsigned index)
{
    if (LLVMIsAShuffleVectorInst(vector)) {
        int pick = LLVMGetMaskValue(vector, index),
            size = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(vector, 0)));
        return pick < 0 || is_hole(LLVMGetOperand(vector, pick >= size), pick % size);
    }
    if (LLVMIsAInsertElementInst(vector) && LLVMIsAConstantInt(LLVMGetOperand(vector, 2)))
        return LLVMConstIntGetZExtValue(LLVMGetOperand(vector, 2)) == index
                   ? LLVMIsUndef(LLVMGetOperand(vector, 1))
                   : is_hole(LLVMGetOperand(vector, 0), index);
    return LLVMIsAConstant(vector) && !LLVMIsAConstantExpr(vector) &&
           LLVMIsUndef(LLVMGetAggregateElement(vector, index));
}

/* A 3-vector moves as a 4-vector, whose last component is neither used nor given. */
static bool moves_three_of_four(LLVMValueRef instruction, LLVMValueRef value)
{
    if (!is_kind(LLVMTypeOf(value), LLVMVectorTypeKind) ||
        LLVMGetVectorSize(LLVMTypeOf(value)) != 4)
        return false;
    if (value != instruction)
        return is_hole(value, 3);
    LLVMValueRef user =
        has_one_use(value) ? LLVMIsAShuffleVectorInst(LLVMGetUser(LLVMGetFirstUse(value))) : NULL;
    return user && LLVMGetNumMaskElements(user) == 3 && LLVMGetOperand(user, 0) == value &&
           LLVMGetMaskValue(user, 0) == 0 && LLVMGetMaskValue(user, 1) == 1 &&
           LLVMGetMaskValue(user, 2) == 2;
}

static void add_load_or_store(struct guards *guards, LLVMValueRef instruction)
{
    struct front *front = guards->front;
    bool stores = LLVMIsAStoreInst(instruction);
    LLVMValueRef value = stores ? LLVMGetOperand(instruction, 0) : instruction;
    require(guards,
            !LLVMGetOrdering(instruction) &&
                (!LLVMGetVolatile(instruction) || space_of(address_of(instruction)) == IR_PRIVATE ||
                 LLVMGetMetadata(instruction, metadata_kind(front, KEPT_ACCESS))),
            "a volatile access");
    LLVMSetVolatile(instruction, false);
    uint64_t bytes = LLVMStoreSizeOfType(front->layout, LLVMTypeOf(value));
    add_access(guards,
               (struct access){instruction, address_of(instruction),
                               stores ? IR_GUARD_WRITE : IR_GUARD_READ,
                               moves_three_of_four(instruction, value) ? bytes / 4 * 3 : bytes,
                               LLVMGetAlignment(instruction)});
}

static void add_side_of_copy(struct guards *guards, LLVMValueRef copy, unsigned side)
{
    LLVMAttributeRef aligned =
        LLVMGetCallSiteEnumAttribute(copy, side + 1, attribute_kind("align"));
    add_access(guards, (struct access){copy, LLVMGetOperand(copy, side),
                                       side ? IR_GUARD_READ : IR_GUARD_WRITE,
                                       constant_of(guards, LLVMGetOperand(copy, 2)),
                                       aligned ? LLVMGetEnumAttributeValue(aligned) : 1});
}

static void add_atomic(struct guards *guards, LLVMValueRef call)
{
    LLVMValueRef pointer = LLVMGetOperand(call, 1);
    enum ir_scope scope = IR_ATOMIC_SCOPE(constant_of(guards, LLVMGetOperand(call, 0)));
    uint64_t bytes = LLVMStoreSizeOfType(guards->front->layout, LLVMTypeOf(call));
    require(guards,
            !guards->watches || scope == IR_SCOPE_DEVICE || scope == IR_SCOPE_ALL ||
                (scope == IR_SCOPE_GROUP && space_of(base_of(pointer)) == IR_LOCAL),
            "an atomic of narrow scope");
    add_access(guards, (struct access){call, pointer, IR_GUARD_ATOMIC, bytes, bytes});
}

static void add_primitive(struct guards *guards, LLVMValueRef call, struct primitive primitive)
{
    enum ir_effect effect = ir_op_infos[primitive.code].effect;
    require(guards, primitive.kind != PRIMITIVE_PRINTF, "printf");
    if (primitive.kind != PRIMITIVE_OP)
        return;
    if (primitive.code == IR_NOTE)
        LIST_PUSH(guards->front->scratch, guards->notes, call);
    else if (primitive.code == IR_ATOMIC)
        add_atomic(guards, call);
    else if (primitive.code == IR_BARRIER && guards->watches)
        LIST_PUSH(guards->front->scratch, guards->barriers, call);
    else if (primitive.code == IR_UNDEFINED && guards->watches)
        require(guards,
                !LLVMGetFirstUse(call) || is_kind(LLVMTypeOf(call), LLVMVectorTypeKind) ||
                    !starts_with(callee_name(call), UNWRITTEN_PREFIX),
                "a variable that may be unwritten");
    else
        require(guards, !guards->watches || (effect != EFFECT_LANES && effect != EFFECT_GATEWAY),
                "a sub-group function or a barrier of its kind");
}

static void survey(struct guards *guards, LLVMValueRef instruction)
{
    require(guards, !LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction),
            "an atomic of LLVM's own");
    if (address_of(instruction)) {
        add_load_or_store(guards, instruction);
    } else if (LLVMIsAMemIntrinsic(instruction)) {
        require(guards, LLVMIsNull(LLVMGetOperand(instruction, 3)), "a volatile copy");
        if (!LLVMIsAMemSetInst(instruction))
            add_side_of_copy(guards, instruction, 1);
        add_side_of_copy(guards, instruction, 0);
    } else if (callee_of(instruction)) {
        add_primitive(guards, instruction, primitive_of(guards->front, callee_of(instruction)));
    }
}

static enum ir_note kind_of(LLVMValueRef note)
{
    return LLVMConstIntGetZExtValue(LLVMGetOperand(note, 0));
}

static LLVMValueRef variable_of(LLVMValueRef unwritten_note)
{
    return LLVMGetOperand(LLVMGetOperand(unwritten_note, 1), 0);
}

static unsigned cell_shift(const struct watched_variable *variable)
{
    return (unsigned)__builtin_ctzll(variable->sizes | LARGEST_CELL);
}

static struct watched_variable *watched_variable_of(struct guards *guards, LLVMValueRef pointer)
{
    const struct candidates *objects = candidates_of(&guards->pointers, pointer);
    if (!guards->watches || !objects->variable)
        return NULL;
    require(guards, !objects->has_several_variables && !objects->shared && !objects->has_constant,
            "a choice between a private variable and another object");
    return map_get(&guards->variables, objects->variable);
}

static void find_watched_variables(struct guards *guards)
{
    struct arena *arena = guards->front->scratch;
    LIST_EACH (note, guards->notes)
        if (kind_of(*note) == IR_NOTE_UNWRITTEN)
            map_set(arena, &guards->variables, variable_of(*note),
                    ARENA_NEW(arena, struct watched_variable, 1));
    LIST_EACH (access, guards->accesses) {
        struct watched_variable *variable = watched_variable_of(guards, access->pointer);
        if (variable)
            variable->sizes |= access->bytes | access->alignment;
    }
}

static void begin_variable(struct guards *guards, LLVMValueRef note)
{
    struct front *front = guards->front;
    LLVMValueRef memory = variable_of(note);
    struct watched_variable *variable = map_get(&guards->variables, memory);
    LLVMTypeRef byte = LLVMInt8TypeInContext(front->context);
    uint64_t cells =
        LLVMABISizeOfType(front->layout, LLVMGetAllocatedType(memory)) >> cell_shift(variable);
    fill_with_anything(front, memory);
    if (!variable->sizes)
        return;
    if (!variable->shadow) {
        build_before(front, memory);
        variable->shadow =
            LLVMBuildAlloca(front->builder, LLVMArrayType2(byte, cells), "__heddle_written");
        build_before(front, note);
    }
    LLVMBuildMemSet(front->builder, variable->shadow, LLVMConstNull(byte),
                    long_constant(front, cells), 1);
}

static void guard_note(struct guards *guards, LLVMValueRef note)
{
    require(guards, kind_of(note) == IR_NOTE_UNWRITTEN || kind_of(note) == IR_NOTE_SUBSCRIPT,
            "an image, a pipe, an async copy or an argument that may differ");
    build_before(guards->front, note);
    if (kind_of(note) == IR_NOTE_UNWRITTEN)
        begin_variable(guards, note);
    else
        build_guard(guards->front, 0, LLVMGetOperand(note, 2), LLVMGetOperand(note, 3), NULL);
    LLVMInstructionEraseFromParent(note);
}

static void guard_written(struct guards *guards, const struct access *access, LLVMValueRef offset)
{
    struct front *front = guards->front;
    const struct watched_variable *variable = watched_variable_of(guards, access->pointer);
    if (!variable)
        return;
    LLVMTypeRef byte = LLVMInt8TypeInContext(front->context);
    uint64_t cells = access->bytes >> cell_shift(variable);
    LLVMValueRef first =
        LLVMBuildLShr(front->builder, offset, long_constant(front, cell_shift(variable)), "");
    if (access->kind == IR_GUARD_WRITE) {
        LLVMBuildMemSet(front->builder,
                        LLVMBuildGEP2(front->builder, byte, variable->shadow, &first, 1, ""),
                        LLVMConstInt(byte, 1, false), long_constant(front, cells), 1);
        return;
    }
    require(guards, cells <= MOST_CELLS_READ, "so long a copy");
    for (uint64_t i = 0; i < cells; i++) {
        LLVMValueRef cell = LLVMBuildAdd(front->builder, first, long_constant(front, i), "");
        LLVMValueRef flag =
            LLVMBuildLoad2(front->builder, byte,
                           LLVMBuildGEP2(front->builder, byte, variable->shadow, &cell, 1, ""), "");
        build_guard(front, 0, long_constant(front, 0),
                    LLVMBuildZExt(front->builder, flag, LLVMTypeOf(cell), ""), NULL);
    }
}

static void guard_access(struct guards *guards, const struct access *access)
{
    struct front *front = guards->front;
    uint64_t shared = candidates_of(&guards->pointers, access->pointer)->shared;
    struct spelled_pointer it = spell_pointer(&guards->pointers, access->pointer);
    build_before(front, access->instruction);
    require_zero(front, LLVMBuildAnd(front->builder, it.offset,
                                     long_constant(front, access->alignment - 1), ""));
    LLVMValueRef end =
        build_intrinsic(front, "llvm.usub.sat",
                        (LLVMValueRef[]){it.size, long_constant(front, access->bytes - 1)}, 2);
    unsigned grain = (unsigned)__builtin_ctzll(access->bytes | access->alignment | LARGEST_CELL);
    build_guard(front, shared ? IR_GUARD_IMMEDIATE(access->kind, access->bytes, grain, shared) : 0,
                it.offset, end, it.object);
    guard_written(guards, access, it.offset);
}

void insert_guards(struct front *front, LLVMValueRef kernel, enum screening screening)
{
    struct guards guards = {
        front, {.front = front, .kernel = kernel}, .watches = screening == SCREENS_ALL};
    run_llvm_passes(front, kernel, "unreachableblockelim,adce");
    EACH_INSTRUCTION (instruction, kernel)
        survey(&guards, instruction);
    find_watched_variables(&guards);
    LIST_EACH (note, guards.notes)
        guard_note(&guards, *note);
    LIST_EACH (access, guards.accesses)
        guard_access(&guards, access);
    LIST_EACH (barrier, guards.barriers) {
        uint64_t flags = IR_ATOMIC_WHAT(constant_of(&guards, LLVMGetOperand(*barrier, 0)));
        build_before(front, *barrier);
        build_guard(front, IR_GUARD_IMMEDIATE(IR_GUARD_BARRIER, flags, 0, 0),
                    long_constant(front, 0), long_constant(front, 1), NULL);
    }
}
