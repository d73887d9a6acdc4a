/* Accesses whose lanes may be anywhere: gathers and scatters, or a loop over the active lanes. */
#include "compiler/codegen/emitter.h"

enum { MAX_LANE_LOADS = 256 }; /* that a kernel gets as straight code, which is slow to compile */

static int64_t step_of(const struct ir_op *offset)
{
    return (int64_t)(offset->operands[1]->immediate * offset->immediate);
}

static bool is_short_step(const struct ir_op *offset)
{
    return offset->operands[1]->code == IR_CONSTANT && step_of(offset) > -(1 << 16) &&
           step_of(offset) < 1 << 16;
}

/* Whether the op is an offset whose operands are at hand. */
static bool opens_up(const struct emitter *e, const struct ir_op *op)
{
    const struct value_plan *value = &e->plan->values[op->id];
    return op->code == IR_OFFSET && !e->plan->variant.large && (value->lazy || value->recomputed);
}

static void add_term(struct emitter *e, struct addresses *sum, LLVMValueRef indices, uint64_t scale)
{
    if (sum->indices) {
        uint64_t common = (sum->scale | scale) & -(sum->scale | scale);
        indices = binary(e, LLVMAdd, binary_with(e, LLVMMul, sum->indices, sum->scale / common),
                         binary_with(e, LLVMMul, indices, scale / common));
        scale = common;
    }
    sum->indices = indices;
    sum->scale = scale;
}

/* Ends a chain of offsets at a pointer that is at most a constant apart between lanes. */
static bool add_root(struct emitter *e, struct addresses *sum, const struct ir_op *op)
{
    const struct shape *shape = shape_of(e->plan, op);
    struct span span = offset_span(e->plan, shape);
    if (shape->spread == VARYING || shape->guessed || span.low < -(1 << 23) ||
        span.high > 1 << 23 || (!has_one_base(shape) && e->rows > 1 && op->code != IR_VARIABLE))
        return false;
    sum->root = scalar_of(e, op, 0);
    if (!shape->offsets)
        return true;
    LLVMValueRef offsets[IR_MAX_WIDTH];
    for (unsigned lane = 0; lane < e->width; lane++)
        offsets[lane] = integer(e->i32, e->rows > 1 && !shape->rows_agree
                                            ? lane * shape->offsets[1]
                                            : shape->offsets[lane % e->row_length]);
    add_term(e, sum, LLVMConstVector(offsets, e->width), 1);
    return true;
}

static bool is_signed_word(const struct ir_op *index)
{
    return index->code == IR_SEXT || (index->code == IR_ZEXT && index->operands[0]->type < IR_I32);
}

/* Indices that wrap at 32 bits reach every byte of a small object, from a root that is near it. A
 * root that may be far away is moved back to its object, by whole steps. False if that is unknown.
 */
static bool move_root_near(struct emitter *e, struct addresses *sum, const struct ir_op *root)
{
    const struct ir_op *object = e->plan->addresses[root->id].object;
    if (root->code == IR_PARAMETER || root->code == IR_VARIABLE)
        return true;
    if (!object)
        return false;
    LLVMValueRef start = emit_source(e, object, 0);
    LLVMValueRef distance = binary(e, LLVMSub, to_bits(e, sum->root), to_bits(e, start));
    LLVMValueRef steps = binary_with(e, LLVMAShr, distance, __builtin_ctzll(sum->scale));
    sum->root = advance(e, sum->root, LLVMBuildNeg(e->builder, steps, ""), sum->scale);
    sum->indices =
        binary(e, LLVMAdd, sum->indices, splat(e, to_width(e, steps, e->i32, false), e->width));
    return true;
}

/* A gather takes twice as many 32-bit indices as it does pointers. */
struct addresses split_addresses(struct emitter *e, const struct ir_op *address)
{
    struct addresses sum = {0};
    const struct ir_op *op = address;
    int64_t constant = 0;
    unsigned terms = 0;
    bool is_exact = true; /* the one index is 32 bits with a sign, as the gather's is */
    for (; !is_uniform(shape_of(e->plan, op)) && opens_up(e, op); op = op->operands[0]) {
        const struct ir_op *index = op->operands[1];
        if (is_short_step(op)) {
            constant += step_of(op);
        } else if (op->immediate) {
            add_term(e, &sum, to_width(e, vector_of(e, index), e->i32, false), op->immediate);
            is_exact &=
                !terms++ && is_signed_word(index) && op->immediate <= 8 && 8 % op->immediate == 0;
        }
    }
    if (!add_root(e, &sum, op) || !sum.indices)
        return (struct addresses){NULL, vector_of(e, address), 1};
    sum.root = advance_by(e, sum.root, constant);
    uint64_t scale = (sum.scale | 8) & -(sum.scale | 8);
    sum.indices = binary_with(e, LLVMMul, sum.indices, sum.scale / scale);
    sum.scale = scale;
    if ((is_exact && is_uniform(shape_of(e->plan, op))) || move_root_near(e, &sum, op))
        return sum;
    return (struct addresses){NULL, vector_of(e, address), 1};
}

/* The indices must have been spilled to SCRATCH_ADDRESS. */
LLVMValueRef address_of_lane(struct emitter *e, const struct addresses *spilled, LLVMValueRef lane)
{
    if (!spilled->root)
        return load(e, e->pointer, lane_address(e, SCRATCH_ADDRESS, lane, 8), IR_GENERIC);
    LLVMValueRef index = load(e, e->i32, lane_address(e, SCRATCH_ADDRESS, lane, 4), IR_GENERIC);
    return advance(e, spilled->root, index, spilled->scale);
}

static LLVMValueRef pointers_of(struct emitter *e, const struct addresses *addresses, int64_t bytes)
{
    if (!addresses->root)
        return advance_by(e, addresses->indices, bytes);
    return advance(e, advance_by(e, addresses->root, bytes), addresses->indices, addresses->scale);
}

static LLVMValueRef gather(struct emitter *e, LLVMTypeRef element, LLVMValueRef pointers,
                           unsigned area)
{
    LLVMTypeRef type = with_lanes(element, e->width);
    return in_area(e,
                   call_intrinsic(e, "llvm.masked.gather", TYPES(type, LLVMTypeOf(pointers)), 2,
                                  VALUES(pointers, e->mask, LLVMConstNull(type)), 3),
                   area);
}

/* Reads the aligned word around each small element, which is on the same page. */
static LLVMValueRef gather_small(struct emitter *e, const struct access *access,
                                 struct addresses addresses)
{
    LLVMValueRef spare = binary_with(e, LLVMAnd, to_bits(e, addresses.root), 3);
    LLVMValueRef root = advance(e, addresses.root, LLVMBuildNeg(e->builder, spare, ""), 1);
    LLVMValueRef bytes =
        binary(e, LLVMAdd, binary_with(e, LLVMMul, addresses.indices, addresses.scale),
               splat(e, to_width(e, spare, e->i32, false), e->width));
    LLVMValueRef words = advance(e, root, binary_with(e, LLVMAnd, bytes, ~3U), 1);
    LLVMValueRef shift = binary_with(e, LLVMShl, binary_with(e, LLVMAnd, bytes, 3), 3);
    words = binary(e, LLVMLShr, gather(e, e->i32, words, access->space), shift);
    return to_width(e, words, access->element, false);
}

struct lane_copy {
    const struct access *access;
    struct addresses addresses;
};

static void copy_lane(struct emitter *e, LLVMValueRef lane, const void *context)
{
    const struct lane_copy *copy = context;
    const struct access *access = copy->access;
    LLVMTypeRef type = with_lanes(access->element, access->count > 1 ? access->count : 0);
    LLVMValueRef memory = address_of_lane(e, &copy->addresses, lane);
    LLVMValueRef buffer = lane_address(e, SCRATCH_DATA, lane, access->count * access->size);
    if (access->stores)
        store(e, load(e, type, buffer, IR_GENERIC), memory, access->space);
    else
        store(e, load(e, type, memory, access->space), buffer, IR_GENERIC);
}

static void access_by_lanes(struct emitter *e, struct access *access, struct addresses addresses)
{
    spill(e, addresses.indices, SCRATCH_ADDRESS);
    if (access->stores)
        spill(e, whole_of(e, access), SCRATCH_DATA);
    for_each_lane(e, !access->seldom, copy_lane, &(struct lane_copy){access, addresses});
    if (access->stores)
        return;
    LLVMTypeRef type = with_lanes(access->element, access->count * e->width);
    access->whole = load(e, type, scratch(e, SCRATCH_DATA), IR_GENERIC);
}

/* Four words for each lane, sorted in registers. An idle lane reads what an active one does. */
static void load_fours(struct emitter *e, struct access *access, struct addresses addresses)
{
    if (!is_full(e->mask)) {
        LLVMValueRef safe =
            LLVMBuildExtractElement(e->builder, addresses.indices, first_lane(e, e->mask), "");
        addresses.indices = choose(e, e->mask, addresses.indices, splat(e, safe, e->width));
    }
    spill(e, addresses.indices, SCRATCH_ADDRESS);
    LLVMValueRef fours[IR_MAX_WIDTH];
    for (unsigned lane = 0; lane < e->width; lane++)
        fours[lane] = load(e, with_lanes(access->element, 4),
                           address_of_lane(e, &addresses, integer(e->i64, lane)), access->space);
    transpose_fours(e, fours, e->width, access->values);
}

void access_scattered(struct emitter *e, struct access *access)
{
    struct addresses addresses = split_addresses(e, access->address);
    bool gathers = e->target->has_gathers && !access->stores && access->count <= 2;
    bool scatters = e->target->has_scatters && access->stores && access->count == 1 &&
                    (access->seldom || !has_room_to_unroll(e));
    if (gathers && access->size >= 4) {
        for (unsigned i = 0; i < access->count; i++) {
            LLVMValueRef pointers = pointers_of(e, &addresses, (int64_t)i * access->size);
            access->values[i] = gather(e, access->element, pointers, access->space);
        }
    } else if (gathers && access->count == 1 && addresses.root &&
               access->alignment >= access->size) {
        access->values[0] = gather_small(e, access, addresses);
    } else if (!access->stores && access->count == 4 && access->size == 4 && !access->seldom &&
               (e->lane_loads += e->width) <= MAX_LANE_LOADS) {
        load_fours(e, access, addresses);
    } else if (scatters && access->size >= 4) {
        LLVMValueRef value = access->values[0], pointers = pointers_of(e, &addresses, 0);
        in_area(e,
                call_intrinsic(e, "llvm.masked.scatter",
                               TYPES(LLVMTypeOf(value), LLVMTypeOf(pointers)), 2,
                               VALUES(value, pointers, e->mask), 3),
                access->space);
    } else {
        access_by_lanes(e, access, addresses);
    }
}
