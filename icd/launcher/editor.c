/* The Debug Adapter Protocol on the standard streams. This file starts and ends the program, and
 * turns its output into events; the process that has stopped answers all else. */
#include "device/report/json.h"
#include "icd/launcher/debugger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_MESSAGE = 16 << 20 };

static int from_editor, from_program[2];
static FILE *to_editor;
static struct inbox inbox;
static json_t *launch_request;
static bool stops_on_entry;

static void send_to_editor(json_t *message)
{
    static unsigned number;
    json_add_number(message, "seq", ++number);
    char *text = allocated(json_print(message, JSON_ON_A_LINE));
    fprintf(to_editor, "Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(to_editor);
    free(text);
    json_decref(message);
}

static void send_event(const char *name)
{
    json_t *body;
    send_to_editor(new_event(name, &body));
}

static void answer(const json_t *request, const char *failure)
{
    json_t *body, *response = new_response(request, &body);
    if (failure)
        fail_response(response, failure);
    send_to_editor(response);
}

/* NULL unless a whole one has come. */
static json_t *take_request(void)
{
    const char *key = "Content-Length:", *end = inbox.size ? strstr(inbox.bytes, "\r\n\r\n") : NULL;
    if (!end)
        return NULL;
    const char *field = strcasestr(inbox.bytes, key);
    size_t head = end + 4 - inbox.bytes,
           size = field && field < end ? strtoull(field + strlen(key), NULL, 10) : 0;
    if (size > LARGEST_MESSAGE)
        quit(EXIT_USAGE, "the editor's message has over %d bytes", LARGEST_MESSAGE);
    return head + size <= inbox.size ? inbox_take(&inbox, head, size) : NULL;
}

static void tell_capabilities(const json_t *request)
{
    static const char *const names[] = {
        "supportsConfigurationDoneRequest", "supportsConditionalBreakpoints",
        "supportsEvaluateForHovers", "supportsStepBack", "supportsCompletionsRequest"};
    json_t *body, *response = new_response(request, &body);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_add_flag(body, names[i], true);
    send_to_editor(response);
}

static char **add_words(char **end, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *word = json_array_get(list, i);
        *end++ = (char *)json_string_value(word) ?: allocated(json_print(word, JSON_ON_A_LINE));
    }
    return end;
}

static char **command_of(const json_t *arguments)
{
    const json_t *options = json_object_get(arguments, "options"),
                 *rest = json_object_get(arguments, "args"), *value;
    char **words =
        allocated(calloc(json_array_size(options) + json_array_size(rest) + 3, sizeof(char *)));
    words[0] = "heddle";
    char **end = add_words(words + 1, options);
    if (*text_in(arguments, "program"))
        *end++ = (char *)text_in(arguments, "program");
    add_words(end, rest);
    const char *name;
    json_object_foreach (json_object_get(arguments, "env"), name, value)
        if (json_is_string(value))
            setenv(name, json_string_value(value), 1);
    if (*text_in(arguments, "cwd") && chdir(text_in(arguments, "cwd")))
        quit(EXIT_USAGE, "cannot enter %s: %s", text_in(arguments, "cwd"), strerror(errno));
    stops_on_entry = json_is_true(json_object_get(arguments, "stopOnEntry"));
    return words;
}

void editor_refuse_launch(const char *reason)
{
    json_t *request = launch_request;
    launch_request = NULL;
    if (request)
        answer(request, reason);
}

char **editor_await_launch(void)
{
    from_editor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    to_editor = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    while (to_editor) {
        json_t *request = take_request();
        const char *command = text_in(request, "command");
        if (!strcmp(command, "launch"))
            return command_of(json_object_get(launch_request = request, "arguments"));
        if (!strcmp(command, "initialize"))
            tell_capabilities(request);
        else if (request)
            answer(request, strcmp(command, "disconnect") ? "send 'launch' first" : NULL);
        if (request ? !strcmp(command, "disconnect") : !inbox_fill(&inbox, from_editor))
            exit(EXIT_SUCCESS);
        json_decref(request);
    }
    quit(EXIT_USAGE, "--debug=dap needs the standard streams");
}

/* The launcher's own streams become the program's, and reports go the same way. */
void editor_prepare(void)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0)
        quit(EXIT_CANNOT_RUN, "cannot open /dev/null: %s", strerror(errno));
    close(nothing);
    for (int i = 0, ends[2]; i < 2; i++) {
        if (pipe2(ends, O_CLOEXEC) || dup2(ends[1], STDOUT_FILENO + i) < 0)
            quit(EXIT_CANNOT_RUN, "cannot make a pipe: %s", strerror(errno));
        close(ends[1]);
        fcntl(from_program[i] = ends[0], F_SETFL, O_NONBLOCK);
    }
    answer(launch_request, NULL);
    launch_request = NULL;
}

static void pass_output(void)
{
    char text[1 << 16];
    for (int i = 0; i < 2; i++) {
        ssize_t count = read(from_program[i], text, sizeof(text) - 1);
        if (count <= 0)
            continue;
        text[count] = '\0';
        json_t *body, *event = new_event("output", &body);
        json_add_text(body, "category", i ? "stderr" : "stdout");
        json_add_text(body, "output", text);
        send_to_editor(event);
    }
}

/* Returns whether the editor has gone. */
static bool pass_request(json_t *request)
{
    const char *command = text_in(request, "command");
    bool leaves = !strcmp(command, "disconnect");
    if (stops_on_entry && !strcmp(command, "configurationDone")) {
        answer(request, NULL);
        json_add_text(request, "command", "stepIn");
        json_object_del(request, "seq");
        debugger_send(request);
        return false;
    }
    if (leaves || !strcmp(command, "setExceptionBreakpoints"))
        answer(request, NULL);
    else if (!debugger_send(json_deep_copy(request)))
        answer(request, "no process has launched a kernel");
    json_decref(request);
    return leaves;
}

static void pass_message(json_t *message)
{
    if (!json_object_get(message, "is_first")) {
        send_to_editor(message);
        return;
    }
    json_decref(message);
    send_event("initialized");
}

void editor_serve(void)
{
    int status;
    bool has_left = false;
    while (!debugger_has_ended(&status)) {
        struct pollfd others[] = {{has_left ? -1 : from_editor, POLLIN, 0},
                                  {from_program[0], POLLIN, 0},
                                  {from_program[1], POLLIN, 0}};
        json_t *message = take_request();
        bool leaves = message && pass_request(message);
        if (!message && (message = debugger_receive(others, COUNT_OF(others)))) {
            pass_output();
            pass_message(message);
        }
        pass_output();
        if (leaves || (others[0].revents && !inbox_fill(&inbox, from_editor))) {
            has_left = true;
            debugger_quit();
        }
    }
    if (has_left)
        return;
    pass_output();
    for (json_t *message; (message = debugger_receive(NULL, 0));)
        pass_message(message);
    json_t *body, *event = new_event("exited", &body);
    json_add_number(body, "exitCode", status);
    send_to_editor(event);
    send_event("terminated");
    for (json_t *request;
         (request = take_request()) ? !pass_request(request) : inbox_fill(&inbox, from_editor);)
        continue;
}
