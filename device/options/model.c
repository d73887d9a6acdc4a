/* Reads the options that describe the modelled GPU. */
#include "device/options/model.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The first error stands. */
#define REFUSE(...) \
    (*options->error ? 0 : snprintf(options->error, sizeof(options->error), __VA_ARGS__), false)

static bool parse_file(struct options *options, FILE *file, const char *path)
{
    static char text[MOST_DESCRIPTION_BYTES + 1];
    struct description_fault fault;
    size_t size = fread(text, 1, sizeof(text), file);
    if (ferror(file))
        return REFUSE("cannot read the core description %s: %s", path, strerror(errno));
    if (description_parse((struct bytes){text, size}, &options->model, &fault))
        return true;
    return fault.line ? REFUSE("%s:%u: %s", path, fault.line, fault.text)
                      : REFUSE("%s: %s", path, fault.text);
}

static bool read_file(struct options *options, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return REFUSE("the core is none of " PRESET_NAMES ", and %s cannot be opened: %s", path,
                      strerror(errno));
    bool is_fine = parse_file(options, file, path);
    fclose(file);
    return is_fine;
}

static bool read_description(struct options *options)
{
    const char *name = options->core ? options->core : "heddle";
    if (!description_preset(name, &options->model) && !read_file(options, name))
        return false;
    const struct option_texts *settings = &options->settings;
    struct description_fault fault;
    for (unsigned i = 0; i < settings->count; i++)
        if (!description_set(settings->items[i], &options->model, &fault))
            return REFUSE("--set %.100s: %s", settings->items[i], fault.text);
    return true;
}

static bool read_index(const char **text, uint64_t *index)
{
    if (!isdigit((unsigned char)**text))
        return false;
    *index = strtoull(*text, (char **)text, 10);
    return true;
}

/* "all", or a list such as "0-3,7". */
static bool read_traced_groups(struct options *options, const char *text)
{
    if (!strcmp(text, "all")) {
        options->traced[options->traced_count++].last = UINT64_MAX;
        return true;
    }
    for (struct run_of_groups run; options->traced_count < COUNT_OF(options->traced); text++) {
        if (!read_index(&text, &run.first))
            return false;
        run.last = run.first;
        if (*text == '-') {
            text++;
            if (!read_index(&text, &run.last) || run.last < run.first)
                return false;
        }
        options->traced[options->traced_count++] = run;
        if (*text != ',')
            return !*text;
    }
    return false;
}

void model_read(struct options *options)
{
    const char *groups = options->trace_groups;
    if (!read_description(options))
        description_preset("heddle", &options->model);
    if (groups && !read_traced_groups(options, groups))
        (void)REFUSE(
            "--trace-groups is '%.100s': expected all, or up to %zu numbers and runs, as in "
            "0-3,7",
            groups, COUNT_OF(options->traced));
    if (options->sub_group_size)
        options->model.sub_group_size = (uint32_t)options->sub_group_size;
}

bool group_is_traced(const struct options *options, uint64_t index)
{
    for (unsigned i = 0; i < options->traced_count; i++)
        if (index >= options->traced[i].first && index <= options->traced[i].last)
            return true;
    return false;
}
