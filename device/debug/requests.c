/* Answers the requests of the Debug Adapter Protocol. A thread is an entry of the divergence table
 * of the work-group in focus, and is numbered by its first work-item. */
#include "device/debug/protocol.h"
#include "device/debug/session.h"
#include "device/report/json.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 1024, MOST_ELEMENTS = 1024 };

struct exchange {
    struct inquiry *inquiry;
    const char *command;
    const json_t *arguments;
    json_t *body;
    struct outcome outcome;
};

static bool has_group(void)
{
    return session.run && find_group(session.run, session.focus.group);
}

/* The focus stands for the entry that it is in. */
static unsigned thread_of_focus(struct inquiry *inquiry)
{
    entry_list entries =
        has_group() ? list_entries(inquiry, group_in_focus(inquiry)) : (entry_list){0};
    LIST_EACH (entry, entries)
        if (item_set_has(&entry->items, session.focus.item))
            return entry->first + 1;
    return entries.count ? entries.items[0].first + 1 : 1;
}

static uint32_t item_of_thread(const struct exchange *it)
{
    unsigned thread = count_in(it->arguments, "threadId");
    const struct live_group *group = group_in_focus(it->inquiry);
    if (thread == thread_of_focus(it->inquiry) && position_of(group, session.focus.item))
        return session.focus.item;
    if (thread - 1 >= group->place->items)
        turn_down(it->inquiry, "there is no thread %u", thread);
    return thread - 1;
}

static void write_stop(struct inquiry *inquiry, FILE *out, void *subject)
{
    const struct halt *halt = subject;
    report_write_words(out, halt->text);
    fputs(!*halt->text ? "" : has_group() ? ": " : "\n", out);
    if (has_group())
        write_position(inquiry, out);
}

static void add_thread(struct inquiry *inquiry, void *body)
{
    json_add_number(body, "threadId", thread_of_focus(inquiry));
}

void send_stopped(const struct halt *halt, bool is_first)
{
    struct inquiry inquiry = {0};
    json_t *body, *event = new_event("stopped", &body);
    json_add_text(body, "reason", halt->reason);
    json_add_text(body, "description", *halt->text ? halt->text : NULL);
    json_add_text(body, "text", attempt_text(&inquiry, write_stop, (void *)halt));
    attempt(&inquiry, add_thread, body);
    json_add_flag(body, "allThreadsStopped", true);
    if (is_first)
        json_add_flag(event, "is_first", true);
    send_message(session.link, event);
    arena_free(&inquiry.words.arena);
}

static void write_command(struct inquiry *inquiry, FILE *out, void *subject)
{
    struct exchange *it = subject;
    it->outcome = run_command(inquiry, out, it->command);
}

static const char *text_of(struct inquiry *inquiry, text_writer *write, void *subject)
{
    const char *text = attempt_text(inquiry, write, subject);
    if (!text)
        turn_down(inquiry, "%s", PHRASE(inquiry, "%s", inquiry->reason));
    return text;
}

static void move(struct exchange *it, const char *command)
{
    if (has_group() && count_in(it->arguments, "threadId") && *command != 'c')
        session.focus.item = item_of_thread(it);
    session.frame = 0;
    it->command = command;
    text_of(it->inquiry, write_command, it);
}

struct wish {
    const char *file;
    const json_t *wanted;
    json_t *answer;
};

static void set_one_breakpoint(struct inquiry *inquiry, void *subject)
{
    const struct wish *wish = subject;
    const char *condition = text_in(wish->wanted, "condition");
    uint32_t line = count_in(wish->wanted, "line") ?: 1;
    struct breakpoint *added = add_breakpoint(
        inquiry,
        PHRASE(inquiry, "%s:%u%s%s", wish->file, line, *condition ? " if " : "", condition),
        wish->file, line, *condition ? condition : NULL);
    added->is_of_editor = true;
    struct arena *arena = &inquiry->words.arena;
    note_list notes =
        session.run ? notes_of_place(arena, &session.run->symbols, &added->place) : (note_list){0};
    if (notes.count)
        line += notes.items[0]->location->line->number -
                line_of_place(arena, &session.run->symbols, &added->place)->number;
    json_add_number(wish->answer, "id", added->number);
    json_add_number(wish->answer, "line", line);
}

/* One whose line this kernel lacks is verified too, since a later kernel may have it. */
static void set_breakpoints(struct exchange *it)
{
    const json_t *source = json_object_get(it->arguments, "source");
    const json_t *wanted = json_object_get(it->arguments, "breakpoints");
    const char *file = *text_in(source, "path") ? text_in(source, "path") : text_in(source, "name");
    for (struct breakpoint *each = session.breakpoints, *next; each; each = next) {
        next = each->next;
        if (each->is_of_editor && !strcmp(each->place.file, file))
            remove_breakpoint(each);
    }
    it->outcome.lasts = true;
    json_t *answers = json_add_array(it->body, "breakpoints");
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        struct wish wish = {file, json_array_get(wanted, i), json_append_object(answers)};
        bool is_set = attempt(it->inquiry, set_one_breakpoint, &wish);
        json_add_flag(wish.answer, "verified", is_set);
        json_add_text(wish.answer, "message", is_set ? NULL : it->inquiry->reason);
    }
}

static void list_threads(struct exchange *it)
{
    json_t *threads = json_add_array(it->body, "threads");
    entry_list entries =
        has_group() ? list_entries(it->inquiry, group_in_focus(it->inquiry)) : (entry_list){0};
    if (!entries.count)
        LIST_PUSH(&it->inquiry->words.arena, entries, {.state = NULL});
    LIST_EACH (entry, entries) {
        json_t *thread = json_append_object(threads);
        json_add_number(thread, "id", entry->first + 1);
        json_add_text(thread, "name",
                      entry->state
                          ? PHRASE(it->inquiry, "%s, %s",
                                   report_items(&it->inquiry->words, &entry->items), entry->state)
                          : "the device");
    }
}

/* A line of a program that has lost its file's name is shown in a file that has a breakpoint, if it
 * is from there. Else the editor asks for the text. */
static void add_source(json_t *frame, const struct ir_line *line)
{
    const struct ir_module *module = session.run->symbols.module;
    json_t *source = json_add_object(frame, "source");
    char real[PATH_MAX];
    const char *path = realpath(line->file, real);
    uint32_t number = line->number;
    for (const struct breakpoint *each = session.breakpoints; each; each = each->next) {
        const struct ir_line *first = each->is_of_editor ? find_file(module, &each->place) : NULL;
        if (first && has_texts_at(module, first->id, &each->place) &&
            line->id - first->id < each->place.texts.count) {
            path = each->place.file;
            number = line->id - first->id + 1;
        }
    }
    json_add_text(source, "name", basename(path ?: line->file));
    json_add_text(source, "path", path);
    json_add_number(source, "sourceReference", path ? 0 : line->id + 1);
    json_add_number(frame, "line", number);
    json_add_number(frame, "column", 1);
}

static void list_frames(struct exchange *it)
{
    json_t *frames = json_add_array(it->body, "stackFrames");
    if (!has_group())
        return;
    uint32_t item = item_of_thread(it), depth = 0;
    for (const struct ir_location *at = view_of(group_in_focus(it->inquiry), item).location; at;
         at = at->caller) {
        json_t *frame = json_append_object(frames);
        json_add_number(frame, "id", item * MOST_FRAMES + ++depth);
        json_add_text(frame, "name", at->function);
        add_source(frame, at->line);
    }
}

static void write_file(struct inquiry *inquiry, FILE *out, void *subject)
{
    const struct ir_module *module = session.run ? session.run->symbols.module : NULL;
    uint32_t id = count_in(subject, "sourceReference") - 1, number = 1;
    if (!module || id >= module->lines.count)
        turn_down(inquiry, "that source is no longer at hand");
    LIST_EACH (line, module->lines)
        for (; (*line)->number >= number && !strcmp((*line)->file, module->lines.items[id]->file);
             number++)
            fprintf(out, "%s\n", (*line)->number == number ? (*line)->text : "");
}

static void give_source(struct exchange *it)
{
    json_add_text(it->body, "content", text_of(it->inquiry, write_file, (void *)it->arguments));
}

static struct handle frame_in(const struct exchange *it)
{
    unsigned id = count_in(it->arguments, "frameId");
    return id ? (struct handle){(id - 1) / MOST_FRAMES, .frame = (id - 1) % MOST_FRAMES}
              : (struct handle){session.focus.item, .frame = session.frame};
}

static void add_reference(struct inquiry *inquiry, json_t *object, struct handle handle)
{
    session.handles.escape = inquiry->words.arena.escape;
    handle.expression =
        handle.expression ? arena_string(&session.handles, handle.expression) : NULL;
    LIST_PUSH(&session.handles, session.references, handle);
    json_add_number(object, "variablesReference", session.references.count);
}

static void list_scopes(struct exchange *it)
{
    struct handle handle = frame_in(it);
    json_t *scopes = json_add_array(it->body, "scopes");
    view_in_frame(it->inquiry, handle.item, handle.frame);
    for (int i = 0; i < 2; i++, handle.by_lane = true) {
        json_t *scope = json_append_object(scopes);
        json_add_text(scope, "name",
                      i ? "Across the work-group"
                        : PHRASE(it->inquiry, "Work-item %u", handle.item));
        json_add_flag(scope, "expensive", i);
        add_reference(it->inquiry, scope, handle);
    }
}

static void write_lanes(struct inquiry *inquiry, FILE *out, void *subject)
{
    const struct handle *handle = subject;
    struct viewpoint view = view_in_frame(inquiry, handle->item, handle->frame);
    write_across(inquiry, out, &view, view.group->scheduler->gateway.live, "", handle->expression,
                 0);
}

/* Returns whether it has a value. */
static bool add_value(struct inquiry *inquiry, json_t *object, const char *key,
                      struct handle handle)
{
    struct viewpoint view = view_in_frame(inquiry, handle.item, handle.frame);
    struct shown shown = show_expression(
        inquiry, &view, parse_whole(inquiry, &inquiry->words.arena, handle.expression), 0);
    if (handle.by_lane) {
        char *rows = arena_string(&inquiry->words.arena, text_of(inquiry, write_lanes, &handle));
        for (char *end; (end = strchr(rows, '\n'));)
            *end = end[1] ? ';' : '\0';
        shown.text = rows;
    }
    json_add_text(object, key, shown.text);
    json_add_text(object, "type", shown.type ? type_name(&inquiry->words.arena, shown.type) : NULL);
    if (shown.type && without_aliases(shown.type)->kind >= IR_POINTER_TYPE)
        add_reference(inquiry, object, handle);
    else
        json_add_number(object, "variablesReference", 0);
    return shown.type;
}

static void add_variable(struct inquiry *inquiry, json_t *list, const char *name,
                         struct handle handle, const char *expression)
{
    json_t *variable = json_append_object(list);
    handle.expression = expression;
    json_add_text(variable, "name", name);
    json_add_text(variable, "evaluateName", expression);
    add_value(inquiry, variable, "value", handle);
}

static void add_parts(struct inquiry *inquiry, json_t *list, struct handle handle,
                      const struct symbol *type)
{
    const char *whole = handle.expression;
    type = without_aliases(type);
    if (type->kind == IR_POINTER_TYPE)
        add_variable(inquiry, list, "*", handle, PHRASE(inquiry, "(%s)[0]", whole));
    for (uint64_t i = 0; (type->kind == IR_ARRAY_TYPE || type->kind == IR_VECTOR_TYPE) &&
                         i < type->number && i < MOST_ELEMENTS;
         i++)
        add_variable(inquiry, list, PHRASE(inquiry, "[%" PRIu64 "]", i), handle,
                     PHRASE(inquiry, "(%s)[%" PRIu64 "]", whole, i));
    EACH_CHILD (member, type)
        if (*member->name)
            add_variable(inquiry, list, member->name, handle,
                         PHRASE(inquiry, "(%s).%s", whole, member->name));
        else
            add_parts(inquiry, list, handle, member->type);
}

static void list_variables(struct exchange *it)
{
    struct inquiry *inquiry = it->inquiry;
    unsigned number = count_in(it->arguments, "variablesReference");
    if (number - 1 >= session.references.count)
        turn_down(inquiry, "those variables are no longer at hand");
    struct handle handle = session.references.items[number - 1];
    struct viewpoint view = view_in_frame(inquiry, handle.item, handle.frame);
    json_t *list = json_add_array(it->body, "variables");
    if (handle.expression)
        add_parts(
            inquiry, list, handle,
            evaluate(inquiry, &view, parse_whole(inquiry, &inquiry->words.arena, handle.expression))
                .type);
    else
        EACH_VARIABLE (variable, view)
            add_variable(inquiry, list, variable->name, handle, variable->name);
}

/* An editor's console takes commands, and an expression where that is no command. */
static void evaluate_text(struct exchange *it)
{
    struct handle handle = frame_in(it);
    bool has_frame = count_in(it->arguments, "frameId");
    it->command = handle.expression = text_in(it->arguments, "expression");
    bool is_command = !strcmp(text_in(it->arguments, "context"), "repl");
    if (has_frame) {
        struct viewpoint view = view_in_frame(it->inquiry, handle.item, handle.frame);
        const char *word =
            PHRASE(it->inquiry, "%.*s", (int)strcspn(it->command, " /"), it->command);
        is_command &= is_command_word(word) && !find_name(view.symbols, view.location, word);
        session.focus.item = is_command ? handle.item : session.focus.item;
        session.frame = is_command ? handle.frame : session.frame;
    }
    if (is_command) {
        json_add_text(it->body, "result", text_of(it->inquiry, write_command, it));
        json_add_number(it->body, "variablesReference", 0);
    } else if (!add_value(it->inquiry, it->body, "result", handle)) {
        const char *reason = text_in(it->body, "result");
        turn_down(it->inquiry, "%.*s", (int)strlen(reason) - 2, reason + 1);
    }
}

static void complete(struct exchange *it)
{
    complete_command(text_in(it->arguments, "text"), json_add_array(it->body, "targets"));
}

static void pause_kernels(struct exchange *it)
{
    (void)it;
    session_pause();
}

static void end_process(struct exchange *it)
{
    (void)it;
    raise(SIGKILL);
}

static const struct {
    const char *name;
    void (*answer)(struct exchange *it);
    const char *command; /* that it stands for instead */
} requests[] = {
    {"setBreakpoints", .answer = set_breakpoints},
    {"threads", .answer = list_threads},
    {"stackTrace", .answer = list_frames},
    {"source", .answer = give_source},
    {"scopes", .answer = list_scopes},
    {"variables", .answer = list_variables},
    {"evaluate", .answer = evaluate_text},
    {"completions", .answer = complete},
    {"pause", .answer = pause_kernels},
    {"quit", .answer = end_process},
    {"configurationDone", .command = "continue"},
    {"continue", .command = "continue"},
    {"next", .command = "next"},
    {"stepIn", .command = "step"},
    {"stepOut", .command = "finish"},
    {"stepBack", .command = "reverse-next"},
    {"reverseContinue", .command = "reverse-continue"},
};

static void answer(struct inquiry *inquiry, void *subject)
{
    struct exchange *it = subject;
    size_t i = 0;
    while (i < COUNT_OF(requests) && strcmp(requests[i].name, it->command) != 0)
        i++;
    if (i == COUNT_OF(requests))
        turn_down(inquiry, "the request '%.40s' is not supported", it->command);
    if (requests[i].answer)
        requests[i].answer(it);
    else
        move(it, requests[i].command);
}

static void serve(const json_t *request)
{
    struct inquiry inquiry = {0};
    struct exchange it = {&inquiry, text_in(request, "command"),
                          .arguments = json_object_get(request, "arguments")};
    json_t *response = new_response(request, &it.body), *body;
    if (json_object_get(request, "last_number"))
        session.last_number = count_in(request, "last_number");
    unsigned last_number = session.last_number;
    if (!attempt(&inquiry, answer, &it))
        fail_response(response, inquiry.reason);
    if (it.outcome.lasts)
        json_add_number(response, "last_number", last_number);
    if (it.outcome.resumes) {
        json_t *event = new_event("continued", &body);
        json_add_number(body, "threadId", 1);
        json_add_flag(body, "allThreadsContinued", true);
        send_message(session.link, event);
        session_resume();
    }
    send_message(session.link, response);
    arena_free(&inquiry.words.arena);
}

void *serve_requests(void *unused)
{
    struct inbox inbox = {0};
    while (inbox_fill(&inbox, session.link))
        for (json_t *request; (request = inbox_take_line(&inbox)); json_decref(request)) {
            pthread_mutex_lock(&session.lock);
            serve(request);
            pthread_mutex_unlock(&session.lock);
        }
    free(inbox.bytes);
    pthread_mutex_lock(&session.lock);
    session_detach();
    close(session.link);
    pthread_mutex_unlock(&session.lock);
    return unused;
}
