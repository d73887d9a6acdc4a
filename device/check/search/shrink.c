/* Shrinks a schedule by delta debugging: it leaves out ever shorter runs of departures. */
#include "device/check/search/finding.h"

#include <stdlib.h>

static int in_order_of_ends(const void *left, const void *right)
{
    const struct departure *a = left, *b = right;
    if (!a->lag != !b->lag)
        return a->lag ? 1 : -1;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : compare_departures(a, b);
}

void take_finding(struct search *search, struct found_fault *found, struct report *report,
                  const struct schedule *schedule)
{
    uint32_t count = search->records.count;
    if (schedule->is_unrecorded)
        found->records = NULL;
    else if (!found->records || count > found->count)
        found->records = ARENA_NEW(&search->arena, struct record, count + 1);
    found->count = found->records ? count : 0;
    if (found->count) {
        memcpy(found->records, search->records.items, count * sizeof(struct record));
        qsort(found->records, count, sizeof(struct record), in_order_of_ends);
    }
    arena_free(&found->report.arena);
    found->report = *report;
    report->arena = (struct arena){0};
}

/* Runs the schedule without its departures from `first` to before `end`. `room` is for the rest. */
static struct listed_chooser run_without(struct search *search, const struct found_fault *found,
                                         struct schedule *schedule, struct departure *room,
                                         uint32_t first, uint32_t end)
{
    size_t count = 0;
    for (uint32_t i = 0; i < found->count; i++)
        if (i < first || i >= end)
            room[count++] = found->records[i].departure;
    qsort(room, count, sizeof(*room), compare_departures);
    struct listed_chooser chooser = listed_chooser(room, count);
    schedule->chooser = &chooser.chooser;
    run_trial(search, schedule);
    schedule->chooser = NULL;
    return chooser;
}

bool is_ruled_out_by(struct search *search, const struct found_fault *found,
                     const uint8_t *strengths)
{
    struct departure *room = ARENA_NEW(&search->arena, struct departure, found->count + 1);
    return run_without(search, found, &(struct schedule){.strengths = strengths}, room, 0, 0)
        .was_refused;
}

void shrink(struct search *search, struct found_fault *found, uint64_t end)
{
    struct departure *room = ARENA_NEW(&search->arena, struct departure, found->count + 1);
    for (uint32_t length = found->count; length && clock_now() < end;) {
        uint32_t before = found->count;
        for (uint32_t last = found->count; last && clock_now() < end;) {
            uint32_t first = last > length ? last - length : 0;
            struct schedule schedule = {0};
            run_without(search, found, &schedule, room, first, last);
            struct report *again = report_at_site(search, found->report.site);
            if (again && search->records.count < found->count)
                take_finding(search, found, again, &schedule);
            last = first < found->count ? first : found->count;
        }
        if (length > 1 || found->count == before)
            length /= 2;
        length = length < found->count ? length : found->count;
    }
}
