/* Adds tallies up, and words the sum. */
#include "device/report/tally.h"

#include "device/report/json.h"
#include "device/report/launcher_link.h"
#include "device/report/report.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { FIELDS = sizeof(struct tally) / sizeof(uint64_t) };

static _Atomic uint64_t sums[FIELDS];
static atomic_bool is_owed;

void tally_add(const struct tally *more)
{
    uint64_t fields[FIELDS];
    memcpy(fields, more, sizeof(fields));
    for (unsigned i = 0; i < FIELDS; i++)
        sums[i] += fields[i];
    is_owed = true;
    ask_launcher(LAUNCHER_ADD_TALLY, (struct bytes){more, sizeof(*more)}, NULL);
}

static const char *counted(struct report *report, uint64_t count, const char *one, const char *many)
{
    return report_phrase(report, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

static const char *in_words(struct report *report, const struct tally *sum)
{
    uint64_t once = sum->plain + sum->shared;
    const char *text =
        report_phrase(report, "heddle: explored %s of %s",
                      counted(report, sum->schedules + once, "schedule", "schedules"),
                      counted(report, sum->explored + once, "launch", "launches"));
    if (sum->explored && sum->complete == sum->explored && !sum->shared)
        text = report_phrase(report, "%s; the search was complete", text);
    else if (sum->complete)
        text =
            report_phrase(report, "%s; the search was complete for %" PRIu64, text, sum->complete);
    else if (sum->explored)
        text = report_phrase(report, "%s; there are more schedules", text);
    if (sum->cut_short)
        text = report_phrase(report, "%s; %s cut short", text,
                             counted(report, sum->cut_short, "schedule was", "schedules were"));
    if (sum->plain)
        text = report_phrase(report, "%s; %s had nothing to interleave", text,
                             counted(report, sum->plain, "launch", "launches"));
    if (sum->shared)
        text = report_phrase(report, "%s; %s ran once, since the host or another command took part",
                             text, counted(report, sum->shared, "launch", "launches"));
    return text;
}

static json_t *in_json(const struct tally *sum)
{
    json_t *object = json_object();
    json_add_text(object, "kind", "explored");
    json_add_number(object, "schedules", (double)(sum->schedules + sum->plain + sum->shared));
    json_add_number(object, "cut_short", (double)sum->cut_short);
    json_add_number(object, "launches", (double)(sum->explored + sum->plain + sum->shared));
    json_add_number(object, "complete", (double)sum->complete);
    json_add_number(object, "nothing_to_interleave", (double)sum->plain);
    json_add_number(object, "shared", (double)sum->shared);
    return object;
}

bool tally_finish(const struct options *options)
{
    uint64_t fields[FIELDS];
    struct tally sum;
    for (unsigned i = 0; i < FIELDS; i++)
        fields[i] = sums[i];
    memcpy(&sum, fields, sizeof(sum));
    is_owed = false;

    struct report report = {.kind = "nothing replayed"};
    if (options->replay && !sum.replayed) {
        report_summary(&report, "launch %" PRIu64 " of no process was one of kernel %s",
                       options->replayed.launch, options->replayed.kernel);
        report_send(&report);
        return false;
    }
    if (options->explore)
        report_closing_line(in_words(&report, &sum), in_json(&sum));
    arena_free(&report.arena);
    return true;
}

void tally_write(const struct options *options)
{
    if (is_owed)
        tally_finish(options);
}

static void forget_tally(void)
{
    for (unsigned i = 0; i < FIELDS; i++)
        sums[i] = 0;
    is_owed = false;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_tally);
}
