/* Decides where a run stops: at its goal, at a breakpoint, or when the user interrupts it. */
#include "device/base/clock.h"
#include "device/check/check.h"
#include "device/debug/session.h"

enum { TICKS_PER_LOOK_AT_CLOCK = 256 };

struct focus focus_on(const struct debug_run *run, uint64_t lanes)
{
    return (struct focus){run->in_hand.group->place->index,
                          run->in_hand.lanes.base + first_lane(lanes)};
}

uint64_t lane_of(const struct debug_run *run, struct focus focus)
{
    uint32_t lane = focus.item - run->in_hand.lanes.base;
    return run->in_hand.group->place->index == focus.group && lane < IR_MAX_WIDTH
               ? run->in_hand.lanes.mask & lane_bit(lane)
               : 0;
}

void stop_here(struct debug_run *run, const struct halt *halt)
{
    session_stop(run, halt);
    if (run->is_looking_back)
        abandon_pass(run);
}

void halt_for(struct debug_run *run, const char *reason, uint64_t lanes, const char *format, ...)
{
    struct halt halt = {reason, .focus = focus_on(run, lanes), run->time};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(halt.text, sizeof(halt.text), format, arguments);
    va_end(arguments);
    if (!run->is_looking_back)
        stop_here(run, &halt);
    else if (run->time < run->look_until)
        run->earlier = halt;
}

struct test {
    const struct debug_run *run;
    struct node *condition;
    uint64_t left, passed; /* lanes */
};

static void test_lanes(struct inquiry *inquiry, void *subject)
{
    struct test *test = subject;
    const struct debug_run *run = test->run;
    struct viewpoint view =
        view_of(run->in_hand.group, run->in_hand.lanes.base + first_lane(test->left));
    for (; test->left; test->left &= test->left - 1) {
        view.item = run->in_hand.lanes.base + first_lane(test->left);
        view.record = run->in_hand.group->records + (size_t)view.item * run->symbols.record_bytes;
        if (holds(inquiry, &view, test->condition))
            test->passed |= lane_bit(first_lane(test->left));
    }
}

static bool halt_at_breakpoint(struct debug_run *run, uint64_t lanes)
{
    for (const struct binding *binding = run->bindings[run->in_hand.op->id]; binding;
         binding = binding->next) {
        struct test test = {run, binding->condition, lanes, binding->condition ? 0 : lanes};
        bool has_answer = !test.condition || attempt(&run->inquiry, test_lanes, &test);
        if (test.passed)
            halt_for(run, "breakpoint", lane_of(run, run->goal.focus) & test.passed ?: test.passed,
                     "Breakpoint %u", binding->number);
        else if (!has_answer)
            halt_for(run, "breakpoint", test.left, "The condition of breakpoint %u fails: %s",
                     binding->number, run->inquiry.reason);
        if (test.passed || !has_answer)
            return true;
    }
    return false;
}

static bool focus_has_returned(const struct debug_run *run)
{
    const struct live_group *group = find_group(run, run->goal.focus.group);
    return !run->is_looking_back && (!group || !position_of(group, run->goal.focus.item));
}

static bool is_at_goal(const struct debug_run *run, uint64_t arrived)
{
    const struct goal *goal = &run->goal;
    const struct ir_location *location = run->in_hand.op->location;
    uint32_t depth = location ? run->symbols.depths[location->id] : UINT32_MAX;
    if (goal->kind == GO_OUT_OF_CALL)
        return depth < goal->depth;
    return arrived &&
           (goal->kind == GO_TO_ANY_LINE || (goal->kind == GO_TO_LINE && depth <= goal->depth));
}

/* While one work-item steps, the others pass their breakpoints. */
static void pursue_goal(struct debug_run *run, uint64_t arrived)
{
    const struct goal *goal = &run->goal;
    bool follows_one = goal->kind == GO_TO_LINE || goal->kind == GO_OUT_OF_CALL;
    uint64_t own = follows_one ? lane_of(run, goal->focus) : UINT64_MAX;
    if (arrived & own && run->has_bindings && halt_at_breakpoint(run, arrived & own))
        return;
    if (own && run->in_hand.op == goal->own_line)
        run->goal.own_line = NULL;
    else if (own && is_at_goal(run, arrived & own))
        halt_for(run, "step", follows_one ? own : arrived, "%s", "");
    else if (follows_one && arrived && focus_has_returned(run))
        halt_for(run, "step", arrived, "Work-item %u has returned", goal->focus.item);
}

static bool is_overdue(struct debug_run *run)
{
    return run->deadline && run->time % TICKS_PER_LOOK_AT_CLOCK == 0 && clock_now() > run->deadline;
}

void consider_halting(struct debug_run *run, uint64_t arrived)
{
    if (run->held && is_overdue(run))
        abandon_pass(run);
    if (run->held || !session.is_attached)
        return;
    if (run->generation != session.generation)
        session_bind(run);
    if (run->goal.kind == GO_TO_TIME) {
        if (run->time == run->goal.time)
            stop_here(run, &run->earlier);
        return;
    }
    if (run->is_looking_back) {
        uint64_t own =
            run->goal.kind == GO_TO_LINE ? arrived & lane_of(run, run->goal.focus) : arrived;
        if (own && !run->first_line.reason)
            run->first_line =
                (struct halt){"step", "Nothing earlier stops it; this is where it began",
                              focus_on(run, own), run->time};
        if (run->time >= run->look_until)
            abandon_pass(run);
        else
            pursue_goal(run, arrived);
        return;
    }
    if (is_overdue(run))
        session.wants_pause = true;
    if (session.wants_pause && is_line_note(run->in_hand.op))
        halt_for(run, "pause", lane_of(run, run->goal.focus) ?: run->in_hand.lanes.mask,
                 "Interrupted");
    else
        pursue_goal(run, arrived);
}
