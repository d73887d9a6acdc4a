/* Notes for --check=numbers. Each works out, beside the user's operation, whether that went wrong.
 * The built-ins' own arithmetic may overflow on purpose, so only their results are looked at. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"
#include "compiler/front/optimize/optimize.h"

#include <math.h>

enum { MOST_ARGUMENTS = 3 };

/* One component of an operation. */
struct operation {
    struct front *front;
    LLVMValueRef result, operands[MOST_ARGUMENTS];
    unsigned count;
    char sign; /* of an operator, or 0 */
};

static LLVMTypeRef scalar_type(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return is_kind(type, LLVMVectorTypeKind) ? LLVMGetElementType(type) : type;
}

static bool is_real(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(scalar_type(value));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool is_integer(LLVMValueRef value)
{
    return is_kind(scalar_type(value), LLVMIntegerTypeKind) && !is_wide(scalar_type(value));
}

static LLVMValueRef as_double(struct front *front, LLVMValueRef real)
{
    return LLVMBuildFPCast(front->builder, real, LLVMDoubleTypeInContext(front->context), "");
}

static LLVMValueRef compare(struct front *front, LLVMRealPredicate how, LLVMValueRef real,
                            double bound)
{
    LLVMValueRef wide = as_double(front, real);
    return LLVMBuildFCmp(front->builder, how, wide, LLVMConstReal(LLVMTypeOf(wide), bound), "");
}

static LLVMValueRef is_finite(struct front *front, LLVMValueRef real)
{
    return compare(front, LLVMRealOLT, build_intrinsic(front, "llvm.fabs", &real, 1), INFINITY);
}

static void note(const struct operation *it, enum ir_number_fault fault, LLVMValueRef is_fault,
                 bool is_signed)
{
    struct front *front = it->front;
    LLVMTypeRef word = LLVMInt64TypeInContext(front->context);
    struct ir_number_note what = {
        fault, it->sign, LLVMSizeOfTypeInBits(front->layout, LLVMTypeOf(it->result)), is_signed};
    uint32_t packed;
    memcpy(&packed, &what, sizeof(packed));
    LLVMValueRef operands[2 + MOST_ARGUMENTS] = {is_fault, long_constant(front, packed)};
    unsigned count = 2;
    for (unsigned i = 0; i < it->count; i++) {
        LLVMValueRef operand = it->operands[i];
        if (is_real(operand))
            operands[count++] =
                LLVMBuildBitCast(front->builder, as_double(front, operand), word, "");
        else if (fault >= IR_OVERFLOW)
            operands[count++] = LLVMBuildIntCast2(front->builder, operand, word, is_signed, "");
    }
    build_note(front, IR_NOTE_NUMBER, operands, count);
}

static void note_not_finite(const struct operation *it)
{
    struct front *front = it->front;
    LLVMValueRef is_new = LLVMBuildNot(front->builder, is_finite(front, it->result), "");
    for (unsigned i = 0; i < it->count; i++)
        if (is_real(it->operands[i]))
            is_new = LLVMBuildAnd(front->builder, is_new, is_finite(front, it->operands[i]), "");
    LLVMValueRef is_nan = compare(front, LLVMRealUNO, it->result, 0);
    LLVMValueRef new_nan = LLVMBuildAnd(front->builder, is_new, is_nan, "");
    note(it, IR_NEW_NAN, new_nan, true);
    note(it, IR_NEW_INFINITY, LLVMBuildXor(front->builder, is_new, new_nan, ""), true);
}

static void note_conversion(struct operation *it, const char *rounding, bool is_signed)
{
    struct front *front = it->front;
    double end = ldexp(1, (int)LLVMGetIntTypeWidth(LLVMTypeOf(it->result)) - is_signed);
    LLVMValueRef wide = as_double(front, it->operands[0]);
    LLVMValueRef whole = build_intrinsic(front, rounding, &wide, 1);
    note(it, IR_BAD_CONVERSION,
         LLVMBuildOr(front->builder, compare(front, LLVMRealULT, whole, is_signed ? -end : 0),
                     compare(front, LLVMRealUGE, whole, end), ""),
         is_signed);
}

static LLVMValueRef equals(struct front *front, LLVMValueRef integer, uint64_t value)
{
    return LLVMBuildICmp(front->builder, LLVMIntEQ, integer,
                         LLVMConstInt(LLVMTypeOf(integer), value, (int64_t)value < 0), "");
}

static void note_division(const struct operation *it, bool is_signed)
{
    struct front *front = it->front;
    uint64_t least = UINT64_MAX << (LLVMGetIntTypeWidth(LLVMTypeOf(it->result)) - 1);
    note(it, IR_ZERO_DIVISOR, equals(front, it->operands[1], 0), is_signed);
    if (is_signed)
        note(it, IR_OVERFLOW,
             LLVMBuildAnd(front->builder, equals(front, it->operands[0], least),
                          equals(front, it->operands[1], UINT64_MAX), ""),
             true);
}

static void note_overflow(struct operation *it, const char *intrinsic)
{
    LLVMValueRef both = build_intrinsic(it->front, intrinsic, it->operands, 2);
    note(it, IR_OVERFLOW, LLVMBuildExtractValue(it->front->builder, both, 1, ""), true);
}

static void note_wide_factors(struct operation *it, bool is_signed)
{
    LLVMBuilderRef builder = it->front->builder;
    LLVMTypeRef type = LLVMTypeOf(it->result);
    LLVMValueRef bias = LLVMConstInt(type, is_signed << 23, false);
    LLVMValueRef bits = LLVMBuildOr(builder, LLVMBuildAdd(builder, it->operands[0], bias, ""),
                                    LLVMBuildAdd(builder, it->operands[1], bias, ""), "");
    it->count = 2;
    it->sign = '*';
    note(it, IR_WIDE_FACTOR,
         LLVMBuildICmp(builder, LLVMIntUGE, bits, LLVMConstInt(type, 1 << 24, false), ""),
         is_signed);
}

/* Such a function only passes on a value that was made elsewhere. */
static bool moves_values(const char *name)
{
    return strstr(name, "shuffle") || strstr(name, "_group_") || starts_with(name, "__spirv_Group");
}

static void note_call(struct operation *it, LLVMValueRef callee)
{
    struct mangled_name name = {.base = name_of(callee)};
    bool is_mangled = demangle(it->front->scratch, name_of(callee), &name);
    if (is_real(it->result) && is_real(it->operands[0]) && !moves_values(name.base)) {
        note_not_finite(it);
    } else if (is_mangled && (!strcmp(name.base, "mul24") || !strcmp(name.base, "mad24"))) {
        note_wide_factors(it, !strcmp(name.parameters.items[0].element, "i"));
    } else if (starts_with(name.base, "convert_") && !strstr(name.base, "_sat") &&
               is_real(it->operands[0]) && !is_real(it->result)) {
        note_conversion(it,
                        strstr(name.base, "_rte")   ? "llvm.rint"
                        : strstr(name.base, "_rtp") ? "llvm.ceil"
                        : strstr(name.base, "_rtn") ? "llvm.floor"
                                                    : "llvm.trunc",
                        !starts_with(name.base, "convert_u"));
    }
}

static void note_component(struct operation *it, LLVMValueRef instruction)
{
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    if (code == LLVMCall)
        note_call(it, callee_of(instruction));
    else if (code == LLVMFPToSI || code == LLVMFPToUI)
        note_conversion(it, "llvm.trunc", code == LLVMFPToSI);
    else if (is_real(instruction))
        note_not_finite(it);
    else if (it->sign == '/' || it->sign == '%')
        note_division(it, code == LLVMSDiv || code == LLVMSRem);
    else if (LLVMGetNSW(instruction))
        note_overflow(it, code == LLVMAdd   ? "llvm.sadd.with.overflow"
                          : code == LLVMSub ? "llvm.ssub.with.overflow"
                                            : "llvm.smul.with.overflow");
}

static LLVMValueRef component(struct front *front, LLVMValueRef value, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_kind(type, LLVMVectorTypeKind))
        return value;
    return LLVMBuildExtractElement(front->builder, value,
                                   long_constant(front, index % LLVMGetVectorSize(type)), "");
}

static unsigned components_of(LLVMValueRef value)
{
    return is_kind(LLVMTypeOf(value), LLVMVectorTypeKind) ? LLVMGetVectorSize(LLVMTypeOf(value))
                                                          : 1;
}

/* The number of its first operands that are numbers, or 0 if it is no operation on those. */
static unsigned number_operands(struct call_graph *graph, LLVMValueRef instruction, char sign)
{
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    if (!is_real(instruction) && !is_integer(instruction))
        return 0;
    if (sign || code == LLVMFPToSI || code == LLVMFPToUI || code == LLVMFPTrunc)
        return sign ? 2 : 1;
    const struct function *callee = map_get(&graph->functions, callee_of(instruction));
    unsigned count = 0;
    while (callee && !callee->from_unit && count < LLVMGetNumArgOperands(instruction) &&
           count < MOST_ARGUMENTS &&
           (is_real(LLVMGetOperand(instruction, count)) ||
            is_integer(LLVMGetOperand(instruction, count))))
        count++;
    return count;
}

void note_numbers(struct call_graph *graph, LLVMValueRef instruction)
{
    static const char signs[] = {[LLVMAdd] = '+',  [LLVMFAdd] = '+', [LLVMSub] = '-',
                                 [LLVMFSub] = '-', [LLVMMul] = '*',  [LLVMFMul] = '*',
                                 [LLVMUDiv] = '/', [LLVMSDiv] = '/', [LLVMFDiv] = '/',
                                 [LLVMURem] = '%', [LLVMSRem] = '%'};
    struct front *front = graph->library.front;
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    char sign = code < COUNT_OF(signs) ? signs[code] : 0;
    unsigned count = number_operands(graph, instruction, sign);
    if (!count)
        return;
    build_before(front, instruction);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(front->builder);
    LLVMPositionBuilderBefore(front->builder, LLVMGetNextInstruction(instruction));
    LLVMSetCurrentDebugLocation2(front->builder, location);
    /* A function such as dot makes one number of all the components. */
    bool is_reduction = components_of(LLVMGetOperand(instruction, 0)) > components_of(instruction);
    for (unsigned i = 0; i < components_of(instruction); i++) {
        struct operation it = {front, component(front, instruction, i), .count = count, sign};
        for (unsigned j = 0; j < count; j++) {
            LLVMValueRef whole = LLVMGetOperand(instruction, j);
            it.operands[j] = component(front, whole, i);
            for (unsigned k = 1; is_reduction && is_real(whole) && k < components_of(whole); k++)
                it.operands[j] = LLVMBuildSelect(front->builder, is_finite(front, it.operands[j]),
                                                 component(front, whole, k), it.operands[j], "");
        }
        note_component(&it, instruction);
    }
}
