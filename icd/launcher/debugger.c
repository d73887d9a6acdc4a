/* The links to the processes under the debugger. The user sees one stop at a time, and a process
 * that comes later is given the breakpoints that were set before. */
#include "icd/launcher/debugger.h"

#include "device/report/json.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_LINKS = 256, MOST_OTHERS = 4 };
/* What wakes the client's thread, other than the descriptor of a new link. */
enum { NEWS_INTERRUPT = -1, NEWS_END = -2 };

static struct link {
    int descriptor;
    struct inbox inbox;
    json_t *sent;   /* the requests that have no answer yet */
    bool has_begun; /* and so has been sent the requests that last */
} links[MOST_LINKS];
static unsigned link_count;
static int stopped = -1; /* the descriptor of the link that the user is looking at */
static bool has_met_one, has_ended;
static json_t *lasting;    /* the requests that are for every process */
static json_t *unanswered; /* those that a link has closed on */

static unsigned client;
static int news[2], status_of_program;
static pid_t program;
static pthread_t thread;
static atomic_bool is_detached, has_quit;

void debugger_prepare(const struct options *options)
{
    client = options->debug;
    if (client && pipe2(news, O_CLOEXEC))
        quit(EXIT_CANNOT_RUN, "cannot start the debugger: %s", strerror(errno));
    if (client == DEBUG_PROMPT)
        prompt_prepare(options);
    else if (client == DEBUG_DAP)
        editor_prepare();
}

/* The terminal sends Ctrl-C to the program too. */
void debugger_enter_child(void)
{
    if (client == DEBUG_PROMPT)
        signal(SIGINT, SIG_IGN);
}

static void *serve_client(void *unused)
{
    unanswered = json_array();
    lasting = json_array();
    (client == DEBUG_DAP ? editor_serve : prompt_serve)();
    return unused;
}

void debugger_start(pid_t child)
{
    program = child;
    int error = client ? pthread_create(&thread, NULL, serve_client, NULL) : 0;
    if (error)
        quit(EXIT_CANNOT_RUN, "cannot start the debugger: %s", strerror(error));
}

static bool tell_client(int word)
{
    return write(news[1], &word, sizeof(word)) == sizeof(word);
}

int debugger_add_link(void)
{
    int ends[2];
    if (!client || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -1;
    if (!tell_client(ends[0]))
        close(ends[0]);
    return ends[1];
}

bool debugger_interrupt(void)
{
    if (client == DEBUG_PROMPT && is_detached)
        debugger_quit();
    return client == DEBUG_PROMPT && tell_client(NEWS_INTERRUPT);
}

bool debugger_has_quit(void)
{
    return has_quit;
}

/* A prompt that waits for a line is left waiting. */
void debugger_finish(int exit_status)
{
    status_of_program = exit_status;
    if (!client || !tell_client(NEWS_END))
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += client == DEBUG_DAP ? 5 : 1;
    pthread_timedjoin_np(thread, NULL, &deadline);
    if (client == DEBUG_PROMPT)
        prompt_finish();
}

bool debugger_has_ended(int *exit_status)
{
    *exit_status = has_ended ? status_of_program : 0;
    return has_ended;
}

static void close_link(struct link *link)
{
    stopped = stopped == link->descriptor ? -1 : stopped;
    close(link->descriptor);
    free(link->inbox.bytes);
    json_array_extend(unanswered, link->sent);
    json_decref(link->sent);
    *link = links[--link_count];
}

void debugger_detach(void)
{
    while (link_count)
        close_link(links);
    is_detached = true;
}

/* The answer to a request with no number is dropped. */
static void send_unnumbered(int descriptor, const json_t *request)
{
    json_t *copy = json_deep_copy(request);
    json_object_del(copy, "seq");
    send_message(descriptor, copy);
}

static void send_bare(int descriptor, const char *command)
{
    json_t *request = json_object();
    json_add_text(request, "command", command);
    send_message(descriptor, request);
}

/* Another thread calls this only once there are no links. */
void debugger_quit(void)
{
    has_quit = true;
    kill(program, SIGKILL);
    for (const struct link *link = links; link < links + link_count; link++)
        send_bare(link->descriptor, "quit");
}

bool debugger_send(json_t *request)
{
    if (!link_count) {
        if (!strcmp(text_in(request, "command"), "setBreakpoints"))
            json_array_append_new(lasting, json_deep_copy(request));
        json_decref(request);
        return false;
    }
    const struct link *link = links;
    while (link < links + link_count - 1 && link->descriptor != stopped)
        link++;
    if (count_in(request, "seq"))
        json_array_append_new(link->sent, json_deep_copy(request));
    send_message(link->descriptor, request);
    return true;
}

/* NULL if there is none. */
static json_t *take_item(json_t *array, size_t index)
{
    json_t *item = json_incref(json_array_get(array, index));
    json_array_remove(array, index);
    return item;
}

static void note_response(const struct link *from, json_t *response)
{
    size_t index = 0;
    while (index < json_array_size(from->sent) &&
           count_in(json_array_get(from->sent, index), "seq") != count_in(response, "request_seq"))
        index++;
    json_t *request = take_item(from->sent, index);
    if (!request || !json_object_get(response, "last_number")) {
        json_decref(request);
        return;
    }
    json_add_number(request, "last_number", count_in(response, "last_number"));
    json_object_del(response, "last_number");
    json_object_del(json_object_get(request, "arguments"), "frameId");
    json_array_append_new(lasting, request);
    for (const struct link *other = links; other < links + link_count; other++)
        if (other != from && other->has_begun)
            send_unnumbered(other->descriptor, request);
}

/* Whether the user is to see it. */
static bool note_message(struct link *from, json_t *message)
{
    const char *event = text_in(message, "event");
    if (!*event) {
        note_response(from, message);
        return count_in(message, "request_seq");
    }
    from->has_begun = true;
    if (json_object_get(message, "is_first") && has_met_one) {
        for (size_t i = 0; i < json_array_size(lasting); i++)
            send_unnumbered(from->descriptor, json_array_get(lasting, i));
        send_bare(from->descriptor, "configurationDone");
        return false;
    }
    has_met_one = true;
    bool was_stopped = stopped >= 0;
    stopped = strcmp(event, "stopped") ? -1 : from->descriptor;
    return was_stopped || stopped >= 0;
}

static void take_news(void)
{
    int word = 0;
    if (read(news[0], &word, sizeof(word)) != sizeof(word) || word == NEWS_END)
        has_ended = true;
    else if (word == NEWS_INTERRUPT && stopped < 0 && link_count)
        send_bare(links[link_count - 1].descriptor, "pause");
    else if (word == NEWS_INTERRUPT && !has_met_one)
        debugger_quit();
    else if (word >= 0 && (is_detached || link_count == MOST_LINKS))
        close(word);
    else if (word >= 0)
        links[link_count++] = (struct link){word, .sent = json_array()};
}

static bool is_heard(const struct link *link)
{
    return stopped < 0 || stopped == link->descriptor;
}

/* NULL if there is none. */
static json_t *refuse_unanswered(void)
{
    json_t *request = take_item(unanswered, 0), *body;
    if (!request)
        return NULL;
    json_t *response = new_response(request, &body);
    fail_response(response, "the process has ended");
    json_decref(request);
    return response;
}

static json_t *take_message(void)
{
    for (struct link *link = links; link < links + link_count; link++)
        for (json_t *message; is_heard(link) && (message = inbox_take_line(&link->inbox));
             json_decref(message))
            if (note_message(link, message))
                return message;
    if (has_ended)
        debugger_detach();
    return refuse_unanswered();
}

json_t *debugger_receive(struct pollfd *others, unsigned count)
{
    for (;;) {
        for (unsigned i = 0; i < count; i++)
            others[i].revents = 0;
        json_t *message = take_message();
        if (message || has_ended)
            return message;
        struct pollfd watched[MOST_LINKS + 1 + MOST_OTHERS];
        unsigned known = link_count;
        for (unsigned i = 0; i < known; i++)
            watched[i] = (struct pollfd){is_heard(&links[i]) ? links[i].descriptor : -1, POLLIN, 0};
        watched[known] = (struct pollfd){news[0], POLLIN, 0};
        for (unsigned i = 0; i < count; i++)
            watched[known + 1 + i] = others[i];
        if (poll(watched, known + 1 + count, -1) < 0)
            continue;
        bool has_other = false, was_stopped = stopped >= 0;
        for (unsigned i = 0; i < count; i++)
            has_other |= (others[i].revents = watched[known + 1 + i].revents) != 0;
        if (has_other)
            return NULL;
        for (unsigned i = known; i-- > 0;)
            if (watched[i].revents && !inbox_fill(&links[i].inbox, links[i].descriptor))
                close_link(&links[i]);
        if (watched[known].revents)
            take_news();
        if (was_stopped && stopped < 0)
            return new_event("continued", &message);
    }
}
