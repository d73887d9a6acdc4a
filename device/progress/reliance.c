/* Explains the deadlocks that the stack scheduler and --resident-groups cause. */
#include "device/progress/reliance.h"

#include <inttypes.h>

static const struct entry *first_ready_below(const struct divergence_table *table,
                                             const struct entry *top)
{
    EACH_ENTRY (entry, table, top->sub_group)
        if (entry != top && item_set_among(&table->ready, table_lanes(table, *entry)))
            return entry;
    return NULL;
}

/* False if the stack holds no lane of this sub-group back. */
static bool tell_of_stack(struct report *report, const struct launch *launch,
                          const struct divergence_table *table, const struct entry *top)
{
    struct ir_op *const *ops = launch->module->ops;
    struct lanes lanes = table_lanes(table, *top);
    struct entry released = {item_set_among(&table->ready, lanes), top->next, top->sub_group};
    const struct entry *held = released.lanes ? &released : first_ready_below(table, top);
    if (!held || released.lanes == top->lanes)
        return false;
    struct entry holder = {top->lanes & ~released.lanes, top->next, top->sub_group};
    report_note(report, NULL, "%s could run, but the stack of sub-group %u is held by %s at %s",
                report_lanes(report, table_lanes(table, *held)), top->sub_group,
                report_lanes(report, table_lanes(table, holder)),
                report_place(report, location_near(ops[top->next - 1])));
    report_note(report, NULL, "they rely on %s, which --scheduler stack does not have",
                item_set_among(&table->resting, lanes)
                    ? "independent scheduling of the branches of a sub-group"
                    : "single-level barriers that part of a sub-group can wait on");
    return true;
}

/* One sub-group stands for all. */
void report_reliance_on_switching(struct report *report, const struct launch *launch,
                                  const struct work_group *group)
{
    const struct divergence_table *table = &group->scheduler.table;
    if (launch->options->scheduler != POLICY_STACK)
        return;
    for (uint32_t i = 0; i < table->sub_groups; i++)
        if (table->counts[i] &&
            tell_of_stack(report, launch, table, &table_entries(table, i)[table->counts[i] - 1]))
            return;
}

void report_reliance_on_drift(struct report *report)
{
    report_note(report, NULL,
                "--scheduler stack keeps the lanes of a sub-group in step; to get out of each "
                "other's way, they rely on independent scheduling");
}

bool report_reliance_on_suspension(struct report *report, const struct launch *launch,
                                   uint64_t started, uint64_t unstarted)
{
    if (started != launch->options->resident_groups)
        return false;
    report_note(report, NULL,
                "%" PRIu64 " more work-group%s cannot start until one of the %" PRIu64
                " resident finishes",
                unstarted, unstarted == 1 ? "" : "s", started);
    report_note(report, NULL,
                "the kernel relies on forward progress across work-groups, which --resident-groups "
                "does not give");
    return true;
}
