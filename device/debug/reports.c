/* The reports of a run get the values on their lines, and stop it. */
#include "device/debug/session.h"

#include <string.h>

static bool find_work_item(const struct debug_run *run, const struct report_note *note,
                           struct focus *focus)
{
    const struct work_item_name *name = note->work_item;
    const struct live_group *group =
        name && run->launch
            ? find_group(run, range_group_index(&run->launch->request->range, name->group_id))
            : NULL;
    if (!group)
        return false;
    const uint64_t *size = group->place->local_size, *id = name->local_id;
    *focus = (struct focus){group->place->index, id[0] + size[0] * (id[1] + size[1] * id[2])};
    return true;
}

bool wants_values(const struct report *report)
{
    static const char *const kinds[] = {"trap",      "out of bounds", "memory fault",  "deadlock",
                                        "long wait", "timeout",       "barrier misuse"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcmp(report->kind, kinds[i]))
            return true;
    return false;
}

struct line_values {
    struct viewpoint view;
    const char *text;
};

static void find_line_values(struct inquiry *inquiry, void *subject)
{
    struct line_values *values = subject;
    values->text = show_line(inquiry, &values->view);
}

void add_values(struct debug_run *run, struct report *report)
{
    struct inquiry inquiry = {0};
    struct focus focus;
    for (struct report_note *note = report->notes; note; note = note->next) {
        if (!note->location || !find_work_item(run, note, &focus))
            continue;
        struct line_values values = {.view = view_of(find_group(run, focus.group), focus.item)};
        values.view.location = note->location;
        if (attempt(&inquiry, find_line_values, &values) && values.text)
            note->values = report_phrase(report, "%s", values.text);
    }
    arena_free(&inquiry.words.arena);
}

/* Of the work-items that a report names, the one whose step has just shown the fault, or else the
 * first that is still there. */
static struct focus find_guilty(const struct debug_run *run, const struct report *report)
{
    struct focus named, guilty = {.group = run->groups ? run->groups->place->index : 0};
    bool is_chosen = false;
    for (const struct report_note *note = report->notes; note; note = note->next)
        if (find_work_item(run, note, &named) &&
            (!is_chosen || (report->site && run->in_hand.group && lane_of(run, named)))) {
            guilty = named;
            is_chosen = true;
        }
    return guilty;
}

/* The checkers send the same findings in the same order in each pass. */
static bool was_sent_before(struct debug_run *run, const struct report *report)
{
    if (!report->site || run->must_repeat)
        return false;
    if (++run->findings <= run->most_findings)
        return report_site_is_known(report->site);
    run->most_findings = run->findings;
    return false;
}

/* A failure, which has no site, is met again in each pass that gets so far. */
bool take_report_in_run(struct report_taker *taker, struct report *report)
{
    struct debug_run *run = (struct debug_run *)taker;
    if (run->held)
        return take_values_for_held(run, report);
    bool is_failure = !report->site && !report->is_notice;
    bool is_old =
        is_failure ? run->has_failed : run->is_looking_back || was_sent_before(run, report);
    bool stops = session.is_attached && !run->must_repeat && !run->is_looking_back &&
                 (!report->site || (!report->is_notice && !report_site_is_known(report->site))) &&
                 !report_is_suppressed(report, run->launch->options->suppressed);
    struct halt halt = {"exception", .focus = find_guilty(run, report), run->time};
    snprintf(halt.text, sizeof(halt.text), "Stopped at the report: %s", report->kind);
    if (is_old || run->must_repeat) {
        arena_free(&report->arena);
    } else {
        if (wants_values(report))
            add_values(run, report);
        run->has_failed |= is_failure;
        run->furthest += is_failure; /* for what it has printed since its last step */
        report_divert(NULL);
        report_send(report);
        report_divert(taker);
    }
    if (stops)
        stop_here(run, &halt);
    return true;
}
