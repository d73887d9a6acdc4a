/* The bytes that a search's trials have written, with what they held before. No other byte is put
 * back, since the host may be using it. */
#pragma once

#include "compiler/base/map.h"

#include <stdbool.h>

enum { UNDO_LINE = 64 };

struct undo_line {
    struct undo_line *next;
    uint8_t *start;
    uint64_t written; /* a bit for each byte */
    bool is_shadow;   /* of the checkers, and no result */
    uint8_t before[UNDO_LINE], usual[UNDO_LINE];
};

struct undo {
    struct map by_address;
    struct undo_line *lines, *last;
};

/* Before they are written. Reading them may fault. */
void undo_log(struct undo *undo, struct arena *arena, uint64_t address, uint64_t count,
              bool is_shadow);
void undo_all(const struct undo *undo);

/* Takes memory as it stands for the usual results. */
void remember_results(struct undo *undo);

/* The lowest address at which memory now differs from those, or 0. */
uint64_t first_difference(const struct undo *undo);
