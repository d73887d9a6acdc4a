/* Chooses the lanes at a gather op that go on without the others, when nothing else can run. */
#include "device/core/scheduler.h"

/* Whether a barrier holds up one of the awaited lanes, and cannot release without the company. */
static bool blocks_awaited(const struct scheduler *scheduler, struct company company)
{
    const struct gateway *gateway = &scheduler->gateway;
    struct lanes own = table_lanes(&scheduler->table, company.entry);
    struct lanes awaited = with_mask(own, company.awaited);
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        const struct barrier *barrier = &gateway->barriers[i];
        if (!item_set_among(&barrier->waiting, awaited) && !item_set_among(&barrier->held, awaited))
            continue;
        struct item_set silent = item_set_without(
            barrier->count ? &gateway->live : &barrier->registered, &barrier->signalled);
        bool has_own = item_set_among(&silent, own);
        item_set_remove(&silent, own);
        if (has_own &&
            (!barrier->count || item_set_count(&silent) < barrier->count - barrier->signals))
            return true;
    }
    return false;
}

/* Lanes that wait for an earlier gather op are never first. A shuffle that would read a missing
 * lane comes last. */
struct company scheduler_first_to_go(const struct scheduler *scheduler)
{
    const struct gathering *gathering = &scheduler->gathering;
    struct item_set left = gathering->waiting;
    struct company best = {0};
    unsigned best_rank = 0;
    EACH_ITEM (item, &left) {
        struct company company = gathering_company(gathering, item);
        struct lanes lanes = table_lanes(&scheduler->table, company.entry);
        item_set_remove(&left, lanes);
        unsigned rank = 1 + blocks_awaited(scheduler, company) + 2 * !company.reads_awaited;
        if (rank > best_rank &&
            !item_set_among(&gathering->waiting, with_mask(lanes, company.awaited))) {
            best = company;
            best_rank = rank;
        }
    }
    return best;
}

/* When all lanes that do not wait at a gather op are stalled on barriers, none of them can come. */
bool scheduler_free_gathered(struct scheduler *scheduler)
{
    struct divergence_table *table = &scheduler->table;
    struct item_set was_waiting = scheduler->gathering.waiting;
    for (uint32_t sub_group = 0; sub_group < table->sub_groups; sub_group++)
        gathering_settle(&scheduler->gathering, sub_group);
    if (!item_set_covers(&scheduler->gathering.waiting, &was_waiting))
        return true;
    if (!item_set_is_empty(&table->resting))
        return false;
    struct company company = scheduler_first_to_go(scheduler);
    if (company.entry.lanes)
        gathering_go_without(&scheduler->gathering, company);
    return company.entry.lanes != 0;
}
