/* Merging, sharing and rationing of knowledge. */
#include "device/check/knowledge.h"

enum {
    FIRST_CREDIT = 1 << 26,
    CREDIT_PER_LANE = 256,
    FIRST_NODES = 1 << 19,
    NODES_PER_AGENT = 4,
};

/* It speaks of 2^level agents, from a multiple of that. */
struct knowledge {
    struct knowledge *halves[2]; /* each lies somewhere in its half, and may know of later times */
    uint64_t first : 58, level : 6;
    uint32_t time, latest; /* of all these agents, and of any */
    uint32_t holds;
    uint32_t serial, within; /* its own, and that of the last node found to know all that it does */
};

static struct knowledge *hold(struct knowledge *node)
{
    if (node)
        node->holds++;
    return node;
}

static void let_go(struct knowledge_store *store, struct knowledge *node)
{
    if (!node || --node->holds)
        return;
    let_go(store, node->halves[0]);
    let_go(store, node->halves[1]);
    spare_give(&store->spares, node);
    store->nodes--;
}

static bool has_agent(const struct knowledge *node, uint64_t agent)
{
    return !((node->first ^ agent) >> node->level);
}

static unsigned half_for(const struct knowledge *node, uint64_t agent)
{
    return agent >> (node->level - 1) & 1;
}

static bool is_like(const struct knowledge *node, const struct knowledge *draft)
{
    return node && node->level == draft->level && node->time == draft->time &&
           node->halves[0] == draft->halves[0] && node->halves[1] == draft->halves[1];
}

/* Takes over the holds on the draft's halves, and returns a held node. That is one of the two
 * sources, which lie in the draft's range, if it says the same. */
static struct knowledge *keep(struct knowledge_store *store, struct knowledge draft,
                              struct knowledge *one, struct knowledge *other)
{
    struct knowledge **halves = draft.halves;
    if (halves[0] && halves[1] && halves[0]->level + 1 == draft.level &&
        halves[1]->level + 1 == draft.level) {
        uint32_t both = halves[0]->time < halves[1]->time ? halves[0]->time : halves[1]->time;
        draft.time = both > draft.time ? both : draft.time;
    }
    draft.latest = draft.time;
    for (unsigned i = 0; i < 2; i++) {
        if (halves[i] && halves[i]->latest <= draft.time) {
            let_go(store, halves[i]);
            halves[i] = NULL;
        }
        if (halves[i] && halves[i]->latest > draft.latest)
            draft.latest = halves[i]->latest;
    }
    struct knowledge *node = is_like(one, &draft) ? one : is_like(other, &draft) ? other : NULL;
    if (node) {
        let_go(store, halves[0]);
        let_go(store, halves[1]);
        return hold(node);
    }
    node = spare_take(&store->spares, store->arena, sizeof(*node));
    *node = draft;
    node->serial = store->last_serial < UINT32_MAX ? ++store->last_serial : 0;
    store->nodes++;
    return hold(node);
}

static bool is_within(const struct knowledge *part, const struct knowledge *whole)
{
    return !part || part == whole || (whole && part->within && part->within == whole->serial);
}

/* The later of the two times for each agent. The result is held. */
static struct knowledge *join(struct knowledge_store *store, struct knowledge *wide,
                              struct knowledge *narrow)
{
    if (is_within(narrow, wide))
        return hold(wide);
    if (is_within(wide, narrow))
        return hold(narrow);
    if (wide->level < narrow->level)
        return join(store, narrow, wide);

    store->credit -= store->is_rationed;
    struct knowledge draft = {.first = wide->first, .level = wide->level, .time = wide->time};
    if (!has_agent(wide, narrow->first)) {
        unsigned level = 64 - (unsigned)__builtin_clzll((uint64_t)wide->first ^ narrow->first);
        draft =
            (struct knowledge){.first = (uint64_t)wide->first >> level << level, .level = level};
        draft.halves[half_for(&draft, wide->first)] = hold(wide);
        draft.halves[half_for(&draft, narrow->first)] = hold(narrow);
    } else if (narrow->latest <= wide->time) {
        return hold(wide);
    } else if (narrow->level < wide->level) {
        unsigned half = half_for(wide, narrow->first);
        draft.halves[half] = join(store, wide->halves[half], narrow);
        draft.halves[!half] = hold(wide->halves[!half]);
    } else {
        draft.time = narrow->time > wide->time ? narrow->time : wide->time;
        for (unsigned i = 0; i < 2; i++)
            draft.halves[i] = join(store, wide->halves[i], narrow->halves[i]);
    }
    struct knowledge *result = keep(store, draft, wide, narrow);
    if (result != wide)
        wide->within = result->serial;
    if (result != narrow)
        narrow->within = result->serial;
    return result;
}

static void add_to(struct knowledge_store *store, struct knowledge **into, struct knowledge *from)
{
    struct knowledge *old = *into;
    *into = join(store, old, from);
    let_go(store, old);
}

void know_only(struct knowledge_store *store, struct knowledge **into, struct knowledge *from)
{
    struct knowledge *old = *into;
    *into = hold(from);
    let_go(store, old);
}

static bool is_past_ration(const struct knowledge_store *store)
{
    return store->is_rationed &&
           (store->credit < 0 || store->nodes > FIRST_NODES + NODES_PER_AGENT * store->agents);
}

void learn(struct knowledge_store *store, struct knowledge **into, struct knowledge *from)
{
    if (is_within(from, *into))
        return;
    if (!*into) {
        *into = hold(from);
    } else if (*into == store->last_into && from == store->last_from) {
        know_only(store, into, store->last_result);
    } else if (is_past_ration(store)) {
        add_to(store, &store->stock, *into);
        add_to(store, &store->stock, from);
        know_only(store, into, store->only_stock);
    } else {
        know_only(store, &store->last_into, *into);
        know_only(store, &store->last_from, from);
        add_to(store, into, from);
        know_only(store, &store->last_result, *into);
    }
}

void learn_of_agents(struct knowledge_store *store, struct knowledge **into, uint64_t first,
                     uint64_t count, uint64_t time)
{
    struct knowledge *all = NULL;
    for (uint64_t end = first + count, size; first < end && time; first += size) {
        size = UINT64_C(1) << (63 - __builtin_clzll(end - first));
        size = first % size ? first & -first : size;
        struct knowledge draft = {.first = first,
                                  .level = (unsigned)__builtin_ctzll(size),
                                  .time = time < LAST_KNOWN_TIME ? time : LAST_KNOWN_TIME};
        struct knowledge *block = keep(store, draft, NULL, NULL);
        add_to(store, &all, block);
        let_go(store, block);
    }
    learn(store, into, all);
    let_go(store, all);
}

/* To know of the agent after the last is to know the stock. */
void knowledge_store_init(struct knowledge_store *store, struct arena *arena, uint64_t agents)
{
    *store = (struct knowledge_store){.arena = arena, .agents = agents, .credit = FIRST_CREDIT};
    learn_of_agents(store, &store->only_stock, agents, 1, 1);
}

void knowledge_ration(struct knowledge_store *store, bool is_rationed, unsigned lanes)
{
    store->is_rationed = is_rationed;
    store->credit += lanes * CREDIT_PER_LANE;
}

static bool tree_knows(const struct knowledge *node, uint64_t agent, uint64_t time)
{
    for (; node && has_agent(node, agent) && time < node->latest;
         node = node->halves[half_for(node, agent)])
        if (time < node->time)
            return true;
    return false;
}

bool knows(struct knowledge_store *store, const struct knowledge *knowledge, uint64_t agent,
           uint64_t time)
{
    if (tree_knows(knowledge, agent, time))
        return true;
    bool guesses = tree_knows(store->stock, agent, time) && tree_knows(knowledge, store->agents, 0);
    store->has_guessed |= guesses;
    return guesses;
}

uint32_t known_time(const struct knowledge *node, uint64_t agent)
{
    uint32_t time = 0;
    for (; node && has_agent(node, agent) && time < node->latest;
         node = node->level ? node->halves[half_for(node, agent)] : NULL)
        time = node->time > time ? node->time : time;
    return time;
}

uint32_t knowledge_serial(const struct knowledge *knowledge)
{
    return knowledge ? knowledge->serial : 0;
}
