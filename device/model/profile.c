/* Sums the records of launches, in the launcher if it takes them, and else in their own process. */
#include "device/model/profile.h"

#include "compiler/target/target.h"
#include "device/model/output_file.h"
#include "device/model/profile_record.h"
#include "device/options/model.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct kernel_profile *kernels;
static _Atomic pid_t owner; /* a child that was forked does not tell of its parent's launches */
static bool is_stray;
static struct output_file file = {.failure = "no profile"}, page = {.failure = "no profile"};
static const struct options *_Atomic options; /* of the launcher, or of the launches so far */
static struct bytes settings;                 /* the launcher's */

static int compare_lines(const void *first, const void *second)
{
    const struct ir_line *a = first, *b = second;
    int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : (a->number > b->number) - (a->number < b->number);
}

/* Among the first `count`, which are in order. */
static struct line_profile *find_line(const struct kernel_profile *kernel, uint32_t count,
                                      const struct ir_line *line)
{
    return count ? bsearch(line, kernel->lines.items, count, sizeof(*kernel->lines.items),
                           compare_lines)
                 : NULL;
}

/* Variants of a kernel differ in the lines that have code, and namesakes in what the lines say. */
static bool is_profile_of(const struct kernel_profile *kernel, const struct kernel_profile *launch)
{
    if (strcmp(kernel->name, launch->name))
        return false;
    bool shares_a_line = launch->lines.count == 1;
    for (uint32_t i = 0; i + 1 < launch->lines.count; i++) {
        const struct ir_line *line = &launch->lines.items[i].line;
        const struct line_profile *known = find_line(kernel, kernel->lines.count, line);
        if (known && strcmp(known->line.text, line->text))
            return false;
        shares_a_line |= known != NULL;
    }
    return shares_a_line;
}

uint32_t profile_barrier_count(const struct description *core)
{
    return FIRST_NAMED_PLACE + core->named_barriers;
}

static struct kernel_profile *profile_of(const struct kernel_profile *launch)
{
    struct kernel_profile **link = &kernels;
    while (*link && !is_profile_of(*link, launch))
        link = &(*link)->next;
    if (*link)
        return *link;
    struct kernel_profile *kernel = ARENA_NEW(&arena, struct kernel_profile, 1);
    kernel->name = arena_string(&arena, launch->name);
    kernel->core = launch->core;
    kernel->barriers =
        ARENA_NEW(&arena, struct barrier_counters, profile_barrier_count(kernel->core));
    return *link = kernel;
}

static void add_lines(struct kernel_profile *kernel, const struct kernel_profile *launch)
{
    uint32_t sorted = kernel->lines.count;
    LIST_EACH (each, launch->lines) {
        struct line_profile *known = find_line(kernel, sorted, &each->line);
        if (known) {
            counters_add(&known->counters, &each->counters);
        } else if (each->line.number || each->counters.instructions) {
            struct line_profile copy = *each;
            copy.line.file = arena_string(&arena, copy.line.file);
            copy.line.text = arena_string(&arena, copy.line.text);
            LIST_PUSH(&arena, kernel->lines, copy);
        }
    }
    if (kernel->lines.count > sorted)
        qsort(kernel->lines.items, kernel->lines.count, sizeof(*kernel->lines.items),
              compare_lines);
}

static void add_launch(const struct kernel_profile *launch)
{
    struct kernel_profile *kernel = profile_of(launch);
    add_lines(kernel, launch);
    counters_add(&kernel->total, &launch->total);
    kernel->launches += launch->launches;
    kernel->failed_launches += launch->failed_launches;
    kernel->groups += launch->groups;
    kernel->modelled_groups += launch->modelled_groups;
    kernel->suspensions += launch->suspensions;
    kernel->cycles += launch->cycles;
    for (uint32_t i = 0; i < profile_barrier_count(kernel->core); i++) {
        kernel->barriers[i].releases += launch->barriers[i].releases;
        kernel->barriers[i].stalls += launch->barriers[i].stalls;
    }
    if (launch->cycles >= kernel->most_cycles) {
        kernel->most_cycles = launch->cycles;
        kernel->width = launch->width;
        kernel->sub_groups = launch->sub_groups;
        kernel->groups_per_core = launch->groups_per_core;
        kernel->limit = launch->limit;
        kernel->registers = launch->registers;
        kernel->spilled_bytes = launch->spilled_bytes;
        kernel->doubt = launch->doubt;
    }
}

static bool try_to_add(struct arena *scratch, struct bytes rest)
{
    static jmp_buf escape;
    arena.escape = scratch->escape = &escape;
    if (setjmp(escape))
        return false;
    struct kernel_profile launch;
    bool is_whole = profile_read_record(scratch, &options->model, rest, &launch);
    if (is_whole)
        add_launch(&launch);
    return is_whole;
}

/* The record was made under this process's settings. A launcher may have another above it. */
static bool hand_on_or_add(struct bytes record, size_t settings_size)
{
    enum launcher_answer answer = ask_launcher(LAUNCHER_ADD_PROFILE, record, NULL);
    if (answer == LAUNCHER_AGREES)
        return true;
    struct arena scratch = {0};
    struct bytes rest = {(const char *)record.data + settings_size, record.size - settings_size};
    pthread_mutex_lock(&lock);
    if (owner != getpid())
        kernels = NULL;
    owner = getpid();
    is_stray |= answer == LAUNCHER_FAILS;
    bool is_added = !rest.size || try_to_add(&scratch, rest);
    pthread_mutex_unlock(&lock);
    arena_free(&scratch);
    return is_added;
}

static bool is_wanted(void)
{
    return profile_is_wanted(options);
}

static void write_timing(const struct timing *timing, const struct counters *total)
{
    IN_PLAIN_FLOAT_MODE;
    FILE *messages = open_messages();
    profile_write_launch(messages, timing->launch->module->signature.name, timing->cycles, total);
    close_messages(messages);
}

bool profile_add(const struct timing *timing, bool finished)
{
    struct counters total = {0};
    options = timing->launch->options;
    for (uint32_t id = 0; id <= timing->launch->module->lines.count; id++)
        counters_add(&total, &timing->lines[id]);
    if (options->timing && finished)
        write_timing(timing, &total);
    if (!is_wanted())
        return true;
    struct bytes start = profile_record(options, NULL, NULL, false);
    struct bytes record = profile_record(options, timing, &total, finished);
    bool is_added = start.data && record.data && hand_on_or_add(record, start.size);
    free((void *)start.data);
    free((void *)record.data);
    return is_added;
}

enum launcher_answer profile_add_record(struct bytes record)
{
    if (settings.data && record.size >= settings.size &&
        memcmp(record.data, settings.data, settings.size) == 0)
        return hand_on_or_add(record, settings.size) ? LAUNCHER_AGREES : LAUNCHER_FAILS;
    const char *path = options->profile_json ?: options->profile_html;
    return path && strcmp(record.data, path) == 0 ? LAUNCHER_FAILS : LAUNCHER_ABSENT;
}

static bool open_json(void)
{
    const char *path = options->profile_json;
    if (strcmp(path, "-") != 0)
        return output_file_open(&file, path, is_stray);
    file.path = path;
    file.stream = stdout;
    return true;
}

bool profile_open_for_others(const struct options *wanted)
{
    options = wanted;
    if (!is_wanted())
        return true;
    settings = profile_record(options, NULL, NULL, false);
    hand_on_or_add(settings, settings.size);
    is_stray = false;
    if (!owner ||
        ((!options->profile_json || open_json()) &&
         (!options->profile_html || output_file_open(&page, options->profile_html, false))))
        return true;
    owner = 0;
    return false;
}

static uint32_t sub_groups_of_a_core(const struct description *core)
{
    return core->engines * core->sub_groups_per_engine;
}

/* In each cycle, a resident sub-group issues or is stalled. */
double achieved_occupancy(const struct kernel_profile *kernel)
{
    return ratio(kernel->total.issue_cycles + counters_stalled(&kernel->total),
                 kernel->cycles * kernel->core->cores * sub_groups_of_a_core(kernel->core));
}

double possible_occupancy(const struct kernel_profile *kernel)
{
    return ratio(kernel->groups_per_core * kernel->sub_groups, sub_groups_of_a_core(kernel->core));
}

static bool write_json(FILE *out)
{
    return profile_write_json(out, &options->model, kernels);
}

static bool write_html(FILE *out)
{
    return profile_write_html(out, &options->model, kernels, options->profile_baseline);
}

bool profile_finish(void)
{
    if (owner != getpid())
        return true;
    IN_PLAIN_FLOAT_MODE;
    pthread_mutex_lock(&lock);
    if (options->profile && kernels) {
        fflush(stdout);
        FILE *messages = open_messages();
        profile_write_text(messages, kernels);
        close_messages(messages);
    }
    bool is_written = !options->profile_json ||
                      ((file.stream || open_json()) && output_file_write(&file, write_json));
    if (options->profile_html)
        is_written &= (page.stream || output_file_open(&page, options->profile_html, is_stray)) &&
                      output_file_write(&page, write_html);
    owner = 0;
    pthread_mutex_unlock(&lock);
    return is_written;
}

__attribute__((destructor)) static void finish_at_exit(void)
{
    profile_finish();
}
