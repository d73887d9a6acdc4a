/* Reads the file of --suppressions. docs/suites.md describes it. */
#include "device/options/suppressions.h"

#include "device/options/options.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 4096 };

const char *const suppression_keys[SUPPRESSION_KEYS] = {"kind", "kernel",   "variable", "summary",
                                                        "file", "function", "source"};

struct reader {
    struct options *options;
    struct suppression *open, *first;
    unsigned lines_in_entry, patterns_in_entry;
};

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t", end[-1]);)
        *--end = '\0';
    return text;
}

/* These return what is wrong, or NULL. As in Valgrind's files, an entry may begin with a name. */
static const char *read_pattern(struct reader *reader, char *line)
{
    char *pattern = line;
    const char *key = trimmed(strsep(&pattern, ":"));
    unsigned i = 0;
    while (i < SUPPRESSION_KEYS && strcmp(key, suppression_keys[i]) != 0)
        i++;
    bool is_name = !reader->lines_in_entry++ && !pattern;
    if (is_name)
        return NULL;
    if (i == SUPPRESSION_KEYS || !pattern)
        return "expected kind, kernel, variable, summary, file, function or source, and a colon";
    if (reader->open->patterns[i])
        return "the entry has this key twice";
    reader->patterns_in_entry++;
    reader->open->patterns[i] = arena_string(&reader->options->copies, trimmed(pattern));
    return reader->open->patterns[i] ? NULL : "memory ran out";
}

static const char *read_line(struct reader *reader, char *line)
{
    if (!*line || *line == '#')
        return NULL;
    if (!reader->open) {
        if (strcmp(line, "{") != 0)
            return "expected { on a line of its own";
        reader->lines_in_entry = reader->patterns_in_entry = 0;
        reader->open = ARENA_NEW(&reader->options->copies, struct suppression, 1);
        return reader->open ? NULL : "memory ran out";
    }
    if (strcmp(line, "}") != 0)
        return read_pattern(reader, line);
    reader->open->next = reader->first;
    reader->first = reader->open;
    reader->open = NULL;
    return reader->patterns_in_entry ? NULL : "the entry has no key, and would hide every report";
}

/* A line ends with LF, CR or both. */
static const char *take_line(FILE *file, char line[LONGEST_LINE])
{
    size_t length = 0;
    int byte;
    while ((byte = getc(file)) > 0 && byte != '\n' && byte != '\r' && length < LONGEST_LINE - 1)
        line[length++] = (char)byte;
    line[length] = '\0';
    if (byte == '\r' && (byte = getc(file)) != '\n' && byte != EOF)
        ungetc(byte, file);
    if (ferror(file))
        return strerror(errno);
    return !byte                        ? "it holds a zero byte; save it as UTF-8"
           : length == LONGEST_LINE - 1 ? "the line has over 4094 bytes"
                                        : NULL;
}

void suppressions_read(struct options *options)
{
    if (!options->suppressions || *options->error)
        return;
    FILE *file = fopen(options->suppressions, "re");
    if (!file) {
        snprintf(options->error, sizeof(options->error), "cannot read the suppressions %.800s: %s",
                 options->suppressions, strerror(errno));
        return;
    }
    struct reader reader = {.options = options};
    const char *fault = NULL, *byte_order_mark = "\xef\xbb\xbf";
    unsigned number = 0;
    for (char line[LONGEST_LINE]; !fault && !feof(file); number++)
        if (!(fault = take_line(file, line)))
            fault = read_line(&reader, trimmed(line + (strncmp(line, byte_order_mark, 3) ? 0 : 3)));
    fclose(file);
    fault = !fault && reader.open ? "the last entry lacks its }" : fault;
    if (fault)
        snprintf(options->error, sizeof(options->error), "%.800s:%u: %s", options->suppressions,
                 number, fault);
    else
        options->suppressed = reader.first;
}
