/* What all clEnqueue* calls share: the queue, the wait list and the event. */
#pragma once

#include "icd/api/call.h"
#include "icd/runtime/commands/command.h"

struct submission {
    struct queue *queue;
    struct context *context; /* the queue's */
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event_out;
    bool blocking; /* false until the caller sets it */
};

/* Checks these arguments, and fills `submission` in. */
cl_int begin_submission(struct submission *submission, cl_command_queue handle, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event_out);

/* Refuses an object that is from another context than the queue. */
cl_int check_same_context(const struct submission *submission, const struct object *object);

/* Enqueues a command, or with NULL just an event. It owns the command even if it fails. */
cl_int submit(const struct submission *submission, cl_command_type type, struct command *command);

/* The same for a command that has just been made, where NULL means that memory ran out. */
cl_int submit_new(const struct submission *submission, cl_command_type type,
                  struct command *command);
