/* Events go to memory that the processes share, without a lock, so that any may be killed at any
 * time. An event is a line there, whose newline is stored last. */
#include "device/model/trace_file.h"

#include "device/model/output_file.h"
#include "device/report/json.h"
#include "device/report/launcher_link.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROOM_FOR_THE_ENDS = 256 };

static struct store {
    _Atomic uint64_t bytes, last_cycle, launches, ended_launches, tracks, identifiers;
    atomic_bool is_full, is_written;
    char text[];
} *store;

_Static_assert(sizeof(struct store) <= ROOM_FOR_THE_ENDS, "the text fits behind the counters");

static uint64_t store_bytes;
static struct output_file file = {.failure = "no trace"};
static pid_t owner; /* of the file */

/* A file in memory counts against the host's limit on sizes, and passing that would end it. */
static int new_store(const struct options *options)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    uint64_t size = options->trace_size << 20;
    int descriptor = memfd_create("heddle trace", MFD_CLOEXEC);
    if (descriptor < 0 || ftruncate(descriptor, size < limit.rlim_cur ? size : limit.rlim_cur) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static bool map_store(int descriptor)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return false;
    void *shared = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    store = shared == MAP_FAILED ? NULL : shared;
    store_bytes = status.st_size;
    return store;
}

static bool open_store(const struct options *options, int *descriptor, bool is_launcher)
{
    const char *path = file.path = options->trace;
    enum launcher_answer answer =
        ask_launcher(LAUNCHER_LEND_TRACE, (struct bytes){path, strlen(path)}, descriptor);
    if (answer != LAUNCHER_AGREES) {
        if (!output_file_open(&file, path, answer == LAUNCHER_FAILS && !is_launcher))
            return false;
        owner = getpid();
        *descriptor = new_store(options);
    }
    return map_store(*descriptor) || output_file_fail(&file);
}

bool trace_file_open_for_others(const struct options *options, int *descriptor)
{
    return !options->trace || open_store(options, descriptor, true);
}

static const struct options *_Atomic options_of_launches;

static void open_for_launches(void)
{
    int descriptor;
    open_store(options_of_launches, &descriptor, false);
    if (descriptor >= 0)
        close(descriptor);
}

bool trace_file_begin_launch(const struct options *options, uint64_t *number, uint64_t *origin)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    options_of_launches = options;
    pthread_once(&once, open_for_launches);
    if (!store || store->is_full)
        return false;
    *number = ++store->launches;
    *origin = store->last_cycle;
    return true;
}

void trace_file_end_launch(uint64_t end)
{
    uint64_t last = store->last_cycle;
    while (last < end && !atomic_compare_exchange_weak(&store->last_cycle, &last, end))
        continue;
    store->ended_launches++;
}

uint64_t trace_file_new_tracks(uint64_t count)
{
    return 1 + atomic_fetch_add(&store->tracks, count);
}

uint64_t trace_file_new_identifier(void)
{
    return ++store->identifiers;
}

static void cut_off(void)
{
    if (atomic_exchange(&store->is_full, true))
        return;
    if (store->is_written)
        write_message("heddle: the trace was written before this process ended, and is cut off\n");
    else
        write_message("heddle: the trace is cut off at %" PRIu64
                      " MB; see --trace-size and --trace-groups\n",
                      store_bytes >> 20);
}

/* A zero byte before it takes the room of its comma, and parts it from one that was cut short. */
static void add_text(const char *text)
{
    uint64_t length = strlen(text), size = length + strlen(",\n"), start = store->bytes;
    do {
        if (store->is_written || start + size + ROOM_FOR_THE_ENDS > store_bytes) {
            cut_off();
            return;
        }
    } while (!atomic_compare_exchange_weak(&store->bytes, &start, start + size));
    char *end = mempcpy(store->text + start + 1, text, length);
    __atomic_store_n(end, '\n', __ATOMIC_RELEASE);
}

void trace_file_add(json_t *event)
{
    char *text = json_print(event, JSON_ON_A_LINE);
    if (text && !store->is_full)
        add_text(text);
    free(text);
    json_decref(event);
}

bool trace_file_is_full(void)
{
    return store->is_full;
}

static bool write_events(FILE *out)
{
    store->is_written = true;
    const char *rest = store->text, *limit = rest + store->bytes, *comma = "";
    fputs("{\"traceEvents\":[", out);
    for (const char *end; (end = memchr(rest, '\n', limit - rest)); rest = end + 1, comma = ",") {
        const char *start = (const char *)memrchr(rest, 0, end - rest) + 1;
        fprintf(out, "%s\n%.*s", comma, (int)(end - start), start);
    }
    bool is_complete = !store->is_full && store->ended_launches == store->launches;
    return fprintf(out,
                   "\n],\"otherData\":{\"time\":\"a microsecond is a cycle\",\"complete\":%s}}\n",
                   is_complete ? "true" : "false") > 0;
}

/* A child that was forked leaves the file to its parent. */
bool trace_file_finish(void)
{
    return !store || owner != getpid() || output_file_write(&file, write_events);
}

__attribute__((destructor)) static void finish_at_exit(void)
{
    trace_file_finish();
}
