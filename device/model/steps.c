/* Tells the story of a small launch as text: each split, stall, switch, release and merge, and the
 * divergence table and the gateway after it.
 *
 * The core announces an event in the middle of changing its state. So the state is printed when it
 * is whole again: at a stall, or at the switch that follows. */
#include "device/model/steps.h"

#include "device/options/model.h"
#include "device/progress/failure.h"
#include "device/report/launcher_link.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct story {
    const struct observed_launch *launch;
    uint64_t steps;
    uint64_t group;        /* the index of the work-group last told of, plus 1 */
    struct report phrases; /* never sent */
};

struct chapter {
    struct story *story;
    const struct group_place *place;
    struct item_set changed; /* the sub-groups that events have touched since the state was shown */
    bool owes_state;
    struct entry last_run;
};

static bool is_wanted(const struct options *options)
{
    return options->steps != 0;
}

__attribute__((format(printf, 2, 3))) static void say(struct story *story, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&story->phrases.arena, format, arguments);
    va_end(arguments);
    char *line = NULL;
    size_t size = 0;
    FILE *out = text ? open_memstream(&line, &size) : NULL;
    if (out) {
        report_write_words(out, text);
        if (fclose(out) == 0 && line)
            write_message("%s\n", line);
    }
    free(line);
}

static const struct ir_line *line_at(const struct story *story, uint32_t op)
{
    static const struct ir_line unknown = {.text = ""};
    const struct ir_module *module = story->launch->module;
    const struct ir_location *location = location_near(module->ops[op]);
    while (!location && ++op < module->op_count)
        location = module->ops[op]->location;
    return location && location->line && location->line->text ? location->line : &unknown;
}

static void show_entry(const struct chapter *chapter, struct entry entry, const char *state,
                       uint32_t op)
{
    const struct ir_line *line = line_at(chapter->story, op);
    if (entry.lanes)
        say(chapter->story, "      sub-group %-2u 0x%0*" PRIx64 " %-7s %4u | %.80s",
            entry.sub_group, (int)chapter->place->scheduler->table.width / 4, entry.lanes, state,
            line->number, line->text + strspn(line->text, " \t"));
}

/* Lanes that are held up are shown at the op that holds them. */
static void show_entries(const struct chapter *chapter, uint32_t sub_group)
{
    const struct divergence_table *table = &chapter->place->scheduler->table;
    EACH_ENTRY (entry, table, sub_group) {
        struct entry ready = *entry, resting = *entry, stalled = *entry;
        ready.lanes = item_set_among(&table->ready, table_lanes(table, *entry));
        resting.lanes = item_set_among(&table->resting, table_lanes(table, *entry));
        stalled.lanes &= ~(ready.lanes | resting.lanes);
        show_entry(chapter, ready, "ready", entry->next);
        show_entry(chapter, resting, "resting", entry->next);
        show_entry(chapter, stalled, "stalled", entry->next - (stalled.lanes != 0));
    }
}

/* Only barriers in the middle of a phase. */
static void show_gateway(const struct chapter *chapter)
{
    const struct gateway *gateway = &chapter->place->scheduler->gateway;
    struct report *phrases = &chapter->story->phrases;
    bool is_empty = true;
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        const struct barrier *barrier = &gateway->barriers[i];
        struct item_set missing = item_set_without(&barrier->registered, &barrier->signalled);
        unsigned signals = item_set_count(&barrier->signalled);
        if (!signals)
            continue;
        is_empty = false;
        say(chapter->story, "      gateway: %s has %u of %u signals; waiting: %s",
            report_barrier(phrases, barrier->id), signals,
            barrier->count ? barrier->count : signals + item_set_count(&missing),
            item_set_is_empty(&barrier->waiting) ? "none"
                                                 : report_items(phrases, &barrier->waiting));
    }
    if (is_empty && gateway->barrier_count)
        say(chapter->story, "      gateway: no phase is open");
}

/* `taken` has just left the table, and is shown as `state`. It may have no lanes. */
static void show_state(struct chapter *chapter, struct entry taken, const char *state)
{
    EACH_ITEM (sub_group, &chapter->changed) {
        if (sub_group == taken.sub_group)
            show_entry(chapter, taken, state, taken.next);
        show_entries(chapter, sub_group);
    }
    show_gateway(chapter);
    chapter->changed = NO_ITEMS;
    chapter->owes_state = false;
}

/* False once the launch has had its steps. */
static bool begin_step(struct chapter *chapter)
{
    struct story *story = chapter->story;
    const struct observed_launch *launch = story->launch;
    if (story->steps++ == story->launch->options->steps)
        say(story, "heddle: no more steps are shown; see --steps=N and --trace-groups");
    if (story->steps > story->launch->options->steps)
        return false;
    if (story->group != chapter->place->index + 1)
        say(story, "heddle: steps of kernel %s, work-group %s", launch->module->signature.name,
            report_id(&story->phrases, &launch->request->range, chapter->place->id));
    story->group = chapter->place->index + 1;
    return true;
}

static bool tell(struct chapter *chapter, const char *kind, const struct core_event *event,
                 const char *text)
{
    uint32_t width = chapter->place->scheduler->table.width;
    if (!begin_step(chapter))
        return false;
    say(chapter->story, "%4" PRIu64 "  %s at line %u: %s", chapter->story->steps, kind,
        line_at(chapter->story, event->op)->number, text);
    if (event->items) {
        EACH_ITEM (item, event->items)
            item_set_add(&chapter->changed, one_item(item / width));
    } else {
        item_set_add(&chapter->changed, one_item(event->lanes.base / width));
    }
    chapter->owes_state = true;
    return true;
}

/* Lanes that merely go on, as after a signal that does not wait, make no step. */
static void tell_of_switch(struct chapter *chapter, const struct core_event *event)
{
    struct entry taken = {event->lanes.mask, event->op,
                          event->lanes.base / chapter->place->scheduler->table.width};
    if (chapter->owes_state)
        show_state(chapter, taken, "ready");
    if (taken.lanes == chapter->last_run.lanes && taken.sub_group == chapter->last_run.sub_group)
        return;
    chapter->last_run = taken;
    struct report *phrases = &chapter->story->phrases;
    if (tell(chapter, "switch", event,
             report_phrase(phrases, "to %s", report_lanes(&chapter->story->phrases, event->lanes))))
        show_state(chapter, taken, "running");
}

static void tell_of_stall(struct chapter *chapter, const struct core_event *event, const char *why)
{
    const char *text = report_phrase(&chapter->story->phrases, "%s, %s",
                                     report_lanes(&chapter->story->phrases, event->lanes), why);
    chapter->last_run.lanes = 0;
    if (tell(chapter, "stall", event, text))
        show_state(chapter, (struct entry){.sub_group = NOWHERE}, "");
}

static void tell_of_two(struct chapter *chapter, const char *kind, const struct core_event *event,
                        const char *link)
{
    struct story *story = chapter->story;
    tell(chapter, kind, event,
         report_phrase(&story->phrases, "%s %s %s", report_lanes(&story->phrases, event->lanes),
                       link,
                       report_lanes(&story->phrases, with_mask(event->lanes, event->others))));
}

static void hear(void *state, const struct core_event *event)
{
    struct chapter *chapter = state;
    struct story *story = chapter->story;
    struct report *phrases = &story->phrases;
    if (story->steps > story->launch->options->steps)
        return;
    switch (event->kind) {
    case CORE_SWITCH:
        tell_of_switch(chapter, event);
        break;
    case CORE_SPLIT:
        tell_of_two(chapter, "split", event, "from");
        break;
    case CORE_MERGE:
        tell_of_two(chapter, "merge", event, "with");
        break;
    case CORE_STALL:
        tell_of_stall(chapter, event,
                      report_phrase(phrases, "on %s", report_barrier(phrases, event->barrier)));
        break;
    case CORE_GATHER:
        tell_of_stall(chapter, event,
                      report_phrase(phrases, "for %s, before a sub-group function",
                                    report_lanes(phrases, with_mask(event->lanes, event->others))));
        break;
    case CORE_GIVE_UP:
        tell_of_stall(chapter, event, "at the end of a turn");
        break;
    case CORE_HOLD:
        tell_of_stall(chapter, event, "held back while others run");
        break;
    case CORE_STALE:
        tell(chapter, "stale", event,
             report_phrase(phrases, "%s passes over the newest write",
                           report_lanes(phrases, event->lanes)));
        chapter->owes_state = false;
        break;
    case CORE_RELEASE:
        tell(chapter, "release", event,
             report_phrase(phrases, "%s frees %s", report_barrier(phrases, event->barrier),
                           item_set_is_empty(event->items) ? "none, as none waits"
                                                           : report_items(phrases, event->items)));
        break;
    case CORE_RETURN:
        tell(chapter, "return", event, report_lanes(&story->phrases, event->lanes));
        chapter->owes_state = false;
        chapter->changed = NO_ITEMS;
        break;
    case CORE_JOIN:
    case CORE_SIGNAL:
    case CORE_LEAVE:
    case CORE_PASS:
        break;
    }
    arena_free(&phrases->arena);
}

static bool begin_group(void *story, const struct group_place *place, void **state)
{
    if (!group_is_traced(((struct story *)story)->launch->options, place->index))
        return true;
    struct chapter *chapter = *state = calloc(1, sizeof(*chapter));
    if (chapter)
        *chapter = (struct chapter){.story = story, .place = place};
    return chapter != NULL;
}

static void end_group(void *chapter, bool finished)
{
    (void)finished;
    free(chapter);
}

static bool begin_launch(const struct observed_launch *launch, void **state)
{
    struct story *story = *state = ARENA_NEW(launch->arena, struct story, 1);
    story->launch = launch;
    return true;
}

const struct observer steps_observer = {
    .is_wanted = is_wanted,
    .needs_one_core = true,
    .begin_launch = begin_launch,
    .begin_group = begin_group,
    .event = hear,
    .end_group = end_group,
};
