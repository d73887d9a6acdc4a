/* The link between the launcher and the debugger of a process. It carries the messages of the Debug
 * Adapter Protocol, each as a line of JSON. The prompt is one more client of that protocol: it
 * sends each command as an `evaluate` request, and prints the text of the answer.
 *
 * Beyond the protocol:
 * - A response with `last_number` is to a request that other processes need too. They get it with
 *   that field, and number its breakpoints from there.
 * - A process begins with a `stopped` event that has `is_first`, and goes on at
 *   `configurationDone`.
 * - The request `quit` ends the process. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Frees it. False if the link has closed. */
bool send_message(int link, json_t *message);

/* What has come over a descriptor, and has not been taken. A zeroed one is empty. */
struct inbox {
    char *bytes;
    size_t size;
};

/* One read, which may wait. False at the end. */
bool inbox_fill(struct inbox *inbox, int descriptor);
/* Takes `skipped` bytes and then `size` more, which it parses. An empty object if they are no JSON.
 */
json_t *inbox_take(struct inbox *inbox, size_t skipped, size_t size);
/* NULL unless it has a whole line. */
json_t *inbox_take_line(struct inbox *inbox);

/* Each gives the message, and the first two its empty body. */
json_t *new_event(const char *name, json_t **body);
json_t *new_response(const json_t *request, json_t **body);
/* Marks a response as a failure. */
void fail_response(json_t *response, const char *reason);

/* "" if it is absent. */
const char *text_in(const json_t *object, const char *key);
/* 0 if it is absent or is no count. */
unsigned count_in(const json_t *object, const char *key);
