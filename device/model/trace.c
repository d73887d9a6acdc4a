/* Turns entries into slices, trips through the gateway into waits, and releases into arrows. */
#include "device/model/trace.h"

#include "device/model/trace_file.h"
#include "device/options/model.h"
#include "device/report/json.h"

#include <inttypes.h>
#include <stdlib.h>

struct trace_launch {
    const struct ir_module *module;
    const struct options *options;
    uint64_t number, origin;
};

/* The slice of a sub-group that is still growing. */
struct slice {
    uint64_t lanes, start, end, instructions;
    uint32_t first_line, last_line;
};

struct trace_group {
    const struct trace_launch *launch;
    const struct group_place *place;
    uint64_t process;
    struct slice slices[];
};

static json_t *new_event(const struct trace_group *group, uint32_t sub_group, const char *phase,
                         const char *name, double cycle)
{
    json_t *event = json_object();
    json_add_text(event, "name", name);
    json_add_text(event, "ph", phase);
    json_add_number(event, "pid", (double)group->process);
    /* Viewers want thread IDs that no other process has. */
    json_add_number(event, "tid", (double)(group->process + 1 + sub_group));
    json_add_number(event, "ts", (double)group->launch->origin + cycle);
    return event;
}

static const struct ir_line *line_of(const struct trace_group *group, uint32_t id)
{
    static const struct ir_line unknown = {.file = "", .text = ""};
    const struct ir_module *module = group->launch->module;
    return id < module->lines.count ? module->lines.items[id] : &unknown;
}

struct mask_text {
    char text[24];
};

static struct mask_text mask_text(const struct trace_group *group, uint64_t lanes)
{
    struct mask_text mask;
    snprintf(mask.text, sizeof(mask.text), "0x%0*" PRIx64,
             (int)(group->launch->module->width / 4 % 17), lanes);
    return mask;
}

static json_t *describe(json_t *event, const struct trace_group *group, const char *category,
                        uint64_t lanes, uint32_t line_id)
{
    const struct ir_line *line = line_of(group, line_id);
    json_add_text(event, "cat", category);
    json_t *details = json_add_object(event, "args");
    json_add_text(details, "mask", mask_text(group, lanes).text);
    json_add_text(details, "file", line->file);
    json_add_number(details, "line", line->number);
    json_add_text(details, "source", line->text ? line->text : "");
    return details;
}

static void name_track(const struct trace_group *group, uint32_t sub_group, const char *kind,
                       const char *name)
{
    json_t *event = new_event(group, sub_group, "M", kind, 0);
    json_add_text(json_add_object(event, "args"), "name", name);
    trace_file_add(event);
}

void trace_name_tracks(struct trace_group *group, uint32_t core)
{
    char name[256];
    snprintf(name, sizeof(name), "%.128s, launch %" PRIu64 ", work-group %" PRIu64 ", core %u",
             group->launch->module->signature.name, group->launch->number, group->place->index,
             core);
    name_track(group, 0, "process_name", name);
    for (uint32_t i = 0; i < group->place->sub_groups; i++) {
        snprintf(name, sizeof(name), "sub-group %u", i);
        name_track(group, i, "thread_name", name);
    }
}

static void end_slice(struct trace_group *group, uint32_t sub_group)
{
    const struct slice *slice = &group->slices[sub_group];
    if (!slice->instructions || trace_file_is_full())
        return;
    char name[64];
    snprintf(name, sizeof(name), "line %u, %s", line_of(group, slice->first_line)->number,
             mask_text(group, slice->lanes).text);
    json_t *event = new_event(group, sub_group, "X", name, (double)slice->start);
    json_add_number(event, "dur", (double)(slice->end - slice->start));
    json_t *details = describe(event, group, "entry", slice->lanes, slice->first_line);
    json_add_number(details, "last_line", line_of(group, slice->last_line)->number);
    json_add_number(details, "instructions", (double)slice->instructions);
    trace_file_add(event);
}

void trace_issue(struct trace_group *group, uint32_t sub_group, uint32_t line, uint64_t end)
{
    struct slice *slice = &group->slices[sub_group];
    if (!slice->instructions++)
        slice->first_line = line;
    slice->last_line = line;
    slice->end = end;
}

/* Entries of one sub-group wait at overlapping times, so these are spans on tracks of their own. */
void trace_wait(const struct trace_group *group, uint32_t sub_group, const struct trip *trip,
                uint64_t end)
{
    if (trace_file_is_full())
        return;
    uint64_t id = trace_file_new_identifier();
    char name[64];
    snprintf(name, sizeof(name), "sub-group %u on %s", sub_group, barrier_name(trip->barrier).text);
    for (unsigned i = 0; i < 2; i++) {
        json_t *event =
            new_event(group, sub_group, i ? "e" : "b", name, (double)(i ? end : trip->start));
        json_add_number(json_add_object(event, "id2"), "local", (double)id);
        if (i)
            json_add_text(event, "cat", "wait");
        else
            describe(event, group, "wait", trip->lanes, trip->line);
        trace_file_add(event);
    }
}

static void add_idle_slice(const struct trace_group *group, uint32_t sub_group,
                           const struct trip *trip, uint64_t start, uint64_t end)
{
    json_t *event =
        new_event(group, sub_group, "X", barrier_name(trip->barrier).text, (double)start);
    json_add_number(event, "dur", (double)(end - start));
    describe(event, group, "barrier", trip->lanes, trip->line);
    trace_file_add(event);
}

/* Each end lies half a cycle inside the slice that it belongs to. */
static void add_arrow(const struct trace_group *group, uint32_t to, const struct trip *trip,
                      uint64_t start)
{
    uint64_t id = trace_file_new_identifier();
    for (unsigned i = 0; i < 2; i++) {
        json_t *event =
            new_event(group, i ? to : trip->signaller, i ? "f" : "s",
                      barrier_name(trip->barrier).text, (double)(i ? start : trip->release) + 0.5);
        json_add_text(event, "cat", "release");
        json_add_number(event, "id", (double)id);
        if (i)
            json_add_text(event, "bp", "e");
        trace_file_add(event);
    }
}

void trace_entry(struct trace_group *group, uint32_t sub_group, uint64_t lanes,
                 const struct trip *trip, uint64_t idle_since, uint64_t start)
{
    if ((!trip && lanes == group->slices[sub_group].lanes) || trace_file_is_full())
        return;
    end_slice(group, sub_group);
    group->slices[sub_group] = (struct slice){.lanes = lanes, .start = start};
    if (trip && idle_since < start)
        add_idle_slice(group, sub_group, trip, idle_since, start);
    if (trip && trip->signaller != NOWHERE)
        add_arrow(group, sub_group, trip, start);
}

struct trace_group *trace_begin_group(struct trace_launch *launch, const struct group_place *place)
{
    if (!group_is_traced(launch->options, place->index) || trace_file_is_full())
        return NULL;
    struct trace_group *group =
        calloc(1, sizeof(*group) + place->sub_groups * sizeof(struct slice));
    if (group)
        *group = (struct trace_group){launch, place, trace_file_new_tracks(1 + place->sub_groups)};
    return group;
}

void trace_end_group(struct trace_group *group)
{
    for (uint32_t i = 0; i < group->place->sub_groups; i++)
        end_slice(group, i);
    free(group);
}

struct trace_launch *trace_begin_launch(const struct observed_launch *launch)
{
    struct trace_launch *trace = ARENA_NEW(launch->arena, struct trace_launch, 1);
    trace->module = launch->module;
    trace->options = launch->options;
    return trace_file_begin_launch(launch->options, &trace->number, &trace->origin) ? trace : NULL;
}

void trace_end_launch(struct trace_launch *launch, uint64_t cycles)
{
    trace_file_end_launch(launch->origin + cycles);
}
