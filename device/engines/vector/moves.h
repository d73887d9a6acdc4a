/* What a core remembers of its schedulers' answers.
 *
 * The scheduler is a state machine: its state and a call's stops decide the next entry. The
 * work-groups of a launch, and the trips of a loop, mostly pass through the same few states. So the
 * core saves each state that it meets, with the moves that have led on from it, and then follows
 * those without the scheduler. Stops that it has not seen in a state go to the scheduler itself,
 * which is first loaded with that state. So does every misuse, and whatever ends in a deadlock. */
#pragma once

#include "compiler/codegen/frame.h"
#include "device/core/snapshot.h"

#include <string.h>

/* What the engine needs to call vector code for an entry that the scheduler has given it. */
struct call {
    struct entry entry; /* at the kernel's start, `next` is 0 */
    uint32_t behind;    /* see struct frame */
    uint32_t scalars;   /* that its lanes have kept */
    bool is_whole_group;
};

struct state {
    struct call call;
    struct move *moves;
    struct state *next_in_bucket;
    size_t size;
    char bytes[]; /* of the scheduler, with the entry taken */
};

struct move {
    struct state *to; /* NULL if all work-items have then returned */
    struct move *next;
    uint32_t stop_count, operand_count;
    struct stop stops[]; /* and then their operands */
};

enum { MOVES_BYTES = 4 << 20, MOVES_BUCKETS = 1024 };

struct moves {
    struct state *start; /* of a work-group; it has no bytes */
    int64_t credit;      /* bytes that may be saved; see moves_earn */
    size_t used;
    struct state *buckets[MOVES_BUCKETS];
    _Alignas(8) char memory[MOVES_BYTES];
};

/* For a core that may run so many work-groups. */
void moves_reset(struct moves *moves, uint64_t groups);

/* States that never come again must cost little beside the scheduler's own work, so each call pays
 * for a few bytes. */
static inline void moves_earn(struct moves *moves)
{
    moves->credit += 32;
}

static inline const struct move *find_move(const struct state *from, const struct frame *frame)
{
    for (const struct move *move = from->moves; move; move = move->next) {
        if (move->stop_count != frame->stop_count)
            continue;
        /* Equal stops have equally many operands. */
        const uint64_t *operands = (const uint64_t *)(move->stops + move->stop_count);
        uint64_t differences = 0;
        for (uint32_t i = 0; i < move->stop_count; i++)
            differences |= memcmp(&move->stops[i], &frame->stops[i], sizeof(struct stop)) != 0;
        for (uint32_t i = 0; i < move->operand_count; i++)
            differences |= operands[i] ^ frame->operands[i];
        if (!differences)
            return move;
    }
    return NULL;
}

/* Finds or saves the scheduler's state. NULL if there is no room, in which case all other states
 * are forgotten too. */
struct state *moves_state(struct moves *moves, const struct scheduler *scheduler, struct call call);

/* Remembers where the frame's stops have led, if there is room. */
void moves_add(struct moves *moves, struct state *from, const struct frame *frame,
               struct state *to);
