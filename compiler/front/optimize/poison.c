/* Gives a value to everything that LLVM would call poison or undefined, and that OpenCL C or a GPU
 * merely leaves unspecified. LLVM takes away all code that depends on poison. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"

#define FILLER_NAME "__heddle_undefined"

static LLVMValueRef without_poison(struct front *front, LLVMValueRef constant)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsUndef(constant) && !is_kind(type, LLVMTargetExtTypeKind))
        return LLVMConstNull(type);
    if (!LLVMIsAConstantVector(constant) && !LLVMIsAConstantStruct(constant) &&
        !LLVMIsAConstantArray(constant))
        return constant;
    unsigned count = LLVMGetNumOperands(constant);
    LLVMValueRef *elements = ARENA_NEW(front->scratch, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = without_poison(front, LLVMGetOperand(constant, i));
    return LLVMIsAConstantVector(constant) ? LLVMConstVector(elements, count)
           : LLVMIsAConstantArray(constant)
               ? LLVMConstArray2(LLVMGetElementType(type), elements, count)
               : LLVMConstNamedStruct(type, elements, count);
}

void define_constants(struct front *front)
{
    EACH_GLOBAL (variable, front->module)
        if (LLVMIsGlobalConstant(variable) && LLVMGetInitializer(variable) &&
            LLVMGetFirstUse(variable))
            LLVMSetInitializer(variable, without_poison(front, LLVMGetInitializer(variable)));
}

/* Clang itself folds 1 / 0 and (uint)-1.0f to poison. A vector that is being built starts so. */
static void define_operands(struct front *front, LLVMValueRef instruction)
{
    if (LLVMIsAShuffleVectorInst(instruction))
        return;
    for (int i = LLVMIsAInsertElementInst(instruction) != NULL; i < LLVMGetNumOperands(instruction);
         i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAConstant(operand))
            LLVMSetOperand(instruction, i, without_poison(front, operand));
    }
}

static void freeze(struct front *front, LLVMValueRef instruction)
{
    build_before(front, LLVMGetNextInstruction(instruction));
    LLVMValueRef frozen = LLVMBuildFreeze(front->builder, instruction, "");
    LLVMReplaceAllUsesWith(instruction, frozen);
    LLVMSetOperand(frozen, 0, instruction);
}

/* LLVM takes an integer with few bits set to be exact in a half, even if it is too large for one.
 */
static void keep_overflow(struct front *front, LLVMValueRef conversion)
{
    LLVMTypeRef type = LLVMTypeOf(conversion);
    if (!is_kind(is_kind(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type,
                 LLVMHalfTypeKind))
        return;
    build_before(front, LLVMGetNextInstruction(conversion));
    LLVMValueRef kept = build_intrinsic(front, "llvm.arithmetic.fence", &conversion, 1);
    LLVMReplaceAllUsesWith(conversion, kept);
    LLVMSetOperand(kept, 0, conversion);
}

/* A hole, such as the fourth component of a 3-vector. The checkers must not see it written. */
static void define_shuffle(struct front *front, LLVMValueRef shuffle, bool faithful)
{
    LLVMValueRef first = LLVMGetOperand(shuffle, 0), second = LLVMGetOperand(shuffle, 1);
    LLVMValueRef picks[IR_MAX_COMPONENTS];
    unsigned count = LLVMGetNumMaskElements(shuffle), size = LLVMGetVectorSize(LLVMTypeOf(first));
    bool has_hole = false;
    for (unsigned i = 0; i < count && count <= COUNT_OF(picks); i++) {
        int pick = LLVMGetMaskValue(shuffle, i);
        has_hole |= pick < 0 || (pick >= (int)size && LLVMIsUndef(second));
        picks[i] = LLVMConstInt(LLVMInt32TypeInContext(front->context),
                                pick < 0 ? size : (unsigned)pick, false);
    }
    LLVMValueRef user = has_one_use(shuffle) ? LLVMGetUser(LLVMGetFirstUse(shuffle)) : NULL;
    bool is_seen = faithful && user && address_of(user) && !LLVMIsAAllocaInst(address_of(user));
    if (!has_hole || is_seen)
        return;
    build_before(front, shuffle);
    if (LLVMIsUndef(second))
        second = LLVMConstNull(LLVMTypeOf(first));
    replace_instruction(shuffle, LLVMBuildShuffleVector(front->builder, first, second,
                                                        LLVMConstVector(picks, count), ""));
}

/* A component past the end, as `hi.y` of a 3-vector is, reads as 0 and ignores what is written. */
static void define_component(struct front *front, LLVMValueRef access)
{
    LLVMValueRef vector = LLVMGetOperand(access, 0);
    LLVMValueRef index = LLVMGetOperand(access, LLVMGetNumOperands(access) - 1);
    if (!LLVMIsAConstantInt(index))
        freeze(front, access);
    else if (LLVMConstIntGetZExtValue(index) >= LLVMGetVectorSize(LLVMTypeOf(vector)))
        replace_instruction(
            access, LLVMIsAInsertElementInst(access) ? vector : LLVMConstNull(LLVMTypeOf(access)));
}

/* LLVM knows the size of a private or constant array, and makes poison of a read past its end. */
static bool may_read_past_array(LLVMValueRef load)
{
    LLVMValueRef address = address_of(load);
    bool is_element = LLVMIsAGetElementPtrInst(address)
                          ? !is_kind(LLVMGetGEPSourceElementType(address), LLVMStructTypeKind)
                          : LLVMIsAConstantExpr(address) != NULL;
    return is_element && space_of(address) != IR_GLOBAL && space_of(address) != IR_LOCAL;
}

static bool is_safe_divisor(LLVMValueRef divisor)
{
    if (!is_kind(LLVMTypeOf(divisor), LLVMVectorTypeKind))
        return LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor) &&
               divisor != LLVMConstAllOnes(LLVMTypeOf(divisor));
    bool is_safe = LLVMIsAConstant(divisor) && !LLVMIsAConstantExpr(divisor);
    for (unsigned i = 0; is_safe && i < LLVMGetVectorSize(LLVMTypeOf(divisor)); i++)
        is_safe = is_safe_divisor(LLVMGetAggregateElement(divisor, i));
    return is_safe;
}

/* An unsigned divisor becomes umax(divisor, 1), as in SIMT IR, and the importer drops the umax. A
 * signed one may also be -1, and is hidden until it is known to be neither. */
static void define_division(struct front *front, LLVMValueRef division, bool is_signed)
{
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMSetExact(division, false);
    if (is_safe_divisor(divisor))
        return;
    build_before(front, division);
    LLVMValueRef arguments[] = {divisor, LLVMConstNeg(LLVMConstAllOnes(type))};
    LLVMSetOperand(division, 1,
                   is_signed ? build_primitive(front, DIVISOR_NAME, type, divisor)
                             : build_intrinsic(front, "llvm.umax", arguments, 2));
}

/* Clang masks the count of a shift, but SPIR-V's translator does not. */
static bool may_shift_too_far(LLVMValueRef shift)
{
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    if (LLVMIsAConstantInt(count) && is_kind(LLVMTypeOf(count), LLVMIntegerTypeKind))
        return is_wide(LLVMTypeOf(count)) ||
               LLVMConstIntGetZExtValue(count) >= LLVMGetIntTypeWidth(LLVMTypeOf(count));
    return true;
}

/* The flag that makes clz(0), ctz(0) and abs(INT_MIN) poison. */
static void define_intrinsic(LLVMValueRef call)
{
    const char *name = callee_name(call);
    if (starts_with(name, "llvm.ctlz.") || starts_with(name, "llvm.cttz.") ||
        starts_with(name, "llvm.abs."))
        LLVMSetOperand(call, 1, LLVMConstNull(LLVMTypeOf(LLVMGetOperand(call, 1))));
}

void define_result(struct front *front, LLVMValueRef instruction, bool of_user, bool faithful)
{
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    if (of_user)
        define_operands(front, instruction);
    if (LLVMCanValueUseFastMathFlags(instruction) &&
        LLVMGetFastMathFlags(instruction) & (LLVMFastMathNoNaNs | LLVMFastMathNoInfs))
        freeze(front, instruction);
    switch (code) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: /* signed integers wrap */
        if (of_user)
            LLVMSetNSW(instruction, false);
        break;
    case LLVMFPToSI:
    case LLVMFPToUI:
        freeze(front, instruction);
        break;
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPTrunc:
        keep_overflow(front, instruction);
        break;
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMUDiv:
    case LLVMURem:
        define_division(front, instruction, code == LLVMSDiv || code == LLVMSRem);
        break;
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        if (of_user && may_shift_too_far(instruction))
            freeze(front, instruction);
        break;
    case LLVMExtractElement:
    case LLVMInsertElement:
        define_component(front, instruction);
        break;
    case LLVMShuffleVector:
        if (of_user)
            define_shuffle(front, instruction, faithful);
        break;
    case LLVMGetElementPtr: /* a pointer may leave its object and come back */
        LLVMGEPSetNoWrapFlags(instruction, 0);
        break;
    case LLVMLoad: /* a bool may hold any byte */
        LLVMSetMetadata(instruction, metadata_kind(front, "range"), NULL);
        if (of_user && !faithful && may_read_past_array(instruction))
            freeze(front, instruction);
        break;
    case LLVMTrunc:
        if (of_user)
            LLVMSetNUW(instruction, false);
        break;
    case LLVMCall:
        if (of_user)
            define_intrinsic(instruction);
        break;
    case LLVMUnreachable:
        if (of_user) {
            build_before(front, instruction);
            build_intrinsic(front, "llvm.trap", NULL, 0);
        }
        break;
    default:
        break;
    }
}

/* The importer drops a memset of this filler, so an array that stays in memory pays nothing. */
void fill_with_anything(struct front *front, LLVMValueRef variable)
{
    LLVMValueRef filler = build_primitive(front, FILLER_NAME, LLVMInt8TypeInContext(front->context),
                                          LLVMConstNull(LLVMInt32TypeInContext(front->context)));
    LLVMBuildMemSet(
        front->builder, variable, filler,
        long_constant(front, LLVMABISizeOfType(front->layout, LLVMGetAllocatedType(variable))),
        LLVMGetAlignment(variable));
}

static bool reveal_filler(LLVMValueRef filler)
{
    bool changed = false;
    EACH_USE (use, filler) {
        LLVMValueRef user = LLVMGetUser(use);
        for (int i = 0; !LLVMIsAMemSetInst(user) && i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperandUse(user, i) == use) {
                LLVMSetOperand(user, i, LLVMConstNull(LLVMTypeOf(filler)));
                changed = true;
                break;
            }
    }
    return changed;
}

bool reveal_values(struct front *front)
{
    bool changed = false;
    EACH_FUNCTION (function, front->module) {
        struct primitive primitive = primitive_of(front, function);
        bool is_filler =
            primitive.code == IR_UNDEFINED && !starts_with(name_of(function), UNWRITTEN_PREFIX);
        EACH_USE (use, function) {
            LLVMValueRef call = LLVMGetUser(use);
            if (is_filler) {
                changed |= reveal_filler(call);
            } else if (primitive.kind == PRIMITIVE_DIVISOR &&
                       is_safe_divisor(LLVMGetOperand(call, 0))) {
                replace_instruction(call, LLVMGetOperand(call, 0));
                changed = true;
            }
        }
    }
    return changed;
}
