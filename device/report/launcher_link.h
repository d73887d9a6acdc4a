/* How a process under the launcher, at any depth, reaches it. The launcher listens on a socket in
 * the abstract namespace and names it in the environment. That needs no file and no inherited
 * descriptor. A connection carries one question, and then one byte of answer. */
#pragma once

#include "compiler/base/arena.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/un.h>

#define LAUNCHER_VARIABLE "HEDDLE_LAUNCHER"

enum launcher_request {
    LAUNCHER_NOTE_REPORT,
    LAUNCHER_LEND_STREAM, /* its standard error */
    LAUNCHER_LEND_TRACE,
    LAUNCHER_ADD_PROFILE,
    LAUNCHER_NOTE_MATCH, /* of a pattern of --check-kernel */
    LAUNCHER_ADD_TALLY,
    LAUNCHER_LEND_DEBUGGER, /* a socket for device/debug/protocol.h */
};

enum launcher_answer {
    LAUNCHER_ABSENT, /* there is none, or the matter is not its own */
    LAUNCHER_AGREES,
    LAUNCHER_FAILS, /* it has ended, is out of reach or cannot do it */
};

/* The variable's value. Anyone can list the sockets, so only its first half is in the address. */
struct launcher_name {
    char text[33];
};

/* The details follow it. */
struct launcher_question {
    struct launcher_name name;
    uint32_t request;
    uint64_t detail_bytes;
};

struct sockaddr_un launcher_address(const struct launcher_name *name);

bool has_launcher(void);

/* `lent` may be NULL. It gets a descriptor that the caller must close, or -1. */
enum launcher_answer ask_launcher(enum launcher_request request, struct bytes details, int *lent);

static inline void tell_launcher_of_report(void)
{
    ask_launcher(LAUNCHER_NOTE_REPORT, (struct bytes){0}, NULL);
}

/* The stream for all that Heddle says: the launcher's standard error if it can be had, since the
 * program may have captured or closed its own. It has no buffer. */
FILE *open_messages(void);
void close_messages(FILE *messages);
void write_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a launcher, whose own messages do not go to one above it. */
void keep_messages_here(void);
