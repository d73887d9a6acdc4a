/* The schedule: which commands wait for which, and what happens when one ends. An end only moves
 * commands to the ready list, even a failure, so a chain of any length needs no recursion. */
#include "icd/runtime/commands/event.h"
#include "icd/runtime/commands/device_clock.h"

#include "device/base/clock.h"
#include "device/host/guard.h"
#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/commands/device_queues.h"
#include "icd/runtime/commands/runners.h"

#include <stdlib.h>

/* Programs expect an event's callbacks to have run when a wait for it returns, though nothing
 * promises that. A callback may just as well need a lock that the waiting thread holds. So a wait
 * lingers for callbacks, but only this long. */
#define CALLBACK_GRACE (50 * MILLISECONDS)

struct event_callback {
    struct event_callback *next;
    cl_int status;
    event_callback_function *function;
    void *user_data;
};

static struct event_list ready = TAILQ_HEAD_INITIALIZER(ready);
static struct event_list running = TAILQ_HEAD_INITIALIZER(running);
static pthread_cond_t progress;
static unsigned sleepers; /* on `progress`, until an event ends */
static unsigned forks;
static pthread_t forker; /* of the last */

static void lock(void)
{
    pthread_mutex_lock(&schedule_lock);
}

/* Nobody leaves a ready command behind without a runner on the way. */
static void unlock(void)
{
    if (schedule_has_ready())
        runners_summon(false);
    pthread_mutex_unlock(&schedule_lock);
}

static bool has_ended(const struct event *event)
{
    return event->status <= CL_COMPLETE;
}

static bool is_in_order(const struct queue *queue)
{
    return !(queue->mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void note_moment(struct event *event, enum moment moment)
{
    if (event->profiled)
        event->times[moment] = device_clock();
}

/* Callbacks */

/* Removes those that the event's status has reached, and returns them oldest first. */
static struct event_callback *take_due_callbacks(struct event *event)
{
    struct event_callback *due = NULL;
    for (struct event_callback **link = &event->callbacks, *callback; (callback = *link);) {
        if (callback->status < event->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        callback->next = due;
        due = callback;
    }
    if (due && has_ended(event))
        follow_wait(event);
    return due;
}

/* Under no lock, and with a hold on the event: a callback may release it. */
static void call_back(struct event *event, struct event_callback *due)
{
    cl_int status = event->status;
    for (struct event_callback *next; due; due = next) {
        next = due->next;
        due->function((cl_event)event, status < 0 ? status : due->status, due->user_data);
        guard_forget_mask();
        free(due);
    }
}

bool event_add_callback(struct event *event, cl_int status, event_callback_function *function,
                        void *user_data)
{
    struct event_callback *callback = malloc(sizeof(*callback));
    if (!callback)
        return false;
    object_hold(&event->object);
    lock();
    *callback = (struct event_callback){event->callbacks, status, function, user_data};
    event->callbacks = callback;
    struct event_callback *due = take_due_callbacks(event);
    unlock();
    call_back(event, due);
    object_drop(&event->object);
    return true;
}

/* Ends */

static void unblock(struct event *event)
{
    if (--event->blockers)
        return;
    event->ready = true;
    event->root->active++;
    TAILQ_INSERT_TAIL(&ready, event, in_schedule);
}

static void leave_queue(struct event *event)
{
    struct queue *queue = event->queue;
    bool was_front = TAILQ_FIRST(&queue->pending) == event;
    TAILQ_REMOVE(&queue->pending, event, in_queue);
    struct event *front = TAILQ_FIRST(&queue->pending);
    if (was_front && front && front->needs_front)
        unblock(front);
    if (queue->barrier == event)
        queue->barrier = NULL;
}

/* Returns the callbacks that are now due. */
static struct event_callback *end_event(struct event *event, cl_int status)
{
    event->status = status;
    follow_end(event);
    if (event->queue && !event->parent)
        leave_queue(event);
    if (event->sharer_number)
        TAILQ_REMOVE(&event->object.context->sharers, event, among_sharers);
    for (struct dependency *link = event->dependents; link; link = link->next) {
        link->dependent->doomed |= status < 0 && link->passes_failure;
        follow_dependency(link->dependent, event);
        unblock(link->dependent);
    }
    if (event->awaited)
        pthread_cond_broadcast(&progress);
    return take_due_callbacks(event);
}

/* The host has just made commands ready that a sleeping thread may be waiting for. */
static void hurry_for_sleepers(void)
{
    if (sleepers && schedule_has_ready())
        runners_summon(true);
}

bool event_resolve(struct event *event, cl_int status)
{
    object_hold(&event->object);
    lock();
    bool is_first = !has_ended(event);
    struct event_callback *due = is_first ? end_event(event, status) : NULL;
    hurry_for_sleepers();
    unlock();
    call_back(event, due);
    object_drop(&event->object);
    return is_first;
}

/* Nobody can end a user event that is gone, so what waits for it fails instead of hanging. */
static void abandon(struct event *event)
{
    lock();
    struct event_callback *due = end_event(event, CL_INVALID_EVENT);
    unlock();
    for (struct event_callback *next; due; due = next) {
        next = due->next;
        free(due);
    }
}

static void destroy_event(struct object *object)
{
    struct event *event = (struct event *)object;
    if (!event->queue && !has_ended(event))
        abandon(event);
    if (event->followed) {
        lock();
        follow_forget_event(event);
        unlock();
    }
    object_drop((struct object *)event->queue);
}

/* Running */

static cl_int carry_out(struct event *event, struct command *command)
{
    cl_int status = event->doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    note_moment(event, MOMENT_STARTED);
    if (command && !event->doomed)
        status = command->run(command);
    note_moment(event, MOMENT_ENDED);
    if (command && platform_options()->predict) {
        uint64_t time = modelled_time_of(command, event->type);
        event->times[MOMENT_ENDED] = advance_device_clock(time);
        event->times[MOMENT_STARTED] = event->times[MOMENT_ENDED] - time;
    }
    event->times[MOMENT_COMPLETED] = event->times[MOMENT_ENDED];
    follow_run(event, status);
    return status;
}

static void announce_end(struct event *event, struct event_callback *due)
{
    struct queue *queue = event->queue;
    queue->notifying++;
    queue->notify_deadline = clock_now() + CALLBACK_GRACE;
    unlock();
    call_back(event, due);
    lock();
    if (--queue->notifying == 0)
        pthread_cond_broadcast(&progress);
}

/* For a running event that has nothing unfinished. The command lets go of its objects before its
 * event ends, so that a release after a wait is the last one. */
static void finish(struct event *event)
{
    struct command *command = event->command;
    if (command) {
        event->command = NULL;
        unlock();
        if (command->has_parts)
            event->times[MOMENT_ENDED] = event->times[MOMENT_COMPLETED];
        command->destroy(command);
        lock();
    }
    TAILQ_REMOVE(&running, event, in_schedule);
    struct event_callback *due = end_event(event, event->outcome);
    if (event->parent)
        follow_dependency(event->parent, event);
    if (due)
        announce_end(event, due);
    if (object_drop_unless_last(&event->object))
        return;
    unlock();
    object_drop(&event->object);
    lock();
}

static void join_parent(struct event *parent, struct event *child, struct command *command);

static void release_children(struct event *parent, bool has_failed)
{
    struct dependency *oldest = NULL;
    for (struct dependency *link; (link = parent->held_children); oldest = link) {
        parent->held_children = link->next;
        link->next = oldest;
    }
    for (; oldest; oldest = oldest->next) {
        oldest->dependent->doomed |= has_failed;
        follow_parent(oldest->dependent);
        unblock(oldest->dependent);
    }
}

/* The event has run. It ends unless it has children, and so in turn do its ancestors. */
static void settle(struct event *event, cl_int status)
{
    struct event *root = event->root;
    release_children(event, status < 0);
    for (;;) {
        event->outcome = event->outcome ?: status;
        if (event->unfinished > 1)
            break;
        struct event *parent = event->parent;
        status = event->type == CL_COMMAND_USER ? CL_COMPLETE : event->outcome;
        root = root == event ? NULL : root;
        finish(event);
        if (!(event = parent))
            return;
        note_moment(event, MOMENT_COMPLETED);
        TAILQ_INSERT_TAIL(&running, event, in_schedule);
    }
    event->unfinished--;
    TAILQ_REMOVE(&running, event, in_schedule);
    if (root && !--root->active && root->rescue) {
        join_parent(root, root->rescue, root->rescue->command);
        root->rescue = NULL;
        release_children(root, false);
    }
}

/* Runs a ready command, and lets go of the lock meanwhile. */
static void run(struct event *event)
{
    TAILQ_REMOVE(&ready, event, in_schedule);
    TAILQ_INSERT_TAIL(&running, event, in_schedule);
    event->ready = false;
    struct command *command = event->command;
    event->doomed |= command && event->forks != forks && !pthread_equal(event->maker, forker);
    follow_start(event, command);
    if (!event->doomed)
        event->status = CL_RUNNING;
    struct event_callback *due = take_due_callbacks(event);
    unlock();

    call_back(event, due);
    cl_int status = carry_out(event, command);
    /* Nobody else looks at most commands, which saves `finish` a turn of the lock. */
    if (command && !event->sharer_number && event->unfinished == 1) {
        event->command = NULL;
        command->destroy(command);
    }

    lock();
    settle(event, status);
}

bool schedule_has_ready(void)
{
    return !TAILQ_EMPTY(&ready);
}

bool commands_are_under_way(void)
{
    pthread_mutex_lock(&schedule_lock);
    bool is_busy = !TAILQ_EMPTY(&ready) || !TAILQ_EMPTY(&running);
    pthread_mutex_unlock(&schedule_lock);
    return is_busy;
}

void schedule_run_next(void)
{
    run(TAILQ_FIRST(&ready));
}

/* Waiting */

/* A waiting thread takes only a command that it has to wait for anyway: any other might spin until
 * this thread does something. Callbacks are left to the runners, which hold none of its locks. */
static struct event *command_to_help_with(struct event *awaited)
{
    struct queue *queue = awaited->queue;
    struct event *event = queue && awaited->needs_front ? TAILQ_FIRST(&queue->pending) : awaited;
    if (event->ready || event->unfinished < 1 + (event->status != CL_RUNNING))
        return event->ready && !event->callbacks ? event : NULL;
    struct event *next = TAILQ_FIRST(&ready);
    return next && (next->root == event || next->root->parent == event) ? next : NULL;
}

static void sleep_on(struct event *event)
{
    event->awaited = true;
    sleepers++;
    hurry_for_sleepers();
    pthread_cond_wait(&progress, &schedule_lock);
    sleepers--;
}

static void linger_for_callbacks(const struct queue *queue)
{
    if (!queue || !queue->notifying)
        return;
    uint64_t deadline = queue->notify_deadline;
    while (queue->notifying && wait_until(&progress, &schedule_lock, deadline))
        continue;
}

/* Takes the lock over from the caller, and lets go of it. */
static cl_int await(struct event *event)
{
    struct context *context = event->object.context;
    object_hold(&event->object);
    context->waiters++;
    guard_forget_mask();
    while (!has_ended(event)) {
        struct event *next = command_to_help_with(event);
        if (next)
            run(next);
        else
            sleep_on(event);
    }
    context->waiters--;
    follow_wait(event);
    linger_for_callbacks(event->queue);
    hurry_for_sleepers();
    unlock();
    cl_int status = event->status;
    object_drop(&event->object);
    return status;
}

cl_int event_wait(struct event *event)
{
    lock();
    return await(event);
}

cl_int event_poll(struct event *event)
{
    if (has_ended(event) && !commands_are_followed())
        return event->status;
    lock();
    cl_int status = event->status;
    if (has_ended(event))
        follow_wait(event);
    else if (schedule_has_ready())
        runners_summon(true);
    unlock();
    return status;
}

void queue_finish(struct queue *queue)
{
    lock();
    uint64_t end = queue->enqueued;
    for (struct event *front; (front = TAILQ_FIRST(&queue->pending)) && front->position < end;) {
        struct event *back = TAILQ_LAST(&queue->pending, event_list);
        await(back->needs_front && back->position < end ? back : front);
        lock();
    }
    follow_finish(queue);
    linger_for_callbacks(queue);
    unlock();
}

static bool names(const struct command *command, const struct users *users)
{
    struct use use;
    for (size_t i = 0; command->get_use(command, i, &use); i++)
        if (use.users == users)
            return true;
    return false;
}

/* The newest, since a wait for it is likely to outlast the others. */
static struct event *last_user(struct context *context, const struct users *users, uint64_t newest,
                               bool may_be_indirect)
{
    struct event *event;
    TAILQ_FOREACH_REVERSE(event, &context->sharers, event_list, among_sharers)
    if (event->sharer_number <= newest && event->command &&
        ((may_be_indirect && event->command->sharing == SHARES_ANY) ||
         names(event->command, users)))
        break;
    return event;
}

bool context_is_using(struct context *context, const struct users *users)
{
    lock();
    bool is_using = last_user(context, users, UINT64_MAX, false) || !host_has_awaited(users);
    unlock();
    return is_using;
}

void context_await_users(struct context *context, const struct users *users)
{
    lock();
    uint64_t newest = context->sharer_count;
    for (struct event *event; (event = last_user(context, users, newest, true)); lock())
        await(event);
    follow_await_users(users);
    follow_await_users(&context->indirect_users);
    unlock();
}

/* Enqueuing */

static void destroy_queue(struct object *object)
{
    struct queue *queue = (struct queue *)object;
    if (queue->size)
        device_queue_remove(queue);
    object_drop(&queue->device->object);
    object->context->streams -= queue->streams;
    lock();
    follow_forget_queue(queue);
    unlock();
}

void queue_set_mode(struct queue *queue, cl_command_queue_properties mode)
{
    queue->mode = mode;
    unsigned streams = is_in_order(queue) ? 1 : 2;
    queue->object.context->streams += streams - queue->streams;
    queue->streams = streams;
}

struct queue *queue_create(struct context *context, struct partition *device,
                           cl_command_queue_properties mode)
{
    struct queue *queue = object_create(OBJECT_QUEUE, sizeof(*queue), context, destroy_queue);
    if (queue) {
        object_hold(&device->object);
        queue->device = device;
        queue_set_mode(queue, mode);
        TAILQ_INIT(&queue->pending);
    }
    return queue;
}

/* Nothing is held back for a flush, so an event starts out as submitted. */
static struct event *create_event(struct context *context, cl_command_type type,
                                  size_t dependency_count)
{
    size_t size = sizeof(struct event) + dependency_count * sizeof(struct dependency);
    struct event *event = object_create(OBJECT_EVENT, size, context, destroy_event);
    if (event) {
        event->type = type;
        event->maker = pthread_self();
        event->forks = forks;
        event->root = event;
        event->unfinished = 1;
        atomic_init(&event->status, CL_SUBMITTED);
    }
    return event;
}

struct event *event_create_user(struct context *context)
{
    struct event *event = create_event(context, CL_COMMAND_USER, 0);
    if (event)
        follow_user_event();
    return event;
}

static void depend(struct event *event, size_t slot, struct event *other, bool passes_failure)
{
    if (has_ended(other)) {
        event->doomed |= other->status < 0 && passes_failure;
        follow_dependency(event, other);
        return;
    }
    event->dependencies[slot] = (struct dependency){other->dependents, event, passes_failure};
    other->dependents = &event->dependencies[slot];
    event->blockers++;
}

/* Leaves it with one blocker. Its first dependency is for its queue or its parent. */
static void join_schedule(struct event *event, struct command *command)
{
    struct context *context = event->object.context;
    object_hold(&event->object); /* until it has ended */
    event->blockers = 1;
    event->command = command;
    if (command)
        command->event = event;
    if (command && command->sharing) {
        event->sharer_number = ++context->sharer_count;
        TAILQ_INSERT_TAIL(&context->sharers, event, among_sharers);
    }
    follow_enqueue(event);
}

static void depend_on_all(struct event *event, size_t wait_count, struct event *const *wait_list)
{
    for (size_t i = 0; i < wait_count; i++)
        depend(event, 1 + i, wait_list[i], true);
}

static void join_queue(struct event *event, struct command *command, size_t wait_count,
                       struct event *const *wait_list)
{
    struct queue *queue = event->queue;
    bool is_fence = event->type == CL_COMMAND_MARKER || event->type == CL_COMMAND_BARRIER;
    join_schedule(event, command);
    event->needs_front = is_in_order(queue) || (is_fence && !wait_count);
    event->blockers += event->needs_front && !TAILQ_EMPTY(&queue->pending);
    depend_on_all(event, wait_count, wait_list);
    if (queue->barrier)
        depend(event, 0, queue->barrier, false);
    if (event->type == CL_COMMAND_BARRIER && !is_in_order(queue))
        queue->barrier = event;
    event->position = queue->enqueued++;
    TAILQ_INSERT_TAIL(&queue->pending, event, in_queue);
    if (!command || !command->has_parts)
        unblock(event);
}

struct event *event_create_child(struct queue *queue, cl_command_type type, size_t wait_count)
{
    struct event *event = create_event(queue->object.context, type, wait_count + 1);
    if (event) {
        object_hold(&queue->object);
        event->queue = queue;
    }
    return event;
}

struct event *queue_enqueue(struct queue *queue, cl_command_type type, struct command *command,
                            size_t wait_count, struct event *const *wait_list)
{
    struct event *event = event_create_child(queue, type, wait_count);
    if (event) {
        event->profiled = queue->mode & CL_QUEUE_PROFILING_ENABLE;
        note_moment(event, MOMENT_QUEUED);
        lock();
        bool has_runner = runners_start();
        if (has_runner)
            join_queue(event, command, wait_count, wait_list);
        unlock();
        if (has_runner)
            return event;
        object_release(&event->object);
    }
    if (command)
        command->destroy(command);
    return NULL;
}

static void join_parent(struct event *parent, struct event *child, struct command *command)
{
    child->parent = parent;
    child->root = parent->command && parent->command->has_parts ? child : parent->root;
    join_schedule(child, command);
    child->dependencies[0] = (struct dependency){.next = parent->held_children, .dependent = child};
    parent->held_children = child->dependencies;
    parent->unfinished++;
}

void event_adopt(struct event *parent, struct event *child, struct command *command,
                 size_t wait_count, struct event *const *wait_list)
{
    lock();
    join_parent(parent, child, command);
    depend_on_all(child, wait_count, wait_list);
    unlock();
}

void event_let_start(struct event *parent)
{
    lock();
    unblock(parent);
    unlock();
}

bool event_fail_dependents(struct event *event)
{
    lock();
    bool has_any = event->dependents && !has_ended(event);
    for (struct dependency *link; has_any && (link = event->dependents);) {
        event->dependents = link->next;
        link->dependent->doomed = true;
        unblock(link->dependent);
    }
    unlock();
    return has_any;
}

void event_set_rescue(struct event *root, struct event *rescue, struct command *command)
{
    lock();
    rescue->command = command;
    root->rescue = rescue;
    unlock();
}

/* Forks */

static void resume_in_parent(void)
{
    pthread_mutex_unlock(&schedule_lock);
}

/* The commands that were running have lost their threads, so they fail. So do those of other
 * threads, which may point into stacks that the child uses again. The rest go on when the child
 * next uses a queue or an event. */
static void resume_in_child(void)
{
    forks++;
    forker = pthread_self();
    for (struct event *event; (event = TAILQ_FIRST(&running));) {
        TAILQ_REMOVE(&running, event, in_schedule);
        event->command = NULL; /* which may be half destroyed */
        event->doomed = true;
        event->blockers = 1;
        event->root->active--;
        unblock(event);
    }
    init_timed_condition(&progress);
    sleepers = 0;
    runners_reset();
    pthread_mutex_unlock(&schedule_lock);
}

__attribute__((constructor)) static void prepare_schedule(void)
{
    init_timed_condition(&progress);
    runners_reset();
    pthread_atfork(lock, resume_in_parent, resume_in_child);
}
