/* The scalars that lanes keep at a stop. Lanes that have stopped at one op at different times are
 * one entry, but vector code can take together only those whose scalars agree. */
#pragma once

#include "compiler/codegen/frame.h"
#include "device/base/item_set.h"

uint64_t take_agreeing(struct kept *kept, uint32_t record_words, uint32_t scalars, uint64_t lanes);

/* Returns those of `lanes` that agree with the first, whose record then holds their `scalars`. */
static inline uint64_t take_kept(struct kept *kept, uint32_t record_words, uint32_t scalars,
                                 uint64_t lanes)
{
    uint64_t first = __builtin_ctzll(lanes);
    if (!(kept->firsts & lane_bit(first)) || kept->records[first * record_words] != lanes)
        return take_agreeing(kept, record_words, scalars, lanes);
    kept->firsts &= ~lanes;
    return lanes;
}
