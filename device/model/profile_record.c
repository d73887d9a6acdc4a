/* Writes and reads a launch's record. Both ends have the same structs, or the settings differ. */
#include "device/model/profile_record.h"

#include <stdlib.h>
#include <string.h>

static void put_text(FILE *out, const char *text)
{
    fputs(text ? text : "", out);
    fputc('\0', out);
}

static void put_settings(FILE *out, const struct options *options)
{
    put_text(out, options->profile_json ?: options->profile_html);
    fprintf(out, "%s %zu %d", HEDDLE_VERSION, sizeof(struct kernel_profile), options->profile);
    fwrite(&options->model, sizeof(options->model), 1, out);
}

static void put_launch(FILE *out, const struct timing *timing, const struct counters *total,
                       bool finished)
{
    const struct ir_module *module = timing->launch->module;
    const struct kernel_profile launch = {
        .launches = 1,
        .failed_launches = !finished,
        .groups = timing->groups,
        .suspensions = timing->suspensions,
        .cycles = timing->cycles,
        .total = *total,
        .lines.count = module->lines.count + 1,
        .width = module->width,
        .sub_groups = timing->sub_groups,
        .groups_per_core = timing->groups_per_core,
        .limit = timing->limit,
        .registers = timing->costs.registers,
        .spilled_bytes = timing->costs.spilled_bytes,
        .modelled_groups = timing->sampled_groups ?: timing->groups,
        .doubt = timing->doubt,
    };
    fwrite(&launch, sizeof(launch), 1, out);
    put_text(out, module->signature.name);
    fwrite(timing->barriers, sizeof(*timing->barriers), profile_barrier_count(timing->description),
           out);
    for (uint32_t id = 0; id <= module->lines.count; id++) {
        struct line_profile line = {.counters = timing->lines[id]};
        if (id < module->lines.count)
            line.line = *module->lines.items[id];
        fwrite(&line, sizeof(line), 1, out);
        put_text(out, line.line.file);
        put_text(out, line.line.text);
    }
}

struct bytes profile_record(const struct options *options, const struct timing *timing,
                            const struct counters *total, bool finished)
{
    char *data = NULL;
    size_t size;
    FILE *out = open_memstream(&data, &size);
    if (!out)
        return (struct bytes){0};
    put_settings(out, options);
    if (timing)
        put_launch(out, timing, total, finished);
    bool is_whole = !ferror(out);
    if (fclose(out) == 0 && is_whole && data)
        return (struct bytes){data, size};
    free(data);
    return (struct bytes){0};
}

static const void *skip(struct bytes *rest, size_t size)
{
    const char *start = rest->data;
    if (size > rest->size)
        return NULL;
    *rest = (struct bytes){start + size, rest->size - size};
    return start;
}

static bool take(struct bytes *rest, void *into, size_t size)
{
    const void *start = skip(rest, size);
    return start && memcpy(into, start, size);
}

static bool take_text(struct bytes *rest, const char **text)
{
    return (*text = skip(rest, strnlen(rest->data, rest->size) + 1));
}

bool profile_read_record(struct arena *arena, const struct description *core, struct bytes rest,
                         struct kernel_profile *launch)
{
    uint32_t barriers = profile_barrier_count(core);
    if (!take(&rest, launch, sizeof(*launch)) || !take_text(&rest, &launch->name))
        return false;
    launch->core = core;
    launch->barriers = ARENA_NEW(arena, struct barrier_counters, barriers);
    launch->lines.items = ARENA_NEW(arena, struct line_profile, launch->lines.count);
    if (!take(&rest, launch->barriers, barriers * sizeof(*launch->barriers)))
        return false;
    LIST_EACH (each, launch->lines)
        if (!take(&rest, each, sizeof(*each)) || !take_text(&rest, &each->line.file) ||
            !take_text(&rest, &each->line.text))
            return false;
    return true;
}
