/* Loads and stores: chooses between scalars, whole rows and scattered lanes by the address's shape.
 */
#include "compiler/codegen/emitter.h"
#include "compiler/llvm/lists.h"

#include <llvm-c/Target.h>

enum { LONG_STRETCH = 4 * CACHE_LINE };

/* LLVM would move the lines of a long stretch in any order, and the processor would stop fetching
 * ahead. Returns the number of lines, or 0 if the vector is short. */
static unsigned count_lines(struct emitter *e, LLVMTypeRef type, unsigned area)
{
    uint64_t bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(e->module), type);
    bool is_long = area == IR_GLOBAL && bytes >= LONG_STRETCH && bytes % CACHE_LINE == 0 &&
                   bytes <= (uint64_t)IR_MAX_WIDTH * CACHE_LINE;
    return is_long ? bytes / CACHE_LINE : 0;
}

static LLVMValueRef load_in_order(struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                                  unsigned count)
{
    LLVMValueRef lines[IR_MAX_WIDTH];
    unsigned length = LLVMGetVectorSize(type) / count;
    for (unsigned i = 0; i < count; i++) {
        lines[i] = load(e, with_lanes(LLVMGetElementType(type), length),
                        advance_by(e, pointer, (int64_t)i * CACHE_LINE), IR_GLOBAL);
        LLVMSetVolatile(lines[i], true);
    }
    return slice(e, concatenate(e, lines, count), 0, count * length);
}

static void store_in_order(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer,
                           unsigned count)
{
    unsigned length = lanes_of(value) / count;
    for (unsigned i = 0; i < count; i++)
        LLVMSetVolatile(store(e, slice(e, value, i * length, length),
                              advance_by(e, pointer, (int64_t)i * CACHE_LINE), IR_GLOBAL),
                        true);
}

LLVMValueRef masked_load(struct emitter *e, LLVMTypeRef type, LLVMValueRef pointer,
                         LLVMValueRef mask, unsigned area)
{
    unsigned lines = count_lines(e, type, area);
    if (is_full(mask) && lines)
        return load_in_order(e, type, pointer, lines);
    if (is_full(mask))
        return load(e, type, pointer, area);
    LLVMValueRef value = call_intrinsic(e, "llvm.masked.load", TYPES(type, e->pointer), 2,
                                        VALUES(pointer, mask, LLVMConstNull(type)), 3);
    /* LLVM 22 would move the load to a later blend under its mask, even past a store. */
    return LLVMBuildFreeze(e->builder, in_area(e, value, area), "");
}

void masked_store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask,
                  unsigned area)
{
    unsigned lines = count_lines(e, LLVMTypeOf(value), area);
    if (is_full(mask) && lines)
        store_in_order(e, value, pointer, lines);
    else if (is_full(mask))
        store(e, value, pointer, area);
    else
        in_area(e,
                call_intrinsic(e, "llvm.masked.store", TYPES(LLVMTypeOf(value), e->pointer), 2,
                               VALUES(value, pointer, mask), 3),
                area);
}

/* For memory that no other host thread sees. A load has to wait for a masked store to finish, but
 * reads straight from this one. */
void blended_store(struct emitter *e, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask,
                   unsigned area)
{
    if (!is_full(mask))
        value = choose(e, mask, value, load(e, LLVMTypeOf(value), pointer, area));
    store(e, value, pointer, area);
}

/* Instruction selection would make masked stores of those, unless they are volatile. */
void keep_blended_stores(LLVMValueRef function)
{
    EACH_INSTRUCTION (instruction, function)
        if (LLVMIsAStoreInst(instruction) && LLVMIsASelectInst(LLVMGetOperand(instruction, 0)) &&
            lanes_of(LLVMGetOperand(instruction, 0)))
            LLVMSetVolatile(instruction, true);
}

static struct access access_of(struct emitter *e, const struct ir_op *op)
{
    return (struct access){
        .address = op->operands[0],
        .space = op->space == IR_CONSTANT_SPACE ? IR_GLOBAL : op->space,
        .count = op->components,
        .size = ir_bytes(ir_access_type(op)),
        .alignment = op->code == IR_ATOMIC ? ir_bytes(op->type) : op->immediate,
        .element = type_of(e, ir_access_type(op), 0),
    };
}

LLVMValueRef whole_of(struct emitter *e, const struct access *store)
{
    return store->whole ? store->whole : interleave(e, store->values, store->count);
}

static void sort_components(struct emitter *e, struct access *load)
{
    if (load->whole && !load->values[0])
        deinterleave(e, load->whole, load->count, load->values);
}

static LLVMValueRef merge(struct emitter *e, LLVMValueRef a, LLVMValueRef b,
                          LLVMBasicBlockRef *from)
{
    LLVMValueRef phi = LLVMBuildPhi(e->builder, LLVMTypeOf(a), "");
    LLVMAddIncoming(phi, VALUES(a, b), from, 2);
    return phi;
}

typedef void access_method(struct emitter *e, struct access *access);

static void access_either_way(struct emitter *e, struct access *access, LLVMValueRef test,
                              access_method *if_true, access_method *if_false)
{
    LLVMBasicBlockRef ends[2] = {new_block(e), new_block(e)}, done = new_block(e);
    LLVMValueRef holds = LLVMBuildFreeze(e->builder, test, "");
    branch_seldom(e, LLVMBuildNot(e->builder, holds, ""), ends[1], ends[0]);

    struct access ways[2] = {*access, *access};
    ways[1].seldom = true;
    for (unsigned way = 0; way < 2; way++) {
        LLVMPositionBuilderAtEnd(e->builder, ends[way]);
        e->stamp = ++e->last_stamp;
        (way ? if_false : if_true)(e, &ways[way]);
        ends[way] = LLVMGetInsertBlock(e->builder);
    }
    bool in_order = ways[0].whole && ways[1].whole;
    for (unsigned way = 0; way < 2; way++) {
        LLVMPositionBuilderAtEnd(e->builder, ends[way]);
        if (!in_order)
            sort_components(e, &ways[way]);
        LLVMBuildBr(e->builder, done);
    }
    e->stamp = e->visit_stamp;
    LLVMPositionBuilderAtEnd(e->builder, done);
    if (!access->stores && in_order)
        access->whole = merge(e, ways[0].whole, ways[1].whole, ends);
    for (unsigned i = 0; !access->stores && !in_order && i < access->count; i++)
        access->values[i] = merge(e, ways[0].values[i], ways[1].values[i], ends);
}

static void access_full_rows(struct emitter *e, struct access *access)
{
    LLVMValueRef mask = e->mask;
    e->mask = integer(e->mask_type, 1);
    access_rows(e, access);
    e->mask = mask;
}

static void access_under_mask(struct emitter *e, struct access *access)
{
    bool guessed = shape_of(e->plan, access->address)->guessed;
    if (!suits_rows(e, access) || (guessed && access->seldom))
        access_scattered(e, access);
    else if (guessed)
        access_either_way(e, access, test_of(e, access->address), access_rows, access_scattered);
    else
        access_rows(e, access);
}

static void access_by_shape(struct emitter *e, struct access *access)
{
    if (suits_full_rows_better(e, access))
        access_either_way(e, access,
                          binary(e, LLVMAnd, every_lane(e, e->mask), test_of(e, access->address)),
                          access_full_rows, access_under_mask);
    else
        access_under_mask(e, access);
}

static LLVMValueRef pack(struct emitter *e, const struct access *store, LLVMTypeRef element)
{
    if (store->whole)
        return LLVMBuildBitCast(e->builder, store->whole, with_lanes(element, e->width), "");
    LLVMValueRef packed = LLVMConstNull(with_lanes(element, e->width));
    for (unsigned i = 0; i < store->count; i++) {
        LLVMValueRef part = to_width(e, to_bits(e, store->values[i]), element, false);
        packed = binary(e, LLVMOr, packed, binary_with(e, LLVMShl, part, 8UL * i * store->size));
    }
    return packed;
}

static void unpack(struct emitter *e, struct access *load, LLVMValueRef packed)
{
    load->whole =
        LLVMBuildBitCast(e->builder, packed, with_lanes(load->element, load->count * e->width), "");
    for (unsigned i = 0; i < load->count; i++)
        load->values[i] =
            from_bits(e, binary_with(e, LLVMLShr, packed, 8UL * i * load->size), load->element);
}

/* Small components that fill an integer, such as a uchar4's, move as that integer. So does a pair
 * of words that has to be gathered. */
static void access_vectors(struct emitter *e, struct access *access)
{
    unsigned total = access->count * access->size;
    bool packs = access->size < 4 || shape_of(e->plan, access->address)->spread == VARYING;
    if (access->count == 1 || !packs || total > 8 || total & (total - 1)) {
        access_by_shape(e, access);
        sort_components(e, access);
        return;
    }
    struct access packed = {access->address,
                            access->space,
                            1,
                            total,
                            access->alignment,
                            LLVMIntTypeInContext(e->context, 8 * total),
                            .stores = access->stores};
    if (access->stores)
        packed.values[0] = pack(e, access, packed.element);
    access_vectors(e, &packed);
    if (!access->stores)
        unpack(e, access, packed.values[0]);
}

/* Keeps LLVM from moving, merging or dropping an access that others may see. */
static void pin(struct emitter *e, const struct ir_op *op)
{
    if (op->code == IR_ATOMIC || (op->flags & IR_VOLATILE && op->space != IR_PRIVATE))
        LLVMBuildFence(e->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
}

/* Whether another thread could see an access out of order, unless the processor is told of it. */
static bool may_be_reordered(const struct emitter *e, const struct ir_op *op)
{
    return !e->target->keeps_order && (op->space == IR_GLOBAL || op->space == IR_GENERIC);
}

static void order_volatile(struct emitter *e, const struct ir_op *op, LLVMAtomicOrdering order)
{
    if (op->code != IR_ATOMIC && op->flags & IR_VOLATILE && may_be_reordered(e, op))
        LLVMBuildFence(e->builder, order, false, "");
}

/* Also takes an atomic load. Where the processor keeps order, any aligned load is one. */
void emit_load(struct emitter *e, const struct ir_op *op)
{
    struct access access = access_of(e, op);
    const struct shape *shape = shape_of(e->plan, access.address);
    unsigned count = is_uniform(shape) ? 1 : e->rows;
    bool as_scalars = shape->spread != VARYING && !shape->offsets && !shape->guessed;
    LLVMValueRef scalars[IR_MAX_COMPONENTS][MAX_ROWS];
    bool acquires = op->code == IR_ATOMIC && may_be_reordered(e, op);

    pin(e, op);
    for (unsigned row = 0; as_scalars && row < count; row++) {
        for (unsigned i = 0; i < access.count; i++)
            scalars[i][row] = load_for_row(e, &access, row, i);
        if (acquires) {
            LLVMSetAlignment(scalars[0][row], access.size);
            LLVMSetOrdering(scalars[0][row], LLVMAtomicOrderingSequentiallyConsistent);
        }
    }
    if (!as_scalars && acquires)
        access.values[0] = load_lanes_atomically(e, op);
    else if (!as_scalars)
        access_vectors(e, &access);
    order_volatile(e, op, LLVMAtomicOrderingAcquire);
    pin(e, op);

    e->held[op->id].whole = access.whole;
    e->held[op->id].whole_stamp = e->visit_stamp;
    bool single = access.count == 1;
    for (const struct ir_op *part = single ? op : op->next;
         part == op || (!single && part->code == IR_PART); part = part->next) {
        unsigned component = single ? 0 : part->immediate;
        if (as_scalars)
            define_rows(e, part, scalars[component], count);
        else
            define_vector(e, part, access.values[component]);
    }
}

/* Of lanes that write one place, the last prevails. */
static void store_uniform(struct emitter *e, const struct ir_op *op, const struct access *access)
{
    for (unsigned i = 0; i < access->count; i++) {
        const struct ir_op *operand = op->operands[1 + i];
        LLVMValueRef value = is_uniform(shape_of(e->plan, operand))
                                 ? scalar_of(e, operand, 0)
                                 : LLVMBuildExtractElement(e->builder, vector_of(e, operand),
                                                           last_lane(e, e->mask), "");
        LLVMValueRef address =
            advance_by(e, scalar_of(e, access->address, 0), (int64_t)i * access->size);
        store(e, value, address, access->space);
    }
}

static void watch_store(struct emitter *e, const struct ir_op *op)
{
    struct access old = access_of(e, op);
    const struct ir_op *before = load_before_update(op);
    if (before)
        old.values[0] = vector_of(e, before);
    else
        access_vectors(e, &old);
    for (unsigned i = 0; i < old.count; i++)
        count_change(e, old.values[i], vector_of(e, op->operands[1 + i]));
}

void emit_store(struct emitter *e, const struct ir_op *op)
{
    struct access access = access_of(e, op);
    access.stores = true;
    pin(e, op);
    if (e->plan->has_turns && op->flags & IR_VOLATILE && op->space != IR_PRIVATE)
        watch_store(e, op);
    order_volatile(e, op, LLVMAtomicOrderingRelease);
    if (is_uniform(shape_of(e->plan, access.address))) {
        store_uniform(e, op, &access);
    } else {
        for (unsigned i = 0; i < access.count; i++)
            access.values[i] = vector_of(e, op->operands[1 + i]);
        if (access.count > 1)
            access.whole = compute_in_order(e, op->operands + 1, access.count);
        access_vectors(e, &access);
    }
    pin(e, op);
}
