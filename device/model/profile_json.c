/* Writes the profile as JSON. docs/model.md describes its members. */
#include "device/model/advice.h"
#include "device/options/model.h"
#include "device/report/json.h"

enum { PROFILE_VERSION = 1 };

static void add_count(cJSON *object, const char *name, uint64_t count)
{
    cJSON_AddNumberToObject(object, name, (double)count);
}

static void add_counters(cJSON *object, const struct counters *counters)
{
#define ADD(name) add_count(object, #name, counters->name);
    EACH_COUNTER(ADD)
#undef ADD
    add_count(object, "conflict_ways", counters->conflict_ways);
    cJSON_AddNumberToObject(object, "lane_utilisation", lane_utilisation(counters));
    cJSON_AddNumberToObject(object, "transactions_per_access",
                            ratio(counters->transactions, counters->global_accesses));
    cJSON *stalls = cJSON_AddObjectToObject(object, "stalls");
    for (unsigned cause = 0; cause < STALL_CAUSES; cause++)
        add_count(stalls, stall_name(cause), counters->stalls[cause]);
}

static void add_occupancy(cJSON *object, const struct kernel_profile *kernel)
{
    cJSON_AddNumberToObject(object, "achieved", achieved_occupancy(kernel));
    cJSON_AddNumberToObject(object, "possible", possible_occupancy(kernel));
    add_count(object, "work_groups_per_core", kernel->groups_per_core);
    cJSON_AddStringToObject(object, "limited_by", limit_name(kernel->limit));
    add_count(object, "registers", kernel->registers);
    add_count(object, "spilled_bytes", kernel->spilled_bytes);
}

static void add_verdict(cJSON *object, const struct kernel_profile *kernel)
{
    struct verdict verdict = judge_kernel(kernel);
    add_count(object, "nanoseconds", nanoseconds_of(kernel->core, kernel->cycles));
    add_count(object, "modelled_work_groups", kernel->modelled_groups);
    cJSON_AddNumberToObject(object, "sample_error", kernel->doubt);
    json_add_text(object, "bound", verdict.bound);
    cJSON *uses = cJSON_AddObjectToObject(object, "busy"),
          *list = cJSON_AddArrayToObject(object, "advice");
    for (unsigned i = 0; i < BOUND_COUNT; i++)
        cJSON_AddNumberToObject(uses, verdict.uses[i].name, verdict.uses[i].share);
    for (const struct advice *each = verdict.advice; each < verdict.advice + verdict.advice_count;
         each++) {
        cJSON *advice = json_append_object(list);
        json_add_text(advice, "file", each->line->line.file);
        add_count(advice, "line", each->line->line.number);
        cJSON_AddNumberToObject(advice, "share", each->share);
        json_add_text(advice, "text", each->text);
    }
}

static void add_barriers(cJSON *array, const struct kernel_profile *kernel)
{
    for (uint32_t i = 0; i < profile_barrier_count(kernel->core); i++) {
        if (!kernel->barriers[i].releases)
            continue;
        cJSON *barrier = json_append_object(array);
        cJSON_AddStringToObject(barrier, "name", barrier_name(i).text);
        add_count(barrier, "releases", kernel->barriers[i].releases);
        add_count(barrier, "stalls", kernel->barriers[i].stalls);
    }
}

static void add_kernel(cJSON *object, const struct kernel_profile *kernel)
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
    add_occupancy(cJSON_AddObjectToObject(object, "occupancy"), kernel);
    add_barriers(cJSON_AddArrayToObject(object, "barriers"), kernel);
    cJSON *lines = cJSON_AddArrayToObject(object, "lines");
    LIST_EACH (each, kernel->lines) {
        cJSON *line = json_append_object(lines);
        json_add_text(line, "file", each->line.file);
        add_count(line, "line", each->line.number);
        json_add_text(line, "source", each->line.text);
        add_counters(line, &each->counters);
    }
}

cJSON *profile_as_json(const struct description *model, const struct kernel_profile *kernels)
{
    cJSON *profile = cJSON_CreateObject();
    add_count(profile, "version", PROFILE_VERSION);
    cJSON *core = cJSON_AddObjectToObject(profile, "core");
    const char *key;
    for (uint32_t i = 0, value; (key = description_figure(model, i, &value)); i++)
        add_count(core, key, value);
    cJSON *array = cJSON_AddArrayToObject(profile, "kernels");
    for (; kernels; kernels = kernels->next)
        add_kernel(json_append_object(array), kernels);
    return profile;
}

bool profile_write_json(FILE *out, const struct description *model,
                        const struct kernel_profile *kernels)
{
    cJSON *profile = profile_as_json(model, kernels);
    char *text = cJSON_Print(profile);
    bool is_written = text && fprintf(out, "%s\n", text) > 0;
    cJSON_free(text);
    cJSON_Delete(profile);
    return is_written;
}
