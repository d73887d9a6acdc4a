/* Atomics and fences. Lanes take their turns one after another. A work-group stays on one host
 * thread, so local memory needs no lock.
 *
 * Every other atomic is sequentially consistent, whatever its order, and volatile loads and stores
 * acquire and release. So a kernel that works on one processor does on all. */
#include "compiler/codegen/emitter.h"

struct atomic {
    const struct ir_op *op;
    enum ir_combine what;
    LLVMTypeRef type;
    struct addresses addresses;
    LLVMValueRef address, value; /* if they are uniform */
};

static void add_changes(struct emitter *e, LLVMValueRef changed)
{
    size_t field = FIELD(changed);
    changed = to_width(e, LLVMBuildFreeze(e->builder, changed, ""), e->i32, false);
    store_field(e, binary(e, LLVMAdd, load_field(e, e->i32, field), changed), field);
}

/* Counts a write, by the active lanes, that may have replaced `old` with something else. */
void count_change(struct emitter *e, LLVMValueRef old, LLVMValueRef new)
{
    LLVMValueRef differs = compare(e, LLVMIntNE, to_bits(e, old), to_bits(e, new));
    add_changes(e, any_lane(e, binary(e, LLVMAnd, differs, e->mask)));
}

static LLVMValueRef new_value(struct emitter *e, enum ir_combine what, LLVMValueRef old,
                              LLVMValueRef expected, LLVMValueRef value)
{
    if (what != IR_ATOMIC_COMPARE_EXCHANGE)
        return combine(e, what, old, value);
    return choose(e, compare(e, LLVMIntEQ, to_bits(e, old), to_bits(e, expected)), value, old);
}

static LLVMAtomicRMWBinOp locked_operation(const struct atomic *atomic)
{
    static const LLVMAtomicRMWBinOp on_integers[] = {
        [IR_COMBINE_ADD] = LLVMAtomicRMWBinOpAdd,   [IR_COMBINE_MIN] = LLVMAtomicRMWBinOpMin,
        [IR_COMBINE_MAX] = LLVMAtomicRMWBinOpMax,   [IR_COMBINE_UMIN] = LLVMAtomicRMWBinOpUMin,
        [IR_COMBINE_UMAX] = LLVMAtomicRMWBinOpUMax, [IR_COMBINE_AND] = LLVMAtomicRMWBinOpAnd,
        [IR_COMBINE_OR] = LLVMAtomicRMWBinOpOr,     [IR_COMBINE_XOR] = LLVMAtomicRMWBinOpXor,
    };
    if (atomic->what > IR_COMBINE_XOR)
        return LLVMAtomicRMWBinOpXchg;
    if (!ir_is_float(atomic->op->type))
        return on_integers[atomic->what];
    return atomic->what == IR_COMBINE_MIN   ? LLVMAtomicRMWBinOpFMin
           : atomic->what == IR_COMBINE_MAX ? LLVMAtomicRMWBinOpFMax
                                            : LLVMAtomicRMWBinOpFAdd;
}

static LLVMValueRef load_atomically(struct emitter *e, LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef value = LLVMBuildLoad2(e->builder, type, address, "");
    LLVMSetOrdering(value, LLVMAtomicOrderingSequentiallyConsistent);
    return value;
}

/* A load first: when lanes contend, most of them fail, and need not take the cache line. */
static LLVMValueRef compare_exchange(struct emitter *e, LLVMValueRef address, LLVMValueRef expected,
                                     LLVMValueRef value)
{
    LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMTypeRef type = LLVMTypeOf(value);
    expected = to_bits(e, expected);
    LLVMValueRef seen = load_atomically(e, LLVMTypeOf(expected), address);
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(e->builder), new_block(e)}, done = new_block(e);
    LLVMBuildCondBr(e->builder, compare(e, LLVMIntEQ, seen, expected), from[1], done);

    LLVMPositionBuilderAtEnd(e->builder, from[1]);
    LLVMValueRef pair = LLVMBuildAtomicCmpXchg(e->builder, address, expected, to_bits(e, value),
                                               order, order, false);
    LLVMValueRef found = LLVMBuildExtractValue(e->builder, pair, 0, "");
    LLVMBuildBr(e->builder, done);

    LLVMPositionBuilderAtEnd(e->builder, done);
    LLVMValueRef old = LLVMBuildPhi(e->builder, LLVMTypeOf(expected), "");
    LLVMAddIncoming(old, VALUES(seen, found), from, 2);
    return from_bits(e, old, type);
}

static LLVMValueRef update(struct emitter *e, const struct atomic *atomic, LLVMValueRef address,
                           LLVMValueRef expected, LLVMValueRef value)
{
    if (atomic->op->space == IR_LOCAL) {
        LLVMValueRef old = load(e, atomic->type, address, IR_LOCAL);
        store(e, new_value(e, atomic->what, old, expected, value), address, IR_LOCAL);
        return old;
    }
    if (atomic->what == IR_ATOMIC_LOAD)
        return load_atomically(e, atomic->type, address);
    LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMValueRef old = atomic->what == IR_ATOMIC_COMPARE_EXCHANGE
                           ? compare_exchange(e, address, expected, value)
                           : LLVMBuildAtomicRMW(e->builder, locked_operation(atomic), address,
                                                value, order, false);
    /* Programs for OpenCL 1.x follow an atomic with a volatile load, as in Dekker's lock. */
    if (!e->target->updates_fence && IR_ATOMIC_ORDER(atomic->op->immediate) == IR_NO_ORDER)
        LLVMBuildFence(e->builder, order, false, "");
    return old;
}

static void update_lane(struct emitter *e, LLVMValueRef lane, const void *context)
{
    const struct atomic *atomic = context;
    unsigned size = ir_bytes(atomic->op->type);
    LLVMValueRef address = atomic->address, value = atomic->value, expected = NULL;
    if (!address)
        address = address_of_lane(e, &atomic->addresses, lane);
    if (!value)
        value = load(e, atomic->type, lane_address(e, SCRATCH_DATA, lane, size), IR_GENERIC);
    if (atomic->what == IR_ATOMIC_COMPARE_EXCHANGE)
        expected = load(e, atomic->type, lane_address(e, SCRATCH_OTHER, lane, size), IR_GENERIC);
    LLVMValueRef old = update(e, atomic, address, expected, value);
    if (e->plan->values[atomic->op->id].used || e->plan->has_turns)
        store(e, old, lane_address(e, SCRATCH_RESULT, lane, size), IR_GENERIC);
}

/* Lanes that update one integer combine their values first, and each works out what it would have
 * found. */
static LLVMValueRef update_together(struct emitter *e, const struct atomic *atomic,
                                    LLVMValueRef values)
{
    LLVMValueRef all = reduce_lanes(e, atomic->what, values, e->width);
    all = LLVMBuildExtractElement(e->builder, all, integer(e->i32, 0), "");
    LLVMValueRef old = splat(e, update(e, atomic, atomic->address, NULL, all), e->width);
    return combine(e, atomic->what, old, scan_lanes(e, atomic->what, values, true));
}

/* Lanes that swap at one address. All that expect something other than it holds fail at once, and
 * the first of the others tries. */
static LLVMValueRef swap_together(struct emitter *e, const struct atomic *atomic,
                                  LLVMValueRef expected, LLVMValueRef values)
{
    unsigned size = ir_bytes(atomic->op->type);
    LLVMValueRef waiting = new_alloca(e, e->mask_type), found = new_alloca(e, LLVMTypeOf(values));
    LLVMBasicBlockRef look = new_block(e), swap = new_block(e), done = new_block(e);
    spill(e, values, SCRATCH_DATA);
    LLVMBuildStore(e->builder, e->mask, waiting);
    LLVMBuildStore(e->builder, values, found);
    LLVMBuildBr(e->builder, look);

    LLVMPositionBuilderAtEnd(e->builder, look);
    LLVMValueRef held = load_atomically(e, atomic->type, atomic->address);
    LLVMValueRef lanes = read_alloca(e, waiting), seen = splat(e, held, e->width);
    LLVMBuildStore(e->builder, choose(e, lanes, seen, read_alloca(e, found)), found);
    lanes =
        binary(e, LLVMAnd, lanes, compare(e, LLVMIntEQ, to_bits(e, seen), to_bits(e, expected)));
    LLVMBuildCondBr(e->builder, any_lane(e, lanes), swap, done);

    /* A lane that loses to another thread looks again with the rest. */
    LLVMPositionBuilderAtEnd(e->builder, swap);
    LLVMValueRef first = first_lane(e, lanes);
    LLVMValueRef value =
        load(e, atomic->type, lane_address(e, SCRATCH_DATA, first, size), IR_GENERIC);
    LLVMValueRef old = update(e, atomic, atomic->address, held, value);
    LLVMValueRef won = compare(e, LLVMIntEQ, to_bits(e, old), to_bits(e, held));
    LLVMValueRef winner = binary(e, LLVMShl, to_width(e, won, e->i64, false), first);
    LLVMBuildStore(e->builder, binary(e, LLVMXor, lanes, mask_from_bits(e, winner)), waiting);
    LLVMBuildBr(e->builder, look);

    LLVMPositionBuilderAtEnd(e->builder, done);
    return read_alloca(e, found);
}

/* Lanes that all ask the same of one address, where a second time changes nothing. The first does
 * it, and the others find what it has left. */
static LLVMValueRef update_once(struct emitter *e, const struct atomic *atomic,
                                LLVMValueRef expected)
{
    LLVMValueRef old = update(e, atomic, atomic->address, expected, atomic->value);
    LLVMValueRef left = new_value(e, atomic->what, old, expected, atomic->value);
    if (e->plan->has_turns)
        add_changes(e, compare(e, LLVMIntNE, to_bits(e, old), to_bits(e, left)));
    LLVMValueRef first = splat(e, to_width(e, first_lane(e, e->mask), e->i32, false), e->width);
    return choose(e, compare(e, LLVMIntEQ, sequence(e->i32, e->width, 1), first),
                  splat(e, old, e->width), splat(e, left, e->width));
}

static LLVMValueRef update_in_turn(struct emitter *e, struct atomic *atomic, LLVMValueRef expected,
                                   LLVMValueRef values)
{
    if (!atomic->address) {
        atomic->addresses = split_addresses(e, atomic->op->operands[0]);
        spill(e, atomic->addresses.indices, SCRATCH_ADDRESS);
    }
    if (!atomic->value)
        spill(e, values, SCRATCH_DATA);
    if (expected)
        spill(e, expected, SCRATCH_OTHER);
    for_each_lane(e, atomic->op->space == IR_LOCAL, update_lane, atomic);
    return load(e, LLVMTypeOf(values), scratch(e, SCRATCH_RESULT), IR_GENERIC);
}

static LLVMValueRef if_uniform(struct emitter *e, const struct ir_op *op)
{
    return is_uniform(shape_of(e->plan, op)) ? scalar_of(e, op, 0) : NULL;
}

LLVMValueRef load_lanes_atomically(struct emitter *e, const struct ir_op *op)
{
    LLVMTypeRef type = type_of(e, op->type, 0);
    struct atomic atomic = {op, IR_ATOMIC_LOAD, type, .value = LLVMConstNull(type)};
    return update_in_turn(e, &atomic, NULL, splat(e, atomic.value, e->width));
}

void emit_atomic(struct emitter *e, const struct ir_op *op)
{
    enum ir_combine what = IR_ATOMIC_WHAT(op->immediate);
    if (what == IR_ATOMIC_LOAD) {
        emit_load(e, op);
        return;
    }
    const struct ir_op *operand = op->operands[op->operand_count - 1];
    struct atomic atomic = {op, what, type_of(e, op->type, 0),
                            .address = if_uniform(e, op->operands[0]),
                            .value = if_uniform(e, operand)};
    LLVMValueRef one_expected = op->operand_count == 3 ? if_uniform(e, op->operands[1]) : NULL;
    if (atomic.address && atomic.value && what > IR_ATOMIC_LOAD &&
        (op->operand_count < 3 || one_expected)) {
        define_vector(e, op, update_once(e, &atomic, one_expected));
        return;
    }
    LLVMValueRef values = vector_of(e, operand);
    LLVMValueRef expected = op->operand_count == 3 ? vector_of(e, op->operands[1]) : NULL;
    LLVMValueRef old;
    if (atomic.address && expected)
        old = swap_together(e, &atomic, expected, values);
    else if (atomic.address && what <= IR_COMBINE_XOR && ir_is_integer(op->type))
        old = update_together(e, &atomic, values);
    else
        old = update_in_turn(e, &atomic, expected, values);
    if (e->plan->has_turns)
        count_change(e, old, new_value(e, what, old, expected, values));
    define_vector(e, op, old);
}

/* Any fence keeps LLVM from moving, merging or dropping accesses. One that other threads can tell
 * is for the processor too; where that keeps order, only a sequential one becomes an instruction.
 */
void emit_fence(struct emitter *e, const struct ir_op *op)
{
    unsigned scope = IR_ATOMIC_SCOPE(op->immediate), order = IR_ATOMIC_ORDER(op->immediate);
    bool other_threads = (scope == IR_SCOPE_DEVICE || scope == IR_SCOPE_ALL) && order != IR_RELAXED;
    bool is_sequential = !other_threads || order == IR_NO_ORDER || order == IR_SEQUENTIAL;
    LLVMBuildFence(e->builder,
                   is_sequential ? LLVMAtomicOrderingSequentiallyConsistent
                                 : LLVMAtomicOrderingAcquireRelease,
                   !other_threads, "");
}
