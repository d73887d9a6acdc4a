/* A crowd is a list of rows, one for each kind of record, so that an access need not look at the
 * million others that cannot conflict with it. */
#include "device/check/crowds.h"

#include <string.h>

enum { FIRST_ROW_BYTES = 64, SAMPLE = 4, CREDIT_PER_ACCESS = 64 };

/* Work-items of one work-group that know the same. */
struct standpoint {
    uint64_t first_agent;
    uint32_t barrier_time, knowledge;
};

struct row {
    struct row *next;
    struct standpoint cleared; /* all the records happen before those who stand there */
    uint32_t count;
    uint8_t size_class, kind;
    bool has_forgotten, is_cleared;
    uint64_t records[];
};

static size_t row_bytes(const struct row *row)
{
    return (size_t)1 << row->size_class;
}

static bool is_full(const struct row *row)
{
    return sizeof(*row) + (row->count + 1) * sizeof(uint64_t) > row_bytes(row);
}

static bool has_room(const struct archive *archive, size_t bytes)
{
    return archive->crowds.bytes_in_use + bytes <= archive->most_crowd_bytes;
}

static void grow(struct archive *archive, struct row **link)
{
    struct row *old = *link;
    if (!has_room(archive, row_bytes(old)))
        return;
    *link = memcpy(pool_take(&archive->crowds, 2 * row_bytes(old)), old, row_bytes(old));
    (*link)->size_class++;
    pool_give(&archive->crowds, old, row_bytes(old));
}

static void add_record(struct archive *archive, struct row **link, uint64_t record)
{
    while (*link && (*link)->kind != (record & RECORD_KIND))
        link = &(*link)->next;
    if (!*link) {
        *link = pool_take(&archive->crowds, FIRST_ROW_BYTES);
        **link =
            (struct row){.size_class = size_class(FIRST_ROW_BYTES), .kind = record & RECORD_KIND};
    }
    if (is_full(*link))
        grow(archive, link);
    struct row *row = *link;
    row->is_cleared = false;
    row->has_forgotten |= is_full(row);
    row->count += !is_full(row);
    row->records[row->count - 1] = record;
}

uint64_t form_crowd(struct archive *archive, const uint64_t *records, unsigned count)
{
    struct row *first = NULL;
    if (!has_room(archive, FIRST_ROW_BYTES))
        return 0;
    for (unsigned i = 0; i < count; i++)
        add_record(archive, &first, records[i]);
    return CROWD_BIT | (uintptr_t)first;
}

/* Meets the last `count` records. */
static void sift(struct entrant *entrant, struct row *row, uint32_t count)
{
    uint32_t end = row->count;
    row->count -= count < end ? count : end;
    for (uint32_t i = row->count; i < end; i++)
        if (outlasts(entrant, row->records[i]))
            row->records[row->count++] = row->records[i];
}

static struct standpoint standpoint_of(const struct entrant *entrant)
{
    const struct arrival *arrival = entrant->arrival;
    const struct outlook *outlook = &arrival->order->outlooks[arrival->domain];
    return (struct standpoint){
        arrival->order->first_agent, outlook->barrier_time,
        outlook->knows_any ? knowledge_serial(outlook->known[arrival->first_item + entrant->lane])
                           : 0};
}

static bool all_are_ordered(const struct entrant *entrant, const struct row *row)
{
    const struct arrival *arrival = entrant->arrival;
    for (uint32_t i = 0; i < row->count; i++)
        if (!is_ordered(arrival->order, arrival->domain, arrival->first_item + entrant->lane,
                        record_agent(arrival->archive, row->records[i]),
                        record_time(arrival->archive, row->records[i])))
            return false;
    return true;
}

/* Returns whether it met all that the row stands for. Atomics that did not race among themselves
 * are within one scope, so a few stand for all towards another atomic. */
static bool meet_conflicts(struct entrant *entrant, struct row *row)
{
    struct archive *archive = entrant->arrival->archive;
    struct standpoint own = standpoint_of(entrant);
    if (entrant->record & row->kind & RECORD_ATOMIC) {
        sift(entrant, row, SAMPLE);
        return true;
    }
    bool is_covered = covers(entrant->record, row->kind);
    if (!is_covered && row->is_cleared && !memcmp(&own, &row->cleared, sizeof(own)))
        return !row->has_forgotten;
    if (archive->credit < 0 && row->count > CREDIT_PER_ACCESS) {
        sift(entrant, row, SAMPLE);
        return false;
    }
    archive->credit -= row->count;
    row->cleared = own;
    row->is_cleared = !is_covered && own.knowledge && all_are_ordered(entrant, row);
    if (!row->is_cleared)
        sift(entrant, row, row->count);
    return !row->has_forgotten;
}

/* A full row grows unless sifting frees half of it, so each record costs few looks. */
static void make_room(struct entrant *entrant, struct row **link)
{
    struct archive *archive = entrant->arrival->archive;
    struct row *row = *link;
    uint32_t count = row->count;
    if (follows_update(entrant, row->kind)) {
        sift(entrant, row, count);
    } else if (is_full(row) && !row->has_forgotten) {
        sift(entrant, row, count);
        if (row->count > count / 2)
            grow(archive, link);
    }
}

uint64_t enter_crowd(struct entrant *entrant, uint64_t first_word)
{
    struct archive *archive = entrant->arrival->archive;
    struct row *first = (struct row *)(first_word & ~CROWD_BIT);
    bool has_met_all = true;
    archive->credit += CREDIT_PER_ACCESS;
    for (struct row **link = &first; *link;) {
        if (conflicts(entrant->record, (*link)->kind))
            has_met_all &= meet_conflicts(entrant, *link);
        if ((*link)->kind == (entrant->record & RECORD_KIND))
            make_room(entrant, link);
        struct row *row = *link;
        if (row->count) {
            link = &row->next;
        } else {
            *link = row->next;
            pool_give(&archive->crowds, row, row_bytes(row));
        }
    }
    archive->is_incomplete |= !has_met_all && !entrant->has_raced;
    if (!first)
        return entrant->record;
    add_record(archive, &first, entrant->record);
    return CROWD_BIT | (uintptr_t)first;
}

void disperse_crowd(struct archive *archive, uint64_t first_word)
{
    for (struct row *row = (struct row *)(first_word & ~CROWD_BIT), *next; row; row = next) {
        next = row->next;
        pool_give(&archive->crowds, row, row_bytes(row));
    }
}
