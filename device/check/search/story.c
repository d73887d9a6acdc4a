/* Tells a schedule's departures as notes. For those that only weak memory allows, it finds the
 * cure by experiment: the fewest atomics that, made stronger, rule the schedule out. */
#include "device/check/order.h"
#include "device/check/search/finding.h"

#include <inttypes.h>

enum { MOST_NOTES = 8, LONGEST_LIST = 240 };

struct teller {
    const struct launch_request *request;
    const struct ir_module *module;
    struct report *report;
    uint8_t *strengths; /* by op id; NULL if no cure is known */
};

static const char *items_from(const struct teller *teller, uint64_t first, uint64_t count)
{
    const struct range *range = &teller->request->range;
    uint64_t size = range->enqueued_size[0] * range->enqueued_size[1] * range->enqueued_size[2];
    struct work_item_name name = report_work_item(range, first / size, first % size);
    if (size == 1)
        return report_phrase(teller->report, "work-item %s",
                             report_id(teller->report, range, name.global_id));
    struct item_set items = NO_ITEMS;
    for (uint64_t item = first; item < first + count; item++)
        item_set_add(&items, one_item(item % size));
    const char *text = report_items(teller->report, &items);
    return range_items(range) == size
               ? text
               : report_phrase(teller->report, "%s of work-group %s", text,
                               report_id(teller->report, range, name.group_id));
}

/* "line 8", or "FILE:8" if the note is in another file. */
static const char *line_of(const struct teller *teller, const struct ir_op *op,
                           const struct ir_op *noted)
{
    const struct ir_location *own = location_near(op), *other = location_near(noted);
    if (own && own->line && other && other->line && !strcmp(own->line->file, other->line->file))
        return report_phrase(teller->report, "line %u", own->line->number);
    return report_place(teller->report, own);
}

static void tell_of_hold(const struct teller *teller, const struct record *record, uint64_t count)
{
    struct report *report = teller->report;
    struct point at = record->departure.at;
    const char *who = report_phrase(report, "%s %s", items_from(teller, at.item, count),
                                    count > 1 ? "were" : "was");
    bool has_end = record->other_op && record->departure.rank != UINT32_MAX &&
                   record->other_item - at.item >= count;
    const char *until = has_end ? report_phrase(report, " until %s had passed %s",
                                                items_from(teller, record->other_item, 1),
                                                line_of(teller, record->other_op, record->op))
                                : " while others ran";
    if (!at.pause)
        report_note(report, NULL, "%s held at the start%s", who, until);
    else
        report_note(report, location_near(record->op), "%s held before %s%s%s", who,
                    line_of(teller, record->op, record->op),
                    at.visit > 1 ? report_phrase(report, ", on visit %u,", at.visit) : "", until);
}

static void tell_of_lag(const struct teller *teller, const struct record *record)
{
    struct report *report = teller->report;
    const struct ir_op *op = record->op, *other = record->other_op;
    bool are_both_weak = other && other != op && teller->strengths &&
                         teller->strengths[op->id] == SEQUENTIAL &&
                         teller->strengths[other->id] == SEQUENTIAL;
    int64_t value = ir_sign_extend(ir_access_type(op), record->value),
            newest = ir_sign_extend(ir_access_type(op), record->newest);
    const char *who = items_from(teller, record->departure.at.item, 1);
    const char *writer = other ? items_from(teller, record->other_item, 1) : "";
    const char *there = other ? line_of(teller, other, op) : "";
    const char *cure = are_both_weak ? "; both need memory_order_seq_cst" : "";
    if (is_store(op))
        report_note(report, location_near(op),
                    "%s stored %" PRId64 " at %s, but that counted as older than the %" PRId64
                    " that %s had stored at %s%s",
                    who, value, line_of(teller, op, op), newest, writer, there, cure);
    else
        report_note(report, location_near(op),
                    "%s read %" PRId64 " at %s, although %s had stored %" PRId64 " at %s%s", who,
                    value, line_of(teller, op, op), writer, newest, there, cure);
    if (are_both_weak)
        teller->strengths[op->id] = teller->strengths[other->id] = AS_WRITTEN;
}

static const char *what_it_needs(const struct ir_op *op, enum strength strength)
{
    bool is_sequential = has_sequential_order(op);
    bool lacks_acquire = !is_store(op) && !has_acquire_order(op);
    bool lacks_release = (op->code == IR_FENCE || ir_access_writes(op)) && !op_releases(op);
    bool is_narrow = level_of(op) < LEVEL_DEVICE && IR_ATOMIC_ORDER(op->immediate) != IR_RELAXED;
    if (strength == SEQUENTIAL ? is_sequential : is_narrow || (!lacks_acquire && !lacks_release))
        return "memory_scope_device";
    if (strength == SEQUENTIAL)
        return "memory_order_seq_cst";
    if (has_no_order(op))
        return "a mem_fence before it";
    return is_store(op)                                   ? "memory_order_release"
           : op->code == IR_FENCE || ir_access_writes(op) ? "memory_order_acq_rel"
                                                          : "memory_order_acquire";
}

static void tell_of_cure(const struct teller *teller)
{
    for (uint32_t id = 0; id < teller->module->op_count && teller->strengths; id++) {
        const struct ir_op *op = teller->module->ops[id];
        if (teller->strengths[id] != AS_WRITTEN)
            report_note(teller->report, location_near(op),
                        "to rule that out, the %s at %s needs %s",
                        op->code == IR_FENCE   ? "fence"
                        : is_store(op)         ? "store"
                        : ir_access_writes(op) ? "atomic"
                                               : "load",
                        line_of(teller, op, op), what_it_needs(op, teller->strengths[id]));
    }
}

/* Stronger fences are tried last, since a kernel that has them most likely counts on them. */
static uint8_t *find_strengths(struct search *search, const struct found_fault *found, uint64_t end)
{
    const struct ir_module *module = search->launch.module;
    uint8_t *strengths = ARENA_NEW(&search->arena, uint8_t, module->op_count);
    for (enum strength strength = ACQUIRES_AND_RELEASES; strength <= SEQUENTIAL; strength++) {
        for (uint32_t id = 0; id < module->op_count; id++)
            strengths[id] = ir_communicates(module->ops[id]) || module->ops[id]->code == IR_FENCE
                                ? strength
                                : AS_WRITTEN;
        if (!is_ruled_out_by(search, found, strengths))
            continue;
        for (unsigned fences = 0; fences < 2; fences++)
            for (uint32_t id = 0; id < module->op_count; id++) {
                if (!strengths[id] || (module->ops[id]->code == IR_FENCE) != fences)
                    continue;
                strengths[id] = AS_WRITTEN;
                if (clock_now() > end)
                    return NULL;
                if (!is_ruled_out_by(search, found, strengths))
                    strengths[id] = strength;
            }
        return strengths;
    }
    return NULL;
}

static void print_replay(FILE *out, const void *replay)
{
    replay_print(out, replay);
}

void tell_story(struct search *search, struct found_fault *found, uint64_t end)
{
    struct teller teller = {search->launch.request, search->launch.module, &found->report, NULL};
    struct replay replay = {
        teller.module->signature.name, teller.request->occasion.launch, .seed = found->seed,
        .departures = ARENA_NEW(&search->arena, struct departure, found->count + 1),
        .count = found->count};
    for (uint32_t i = 0; i < found->count; i++)
        replay.departures[i] = found->records[i].departure;
    const char *text = printed_text(&search->arena, print_replay, &replay);
    replay.is_random = found->has_seed && (!text || !found->records ||
                                           strlen(text) > strlen(replay.kernel) + LONGEST_LIST);
    if (replay.is_random) {
        text = printed_text(&search->arena, print_replay, &replay);
        report_note(teller.report, NULL,
                    "it shows under a schedule with too many switches to tell");
    } else {
        if (needs_weak_memory(found) && !found->report.has_cure)
            teller.strengths = find_strengths(search, found, end);
        uint32_t told = 0;
        for (uint32_t notes = 0, run; told < found->count && notes < MOST_NOTES;
             told += run, notes++) {
            run = run_of_holds(replay.departures + told, found->count - told);
            if (found->records[told].departure.lag)
                tell_of_lag(&teller, &found->records[told]);
            else
                tell_of_hold(&teller, &found->records[told], run);
        }
        if (told < found->count)
            report_note(teller.report, NULL, "and %u more switches or stale accesses",
                        found->count - told);
        tell_of_cure(&teller);
    }
    teller.report->replay = report_phrase(teller.report, "%s", text ?: "");
}
