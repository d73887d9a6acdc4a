/* Keeps states and moves in one stretch of memory, and finds a state by its bytes. */
#include "device/engines/vector/moves.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_MOVES = 8 /* from one state */, FIRST_CREDIT = 32 << 10 /* for each work-group */ };

static void forget_all(struct moves *moves)
{
    memset(moves->buckets, 0, sizeof(moves->buckets));
    moves->start = (struct state *)moves->memory;
    *moves->start = (struct state){.call.is_whole_group = true};
    moves->used = sizeof(struct state);
}

void moves_reset(struct moves *moves, uint64_t groups)
{
    forget_all(moves);
    moves->credit =
        groups < MOVES_BYTES / FIRST_CREDIT ? (int64_t)groups * FIRST_CREDIT : MOVES_BYTES;
}

static bool is_same(const struct state *a, const struct state *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0 &&
           memcmp(&a->call.entry, &b->call.entry, sizeof(struct entry)) == 0 &&
           a->call.behind == b->call.behind;
}

struct state *moves_state(struct moves *moves, const struct scheduler *scheduler, struct call call)
{
    struct state *state = (struct state *)(moves->memory + moves->used);
    size_t end = moves->used + sizeof(*state), room = end < MOVES_BYTES ? MOVES_BYTES - end : 0;
    size_t size = scheduler_save(scheduler, state->bytes, room);
    moves->credit -= (int64_t)size;
    if (size > room) {
        forget_all(moves);
        return NULL;
    }
    struct state **bucket = &moves->buckets[XXH3_64bits(state->bytes, size) % MOVES_BUCKETS];
    *state = (struct state){call, .next_in_bucket = *bucket, .size = size};
    for (struct state *known = *bucket; known; known = known->next_in_bucket)
        if (is_same(known, state))
            return known;
    moves->used = round_up(end + size, 8);
    return *bucket = state;
}

void moves_add(struct moves *moves, struct state *from, const struct frame *frame, struct state *to)
{
    size_t stop_bytes = frame->stop_count * sizeof(struct stop);
    size_t operand_bytes = frame->operand_count * sizeof(uint64_t);
    size_t end = round_up(moves->used + sizeof(struct move) + stop_bytes + operand_bytes, 8);
    struct move **link = &from->moves;
    for (unsigned count = 1; *link; link = &(*link)->next)
        if (count++ == MOST_MOVES)
            return;
    if (end > MOVES_BYTES)
        return;
    struct move *move = *link = (struct move *)(moves->memory + moves->used);
    *move = (struct move){to, NULL, frame->stop_count, frame->operand_count};
    memcpy(mempcpy(move->stops, frame->stops, stop_bytes), frame->operands, operand_bytes);
    moves->used = end;
}
