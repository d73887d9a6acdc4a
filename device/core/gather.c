/* Compares the moments of lanes, to tell who waits for whom at a gather op. */
#include "device/core/gather.h"

#include <stdlib.h>
#include <string.h>

/* A count belongs to one loop, and stands for 0 in any other of that depth. */
struct laps {
    uint32_t loop, count;
};

struct gathered_item {
    struct missed_shuffle missed;
    uint8_t source;
    struct laps laps[]; /* by depth; then the same for the missed shuffle */
};

struct moment {
    const struct ir_op *op; /* that runs next */
    const struct laps *laps;
};

static size_t laps_bytes(const struct gathering *gathering)
{
    return gathering->module->lap_depth * sizeof(struct laps);
}

static size_t item_bytes(const struct gathering *gathering)
{
    return sizeof(struct gathered_item) + 2 * laps_bytes(gathering);
}

static struct gathered_item *item_at(const struct gathering *gathering, uint64_t item)
{
    return (struct gathered_item *)((char *)gathering->items + item * item_bytes(gathering));
}

void gathering_reset(struct gathering *gathering, const struct ir_module *module)
{
    if (gathering->is_in_use)
        *gathering = (struct gathering){
            .table = gathering->table, .items = gathering->items, .capacity = gathering->capacity};
    gathering->module = module;
    gathering->is_out_of_memory = false;
}

static bool start_using(struct gathering *gathering)
{
    if (gathering->is_in_use)
        return true;
    size_t bytes = item_bytes(gathering) * gathering->table->sub_groups * gathering->table->width;
    if (bytes > gathering->capacity) {
        free(gathering->items);
        gathering->items = malloc(bytes);
        gathering->capacity = gathering->items ? bytes : 0;
    }
    if (gathering->items)
        memset(gathering->items, 0, bytes);
    gathering->is_out_of_memory = !gathering->items;
    return gathering->is_in_use = gathering->items != NULL;
}

static unsigned depth_of(const struct ir_block *loop)
{
    unsigned depth = 0;
    while ((loop = loop->outer))
        depth++;
    return depth;
}

static uint32_t laps_in(const struct ir_block *loop, unsigned depth, const struct laps *laps)
{
    return laps[depth].loop == loop->id ? laps[depth].count : 0;
}

bool gathering_count_lap(struct gathering *gathering, struct entry entry, const struct ir_op *op)
{
    if (!start_using(gathering))
        return false;
    const struct ir_block *loop = op->block->loop;
    struct lanes lanes = table_lanes(gathering->table, entry);
    unsigned depth = depth_of(loop);
    item_set_add(&gathering->counting, lanes);
    EACH_LANE (lane, lanes.mask) {
        struct laps *laps = item_at(gathering, lanes.base + lane)->laps;
        struct laps next = {loop->id, laps_in(loop, depth, laps) + 1};
        memset(laps + depth, 0, laps_bytes(gathering) - depth * sizeof(*laps));
        laps[depth] = next;
    }
    return true;
}

/* By how many laps `a` is ahead of `b`, in the outermost loop around both in which they differ. */
static int32_t lead_in_laps(const struct gathering *gathering, struct moment a, struct moment b)
{
    int32_t lead = 0;
    const struct ir_block *loop = b.op->block->loop;
    for (unsigned depth = loop ? depth_of(loop) : 0; loop; loop = loop->outer, depth--)
        if (depth < gathering->module->lap_depth && ir_loop_holds(loop, a.op->block))
            lead = (int32_t)(laps_in(loop, depth, a.laps) - laps_in(loop, depth, b.laps)) ?: lead;
    return lead;
}

static struct moment moment_of(const struct gathering *gathering, struct entry entry, uint64_t lane)
{
    uint64_t item = entry.sub_group * gathering->table->width + lane;
    return (struct moment){gathering->module->ops[entry.next], item_at(gathering, item)->laps};
}

/* Those of the entry's lanes that are in the same laps as `lane`. */
static uint64_t in_step_with(const struct gathering *gathering, struct entry entry, uint64_t lane)
{
    if (!item_set_among(&gathering->counting, table_lanes(gathering->table, entry)))
        return entry.lanes;
    struct moment own = moment_of(gathering, entry, lane);
    EACH_LANE (other, entry.lanes)
        if (lead_in_laps(gathering, moment_of(gathering, entry, other), own))
            entry.lanes &= ~lane_bit(other);
    return entry.lanes;
}

uint32_t gathering_behind(struct gathering *gathering, struct entry entry)
{
    const struct divergence_table *table = gathering->table;
    unsigned count = table->counts[entry.sub_group];
    uint32_t behind = count ? table_entries(table, entry.sub_group)[count - 1].next - 1 : NOWHERE;
    if (count && behind == NOWHERE) /* they stand at the start of the kernel */
        return 0;
    if (!gathering->is_in_use)
        return behind;
    struct lanes lanes = table_lanes(table, entry);
    if (item_set_among(&gathering->left_behind, lanes) ||
        in_step_with(gathering, entry, __builtin_ctzll(entry.lanes)) != entry.lanes)
        return 0;
    /* With nobody else in these loops, counting stops, and starts again from 0. */
    if (behind > ir_gather_reach(gathering->module->ops[entry.next])) {
        EACH_LANE (lane, item_set_among(&gathering->counting, lanes))
            memset(item_at(gathering, lanes.base + lane)->laps, 0, laps_bytes(gathering));
        item_set_remove(&gathering->counting, lanes);
    }
    return behind;
}

/* Within one lap of the loops around `to`. Edges go forward, but for those of the other loops. */
static bool can_reach(const struct ir_module *module, const struct ir_block *from,
                      const struct ir_block *to)
{
    for (const struct ir_block *loop = from->loop; loop && !ir_loop_holds(loop, to);
         loop = loop->outer)
        from = loop;
    bool reached[to->id - from->id + 1];
    reached[0] = true;
    for (uint32_t id = from->id + 1; id <= to->id; id++) {
        reached[id - from->id] = false;
        LIST_EACH (before, module->blocks.items[id]->predecessors)
            if ((*before)->id >= from->id && (*before)->id < id)
                reached[id - from->id] |= reached[(*before)->id - from->id];
    }
    return reached[to->id - from->id];
}

/* Those of the entry's lanes that may yet come to the gather op of `moment`, in its laps. */
static uint64_t may_come(const struct gathering *gathering, struct entry entry,
                         struct moment moment)
{
    const struct ir_op *op = gathering->module->ops[entry.next];
    bool in_this_lap =
        op->id <= moment.op->id && can_reach(gathering->module, op->block, moment.op->block);
    struct lanes all = {first_lanes(gathering->table->width),
                        entry.sub_group * gathering->table->width};
    if (!item_set_among(&gathering->counting, all))
        return in_this_lap ? entry.lanes : 0;
    EACH_LANE (lane, entry.lanes) {
        int32_t lead = lead_in_laps(gathering, moment_of(gathering, entry, lane), moment);
        if (lead > 0 || (lead == 0 && !in_this_lap))
            entry.lanes &= ~lane_bit(lane);
    }
    return entry.lanes;
}

static struct moment missed_moment(const struct gathering *gathering, struct gathered_item *item)
{
    return (struct moment){item->missed.gather, item->laps + gathering->module->lap_depth};
}

/* False if the lane has come to the shuffle that it missed, and that changes a result. */
static bool check_missed(struct gathering *gathering, struct entry entry, uint64_t lane)
{
    struct lanes own = with_mask(table_lanes(gathering->table, entry), lane_bit(lane));
    struct gathered_item *item = item_at(gathering, own.base + lane);
    struct moment missed = missed_moment(gathering, item);
    entry.lanes = own.mask;
    if (may_come(gathering, entry, missed))
        return true;
    item_set_remove(&gathering->left_behind, own);
    if (entry.next != missed.op->id + 1 ||
        lead_in_laps(gathering, moment_of(gathering, entry, lane), missed) ||
        !(item->missed.was_read || item->missed.gone & lane_bit(item->source)))
        return true;
    gathering->late = with_mask(own, gathering->late.mask | own.mask);
    gathering->missed = item->missed;
    return false;
}

bool gathering_wait(struct gathering *gathering, struct entry entry, const uint64_t *sources)
{
    struct lanes lanes = table_lanes(gathering->table, entry);
    table_add(gathering->table, entry);
    if (!start_using(gathering))
        return false;
    item_set_add(&gathering->waiting, lanes);
    EACH_LANE (lane, lanes.mask)
        item_at(gathering, lanes.base + lane)->source =
            (sources ? sources[lane] : lane) & (gathering->table->width - 1);
    bool is_in_time = true;
    EACH_LANE (lane, item_set_among(&gathering->left_behind, lanes))
        is_in_time &= check_missed(gathering, entry, lane);
    return is_in_time;
}

static struct company whole_company(const struct gathering *gathering, uint32_t item)
{
    const struct divergence_table *table = gathering->table;
    uint32_t sub_group = item / table->width, lane = item % table->width;
    struct company company = {0};
    uint64_t about_to_run = 0;
    EACH_ENTRY (entry, table, sub_group)
        if (entry->lanes & lane_bit(lane)) {
            company.entry = *entry;
            company.entry.lanes = item_set_among(&gathering->waiting, table_lanes(table, *entry));
            about_to_run = entry->lanes & ~company.entry.lanes;
        }
    company.entry.lanes = in_step_with(gathering, company.entry, lane);
    struct moment moment = {gathering->module->ops[company.entry.next - 1],
                            item_at(gathering, item)->laps};
    /* Lanes that were made ready here must run first, or the two would become one entry. */
    company.awaited = about_to_run;
    EACH_ENTRY (entry, table, sub_group)
        company.awaited |= may_come(gathering, *entry, moment);
    return company;
}

static void release(struct gathering *gathering, struct entry entry)
{
    item_set_remove(&gathering->waiting, table_lanes(gathering->table, entry));
    item_set_add(&gathering->table->ready, table_lanes(gathering->table, entry));
}

void gathering_settle(struct gathering *gathering, uint32_t sub_group)
{
    struct lanes all = {first_lanes(gathering->table->width), sub_group * gathering->table->width};
    for (uint64_t left = item_set_among(&gathering->waiting, all); left;) {
        struct company company = whole_company(gathering, all.base + __builtin_ctzll(left));
        if (!company.awaited)
            release(gathering, company.entry);
        left &= ~company.entry.lanes;
    }
}

/* `lanes`, and those of the company that read them or are read by them, however indirectly. */
static uint64_t tied_to(const struct gathering *gathering, struct lanes company, uint64_t lanes)
{
    for (uint64_t before = 0; before != lanes;) {
        before = lanes;
        EACH_LANE (lane, company.mask) {
            uint64_t source = lane_bit(item_at(gathering, company.base + lane)->source);
            if ((lane_bit(lane) | source) & lanes)
                lanes |= lane_bit(lane) | (source & company.mask);
        }
    }
    return lanes;
}

struct company gathering_company(const struct gathering *gathering, uint32_t item)
{
    struct company company = whole_company(gathering, item);
    uint64_t free =
        company.entry.lanes &
        ~tied_to(gathering, table_lanes(gathering->table, company.entry), company.awaited);
    company.reads_awaited = !free;
    company.entry.lanes = free ?: company.entry.lanes;
    return company;
}

void gathering_go_without(struct gathering *gathering, struct company company)
{
    const struct divergence_table *table = gathering->table;
    const struct ir_op *gather = gathering->module->ops[company.entry.next - 1];
    struct lanes gone = table_lanes(table, company.entry);
    release(gathering, company.entry);
    if (!gather->operand_count)
        return;
    uint64_t read = 0;
    EACH_LANE (lane, gone.mask)
        read |= lane_bit(item_at(gathering, gone.base + lane)->source);
    const struct laps *laps = item_at(gathering, gone.base + __builtin_ctzll(gone.mask))->laps;
    /* A lane remembers only the first shuffle that it may still come to. */
    EACH_LANE (lane, company.awaited) {
        struct gathered_item *item = item_at(gathering, gone.base + lane);
        struct entry own = {lane_bit(lane), table_find(table, gone.base + lane),
                            company.entry.sub_group};
        if (item_set_has(&gathering->left_behind, gone.base + lane) &&
            may_come(gathering, own, missed_moment(gathering, item)))
            continue;
        item->missed = (struct missed_shuffle){gather, gathering->module->ops[own.next - 1],
                                               gone.mask, read >> lane & 1};
        memcpy(item->laps + gathering->module->lap_depth, laps, laps_bytes(gathering));
        item_set_add(&gathering->left_behind, with_mask(gone, own.lanes));
    }
}
