/* Prints a plan for people: the ops with their shapes, and then each segment's blocks. */
#include "compiler/ir/text.h"
#include "compiler/passes/plan.h"

#include <inttypes.h>

static void print_offsets(FILE *out, const struct vector_plan *plan, const struct shape *shape)
{
    bool linear = true;
    for (unsigned place = 0; place < plan->row_length; place++)
        linear &= offset_at(shape, place) == place * offset_at(shape, 1);
    if (linear) {
        fprintf(out, "stride %" PRId64, offset_at(shape, 1));
        return;
    }
    fputs("offsets", out);
    for (unsigned place = 0; place < plan->row_length; place++)
        fprintf(out, " %" PRId64, shape->offsets[place]);
}

static void print_value(FILE *out, const struct vector_plan *plan, const struct ir_op *op)
{
    const struct value_plan *value = &plan->values[op->id];
    fputs("  ; ", out);
    if (value->shape.spread == AFFINE)
        print_offsets(out, plan, &value->shape);
    else
        fputs(value->shape.spread == VARYING         ? "varying"
              : value->shape.spread == SAME_IN_GROUP ? "uniform in the work-group"
                                                     : "uniform in the sub-group",
              out);
    fputs(value->shape.guessed ? ", guessed" : "", out);
    fputs(value->crosses_stop ? ", kept" : "", out);
}

static void print_segment(FILE *out, const struct segment *segment, const char *lanes)
{
    fprintf(out, "\nsegment for %s, after%s", lanes, segment->starts.count ? "" : " the start");
    LIST_EACH (start, segment->starts)
        fprintf(out, " b%u", (*start)->block->id);
    fputs(":\n", out);
    LIST_EACH (visit, segment->visits) {
        fprintf(out, "    b%u%s%s", visit->block->id, is_whole(visit) ? ", all lanes" : "",
                visit->guarded ? ", skipped if empty" : "");
        for (const struct pending *p = visit->pending; p; p = p->next)
            fprintf(out, "%s b%u", p == visit->pending ? ", pending" : "", p->block->id);
        fputc('\n', out);
    }
}

void print_segments(FILE *out, const struct vector_plan *plan)
{
    fprintf(out, "kernel %s: %u lanes in rows of %u, %" PRIu64 " bytes of registers a sub-group\n",
            plan->module->signature.name, plan->width, plan->row_length, plan->sub_group_bytes);
    IR_EACH_BLOCK (block, plan->module) {
        fprintf(out, "b%u:\n", block->id);
        IR_EACH_OP (op, block) {
            if (op->code == IR_CONSTANT)
                continue;
            fputs("    ", out);
            ir_print_op(out, op);
            if (op->type != IR_VOID)
                print_value(out, plan, op);
            else if (ir_is_stall_point(op) && resumes_whole_group(plan, op))
                fputs("  ; convergent", out);
            fputc('\n', out);
        }
    }
    LIST_EACH (segment, plan->group_segments)
        print_segment(out, segment, "the work-group");
    LIST_EACH (segment, plan->entry_segments)
        print_segment(out, segment, "an entry");
    LIST_EACH (function, plan->functions)
        if (function->segment.visits.count)
            print_segment(out, &function->segment, "a call");
}
