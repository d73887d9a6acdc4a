/* Writes the reports of races, and holds back those that a later access may yet excuse. */
#include "device/check/races.h"

enum { MOST_DOUBTS = 1 << 16 };

static const char *why_unordered(struct report *report, const struct race *race)
{
    if (race->level == LEVEL_DEVICE)
        return "they are in different work-groups, which only atomics can order";
    if (race->is_across_barrier)
        return report_phrase(report, "the barrier between them lacks %s",
                             fence_flag_name(domain_of(race->object)));
    if (race->level == LEVEL_SUB_GROUP && race->earlier_actor.item != race->later_actor.item)
        return "no barrier orders them, and running in one sub-group orders nothing";
    return "no barrier or atomic orders them";
}

static void report_side(struct report *report, const struct check *check, const struct ir_op *op,
                        struct actor actor)
{
    const char *access = report_access(report, op);
    report_actor(report, check, op, actor,
                 check->is_async[op->id] ? report_phrase(report, "async copy's %s", access)
                                         : access);
}

void report_race(struct races *launch, const struct race *race)
{
    uint64_t cause = cause_of(&race->cure);
    struct fault_site site = {
        "data race",   race->is_same_value ? "same value" : "race", race->later,
        race->earlier, cause ? race->cure.flag : race->object,      cause};
    struct report *report = count_fault(launch->check, site, race->times);
    if (!report)
        return;
    report->count += !report->count;
    bool both_write = ir_access_writes(race->earlier) && ir_access_writes(race->later);
    report_summary(report, "%s at %s",
                   race->is_same_value ? "two writes of the same value"
                   : both_write        ? "two writes"
                                       : "a read and a write",
                   report_offset(report, race->object, race->offset));
    report_side(report, launch->check, race->earlier, race->earlier_actor);
    report_side(report, launch->check, race->later, race->later_actor);
    if (cause)
        report_cure(report, race);
    else
        report_note(report, NULL, "%s", why_unordered(report, race));
}

static void settle_doubts(struct races *launch)
{
    LIST_EACH (each, launch->doubts) {
        struct race *race = *each;
        if (race->times && !is_flag_word(race->object, race->offset))
            report_race(launch, race);
        race->times = 0;
    }
}

void doubt_race(struct races *launch, const struct race *race)
{
    struct arena *arena = launch->check->arena;
    struct map_key key = {(uint64_t)race->earlier->id << 32 | race->later->id,
                          race->object->start + race->offset};
    struct race *known = map_find(&launch->doubts_by_place, key);
    if (known) {
        known->times += race->times;
    } else if (launch->doubts.count < MOST_DOUBTS) {
        known = arena_copy(arena, race, sizeof(*race));
        known->times += !known->times;
        map_insert(arena, &launch->doubts_by_place, key, known);
        LIST_PUSH(arena, launch->doubts, known);
    } else {
        launch->archive.is_incomplete = true;
    }
}

void settle_races(void *state)
{
    struct races *launch = state;
    settle_doubts(launch);
    if (launch->has_outrun_records)
        say_incomplete(launch->check, "a record has no room for so many work-items and barriers, "
                                      "so some accesses were not checked for races");
    if (launch->order.stores[DOMAIN_LOCAL].has_guessed ||
        launch->order.stores[DOMAIN_GLOBAL].has_guessed)
        say_incomplete(launch->check,
                       "atomics link too many work-items in too many ways to follow, so some "
                       "accesses were taken to be ordered, which may hide a race");
    if (launch->archive.is_incomplete)
        say_incomplete(launch->check, "memory has too many unordered accesses to compare them "
                                      "all, which may hide a race");
}
