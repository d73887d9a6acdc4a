/* The gateway: the barriers of one work-group. It synchronises individual work-items, on one level.
 *
 * Work-items that call it are not ready. It marks them ready again, in a set that it is given, as
 * soon as they may go on: during their own call, or during the call that ends their phase. */
#pragma once

#include "device/core/event.h"

struct barrier {
    struct barrier_id id;
    uint32_t count;   /* of the open phase if it is counted, else 0 */
    uint32_t signals; /* in a counted phase */
    bool has_members, has_held;
    struct item_set registered;
    struct item_set signalled;     /* in the open phase */
    struct item_set waiting;       /* for its end */
    struct item_set held;          /* with a second signal, which is sent when it ends */
    struct item_set joining;       /* once the whole work-group has reached the registration */
    struct item_set has_signalled; /* in any phase */
    uint64_t phase;                /* only for listeners: nothing depends on it */
};

struct gateway_call {
    enum gateway_action action;
    struct barrier_id barrier;
    bool counted;
    uint32_t count;
};

enum misuse_kind {
    MISUSE_NONE,
    MISUSE_ID_OUT_OF_RANGE,
    MISUSE_COUNT_OF_ZERO,
    MISUSE_COUNTS_DISAGREE,
    MISUSE_COUNT_WITH_MEMBERS,
    MISUSE_NOT_A_MEMBER,
    MISUSE_WAIT_WITHOUT_SIGNAL,
    MISUSE_JOIN_IN_PHASE,
    MISUSE_NO_MEMORY, /* for a barrier; no fault of the kernel */
};

struct misuse {
    enum misuse_kind kind;
    struct barrier_id barrier;
    uint32_t count; /* that the call gave */
    struct item_set items;
};

struct gateway {
    uint32_t named_barriers, width;
    struct item_set live; /* work-items that have not returned */
    struct item_set *ready;
    struct listener *listener;

    /* A barrier is set up on its first use. */
    struct barrier *barriers;
    uint32_t barrier_count, barrier_capacity;
    uint32_t *places; /* for each ID, 1 more than its place in `barriers`, or 0 */
    bool has_joining;

    /* The held signals. A work-item is held by one barrier at most. */
    uint32_t *held_counts; /* by work-item; 0 if uncounted */
    struct item_set held_syncs;

    struct misuse misuse;
};

/* `most_items` bounds the work-groups that it will serve. False if memory runs out. */
bool gateway_create(struct gateway *gateway, uint32_t named_barriers, uint32_t most_items,
                    struct item_set *ready, struct listener *listener);
void gateway_destroy(struct gateway *gateway);

/* Starts afresh, with no barrier and no live work-item. */
void gateway_reset(struct gateway *gateway, uint32_t width);

/* These return false on a misuse, after which the gateway is fit only for reading. A join takes
 * effect when the work-group's barrier next releases, and does not mark its lanes ready. */
bool gateway_call(struct gateway *gateway, const struct gateway_call *call, struct lanes lanes);
bool gateway_return(struct gateway *gateway, struct lanes lanes);

/* Adds a barrier that has not been used. NULL if memory runs out. */
struct barrier *gateway_set_up(struct gateway *gateway, struct barrier_id id);
/* NULL if it has not been used. */
const struct barrier *gateway_barrier(const struct gateway *gateway, struct barrier_id id);
