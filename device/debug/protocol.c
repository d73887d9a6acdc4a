/* Messages on the link, for both of its ends. */
#include "device/debug/protocol.h"

#include "device/report/json.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 14 };

bool send_message(int link, json_t *message)
{
    char *text = json_print(message, JSON_ON_A_LINE);
    size_t size = text ? strlen(text) + 1 : 0, done = 0;
    if (text)
        text[size - 1] = '\n';
    for (ssize_t sent = 0; done < size && sent >= 0; done += sent > 0 ? sent : 0)
        sent = TEMP_FAILURE_RETRY(send(link, text + done, size - done, MSG_NOSIGNAL));
    free(text);
    json_decref(message);
    return size && done == size;
}

bool inbox_fill(struct inbox *inbox, int descriptor)
{
    char *grown = realloc(inbox->bytes, inbox->size + READ_BYTES + 1);
    if (!grown)
        return false;
    inbox->bytes = grown;
    ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, grown + inbox->size, READ_BYTES));
    inbox->size += count > 0 ? count : 0;
    grown[inbox->size] = '\0';
    return count > 0;
}

json_t *inbox_take(struct inbox *inbox, size_t skipped, size_t size)
{
    json_t *message = json_loadb(inbox->bytes + skipped, size, 0, NULL);
    inbox->size -= skipped + size;
    memmove(inbox->bytes, inbox->bytes + skipped + size, inbox->size + 1);
    return message ?: json_object();
}

json_t *inbox_take_line(struct inbox *inbox)
{
    const char *end = inbox->size ? memchr(inbox->bytes, '\n', inbox->size) : NULL;
    return end ? inbox_take(inbox, 0, end + 1 - inbox->bytes) : NULL;
}

json_t *new_event(const char *name, json_t **body)
{
    json_t *event = json_object();
    json_add_text(event, "type", "event");
    json_add_text(event, "event", name);
    *body = json_add_object(event, "body");
    return event;
}

json_t *new_response(const json_t *request, json_t **body)
{
    json_t *response = json_object();
    json_add_text(response, "type", "response");
    json_add_number(response, "request_seq", count_in(request, "seq"));
    json_add_text(response, "command", text_in(request, "command"));
    json_add_flag(response, "success", true);
    *body = json_add_object(response, "body");
    return response;
}

void fail_response(json_t *response, const char *reason)
{
    json_object_del(response, "body");
    json_add_flag(response, "success", false);
    json_add_text(response, "message", reason);
}

const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

unsigned count_in(const json_t *object, const char *key)
{
    double number = json_number_value(json_object_get(object, key));
    return number >= 0 && number <= UINT32_MAX ? (unsigned)number : 0;
}
