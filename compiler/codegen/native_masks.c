/* Rewrites the phis of masks, and the logic on them, in the form that the machine's comparisons
 * give and its blends take: a mask register for each machine vector if it has those, and otherwise
 * lanes of all ones or all zeros. Left alone, LLVM packs and unpacks a mask at every use.
 *
 * This runs last, since LLVM's own passes would undo it. */
#include "compiler/base/map.h"
#include "compiler/codegen/emitter.h"
#include "compiler/llvm/lists.h"

enum { MAX_PARTS = IR_MAX_WIDTH / 8 };

struct native {
    LLVMValueRef parts[MAX_PARTS];
};

struct rewrite {
    struct emitter *e;
    unsigned count, lanes;  /* the parts of a mask, and the lanes in each */
    unsigned machine_lanes; /* in one register */
    LLVMTypeRef element;    /* of a part */
    struct map natives;     /* by mask */
};

static bool is_logic(const struct rewrite *rewrite, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || LLVMTypeOf(value) != rewrite->e->mask_type)
        return false;
    LLVMOpcode code = LLVMGetInstructionOpcode(value);
    return code == LLVMPHI || code == LLVMAnd || code == LLVMOr || code == LLVMXor ||
           code == LLVMSelect || code == LLVMFreeze;
}

static LLVMValueRef to_mask(const struct rewrite *rewrite, LLVMValueRef part)
{
    return rewrite->element == rewrite->e->i1 ? part
                                              : compare_with(rewrite->e, LLVMIntSLT, part, 0);
}

static const struct native *native_of(struct rewrite *rewrite, LLVMValueRef mask);

static void convert_logic(struct rewrite *rewrite, LLVMValueRef mask, struct native *native)
{
    struct emitter *e = rewrite->e;
    LLVMOpcode code = LLVMGetInstructionOpcode(mask);
    const struct native *of[3] = {NULL};
    for (int i = 0; code != LLVMPHI && i < LLVMGetNumOperands(mask); i++)
        if (lanes_of(LLVMGetOperand(mask, i)))
            of[i] = native_of(rewrite, LLVMGetOperand(mask, i));

    LLVMPositionBuilderBefore(e->builder, mask);
    for (unsigned i = 0; i < rewrite->count; i++) {
        LLVMValueRef part[3];
        for (unsigned k = 0; k < 3; k++)
            part[k] = of[k] ? of[k]->parts[i] : LLVMGetOperand(mask, 0);
        if (code == LLVMPHI)
            native->parts[i] =
                LLVMBuildPhi(e->builder, with_lanes(rewrite->element, rewrite->lanes), "");
        else if (code == LLVMFreeze)
            native->parts[i] = LLVMBuildFreeze(e->builder, part[0], "");
        else if (code == LLVMSelect)
            native->parts[i] =
                choose(e, of[0] ? to_mask(rewrite, part[0]) : part[0], part[1], part[2]);
        else
            native->parts[i] = binary(e, code, part[0], part[1]);
    }
}

/* The one truth that a mask repeats in every lane, or NULL. */
static LLVMValueRef repeated_truth(LLVMValueRef mask)
{
    LLVMValueRef first = LLVMIsAShuffleVectorInst(mask) ? LLVMGetOperand(mask, 0) : NULL;
    if (!first || !LLVMIsAInsertElementInst(first) || !LLVMIsNull(LLVMGetOperand(first, 2)))
        return NULL;
    for (unsigned lane = 0; lane < lanes_of(mask); lane++)
        if (LLVMGetMaskValue(mask, lane))
            return NULL;
    return LLVMGetOperand(first, 1);
}

static LLVMValueRef convert_part(struct rewrite *rewrite, LLVMValueRef mask, unsigned part)
{
    struct emitter *e = rewrite->e;
    LLVMValueRef truth = repeated_truth(mask);
    if (!truth)
        return to_width(e, slice(e, mask, part * rewrite->lanes, rewrite->lanes), rewrite->element,
                        true);
    if (rewrite->element != e->i1)
        return splat(e, to_width(e, truth, rewrite->element, true), rewrite->lanes);
    truth = to_width(e, truth, LLVMIntTypeInContext(e->context, rewrite->lanes), true);
    return LLVMBuildBitCast(e->builder, truth, with_lanes(e->i1, rewrite->lanes), "");
}

static const struct native *native_of(struct rewrite *rewrite, LLVMValueRef mask)
{
    struct emitter *e = rewrite->e;
    struct native *native = map_get(&rewrite->natives, mask);
    if (native)
        return native;
    native = ARENA_NEW(e->arena, struct native, 1);
    map_set(e->arena, &rewrite->natives, mask, native);
    if (is_logic(rewrite, mask)) {
        convert_logic(rewrite, mask, native);
        return native;
    }
    if (LLVMIsAInstruction(mask))
        LLVMPositionBuilderBefore(e->builder, LLVMGetNextInstruction(mask));
    for (unsigned i = 0; i < rewrite->count; i++)
        native->parts[i] = convert_part(rewrite, mask, i);
    return native;
}

static void fill_phi(struct rewrite *rewrite, LLVMValueRef phi)
{
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++) {
        struct native value = *native_of(rewrite, LLVMGetIncomingValue(phi, edge));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, edge);
        for (unsigned i = 0; i < rewrite->count; i++)
            LLVMAddIncoming(native_of(rewrite, phi)->parts[i], &value.parts[i], &from, 1);
    }
}

/* LLVMOr if the user only asks whether any lane is set, LLVMAnd if whether all are, and else 0. */
static LLVMOpcode reduction_of(LLVMValueRef user)
{
    LLVMUseRef use = LLVMIsABitCastInst(user) && !lanes_of(user) ? LLVMGetFirstUse(user) : NULL;
    LLVMValueRef test = use && !LLVMGetNextUse(use) ? LLVMIsAICmpInst(LLVMGetUser(use)) : NULL;
    if (!test || LLVMGetICmpPredicate(test) > LLVMIntNE)
        return 0;
    LLVMValueRef other = LLVMGetOperand(test, 1);
    return LLVMIsNull(other) ? LLVMOr : is_full(other) ? LLVMAnd : 0;
}

/* The test then looks at one machine vector. */
static void reduce_first(struct rewrite *rewrite, LLVMValueRef bits, LLVMOpcode how,
                         const struct native *native)
{
    struct emitter *e = rewrite->e;
    unsigned length = rewrite->machine_lanes;
    LLVMValueRef sum = slice(e, native->parts[0], 0, length);
    for (unsigned lane = length; lane < e->width; lane += length)
        sum = binary(e, how, sum,
                     slice(e, native->parts[lane / rewrite->lanes], lane % rewrite->lanes, length));
    LLVMValueRef test = LLVMGetUser(LLVMGetFirstUse(bits));
    LLVMValueRef fewer = mask_bits(e, to_mask(rewrite, sum));
    LLVMSetOperand(test, 0, fewer);
    LLVMSetOperand(test, 1, integer(LLVMTypeOf(fewer), how == LLVMOr ? 0 : UINT64_MAX));
    LLVMInstructionEraseFromParent(bits);
}

static void redirect_users(struct rewrite *rewrite, LLVMValueRef mask)
{
    struct emitter *e = rewrite->e;
    const struct native *native = native_of(rewrite, mask);
    for (LLVMUseRef use; (use = LLVMGetFirstUse(mask));) {
        LLVMValueRef user = LLVMGetUser(use), whole = LLVMGetPoison(e->mask_type);
        LLVMPositionBuilderBefore(e->builder, user);
        if (reduction_of(user)) {
            reduce_first(rewrite, user, reduction_of(user), native);
            continue;
        }
        if (!is_logic(rewrite, user))
            whole = to_mask(rewrite, concatenate(e, native->parts, rewrite->count));
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == mask)
                LLVMSetOperand(user, i, whole);
    }
}

/* The width of the elements that most comparisons and blends work on: 32 or 64 bits. */
static unsigned usual_bits(struct emitter *e, LLVMValueRef function)
{
    LLVMTypeRef wide[] = {type_of(e, IR_I64, e->width), type_of(e, IR_F64, e->width)};
    int balance = 0;
    EACH_INSTRUCTION (instruction, function) {
        if (!LLVMIsACmpInst(instruction) && !LLVMIsASelectInst(instruction))
            continue;
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 1));
        if (lanes_of(instruction) && type != e->mask_type)
            balance += type == wide[0] || type == wide[1] ? 1 : -1;
    }
    return balance > 0 ? 64 : 32;
}

void use_native_masks(struct emitter *e, LLVMValueRef function)
{
    unsigned bits = usual_bits(e, function), lanes = e->target->vector_bits / bits;
    struct rewrite rewrite = {
        e, 1, e->width, lanes, LLVMIntTypeInContext(e->context, bits), .natives = {0}};
    /* A mask in more registers than this costs less packed. */
    if (e->width > MAX_PARTS * lanes)
        return;
    if (e->target->has_mask_registers) {
        if (e->width <= lanes)
            return;
        rewrite.count = e->width / lanes;
        rewrite.lanes = lanes;
        rewrite.element = e->i1;
    }
    LIST(LLVMValueRef) logic = {0};
    EACH_INSTRUCTION (instruction, function)
        if (is_logic(&rewrite, instruction))
            LIST_PUSH(e->arena, logic, instruction);
    LIST_EACH (mask, logic)
        native_of(&rewrite, *mask);
    LIST_EACH (mask, logic)
        if (LLVMIsAPHINode(*mask))
            fill_phi(&rewrite, *mask);
    LIST_EACH (mask, logic)
        redirect_users(&rewrite, *mask);
    LIST_EACH (mask, logic)
        LLVMInstructionEraseFromParent(*mask);
}
