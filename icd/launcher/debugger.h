/* The launcher's half of the debugger. It holds a link to each process that has launched a kernel,
 * and one of two clients talks to the user: the prompt, or the adapter for editors. */
#pragma once

#include "device/debug/protocol.h"
#include "icd/launcher/launcher.h"

#include <poll.h>
#include <sys/types.h>

/* debugger.c, in the order of their calls: before the fork, in the child, and in the parent. */
void debugger_prepare(const struct options *options);
void debugger_enter_child(void);
void debugger_start(pid_t child);
/* A descriptor for a process, which the caller closes. -1 if nobody debugs. */
int debugger_add_link(void);
/* Ctrl-C. False if that is no matter for the debugger. */
bool debugger_interrupt(void);
/* Whether the user has ended the program. */
bool debugger_has_quit(void);
void debugger_finish(int exit_status);

/* For the clients. */

/* Sends it to the process that has stopped, or else to the newest, and frees it. False if there is
 * none; otherwise an answer is sure to come. */
bool debugger_send(json_t *request);
/* The next message for the user. NULL if one of `others` can be read, or the program has ended. */
json_t *debugger_receive(struct pollfd *others, unsigned count);
/* Whether it has, and with what status. */
bool debugger_has_ended(int *exit_status);
void debugger_detach(void);
void debugger_quit(void);

/* prompt.c. The second runs on a thread of its own, and the third on another. */
void prompt_prepare(const struct options *options);
void prompt_serve(void);
void prompt_finish(void);

/* editor.c. The first waits for the editor's `launch` request. It gives the words of the command
 * that it asks for, which end with NULL. The second does nothing unless that has no answer yet. */
char **editor_await_launch(void);
void editor_refuse_launch(const char *reason);
void editor_prepare(void);
void editor_serve(void);
