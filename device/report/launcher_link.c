/* The asking end of the link. It keeps no descriptor, since the host may close any. */
#include "device/report/launcher_link.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static struct launcher_name launcher; /* empty if there is none */

/* At load, since the host may change its environment later. */
__attribute__((constructor)) static void find_launcher(void)
{
    snprintf(launcher.text, sizeof(launcher.text), "%s", secure_getenv(LAUNCHER_VARIABLE) ?: "");
}

bool has_launcher(void)
{
    return *launcher.text;
}

struct sockaddr_un launcher_address(const struct launcher_name *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "heddle-launcher-%.*s",
             (int)sizeof(name->text) / 2, name->text);
    return address;
}

static bool send_all(int link, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(send(link, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

static enum launcher_answer receive_answer(int link, int *lent)
{
    uint8_t answer;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){&answer, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = lent ? sizeof(control) : 0};
    if (TEMP_FAILURE_RETRY(recvmsg(link, &message, MSG_CMSG_CLOEXEC)) != 1 ||
        message.msg_flags & MSG_CTRUNC)
        return LAUNCHER_FAILS;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (lent && header)
        memcpy(lent, CMSG_DATA(header), sizeof(*lent));
    return answer;
}

enum launcher_answer ask_launcher(enum launcher_request request, struct bytes details, int *lent)
{
    if (lent)
        *lent = -1;
    if (!*launcher.text)
        return LAUNCHER_ABSENT;
    struct launcher_question question;
    memset(&question, 0, sizeof(question));
    question.name = launcher;
    question.request = request;
    question.detail_bytes = details.size;
    struct sockaddr_un address = launcher_address(&question.name);
    int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link < 0)
        return LAUNCHER_FAILS;
    bool is_asked =
        TEMP_FAILURE_RETRY(connect(link, (struct sockaddr *)&address, sizeof(address))) == 0 &&
        send_all(link, &question, sizeof(question)) && send_all(link, details.data, details.size);
    enum launcher_answer answer = is_asked ? receive_answer(link, lent) : LAUNCHER_FAILS;
    close(link);
    return answer;
}

static bool is_launcher;

void keep_messages_here(void)
{
    is_launcher = true;
}

FILE *open_messages(void)
{
    int lent = -1;
    if (!is_launcher)
        ask_launcher(LAUNCHER_LEND_STREAM, (struct bytes){0}, &lent);
    FILE *messages = lent >= 0 ? fdopen(lent, "w") : NULL;
    if (messages)
        setbuf(messages, NULL);
    else if (lent >= 0)
        close(lent);
    return messages ? messages : stderr;
}

void close_messages(FILE *messages)
{
    if (messages == stderr)
        fflush(messages);
    else
        fclose(messages);
}

void write_message(const char *format, ...)
{
    FILE *messages = open_messages();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(messages, format, arguments);
    va_end(arguments);
    close_messages(messages);
} /* NOLINT(clang-analyzer-unix.Stream): it takes a new stream for `stderr` */
