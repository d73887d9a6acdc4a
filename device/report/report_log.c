/* Where reports go: to the launcher's standard error or the log file, once for each site and up to
 * a limit. When the process ends, the totals follow. */
#include "compiler/base/map.h"
#include "device/options/options.h"
#include "device/report/json.h"
#include "device/report/launcher_link.h"
#include "device/report/report.h"
#include "device/report/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* One that has been reported. */
struct site {
    struct site *next;
    const char *kind, *kernel, *place; /* NULL unless the report was written */
    uint64_t count, count_written;
    bool is_suppressed;
};

static struct log {
    pthread_mutex_t lock;
    struct arena arena;
    struct map sites;
    struct site *first, *last;
    uint64_t errors, site_count, suppressed;
} log_state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct options *options;

static const char *_Atomic next_error;

void report_await_in(const char *path)
{
    next_error = strdup(path);
}

void report_log_open(const struct options *wanted)
{
    options = wanted;
    next_error = wanted->next_error;
}

/* One write to a file that is open for appending keeps the reports of several processes apart. */
static bool append_to(const char *path, const char *text, size_t size)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    bool is_whole = write(file, text, size) == (ssize_t)size;
    close(file);
    return is_whole;
}

typedef void writer(FILE *out, void *what, bool coloured);

/* Gives text from malloc, or NULL. */
static char *written(writer *write_to, void *what, bool coloured, size_t *size)
{
    char *text = NULL;
    FILE *buffer = open_memstream(&text, size);
    if (!buffer)
        return NULL;
    write_to(buffer, what, coloured);
    if (fclose(buffer) == 0)
        return text;
    free(text);
    return NULL;
}

/* Piece by piece if memory has run out. */
static void put_in_messages(writer *write_to, void *what)
{
    FILE *messages = open_messages();
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = isatty(fileno(messages)) && !(no_colour && *no_colour);
    size_t size;
    char *text = written(write_to, what, coloured, &size);
    if (text)
        fwrite(text, 1, size, messages);
    else
        write_to(messages, what, coloured);
    free(text);
    close_messages(messages);
}

static void put(writer *write_to, void *what)
{
    size_t size;
    char *text = options->log ? written(write_to, what, false, &size) : NULL;
    if (!text || !append_to(options->log, text, size))
        put_in_messages(write_to, what);
    free(text);
}

static void write_report(FILE *out, void *report, bool coloured)
{
    if (options->log_format == LOG_JSON)
        report_write_json(out, report);
    else
        report_write_text(out, report, coloured);
}

static void publish(struct report *report)
{
    if (options->print_suppressions)
        report->suppression = report_suppression(report);
    put(write_report, report);
    if (options->sarif && !sarif_add(options->sarif, report))
        write_message("heddle: cannot add to %s: %s\n", options->sarif,
                      errno == EILSEQ ? "it is not a SARIF file" : strerror(errno));
}

bool report_is_awaited(void)
{
    return next_error && access(next_error, F_OK);
}

static void write_next_error(struct report *report)
{
    size_t size = 0;
    char *text = written(write_report, report, false, &size);
    append_to(next_error, text ?: "", text ? size : 0);
    free(text);
}

static void remember_site(struct report *report, bool is_written, bool is_suppressed)
{
    struct arena *arena = &log_state.arena;
    jmp_buf no_memory;
    arena->escape = &no_memory;
    if (!setjmp(no_memory)) {
        struct site *site = ARENA_NEW(arena, struct site, 1);
        site->count = site->count_written = report->count;
        site->is_suppressed = is_suppressed;
        if (is_written && report->kernel && report->notes && report->notes->location) {
            site->kind = report->kind;
            site->kernel = arena_string(arena, report->kernel);
            site->place = arena_string(arena, report_place(report, report->notes->location));
        }
        map_insert(arena, &log_state.sites, (struct map_key){report->site, 0}, site);
        *(log_state.last ? &log_state.last->next : &log_state.first) = site;
        log_state.last = site;
    }
    arena->escape = NULL;
}

static void count_and_write(struct report *report)
{
    struct site *known = map_find(&log_state.sites, (struct map_key){report->site, 0});
    bool is_suppressed =
        known ? known->is_suppressed : report_is_suppressed(report, options->suppressed);
    if (!report->is_notice)
        *(is_suppressed ? &log_state.suppressed : &log_state.errors) += report->count;
    bool is_error = !is_suppressed && !report->is_notice;
    if (is_error && report_is_awaited())
        write_next_error(report);
    if (known) {
        known->count += report->count;
        return;
    }
    bool is_written = is_error ? ++log_state.site_count <= options->max_errors : !is_suppressed;
    if (is_written)
        publish(report);
    if (report->site)
        remember_site(report, is_written && is_error, is_suppressed);
    if (is_error)
        tell_launcher_of_report();
}

static _Thread_local struct report_taker *own_taker;

void report_divert(struct report_taker *taker)
{
    own_taker = taker;
}

bool report_site_is_known(uint64_t site)
{
    pthread_mutex_lock(&log_state.lock);
    bool is_known = map_find(&log_state.sites, (struct map_key){site, 0});
    pthread_mutex_unlock(&log_state.lock);
    return is_known;
}

static void write_line(FILE *out, void *text, bool coloured)
{
    (void)coloured;
    fprintf(out, "%s\n", (const char *)text);
}

void report_closing_line(const char *text, json_t *json)
{
    char *printed = options->log_format == LOG_JSON ? json_print(json, JSON_ON_A_LINE) : NULL;
    put(write_line, printed ?: (void *)text);
    free(printed);
    json_decref(json);
}

void report_send(struct report *report)
{
    if (own_taker && own_taker->take(own_taker, report))
        return;
    report->count += !report->count;
    if (!report->kernel && !report->notes)
        report->site = XXH3_64bits(report->summary, strlen(report->summary));
    pthread_mutex_lock(&log_state.lock);
    count_and_write(report);
    pthread_mutex_unlock(&log_state.lock);
    arena_free(&report->arena);
}

static uint64_t sites_left_out(void)
{
    uint64_t most = options->max_errors;
    return log_state.site_count > most ? log_state.site_count - most : 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_totals_as_text(FILE *out, void *unused, bool coloured)
{
    (void)unused, (void)coloured;
    for (const struct site *site = log_state.first; site; site = site->next)
        if (site->place && site->count > site->count_written) {
            fprintf(out, "heddle: %" PRIu64 " times in all at ", site->count);
            report_write_words(out, site->place);
            fputs(" in kernel ", out);
            report_write_words(out, site->kernel);
            fputc('\n', out);
        }
    fprintf(out, "heddle: %" PRIu64 " error%s at %" PRIu64 " site%s", log_state.errors,
            plural(log_state.errors), log_state.site_count, plural(log_state.site_count));
    if (log_state.suppressed)
        fprintf(out, "; %" PRIu64 " suppressed", log_state.suppressed);
    if (sites_left_out())
        fprintf(out, "; --max-errors left out %" PRIu64 " report%s", sites_left_out(),
                plural(sites_left_out()));
    fputc('\n', out);
}

static void write_totals_as_json(FILE *out, void *unused, bool coloured)
{
    (void)unused, (void)coloured;
    json_t *totals = json_object();
    json_add_text(totals, "kind", "totals");
    json_add_number(totals, "errors", (double)log_state.errors);
    json_add_number(totals, "sites", (double)log_state.site_count);
    json_add_number(totals, "left_out", (double)sites_left_out());
    json_add_number(totals, "suppressed", (double)log_state.suppressed);
    json_t *repeated = json_add_array(totals, "repeated");
    for (const struct site *site = log_state.first; site; site = site->next)
        if (site->place && site->count > site->count_written) {
            json_t *item = json_append_object(repeated);
            json_add_text(item, "kind", site->kind);
            json_add_text(item, "kernel", site->kernel);
            json_add_text(item, "place", site->place);
            json_add_number(item, "count", (double)site->count);
        }
    json_write_line(out, totals);
}

/* The lowest priority runs last, after any destructor that still has something to report. */
__attribute__((destructor(101))) static void write_totals(void)
{
    pthread_mutex_lock(&log_state.lock);
    if (log_state.errors && (options->check || sites_left_out()))
        put(options->log_format == LOG_JSON ? write_totals_as_json : write_totals_as_text, NULL);
    pthread_mutex_unlock(&log_state.lock);
    if (options && !has_launcher())
        tally_write(options);
}

static void forget_reports(void)
{
    log_state = (struct log){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_reports);
}
