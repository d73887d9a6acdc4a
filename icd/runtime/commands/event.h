/* Queues and events: the order of commands. A command is ready when all that it waits for has
 * ended. Then one of our threads runs it (runners.h), unless a thread that waits for it is first.
 */
#pragma once

#include "icd/runtime/base/context.h"
#include "icd/runtime/commands/command.h"

TAILQ_HEAD(event_list, event);

/* The one property, and the closing zero. */
enum { QUEUE_PROPERTY_LIMIT = 3 };

struct queue {
    struct object object;
    _Atomic cl_command_queue_properties mode;
    cl_queue_properties properties[QUEUE_PROPERTY_LIMIT];
    size_t property_count;
    unsigned streams; /* its part of the context's */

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

enum moment { MOMENT_QUEUED, MOMENT_STARTED, MOMENT_ENDED, MOMENT_COUNT };

struct event {
    struct object object;
    struct queue *queue; /* held; NULL for a user event */
    cl_command_type type;
    _Atomic cl_int status;
    bool profiled;
    uint64_t times[MOMENT_COUNT];
    struct command *command;

    /* Under the schedule's lock. */
    uint64_t position; /* in its queue */
    size_t blockers;   /* how many things it still waits for */
    bool needs_front;  /* one of them is to be the oldest of its queue */
    bool doomed;       /* one of them failed, so it will not run */
    bool ready;
    bool awaited; /* a thread sleeps until it ends */
    TAILQ_ENTRY(event) in_queue, in_schedule;
    struct followed_command *followed; /* may be NULL */
    struct event_callback *callbacks;
    struct dependency *dependents;
    struct dependency dependencies[];
};

/* These return NULL when memory or threads run out. */
struct queue *queue_create(struct context *context, cl_command_queue_properties mode);
struct event *event_create_user(struct context *context);

/* The event has one reference, the caller's. It owns the command, which may be NULL, even if the
 * call fails. */
struct event *queue_enqueue(struct queue *queue, cl_command_type type, struct command *command,
                            size_t wait_count, struct event *const *wait_list);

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
