/* What the interpreter tells those who watch it: checkers, the profile, timing and the trace.
 *
 * To add an observer, define a struct observer and list it in observers.c. Any hook may be NULL.
 * The hooks of one work-group are never called at once, but work-groups run on several threads and
 * are suspended in turn, so keep what belongs to a work-group in its own state. A hook may be left
 * by a long jump if it reads through a kernel's pointer and faults; the end hooks are still called.
 */
#pragma once

#include "device/engines/slots.h"
#include "device/progress/work_group.h"

struct observer;
struct residency;

struct observed_launch {
    const struct launch_request *request;
    const struct ir_module *module;
    const struct options *options;
    const struct slots *slots;
    struct schedule *schedule; /* NULL unless its work-items are interleaved */
    uint32_t cores;            /* the most host threads that will run it */
    /* Lasts until the last end_launch. When memory runs out it jumps out of the hook and fails the
     * launch. After begin_launch it is only for observers that need one core, and for no end hook.
     */
    struct arena *arena;
    const struct observer *const *observers; /* in the order in which they are told */
    void *const *states;                     /* their own, in that order */
};

/* One op, for the lanes of one entry. Constants and phis are no steps. */
struct step {
    const struct ir_op *op;
    const struct group_place *group;
    struct lanes lanes; /* `base` is the linear local ID of lane 0 */
    uint32_t sub_group;
    struct values values; /* for values_of: the op's operands, and its result afterwards */
};

enum hook { HOOK_BEFORE_OP, HOOK_ACCESS, HOOK_AFTER_OP, HOOK_EDGE, HOOK_TAKE_OVER, HOOK_COUNT };

struct observer {
    /* Whether the options ask for it. If any is, all kernels are interpreted. */
    bool (*is_wanted)(const struct options *options);
    bool is_checker; /* it needs a faithful variant, and sees only the kernels that are checked */
    bool needs_one_core;

    /* Any thread may call this, during launches and between them. */
    void (*memory_event)(const struct memory_event *event);

    /* Each sets `*state` for the hooks below, or leaves it NULL to sit this launch or work-group
     * out. False if memory runs out. Without begin_group, a work-group's state is the launch's. */
    bool (*begin_launch)(const struct observed_launch *launch, void **state);
    bool (*begin_group)(void *launch_state, const struct group_place *group, void **state);

    /* Runs the launch's work-groups in an order of its own, in place of the host's. It needs one
     * core. */
    void (*drive)(void *launch_state, struct residency *residency);

    /* A bit for each enum hook that is to be called for this op. Without it, all are. */
    unsigned (*hooks_for)(void *launch_state, const struct ir_op *op);

    void (*before_op)(void *group_state, const struct step *step);
    /* After before_op, for a load, store or atomic. Returns the lanes that may carry it out; the
     * others read zeros. The next observer's step has only those lanes. */
    uint64_t (*access)(void *group_state, const struct step *step);
    /* For a pause op, hands some lanes to the scheduler and returns the others. For an access,
     * which then runs a lane at a time, carries it out and returns whether it altered memory. Only
     * one observer may ask for an op. */
    uint64_t (*take_over)(void *group_state, const struct step *step);
    /* Not called for stall points and control ops. */
    void (*after_op)(void *group_state, const struct step *step);
    /* The step's lanes go from its control op to `to`. The phis there are about to take their
     * operands number `edge`, all at once. */
    void (*edge)(void *group_state, const struct step *step, const struct ir_block *to,
                 unsigned edge);
    void (*event)(void *group_state, const struct core_event *event);

    /* `finished` is false if the launch failed first. */
    void (*end_group)(void *group_state, bool finished);
    /* Returns the launch's result, which it may make worse. */
    enum launch_result (*end_launch)(void *launch_state, enum launch_result result);
};

enum { MAX_OBSERVERS = 16 };

/* The launch state of another observer, which stands earlier in the list. NULL if it has none. */
void *state_of_observer(const struct observed_launch *launch, const struct observer *observer);
