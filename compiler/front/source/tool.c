/* Starts a program under limits, and follows it to its end. The host may have closed its standard
 * streams, may fork meanwhile, and may collect our child's status before we do. */
#include "compiler/front/source/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LEAST_SECONDS = 15, /* of processor time, or without using any */
    BYTES_PER_FURTHER_SECOND = 100000,
    MEMORY_GIB = 2,
    LOG_BYTES = 1 << 20,
    POLL_MILLISECONDS = 100,
};

struct child {
    pid_t id;
    int messages; /* its standard error */
    char *log;
    size_t log_size;
    unsigned seconds; /* of processor time that it may use */
    int status;       /* 0 if the host has taken it */
    bool was_idle;    /* and so was ended */
};

void add_arguments(struct tool *tool, const char *const *arguments)
{
    for (; *arguments; arguments++)
        LIST_PUSH(tool->front->scratch, tool->arguments, *arguments);
}

static _Noreturn void fail_with_errno(struct front *front, const char *action)
{
    fail(front, BUILD_NO_MEMORY, "cannot %s: %m", action);
}

/* Makes room to remember descriptors before they exist, so that none is lost to a jump. */
static int *new_descriptors(struct front *front, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        LIST_PUSH(front->scratch, front->descriptors, -1);
    return front->descriptors.items + front->descriptors.count - count;
}

static int move_above_standard_streams(struct front *front, int *descriptor)
{
    int low = *descriptor;
    if (low >= 0 && low <= STDERR_FILENO) {
        *descriptor = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    if (*descriptor < 0)
        fail_with_errno(front, "open a file for the compiler");
    return *descriptor;
}

int new_memory_file(struct front *front, struct bytes contents)
{
    int *slot = new_descriptors(front, 1);
    *slot = memfd_create("heddle", MFD_CLOEXEC);
    int file = move_above_standard_streams(front, slot);
    front->input_bytes += contents.size;
    for (size_t done = 0; done < contents.size;) {
        ssize_t count =
            pwrite(file, (const char *)contents.data + done, contents.size - done, (off_t)done);
        if (count <= 0)
            fail_with_errno(front, "write a file for the compiler");
        done += count;
    }
    return file;
}

const char *memory_file_path(struct front *front, int file)
{
    return arena_format(front->scratch, "/proc/self/fd/%d", file);
}

struct bytes read_memory_file(struct front *front, int file)
{
    struct stat status;
    if (fstat(file, &status))
        fail_with_errno(front, "read the compiler's output");
    char *data = arena_array(front->job->arena, status.st_size + 1, 1);
    if (pread(file, data, status.st_size, 0) != status.st_size)
        fail_with_errno(front, "read the compiler's output");
    return (struct bytes){data, status.st_size};
}

static int pass_descriptors(struct front *front, posix_spawn_file_actions_t *actions, int output,
                            int messages)
{
    int error = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    error = error ?: posix_spawn_file_actions_adddup2(actions, messages, STDERR_FILENO);
    /* Duplicating a descriptor there and back keeps it open in this child alone. */
    LIST_EACH (file, front->descriptors)
        if (*file >= 0 && !error)
            error = posix_spawn_file_actions_adddup2(actions, *file, STDIN_FILENO)
                        ?: posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, *file);
    return error
               ?: posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
}

/* The child gets none of the host's environment or signal settings. Returns an error number. */
static int spawn(struct tool *tool, pid_t *id, int output, int messages)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    char *const environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", NULL};
    int error = pass_descriptors(tool->front, &actions, output, messages)
                    ?: posix_spawnp(id, tool->arguments.items[0], &actions, &attributes,
                                    (char *const *)tool->arguments.items, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Where the host's own limit is lower, that one stays. The margin lets the first signal name the
 * cause. */
static void limit(pid_t id, int resource, rlim_t amount)
{
    prlimit(id, resource, &(struct rlimit){amount, amount + (resource == RLIMIT_CPU)}, NULL);
}

static void start(struct tool *tool, struct child *child, int output)
{
    struct front *front = tool->front;
    LIST_PUSH(front->scratch, tool->arguments, NULL);
    int *ends = new_descriptors(front, 2);
    if (pipe2(ends, O_CLOEXEC))
        fail_with_errno(front, "open a pipe for the compiler");
    child->messages = move_above_standard_streams(front, &ends[0]);
    int error = spawn(tool, &child->id, output, move_above_standard_streams(front, &ends[1]));
    close(ends[1]);
    ends[1] = -1;

    const char *program = tool->arguments.items[0];
    errno = error;
    if (error == ENOENT || error == EACCES)
        fail(front, BUILD_NO_TOOL, "cannot run %s: %m; install %s", program, tool->package);
    if (error)
        fail(front, error == E2BIG ? BUILD_BAD_OPTIONS : BUILD_NO_MEMORY, "cannot run %s: %m",
             program);
    limit(child->id, RLIMIT_CORE, 0);
    limit(child->id, RLIMIT_CPU, child->seconds);
    limit(child->id, RLIMIT_AS, (rlim_t)MEMORY_GIB << 30);
    limit(child->id, RLIMIT_FSIZE, (rlim_t)1 << 30);
}

/* False at the end of the stream. What does not fit in the log is dropped. */
static bool read_messages(struct child *child)
{
    char overflow[4096];
    size_t room = LOG_BYTES - child->log_size;
    ssize_t count = room ? read(child->messages, child->log + child->log_size, room)
                         : read(child->messages, overflow, sizeof(overflow));
    if (count > 0 && room)
        child->log_size += count;
    return count > 0 || (count < 0 && errno == EINTR);
}

/* Whether it has used the processor since the last call. Time on the wall would say more about the
 * machine's load than about the child. */
static bool has_worked(pid_t id, struct timespec *used)
{
    struct timespec before = *used;
    clockid_t clock;
    return clock_getcpuclockid(id, &clock) || clock_gettime(clock, used) ||
           used->tv_sec != before.tv_sec || used->tv_nsec != before.tv_nsec;
}

/* The end of the stream is not enough to wait for: a fork of the host may hold it open. */
static void follow(struct child *child)
{
    struct pollfd stream = {.fd = child->messages, .events = POLLIN};
    struct timespec used = {0};
    unsigned idle_polls = 0;
    bool running = true;
    for (;;) {
        int ready = poll(&stream, 1, running ? POLL_MILLISECONDS : 0);
        if (ready > 0 ? !read_messages(child) : ready == 0 && !running)
            break;
        running = running && waitpid(child->id, &child->status, WNOHANG) == 0;
        if (running && ready == 0)
            idle_polls = has_worked(child->id, &used) ? 0 : idle_polls + 1;
        if (running && idle_polls > LEAST_SECONDS * 1000 / POLL_MILLISECONDS) {
            child->was_idle = true;
            kill(child->id, SIGKILL);
        }
    }
    while (running && waitpid(child->id, &child->status, 0) < 0 && errno == EINTR)
        continue;
}

/* What follows a crash is the tool's own stack, and its request for a bug report. */
static _Noreturn void fail_after_signal(struct tool *tool, struct child *child)
{
    struct front *front = tool->front;
    const char *program = basename(tool->arguments.items[0]);
    char *crash = strstr(child->log, "PLEASE submit");
    if (crash)
        *crash = '\0';
    add_to_log(front, child->log);
    if (child->was_idle)
        fail(front, BUILD_FAILED, "%s waited %d seconds for a file", program, LEAST_SECONDS);
    if (WTERMSIG(child->status) == SIGXCPU)
        fail(front, BUILD_FAILED, "%s passed its limit of %u seconds", program, child->seconds);
    if (strstr(child->log, "out of memory"))
        fail(front, BUILD_FAILED, "%s passed its limit of %d GiB", program, MEMORY_GIB);
    fail(front, BUILD_FAILED, "%s crashed on this program (%s)", program,
         strsignal(WTERMSIG(child->status)));
}

struct bytes run_tool(struct tool *tool)
{
    struct front *front = tool->front;
    int output = new_memory_file(front, (struct bytes){0});
    struct child child = {
        .log = arena_array(front->scratch, LOG_BYTES + 1, 1),
        .seconds = LEAST_SECONDS + front->input_bytes / BYTES_PER_FURTHER_SECOND,
    };
    start(tool, &child, output);
    follow(&child);
    if (WIFSIGNALED(child.status) || child.was_idle)
        fail_after_signal(tool, &child);
    add_to_log(front, child.log);
    return child.status ? (struct bytes){0} : read_memory_file(front, output);
}
