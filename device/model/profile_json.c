/* Writes the profile as JSON. docs/model.md describes its members. */
#include "device/model/advice.h"
#include "device/report/json.h"

enum { PROFILE_VERSION = 1 };

static void add_count(json_t *object, const char *name, uint64_t count)
{
    json_add_number(object, name, (double)count);
}

static void add_counters(json_t *object, const struct counters *counters)
{
#define ADD(name) add_count(object, #name, counters->name);
    EACH_COUNTER(ADD)
#undef ADD
    add_count(object, "conflict_ways", counters->conflict_ways);
    json_add_number(object, "lane_utilisation", lane_utilisation(counters));
    json_add_number(object, "transactions_per_access",
                    ratio(counters->transactions, counters->global_accesses));
    json_t *stalls = json_add_object(object, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSES; cause++)
        add_count(stalls, stall_name(cause), counters->stalls[cause]);
}

static void add_occupancy(json_t *object, const struct kernel_profile *kernel)
{
    json_add_number(object, "achieved", achieved_occupancy(kernel));
    json_add_number(object, "possible", possible_occupancy(kernel));
    add_count(object, "work_groups_per_core", kernel->groups_per_core);
    json_add_text(object, "limited_by", limit_name(kernel->limit));
    add_count(object, "registers", kernel->registers);
    add_count(object, "spilled_bytes", kernel->spilled_bytes);
}

static void add_verdict(json_t *object, const struct kernel_profile *kernel)
{
    struct verdict verdict = judge_kernel(kernel);
    add_count(object, "nanoseconds", nanoseconds_of(kernel->core, kernel->cycles));
    add_count(object, "modelled_work_groups", kernel->modelled_groups);
    json_add_number(object, "sample_error", kernel->doubt);
    json_add_text(object, "bound", verdict.bound);
    json_t *uses = json_add_object(object, "busy"), *list = json_add_array(object, "advice");
    for (unsigned i = 0; i < BOUND_COUNT; i++)
        json_add_number(uses, verdict.uses[i].name, verdict.uses[i].share);
    for (const struct advice *each = verdict.advice; each < verdict.advice + verdict.advice_count;
         each++) {
        json_t *advice = json_append_object(list);
        json_add_text(advice, "file", each->line->line.file);
        add_count(advice, "line", each->line->line.number);
        json_add_number(advice, "share", each->share);
        json_add_text(advice, "text", each->text);
    }
}

static void add_barriers(json_t *array, const struct kernel_profile *kernel)
{
    for (uint32_t i = 0; i < profile_barrier_count(kernel->core); i++) {
        if (!kernel->barriers[i].releases)
            continue;
        json_t *barrier = json_append_object(array);
        json_add_text(barrier, "name", barrier_name(i).text);
        add_count(barrier, "releases", kernel->barriers[i].releases);
        add_count(barrier, "stalls", kernel->barriers[i].stalls);
    }
}

static void add_kernel(json_t *object, const struct kernel_profile *kernel)
{
    json_add_text(object, "name", kernel->name);
    add_count(object, "launches", kernel->launches);
    add_count(object, "failed_launches", kernel->failed_launches);
    add_count(object, "work_groups", kernel->groups);
    add_count(object, "suspensions", kernel->suspensions);
    add_count(object, "sub_group_size", kernel->width);
    add_count(object, "cycles", kernel->cycles);
    add_verdict(object, kernel);
    add_counters(object, &kernel->total);
    add_occupancy(json_add_object(object, "occupancy"), kernel);
    add_barriers(json_add_array(object, "barriers"), kernel);
    json_t *lines = json_add_array(object, "lines");
    LIST_EACH (each, kernel->lines) {
        json_t *line = json_append_object(lines);
        json_add_text(line, "file", each->line.file);
        add_count(line, "line", each->line.number);
        json_add_text(line, "source", each->line.text);
        add_counters(line, &each->counters);
    }
}

json_t *profile_as_json(const struct description *model, const struct kernel_profile *kernels)
{
    json_t *profile = json_object();
    add_count(profile, "version", PROFILE_VERSION);
    json_t *core = json_add_object(profile, "core");
    const char *key;
    for (uint32_t i = 0, value; (key = description_figure(model, i, &value)); i++)
        add_count(core, key, value);
    json_t *array = json_add_array(profile, "kernels");
    for (; kernels; kernels = kernels->next)
        add_kernel(json_append_object(array), kernels);
    return profile;
}

bool profile_write_json(FILE *out, const struct description *model,
                        const struct kernel_profile *kernels)
{
    json_t *profile = profile_as_json(model, kernels);
    char *text = json_print(profile, JSON_ON_LINES);
    bool is_written = text && fprintf(out, "%s\n", text) > 0;
    free(text);
    json_decref(profile);
    return is_written;
}
