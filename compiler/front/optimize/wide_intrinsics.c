/* Spells out intrinsics on integers of over 64 bits, in the few instructions that the importer has
 * for those. It runs after the optimiser, which makes such intrinsics of plain C. */
#include "compiler/front/common/llvm.h"
#include "compiler/front/optimize/optimize.h"

struct wide_call {
    struct front *front;
    LLVMBuilderRef builder;
    LLVMValueRef call, a, b;
    unsigned bits;
    bool is_signed;
};

static LLVMValueRef number(LLVMValueRef like, uint64_t value)
{
    return LLVMConstInt(LLVMTypeOf(like), value, false);
}

static LLVMValueRef cast(const struct wide_call *wide, LLVMValueRef value, unsigned bits,
                         bool is_signed)
{
    return LLVMBuildIntCast2(wide->builder, value, LLVMIntTypeInContext(wide->front->context, bits),
                             is_signed, "");
}

static LLVMValueRef is_less(const struct wide_call *wide, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(wide->builder, wide->is_signed ? LLVMIntSLT : LLVMIntULT, a, b, "");
}

static LLVMValueRef extreme(const struct wide_call *wide, bool least, LLVMValueRef a,
                            LLVMValueRef b)
{
    return LLVMBuildSelect(wide->builder, is_less(wide, a, b), least ? a : b, least ? b : a, "");
}

/* Applies the intrinsic to each word of `value`, whose width is a multiple of 64. */
static LLVMValueRef by_words(const struct wide_call *wide, const char *name, LLVMValueRef value)
{
    LLVMBuilderRef builder = wide->builder;
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    bool leading = !strcmp(name, "llvm.ctlz"), counts_zeros = leading || !strcmp(name, "llvm.cttz");
    bool reverses = !counts_zeros && strcmp(name, "llvm.ctpop") != 0;
    LLVMValueRef result = number(value, 0),
                 is_defined = LLVMConstNull(LLVMInt1TypeInContext(wide->front->context));
    for (unsigned done = 0; done < bits; done += 64) {
        unsigned first = leading || reverses ? done : bits - 64 - done;
        LLVMValueRef word =
            cast(wide, LLVMBuildLShr(builder, value, number(value, first), ""), 64, false);
        LLVMValueRef own =
            cast(wide,
                 build_intrinsic(wide->front, name, (LLVMValueRef[]){word, is_defined},
                                 1 + counts_zeros),
                 bits, false);
        if (reverses)
            result = LLVMBuildShl(builder, result, number(value, 64), "");
        result = LLVMBuildAdd(builder, result, own, "");
        if (counts_zeros)
            result = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, word, ""), result, own, "");
    }
    return result;
}

static LLVMValueRef count_or_reverse(const struct wide_call *wide, const char *name)
{
    LLVMBuilderRef builder = wide->builder;
    unsigned spare = -wide->bits % 64;
    LLVMValueRef padded = cast(wide, wide->a, wide->bits + spare, false),
                 result = by_words(wide, name, padded);
    if (!strcmp(name, "llvm.ctlz"))
        result = LLVMBuildSub(builder, result, number(result, spare), "");
    else if (!strcmp(name, "llvm.cttz"))
        result = extreme(wide, true, result, number(result, wide->bits));
    else if (strcmp(name, "llvm.ctpop") != 0)
        result = LLVMBuildLShr(builder, result, number(result, spare), "");
    return cast(wide, result, wide->bits, false);
}

static LLVMValueRef funnel_shift(const struct wide_call *wide, bool left)
{
    LLVMBuilderRef builder = wide->builder;
    unsigned bits = wide->bits;
    LLVMValueRef count = cast(wide, LLVMGetOperand(wide->call, 2), 64, false),
                 both = cast(wide, wide->a, 2 * bits, false);
    count = LLVMBuildURem(builder, count, number(count, bits), "");
    count = left ? LLVMBuildSub(builder, number(count, bits), count, "") : count;
    both = LLVMBuildOr(builder, LLVMBuildShl(builder, both, number(both, bits), ""),
                       cast(wide, wide->b, 2 * bits, false), "");
    return cast(wide, LLVMBuildLShr(builder, both, cast(wide, count, 2 * bits, false), ""), bits,
                false);
}

/* The exact result is worked out in over twice the width, and then clamped or compared. */
static LLVMValueRef past_the_range(struct wide_call *wide, const char *name)
{
    LLVMBuilderRef builder = wide->builder;
    unsigned bits = 2 * wide->bits + 2;
    bool is_signed = wide->is_signed;
    LLVMOpcode code = starts_with(name, "add")   ? LLVMAdd
                      : starts_with(name, "sub") ? LLVMSub
                                                 : LLVMMul;
    LLVMValueRef exact = LLVMBuildBinOp(builder, code, cast(wide, wide->a, bits, is_signed),
                                        cast(wide, wide->b, bits, is_signed), "");
    LLVMValueRef most = LLVMBuildLShr(builder, LLVMConstAllOnes(LLVMTypeOf(exact)),
                                      number(exact, bits - wide->bits + is_signed), "");
    wide->is_signed = true;
    LLVMValueRef clamped = extreme(wide, false, extreme(wide, true, exact, most),
                                   is_signed ? LLVMConstNot(most) : number(exact, 0));
    if (strstr(name, ".sat"))
        return cast(wide, clamped, wide->bits, false);
    LLVMValueRef pair = LLVMBuildInsertValue(builder, LLVMGetPoison(LLVMTypeOf(wide->call)),
                                             cast(wide, exact, wide->bits, false), 0, "");
    return LLVMBuildInsertValue(builder, pair,
                                LLVMBuildICmp(builder, LLVMIntNE, exact, clamped, ""), 1, "");
}

static LLVMValueRef spell_out(struct wide_call *wide, const char *name)
{
    static const char *const on_words[] = {"llvm.ctlz", "llvm.cttz", "llvm.ctpop", "llvm.bswap",
                                           "llvm.bitreverse"};
    LLVMBuilderRef builder = wide->builder;
    for (size_t i = 0; i < COUNT_OF(on_words); i++)
        if (starts_with(name, on_words[i]))
            return count_or_reverse(wide, on_words[i]);
    name += strlen("llvm.");
    if (starts_with(name, "fsh"))
        return funnel_shift(wide, name[3] == 'l');
    wide->is_signed = *name != 'u';
    if (starts_with(name, "abs."))
        return extreme(wide, false, wide->a, LLVMBuildNeg(builder, wide->a, ""));
    if (starts_with(name + 1, "min.") || starts_with(name + 1, "max."))
        return extreme(wide, name[2] == 'i', wide->a, wide->b);
    if (starts_with(name + 1, "cmp."))
        return LLVMBuildSub(
            builder,
            LLVMBuildZExt(builder, is_less(wide, wide->b, wide->a), LLVMTypeOf(wide->call), ""),
            LLVMBuildZExt(builder, is_less(wide, wide->a, wide->b), LLVMTypeOf(wide->call), ""),
            "");
    if (starts_with(name + 1, "add.") || starts_with(name + 1, "sub.") ||
        starts_with(name + 1, "mul.with"))
        return past_the_range(wide, name + 1);
    return NULL;
}

void spell_out_wide_intrinsics(struct front *front)
{
    EACH_FUNCTION (function, front->module) {
        if (!LLVMGetIntrinsicID(function) || !LLVMCountParams(function) ||
            !is_wide(LLVMTypeOf(LLVMGetParam(function, 0))))
            continue;
        EACH_USE (use, function) {
            LLVMValueRef call = LLVMGetUser(use), a = LLVMGetOperand(call, 0);
            struct wide_call wide = {
                front, front->builder,          call,
                a,     LLVMGetOperand(call, 1), LLVMGetIntTypeWidth(LLVMTypeOf(a)),
                false};
            build_before(front, call);
            LLVMValueRef result = spell_out(&wide, name_of(function));
            if (result)
                replace_instruction(call, result);
        }
    }
}
