/* Caches of lines with sectors. A line is known by its object and its offset, so the same sets are
 * hit in every run. */
#include "device/model/caches.h"

#include <stdlib.h>

enum { WAYS = 8, OBJECT_SHIFT = 40, LEAST_CACHE = 16 << 10 };
enum { SLOT_CYCLES = 32, SLOTS = 1 << 14 };

struct cache_line {
    uint64_t tag; /* plus 1 */
    uint64_t arrival;
    uint32_t used;
    uint8_t sectors, written;
};

struct cache {
    struct cache_line *lines;
    uint32_t sets, uses;
};

/* Bandwidth, by slots of time. Cores run a little ahead of one another, and one that is behind can
 * still use what the others have left. */
struct channel {
    double slot_bytes;
    uint64_t full_from, full_until, last; /* slots */
    struct slot {
        uint64_t number;
        double bytes;
    } slots[SLOTS];
};

struct caches {
    const struct description *core;
    const struct launch_request *request;
    struct own_cache {
        struct cache l1;
        double port; /* the cycle from which its way to the L2 cache is free */
    } *own;
    uint32_t modelled;
    struct cache l2;
    struct channel dram;
    uint64_t warm_bytes; /* an object of at most so many is in the L2 cache already */
    size_t last_object;
};

static struct cache new_cache(struct arena *arena, uint64_t bytes, uint32_t line_bytes)
{
    uint32_t sets = (bytes > LEAST_CACHE ? bytes : LEAST_CACHE) / line_bytes / WAYS;
    return (struct cache){ARENA_NEW(arena, struct cache_line, (size_t)sets * WAYS), .sets = sets};
}

double dram_bytes_per_cycle(const struct description *core)
{
    return 10.0 * core->dram_bandwidth * core->dram_efficiency / core->clock;
}

/* Data that fits is taken to be there from the launch or the copy before. */
struct caches *caches_create(const struct observed_launch *launch, uint32_t modelled, uint32_t busy,
                             uint64_t local_bytes)
{
    const struct description *core = &launch->options->model;
    struct caches *caches = ARENA_NEW(launch->arena, struct caches, 1);
    uint64_t all_bytes = 0;
    for (size_t i = 0; i < launch->request->object_count; i++)
        all_bytes += launch->request->objects[i].size;
    caches->core = core;
    caches->request = launch->request;
    caches->modelled = modelled;
    caches->own = ARENA_NEW(launch->arena, struct own_cache, modelled);
    for (uint32_t i = 0; i < modelled; i++)
        caches->own[i].l1 = new_cache(
            launch->arena, core->l1_cache > local_bytes ? core->l1_cache - local_bytes : 0,
            core->cache_line);
    caches->l2 =
        new_cache(launch->arena, (uint64_t)core->l2_cache * modelled / busy, core->cache_line);
    caches->dram.slot_bytes = dram_bytes_per_cycle(core) * SLOT_CYCLES * modelled / busy;
    caches->warm_bytes = all_bytes <= core->l2_cache / 4 * 3 ? all_bytes
                         : modelled < busy                   ? core->l2_cache / 4
                                                             : 0;
    return caches;
}

static uint32_t scramble(uint64_t tag)
{
    return tag * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

/* A line that is absent takes the place of the one in its set that was used longest ago. */
static struct cache_line *find_line(struct cache *cache, uint64_t tag)
{
    struct cache_line *set = cache->lines + ((uint64_t)scramble(tag) * cache->sets >> 32) * WAYS,
                      *line = set;
    for (unsigned way = 0; way < WAYS && line->tag != tag + 1; way++)
        line = set[way].tag == tag + 1 || set[way].used < line->used ? &set[way] : line;
    if (line->tag != tag + 1)
        *line = (struct cache_line){.tag = tag + 1};
    line->used = ++cache->uses;
    return line;
}

/* Gives the cycles until the last of the bytes has its turn. */
static uint64_t take_bandwidth(struct channel *channel, uint64_t now, double bytes)
{
    uint64_t first = now / SLOT_CYCLES, number = first;
    if (!channel->slot_bytes)
        return 0;
    for (;; number++) {
        number = number >= channel->full_from && number < channel->full_until ? channel->full_until
                                                                              : number;
        struct slot *slot = &channel->slots[number % SLOTS];
        double taken = (slot->number == number ? slot->bytes : 0) + bytes;
        *slot = (struct slot){number, taken < channel->slot_bytes ? taken : channel->slot_bytes};
        if ((bytes = taken - channel->slot_bytes) <= 0)
            break;
    }
    if (number > first && number >= channel->full_until) {
        channel->full_from =
            first <= channel->full_until && channel->full_from < first ? channel->full_from : first;
        channel->full_until = number;
    }
    channel->last = number > channel->last ? number : channel->last;
    return (number - first) * SLOT_CYCLES;
}

uint64_t caches_send(struct caches *caches, uint32_t core, uint64_t now, uint64_t bytes)
{
    double *port = &caches->own[core].port, start = *port > (double)now ? *port : (double)now;
    *port = start + (double)bytes / caches->core->l2_port_bytes;
    return (uint64_t)start - now;
}

uint64_t caches_drained(const struct caches *caches)
{
    uint64_t cycle = caches->dram.last * SLOT_CYCLES;
    for (uint32_t i = 0; i < caches->modelled; i++)
        cycle = caches->own[i].port > (double)cycle ? (uint64_t)caches->own[i].port : cycle;
    return cycle;
}

static uint64_t most_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t bytes_in(unsigned sectors)
{
    return (uint64_t)SECTOR_BYTES * __builtin_popcount(sectors);
}

/* A written sector is charged at once for its way to DRAM. Of those who share a line, one fetches.
 */
static uint64_t visit_l2(struct caches *caches, const struct cache_request *request, uint64_t tag,
                         unsigned sectors, bool is_warm, struct cache_answer *answer)
{
    const uint32_t *latency = caches->core->latency;
    uint64_t wait = caches_send(caches, request->core, request->now, bytes_in(sectors));
    struct cache_line *line = find_line(&caches->l2, tag);
    is_warm |= !request->writes && scramble(~tag) % request->sharers;
    unsigned missing = is_warm ? 0 : sectors & ~(request->writes ? line->written : line->sectors);
    answer->l2_bytes += bytes_in(sectors);
    answer->dram_bytes += bytes_in(missing);
    line->sectors |= sectors;
    line->written |= request->writes ? sectors : 0;
    if (missing)
        wait += take_bandwidth(&caches->dram, request->now + wait, (double)bytes_in(missing));
    if (missing && !request->writes)
        line->arrival = request->now + wait + latency[LATENCY_GLOBAL];
    answer->wait = most_of(answer->wait, wait);
    uint64_t soonest = request->now + wait + latency[LATENCY_L2],
             latest = request->now + wait + latency[LATENCY_GLOBAL];
    return most_of(soonest, line->arrival < latest ? line->arrival : latest);
}

/* Stores go through the L1 cache, and stay in it. Gives the cycle in which the data has come. */
static uint64_t visit_line(struct caches *caches, const struct cache_request *request, uint64_t tag,
                           unsigned sectors, bool is_warm, struct cache_answer *answer)
{
    if (request->skips_l1)
        return visit_l2(caches, request, tag, sectors, is_warm, answer);
    struct cache_line *line = find_line(&caches->own[request->core].l1, tag);
    unsigned missing = request->writes ? sectors : sectors & ~line->sectors;
    uint64_t arrival = missing ? visit_l2(caches, request, tag, missing, is_warm, answer) : 0;
    line->sectors |= sectors;
    line->arrival = most_of(line->arrival, request->writes ? 0 : arrival);
    return most_of(most_of(arrival, line->arrival),
                   request->now + caches->core->latency[LATENCY_L1]);
}

static const struct memory_object *object_at(struct caches *caches, uint64_t address)
{
    const struct launch_request *request = caches->request;
    for (size_t tries = 0; tries < request->object_count; tries++) {
        const struct memory_object *object = &request->objects[caches->last_object];
        if (address - (uintptr_t)object->base < object->size)
            return object;
        caches->last_object = (caches->last_object + 1) % request->object_count;
    }
    return NULL;
}

struct cache_answer caches_access(struct caches *caches, const struct cache_request *request)
{
    enum { MOST_LINES = IR_MAX_WIDTH * (IR_MAX_COMPONENTS * sizeof(uint64_t) / SECTOR_BYTES + 1) };
    const struct traffic *traffic = request->traffic;
    const struct memory_object *object =
        request->base ? NULL
                      : object_at(caches, traffic->addresses[__builtin_ctzll(traffic->lanes)]);
    uint64_t shift = object ? ((uint64_t)(object - caches->request->objects + 1) << OBJECT_SHIFT) -
                                  (uintptr_t)object->base +
                                  (uintptr_t)object->base % caches->core->cache_line
                            : request->base;
    unsigned line_sectors = most_of(caches->core->cache_line / SECTOR_BYTES, 1),
             line_shift = __builtin_ctz(line_sectors);
    uint64_t tags[MOST_LINES];
    uint8_t sectors[MOST_LINES];
    struct cache_answer answer = {0};
    EACH_LANE (lane, traffic->lanes) {
        uint64_t address = traffic->addresses[lane] + shift;
        for (uint64_t sector = address / SECTOR_BYTES;
             sector <= (address + traffic->bytes - 1) / SECTOR_BYTES; sector++) {
            uint32_t place = answer.lines;
            while (place && tags[place - 1] != sector >> line_shift)
                place--;
            if (!place) {
                tags[answer.lines] = sector >> line_shift;
                sectors[answer.lines] = 0;
                place = ++answer.lines;
            }
            sectors[place - 1] |= 1 << (sector & (line_sectors - 1));
        }
    }
    bool is_warm = object && object->size <= caches->warm_bytes;
    uint64_t done = 0;
    for (uint32_t i = 0; i < answer.lines; i++)
        done = most_of(done, visit_line(caches, request, tags[i], sectors[i], is_warm, &answer));
    answer.latency = done - request->now - answer.wait;
    return answer;
}
