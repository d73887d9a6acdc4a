/* A launch in progress: what the cores that run it share. Each part of the device keeps its own
 * state behind one of the pointers. */
#pragma once

#include "compiler/target/target.h"
#include "device/base/commands.h"
#include "device/base/request.h"
#include "device/core/policy.h"
#include "device/options/limits.h"
#include "device/options/options.h"

#include <stdatomic.h>

enum interruption { INTERRUPT_NONE, INTERRUPT_FAILURE, INTERRUPT_TIMEOUT };

/* What vector code needs of a screen; see struct frame. */
struct screen_hooks {
    const uint64_t *sizes;
    uint64_t watched, width;
    watch_function *watch;
};

struct launch {
    const struct launch_request *request;
    const struct ir_module *module;
    const struct options *options;
    const struct device_limits *limits;
    struct activity *activity;

    uint64_t group_count;
    uint32_t items, sub_groups; /* of a whole work-group */
    bool has_remainders;
    uint32_t cores; /* the most that will run it */
    struct policy policy;

    const struct engine *engine;
    void *engine_state;
    uint64_t register_bytes, core_bytes; /* that the engine needs, for a work-group and a core */
    const struct observer *const *observers; /* for the interpreter */
    struct screen_hooks *screen;             /* NULL unless this run is only a screen */
    struct schedule *schedule;               /* NULL unless its work-items are interleaved */
    bool is_trial; /* one of a search's runs: it prints nothing, and nobody will come to free it */
    struct printer *printer;

    struct group_queue *queue;
    struct judge *judge;

    _Atomic uint32_t interrupt; /* enum interruption */
    _Atomic enum launch_result result;
    /* That its work-items have asked of the runtime. Every core polls the line of `interrupt`. */
    char apart[CACHE_LINE];
    _Atomic uint64_t questions;
};

/* Carries out an ask op for one work-item. */
static inline uint64_t launch_ask(struct launch *launch, uint64_t question, const void *details)
{
    atomic_fetch_add_explicit(&launch->questions, 1, memory_order_relaxed);
    return launch->request->answer(launch->request, question, details);
}

static inline bool launch_is_interrupted(const struct launch *launch)
{
    return atomic_load_explicit(&launch->interrupt, memory_order_relaxed) != INTERRUPT_NONE;
}

static inline bool launch_may_spin(const struct launch *launch)
{
    return ir_has_op(launch->module, IR_TURN);
}

/* Ends the launch. True for the first caller, who is to report why; but a screen reports nothing.
 */
static inline bool launch_fail(struct launch *launch, enum launch_result result)
{
    enum launch_result unfailed = LAUNCH_DONE;
    bool is_first = atomic_compare_exchange_strong(&launch->result, &unfailed, result);
    launch->interrupt = INTERRUPT_FAILURE;
    return is_first && !launch->screen;
}
