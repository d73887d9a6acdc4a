/* The two functions of frame.h, and the kernel's own. run_group takes each sub-group through a
 * segment in turn, and goes straight on to the next segment if they all end at one convergent
 * barrier. run_entry has the segments that can be entered after any other stall point. */
#include "compiler/codegen/emitter.h"
#include "compiler/llvm/attributes.h"

#include <string.h>

enum { NO_SEGMENT = 0 }; /* no barrier leads to the first */
enum { LONG_SEGMENT = 4000, LONGEST_CHAIN = 32 };

static void add_text_attribute(struct emitter *e, const char *key, const char *value)
{
    LLVMAddAttributeAtIndex(
        e->function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(e->context, key, strlen(key), value, strlen(value)));
}

static LLVMValueRef export_function(struct emitter *e, const char *name, LLVMTypeRef *types,
                                    unsigned count)
{
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), types, count, false);
    return LLVMAddFunction(e->module, name, type);
}

static void open_function(struct emitter *e, LLVMValueRef function)
{
    e->function = function;
    add_attribute(e->function, LLVMAttributeFunctionIndex, "nounwind", 0);
    add_attribute(e->function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
    add_attribute(e->function, 1, "dereferenceable", sizeof(struct frame));
    const char *bits = arena_format(e->arena, "%u", e->target->vector_bits);
    add_text_attribute(e, "prefer-vector-width", bits);
    add_text_attribute(e, "min-legal-vector-width", bits);
    add_text_attribute(e, "probe-stack", "inline-asm");

    LLVMBasicBlockRef prologue = new_block(e), body = new_block(e);
    LLVMPositionBuilderAtEnd(e->prologue, prologue);
    LLVMPositionBuilderBefore(e->prologue, LLVMBuildBr(e->prologue, body));
    LLVMPositionBuilderAtEnd(e->builder, body);
    e->frame = LLVMGetParam(e->function, 0);
    e->function_stamp = ++e->last_stamp;
    e->behind = new_alloca(e, e->i32);
    memset(e->scratch, 0, sizeof(e->scratch));
    memset(e->hidden_masks, 0, sizeof(e->hidden_masks));
}

static LLVMValueRef register_file(struct emitter *e)
{
    return load_field(e, e->pointer, FIELD(registers));
}

/* What run_group knows before its first segment. */
struct group {
    LLVMValueRef size, sub_groups, registers;
    LLVMBasicBlockRef *starts; /* by segment */
    LLVMBasicBlockRef done;
};

static const struct block_plan *barrier_of(const struct emitter *e, const struct visit *visit)
{
    const struct block_plan *facts = &e->plan->blocks[visit->block->id];
    return facts->convergent ? facts : NULL;
}

/* Where work-items may have returned before a barrier, `live` carries each sub-group's lanes. */
static void find_start_mask(struct emitter *e, const struct group *group, const struct ir_op *after)
{
    LLVMValueRef live = advance(e, e->live, e->sub_group, 8);
    bool partial = after && e->plan->blocks[after->block->id].group_pending, resets = false;
    e->start_mask = partial ? mask_from_bits(e, load(e, e->i64, live, IR_GENERIC))
                            : emit_filled_lanes(e, group->size);
    LIST_EACH (visit, e->segment->visits)
        resets |= barrier_of(e, visit) && barrier_of(e, visit)->group_pending;
    if (resets)
        store(e, integer(e->i64, 0), live, IR_GENERIC);
    if (partial) {
        LLVMBasicBlockRef run = new_block(e);
        LLVMBuildCondBr(e->builder, any_lane(e, e->start_mask), run, e->end);
        LLVMPositionBuilderAtEnd(e->builder, run);
    }
}

static void run_sub_group(struct emitter *e, const struct group *group,
                          const struct segment *segment, const LLVMValueRef *kept)
{
    const struct ir_op *after = segment->starts.count ? segment->starts.items[0] : NULL;
    e->end = new_block(e);
    e->registers = advance(e, group->registers, e->sub_group, sub_group_registers(e->plan, 1));
    open_segment(e, segment);
    find_start_mask(e, group, after);
    LLVMBuildStore(e->builder, integer(e->i32, UINT32_MAX), e->behind);
    if (after)
        restore_at_barrier(e, after, kept);
    else
        clear_records(e);
    enter_block(e, after ? after->block->successors[0] : e->plan->module->blocks.items[0],
                e->start_mask);
    emit_visits(e);
    LLVMMoveBasicBlockAfter(e->end, LLVMGetLastBasicBlock(e->function));
    LLVMPositionBuilderAtEnd(e->builder, e->end);
}

static bool is_long(const struct segment *segment)
{
    uint32_t ops = 0;
    LIST_EACH (visit, segment->visits)
        ops += visit->block->last->id - visit->block->first->id + 1;
    return ops > LONG_SEGMENT;
}

/* LLVM takes time quadratic in a loop's length to move values out of it, which would not fit in
 * registers anyway. It leaves a loop alone that has a second way in, though that is never taken.
 * Returns the sub-group that has run, at the loop's end. */
static LLVMValueRef enter_at_end_too(struct emitter *e, const struct group *group,
                                     LLVMBasicBlockRef before, LLVMBasicBlockRef loop)
{
    LLVMBasicBlockRef end = new_block(e);
    LLVMBuildBr(e->builder, end);
    LLVMPositionBuilderAtEnd(e->builder, before);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMValueRef address = LLVMBuildPtrToInt(e->builder, group->registers, e->i64, "");
    LLVMValueRef other = to_width(e, LLVMGetParam(e->function, 1), e->i64, false);
    LLVMBuildCondBr(e->builder, compare_with(e, LLVMIntEQ, address, 1), end, loop);
    LLVMPositionBuilderAtEnd(e->builder, end);
    LLVMValueRef done = LLVMBuildPhi(e->builder, e->i64, "");
    LLVMAddIncoming(done, VALUES(e->sub_group, other), (LLVMBasicBlockRef[]){e->end, before}, 2);
    e->end = end;
    return done;
}

static void loop_over_sub_groups(struct emitter *e, const struct group *group,
                                 const struct segment *segment, const LLVMValueRef *kept)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->builder), loop = new_block(e);
    LLVMBuildBr(e->builder, loop);
    LLVMPositionBuilderAtEnd(e->builder, loop);
    e->sub_group = LLVMBuildPhi(e->builder, e->i64, "sub_group");
    run_sub_group(e, group, segment, kept);

    LLVMValueRef done = is_long(segment) ? enter_at_end_too(e, group, before, loop) : e->sub_group;
    LLVMValueRef next = LLVMBuildNUWAdd(e->builder, done, integer(e->i64, 1), "");
    LLVMAddIncoming(e->sub_group, VALUES(integer(e->i64, 0), next),
                    (LLVMBasicBlockRef[]){before, e->end}, 2);
    LLVMBasicBlockRef after = new_block(e);
    LLVMBuildCondBr(e->builder, compare(e, LLVMIntULT, next, group->sub_groups), loop, after);
    LLVMPositionBuilderAtEnd(e->builder, after);
}

static void emit_group_segment(struct emitter *e, const struct group *group,
                               const struct segment *segment)
{
    const LLVMValueRef *kept =
        segment->starts.count ? read_kept(e, segment->starts.items[0]) : NULL;
    LLVMBuildStore(e->builder, integer(e->i32, NO_SEGMENT), e->next_segment);
    LLVMBuildStore(e->builder, integer(e->i1, 0), e->stopped);
    if (sub_group_count(e->plan) == 1) {
        e->sub_group = integer(e->i64, 0);
        run_sub_group(e, group, segment, kept);
    } else {
        loop_over_sub_groups(e, group, segment, kept);
    }

    if (segment->has_stops) {
        LLVMBasicBlockRef together = new_block(e);
        LLVMBuildCondBr(e->builder, read_alloca(e, e->stopped), group->done, together);
        LLVMPositionBuilderAtEnd(e->builder, together);
        store_field(e, integer(e->i32, 0), FIELD(stop_count));
    }
    LLVMValueRef next =
        LLVMBuildSwitch(e->builder, read_alloca(e, e->next_segment), group->done, 2);
    LIST_EACH (visit, segment->visits) {
        const struct block_plan *barrier = barrier_of(e, visit);
        if (barrier)
            LLVMAddCase(next, integer(e->i32, barrier->segment), group->starts[barrier->segment]);
    }
}

/* Only a kernel with stops is resumed after a barrier. Others get a few such ways in as well, since
 * for each loop LLVM walks back through all the code that has only one. */
static void dispatch_group(struct emitter *e, const struct group *group)
{
    const struct vector_plan *plan = e->plan;
    LLVMValueRef choice =
        LLVMBuildSwitch(e->builder, LLVMGetParam(e->function, 1), group->starts[0], 0);
    unsigned stride = plan->has_stops ? 1 : LONGEST_CHAIN;
    for (unsigned i = stride; i < plan->group_segments.count; i += stride) {
        const struct ir_op *barrier = plan->group_segments.items[i].starts.items[0];
        LLVMBasicBlockRef resume = new_block(e);
        LLVMAddCase(choice, integer(e->i32, barrier->id), resume);
        LLVMPositionBuilderAtEnd(e->builder, resume);
        if (plan->blocks[barrier->block->id].group_pending)
            LLVMBuildMemCpy(e->builder, e->live, 8, load_field(e, e->pointer, FIELD(live)), 8,
                            binary_with(e, LLVMMul, group->sub_groups, 8));
        LLVMBuildBr(e->builder, group->starts[i]);
    }
}

void emit_run_group(struct emitter *e)
{
    open_function(e, export_function(e, RUN_GROUP_SYMBOL, TYPES(e->pointer, e->i32), 2));
    e->whole_group = true;
    e->next_segment = new_alloca(e, e->i32);
    e->stopped = new_alloca(e, e->i1);
    e->live = new_alloca(e, LLVMArrayType2(e->i64, IR_MAX_GROUP / e->width));

    unsigned count = e->plan->group_segments.count;
    struct group group = {.size = emit_group_size(e), .registers = register_file(e)};
    group.sub_groups =
        binary_with(e, LLVMUDiv, binary_with(e, LLVMAdd, group.size, e->width - 1), e->width);
    group.starts = ARENA_NEW(e->arena, LLVMBasicBlockRef, count);
    for (unsigned i = 0; i < count; i++)
        group.starts[i] = new_block(e);
    group.done = new_block(e);
    dispatch_group(e, &group);

    for (unsigned i = 0; i < count; i++) {
        LLVMMoveBasicBlockAfter(group.starts[i], LLVMGetLastBasicBlock(e->function));
        LLVMPositionBuilderAtEnd(e->builder, group.starts[i]);
        emit_group_segment(e, &group, &e->plan->group_segments.items[i]);
    }
    LLVMPositionBuilderAtEnd(e->builder, group.done);
    LLVMBuildRetVoid(e->builder);
    promote_variables(e);
}

void emit_function(struct emitter *e, uint64_t index)
{
    const struct function_plan *function = &e->plan->functions.items[index];
    open_function(e, function_of(e, index));
    e->whole_group = false;
    e->is_in_call = true;
    e->registers = LLVMGetParam(e->function, 1);
    e->sub_group = to_width(e, LLVMGetParam(e->function, 2), e->i64, false);
    e->start_mask = mask_from_bits(e, LLVMGetParam(e->function, 3));
    e->end = new_block(e);
    open_segment(e, &function->segment);
    enter_block(e, function->entry, e->start_mask);
    emit_visits(e);
    LLVMPositionBuilderAtEnd(e->builder, e->end);
    LLVMBuildRetVoid(e->builder);
    promote_variables(e);
}

static LLVMValueRef emit_entry_segment(struct emitter *e, const struct segment *segment,
                                       const char *name)
{
    open_function(e, export_function(e, name, TYPES(e->pointer, e->i32, e->i32, e->i64), 4));
    e->whole_group = false;
    e->sub_group = to_width(e, LLVMGetParam(e->function, 2), e->i64, false);
    e->registers = advance(e, register_file(e), e->sub_group, sub_group_registers(e->plan, 1));
    e->end = new_block(e);
    LLVMBuildStore(e->builder, load_field(e, e->i32, FIELD(behind)), e->behind);
    LLVMValueRef bits = LLVMGetParam(e->function, 3), lanes = mask_from_bits(e, bits);
    LLVMValueRef record = record_of(e, bits);

    open_segment(e, segment);
    e->start_mask = lanes;
    LLVMValueRef choice =
        LLVMBuildSwitch(e->builder, LLVMGetParam(e->function, 1), e->end, segment->starts.count);
    LIST_EACH (stall, segment->starts) {
        LLVMBasicBlockRef resume = new_block(e);
        LLVMAddCase(choice, integer(e->i32, (*stall)->id), resume);
        LLVMPositionBuilderAtEnd(e->builder, resume);
        restore_entry(e, *stall, record);
        enter_block(e, (*stall)->block->successors[0], lanes);
    }
    emit_visits(e);
    LLVMPositionBuilderAtEnd(e->builder, e->end);
    LLVMBuildRetVoid(e->builder);
    promote_variables(e);
    return e->function;
}

void emit_run_entry(struct emitter *e)
{
    const struct vector_plan *plan = e->plan;
    if (plan->entry_segments.count == 1) {
        emit_entry_segment(e, plan->entry_segments.items, RUN_ENTRY_SYMBOL);
        return;
    }
    LLVMValueRef *pieces = ARENA_NEW(e->arena, LLVMValueRef, plan->entry_segments.count);
    for (uint32_t i = 0; i < plan->entry_segments.count; i++) {
        pieces[i] = emit_entry_segment(e, &plan->entry_segments.items[i], "piece");
        LLVMSetLinkage(pieces[i], LLVMInternalLinkage);
    }
    LLVMTypeRef type = LLVMGlobalGetValueType(pieces[0]);
    LLVMValueRef arguments[4];
    open_function(e, LLVMAddFunction(e->module, RUN_ENTRY_SYMBOL, type));
    LLVMGetParams(e->function, arguments);
    e->end = new_block(e);
    LLVMValueRef choice = LLVMBuildSwitch(e->builder, arguments[1], e->end, 0);
    for (uint32_t i = 0; i < plan->entry_segments.count; i++) {
        LLVMBasicBlockRef call = new_block(e);
        LIST_EACH (stall, plan->entry_segments.items[i].starts)
            LLVMAddCase(choice, integer(e->i32, (*stall)->id), call);
        LLVMPositionBuilderAtEnd(e->builder, call);
        LLVMBuildCall2(e->builder, type, pieces[i], arguments, 4, "");
        LLVMBuildBr(e->builder, e->end);
    }
    LLVMPositionBuilderAtEnd(e->builder, e->end);
    LLVMBuildRetVoid(e->builder);
}
