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

bool send_message(int link, cJSON *message)
{
    char *text = cJSON_PrintUnformatted(message);
    size_t size = text ? strlen(text) + 1 : 0, done = 0;
    if (text)
        text[size - 1] = '\n';
    for (ssize_t sent = 0; done < size && sent >= 0; done += sent > 0 ? sent : 0)
        sent = TEMP_FAILURE_RETRY(send(link, text + done, size - done, MSG_NOSIGNAL));
    cJSON_free(text);
    cJSON_Delete(message);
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

cJSON *inbox_take(struct inbox *inbox, size_t skipped, size_t size)
{
    cJSON *message = cJSON_ParseWithLength(inbox->bytes + skipped, size);
    inbox->size -= skipped + size;
    memmove(inbox->bytes, inbox->bytes + skipped + size, inbox->size + 1);
    return message ?: cJSON_CreateObject();
}

cJSON *inbox_take_line(struct inbox *inbox)
{
    const char *end = inbox->size ? memchr(inbox->bytes, '\n', inbox->size) : NULL;
    return end ? inbox_take(inbox, 0, end + 1 - inbox->bytes) : NULL;
}

cJSON *new_event(const char *name, cJSON **body)
{
    cJSON *event = cJSON_CreateObject();
    json_add_text(event, "type", "event");
    json_add_text(event, "event", name);
    *body = cJSON_AddObjectToObject(event, "body");
    return event;
}

cJSON *new_response(const cJSON *request, cJSON **body)
{
    cJSON *response = cJSON_CreateObject();
    json_add_text(response, "type", "response");
    cJSON_AddNumberToObject(response, "request_seq", count_in(request, "seq"));
    json_add_text(response, "command", text_in(request, "command"));
    cJSON_AddTrueToObject(response, "success");
    *body = cJSON_AddObjectToObject(response, "body");
    return response;
}

void fail_response(cJSON *response, const char *reason)
{
    cJSON_DeleteItemFromObject(response, "body");
    cJSON_DeleteItemFromObject(response, "success");
    cJSON_AddFalseToObject(response, "success");
    json_add_text(response, "message", reason);
}

const char *text_in(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key)) ?: "";
}

unsigned count_in(const cJSON *object, const char *key)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return number >= 0 && number <= UINT32_MAX ? (unsigned)number : 0;
}
