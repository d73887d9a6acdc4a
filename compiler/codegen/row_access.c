/* Accesses whose addresses are a base and constant offsets in each row. A row's elements are moved
 * as one stretch of memory and shuffled into place, or one by one if they lie far apart. */
#include "compiler/codegen/emitter.h"

enum {
    MAX_STRETCH = IR_MAX_WIDTH * IR_MAX_COMPONENTS,
    MAX_SPARSENESS = 8, /* elements of a stretch for each one that is wanted */
    MAX_SHARERS = 4,    /* lanes that touch one element, where its mask has to be worked out */
    MAX_CHAIN = 8,      /* offsets between a parameter and an address */
};

enum method { UNSUITED, BROADCAST, DENSE, STRETCH, SINGLY };

struct layout {
    enum method method;
    int64_t start;         /* bytes from a row's base to its stretch */
    unsigned used, length; /* elements in the stretch, and that rounded up to a power of two */
    bool padded;           /* the stretch is in an object with padding, or in that padding */
    bool unmasked;         /* all of the used part can be read */
    unsigned places[IR_MAX_WIDTH]; /* of each lane's first component in the stretch */
};

/* The greatest number of lanes that touch one element. */
static unsigned count_sharers(const struct emitter *e, const struct access *access,
                              const struct layout *layout)
{
    unsigned sharers[MAX_STRETCH] = {0}, most = 0;
    for (unsigned lane = 0; lane < e->row_length; lane++)
        for (unsigned i = 0; i < access->count; i++) {
            unsigned count = ++sharers[layout->places[lane] + i];
            most = count > most ? count : most;
        }
    return most;
}

static enum method fit_stretch(const struct emitter *e, const struct access *access,
                               struct layout *layout, uint64_t bytes)
{
    const struct shape *shape = shape_of(e->plan, access->address);
    unsigned wanted = e->row_length * access->count;
    if (bytes / access->size > MAX_STRETCH ||
        bytes / access->size > (uint64_t)MAX_SPARSENESS * wanted)
        return UNSUITED;
    bool dense = true;
    for (unsigned lane = 0; lane < e->row_length; lane++) {
        int64_t distance = shape->offsets[lane] - layout->start;
        if (distance % access->size)
            return UNSUITED;
        layout->places[lane] = distance / access->size;
        dense &= layout->places[lane] == lane * access->count;
    }
    layout->used = bytes / access->size;
    for (layout->length = 2; layout->length < layout->used;)
        layout->length *= 2;
    if (dense)
        return DENSE;
    unsigned limit = !access->stores && layout->unmasked ? IR_MAX_WIDTH : MAX_SHARERS;
    return count_sharers(e, access, layout) <= limit ? STRETCH : UNSUITED;
}

static bool lies_in_core(const struct access *access)
{
    return access->space == IR_LOCAL || access->space == IR_PRIVATE;
}

static bool reads_padded_buffer(const struct emitter *e, const struct access *access)
{
    const struct ir_op *root = access->address;
    for (unsigned i = 0; i < MAX_CHAIN && root->code == IR_OFFSET; i++)
        root = root->operands[0];
    return e->plan->variant.arguments.buffers_padded && !access->stores &&
           root->code == IR_PARAMETER &&
           e->plan->module->signature.parameters.items[root->immediate].kind == IR_PARAMETER_BUFFER;
}

/* Not if an idle lane would fetch a cache line of its own, or if the mask costs nothing. */
static bool is_better_unmasked(const struct emitter *e, const struct access *access, uint64_t bytes)
{
    const struct shape *shape = shape_of(e->plan, access->address);
    bool is_plain = access->count == 1 && bytes == (uint64_t)e->row_length * access->size &&
                    shape->offsets[1] - shape->offsets[0] == access->size;
    return bytes < (uint64_t)(e->row_length - 1) * CACHE_LINE &&
           !(is_plain && e->target->has_mask_registers);
}

/* Whether the stretch moves under the lanes' mask in about as few instructions as without one. */
static bool masks_well(const struct emitter *e, const struct access *access,
                       const struct layout *layout)
{
    bool simple = layout->method == DENSE && !(access->count & (access->count - 1));
    return simple && e->target->has_masked_accesses &&
           (access->size >= 4 || e->target->has_mask_registers);
}

static struct layout lay_out(const struct emitter *e, const struct access *access, bool full)
{
    const struct shape *shape = shape_of(e->plan, access->address);
    struct layout layout = {.method = UNSUITED};
    if (shape->spread == VARYING)
        return layout;
    if (!shape->offsets) {
        layout.method = access->stores ? UNSUITED : BROADCAST;
        return layout;
    }
    struct span span = offset_span(e->plan, shape);
    uint64_t bytes = span.high - span.low + (uint64_t)access->count * access->size;
    bool padded = layout.padded = bytes <= VARIANT_PADDING / 2 &&
                                  (lies_in_core(access) || (reads_padded_buffer(e, access) &&
                                                            is_better_unmasked(e, access, bytes)));
    layout.start = span.low;
    layout.unmasked = full || (padded && !access->stores);
    layout.method = fit_stretch(e, access, &layout, bytes);

    bool has_holes =
        access->stores && layout.used != e->row_length * access->count; /* or sharers */
    if (!padded &&
        (full ? has_holes && !e->target->has_mask_registers : !masks_well(e, access, &layout)))
        layout.method = UNSUITED;
    if (layout.method == UNSUITED && layout.unmasked && has_room_to_unroll(e))
        layout.method = SINGLY;
    return layout;
}

bool suits_rows(struct emitter *e, const struct access *access)
{
    return lay_out(e, access, is_full(e->mask)).method != UNSUITED;
}

/* Whether to test at run time for a full mask. Masked accesses are slow without mask registers. */
bool suits_full_rows_better(struct emitter *e, const struct access *access)
{
    struct layout layout = lay_out(e, access, true);
    enum method best = layout.method;
    if (is_full(e->mask) || best == UNSUITED || best == BROADCAST)
        return false;
    if (!suits_rows(e, access))
        return best != SINGLY || access->stores || access->count > 1;
    return !layout.padded && (!e->target->has_mask_registers || access->count > 1);
}

static LLVMValueRef mask_of_row(struct emitter *e, unsigned row)
{
    return slice(e, e->mask, row * e->row_length, e->row_length);
}

/* A row with no active lane may have any base, so an access without a mask is sent elsewhere. */
static LLVMValueRef base_or(struct emitter *e, const struct access *access, LLVMValueRef base,
                            unsigned row, LLVMValueRef spare)
{
    if (e->rows == 1 || is_full(e->mask) || has_one_base(shape_of(e->plan, access->address)))
        return base;
    return choose(e, any_lane(e, mask_of_row(e, row)), base, spare);
}

/* The start of a row's stretch. */
static LLVMValueRef start_of(struct emitter *e, const struct access *access,
                             const struct layout *layout, unsigned row)
{
    LLVMValueRef start = advance_by(e, scalar_of(e, access->address, row), layout->start);
    if (!layout->padded)
        return start;
    LLVMValueRef local = load_field(e, e->pointer, FIELD(local_memory));
    return base_or(e, access, start, row, advance_by(e, local, -VARIANT_PADDING));
}

/* One component, for an address with no offsets. */
LLVMValueRef load_for_row(struct emitter *e, const struct access *access, unsigned row,
                          unsigned component)
{
    LLVMValueRef address = base_or(e, access, scalar_of(e, access->address, row), row, e->frame);
    address = advance_by(e, address, (int64_t)component * access->size);
    return load(e, access->element, address, access->space);
}

/* For each element of a stretch, the lanes that touch it, and their components: one in each round.
 */
struct sharing {
    unsigned rounds;
    unsigned lanes[MAX_SHARERS][MAX_STRETCH];      /* the row's length where there is none */
    unsigned components[MAX_SHARERS][MAX_STRETCH]; /* in the row's vectors, one after another */
};

static void find_sharing(const struct emitter *e, const struct access *access,
                         const struct layout *layout, struct sharing *sharing)
{
    unsigned sharers[MAX_STRETCH] = {0};
    sharing->rounds = 1;
    for (unsigned round = 0; round < MAX_SHARERS; round++)
        for (unsigned place = 0; place < layout->length; place++) {
            sharing->lanes[round][place] = e->row_length;
            /* With bytes in the holes, LLVM can search for ever on some targets. */
            sharing->components[round][place] = NO_PICK;
        }
    for (unsigned lane = 0; lane < e->row_length; lane++)
        for (unsigned i = 0; i < access->count; i++) {
            unsigned place = layout->places[lane] + i, round = sharers[place]++;
            sharing->lanes[round][place] = lane;
            sharing->components[round][place] = i * e->row_length + lane;
            sharing->rounds = round < sharing->rounds ? sharing->rounds : round + 1;
        }
}

/* As integers, since LLVM shuffles masks slowly, and some of them for ever. */
static LLVMValueRef pick_mask(struct emitter *e, const struct access *access, unsigned row,
                              const unsigned *lanes, unsigned length)
{
    LLVMTypeRef element = LLVMIntTypeInContext(e->context, 8 * access->size);
    return shuffle(e, to_width(e, mask_of_row(e, row), element, true), NULL, lanes, length);
}

/* The elements of the stretch that an active lane touches. */
static LLVMValueRef mask_of_stretch(struct emitter *e, const struct access *access,
                                    const struct layout *layout, unsigned row)
{
    bool exact = layout->method == DENSE || !e->target->has_mask_registers;
    unsigned length = exact ? layout->used : layout->length;
    if (layout->unmasked && !access->stores) {
        if (layout->padded && lies_in_core(access) && layout->method != DENSE)
            return integer(with_lanes(e->i1, layout->length), 1);
        unsigned picks[MAX_STRETCH];
        for (unsigned place = 0; place < length; place++)
            picks[place] = place < layout->used ? 0 : e->row_length;
        return shuffle(e, integer(with_lanes(e->i1, e->row_length), 1), NULL, picks, length);
    }
    if (layout->method == DENSE && access->count == 1)
        return mask_of_row(e, row);
    struct sharing sharing;
    find_sharing(e, access, layout, &sharing);
    LLVMValueRef mask = pick_mask(e, access, row, sharing.lanes[0], length);
    for (unsigned round = 1; round < sharing.rounds; round++)
        mask = binary(e, LLVMOr, mask, pick_mask(e, access, row, sharing.lanes[round], length));
    return compare_with(e, LLVMIntSLT, mask, 0);
}

/* Of lanes that write one element, the last that is active prevails. */
static LLVMValueRef values_of_stretch(struct emitter *e, const struct access *access,
                                      const struct layout *layout, unsigned row,
                                      const LLVMValueRef *parts, unsigned length)
{
    struct sharing sharing;
    find_sharing(e, access, layout, &sharing);
    LLVMValueRef all = concatenate(e, parts, access->count);
    LLVMValueRef stretch = shuffle(e, all, NULL, sharing.components[0], length);
    for (unsigned round = 1; round < sharing.rounds; round++) {
        LLVMValueRef writes = pick_mask(e, access, row, sharing.lanes[round], length);
        stretch = choose(e, compare_with(e, LLVMIntSLT, writes, 0),
                         shuffle(e, all, NULL, sharing.components[round], length), stretch);
    }
    return stretch;
}

static void store_stretch(struct emitter *e, const struct access *access,
                          const struct layout *layout, LLVMValueRef stretch, LLVMValueRef address,
                          LLVMValueRef mask)
{
    (layout->padded ? blended_store : masked_store)(e, stretch, address, mask, access->space);
}

static void move_stretch(struct emitter *e, const struct access *access,
                         const struct layout *layout, unsigned row, LLVMValueRef *parts)
{
    LLVMValueRef address = start_of(e, access, layout, row);
    LLVMValueRef mask = mask_of_stretch(e, access, layout, row);
    unsigned picks[MAX_STRETCH], length = lanes_of(mask);
    if (access->stores) {
        LLVMValueRef stretch = values_of_stretch(e, access, layout, row, parts, length);
        store_stretch(e, access, layout, stretch, address, mask);
        return;
    }
    LLVMValueRef stretch =
        masked_load(e, with_lanes(access->element, length), address, mask, access->space);
    for (unsigned i = 0; i < access->count; i++) {
        for (unsigned lane = 0; lane < e->row_length; lane++)
            picks[lane] = layout->places[lane] + i;
        parts[i] = shuffle(e, stretch, NULL, picks, e->row_length);
    }
}

static void move_singly(struct emitter *e, const struct access *access, const struct layout *layout,
                        unsigned row, LLVMValueRef *parts)
{
    const struct shape *shape = shape_of(e->plan, access->address);
    LLVMValueRef start = start_of(e, access, layout, row), lanes[IR_MAX_WIDTH];
    LLVMValueRef all = access->stores ? interleave(e, parts, access->count) : NULL;
    for (unsigned lane = 0; lane < e->row_length; lane++) {
        LLVMValueRef address = advance_by(e, start, shape->offsets[lane] - layout->start);
        if (access->stores)
            store(e, slice(e, all, lane * access->count, access->count), address, access->space);
        else
            lanes[lane] =
                load(e, with_lanes(access->element, access->count), address, access->space);
    }
    if (access->stores)
        return;
    if (access->count == 4 && access->size == 4 && e->row_length >= 4)
        transpose_fours(e, lanes, e->row_length, parts);
    else
        deinterleave(e, concatenate(e, lanes, e->row_length), access->count, parts);
}

/* The components are sorted for all rows at once, since a short row fills no machine vector. */
static void move_dense(struct emitter *e, struct access *access, const struct layout *layout)
{
    LLVMValueRef all = access->stores ? whole_of(e, access) : NULL;
    LLVMValueRef rows[MAX_ROWS];
    for (unsigned row = 0; row < e->rows; row++) {
        LLVMValueRef address = start_of(e, access, layout, row);
        LLVMValueRef mask = mask_of_stretch(e, access, layout, row);
        if (access->stores)
            store_stretch(e, access, layout, slice(e, all, row * layout->used, layout->used),
                          address, mask);
        else
            rows[row] = masked_load(e, with_lanes(access->element, layout->used), address, mask,
                                    access->space);
    }
    if (!access->stores)
        access->whole = concatenate(e, rows, e->rows);
}

static void broadcast_rows(struct emitter *e, struct access *access)
{
    for (unsigned i = 0; i < access->count; i++) {
        LLVMValueRef scalars[MAX_ROWS];
        for (unsigned row = 0; row < e->rows; row++)
            scalars[row] = load_for_row(e, access, row, i);
        access->values[i] = spread_rows(e, scalars, e->rows);
    }
}

void access_rows(struct emitter *e, struct access *access)
{
    struct layout layout = lay_out(e, access, is_full(e->mask));
    if (layout.method == BROADCAST) {
        broadcast_rows(e, access);
        return;
    }
    if (layout.method == DENSE) {
        move_dense(e, access, &layout);
        return;
    }
    LLVMValueRef rows[IR_MAX_COMPONENTS][MAX_ROWS];
    for (unsigned row = 0; row < e->rows; row++) {
        LLVMValueRef parts[IR_MAX_COMPONENTS] = {0};
        for (unsigned i = 0; access->stores && i < access->count; i++)
            parts[i] = slice(e, access->values[i], row * e->row_length, e->row_length);
        if (layout.method == SINGLY)
            move_singly(e, access, &layout, row, parts);
        else
            move_stretch(e, access, &layout, row, parts);
        for (unsigned i = 0; i < access->count; i++)
            rows[i][row] = parts[i];
    }
    for (unsigned i = 0; !access->stores && i < access->count; i++)
        access->values[i] = concatenate(e, rows[i], e->rows);
}
