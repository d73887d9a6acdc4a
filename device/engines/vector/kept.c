/* Splits and compares the records of kept scalars. */
#include "device/engines/vector/kept.h"

#include <string.h>

uint64_t take_agreeing(struct kept *kept, uint32_t record_words, uint32_t scalars, uint64_t lanes)
{
    size_t bytes = scalars * sizeof(uint64_t);
    /* Afterwards each record has only lanes of the entry, or none. */
    EACH_LANE (first, kept->firsts) {
        uint64_t *record = kept->records + first * record_words;
        uint64_t parted = *record & (lanes & lane_bit(first) ? ~lanes : lanes);
        if (!parted)
            continue;
        uint64_t *copy = kept->records + (uint64_t)__builtin_ctzll(parted) * record_words;
        memcpy(copy + 1, record + 1, bytes);
        *copy = parted;
        *record &= ~parted;
        kept->firsts |= parted & -parted;
    }
    const uint64_t *own = kept->records + (uint64_t)__builtin_ctzll(lanes) * record_words;
    uint64_t agreeing = 0;
    EACH_LANE (first, kept->firsts & lanes) {
        const uint64_t *record = kept->records + first * record_words;
        agreeing |= memcmp(record + 1, own + 1, bytes) == 0 ? *record : 0;
    }
    kept->firsts &= ~agreeing;
    return agreeing;
}
