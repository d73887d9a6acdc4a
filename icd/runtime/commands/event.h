/* Queues and events: the order of commands. A command is ready when all that it waits for has
 * ended. Then one of our threads runs it (runners.h), unless a thread that waits for it is first.
 *
 * A command may have children: the parts of a command buffer, or what a kernel enqueues. They start
 * once it has run, and it ends once they have. */
#pragma once

#include "icd/runtime/base/context.h"
#include "icd/runtime/commands/command.h"

/* Each of the two properties once, and the closing zero. */
enum { QUEUE_PROPERTY_LIMIT = 5 };

struct queue {
    struct object object;
    struct partition *device; /* held */
    _Atomic cl_command_queue_properties mode;
    cl_queue_properties properties[QUEUE_PROPERTY_LIMIT];
    size_t property_count;
    unsigned streams; /* its part of the context's */

    /* Of a queue on the device. */
    uint32_t size;
    _Atomic uint64_t used;       /* bytes, by the commands that have not started */
    LIST_ENTRY(queue) on_device; /* under the tables' lock */

    /* Under the schedule's lock. */
    struct event_list pending; /* the commands that have not ended, oldest first */
    struct event *barrier;     /* the newest barrier among them, when out of order */
    uint64_t enqueued;
    unsigned notifying;       /* ended commands whose callbacks still run */
    uint64_t notify_deadline; /* until when a wait lingers for those */

    /* The same; see command_races.h. */
    unsigned number;
    struct knowledge *ended_knew, *barriers_knew;
};

/* An event's place in the list of those that wait for another. */
struct dependency {
    struct dependency *next;
    struct event *dependent;
    bool passes_failure; /* a wait list does; the order of a queue does not */
};

typedef void event_callback_function(cl_event event, cl_int status, void *user_data);

enum moment { MOMENT_QUEUED, MOMENT_STARTED, MOMENT_ENDED, MOMENT_COMPLETED, MOMENT_COUNT };

struct event {
    struct object object;
    struct queue *queue; /* held; NULL for a user event */
    cl_command_type type;
    _Atomic cl_int status;
    bool profiled;
    uint64_t times[MOMENT_COUNT];
    struct command *command;
    pthread_t maker;
    unsigned forks; /* that the process descended through when it was made */

    /* Under the schedule's lock. */
    uint64_t position; /* in its queue */
    size_t blockers;   /* how many things it still waits for */
    bool needs_front;  /* one of them is to be the oldest of its queue */
    bool doomed;       /* one of them failed, so it will not run */
    bool ready;
    bool awaited;           /* a thread sleeps until it ends */
    uint64_t sharer_number; /* among its context's sharers, from 1; or 0 */
    TAILQ_ENTRY(event) in_queue, in_schedule, among_sharers;

    struct event *parent; /* may be NULL */
    struct event *root;   /* the command from the host that it descends from, or itself */
    struct event *rescue; /* of a root: see event_set_rescue */
    struct dependency *held_children; /* until it has run */
    size_t unfinished;                /* its own run, and its children */
    size_t active;           /* of a root: it and those of its descendants that are ready or run */
    cl_int outcome;          /* the first failure among the unfinished */
    bool may_overlap_parent; /* on another device */

    struct followed_command *followed; /* may be NULL */
    struct event_callback *callbacks;
    struct dependency *dependents;
    struct dependency dependencies[];
};

/* These return NULL when memory or threads run out. */
struct queue *queue_create(struct context *context, struct partition *device,
                           cl_command_queue_properties mode);
struct event *event_create_user(struct context *context);

/* The event has one reference, the caller's. It owns the command, which may be NULL, even if the
 * call fails. */
struct event *queue_enqueue(struct queue *queue, cl_command_type type, struct command *command,
                            size_t wait_count, struct event *const *wait_list);

/* An event for `event_adopt`, with one reference and room for a wait list. Others may wait for it
 * from now on. NULL when memory runs out. */
struct event *event_create_child(struct queue *queue, cl_command_type type, size_t wait_count);

/* The parent is running on behalf of the caller, or has parts and has not been let start. The child
 * owns the command, which may be NULL. Without one it ends with its `outcome`. */
void event_adopt(struct event *parent, struct event *child, struct command *command,
                 size_t wait_count, struct event *const *wait_list);
void event_let_start(struct event *parent);

/* What waits for the event fails at once instead. Returns whether anything did. */
bool event_fail_dependents(struct event *event);

/* The root adopts `rescue` if all its descendants come to wait for each other, or for events that
 * nobody has adopted. The caller keeps both until the root ends. */
void event_set_rescue(struct event *root, struct event *rescue, struct command *command);

/* Whether a command names a shared allocation, and is pending or known not to have been awaited. */
bool context_is_using(struct context *context, const struct users *users);
/* Waits for those, and for the launches that may reach any allocation. */
void context_await_users(struct context *context, const struct users *users);

/* To change its order, finish it first. */
void queue_set_mode(struct queue *queue, cl_command_queue_properties mode);
/* Waits for all that has been enqueued so far. */
void queue_finish(struct queue *queue);

/* Returns the final status. */
cl_int event_wait(struct event *event);

/* Returns the status. A caller that polls is waiting too, so ready commands start at once. */
cl_int event_poll(struct event *event);

/* Ends a user event. Fails if it has ended before. */
bool event_resolve(struct event *event, cl_int status);

/* Calls the function when the event reaches or passes a status. Fails when memory runs out. */
bool event_add_callback(struct event *event, cl_int status, event_callback_function *function,
                        void *user_data);

/* Whether any command of any queue runs, or is ready to. */
bool commands_are_under_way(void);
