/* The commands of the prompt. A word may be cut short; the first row that it begins wins. */
#include "device/debug/session.h"
#include "device/report/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_LINES = 10 };

struct order {
    struct inquiry *inquiry;
    FILE *out;
    const char *rest;
    char form;
    struct outcome outcome;
};

static struct viewpoint own_view(const struct order *order)
{
    return view_in_frame(order->inquiry, session.focus.item, session.frame);
}

static uint64_t read_number(const struct order *order, const char **text)
{
    char *end;
    *text += strspn(*text, " \t,(");
    if (!isdigit(**text))
        turn_down(order->inquiry, "expected a number%s%.40s", **text ? " at " : "", *text);
    uint64_t number = strtoull(*text, &end, 0);
    *text = end + strspn(end, " \t)");
    return number;
}

static uint32_t whole_number(const struct order *order, uint32_t otherwise)
{
    const char *text = order->rest;
    uint64_t number = *text ? read_number(order, &text) : otherwise;
    if (*text || number > UINT32_MAX)
        turn_down(order->inquiry, "expected one number");
    return number;
}

static void set_breakpoint(struct order *order)
{
    const struct breakpoint *added = add_breakpoint(order->inquiry, order->rest, NULL, 0, NULL);
    note_list notes = session.run ? notes_of_place(&order->inquiry->words.arena,
                                                   &session.run->symbols, &added->place)
                                  : (note_list){0};
    fprintf(order->out, "Breakpoint %u ", added->number);
    report_write_words(order->out, notes.count ? PHRASE(order->inquiry, "at %s",
                                                        report_place(&order->inquiry->words,
                                                                     notes.items[0]->location))
                                               : "is not in this kernel, and waits for another");
    fputc('\n', order->out);
    order->outcome.lasts = true;
}

static void set_watch(struct order *order)
{
    struct viewpoint view = own_view(order);
    add_watch(order->inquiry, session.run, &view, order->rest, session.last_number + 1);
    fprintf(order->out, "Watch %u on %s, until the launch ends\n", ++session.last_number,
            order->rest);
}

static void delete_some(struct order *order)
{
    uint32_t number = whole_number(order, 0), deleted = 0;
    struct debug_run *run = session.run;
    for (struct breakpoint *each = session.breakpoints, *next; each; each = next) {
        next = each->next;
        if (!*order->rest || each->number == number) {
            remove_breakpoint(each);
            order->outcome.lasts = ++deleted;
        }
    }
    for (unsigned i = run ? run->watch_count : 0; i-- > 0;)
        if (!*order->rest || run->watches[i].number == number) {
            run->watches[i] = run->watches[--run->watch_count];
            deleted++;
        }
    if (*order->rest && !deleted)
        turn_down(order->inquiry, "there is no breakpoint or watch %u", number);
}

static void go(struct order *order, struct goal goal)
{
    if (!session.is_stopped)
        turn_down(order->inquiry, "the program is running");
    if (*order->rest)
        turn_down(order->inquiry, "that command takes no argument");
    goal.focus = session.focus;
    if (session.run)
        session.run->goal = goal;
    order->outcome.resumes = true;
}

static bool has_position(void)
{
    const struct live_group *group =
        session.run ? find_group(session.run, session.focus.group) : NULL;
    return group && view_of(group, session.focus.item).location;
}

static uint32_t own_depth(const struct order *order)
{
    return session.run->symbols.depths[own_view(order).location->id];
}

static void go_on(struct order *order)
{
    go(order, (struct goal){.kind = GO_ON});
}

/* A work-item that waits for its turn is shown on the line that it is about to come to. */
static const struct ir_op *line_ahead(const struct order *order)
{
    const struct ir_op *op = position_of(group_in_focus(order->inquiry), session.focus.item);
    if (session.run->in_hand.group && lane_of(session.run, session.focus) &&
        op == session.run->in_hand.op)
        return NULL;
    while (ir_effect_of(op) == EFFECT_NONE)
        op = op->next;
    return is_line_note(op) ? op : NULL;
}

static void step_within(struct order *order, uint32_t depth)
{
    go(order, has_position()
                  ? (struct goal){GO_TO_LINE, .depth = depth, .own_line = line_ahead(order)}
                  : (struct goal){.kind = GO_TO_ANY_LINE});
    session.steps_into_launch = !has_position();
}

static void step(struct order *order)
{
    step_within(order, UINT32_MAX);
}

static void step_over(struct order *order)
{
    step_within(order, has_position() ? own_depth(order) : 0);
}

static void finish(struct order *order)
{
    if (!own_view(order).location->caller)
        turn_down(order->inquiry, "this is the kernel itself; 'continue' goes on");
    go(order, (struct goal){GO_OUT_OF_CALL, .depth = own_depth(order)});
}

static void go_back(struct order *order, struct goal goal)
{
    struct debug_run *run = session.run;
    if (!run || !run->time)
        turn_down(order->inquiry, "no launch has begun under the debugger");
    if (!run->can_repeat)
        turn_down(order->inquiry,
                  "a kernel that enqueues others or reads the clock cannot go back");
    go(order, goal);
    run->is_looking_back = true;
    run->look_until = run->time;
    run->earlier = run->first_line = (struct halt){0};
}

static void reverse_step(struct order *order)
{
    go_back(order,
            (struct goal){has_position() ? GO_TO_LINE : GO_TO_ANY_LINE, .depth = UINT32_MAX});
}

static void reverse_next(struct order *order)
{
    go_back(order,
            (struct goal){GO_TO_LINE, .depth = own_view(order).location ? own_depth(order) : 0});
}

static void reverse_continue(struct order *order)
{
    go_back(order, (struct goal){.kind = GO_ON});
}

static void print(struct order *order)
{
    struct viewpoint view = own_view(order);
    struct node *node = parse_whole(order->inquiry, &order->inquiry->words.arena, order->rest);
    fprintf(order->out, "%s = %s\n", order->rest,
            show_value(order->inquiry, &view, evaluate(order->inquiry, &view, node), order->form));
}

static void print_type(struct order *order)
{
    struct viewpoint view = own_view(order);
    struct arena *arena = &order->inquiry->words.arena;
    fprintf(
        order->out, "%s\n",
        type_name(
            arena,
            evaluate(order->inquiry, &view, parse_whole(order->inquiry, arena, order->rest)).type));
}

static void print_lanes(struct order *order)
{
    struct viewpoint view = own_view(order);
    struct item_set all = NO_ITEMS;
    for (uint32_t item = 0; item < view.group->items; item++)
        item_set_add(&all, one_item(item));
    write_across(order->inquiry, order->out, &view, all,
                 PHRASE(order->inquiry, "%s = ", order->rest), order->rest, order->form);
}

static void backtrace(struct order *order)
{
    uint32_t frame = 0;
    for (const struct ir_location *at =
             view_in_frame(order->inquiry, session.focus.item, 0).location;
         at; at = at->caller)
        write_frame(order->inquiry, order->out, frame++);
}

static void enter_frame(struct order *order, uint32_t frame)
{
    write_frame(order->inquiry, order->out, frame);
    session.frame = frame;
    session.next_listed = NULL;
    write_source_line(order->out, own_view(order).location->line);
}

static void choose_frame(struct order *order)
{
    enter_frame(order, whole_number(order, session.frame));
}

static void go_up(struct order *order)
{
    enter_frame(order, session.frame + whole_number(order, 1));
}

static void go_down(struct order *order)
{
    if (whole_number(order, 1) > session.frame)
        turn_down(order->inquiry, "there is no frame further in");
    enter_frame(order, session.frame - whole_number(order, 1));
}

static struct focus find_work_item(const struct order *order)
{
    const struct range *range = &session.run->launch->request->range;
    const char *text = order->rest;
    uint64_t group[3], item = 0, stride = 1;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t id = *text ? read_number(order, &text) - range->global_offset[i] : 0;
        if (id >= range->global_size[i])
            turn_down(order->inquiry, "the launch has no such global ID");
        group[i] = id / range->enqueued_size[i];
        item += id % range->enqueued_size[i] * stride;
        stride *= range_local_size(range, i, group[i]);
    }
    if (!find_group(session.run, range_group_index(range, group)))
        turn_down(order->inquiry,
                  "work-group %s is not running; try 'break LINE if get_global_id(0) == ...'",
                  report_id(&order->inquiry->words, range, group));
    return (struct focus){range_group_index(range, group), item};
}

static void choose_focus(struct order *order)
{
    group_in_focus(order->inquiry);
    if (*order->rest) {
        session.focus = find_work_item(order);
        session.frame = 0;
        session.next_listed = NULL;
    }
    write_position(order->inquiry, order->out);
}

/* That of the focus, or else the kernel's first. */
static const struct ir_line *line_to_list(struct order *order)
{
    struct arena *arena = &order->inquiry->words.arena;
    const char *text = *order->rest ? order->rest : session.run->symbols.module->signature.name;
    if (!*order->rest && has_position())
        return own_view(order).location->line;
    struct place place =
        *order->rest ? read_place(order->inquiry, arena, &text) : (struct place){.function = text};
    const struct ir_line *line = line_of_place(arena, &session.run->symbols, &place);
    if (!line)
        turn_down(order->inquiry, "this kernel has no such line");
    return line;
}

static void list(struct order *order)
{
    if (!session.run)
        turn_down(order->inquiry, "no kernel is at hand");
    const struct ir_module *module = session.run->symbols.module;
    bool goes_on = session.next_listed && !*order->rest;
    const struct ir_line *middle = goes_on ? session.next_listed : line_to_list(order);
    uint32_t first = goes_on                             ? middle->number + 1
                     : middle->number > LISTED_LINES / 2 ? middle->number - LISTED_LINES / 2
                                                         : 1;
    session.next_listed = NULL;
    LIST_EACH (line, module->lines)
        if ((*line)->number - first < LISTED_LINES && !strcmp((*line)->file, middle->file))
            write_source_line(order->out, session.next_listed = *line);
    if (!session.next_listed)
        turn_down(order->inquiry, "the file ends there");
}

static void list_breakpoints(struct order *order)
{
    const struct debug_run *run = session.run;
    for (const struct breakpoint *each = session.breakpoints; each; each = each->next)
        fprintf(order->out, "%u  break %s\n", each->number, each->text);
    for (unsigned i = 0; run && i < run->watch_count; i++)
        fprintf(order->out, "%u  watch %s\n", run->watches[i].number, run->watches[i].text);
    if (!session.breakpoints && !(run && run->watch_count))
        fputs("There are none.\n", order->out);
}

static const char *const topics[] = {"locals", "args", "divergence", "breakpoints", "barriers"};

static void tell(struct order *order)
{
    size_t topic = 0;
    while (topic < COUNT_OF(topics) &&
           (!*order->rest || strncmp(topics[topic], order->rest, strlen(order->rest)) != 0))
        topic++;
    if (topic == COUNT_OF(topics))
        turn_down(order->inquiry, "info takes locals, args, divergence, barriers or breakpoints");
    if (*topics[topic] == 'l' || *topics[topic] == 'a')
        write_variables(order->inquiry, order->out, *topics[topic] == 'a');
    else if (*topics[topic] == 'd')
        write_divergence(order->inquiry, order->out);
    else if (!strcmp(topics[topic], "barriers"))
        write_barriers(order->inquiry, order->out);
    else
        list_breakpoints(order);
}

static void help(struct order *order);

static const struct command {
    const char *name, *short_name, *arguments, *help;
    void (*run)(struct order *order); /* NULL for those that the launcher carries out */
} commands[] = {
    {"break", "", "PLACE [if CONDITION]", "Stop at FILE:LINE, LINE or FUNCTION", set_breakpoint},
    {"watch", "", "EXPRESSION", "Stop when that variable or memory changes", set_watch},
    {"delete", "", "[NUMBER]", "Remove a breakpoint or a watch, or all", delete_some},
    {"continue", "run", "", "Go on to the next stop", go_on},
    {"step", "", "", "Go to the focus's next line", step},
    {"next", "", "", "The same, over calls", step_over},
    {"finish", "", "", "Go on until the focus leaves this call", finish},
    {"reverse-continue", "rc", "", "Go back to the last breakpoint or watch", reverse_continue},
    {"reverse-step", "rs", "", "Go back to the focus's last line", reverse_step},
    {"reverse-next", "rn", "", "The same, over calls", reverse_next},
    {"print", "", "EXPRESSION", "Its value in the focus; print/x is hexadecimal", print},
    {"list", "", "[PLACE]", "Show the source", list},
    {"lanes", "", "EXPRESSION", "Its value in each work-item of the work-group", print_lanes},
    {"whatis", "ptype", "EXPRESSION", "Its type", print_type},
    {"frame", "f", "[NUMBER]", "Look from one call of the backtrace", choose_frame},
    {"focus", "thread", "[X[,Y[,Z]]]", "Follow the work-item with that global ID", choose_focus},
    {"backtrace", "bt", "", "The calls that the focus is in", backtrace},
    {"up", "", "", "Look from the caller", go_up},
    {"down", "", "", "Look from the callee", go_down},
    {"info", "", "TOPIC", "locals, args, divergence, barriers or breakpoints", tell},
    {"help", "", "", "This list", help},
    {"source", "", "FILE", "Run the commands in a file", NULL},
    {"detach", "", "", "Let the program run to its end, as the end of input does", NULL},
    {"quit", "", "", "End the program", NULL},
};

#define EACH_COMMAND(command)                                                               \
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); \
         command++)

static void help(struct order *order)
{
    EACH_COMMAND (command)
        fprintf(order->out, "%-28s%s\n",
                PHRASE(order->inquiry, "%s %s", command->name, command->arguments), command->help);
}

static const struct command *find_command(const char *word)
{
    EACH_COMMAND (command)
        if (!strcmp(command->short_name, word) || (!strcmp(word, "r") && command->run == go_on) ||
            (!strcmp(word, "where") && command->run == backtrace))
            return command;
    EACH_COMMAND (command)
        if (!strncmp(command->name, word, strlen(word)))
            return command;
    return NULL;
}

bool is_command_word(const char *word)
{
    return *word && find_command(word);
}

struct outcome run_command(struct inquiry *inquiry, FILE *out, const char *line)
{
    line += strspn(line, " \t");
    int length = (int)strcspn(line, " \t/");
    const char *word = PHRASE(inquiry, "%.*s", length, line);
    const struct command *command = length ? find_command(word) : NULL;
    if (!command)
        turn_down(inquiry, "there is no command '%.40s'; 'help' lists them", line);
    if (!command->run)
        turn_down(inquiry, "'%s' must be written in full, at the prompt", command->name);
    struct order order = {inquiry, out, .rest = line + length};
    if (*order.rest == '/') {
        if (order.rest[1] != 'x' && order.rest[1] != 'd')
            turn_down(inquiry, "the formats are /x and /d");
        order.form = order.rest[1] == 'x' ? 'x' : 0;
        order.rest += 2;
    }
    order.rest += strspn(order.rest, " \t");
    command->run(&order);
    return order.outcome;
}

static void offer(json_t *words, const char *word)
{
    json_add_text(json_append_object(words), "label", word);
}

void complete_command(const char *line, json_t *words)
{
    line += strspn(line, " \t");
    if (!strpbrk(line, " \t")) {
        EACH_COMMAND (command)
            offer(words, command->name);
    } else if (*line == 'i') {
        for (size_t i = 0; i < COUNT_OF(topics); i++)
            offer(words, topics[i]);
    } else if (session.run && *line == 'b' && !strstr(line, " if")) {
        LIST_EACH (location, session.run->symbols.module->locations)
            offer(words, (*location)->function);
    } else if (session.run) {
        const struct symbols *symbols = &session.run->symbols;
        for (uint32_t i = 0; i < symbols->module->declarations.count; i++)
            if (symbols->items[i].kind >= IR_MEMBER && *symbols->items[i].name)
                offer(words, symbols->items[i].name);
    }
}
