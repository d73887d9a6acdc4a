/* What the files of command_races.h share. All is under the schedule's lock. */
#pragma once

#include "device/check/knowledge.h"
#include "device/report/report.h"
#include "icd/runtime/commands/command.h"

#include <sys/queue.h>

/* What a report says of a command. It is copied, since it outlasts the command. */
struct command_name {
    uint64_t number; /* in its process, from 1; and its agent */
    unsigned queue;
    const char *call;
    char kernel[96];
    const char *test;
};

struct followed_command {
    struct command_name name;
    struct knowledge *known;       /* once it has ended, it knows of itself too */
    struct knowledge *host_knew;   /* when it was enqueued */
    struct knowledge *may_overlap; /* the launches of its family that it need not have waited for */
    uint64_t parent;               /* or 0 */
    TAILQ_ENTRY(followed_command) pending;
    struct footprint *footprints; /* its own, until it ends */
    bool has_lost_touches;
    size_t use_count;
    struct pending_use {
        struct span span; /* first */
        struct use use;
    } uses[];
};

extern struct knowledge_store command_knowledge;

static inline bool knows_command(const struct knowledge *known, uint64_t number)
{
    return knows(&command_knowledge, known, number, 0);
}

/* "clEnqueueWriteBuffer (command 3, on queue 1)" */
const char *report_command(struct report *report, const struct command_name *name);
void say_unfollowed(const char *reason);

/* footprints.c */

void footprint_add(struct followed_command *command, const struct touch *touch);
/* Compares an ended command's with the others, and keeps them. `all_know` is what each command that
 * has yet to end is sure to know. */
void footprints_hand_in(struct followed_command *command, const struct knowledge *all_know);
void footprints_forget(struct span freed);

/* lent_memory.c */

/* The first is for a use that no pending command disturbs, and may turn it down. */
void lend(struct followed_command *followed, struct command *command, const struct use *use);
void lent_before_use(const struct followed_command *command, const struct pending_use *use);
void lent_after_end(const struct followed_command *command);
void lent_after_wait(const struct knowledge *host_knows);
void lent_forget(struct span freed);
