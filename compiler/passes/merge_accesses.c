/* Merges loads, or stores, of neighbouring elements into one access of several components. Fields
 * of a struct and channels of a pixel then move as a vector's do: in whole rows, or a lane at a
 * time, and not in a gather each. */
#include "compiler/passes/pass.h"

#include <stdlib.h>

enum { MAX_RUNS = 8, MAX_MEMBERS = 32, MAX_DISTANCE = 1024 };

struct member {
    struct ir_op *op;
    int32_t at; /* in bytes from the first member */
};

/* Accesses that differ only in the constant, with nothing between them that keeps them apart. */
struct run {
    struct sum sum;
    struct member members[MAX_MEMBERS];
    unsigned count;
};

struct merger {
    struct vector_plan *plan;
    struct run runs[MAX_RUNS];
    unsigned oldest;
    bool changed;
};

static unsigned element_size(const struct ir_op *access)
{
    return ir_bytes(ir_access_type(access));
}

static int32_t bytes_of(const struct ir_op *access)
{
    return (int32_t)(access->components * element_size(access));
}

/* The most bytes that a lane can move without meeting its neighbour's. */
static int64_t room_of(const struct vector_plan *plan, const struct ir_op *access)
{
    int64_t most = (int64_t)IR_MAX_COMPONENTS * element_size(access);
    int64_t stride = stride_of(shape_of(plan, access->operands[0]));
    return stride < most ? stride : most;
}

static struct ir_op *retype(struct ir_builder *builder, struct ir_op *value, enum ir_type type)
{
    return value->type == type ? value : IR_EMIT(builder, IR_BITCAST, type, 0, value);
}

static void replace_load(struct ir_builder *builder, struct ir_op *load, struct ir_op **parts)
{
    if (load->components == 1) {
        ir_replace(load, retype(builder, parts[0], load->type));
        return;
    }
    while (load->next->code == IR_PART)
        ir_replace(load->next, retype(builder, parts[load->next->immediate], load->type));
    ir_remove(load);
}

/* The members are in the order of their addresses. Loads move up to the first in the program, and
 * stores down to the last. */
static void merge(struct ir_module *module, const struct member *members, unsigned count)
{
    const struct member *anchor = members, *last = members + count - 1;
    bool stores = anchor->op->code == IR_STORE;
    for (const struct member *member = members; member <= last; member++)
        if ((member->op->id > anchor->op->id) == stores)
            anchor = member;
    enum ir_type type = ir_access_type(members->op);
    unsigned size = ir_bytes(type),
             components = (last->at + bytes_of(last->op) - members->at) / size;

    struct ir_builder builder = ir_before(module, anchor->op);
    struct ir_op *operands[1 + IR_MAX_COMPONENTS], **values = operands + 1;
    struct ir_op *distance = ir_constant(module, IR_I64, (int64_t)members->at - anchor->at);
    operands[0] = IR_EMIT(&builder, IR_OFFSET, IR_PTR, 1, anchor->op->operands[0], distance);
    for (const struct member *member = members; stores && member <= last; member++)
        for (unsigned i = 0; i < member->op->components; i++)
            *values++ = retype(&builder, member->op->operands[1 + i], type);
    struct ir_op *merged = ir_emit(&builder, anchor->op->code, stores ? IR_VOID : type,
                                   members->op->immediate, values - operands, operands);
    merged->components = components;
    merged->space = members->op->space;

    for (unsigned i = 0; !stores && i < components; i++)
        values[i] = IR_EMIT(&builder, IR_PART, type, i, merged);
    for (const struct member *member = members; member <= last; member++) {
        builder = ir_before(module, member->op);
        if (stores)
            ir_remove(member->op);
        else
            replace_load(&builder, member->op, values + (member->at - members->at) / size);
    }
}

static int by_address(const void *a, const void *b)
{
    return ((const struct member *)a)->at - ((const struct member *)b)->at;
}

static void close_run(struct merger *merger, struct run *run)
{
    struct member *members = run->members, *end = members + run->count;
    qsort(members, run->count, sizeof(*members), by_address);
    run->count = 0;
    for (struct member *first = members, *next; first < end; first = next) {
        int64_t limit = first->at + room_of(merger->plan, first->op);
        /* A load may span an element that nobody wants, since it is in the same object. */
        int32_t gap = first->op->code == IR_LOAD ? (int32_t)element_size(first->op) : 0;
        for (next = first + 1; next < end; next++)
            if (next->at > next[-1].at + bytes_of(next[-1].op) + gap ||
                next->at + bytes_of(next->op) > limit)
                break;
        if (next - first > 1) {
            merge(merger->plan->module, first, next - first);
            merger->changed = true;
        }
    }
}

static int32_t distance_in(const struct run *run, const struct sum *sum)
{
    return (int32_t)(sum->constant - run->sum.constant);
}

static bool may_join(const struct run *run, const struct ir_op *access, const struct sum *sum)
{
    const struct ir_op *first = run->members[0].op;
    int32_t at = distance_in(run, sum);
    if (!run->count || run->count == MAX_MEMBERS || first->code != access->code ||
        first->space != access->space || element_size(first) != element_size(access) ||
        !have_same_terms(&run->sum, sum) || labs(at) > MAX_DISTANCE ||
        at % (int32_t)element_size(access))
        return false;
    for (const struct member *member = run->members; member < run->members + run->count; member++)
        if (at < member->at + bytes_of(member->op) && member->at < at + bytes_of(access))
            return false;
    return true;
}

/* Whether the run's members may not move past the op. */
static bool stands_between(const struct run *run, const struct ir_op *op)
{
    const struct ir_op *first = run->members[0].op;
    if ((op->code != IR_LOAD && op->code != IR_STORE) || op->flags & IR_VOLATILE)
        return true;
    return (op->code == IR_STORE || first->code == IR_STORE) &&
           (op->space == first->space || op->space == IR_GENERIC || first->space == IR_GENERIC);
}

static void visit(struct merger *merger, struct ir_op *op)
{
    bool suits = (op->code == IR_LOAD || op->code == IR_STORE) && !(op->flags & IR_VOLATILE) &&
                 ir_access_type(op) != IR_PTR && room_of(merger->plan, op) > bytes_of(op);
    const struct sum *sum = suits ? &merger->plan->addresses[op->operands[0]->id].sum : NULL;

    struct run *own = NULL;
    for (struct run *run = merger->runs; run < merger->runs + MAX_RUNS; run++) {
        if (suits && !own && may_join(run, op, sum))
            own = run;
        else if (run->count && stands_between(run, op))
            close_run(merger, run);
    }
    if (!suits)
        return;
    if (!own) {
        own = &merger->runs[merger->oldest++ % MAX_RUNS];
        close_run(merger, own);
        own->sum = *sum;
    }
    own->members[own->count++] = (struct member){op, distance_in(own, sum)};
}

bool merge_accesses(struct vector_plan *plan)
{
    struct merger merger = {.plan = plan};
    if (plan->variant.large)
        return false;
    IR_EACH_BLOCK (block, plan->module)
        for (struct ir_op *op = block->first; op; op = op->next)
            if (ir_effect_of(op) != EFFECT_NONE)
                visit(&merger, op);
    ir_apply_replacements(plan->module);
    return merger.changed;
}
