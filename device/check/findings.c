/* Gathers a launch's faults into one report for each site, and has the phrases that reports of all
 * checkers share. */
#include "device/base/clock.h"
#include "device/check/check.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#define LONGEST_DELAY (3 * SECONDS)

struct finding {
    struct report report;
    struct finding *next;
};

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

static uint64_t hash_lines(const struct ir_op *op)
{
    uint64_t hash = 0;
    for (const struct ir_location *at = op ? location_near(op) : NULL; at; at = at->caller)
        if (at->line)
            hash = hash_text(hash_text(hash + at->line->number, at->line->file), at->line->text);
    return hash;
}

/* It is the same in every launch and variant of the kernel. */
static uint64_t hash_site(const struct check *check, struct fault_site site)
{
    uint64_t hash = site.cause ?: hash_lines(site.op) + hash_lines(site.other);
    hash = hash_text(hash_text(hash, site.kind), site.variety);
    hash = hash_text(hash, site.object ? site.object->name : NULL);
    return hash_text(hash, check->module->signature.name) | 1;
}

/* The map has each finding under its hash, and under each way in which it was reached, which is
 * quicker to look up. */
struct report *count_fault(struct check *check, struct fault_site site, uint64_t times)
{
    uint64_t ops = (uint64_t)site.op->id << 32 | (site.other ? site.other->id + 1 : 0);
    uint64_t rest[] = {(uintptr_t)site.variety, (uintptr_t)site.object, site.cause};
    struct map_key by_ops = {XXH3_64bits(rest, sizeof(rest)), ops + 1};
    struct finding *finding = map_find(&check->findings, by_ops);
    bool is_new = false;
    if (!finding) {
        struct map_key by_lines = {hash_site(check, site), 0};
        is_new = !(finding = map_find(&check->findings, by_lines));
        if (is_new) {
            finding = ARENA_NEW(check->arena, struct finding, 1);
            finding->report = (struct report){.kind = site.kind,
                                              .kernel = check->module->signature.name,
                                              .site = by_lines.first,
                                              .occasion = check->request->occasion};
            map_insert(check->arena, &check->findings, by_lines, finding);
        }
        map_insert(check->arena, &check->findings, by_ops, finding);
    }
    if (is_new) {
        *check->next_finding = finding;
        check->next_finding = &finding->next;
        check->findings_since = check->findings_since ? check->findings_since : clock_now();
    }
    finding->report.count += times;
    return is_new ? &finding->report : NULL;
}

void say_incomplete(const struct check *check, const char *reason)
{
    const char *kernel = check->module->signature.name;
    report_send(&(struct report){.kind = "incomplete check",
                                 .kernel = kernel,
                                 .summary = reason,
                                 .occasion = check->request->occasion,
                                 .is_notice = true,
                                 .site = hash_text(hash_text(0, reason), kernel) | 1});
}

/* The launch may be over, and the arena's own escape with it. */
static void settle(struct check *check)
{
    jmp_buf no_memory, *outer = check->arena->escape;
    check->arena->escape = &no_memory;
    if (setjmp(no_memory))
        say_incomplete(check, "memory ran out while reports were written");
    else
        check->settle(check->settled);
    check->arena->escape = outer;
}

/* After its first sending, a report only adds to the count of its site. */
void send_findings(struct check *check)
{
    if (check->settle)
        settle(check);
    for (struct finding *finding = check->first_finding; finding; finding = finding->next) {
        struct report *report = &finding->report;
        if (report->count)
            report_send(report);
        *report = (struct report){.kind = report->kind,
                                  .kernel = report->kernel,
                                  .summary = "again",
                                  .is_notice = report->is_notice,
                                  .site = report->site};
    }
    check->findings_since = 0;
}

void send_overdue_findings(struct check *check)
{
    if (check->findings_since && clock_now() - check->findings_since > LONGEST_DELAY)
        send_findings(check);
}

void report_actor(struct report *report, const struct check *check, const struct ir_op *op,
                  struct actor actor, const char *action)
{
    const struct range *range = &check->request->range;
    struct work_item_name name = report_work_item(range, actor.group, actor.item);
    report_note(report, location_near(op), "%s by work-item %s of work-group %s, global ID %s",
                action, report_id(report, range, name.local_id),
                report_id(report, range, name.group_id), report_id(report, range, name.global_id));
    report_note_work_item(report, name);
}

const char *report_object(struct report *report, const struct checked_object *object)
{
    if (object->is_ours)
        return "a built-in's own memory";
    if (object->made_by && object->space == IR_LOCAL)
        return report_phrase(report, "the %s (%s)", object->kind, object->made_by);
    if ((!object->name || !*object->name) && object->made_by)
        return report_phrase(report, "the %s at 0x%" PRIx64 " (%s)", object->kind, object->start,
                             object->made_by);
    if (!object->name)
        return report_phrase(report, "the %s at 0x%" PRIx64, object->kind, object->start);
    report->variable = object->name;
    return report_phrase(report, "%s '%s'", object->kind, object->name);
}

const char *report_offset(struct report *report, const struct checked_object *object,
                          uint64_t offset)
{
    report->offset = (int64_t)offset;
    report->size = object->size;
    return report_phrase(report, "offset %" PRId64 " of %s, which has %" PRIu64 " byte%s",
                         report->offset, report_object(report, object), object->size,
                         object->size == 1 ? "" : "s");
}

const char *report_access(struct report *report, const struct ir_op *op)
{
    const char *action = op->code == IR_LOAD ? "read" : "write";
    if (op->code == IR_ATOMIC) {
        enum ir_combine what = IR_ATOMIC_WHAT(op->immediate);
        action = what == IR_ATOMIC_LOAD    ? "atomic read"
                 : what == IR_ATOMIC_STORE ? "atomic write"
                                           : "atomic update";
    }
    return report_phrase(report, "%s%s of %" PRIu64 " byte%s",
                         op->flags & IR_VOLATILE ? "volatile " : "", action, ir_access_bytes(op),
                         ir_access_bytes(op) == 1 ? "" : "s");
}
