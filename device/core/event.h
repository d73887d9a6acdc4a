/* What the gateway and the scheduler tell a listener, as it happens. */
#pragma once

#include "compiler/ir/ir.h"
#include "device/base/item_set.h"

struct barrier_id {
    enum barrier_bank bank;
    uint32_t number;
};

enum core_event_kind {
    /* The scheduler's. */
    CORE_SWITCH,  /* `lanes` start to run, at `op` */
    CORE_SPLIT,   /* at the branch `op`, `lanes` go to its first successor and `others` do not */
    CORE_MERGE,   /* `lanes` meet `others`, which stand at `op` */
    CORE_STALL,   /* `lanes` cannot go on after `op`, because of `barrier` */
    CORE_GATHER,  /* `lanes` wait for `others` at the gather op `op` */
    CORE_GIVE_UP, /* `lanes` give up their turn at `op` */
    CORE_HOLD,    /* a schedule holds `lanes` back at `op` */
    CORE_RETURN,  /* `lanes` return */

    CORE_STALE, /* under weak memory, the access `op` of `lanes` passes over the newest write */

    /* The gateway's, about `barrier` and one `phase` of it. Phases are counted from 0. */
    CORE_JOIN,    /* `items` become members */
    CORE_SIGNAL,  /* `lanes` signal. If that was held for the phase before, `op` is another's. */
    CORE_LEAVE,   /* `lanes` leave, which stands for their signal in `phase` */
    CORE_PASS,    /* `lanes` wait, but the phase that they last signalled in is already over */
    CORE_RELEASE, /* the phase ends; `items` were waiting, or were held with a second signal */
};

struct core_event {
    enum core_event_kind kind;
    uint32_t op; /* an id */
    struct lanes lanes;
    uint64_t others; /* lanes of the same sub-group */
    struct barrier_id barrier;
    uint64_t phase;
    const struct item_set *items;
};

struct listener {
    void (*hear)(void *context, const struct core_event *event); /* may be NULL */
    void *context;
    uint32_t op; /* that the core is carrying out */
};

/* A macro, so that no event is built when nobody listens. */
#define ANNOUNCE(listener, ...)                                                        \
    do {                                                                               \
        if (__builtin_expect((listener)->hear != NULL, 0))                             \
            (listener)->hear((listener)->context,                                      \
                             &(struct core_event){.op = (listener)->op, __VA_ARGS__}); \
    } while (0)
