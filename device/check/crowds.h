/* The records of a cell that has too many for its own words, and the rule by which a newcomer
 * meets any one record. */
#pragma once

#include "device/check/history.h"

/* A cell's first word points at its crowd if it has this bit. */
#define CROWD_BIT (UINT64_C(1) << 63)

/* One lane, at one cell. */
struct entrant {
    const struct arrival *arrival;
    unsigned lane;
    uint64_t cell, record;
    bool has_raced;
};

static inline bool conflicts(uint64_t one, uint64_t other)
{
    return (one | other) & RECORD_WRITES &&
           (!(one & other & RECORD_ATOMIC) || (one | other) & RECORD_WEAK);
}

/* Whatever conflicts with the earlier conflicts with the later too. */
static inline bool covers(uint64_t later, uint64_t earlier)
{
    return !(earlier & ~later & RECORD_WRITES) &&
           (!(later & RECORD_ATOMIC) ||
            (earlier & RECORD_ATOMIC && !(earlier & ~later & RECORD_WEAK)));
}

/* An async copy belongs to the work-group, whichever work-item carries out that part of it. */
static inline bool comes_after(const struct entrant *entrant, uint64_t earlier)
{
    const struct arrival *arrival = entrant->arrival;
    uint64_t agent = record_agent(arrival->archive, earlier);
    if (agent == record_agent(arrival->archive, entrant->record) &&
        !((earlier | entrant->record) & RECORD_ASYNC))
        return true;
    return is_ordered(arrival->order, arrival->domain, arrival->first_item + entrant->lane, agent,
                      record_time(arrival->archive, earlier));
}

static inline bool follows_update(const struct entrant *entrant, uint64_t earlier)
{
    return entrant->arrival->follows_updates && earlier & RECORD_ATOMIC && earlier & RECORD_WRITES;
}

/* Tells of a conflict. Returns whether the earlier record is still needed. */
static inline bool outlasts(struct entrant *entrant, uint64_t earlier)
{
    const struct arrival *arrival = entrant->arrival;
    bool is_covered = covers(entrant->record, earlier),
         conflict = conflicts(entrant->record, earlier);
    if (!is_covered && !conflict)
        return true;
    if (comes_after(entrant, earlier))
        return !is_covered;
    bool races = conflict && !arrival->conflict(arrival, entrant->lane, entrant->cell, earlier);
    entrant->has_raced |= races;
    return !is_covered || (!races && !follows_update(entrant, earlier));
}

/* Each of these two returns the cell's new first word. The first gives 0 if there is no room. */
uint64_t form_crowd(struct archive *archive, const uint64_t *records, unsigned count);
uint64_t enter_crowd(struct entrant *entrant, uint64_t first_word);
void disperse_crowd(struct archive *archive, uint64_t first_word);
