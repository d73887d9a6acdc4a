/* The file of --sarif, in version 2.1.0 of that format. It is whole after each report: a process
 * locks it, reads it, adds a result and writes it back, so any number may share it. */
#include "device/report/json.h"
#include "device/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char empty_log[] =
    "{\"version\": \"2.1.0\", \"runs\": [{\"tool\": {\"driver\": {\"name\": \"Heddle\"}}, "
    "\"results\": []}]}\n";

static const char *uri_of(struct report *report, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-~";
    const char *uri = *path == '/' ? "file://" : "";
    while (*path) {
        int length = (int)strspn(path, plain);
        uri = length ? report_phrase(report, "%s%.*s", uri, length, path)
                     : report_phrase(report, "%s%%%02X", uri, (unsigned char)*path);
        path += length ?: 1;
    }
    return uri;
}

/* Brackets would begin a link, and braces a placeholder. */
static void add_message(struct report *report, json_t *object, const char *text)
{
    const char *escaped = "";
    for (int length; text[length = (int)strcspn(text, "[]{}")]; text += length + 1)
        escaped = report_phrase(report, "%s%.*s%c%c", escaped, length, text,
                                strchr("[]", text[length]) ? '\\' : text[length], text[length]);
    json_add_text(json_add_object(object, "message"), "text",
                  report_phrase(report, "%s%s", escaped, text));
}

static json_t *add_place(struct report *report, json_t *places, const struct ir_line *line,
                         const char *text)
{
    json_t *place = json_append_object(places),
           *physical = json_add_object(place, "physicalLocation");
    json_add_text(json_add_object(physical, "artifactLocation"), "uri", uri_of(report, line->file));
    json_t *region = json_add_object(physical, "region");
    json_add_number(region, "startLine", line->number);
    json_add_text(json_add_object(region, "snippet"), "text", line->text ?: "");
    add_message(report, place, text);
    return place;
}

static void describe(struct report *report, json_t *result)
{
    json_add_text(result, "ruleId", report->kind);
    json_add_text(result, "level", report->is_notice ? "warning" : "error");
    const char *text = report->kernel
                           ? report_phrase(report, "%s in kernel %s: %s", report->kind,
                                           report->kernel, report->summary)
                           : report_phrase(report, "%s: %s", report->kind, report->summary);
    json_t *first = json_add_array(result, "locations"),
           *related = json_add_array(result, "relatedLocations");
    unsigned count = 0;
    for (const struct report_note *note = report->notes; note; note = note->next) {
        text = report_phrase(report, "%s\n%s", text, note->text);
        for (const struct ir_location *at = note->location; at && at->line;
             at = at->caller, count++)
            json_add_number(add_place(report, count ? related : first, at->line,
                                      at == note->location ? note->text : "called here"),
                            "id", count);
    }
    add_message(report, result, text);
    json_add_number(result, "occurrenceCount", (double)report->count);
    report_add_occasion(json_add_object(result, "properties"), report);
}

static bool add_result(FILE *file, struct report *report)
{
    json_t *log = json_read_file(file, empty_log);
    json_t *results = json_object_get(json_array_get(json_object_get(log, "runs"), 0), "results");
    if (!json_is_array(results)) {
        json_decref(log);
        errno = EILSEQ;
        return false;
    }
    if (report)
        describe(report, json_append_object(results));
    rewind(file);
    json_write_line(file, log);
    return fflush(file) == 0 && ftruncate(fileno(file), ftell(file)) == 0;
}

bool sarif_add(const char *path, struct report *report)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | (report ? 0 : O_TRUNC), 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r+");
    if (!file) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool is_added = lseek(descriptor, 0, SEEK_SET) == 0 &&
                    TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) == 0 && add_result(file, report);
    int error = errno;
    flock(descriptor, LOCK_UN); /* a forked child may keep the file open */
    fclose(file);
    errno = error;
    return is_added;
}
