/* Compares an access with the records of its cells, and decides which of them to keep. */
#include "device/check/crowds.h"

#include <string.h>

/* With only work-group barriers, an access that races with any of several unordered ones of one
 * kind races with one of any two, provided that those are of different work-groups if any are.
 * Returns whether the newcomer has been dealt with by that rule. */
static inline bool joins_peers(const struct entrant *entrant, uint64_t *kept, unsigned count)
{
    const struct arrival *arrival = entrant->arrival;
    unsigned group_shift = arrival->archive->agent_shift + arrival->order->launch->item_bits;
    uint64_t *peers[RECORDS_IN_CELL];
    unsigned found = 0;
    for (unsigned i = 0; i < count; i++)
        if (!((kept[i] ^ entrant->record) & RECORD_KIND))
            peers[found++] = &kept[i];
    if (found < 2)
        return false;
    if (!((*peers[0] ^ *peers[1]) >> group_shift) && (*peers[0] ^ entrant->record) >> group_shift)
        *peers[1] = entrant->record;
    return true;
}

static inline void enter_cell(struct entrant *entrant, uint64_t *first)
{
    const struct arrival *arrival = entrant->arrival;
    struct sparse *records = arrival->history->records;
    uint64_t old[RECORDS_IN_CELL] = {*first}, kept[RECORDS_IN_CELL + 1] = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < RECORDS_IN_CELL; i++) {
        if (i && !(old[i] = sparse_get(&records[i], entrant->cell)))
            break;
        if (outlasts(entrant, old[i]))
            kept[count++] = old[i];
    }
    arrival->archive->is_incomplete |= arrival->history->has_forgotten && !entrant->has_raced &&
                                       old[RECORDS_IN_CELL - 1] &&
                                       conflicts(entrant->record, old[RECORDS_IN_CELL - 1]);
    if (count < 2 || arrival->archive->keeps_everyone || !joins_peers(entrant, kept, count))
        kept[count++] = entrant->record;
    if (count > RECORDS_IN_CELL) {
        uint64_t crowd = form_crowd(arrival->archive, kept, count);
        arrival->history->has_crowds |= crowd;
        arrival->history->has_forgotten |= !crowd;
        kept[0] = crowd ?: kept[0];
        kept[1] = crowd ? 0 : kept[1];
        kept[2] = crowd ? 0 : entrant->record;
    }
    *first = kept[0];
    for (unsigned i = 1; i < RECORDS_IN_CELL; i++)
        if (kept[i] != old[i])
            *sparse_at(&records[i], arrival->archive->crowds.arena, entrant->cell) = kept[i];
}

/* What the quick cases need to know, where no store to a record can seem to change it. */
struct shortcuts {
    uint64_t agent_bits, group_bits, time_bits;
    uint64_t barrier_time; /* in its place in a record */
    bool drops_readers;
};

static struct shortcuts shortcuts_for(const struct arrival *arrival)
{
    const struct archive *archive = arrival->archive;
    uint64_t agent_bits = UINT64_MAX << archive->agent_shift;
    return (struct shortcuts){
        .agent_bits = agent_bits,
        .group_bits = agent_bits << arrival->order->launch->item_bits,
        .time_bits = archive->last_time << archive->time_shift,
        .barrier_time = arrival->order->outlooks[arrival->domain].barrier_time
                        << archive->time_shift,
        .drops_readers = !archive->keeps_everyone && !(arrival->first_record & RECORD_WRITES),
    };
}

/* The plainest ways in which one access happens before another. */
static inline bool plainly_before(struct shortcuts quick, uint64_t earlier, uint64_t later)
{
    return !((earlier ^ later) & quick.group_bits) &&
           ((earlier & quick.time_bits) < quick.barrier_time ||
            !((earlier ^ later) & quick.agent_bits || (earlier | later) & RECORD_ASYNC));
}

static inline bool are_peers(struct shortcuts quick, uint64_t one, uint64_t other)
{
    return one && !((one ^ other) & (quick.group_bits | quick.time_bits | RECORD_KIND));
}

/* Does what enter_cell would for the two commonest cases, or returns false: an access that replaces
 * the only one before it, and a read that two others already stand for. */
static inline bool enter_quickly(struct shortcuts quick, struct sparse *records, uint64_t cell,
                                 uint64_t *first, uint64_t record)
{
    if (!plainly_before(quick, *first, record))
        return false;
    uint64_t second = sparse_get(&records[1], cell);
    if (!second && covers(record, *first)) {
        *first = record;
        return true;
    }
    return quick.drops_readers && are_peers(quick, second, record) &&
           are_peers(quick, sparse_get(&records[2], cell), record);
}

__attribute__((flatten)) void history_add(const struct arrival *arrival)
{
    const struct arrival own = *arrival;
    struct shortcuts quick = shortcuts_for(arrival);
    struct sparse *records = own.history->records;
    struct arena *arena = own.archive->crowds.arena;
    const uint32_t *ticks = own.order->ticks;
    unsigned agent_shift = own.archive->agent_shift;
    EACH_LANE (lane, own.lanes) {
        uint64_t start = own.origin + own.offsets[lane],
                 last = (start + own.bytes - 1) >> own.cell_shift;
        uint64_t record = own.first_record + (lane << agent_shift);
        if (ticks)
            record += (uint64_t)ticks[own.first_item + lane] << own.archive->time_shift;
        for (uint64_t cell = start >> own.cell_shift; cell <= last; cell++) {
            uint64_t *first = sparse_at(records, arena, cell);
            if (!*first)
                *first = record;
            else if (*first & CROWD_BIT)
                *first =
                    enter_crowd(&(struct entrant){arrival, lane, cell, .record = record}, *first);
            else if (!enter_quickly(quick, records, cell, first, record))
                enter_cell(&(struct entrant){arrival, lane, cell, .record = record}, first);
        }
    }
}

/* Keeps just the records that no other covers. Returns how many. */
static unsigned condense_cell(uint64_t *const chunks[RECORDS_IN_CELL], size_t cell)
{
    uint64_t kept[RECORDS_IN_CELL] = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < RECORDS_IN_CELL && chunks[i] && chunks[i][cell]; i++) {
        uint64_t record = chunks[i][cell];
        unsigned place = 0;
        while (place < count && !covers(kept[place], record) && !covers(record, kept[place]))
            place++;
        if (place == count || !covers(kept[place], record))
            kept[place] = record;
        count += place == count;
    }
    for (unsigned i = 0; i < RECORDS_IN_CELL && chunks[i]; i++)
        chunks[i][cell] = kept[i];
    return count;
}

void history_condense(struct history *history)
{
    enum { FEWEST_CHUNKS = 16, SHARE_OF_ALL = 32 };
    struct sparse *records = history->records;
    uint64_t all = sparse_chunk_count(&records[1]);
    if (records[1].chunks_in_use <
        2 * history->chunks_after_condensing + FEWEST_CHUNKS + all / SHARE_OF_ALL)
        return;
    for (uint64_t chunk = 0; chunk < all; chunk++) {
        if (!records[1].chunks[chunk])
            continue;
        uint64_t *const chunks[] = {records[0].chunks[chunk], records[1].chunks[chunk],
                                    records[2].chunks ? records[2].chunks[chunk] : NULL};
        unsigned most = 1;
        for (size_t cell = 0; cell < sparse_chunk_length(records); cell++) {
            unsigned count = condense_cell(chunks, cell);
            most = count > most ? count : most;
        }
        for (unsigned i = most; i < RECORDS_IN_CELL && chunks[i]; i++)
            sparse_give_back(&records[i], chunk);
    }
    history->chunks_after_condensing = records[1].chunks_in_use;
}

void history_init(struct history *history, uint64_t cells)
{
    for (unsigned i = 0; i < RECORDS_IN_CELL; i++)
        history->records[i] = (struct sparse){.length = cells};
}

void history_clear(struct history *history, struct archive *archive)
{
    for (struct sparse *words = history->records; words < history->records + RECORDS_IN_CELL;
         words++) {
        size_t length = sparse_chunk_length(words);
        for (uint64_t i = 0; i < sparse_chunk_count(words); i++) {
            uint64_t *chunk = words->chunks[i];
            for (size_t j = 0; chunk && history->has_crowds && j < length; j++)
                if (chunk[j] & CROWD_BIT)
                    disperse_crowd(archive, chunk[j]);
            if (chunk)
                memset(chunk, 0, length * sizeof(*chunk));
        }
    }
    history->has_crowds = history->has_forgotten = false;
}
