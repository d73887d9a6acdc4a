/* Reads the options from the environment, as the table in options.def describes them. */
#include "device/options/options.h"

#include "compiler/base/arena.h"
#include "device/options/model.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char optional_passes[] =
#define FACT(...)
#define PASS(...)
#define OPTIONAL(name, ...) "|" #name
#include "compiler/passes/passes.def"
    ;

const struct option_row option_rows[] = {
#define OPTION(field, its_kind, its_flag, its_variable, its_help, ...) \
    {.kind = OPTION_##its_kind,                                        \
     .offset = offsetof(struct options, field),                        \
     .flag = its_flag,                                                 \
     .variable = its_variable,                                         \
     .help = its_help,                                                 \
     __VA_ARGS__},
#include "device/options/options.def"
#undef OPTION
};
const size_t option_count = COUNT_OF(option_rows);

/* Of a word among words separated by bars, or -1. */
static int position_in(const char *values, const char *word)
{
    for (int position = 0; *values; position++) {
        size_t length = strcspn(values, "|");
        if (length == strlen(word) && !strncmp(values, word, length))
            return position;
        values += length + (values[length] == '|');
    }
    return -1;
}

bool option_has_value(const struct option_row *row, const char *word)
{
    return row->values && position_in(row->values, word) >= 0;
}

static bool parse_switch(const char *text, bool *field)
{
    int position = position_in("off|on|0|1|no|yes|false|true", text);
    if (position >= 0)
        *field = position % 2;
    return position >= 0;
}

static bool parse_choice(const struct option_row *row, const char *text, unsigned *field)
{
    int position = position_in(row->values, text);
    if (position >= 0)
        *field = position;
    return position >= 0;
}

static unsigned all_of(const char *values)
{
    unsigned set = 1;
    for (; *values; values++)
        if (*values == '|')
            set = set << 1 | 1;
    return set;
}

static bool parse_set(const struct option_row *row, char *text, unsigned *field)
{
    unsigned set = 0;
    for (const char *word; (word = strsep(&text, ","));) {
        int position = position_in(row->values, word);
        if (position >= 0)
            set |= 1u << position;
        else if (!strcmp(word, "all"))
            set |= all_of(row->values);
        else
            return false;
    }
    *field = set;
    return true;
}

static uint64_t most_of(const struct option_row *row)
{
    return row->most ? row->most : UINT64_MAX;
}

static bool parse_number(const struct option_row *row, const char *text, uint64_t *field)
{
    if (row->bare && !isdigit((unsigned char)*text) && !strcmp(text, row->bare)) {
        *field = OPTION_AUTOMATIC;
        return true;
    }
    if (!isdigit((unsigned char)*text) || (row->values && position_in(row->values, text) < 0))
        return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (errno || *end || number < row->least || number > most_of(row))
        return false;
    *field = number;
    return true;
}

static bool parse_seconds(const char *text, double *field)
{
    /* The host's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end;
    double seconds = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end || !(seconds > 0 && seconds <= 1e9))
        return false;
    *field = seconds;
    return true;
}

static bool parse_texts(char *text, struct option_texts *field)
{
    struct option_texts texts = {0};
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (texts.count == COUNT_OF(texts.items))
            return false;
        if (*line)
            texts.items[texts.count++] = line;
    }
    *field = texts;
    return true;
}

#define EXPECTED(...) (snprintf(expected->text, sizeof(expected->text), __VA_ARGS__), false)

bool option_parse(const struct option_row *row, char *text, struct options *into,
                  struct option_complaint *expected)
{
    void *field = (char *)into + row->offset;
    switch (row->kind) {
    case OPTION_SWITCH:
        return parse_switch(text, field) || EXPECTED("on or off");
    case OPTION_CHOICE:
        return parse_choice(row, text, field) || EXPECTED("one of %s", row->values);
    case OPTION_SET:
        return parse_set(row, text, field) ||
               EXPECTED("all, or some of %s separated by commas", row->values);
    case OPTION_NUMBER:
        if (row->values)
            return parse_number(row, text, field) || EXPECTED("one of %s", row->values);
        return parse_number(row, text, field) ||
               EXPECTED("a whole number from %" PRIu64 " to %" PRIu64, row->least, most_of(row));
    case OPTION_SECONDS:
        return parse_seconds(text, field) || EXPECTED("a number of seconds above 0, up to 1e9");
    case OPTION_TEXT:
    case OPTION_PATH:
        *(const char **)field = text;
        return *text || EXPECTED("a value that is not empty");
    case OPTION_TEXTS:
        return parse_texts(text, field) ||
               EXPECTED("at most %zu values", COUNT_OF(((struct option_texts *)field)->items));
    }
    return false;
}

static void read_text(struct options *options, const struct option_row *row, const char *text)
{
    if (!text || !*text)
        return;
    struct option_complaint expected = {"memory to hold it"};
    char *copy = arena_array(&options->copies, strlen(text) + 1, 1);
    if (copy && option_parse(row, memcpy(copy, text, strlen(text)), options, &expected))
        return;
    if (!*options->error)
        snprintf(options->error, sizeof(options->error), "%s is '%.100s': expected %s",
                 row->variable, text, expected.text);
}

/* A default is parsed on the stack where it can be, so that it holds even without memory. */
static void read_initial(struct options *options, const struct option_row *row)
{
    if (row->kind >= OPTION_TEXT || !row->initial) {
        read_text(options, row, row->initial);
        return;
    }
    char text[128];
    struct option_complaint expected;
    snprintf(text, sizeof(text), "%s", row->initial);
    option_parse(row, text, options, &expected);
}

static void refuse(struct options *options, const char *reason)
{
    if (!*options->error)
        snprintf(options->error, sizeof(options->error), "%s", reason);
}

/* What --explore, --replay and --memory-model imply. */
static void read_search(struct options *options)
{
    if (options->portability && !options->explore)
        options->explore = OPTION_AUTOMATIC;
    if (options->replay && !replay_parse(&options->copies, options->replay, &options->replayed)) {
        refuse(options, "--replay expects a schedule as a report gives it, such as sum:1:h0.2.1");
        options->replay = NULL;
    }
    if (options->replay && options->explore) {
        refuse(options, "--replay runs one schedule, and takes the place of --explore");
        options->replay = NULL;
    }
    bool searches = options->explore || options->replay;
    if (options->memory_model == UINT_MAX)
        options->memory_model = searches ? MODEL_WEAK : MODEL_STRONG;
    if (searches && !(options->check & CHECKS_OF_KERNELS))
        options->check |=
            CHECK_BOUNDS | CHECK_RACES | CHECK_UNINITIALIZED | CHECK_BARRIERS | CHECK_API;
    if (options->scheduler == POLICY_STACK && (searches || options->memory_model == MODEL_WEAK)) {
        refuse(options,
               "--scheduler stack cannot interleave work-items, as --explore, --replay and "
               "weak memory need; --portability tries it too");
        options->scheduler = POLICY_SWITCHING;
    }
    /* A search leaves the faults of the usual schedule to the launch's own run. */
    if (searches)
        options->scheduler = POLICY_SWITCHING;
    else if (options->memory_model == MODEL_WEAK)
        options->scheduler = POLICY_RANDOM;
}

bool options_interleave(const struct options *options)
{
    return options->explore || options->replay || options->scheduler == POLICY_RANDOM;
}

void options_read(struct options *options)
{
    options->memory_model = UINT_MAX;
    for (const struct option_row *row = option_rows; row < option_rows + option_count; row++) {
        read_initial(options, row);
        read_text(options, row, secure_getenv(row->variable));
    }
    model_read(options);
    suppressions_read(options);
    read_search(options);
    if (options->commands && !options->debug)
        options->debug = DEBUG_PROMPT;
    if (options->debug)
        options->timeout = 0; /* the user takes time, and can interrupt */
}

bool kernel_is_checked(const struct options *options, const char *name)
{
    if (!(options->check & CHECKS_OF_KERNELS))
        return false;
    /* A block goes with the function that it stands in: clang calls it __NAME_block_invoke. */
    const char *end = strncmp(name, "__", 2) ? NULL : strstr(name + 2, "_block_invoke");
    const char *function = end ? strndupa(name + 2, end - name - 2) : name;
    const struct option_texts *patterns = &options->check_kernels;
    for (unsigned i = 0; i < patterns->count; i++)
        if (!fnmatch(patterns->items[i], name, 0) || !fnmatch(patterns->items[i], function, 0))
            return true;
    return !patterns->count;
}
