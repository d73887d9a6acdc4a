/* Answers the processes under the launcher, and keeps the trace and the profile for them all, so
 * that it does not matter how many they are or how they end. */
#include "device/model/profile.h"
#include "device/model/trace_file.h"
#include "device/report/kernel_filter.h"
#include "device/report/launcher_link.h"
#include "device/report/tally.h"
#include "icd/launcher/debugger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

static const struct options *options;
static struct launcher_name own_name;
static int listener, trace_store = -1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* held for each answer */
static bool was_reported;

/* A descriptor of ours must not be taken for a standard stream. The program finds it closed. */
static void fill_closed_streams(void)
{
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 &&
           descriptor <= STDERR_FILENO)
        continue;
    if (descriptor >= 0)
        close(descriptor);
}

static bool start_listening(void)
{
    uint64_t random[2];
    if (getrandom(random, sizeof(random), 0) < 0)
        return false;
    snprintf(own_name.text, sizeof(own_name.text), "%016" PRIx64 "%016" PRIx64, random[0],
             random[1]);
    struct sockaddr_un address = launcher_address(&own_name);
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
           listen(listener, SOMAXCONN) == 0;
}

void prepare_to_serve(const struct options *wanted)
{
    options = wanted;
    fill_closed_streams();
    keep_messages_here();
    if (!start_listening())
        quit(EXIT_CANNOT_RUN, "cannot listen for reports: %s", strerror(errno));
    if (!trace_file_open_for_others(options, &trace_store) || !profile_open_for_others(options))
        exit(EXIT_FAILURE);
}

bool become_served(void)
{
    close(listener);
    return setenv(LAUNCHER_VARIABLE, own_name.text, 1) == 0;
}

/* A zero byte follows the details. */
static enum launcher_answer decide(enum launcher_request request, struct bytes details, int *lent)
{
    switch (request) {
    case LAUNCHER_NOTE_REPORT:
        was_reported = true;
        return LAUNCHER_AGREES;
    case LAUNCHER_LEND_STREAM:
        *lent = STDERR_FILENO;
        return LAUNCHER_AGREES;
    case LAUNCHER_LEND_TRACE:
        if (!options->trace || strcmp(details.data, options->trace) != 0)
            return LAUNCHER_ABSENT;
        *lent = trace_store;
        return LAUNCHER_AGREES;
    case LAUNCHER_LEND_DEBUGGER:
        return (*lent = debugger_add_link()) < 0 ? LAUNCHER_ABSENT : LAUNCHER_AGREES;
    case LAUNCHER_ADD_PROFILE:
        return profile_add_record(details);
    case LAUNCHER_ADD_TALLY:
        if (details.size == sizeof(struct tally))
            tally_add(details.data);
        return LAUNCHER_AGREES;
    case LAUNCHER_NOTE_MATCH:
        filter_note_match(options, details.data);
        return LAUNCHER_AGREES;
    }
    return LAUNCHER_FAILS;
}

static void send_answer(int link, uint8_t answer, int lent)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(lent))] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&answer, 1}, .msg_iovlen = 1};
    if (lent >= 0) {
        struct cmsghdr header = {CMSG_LEN(sizeof(lent)), SOL_SOCKET, SCM_RIGHTS};
        memcpy(control, &header, sizeof(header));
        memcpy(control + CMSG_LEN(0), &lent, sizeof(lent));
        message.msg_control = control;
        message.msg_controllen = sizeof(control);
    }
    sendmsg(link, &message, MSG_NOSIGNAL);
}

static bool receive_all(int link, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(recv(link, (char *)data + done, size - done, 0));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

static void *serve_link(void *argument)
{
    int link = (int)(intptr_t)argument, lent = -1;
    struct launcher_question question;
    bool is_ours = receive_all(link, &question, sizeof(question)) &&
                   memcmp(&question.name, &own_name, sizeof(own_name)) == 0 &&
                   question.detail_bytes < PTRDIFF_MAX;
    char *details = is_ours ? calloc(question.detail_bytes + 1, 1) : NULL;
    if (details && receive_all(link, details, question.detail_bytes)) {
        pthread_mutex_lock(&lock);
        enum launcher_answer answer =
            decide(question.request, (struct bytes){details, question.detail_bytes}, &lent);
        send_answer(link, answer, lent);
        if (question.request == LAUNCHER_LEND_DEBUGGER && lent >= 0)
            close(lent);
        pthread_mutex_unlock(&lock);
    }
    free(details);
    close(link);
    return NULL;
}

/* Each link has a thread, since a process may be stopped in the middle of its question. */
static void *accept_links(void *unused)
{
    for (;;) {
        int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        pthread_t thread;
        if (link < 0)
            usleep(1000); /* until a descriptor is free */
        else if (pthread_create(&thread, NULL, serve_link, (void *)(intptr_t)link) == 0)
            pthread_detach(thread);
        else
            serve_link((void *)(intptr_t)link);
    }
    return unused;
}

void start_serving(void)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, accept_links, NULL);
    if (error)
        quit(EXIT_CANNOT_RUN, "cannot listen for reports: %s", strerror(error));
}

/* The lock is kept. A process that asks later learns that the launcher has ended. */
bool finish_serving(void)
{
    pthread_mutex_lock(&lock);
    if (was_reported)
        tell_launcher_of_report();
    bool has_trace = trace_file_finish(), has_profile = profile_finish();
    bool was_all_found = filter_finish(options);
    was_all_found &= tally_finish(options);
    return was_all_found && !was_reported && has_trace && has_profile;
}
