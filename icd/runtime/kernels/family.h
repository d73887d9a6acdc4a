/* The events of a family of launches, as its kernels know them: by numbers that are never reused.
 * Any thread may call these. */
#pragma once

#include "icd/runtime/commands/event.h"
#include "icd/runtime/kernels/children.h"

/* The launch's, which is made when it is first needed. NULL when memory runs out. */
struct family *family_of(struct launch_command *launch);

/* Takes over a reference to the event, and gives its number, or 0 when memory runs out. */
uint64_t family_add_event(struct family *family, struct event *event);
uint64_t family_add_user_event(struct family *family);

/* Held, or NULL if there is no such event. */
struct event *family_hold_event(struct family *family, uint64_t number);

/* These fail if there is no such event. */
bool family_count_reference(struct family *family, uint64_t number, int change);
bool family_set_status(struct family *family, uint64_t number, struct event *setter, cl_int status);
bool family_capture_times(struct family *family, uint64_t number, uint64_t *times);

/* Counts the times that a queue has had no room for a child, and gives the sum. */
uint64_t family_add_refusals(struct family *family, unsigned more);

/* The command of that event is about to end. */
void family_note_end(struct family *family, uint64_t number);
