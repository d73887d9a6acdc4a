/* Counts the distinct lines and words of an access, in a hash table that is never cleared. */
#include "device/model/traffic.h"

#include "device/options/description.h"

#include <string.h>

_Static_assert(SEEN_PLACES > IR_MAX_WIDTH * (IR_MAX_COMPONENTS * sizeof(uint64_t) / BANK_BYTES + 1),
               "the words of the widest access must fit");

static bool is_new(struct seen_units *seen, uint64_t unit)
{
    uint64_t place = unit * UINT64_C(0x9e3779b97f4a7c15) >> (64 - __builtin_ctz(SEEN_PLACES));
    for (; seen->places[place].generation == seen->generation; place = (place + 1) % SEEN_PLACES)
        if (seen->places[place].unit == unit)
            return false;
    seen->places[place].unit = unit;
    seen->places[place].generation = seen->generation;
    return true;
}

/* Memory is cut into units of 2 to the `shift` bytes. `unit` is each that a lane touches. */
#define EACH_UNIT(unit, traffic, lane, shift)                                                  \
    for (uint64_t unit = (traffic)->addresses[lane] >> (shift),                                \
                  unit##_end = unit + ((((traffic)->addresses[lane] & (lane_bit(shift) - 1)) + \
                                        (traffic)->bytes - 1) >>                               \
                                       (shift));                                               \
         unit <= unit##_end; unit++)

static uint32_t count_repeated_addresses(struct seen_units *seen, const struct traffic *traffic)
{
    uint32_t repeated = 0;
    seen->generation++;
    EACH_LANE (lane, traffic->lanes)
        repeated += !is_new(seen, traffic->addresses[lane]);
    return repeated;
}

/* Of the units from the lowest that is touched to the highest. */
static uint64_t count_spanned(const struct traffic *traffic, unsigned shift)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    EACH_LANE (lane, traffic->lanes) {
        uint64_t address = traffic->addresses[lane];
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
    }
    return ((highest - lowest + (lowest & (lane_bit(shift) - 1)) + traffic->bytes - 1) >> shift) +
           1;
}

uint32_t count_transactions(struct seen_units *seen, const struct traffic *traffic,
                            uint32_t line_bytes)
{
    uint32_t count = traffic->modifies ? count_repeated_addresses(seen, traffic) : 0;
    unsigned shift = (unsigned)__builtin_ctz(line_bytes);
    uint64_t previous = UINT64_MAX;
    seen->generation++;
    EACH_LANE (lane, traffic->lanes)
        EACH_UNIT (line, traffic, lane, shift) {
            count += line != previous && is_new(seen, line);
            previous = line;
        }
    return count;
}

static bool pairs_agree(const struct traffic *traffic, unsigned distance)
{
    EACH_LANE (lane, traffic->lanes)
        if (traffic->lanes >> (lane ^ distance) & 1 &&
            traffic->addresses[lane] != traffic->addresses[lane ^ distance])
            return false;
    return true;
}

/* Neighbours that ask for the same bytes make one request. */
uint32_t serve_in_phases(const struct traffic *traffic, uint32_t width, uint32_t phase_bytes,
                         phase_server *serve, void *context)
{
    struct traffic phase = *traffic;
    phase.bytes = traffic->bytes < WIDEST_ACCESS ? traffic->bytes : WIDEST_ACCESS;
    uint32_t lanes = phase_bytes / phase.bytes, sum = 0;
    if (!lanes)
        return serve(context, traffic);
    lanes *= lanes < width && (pairs_agree(traffic, 1) || pairs_agree(traffic, 2)) ? 2 : 1;
    for (uint32_t first = 0; first < width; first += lanes)
        if ((phase.lanes = traffic->lanes & first_lanes(lanes < width ? lanes : width) << first))
            sum += serve(context, &phase);
    return sum * ((traffic->bytes + phase.bytes - 1) / phase.bytes);
}

struct bank_passes count_bank_passes(struct seen_units *seen, const struct traffic *traffic,
                                     uint32_t banks)
{
    unsigned shift = (unsigned)__builtin_ctz(BANK_BYTES);
    if (!traffic->modifies && count_spanned(traffic, shift) <= banks)
        return (struct bank_passes){1, 1};

    uint16_t by_bank[MOST_BANKS];
    memset(by_bank, 0, banks * sizeof(*by_bank));
    uint32_t words = 0, most = 0;
    uint64_t previous = UINT64_MAX;
    seen->generation++;
    EACH_LANE (lane, traffic->lanes)
        EACH_UNIT (word, traffic, lane, shift) {
            if (!traffic->modifies && (word == previous || !is_new(seen, word)))
                continue;
            uint32_t served = ++by_bank[word & (banks - 1)];
            most = served > most ? served : most;
            previous = word;
            words++;
        }
    return (struct bank_passes){most, (words + banks - 1) / banks};
}
