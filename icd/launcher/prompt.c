/* The debugger's prompt: lines from the terminal or from files, and the text that they bring. */
#include "device/report/json.h"
#include "icd/launcher/debugger.h"
#include "icd/launcher/files.h"

#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define PROMPT "(heddle) "
enum { DEEPEST_SCRIPT = 16 };

static FILE *terminal, *out;
static struct termios terminal_mode;
static bool reads_standard_input, is_stopped;

/* The files of commands that are being read, the innermost last. */
static struct script {
    char *text, *next;
} scripts[DEEPEST_SCRIPT];
static unsigned depth;

/* Gives the reason if it fails. */
static const char *open_script(const char *path)
{
    const char *fault = "too many files read one another";
    char *text = depth < DEEPEST_SCRIPT ? read_text(path, &fault) : NULL;
    if (text)
        scripts[depth++] = (struct script){text, text};
    return text ? NULL : fault;
}

void prompt_prepare(const struct options *options)
{
    const char *path = options->commands, *fault;
    if (path && strcmp(path, "-") != 0 && (fault = open_script(path)))
        quit(EXIT_USAGE, "cannot read the commands %s: %s", path, fault);
    terminal = path ? NULL : fopen("/dev/tty", "re");
    out = terminal ? fopen("/dev/tty", "we") : NULL;
    out = out ?: stderr;
    reads_standard_input = !terminal && !depth;
    if (terminal)
        tcgetattr(fileno(terminal), &terminal_mode);
}

void prompt_finish(void)
{
    if (terminal)
        tcsetattr(fileno(terminal), TCSANOW, &terminal_mode);
}

/* Prints what comes until the answer does, or until a stop if `number` is 0. NULL if none does. */
static json_t *await(unsigned number)
{
    for (json_t *message; (number || !is_stopped) && (message = debugger_receive(NULL, 0));
         json_decref(message)) {
        const char *event = text_in(message, "event");
        if (number && count_in(message, "request_seq") == number)
            return message;
        if (*event)
            is_stopped = !strcmp(event, "stopped");
        fputs(text_in(json_object_get(message, "body"), "text"), out);
        fflush(out);
        if (!is_stopped)
            number = 0;
    }
    return NULL;
}

static json_t *ask(const char *command, const char *key, const char *text)
{
    static unsigned number;
    json_t *request = json_object(), *arguments = json_add_object(request, "arguments");
    json_add_number(request, "seq", ++number);
    json_add_text(request, "command", command);
    json_add_text(arguments, key, text);
    json_add_text(arguments, "context", "repl");
    if (debugger_send(request))
        return await(number);
    is_stopped = false;
    return NULL;
}

static char *next_completion(const char *start, int count_so_far)
{
    static json_t *response;
    static size_t next;
    if (!count_so_far) {
        json_decref(response);
        response = ask("completions", "text", rl_line_buffer);
        next = 0;
    }
    const json_t *targets = json_object_get(json_object_get(response, "body"), "targets");
    while (next < json_array_size(targets)) {
        const char *word = text_in(json_array_get(targets, next++), "label");
        if (!strncmp(word, start, strlen(start)))
            return strdup(word);
    }
    return NULL;
}

/* An empty line repeats a command that moves or lists. */
static char *read_from_terminal(void)
{
    static char *repeated;
    char *line = readline(PROMPT);
    if (!line) {
        fputc('\n', out);
    } else if (*line) {
        add_history(line);
        free(repeated);
        repeated = strchr("snrcl", *line) && !strchr(line, ' ') ? strdup(line) : NULL;
    } else if (repeated) {
        free(line);
        line = strdup(repeated);
    }
    return line;
}

static char *read_from_file(void)
{
    while (depth && !*scripts[depth - 1].next)
        free(scripts[--depth].text);
    char *line = NULL;
    if (depth) {
        char **next = &scripts[depth - 1].next;
        size_t length = strcspn(*next, "\r\n");
        line = strndup(*next, length);
        *next += length + ((*next)[length] != '\0');
    } else if (reads_standard_input && getline(&line, &(size_t){0}, stdin) < 0) {
        free(line);
        line = NULL;
    }
    return line;
}

static void carry_out(char *line, bool is_echoed)
{
    line += strspn(line, " \t");
    for (char *end = line + strlen(line); end > line && strchr(" \t\r\n", end[-1]);)
        *--end = '\0';
    if (!*line || *line == '#')
        return;
    if (is_echoed)
        fprintf(out, PROMPT "%s\n", line);
    const char *fault = NULL;
    json_t *response = NULL;
    if (!strcmp(line, "quit") || !strcmp(line, "q") || !strcmp(line, "detach")) {
        (*line == 'q' ? debugger_quit : debugger_detach)();
        is_stopped = false;
    } else if (!strncmp(line, "source ", strlen("source "))) {
        fault = open_script(line + strlen("source "));
    } else if ((response = ask("evaluate", "expression", line))) {
        fputs(text_in(json_object_get(response, "body"), "result"), out);
        fault = *text_in(response, "message") ? text_in(response, "message") : NULL;
    }
    if (fault)
        fprintf(out, "error: %s\n", fault);
    fflush(out);
    json_decref(response);
}

void prompt_serve(void)
{
    if (terminal) {
        setlocale(LC_CTYPE, "");
        rl_instream = terminal;
        rl_outstream = out;
        rl_readline_name = "heddle";
        rl_catch_signals = 0;
        rl_completion_entry_function = next_completion;
        rl_basic_word_break_characters = " \t[](),.>+*&!=<|";
    }
    while (await(0), is_stopped) {
        char *line = read_from_file();
        bool is_echoed = line;
        line = line || !terminal ? line : read_from_terminal();
        carry_out(line ?: (char[]){"detach"}, is_echoed);
        free(line);
    }
}
