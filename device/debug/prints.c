/* --print: logs expressions at a line. A work-group's values are kept until it ends, so that each
 * visit of its work-items to the line can be folded into a few rows. */
#include "device/debug/run.h"
#include "device/report/launcher_link.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEPT_VALUES = 1 << 16 };

struct logged {
    const char *title;
    struct node *node;
};

struct print {
    struct place place;
    LIST(struct logged) expressions;
    struct node *condition; /* may be NULL */
    note_list notes;
};

struct prints {
    LIST(struct print) items;
};

struct visit {
    struct visit *next;
    const struct print *print;
    const struct ir_line *line;
    uint32_t number;
    struct item_set items;
    struct shown *values; /* by expression, and then by work-item */
};

struct printed {
    struct inquiry inquiry;
    struct map by_number;
    struct visit *first, *last;
    uint64_t kept_values;
    uint32_t visits[]; /* by print, and then by work-item */
};

static _Atomic uint64_t found_prints;
static const struct options *_Atomic given_options;

static struct print read_print(struct inquiry *inquiry, const char *text)
{
    struct arena *arena = &inquiry->words.arena;
    struct print print = {.place = read_place(inquiry, arena, &text)};
    if (print.place.function || *text != ':')
        turn_down(inquiry, "expected FILE:LINE: EXPRESSIONS");
    do {
        const char *start = text + 1 + strspn(text + 1, " \t");
        text = start;
        struct node *node = parse_part(inquiry, arena, &text);
        int length = (int)(text - start);
        while (start[length - 1] == ' ')
            length--;
        LIST_PUSH(arena, print.expressions, {PHRASE(inquiry, "  %.*s = ", length, start), node});
    } while (*text == ',');
    if (*text)
        print.condition = parse_whole(inquiry, arena, text + strlen("if"));
    return print;
}

static void read_one(struct inquiry *inquiry, void *text)
{
    read_print(inquiry, text);
}

bool check_prints(struct inquiry *inquiry, const struct options *options)
{
    for (unsigned i = 0; i < options->prints.count; i++)
        if (!attempt(inquiry, read_one, (void *)options->prints.items[i]))
            return false;
    return true;
}

struct binder {
    struct debug_run *run;
    unsigned index;
};

static void bind_one(struct inquiry *inquiry, void *subject)
{
    const struct binder *binder = subject;
    struct debug_run *run = binder->run;
    struct arena *arena = &inquiry->words.arena;
    struct print print = read_print(inquiry, given_options->prints.items[binder->index]);
    print.notes = notes_of_place(arena, &run->symbols, &print.place);
    if (!print.notes.count)
        return;
    run->prints = run->prints ?: ARENA_NEW(arena, struct prints, 1);
    LIST_PUSH(arena, run->prints->items, print);
    found_prints |= lane_bit(binder->index);
}

void bind_prints(struct debug_run *run, const struct options *options)
{
    given_options = options;
    for (unsigned i = 0; i < options->prints.count; i++)
        if (!attempt(&run->inquiry, bind_one, &(struct binder){run, i}) &&
            !(atomic_fetch_or(&found_prints, lane_bit(i)) >> i & 1))
            write_message("heddle: --print is '%s': %s\n", options->prints.items[i],
                          run->inquiry.reason);
}

__attribute__((destructor)) static void name_idle_prints(void)
{
    for (unsigned i = 0; given_options && i < given_options->prints.count; i++)
        if (!(found_prints >> i & 1))
            write_message("heddle: --print '%s': no kernel that ran has code on that line\n",
                          given_options->prints.items[i]);
}

struct arrival {
    struct live_group *group;
    const struct print *print;
    struct viewpoint view;
    bool is_chosen;
};

static void test_condition(struct inquiry *inquiry, void *subject)
{
    struct arrival *arrival = subject;
    arrival->is_chosen = holds(inquiry, &arrival->view, arrival->print->condition);
}

static void keep_values(struct inquiry *inquiry, void *subject)
{
    const struct arrival *arrival = subject;
    const struct print *print = arrival->print;
    struct printed *printed = arrival->group->printed;
    struct arena *arena = &inquiry->words.arena;
    uint32_t item = arrival->view.item, items = arrival->group->place->items;
    uint32_t number =
        printed->visits[(print - arrival->group->run->prints->items.items) * items + item];
    struct map_key key = {(uintptr_t)print, number};
    struct visit *visit = map_find(&printed->by_number, key);
    if (!visit) {
        visit = ARENA_NEW(arena, struct visit, 1);
        *visit = (struct visit){
            NULL, print, arrival->view.location->line, number,
            .values = ARENA_NEW(arena, struct shown, (size_t)print->expressions.count * items)};
        map_insert(arena, &printed->by_number, key, visit);
        *(printed->last ? &printed->last->next : &printed->first) = visit;
        printed->last = visit;
        printed->kept_values += (uint64_t)print->expressions.count * items;
    }
    const char *reason = arrival->group->run->inquiry.reason;
    for (uint32_t i = 0; i < print->expressions.count; i++)
        visit->values[i * items + item] =
            print->condition && *reason
                ? (struct shown){.text = PHRASE(inquiry, "<in the condition: %s>", reason)}
                : show_expression(inquiry, &arrival->view, print->expressions.items[i].node, 0);
    item_set_add(&visit->items, one_item(item));
}

static void write_visits(struct inquiry *inquiry, FILE *out, void *subject)
{
    const struct live_group *group = subject;
    for (const struct visit *visit = group->printed->first; visit; visit = visit->next) {
        report_write_words(out, visit->line->file);
        fprintf(out, ":%u: work-group %s, visit %u\n", visit->line->number,
                report_id(&inquiry->words, &group->run->launch->request->range, group->place->id),
                visit->number);
        for (uint32_t i = 0; i < visit->print->expressions.count; i++)
            write_folded(inquiry, out, visit->print->expressions.items[i].title,
                         visit->values + (size_t)i * group->place->items, visit->items);
    }
}

void write_prints(struct live_group *group)
{
    struct printed *printed = group->printed;
    if (!printed || !printed->first)
        return;
    write_message("%s", attempt_text(&printed->inquiry, write_visits, group)
                            ?: "heddle: --print has run out of memory\n");
    arena_free(&printed->inquiry.words.arena);
    memset(printed, 0, sizeof(*printed));
}

static bool has_note(const struct print *print, const struct ir_op *note)
{
    LIST_EACH (each, print->notes)
        if (*each == note)
            return true;
    return false;
}

/* Visits are counted in every pass, and logged only in the first that gets to them. */
void take_prints(struct live_group *group, const struct ir_op *note, struct lanes lanes,
                 bool is_new)
{
    struct debug_run *run = group->run;
    size_t items = group->place->items, count = run->prints->items.count;
    LIST_EACH (print, run->prints->items) {
        if ((!print->condition && group->place->index) || !has_note(print, note))
            continue;
        if (!group->printed && !(group->printed = calloc(1, sizeof(struct printed) +
                                                                count * items * sizeof(uint32_t))))
            arena_run_out(&run->inquiry.words.arena);
        EACH_LANE (lane, group->printed ? lanes.mask : 0) {
            struct arrival arrival = {group, print, view_of(group, lanes.base + lane), true};
            group->printed
                ->visits[(print - run->prints->items.items) * items + arrival.view.item]++;
            if (is_new && print->condition)
                attempt(&run->inquiry, test_condition, &arrival);
            if (is_new && arrival.is_chosen &&
                !attempt(&group->printed->inquiry, keep_values, &arrival))
                arena_run_out(&run->inquiry.words.arena);
        }
    }
    if (group->printed && group->printed->kept_values > MOST_KEPT_VALUES)
        write_prints(group);
}
