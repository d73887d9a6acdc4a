/* Replaces instructions that SIMT IR has no op for by calls of built-ins: clang's __builtin math,
 * division and conversion of `long long`, and empty asm statements. */
#include "compiler/front/calls/substitutes.h"

#include "compiler/front/calls/primitives.h"
#include "compiler/front/common/llvm.h"

#include <stdlib.h>

enum { MOST_ARGUMENTS = 3, WIDEST = 128 };

static const char *mangle_type(struct arena *arena, LLVMTypeRef type)
{
    if (is_kind(type, LLVMVectorTypeKind))
        return arena_format(arena, "Dv%u_%s", LLVMGetVectorSize(type),
                            mangle_type(arena, LLVMGetElementType(type)));
    return is_kind(type, LLVMHalfTypeKind)     ? "Dh"
           : is_kind(type, LLVMFloatTypeKind)  ? "f"
           : is_kind(type, LLVMDoubleTypeKind) ? "d"
                                               : "i";
}

static LLVMValueRef call_symbol(struct front *front, const char *symbol, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef types[MOST_ARGUMENTS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    return build_call(front, declare_function(front, symbol, type), arguments, count);
}

/* A pointer among the arguments points at a `pointee`. */
static LLVMValueRef call_built_in(struct front *front, const char *name, LLVMTypeRef result,
                                  LLVMValueRef *arguments, unsigned count, LLVMTypeRef pointee)
{
    struct arena *arena = front->scratch;
    const char *symbol = arena_format(arena, "_Z%zu%s", strlen(name), name);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(arguments[i]);
        symbol = is_kind(type, LLVMPointerTypeKind)
                     ? arena_format(arena, "%sPU3AS%u%s", symbol, space_of(arguments[i]),
                                    mangle_type(arena, pointee))
                     : arena_format(arena, "%s%s", symbol, mangle_type(arena, type));
    }
    return call_symbol(front, symbol, result, arguments, count);
}

enum math_form {
    PLAIN,
    ROUNDS_TO_INTEGER,
    GIVES_TWO, /* LLVM's gives a pair, and OpenCL C's stores the second */
};

/* By the name of LLVM's intrinsic, or of C's function without its suffix for the type. */
static const struct math {
    const char *name, *built_in;
    enum math_form form;
} math[] = {
#define SAME(name) {#name, #name, PLAIN}
    SAME(acos),
    SAME(acosh),
    SAME(asin),
    SAME(asinh),
    SAME(atan),
    SAME(atan2),
    SAME(atanh),
    SAME(cbrt),
    SAME(cos),
    SAME(cosh),
    SAME(erf),
    SAME(erfc),
    SAME(exp),
    SAME(exp10),
    SAME(exp2),
    SAME(expm1),
    SAME(fdim),
    SAME(hypot),
    SAME(ilogb),
    SAME(ldexp),
    SAME(lgamma),
    SAME(log),
    SAME(log10),
    SAME(log1p),
    SAME(log2),
    SAME(logb),
    SAME(nextafter),
    SAME(pow),
    SAME(remainder),
    SAME(remquo),
    SAME(round),
    SAME(sin),
    SAME(sinh),
    SAME(tan),
    SAME(tanh),
    SAME(tgamma),
    {"powi", "pown", PLAIN},
    {"scalbn", "ldexp", PLAIN},
    {"lrint", "rint", ROUNDS_TO_INTEGER},
    {"llrint", "rint", ROUNDS_TO_INTEGER},
    {"lround", "round", ROUNDS_TO_INTEGER},
    {"llround", "round", ROUNDS_TO_INTEGER},
    {"frexp", "frexp", GIVES_TWO},
    {"modf", "modf", GIVES_TWO},
    {"sincos", "sincos", GIVES_TWO},
};

static const struct math *math_of(LLVMValueRef call)
{
    LLVMValueRef callee = callee_of(call);
    if (!callee || !LLVMIsDeclaration(callee) || !LLVMGetNumArgOperands(call) ||
        LLVMGetNumArgOperands(call) > MOST_ARGUMENTS)
        return NULL;
    const char *name = name_of(callee) + (LLVMGetIntrinsicID(callee) ? strlen("llvm.") : 0);
    for (const struct math *each = math; *name != '_' && each < math + COUNT_OF(math); each++) {
        const char *rest = starts_with(name, each->name) ? name + strlen(each->name) : "?";
        bool gives_two = is_kind(LLVMTypeOf(call), LLVMStructTypeKind);
        if ((!*rest || *rest == '.' || strcmp(rest, "f") == 0) &&
            gives_two == (each->form == GIVES_TWO))
            return each;
    }
    return NULL;
}

static LLVMValueRef call_for_two(struct front *front, const char *name, LLVMValueRef call)
{
    LLVMBuilderRef builder = front->builder;
    LLVMTypeRef pair = LLVMTypeOf(call), second = element_type(pair, 1);
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    build_before(front, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMBuildAlloca(builder, second, "")};
    build_before(front, call);
    LLVMValueRef first = call_built_in(front, name, element_type(pair, 0), arguments, 2, second);
    first = LLVMBuildInsertValue(builder, LLVMConstNull(pair), first, 0, "");
    return LLVMBuildInsertValue(builder, first, LLVMBuildLoad2(builder, second, arguments[1], ""),
                                1, "");
}

static LLVMValueRef substitute_math(struct front *front, LLVMValueRef call,
                                    const struct math *known)
{
    if (known->form == GIVES_TWO)
        return call_for_two(front, known->built_in, call);
    LLVMValueRef arguments[MOST_ARGUMENTS] = {0};
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMTypeRef result = LLVMTypeOf(known->form == PLAIN ? call : arguments[0]);
    LLVMValueRef value = call_built_in(front, known->built_in, result, arguments, count,
                                       LLVMInt32TypeInContext(front->context));
    return known->form == PLAIN ? value
                                : LLVMBuildFPToSI(front->builder, value, LLVMTypeOf(call), "");
}

/* NULL past 128 bits, which the importer refuses. */
static LLVMValueRef substitute_wide(struct front *front, LLVMValueRef instruction, LLVMOpcode code)
{
    LLVMBuilderRef builder = front->builder;
    LLVMValueRef arguments[] = {LLVMGetOperand(instruction, 0), NULL};
    LLVMTypeRef type = LLVMTypeOf(instruction), wide = LLVMIntTypeInContext(front->context, WIDEST);
    LLVMTypeRef doubles = LLVMDoubleTypeInContext(front->context);
    bool to_float = code == LLVMSIToFP || code == LLVMUIToFP;
    bool is_signed = code == LLVMSDiv || code == LLVMSRem || code == LLVMSIToFP;
    LLVMTypeRef integer = to_float ? LLVMTypeOf(arguments[0]) : type;
    if (!is_wide(integer) || LLVMGetIntTypeWidth(integer) > WIDEST)
        return NULL;
    if (code == LLVMFPToSI || code == LLVMFPToUI) {
        arguments[0] = LLVMBuildFPCast(builder, arguments[0], doubles, "");
        return LLVMBuildTrunc(builder, call_symbol(front, "__wide_from_double", wide, arguments, 1),
                              type, "");
    }
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        arguments[i] =
            LLVMBuildIntCast2(builder, LLVMGetOperand(instruction, i), wide, is_signed, "");
    const char *name = code == LLVMSDiv || code == LLVMUDiv ? "div"
                       : !to_float                          ? "rem"
                       : type == doubles                    ? "_to_double"
                                                            : "_to_float";
    name = arena_format(front->scratch, "__wide_%c%s", is_signed ? 's' : 'u', name);
    if (!to_float)
        return LLVMBuildTrunc(builder, call_symbol(front, name, wide, arguments, 2), type, "");
    LLVMTypeRef result = type == doubles ? type : LLVMFloatTypeInContext(front->context);
    return LLVMBuildFPCast(builder, call_symbol(front, name, result, arguments, 1), type, "");
}

/* An empty asm statement keeps accesses in their places. An output is the input that is tied to it,
 * as in "=r,0", and otherwise 0. Outputs in memory, "=*m", are arguments as inputs are. */
static LLVMValueRef substitute_asm(struct front *front, LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    if (strspn(text, " \t\n") < length)
        return NULL;
    LLVMValueRef kept = build_keep(front, NULL);
    LLVMTypeRef type = LLVMTypeOf(call);
    if (is_kind(type, LLVMVoidTypeKind))
        return kept;
    LLVMValueRef result = LLVMConstNull(type);
    char *rest = arena_string(front->scratch,
                              LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length));
    unsigned argument = 0, output_count = 0,
             *outputs = ARENA_NEW(front->scratch, unsigned, length + 1), place = 0;
    for (char *constraint, *end; (constraint = strtok_r(rest, ",", &rest)) && *constraint != '~';
         place++) {
        if (*constraint == '=' && constraint[1] != '*') {
            outputs[place] = output_count++;
            continue;
        }
        LLVMValueRef input = LLVMGetOperand(call, argument++);
        unsigned long tied = strtoul(constraint, &end, 10);
        if (end == constraint)
            continue;
        bool is_pair = is_kind(type, LLVMStructTypeKind);
        if (LLVMTypeOf(input) != (is_pair ? element_type(type, outputs[tied]) : type))
            return NULL;
        result = is_pair ? LLVMBuildInsertValue(front->builder, result, input, outputs[tied], "")
                         : input;
    }
    return result;
}

static LLVMValueRef substitute(struct front *front, LLVMValueRef instruction)
{
    LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    switch (code) {
    case LLVMFRem:
        return call_built_in(
            front, "fmod", LLVMTypeOf(instruction),
            (LLVMValueRef[]){LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)}, 2,
            NULL);
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
    case LLVMSIToFP:
    case LLVMUIToFP:
    case LLVMFPToSI:
    case LLVMFPToUI:
        return substitute_wide(front, instruction, code);
    case LLVMCall:
        if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            return substitute_asm(front, instruction);
        return math_of(instruction) ? substitute_math(front, instruction, math_of(instruction))
                                    : NULL;
    default:
        return NULL;
    }
}

void substitute_built_ins(struct front *front, LLVMValueRef function)
{
    EACH_INSTRUCTION (instruction, function)
        /* What replaces llrint ends in a conversion that needs replacing too. */
        for (LLVMValueRef old = instruction, new; LLVMIsAInstruction(old); old = new) {
            build_before(front, old);
            if (!(new = substitute(front, old)))
                break;
            replace_instruction(old, new);
        }
}
