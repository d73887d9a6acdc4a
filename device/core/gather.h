/* Gathering: the lanes that the source's control flow brings to a cross-lane op together wait for
 * one another there, although a stall has parted them.
 *
 * A lane's moment is its lap in each loop around it, and then its instruction pointer. Lanes at a
 * gather op wait for every lane at an earlier moment that can still reach the op, and go on with
 * those at the same moment. Laps are counted only while a sub-group's lanes are parted. */
#pragma once

#include "device/core/divergence.h"

/* A shuffle that went on without a lane, which must then not come to it. */
struct missed_shuffle {
    const struct ir_op *gather; /* NULL if there is none */
    const struct ir_op *stall;  /* that the lane was held up at */
    uint64_t gone;              /* the lanes that went on */
    bool was_read;              /* by one of those */
};

struct gathering {
    const struct ir_module *module;
    struct divergence_table *table;
    struct item_set waiting;
    struct item_set counting;    /* have counted a lap */
    struct item_set left_behind; /* have missed a shuffle */

    /* By work-item, allocated on first use. */
    struct gathered_item *items;
    size_t capacity; /* in bytes */
    bool is_in_use, is_out_of_memory;

    /* The lanes that came to a shuffle too late, which is a deadlock. */
    struct lanes late;
    struct missed_shuffle missed;
};

void gathering_reset(struct gathering *gathering, const struct ir_module *module);

/* The lowest op that other lanes of the running entry's sub-group stand after; NOWHERE if there are
 * none, and 0 if its own lanes may be at different moments. See ir_gather_reach. */
uint32_t gathering_behind(struct gathering *gathering, struct entry entry);

/* These return false if memory runs out, and the second also if its lanes are `late`. The entry
 * stands after `op`, and `sources` holds by lane the lanes that a shuffle reads. */
bool gathering_count_lap(struct gathering *gathering, struct entry entry, const struct ir_op *op);
bool gathering_wait(struct gathering *gathering, struct entry entry, const uint64_t *sources);

/* Makes the sub-group's waiting lanes ready, where nobody is missing any more. */
void gathering_settle(struct gathering *gathering, uint32_t sub_group);

/* Lanes that wait together, and those that they wait for. */
struct company {
    struct entry entry;
    uint64_t awaited;
    bool reads_awaited; /* by a shuffle */
};

/* The company of a waiting work-item. If part of it shuffles only within itself, that part. */
struct company gathering_company(const struct gathering *gathering, uint32_t item);

/* Makes a company ready without the lanes that it waits for. */
void gathering_go_without(struct gathering *gathering, struct company company);
