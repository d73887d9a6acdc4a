/* The gateway's rules: phases, membership, counts and what counts as misuse. */
#include "device/core/gateway.h"

#include <stdlib.h>
#include <string.h>

/* The banks of fixed size come first. */
static uint32_t index_of(struct barrier_id id)
{
    static const uint32_t starts[] = {
        [BANK_GROUP] = 0,
        [BANK_SPLIT] = 1,
        [BANK_SUB_GROUP] = 2,
        [BANK_VENDOR] = 2 + MAX_SUB_GROUPS,
        [BANK_NAMED] = 2 + MAX_SUB_GROUPS + IR_VENDOR_BARRIERS,
    };
    return starts[id.bank] + id.number;
}

bool gateway_create(struct gateway *gateway, uint32_t named_barriers, uint32_t most_items,
                    struct item_set *ready, struct listener *listener)
{
    uint32_t ids = index_of((struct barrier_id){BANK_NAMED, named_barriers});
    *gateway = (struct gateway){
        .named_barriers = named_barriers,
        .ready = ready,
        .listener = listener,
        .places = calloc(ids, sizeof(uint32_t)),
        .held_counts = calloc(most_items, sizeof(uint32_t)),
    };
    return gateway->places && gateway->held_counts;
}

void gateway_destroy(struct gateway *gateway)
{
    free(gateway->barriers);
    free(gateway->places);
    free(gateway->held_counts);
}

void gateway_reset(struct gateway *gateway, uint32_t width)
{
    while (gateway->barrier_count)
        gateway->places[index_of(gateway->barriers[--gateway->barrier_count].id)] = 0;
    gateway->width = width;
    gateway->live = NO_ITEMS;
    gateway->held_syncs = NO_ITEMS;
    gateway->has_joining = false;
    gateway->misuse.kind = MISUSE_NONE;
}

const struct barrier *gateway_barrier(const struct gateway *gateway, struct barrier_id id)
{
    uint32_t place = gateway->places[index_of(id)];
    return place ? &gateway->barriers[place - 1] : NULL;
}

static bool refuse(struct gateway *gateway, enum misuse_kind kind, const struct gateway_call *call,
                   struct lanes lanes)
{
    gateway->misuse = (struct misuse){.kind = kind, .barrier = call->barrier, .count = call->count};
    item_set_add(&gateway->misuse.items, lanes);
    return false;
}

static struct lanes live_lanes(const struct gateway *gateway, uint32_t sub_group)
{
    struct lanes all = {first_lanes(gateway->width), sub_group * gateway->width};
    return with_mask(all, item_set_among(&gateway->live, all));
}

/* The standard barriers start with every live work-item that they are for. */
struct barrier *gateway_set_up(struct gateway *gateway, struct barrier_id id)
{
    if (gateway->barrier_count == gateway->barrier_capacity) {
        uint32_t capacity = gateway->barrier_capacity ? 2 * gateway->barrier_capacity : 2;
        struct barrier *grown = reallocarray(gateway->barriers, capacity, sizeof(*grown));
        if (!grown)
            return NULL;
        gateway->barriers = grown;
        gateway->barrier_capacity = capacity;
    }
    struct barrier *barrier = &gateway->barriers[gateway->barrier_count++];
    gateway->places[index_of(id)] = gateway->barrier_count;
    memset(barrier, 0, sizeof(*barrier));
    barrier->id = id;
    barrier->has_members = id.bank != BANK_NAMED && id.bank != BANK_VENDOR;
    if (id.bank == BANK_SUB_GROUP)
        item_set_add(&barrier->registered, live_lanes(gateway, id.number));
    else if (barrier->has_members)
        barrier->registered = gateway->live;
    return barrier;
}

static bool admit_joining(struct gateway *gateway)
{
    gateway->has_joining = false;
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        struct barrier *barrier = &gateway->barriers[i];
        struct item_set newcomers = item_set_without(&barrier->joining, &barrier->registered);
        barrier->joining = NO_ITEMS;
        if (item_set_is_empty(&newcomers))
            continue;
        if (!item_set_is_empty(&barrier->signalled)) {
            gateway->misuse = (struct misuse){MISUSE_JOIN_IN_PHASE, barrier->id, 0, newcomers};
            return false;
        }
        item_set_add_all(&barrier->registered, &newcomers);
        barrier->has_members = true;
        ANNOUNCE(gateway->listener, .kind = CORE_JOIN, .barrier = barrier->id,
                 .phase = barrier->phase, .items = &newcomers);
    }
    return true;
}

static bool send(struct gateway *gateway, struct barrier *barrier, const struct gateway_call *call,
                 struct lanes lanes);

static void hold(struct gateway *gateway, struct barrier *barrier, const struct gateway_call *call,
                 struct lanes lanes)
{
    item_set_add(&barrier->held, lanes);
    barrier->has_held = true;
    if (call->action == GATEWAY_SYNC)
        item_set_add(&gateway->held_syncs, lanes);
    if (call->counted)
        EACH_LANE (lane, lanes.mask)
            gateway->held_counts[lanes.base + lane] = call->count;
}

/* Members' signals go a sub-group at a time. Counted ones go singly, since their order and their
 * counts matter. */
static bool send_held(struct gateway *gateway, struct barrier *barrier, bool counted)
{
    struct item_set held = barrier->held;
    barrier->held = NO_ITEMS;
    barrier->has_held = false;
    EACH_ITEM (item, &held) {
        struct lanes lanes = {lane_bit(item % gateway->width), item - item % gateway->width};
        bool syncs = item_set_has(&gateway->held_syncs, item);
        struct gateway_call call = {syncs ? GATEWAY_SYNC : GATEWAY_ARRIVE, barrier->id, counted,
                                    counted ? gateway->held_counts[item] : 0};
        if (!counted) {
            lanes.mask = item_set_among(&held, with_mask(lanes, first_lanes(gateway->width)));
            uint64_t syncing = item_set_among(&gateway->held_syncs, lanes);
            lanes.mask = syncs ? syncing : lanes.mask & ~syncing;
        }
        item_set_remove(&held, lanes);
        item_set_remove(&gateway->held_syncs, lanes);
        if (!send(gateway, barrier, &call, lanes))
            return false;
    }
    return true;
}

static bool release(struct gateway *gateway, struct barrier *barrier)
{
    if (barrier->id.bank == BANK_GROUP && gateway->has_joining && !admit_joining(gateway))
        return false;

    bool counted = barrier->count != 0;
    item_set_add_all(gateway->ready, &barrier->waiting);
    barrier->signalled = NO_ITEMS;
    barrier->count = barrier->signals = 0;
    barrier->phase++;
    if (gateway->listener->hear) {
        item_set_add_all(&barrier->waiting, &barrier->held);
        ANNOUNCE(gateway->listener, .kind = CORE_RELEASE, .barrier = barrier->id,
                 .phase = barrier->phase - 1, .items = &barrier->waiting);
    }
    barrier->waiting = NO_ITEMS;
    return !barrier->has_held || send_held(gateway, barrier, counted);
}

static void record_signal(struct gateway *gateway, struct barrier *barrier,
                          const struct gateway_call *call, struct lanes lanes)
{
    item_set_add(&barrier->signalled, lanes);
    item_set_add(&barrier->has_signalled, lanes);
    item_set_add(call->action == GATEWAY_SYNC ? &barrier->waiting : gateway->ready, lanes);
    ANNOUNCE(gateway->listener, .kind = CORE_SIGNAL, .lanes = lanes, .barrier = barrier->id,
             .phase = barrier->phase);
}

static uint64_t lowest_lanes(uint64_t mask, uint32_t count)
{
    uint64_t rest = mask;
    for (; count && rest; count--)
        rest &= rest - 1;
    return mask & ~rest;
}

static bool send_counted(struct gateway *gateway, struct barrier *barrier,
                         const struct gateway_call *call, struct lanes lanes)
{
    while (lanes.mask) {
        if (barrier->count && barrier->count != call->count)
            return refuse(gateway, MISUSE_COUNTS_DISAGREE, call, lanes);
        uint32_t room = call->count - barrier->signals;
        uint32_t offered = (uint32_t)__builtin_popcountll(lanes.mask);
        uint64_t taken = offered <= room ? lanes.mask : lowest_lanes(lanes.mask, room);
        barrier->count = call->count;
        barrier->signals += offered <= room ? offered : room;
        record_signal(gateway, barrier, call, with_mask(lanes, taken));
        if (barrier->signals == barrier->count && !release(gateway, barrier))
            return false;
        lanes.mask &= ~taken;
    }
    return true;
}

/* Sends signals of work-items that have sent none in the open phase. */
static bool send(struct gateway *gateway, struct barrier *barrier, const struct gateway_call *call,
                 struct lanes lanes)
{
    if (call->counted)
        return send_counted(gateway, barrier, call, lanes);
    record_signal(gateway, barrier, call, lanes);
    return !item_set_covers(&barrier->signalled, &barrier->registered) || release(gateway, barrier);
}

static bool take_signal(struct gateway *gateway, struct barrier *barrier,
                        const struct gateway_call *call, struct lanes lanes)
{
    uint64_t strangers = lanes.mask & ~item_set_among(&barrier->registered, lanes);
    if (!call->counted && strangers)
        return refuse(gateway, MISUSE_NOT_A_MEMBER, call, with_mask(lanes, strangers));
    if (call->counted && !call->count)
        return refuse(gateway, MISUSE_COUNT_OF_ZERO, call, lanes);
    if (call->counted && barrier->has_members)
        return refuse(gateway, MISUSE_COUNT_WITH_MEMBERS, call, lanes);

    uint64_t again = item_set_among(&barrier->signalled, lanes);
    if (again)
        hold(gateway, barrier, call, with_mask(lanes, again));
    lanes.mask &= ~again;
    return !lanes.mask || send(gateway, barrier, call, lanes);
}

static bool take_wait(struct gateway *gateway, struct barrier *barrier,
                      const struct gateway_call *call, struct lanes lanes)
{
    uint64_t silent = lanes.mask & ~item_set_among(&barrier->has_signalled, lanes);
    if (silent)
        return refuse(gateway, MISUSE_WAIT_WITHOUT_SIGNAL, call, with_mask(lanes, silent));

    uint64_t early = item_set_among(&barrier->signalled, lanes);
    struct lanes late = with_mask(lanes, lanes.mask & ~early);
    item_set_add(&barrier->waiting, with_mask(lanes, early));
    item_set_add(gateway->ready, late);
    if (late.mask)
        ANNOUNCE(gateway->listener, .kind = CORE_PASS, .lanes = late, .barrier = barrier->id);
    return true;
}

/* A leave stands for a signal simply in that the phase no longer needs one. */
static bool leave(struct gateway *gateway, struct barrier *barrier, struct lanes lanes)
{
    lanes.mask = item_set_among(&barrier->registered, lanes);
    if (!lanes.mask)
        return true;
    uint64_t sent = item_set_among(&barrier->signalled, lanes);
    uint64_t by_phase[] = {lanes.mask & ~sent, sent};
    for (unsigned later = 0; later < 2; later++)
        if (by_phase[later])
            ANNOUNCE(gateway->listener, .kind = CORE_LEAVE, .barrier = barrier->id,
                     .lanes = with_mask(lanes, by_phase[later]), .phase = barrier->phase + later);

    item_set_remove(&barrier->registered, lanes);
    barrier->has_members = !item_set_is_empty(&barrier->registered);
    return item_set_is_empty(&barrier->signalled) ||
           !item_set_covers(&barrier->signalled, &barrier->registered) || release(gateway, barrier);
}

static bool is_in_range(const struct gateway *gateway, struct barrier_id id)
{
    return id.bank == BANK_NAMED ? id.number < gateway->named_barriers
                                 : id.bank != BANK_VENDOR || id.number < IR_VENDOR_BARRIERS;
}

/* Most sub-groups reach their barrier together, and it then has nothing to remember. */
static bool is_whole_sub_group(const struct gateway *gateway, struct barrier_id id,
                               struct lanes lanes)
{
    return id.bank == BANK_SUB_GROUP && !gateway->listener->hear &&
           lanes.mask == live_lanes(gateway, id.number).mask;
}

bool gateway_call(struct gateway *gateway, const struct gateway_call *call, struct lanes lanes)
{
    if (!is_in_range(gateway, call->barrier))
        return refuse(gateway, MISUSE_ID_OUT_OF_RANGE, call, lanes);
    if (is_whole_sub_group(gateway, call->barrier, lanes)) {
        item_set_add(gateway->ready, lanes);
        return true;
    }
    uint32_t place = gateway->places[index_of(call->barrier)];
    struct barrier *barrier =
        place ? &gateway->barriers[place - 1] : gateway_set_up(gateway, call->barrier);
    if (!barrier)
        return refuse(gateway, MISUSE_NO_MEMORY, call, lanes);

    switch (call->action) {
    case GATEWAY_JOIN:
        item_set_add(&barrier->joining, lanes);
        gateway->has_joining = true;
        return true;
    case GATEWAY_ARRIVE:
    case GATEWAY_SYNC:
        return take_signal(gateway, barrier, call, lanes);
    case GATEWAY_WAIT:
        return take_wait(gateway, barrier, call, lanes);
    case GATEWAY_LEAVE:
        item_set_add(gateway->ready, lanes);
        return leave(gateway, barrier, lanes);
    }
    return true;
}

bool gateway_return(struct gateway *gateway, struct lanes lanes)
{
    item_set_remove(&gateway->live, lanes);
    /* The work-group's barrier is left last: the joins that it admits must see the others' phases
     * as this return leaves them. */
    struct barrier *group_barrier = NULL;
    for (uint32_t i = 0; i < gateway->barrier_count; i++) {
        struct barrier *barrier = &gateway->barriers[i];
        if (barrier->id.bank == BANK_GROUP)
            group_barrier = barrier;
        else if (!leave(gateway, barrier, lanes))
            return false;
    }
    return !group_barrier || leave(gateway, group_barrier, lanes);
}
