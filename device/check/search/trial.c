/* Runs a trial, and takes its reports. */
#include "device/check/search/trial.h"

#include "device/engines/print.h"

#include <xxhash.h>

enum { MOST_RECORDS = 1 << 16 };

struct options options_for_trials(const struct options *options)
{
    struct options trial = *options;
    trial.timing = trial.profile = trial.predict = false;
    trial.profile_json = trial.profile_html = trial.trace = trial.coverage = NULL;
    trial.steps = trial.dump = 0;
    trial.timeout = 0;
    return trial;
}

static const struct ir_line *line_of(const struct report_note *note)
{
    return note->location ? note->location->line : NULL;
}

/* It is the same in every launch of the kernel. */
static uint64_t site_of_failure(struct search *search, const struct report *report)
{
    uint64_t *known = is_hang(report) ? search->deadlock_sites : NULL, site = 0;
    for (const struct report_note *note = report->notes; note; note = note->next) {
        const struct ir_line *line = line_of(note);
        if (line && known && known[line->id])
            return known[line->id];
        if (line && !site)
            site = XXH3_64bits_withSeed(line->file, strlen(line->file), line->number);
    }
    site = XXH3_64bits_withSeed(report->kind, strlen(report->kind), site);
    site = XXH3_64bits_withSeed(report->kernel, strlen(report->kernel), site) | 1;
    for (const struct report_note *note = report->notes; note && known; note = note->next)
        if (line_of(note))
            known[line_of(note)->id] = site;
    return site;
}

/* A notice of a limit goes to the log. So does a report that there is no room for. */
static bool take_report(struct report_taker *taker, struct report *report)
{
    struct search *search = (struct search *)taker;
    if (report->is_notice && report->site)
        return false;
    if (!strcmp(report->kind, "timeout"))
        report->summary = "it runs on and on under one schedule, and soon ends under the usual one";
    if (!report->site && !report->is_notice)
        report->site = site_of_failure(search, report);
    if (report->is_notice || report_at_site(search, report->site)) {
        arena_free(&report->arena);
        return true;
    }
    if (search->report_count == MOST_FINDINGS)
        return false;
    search->reports[search->report_count++] = *report;
    return true;
}

struct report *report_at_site(struct search *search, uint64_t site)
{
    for (unsigned i = 0; i < search->report_count; i++)
        if (search->reports[i].site == site)
            return &search->reports[i];
    return NULL;
}

static void clear_up(struct search *search)
{
    while (search->report_count)
        arena_free(&search->reports[--search->report_count].arena);
    search->records.count = 0;
    undo_all(&search->undo);
}

void search_begin(struct search *search, const struct launch *launch,
                  const struct trial_runner *runner)
{
    *search = (struct search){.taker = {take_report},
                              runner,
                              *launch,
                              options_for_trials(launch->options),
                              .patience = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    search->launch.options = &search->options;
    search->launch.observers = runner->observers;
    search->launch.is_trial = true;
}

void search_end(struct search *search)
{
    clear_up(search);
    arena_free(&search->arena);
}

enum launch_result run_trial(struct search *search, struct schedule *schedule)
{
    clear_up(search);
    if (!search->deadlock_sites)
        search->deadlock_sites =
            ARENA_NEW(&search->arena, uint64_t, search->launch.module->lines.count + 1);
    schedule->search = search;
    struct launch_request request = *search->launch.request;
    request.touched = NULL;
    struct printer silent = {PTHREAD_MUTEX_INITIALIZER, .size = 0};
    struct launch launch = search->launch;
    launch.request = &request;
    launch.printer = &silent;
    launch.schedule = schedule;

    jmp_buf *escape = search->arena.escape;
    report_divert(&search->taker);
    enum launch_result result = search->runner->run(search->runner->context, &launch);
    report_divert(NULL);
    search->arena.escape = escape;
    if (result == LAUNCH_NO_MEMORY)
        arena_run_out(&search->arena);
    return result;
}

uint32_t count_of_records(const struct schedule *schedule)
{
    return schedule->search ? schedule->search->records.count : 0;
}

struct record *find_record(const struct schedule *schedule, uint32_t index)
{
    return index < count_of_records(schedule) ? &schedule->search->records.items[index] : NULL;
}

struct record *add_record(struct schedule *schedule, struct record record)
{
    schedule->is_unrecorded |= count_of_records(schedule) == MOST_RECORDS;
    if (!schedule->search || schedule->is_unrecorded)
        return NULL;
    LIST_PUSH(&schedule->search->arena, schedule->search->records, record);
    return find_record(schedule, count_of_records(schedule) - 1);
}
