/* Says where the stopped work-items stand, and what they hold. */
#include "device/debug/session.h"
#include "device/progress/failure.h"

#include <string.h>

void write_source_line(FILE *out, const struct ir_line *line)
{
    fprintf(out, "%6u | ", line->number);
    report_write_words(out, line->text);
    fputc('\n', out);
}

static void write_place(struct inquiry *inquiry, FILE *out, const struct ir_location *location)
{
    report_write_words(out, report_place(&inquiry->words, location));
}

void write_position(struct inquiry *inquiry, FILE *out)
{
    const struct live_group *group = group_in_focus(inquiry);
    const struct range *range = &session.run->launch->request->range;
    struct work_item_name name = report_work_item(range, session.focus.group, session.focus.item);
    struct viewpoint view = view_of(group, session.focus.item);
    fprintf(out, "work-item %u of work-group %s, global ID %s", session.focus.item,
            report_id(&inquiry->words, range, name.group_id),
            report_id(&inquiry->words, range, name.global_id));
    if (!view.location) {
        fputs(position_of(group, session.focus.item) ? ", at an unknown line\n"
                                                     : ", which has returned\n",
              out);
        return;
    }
    fprintf(out, ", in %s at ", view.location->function);
    write_place(inquiry, out, view.location);
    fputc('\n', out);
    write_source_line(out, view.location->line);
}

static struct shown show_name(struct inquiry *inquiry, const struct viewpoint *view,
                              const char *name)
{
    return show_expression(inquiry, view,
                           arena_copy(&inquiry->words.arena,
                                      &(struct node){NODE_NAME, .text = name}, sizeof(struct node)),
                           0);
}

void write_frame(struct inquiry *inquiry, FILE *out, uint32_t frame)
{
    struct viewpoint view = view_in_frame(inquiry, session.focus.item, frame);
    const char *separator = "";
    fprintf(out, "#%u  %s(", frame, view.location->function);
    EACH_VARIABLE (variable, view) {
        if (variable->kind != IR_ARGUMENT_NAME)
            continue;
        struct shown shown = show_name(inquiry, &view, variable->name);
        fprintf(out, "%s%s = %s", separator, variable->name,
                shown.type && *shown.text != '{' ? shown.text : "...");
        separator = ", ";
    }
    fputs(") at ", out);
    write_place(inquiry, out, view.location);
    fputc('\n', out);
}

void write_variables(struct inquiry *inquiry, FILE *out, bool only_arguments)
{
    struct viewpoint view = view_in_frame(inquiry, session.focus.item, session.frame);
    unsigned count = 0;
    EACH_VARIABLE (variable, view)
        if ((variable->kind == IR_ARGUMENT_NAME) == only_arguments) {
            fprintf(out, "%s = %s\n", variable->name,
                    show_name(inquiry, &view, variable->name).text);
            count++;
        }
    if (!count)
        fputs("There are none.\n", out);
}

/* Each work-item is seen in its own call of the function that `own` is in, if it has one. */
void write_across(struct inquiry *inquiry, FILE *out, const struct viewpoint *own,
                  struct item_set items, const char *title, const char *expression, char form)
{
    const struct live_group *group = group_in_focus(inquiry);
    struct node *node = parse_whole(inquiry, &inquiry->words.arena, expression);
    struct shown *by_item = ARENA_NEW(&inquiry->words.arena, struct shown, group->place->items);
    EACH_ITEM (item, &items) {
        struct viewpoint view = view_of(group, item);
        const struct ir_location *at = view.location;
        while (at && function_at(view.symbols, at) != function_at(view.symbols, own->location))
            at = at->caller;
        view.location = at ?: view.location;
        by_item[item] =
            !position_of(group, item) || !view.location ? (struct shown){.text = "<returned>"}
            : !position_of(group, item)->id ? (struct shown){.text = "<not started>"}
                                            : show_expression(inquiry, &view, node, form);
    }
    write_folded(inquiry, out, title, by_item, items);
}

static const char *state_of(struct inquiry *inquiry, const struct scheduler *scheduler,
                            uint32_t item)
{
    const struct barrier *barrier = barrier_of_item(&scheduler->gateway, item);
    uint32_t next = table_find(&scheduler->table, item);
    if (barrier)
        return PHRASE(inquiry, "waiting on %s", report_barrier(&inquiry->words, barrier->id));
    return next == NOWHERE                                     ? "running"
           : item_set_has(&scheduler->table.ready, item)       ? (next ? "ready" : "not started")
           : item_set_has(&scheduler->table.resting, item)     ? "resting"
           : item_set_has(&scheduler->gathering.waiting, item) ? "waiting for other lanes"
                                                               : "stalled";
}

entry_list list_entries(struct inquiry *inquiry, const struct live_group *group)
{
    const struct scheduler *scheduler = group->place->scheduler;
    uint32_t width = scheduler->table.width;
    entry_list entries = {0};
    EACH_ITEM (item, &scheduler->gateway.live) {
        const char *state = state_of(inquiry, scheduler, item);
        struct listed_entry *own = NULL;
        LIST_EACH (entry, entries)
            if (entry->first / width == item / width && !strcmp(entry->state, state) &&
                position_of(group, entry->first) == position_of(group, item))
                own = entry;
        if (!own) {
            LIST_PUSH(&inquiry->words.arena, entries, {NO_ITEMS, item, state});
            own = &entries.items[entries.count - 1];
        }
        item_set_add(&own->items, one_item(item));
    }
    return entries;
}

void write_divergence(struct inquiry *inquiry, FILE *out)
{
    const struct live_group *group = group_in_focus(inquiry);
    entry_list entries = list_entries(inquiry, group);
    LIST_EACH (entry, entries) {
        fprintf(out, "%c sub-group %u: %s at ",
                item_set_has(&entry->items, session.focus.item) ? '*' : ' ',
                entry->first / group->place->scheduler->table.width,
                report_items(&inquiry->words, &entry->items));
        write_place(inquiry, out, view_of(group, entry->first).location);
        fprintf(out, ", %s\n", entry->state);
    }
    unsigned returned =
        group->place->items - item_set_count(&group->place->scheduler->gateway.live);
    if (returned)
        fprintf(out, "  %u of the %u work-items %s returned\n", returned, group->place->items,
                returned == 1 ? "has" : "have");
}

static void write_set(struct inquiry *inquiry, FILE *out, const char *title,
                      const struct item_set *items)
{
    if (!item_set_is_empty(items))
        fprintf(out, "  %s: %s\n", title, report_items(&inquiry->words, items));
}

void write_barriers(struct inquiry *inquiry, FILE *out)
{
    const struct gateway *gateway = &group_in_focus(inquiry)->place->scheduler->gateway;
    for (const struct barrier *barrier = gateway->barriers;
         barrier < gateway->barriers + gateway->barrier_count; barrier++) {
        struct item_set missing = item_set_without(&barrier->registered, &barrier->signalled);
        unsigned signals = item_set_count(&barrier->signalled);
        fputs(report_barrier(&inquiry->words, barrier->id), out);
        if (signals)
            fprintf(out, " has %u of the %u signals that it needs\n", signals,
                    barrier->count ?: signals + item_set_count(&missing));
        else
            fputs(" has no signal in this phase\n", out);
        write_set(inquiry, out, "signalled", &barrier->signalled);
        write_set(inquiry, out, "waiting", &barrier->waiting);
        write_set(inquiry, out, "held, with a second signal", &barrier->held);
        write_set(inquiry, out, signals ? "missing" : "members", &missing);
    }
    if (!gateway->barrier_count)
        fputs("The work-group has used no barrier yet.\n", out);
}
