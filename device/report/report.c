/* Builds reports and writes them as text. */
#include "device/report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANGES = 12, MOST_SOURCE_BYTES = 200 };

__attribute__((format(printf, 2, 0))) static const char *
phrase_from(struct report *report, const char *format, va_list arguments)
{
    const char *text = arena_vformat(&report->arena, format, arguments);
    return text ? text : "...";
}

const char *report_phrase(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = phrase_from(report, format, arguments);
    va_end(arguments);
    return text;
}

void report_summary(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report->summary = phrase_from(report, format, arguments);
    va_end(arguments);
}

void report_note(struct report *report, const struct ir_location *location, const char *format, ...)
{
    struct report_note *note = ARENA_NEW(&report->arena, struct report_note, 1);
    if (!note)
        return;
    va_list arguments;
    va_start(arguments, format);
    *note =
        (struct report_note){.location = location, .text = phrase_from(report, format, arguments)};
    va_end(arguments);
    *(report->last_note ? &report->last_note->next : &report->notes) = note;
    report->last_note = note;
}

void report_note_work_item(struct report *report, struct work_item_name name)
{
    if (report->last_note && !report->last_note->work_item)
        report->last_note->work_item = arena_copy(&report->arena, &name, sizeof(name));
}

/* Removes the evenly spaced run that starts at `first` from the set, and spells it. */
static const char *take_range(struct report *report, struct item_set *items, uint32_t first)
{
    uint32_t last = first, length = 1, second = item_set_next(items, first + 1);
    uint32_t step = second - first;
    for (uint32_t next = second; next != NO_ITEM && next - last == step; length++) {
        last = next;
        next = item_set_next(items, last + 1);
    }
    if (step != 1 && length < 4)
        last = first;
    for (uint32_t item = first; item <= last; item++)
        item_set_remove(items, one_item(item));
    if (last == first)
        return report_phrase(report, "%u", first);
    return step == 1 ? report_phrase(report, "%u-%u", first, last)
                     : report_phrase(report, "%u-%u by %u", first, last, step);
}

const char *report_items(struct report *report, const struct item_set *items)
{
    struct item_set left = *items;
    const char *text = item_set_count(items) == 1 ? "work-item" : "work-items";
    unsigned ranges = 0;
    EACH_ITEM (item, &left) {
        if (ranges == MOST_RANGES)
            return report_phrase(report, "%s and %u more", text, item_set_count(&left));
        text = report_phrase(report, "%s%s %s", text, ranges++ ? "," : "",
                             take_range(report, &left, item));
    }
    return text;
}

const char *report_lanes(struct report *report, struct lanes lanes)
{
    struct item_set items = NO_ITEMS;
    item_set_add(&items, lanes);
    return report_items(report, &items);
}

const char *report_id(struct report *report, const struct range *range, const uint64_t id[3])
{
    if (range->dimensions <= 1)
        return report_phrase(report, "%" PRIu64, id[0]);
    if (range->dimensions == 2)
        return report_phrase(report, "(%" PRIu64 ", %" PRIu64 ")", id[0], id[1]);
    return report_phrase(report, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", id[0], id[1], id[2]);
}

const char *report_place(struct report *report, const struct ir_location *location)
{
    if (!location || !location->line)
        return "an unknown line";
    return report_phrase(report, "%s:%u", location->line->file, location->line->number);
}

const struct ir_location *location_near(const struct ir_op *op)
{
    for (const struct ir_op *later = op; later; later = later->next)
        if (later->location)
            return later->location;
    for (const struct ir_op *earlier = op; earlier; earlier = earlier->previous)
        if (earlier->location)
            return earlier->location;
    return NULL;
}

struct colours {
    const char *alarm, *strong, *plain;
};

/* Users' text cannot send commands to a terminal. A long one is cut between characters. */
static void write_text(FILE *out, const char *text, size_t most)
{
    for (size_t i = 0; text[i]; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (i >= most && (byte & 0xc0) != 0x80) {
            fputs("...", out);
            return;
        }
        if (byte != '\r')
            fputc(byte < ' ' || byte == 0x7f ? ' ' : byte, out);
    }
}

void report_write_words(FILE *out, const char *text)
{
    write_text(out, text, SIZE_MAX);
}

static void write_at(FILE *out, const struct colours *colours, const struct ir_location *location,
                     const char *text)
{
    const struct ir_line *line = location ? location->line : NULL;
    if (line) {
        fputs(colours->strong, out);
        write_text(out, line->file, SIZE_MAX);
        fprintf(out, ":%u:%s ", line->number, colours->plain);
    } else {
        fputs("  ", out);
    }
    write_text(out, text, SIZE_MAX);
    if (line && line->text && *line->text) {
        fprintf(out, "\n%6u | ", line->number);
        write_text(out, line->text + strspn(line->text, " \t"), MOST_SOURCE_BYTES);
    }
    fputc('\n', out);
}

const char *running_test(void)
{
    return getenv("PYTEST_CURRENT_TEST");
}

const char *report_test(const struct report *report)
{
    return report->occasion.test ?: program_invocation_short_name;
}

/* The launcher goes by no name while it runs a kernel file, which is its one launch. */
static void write_occasion(FILE *out, const struct report *report)
{
    if (!*program_invocation_short_name)
        return;
    fputs("  in ", out);
    if (report->occasion.launch)
        fprintf(out, "launch %" PRIu64 " of ", report->occasion.launch);
    fprintf(out, "process %d, running ", getpid());
    write_text(out, report_test(report), SIZE_MAX);
    fputc('\n', out);
}

void report_write_text(FILE *out, struct report *report, bool coloured)
{
    struct colours colours = coloured ? (struct colours){"\033[1;31m", "\033[1m", "\033[0m"}
                                      : (struct colours){"", "", ""};
    fprintf(out, "heddle: %s%s%s", colours.alarm, report->kind, colours.plain);
    if (report->kernel) {
        fputs(" in kernel ", out);
        write_text(out, report->kernel, SIZE_MAX);
    }
    fputs(": ", out);
    write_text(out, report->summary, SIZE_MAX);
    if (report->count > 1)
        fprintf(out, " (%" PRIu64 " times)", report->count);
    fputc('\n', out);
    for (const struct report_note *note = report->notes; note; note = note->next) {
        write_at(out, &colours, note->location, note->text);
        if (note->values)
            write_at(out, &colours, NULL, report_phrase(report, "     | with %s", note->values));
        for (const struct ir_location *at = note->location; at && at->caller; at = at->caller)
            write_at(out, &colours, at->caller,
                     report_phrase(report, "in this call of %s",
                                   at->function ? at->function : "a function"));
    }
    if (report->replay) {
        fputs("  to repeat it, run with --replay ", out);
        write_text(out, report->replay, SIZE_MAX);
        fputs(" in place of --explore\n", out);
    }
    write_occasion(out, report);
    if (report->suppression)
        fputs(report->suppression, out);
}

struct work_item_name report_work_item(const struct range *range, uint64_t group, uint64_t item)
{
    struct work_item_name name;
    for (unsigned i = 0; i < 3; i++) {
        name.group_id[i] = group % range->group_count[i];
        uint64_t first = name.group_id[i] * range->enqueued_size[i];
        uint64_t size = range_local_size(range, i, name.group_id[i]);
        name.local_id[i] = item % size;
        name.global_id[i] = range->global_offset[i] + first + name.local_id[i];
        group /= range->group_count[i];
        item /= size;
    }
    return name;
}
