/* Runs the usual schedule on lesser devices. */
#include "device/check/search/portability.h"

#include "device/progress/find_object.h"

#include <inttypes.h>
#include <xxhash.h>

#define TIME_FOR_A_RUN (5 * SECONDS)

struct inquiry {
    struct search *search;
    struct report table;
    unsigned refusals;
};

/* NULL if it ends well, or else how it does not. */
static const char *failure_of_run(struct inquiry *inquiry)
{
    struct search *search = inquiry->search;
    struct listed_chooser usual = listed_chooser(NULL, 0);
    struct schedule schedule = {.chooser = &usual.chooser};
    search->deadline = clock_now() + TIME_FOR_A_RUN;
    if (run_trial(search, &schedule) == LAUNCH_DONE)
        return NULL;
    for (const struct report *report = search->reports;
         report < search->reports + search->report_count; report++)
        for (const struct report_note *note = report->notes;
             note && (is_hang(report) || !strcmp(report->kind, "trap")); note = note->next)
            if (note->location)
                return report_phrase(&inquiry->table, "it %s at %s",
                                     is_hang(report) ? "hangs" : "traps",
                                     report_place(&inquiry->table, note->location));
    return schedule.is_cut ? "it does not end in time" : "it fails";
}

static void answer(struct inquiry *inquiry, const char *question, const char *refusal,
                   const char *otherwise)
{
    inquiry->refusals += refusal != NULL;
    report_note(&inquiry->table, NULL, "%-40s %s%s", question, refusal ? "no: " : "",
                refusal ?: otherwise);
    inquiry->table.site =
        XXH3_64bits_withSeed(question, strlen(question), inquiry->table.site + !refusal) | 1;
}

static void ask_of_stack(struct inquiry *inquiry)
{
    struct options *options = &inquiry->search->options;
    unsigned usual = options->scheduler;
    options->scheduler = POLICY_STACK;
    answer(inquiry, "ends without independent scheduling", failure_of_run(inquiry), "yes");
    options->scheduler = usual;
}

/* The fewest that serve lie between the most that have failed and the fewest that have not. */
static void ask_of_residents(struct inquiry *inquiry)
{
    struct options *options = &inquiry->search->options;
    const uint64_t *counts = inquiry->search->launch.request->range.group_count;
    uint64_t usual = options->resident_groups, too_few = 0,
             enough = counts[0] * counts[1] * counts[2];
    const char *failure = NULL;
    while (too_few + 1 < enough) {
        options->resident_groups = too_few ? (too_few + enough) / 2 : 1;
        const char *own = failure_of_run(inquiry);
        *(own ? &too_few : &enough) = options->resident_groups;
        failure = own ?: failure;
    }
    options->resident_groups = usual;
    answer(inquiry, "ends with few resident work-groups",
           failure ? report_phrase(&inquiry->table, "%s with fewer than %" PRIu64, failure, enough)
                   : NULL,
           "yes");
}

static const char *place_of(struct inquiry *inquiry, uint64_t address)
{
    struct found_object object =
        find_object(&inquiry->search->launch, &(struct group_place){0}, address);
    if (!object.holds_address || !object.name)
        return report_phrase(&inquiry->table, "memory differs at address 0x%" PRIx64, address);
    return report_phrase(&inquiry->table, "%s '%s' differs at offset %" PRIu64, object.kind,
                         object.name, address - object.base);
}

static const char *refusal_at_width(struct inquiry *inquiry, const struct kernel_code *code,
                                    bool compares)
{
    struct search *search = inquiry->search;
    struct launch usual = search->launch;
    struct launch_request request = *usual.request;
    request.code = code;
    search->launch.request = &request;
    search->launch.module = code->module;
    search->deadlock_sites = NULL;
    const char *failure = failure_of_run(inquiry);
    search->launch = usual;
    search->deadlock_sites = NULL;
    uint64_t address = compares && !failure ? first_difference(&search->undo) : 0;
    failure = address ? place_of(inquiry, address) : failure;
    return failure ? report_phrase(&inquiry->table, "at %u, %s", code->module->width, failure)
                   : NULL;
}

static void ask_of_widths(struct inquiry *inquiry, bool compares)
{
    const struct launch_request *request = inquiry->search->launch.request;
    const char *refusal = NULL, *otherwise = "the kernel has only one";
    for (unsigned i = 0; i < COUNT_OF(request->code_by_width) && !refusal; i++) {
        const struct kernel_code *code = request->code_by_width[i];
        if (!code || code == request->code ||
            code->module->local_bytes != request->code->module->local_bytes)
            continue;
        refusal = refusal_at_width(inquiry, code, compares);
        otherwise = compares ? "yes" : "unknown, since they change anyway";
    }
    answer(inquiry, "same results at each sub-group size", refusal, otherwise);
}

static struct report notice_of(const struct launch *launch)
{
    const char *kernel = launch->module->signature.name;
    return (struct report){.kind = "portability",
                           .kernel = kernel,
                           .is_notice = true,
                           .occasion = launch->request->occasion,
                           .site = XXH3_64bits(kernel, strlen(kernel))};
}

void decline_portability(const struct launch *launch, const char *reason)
{
    struct report notice = notice_of(launch);
    notice.site = XXH3_64bits_withSeed(reason, strlen(reason), notice.site) | 1;
    report_summary(&notice, "no answers, since %s", reason);
    report_send(&notice);
}

void judge_portability(struct search *search, uint64_t differs_at)
{
    struct inquiry inquiry = {search, notice_of(&search->launch), 0};
    ask_of_stack(&inquiry);
    ask_of_residents(&inquiry);
    ask_of_widths(&inquiry, !differs_at);
    answer(&inquiry, "same results under each schedule",
           differs_at ? place_of(&inquiry, differs_at) : NULL, "yes");
    if (inquiry.refusals)
        report_summary(&inquiry.table, "%u of 4 answers %s no", inquiry.refusals,
                       inquiry.refusals == 1 ? "is" : "are");
    else
        report_summary(&inquiry.table, "nothing was found that it relies on");
    report_send(&inquiry.table);
}
