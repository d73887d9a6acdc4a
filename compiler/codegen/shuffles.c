/* Moves elements between and inside vectors. */
#include "compiler/codegen/emitter.h"

#include <string.h>

enum { MAX_ELEMENTS = IR_MAX_WIDTH * IR_MAX_COMPONENTS };

/* `picks` index the elements of `a` and then of `b`, which may be NULL for zeros. */
LLVMValueRef shuffle(struct emitter *e, LLVMValueRef a, LLVMValueRef b, const unsigned *picks,
                     unsigned count)
{
    LLVMValueRef indices[MAX_ELEMENTS];
    for (unsigned i = 0; i < count; i++)
        indices[i] =
            picks[i] == NO_PICK ? LLVMGetPoison(e->i32) : LLVMConstInt(e->i32, picks[i], false);
    return LLVMBuildShuffleVector(e->builder, a, b ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  LLVMConstVector(indices, count), "");
}

static LLVMValueRef strided(struct emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned first,
                            unsigned stride, unsigned count)
{
    unsigned picks[MAX_ELEMENTS];
    for (unsigned i = 0; i < count; i++)
        picks[i] = first + i * stride;
    return shuffle(e, a, b, picks, count);
}

LLVMValueRef slice(struct emitter *e, LLVMValueRef vector, unsigned first, unsigned count)
{
    return count == lanes_of(vector) ? vector : strided(e, vector, NULL, first, 1, count);
}

/* The parts have one length. Zeros fill the result up to a power of two of them. */
LLVMValueRef concatenate(struct emitter *e, const LLVMValueRef *parts, unsigned count)
{
    LLVMValueRef level[IR_MAX_WIDTH] = {0};
    memcpy(level, parts, count * sizeof(*parts));
    for (; count > 1; count = (count + 1) / 2)
        for (unsigned i = 0; i < count; i += 2)
            level[i / 2] = strided(e, level[i], i + 1 < count ? level[i + 1] : NULL, 0, 1,
                                   2 * lanes_of(level[i]));
    return level[0];
}

/* A power of two of parts is separated in rounds of odd and even, which takes n log n two-source
 * permutes where a shuffle for each part would take n squared. */
void deinterleave(struct emitter *e, LLVMValueRef vector, unsigned count, LLVMValueRef *parts)
{
    unsigned length = lanes_of(vector) / count;
    if (count & (count - 1)) {
        for (unsigned i = 0; i < count; i++)
            parts[i] = strided(e, vector, NULL, i, count, length);
        return;
    }
    for (unsigned i = 0; i < count; i++)
        parts[i] = slice(e, vector, i * length, length);
    for (unsigned round = 1; round < count; round *= 2) {
        LLVMValueRef next[IR_MAX_COMPONENTS];
        for (unsigned i = 0; i < count; i += 2) {
            next[i / 2] = strided(e, parts[i], parts[i + 1], 0, 2, length);
            next[(count + i) / 2] = strided(e, parts[i], parts[i + 1], 1, 2, length);
        }
        for (unsigned i = 0; i < count; i++)
            parts[i] = next[i];
    }
}

/* Within each four elements, alternates runs of `a` and `b`, from the lower or the upper half. */
static LLVMValueRef unpack_fours(struct emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned run,
                                 unsigned half)
{
    unsigned length = lanes_of(a), picks[IR_MAX_WIDTH];
    for (unsigned i = 0; i < length; i++)
        picks[i] = i / 4 * 4 + 2 * half + i % 4 / (2 * run) + i % run + i / run % 2 * length;
    return shuffle(e, a, b, picks, length);
}

/* From a vector of four for each of `count` lanes, gives a vector for each of the four. */
void transpose_fours(struct emitter *e, const LLVMValueRef *fours, unsigned count,
                     LLVMValueRef *parts)
{
    LLVMValueRef rows[4];
    for (unsigned row = 0; row < 4; row++) {
        LLVMValueRef every_fourth[IR_MAX_WIDTH / 4] = {0};
        for (unsigned lane = row; lane < count; lane += 4)
            every_fourth[lane / 4] = fours[lane];
        rows[row] = concatenate(e, every_fourth, count / 4);
    }
    for (unsigned i = 0; i < 4; i++)
        parts[i] = unpack_fours(e, unpack_fours(e, rows[0], rows[1], 1, i / 2),
                                unpack_fours(e, rows[2], rows[3], 1, i / 2), 2, i % 2);
}

static LLVMValueRef zip(struct emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned first)
{
    unsigned length = lanes_of(a), picks[IR_MAX_WIDTH];
    for (unsigned i = 0; i < length; i++)
        picks[i] = first + i / 2 + i % 2 * length;
    return shuffle(e, a, b, picks, length);
}

LLVMValueRef interleave(struct emitter *e, const LLVMValueRef *parts, unsigned count)
{
    unsigned length = lanes_of(parts[0]);
    if (count & (count - 1)) {
        unsigned picks[MAX_ELEMENTS];
        for (unsigned i = 0; i < count * length; i++)
            picks[i] = i % count * length + i / count;
        return shuffle(e, concatenate(e, parts, count), NULL, picks, count * length);
    }
    LLVMValueRef level[IR_MAX_COMPONENTS], next[IR_MAX_COMPONENTS];
    for (unsigned i = 0; i < count; i++)
        level[i] = parts[i];
    for (unsigned round = 1; round < count; round *= 2) {
        for (unsigned i = 0; i < count; i++)
            next[i] = zip(e, level[i / 2], level[(count + i) / 2], i % 2 * length / 2);
        for (unsigned i = 0; i < count; i++)
            level[i] = next[i];
    }
    return concatenate(e, level, count);
}

/* As an integer, because LLVM would join masks a bit at a time. */
static LLVMValueRef spread_truths(struct emitter *e, const LLVMValueRef *truths, unsigned count)
{
    unsigned length = e->width / count;
    LLVMValueRef none = integer(e->i64, 0), bits = none;
    for (unsigned row = 0; row < count; row++) {
        LLVMValueRef lanes = integer(e->i64, UINT64_MAX >> (64 - length) << row * length);
        bits = binary(e, LLVMOr, bits, choose(e, truths[row], lanes, none));
    }
    return mask_from_bits(e, bits);
}

/* The lanes of a machine vector from `first` on, as a mask that LLVM cannot see is constant. */
static LLVMValueRef lanes_from(struct emitter *e, unsigned first, unsigned length)
{
    LLVMTypeRef type = LLVMFunctionType(e->i32, &e->i32, 1, false);
    LLVMValueRef copy =
        LLVMGetInlineAsm(type, "", 0, "=r,0", 4, false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef *known = &e->hidden_masks[first];
    if (!*known)
        *known =
            LLVMBuildCall2(e->prologue, type, copy, VALUES(integer(e->i32, ~0U << first)), 1, "");
    LLVMValueRef bits = to_width(e, *known, LLVMIntTypeInContext(e->context, length), false);
    return LLVMBuildBitCast(e->builder, bits, with_lanes(e->i1, length), "");
}

/* Repeats each of `count` scalars over its share of the lanes. Where several share a machine
 * vector, a masked broadcast for each beats the permutes that LLVM would choose. */
LLVMValueRef spread_rows(struct emitter *e, const LLVMValueRef *scalars, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(scalars[0]);
    if (type == e->i1 && count > 1)
        return spread_truths(e, scalars, count);
    unsigned share = e->width / count, length = share, words = e->target->vector_bits / 32;
    if (e->target->has_mask_registers && e->width >= words && share < words &&
        (type == e->i32 || type == type_of(e, IR_F32, 0)))
        length = words;
    LLVMValueRef parts[MAX_ROWS];
    for (unsigned row = 0; row < count; row++) {
        LLVMValueRef *part = &parts[row * share / length], all = splat(e, scalars[row], length);
        unsigned first = row * share % length;
        *part = first ? choose(e, lanes_from(e, first, length), all, *part) : all;
    }
    return concatenate(e, parts, e->width / length);
}
