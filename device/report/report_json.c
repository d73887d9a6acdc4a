/* Writes a report as one line of JSON. docs/suites.md describes the fields. */
#include "device/report/json.h"
#include "device/report/report.h"

#include <unistd.h>

static void add_location(json_t *object, const struct ir_location *location)
{
    if (!location->line)
        return;
    json_add_text(object, "file", location->line->file);
    json_add_number(object, "line", location->line->number);
    json_add_text(object, "source", location->line->text);
    json_add_text(object, "function", location->function);
}

static void add_id(json_t *object, const char *key, const uint64_t id[3])
{
    json_t *array = json_add_array(object, key);
    for (unsigned i = 0; i < 3 && array; i++)
        json_array_append_new(array, json_integer((json_int_t)id[i]));
}

static void add_note(json_t *object, const struct report_note *note)
{
    json_add_text(object, "text", note->text);
    json_add_text(object, "values", note->values);
    if (note->work_item) {
        add_id(object, "global_id", note->work_item->global_id);
        add_id(object, "local_id", note->work_item->local_id);
        add_id(object, "group_id", note->work_item->group_id);
    }
    if (!note->location)
        return;
    add_location(object, note->location);
    json_t *callers = json_add_array(object, "callers");
    for (const struct ir_location *at = note->location->caller; at; at = at->caller)
        add_location(json_append_object(callers), at);
}

void report_add_occasion(json_t *object, const struct report *report)
{
    json_add_number(object, "process", getpid());
    if (report->occasion.launch)
        json_add_number(object, "launch", (double)report->occasion.launch);
    json_add_text(object, "test", report_test(report));
}

void report_write_json(FILE *out, struct report *report)
{
    json_t *object = json_object();
    json_add_text(object, "kind", report->kind);
    json_add_text(object, "kernel", report->kernel);
    json_add_text(object, "summary", report->summary);
    json_add_number(object, "count", (double)report->count);
    report_add_occasion(object, report);
    json_add_text(object, "replay", report->replay);
    json_add_text(object, "suppression", report->suppression);
    json_add_text(object, "variable", report->variable);
    if (report->size) {
        json_add_number(object, "offset", (double)report->offset);
        json_add_number(object, "size", (double)report->size);
    }
    json_t *notes = json_add_array(object, "notes");
    for (const struct report_note *note = report->notes; note; note = note->next)
        add_note(json_append_object(notes), note);
    json_write_line(out, object);
}
