/* Under --check=races: the races between commands, and between a command and the host.
 *
 * A command knows of those that an in-order queue, an event or a wait of the host puts before it.
 * The host's threads count as one, since we cannot see how they order themselves. */
#pragma once

#include "device/base/commands.h"
#include "icd/runtime/commands/event.h"

bool commands_are_followed(void);

/* For the schedule, with its lock held. Each does nothing for an event that is not followed. */
void follow_enqueue(struct event *event);
void follow_dependency(struct event *event, const struct event *ended);
void follow_parent(struct event *child); /* once that has run */
void follow_start(struct event *event, struct command *command);
void follow_end(struct event *event);
void follow_wait(const struct event *ended);
void follow_finish(const struct queue *queue);
void follow_forget_event(struct event *event);
void follow_forget_queue(struct queue *queue);
void follow_await_users(const struct users *users);
bool host_has_awaited(const struct users *users);

/* For a new user event, and for a launch that runs. */
void follow_user_event(void);
void follow_touch(struct command *command, const struct touch *touch);

/* These take the lock. The first is for a command that has run, and still holds its memory. The
 * others are for memory that is about to be freed. */
void follow_run(struct event *event, cl_int status);
void follow_forget_memory(const void *start, size_t size);
void follow_forget_users(struct users *users);
