/* Seeded random sequences of gateway calls, against a model that follows docs/execution.md word for
 * word: one work-item at a time, with numbered phases and no sets. */
#include "device/base/choices.h"
#include "device/core/snapshot.h"

#include <string.h>

#include <cmocka.h>

enum { MOST_ITEMS = 160, IDS = 3, SEQUENCES = 3000, CALLS = 200 };

enum item_state { RUNNING, WAITING, HELD, RETURNED };

static struct model {
    unsigned items;
    struct {
        enum item_state state;
        struct gateway_call call; /* that it is stalled in */
    } item[MOST_ITEMS];
    struct model_barrier {
        unsigned phase; /* the open one, counted from 1 */
        unsigned count;
        bool member[MOST_ITEMS];
        unsigned last_signal[MOST_ITEMS]; /* its phase, or 0 */
    } barrier[IDS];
    enum misuse_kind misuse;
    unsigned releases, held_signals;
} model;

static void model_signal(unsigned item, struct gateway_call call);

static void model_end_phase_if_complete(unsigned id)
{
    struct model_barrier *barrier = &model.barrier[id];
    unsigned signals = 0, missing = 0;
    for (unsigned item = 0; item < model.items; item++) {
        signals += barrier->last_signal[item] == barrier->phase;
        missing += barrier->member[item] && barrier->last_signal[item] != barrier->phase;
    }
    if (!signals || missing || signals < barrier->count)
        return;
    barrier->phase++;
    barrier->count = 0;
    model.releases++;
    bool was_held[MOST_ITEMS] = {false};
    for (unsigned item = 0; item < model.items; item++)
        if (model.item[item].state != RETURNED && model.item[item].call.barrier.number == id) {
            was_held[item] = model.item[item].state == HELD;
            model.item[item].state = RUNNING;
        }
    for (unsigned item = 0; item < model.items && !model.misuse; item++)
        if (was_held[item])
            model_signal(item, model.item[item].call);
}

static void model_signal(unsigned item, struct gateway_call call)
{
    struct model_barrier *barrier = &model.barrier[call.barrier.number];
    model.item[item].call = call;
    if (barrier->count && barrier->count != call.count) {
        model.misuse = MISUSE_COUNTS_DISAGREE;
        return;
    }
    barrier->count = call.count;
    barrier->last_signal[item] = barrier->phase;
    model.item[item].state = call.action == GATEWAY_SYNC ? WAITING : RUNNING;
    model_end_phase_if_complete(call.barrier.number);
}

static bool model_has_members(unsigned id)
{
    return memchr(model.barrier[id].member, true, model.items) != NULL;
}

static enum misuse_kind model_misuse(unsigned item, struct gateway_call call)
{
    const struct model_barrier *barrier = &model.barrier[call.barrier.number];
    if (call.action == GATEWAY_LEAVE)
        return MISUSE_NONE;
    if (call.action == GATEWAY_WAIT)
        return barrier->last_signal[item] ? MISUSE_NONE : MISUSE_WAIT_WITHOUT_SIGNAL;
    if (call.counted)
        return model_has_members(call.barrier.number) ? MISUSE_COUNT_WITH_MEMBERS : MISUSE_NONE;
    return barrier->member[item] ? MISUSE_NONE : MISUSE_NOT_A_MEMBER;
}

static void model_leave(unsigned item, unsigned id)
{
    model.barrier[id].member[item] = false;
    model_end_phase_if_complete(id);
}

/* Lanes that call together all find the barrier in the same phase. */
static void model_call(struct gateway_call call, struct lanes lanes)
{
    const struct model_barrier *barrier = &model.barrier[call.barrier.number];
    EACH_LANE (lane, lanes.mask) {
        unsigned item = lanes.base + lane;
        model.misuse = model.misuse ? model.misuse : model_misuse(item, call);
        if (call.action != GATEWAY_LEAVE && barrier->last_signal[item] == barrier->phase) {
            model.item[item].state = call.action == GATEWAY_WAIT ? WAITING : HELD;
            model.item[item].call = call;
            model.held_signals += call.action != GATEWAY_WAIT;
            lanes.mask &= ~lane_bit(lane);
        }
    }
    EACH_LANE (lane, call.action == GATEWAY_WAIT ? 0 : lanes.mask) {
        if (call.action == GATEWAY_LEAVE)
            model_leave(lanes.base + lane, call.barrier.number);
        else if (!model.misuse)
            model_signal(lanes.base + lane, call);
    }
}

static struct scheduler scheduler;
static struct choices generator;

static unsigned below(unsigned bound)
{
    return (unsigned)(choose(&generator, bound));
}

static void start_sequence(void)
{
    static struct ir_module module;
    module.width = 8u << below(4);
    scheduler_reset(&scheduler, &module, (MOST_ITEMS + module.width - 1) / module.width);
    memset(&model, 0, sizeof(model));
    model.items = 1 + below(below(2) ? 12 : MOST_ITEMS);
    for (unsigned item = 0; item < model.items; item++)
        item_set_add(&scheduler.gateway.live, one_item(item));

    for (unsigned id = 0; id < IDS; id++) {
        model.barrier[id].phase = 1;
        struct gateway_call join = {GATEWAY_JOIN, {BANK_NAMED, id}, false, 0};
        for (unsigned item = 0, one_in = below(4); item < model.items && one_in; item++)
            if ((model.barrier[id].member[item] = below(one_in) == 0))
                assert_true(gateway_call(&scheduler.gateway, &join, one_item(item)));
    }
    struct gateway_call sync = {GATEWAY_SYNC, {BANK_GROUP, 0}, false, 0};
    for (unsigned item = 0; item < model.items; item++)
        assert_true(gateway_call(&scheduler.gateway, &sync, one_item(item)));
}

static struct gateway_call random_call(void)
{
    static const enum gateway_action actions[] = {GATEWAY_ARRIVE, GATEWAY_ARRIVE, GATEWAY_ARRIVE,
                                                  GATEWAY_SYNC,   GATEWAY_WAIT,   GATEWAY_LEAVE};
    struct gateway_call call = {
        actions[below(COUNT_OF(actions))], {BANK_NAMED, below(IDS)}, false, 0};
    bool signals = call.action == GATEWAY_ARRIVE || call.action == GATEWAY_SYNC;
    call.counted = signals && (!model_has_members(call.barrier.number) || !below(200));
    if (call.counted)
        call.count = 1 + model.items * call.barrier.number / 5 + !below(100);
    return call;
}

/* Mostly those for which the call is no misuse. */
static struct lanes random_lanes(struct gateway_call call)
{
    struct lanes lanes = {0,
                          below(model.items) / scheduler.gateway.width * scheduler.gateway.width};
    unsigned one_in = call.action == GATEWAY_LEAVE ? 8 : 1 + below(3);
    bool is_careful = below(200);
    for (unsigned item = lanes.base;
         item < lanes.base + scheduler.gateway.width && item < model.items; item++)
        if (model.item[item].state == RUNNING && !below(one_in) &&
            !(is_careful && model_misuse(item, call)))
            lanes.mask |= lane_bit(item - lanes.base);
    return lanes;
}

static bool make_random_call(void)
{
    struct gateway_call call = random_call();
    struct lanes lanes = random_lanes(call);
    item_set_remove(&scheduler.table.ready, lanes);
    if (!lanes.mask)
        return true;
    if (call.action != GATEWAY_LEAVE || below(3)) {
        model_call(call, lanes);
        return gateway_call(&scheduler.gateway, &call, lanes);
    }
    EACH_LANE (lane, lanes.mask) {
        model.item[lanes.base + lane].state = RETURNED;
        for (unsigned id = 0; id < IDS; id++)
            model_leave(lanes.base + lane, id);
    }
    return gateway_return(&scheduler.gateway, lanes);
}

/* Whatever the bytes left out would be lost, and the gateway would then part from the model. */
static void save_and_load(void)
{
    static char bytes[1 << 14];
    assert_true(scheduler_save(&scheduler, bytes, sizeof(bytes)) <= sizeof(bytes));
    memset(scheduler.gateway.held_counts, 0, MOST_ITEMS * sizeof(uint32_t));
    assert_true(scheduler_load(&scheduler, bytes));
}

static void the_gateway_agrees_with_the_model(void **state)
{
    (void)state;
    unsigned releases = 0, held_signals = 0, misuses = 0;
    assert_true(scheduler_create(&scheduler, IDS, round_up(MOST_ITEMS, 64)));
    for (unsigned seed = 0; seed < SEQUENCES; seed++) {
        generator = (struct choices){.state = seed};
        start_sequence();
        for (unsigned call = 0; call < CALLS && make_random_call(); call++) {
            if (seed % 2 && !below(8))
                save_and_load();
            for (unsigned item = 0; item < model.items; item++)
                if (item_set_has(&scheduler.table.ready, item) !=
                    (model.item[item].state == RUNNING))
                    fail_msg("seed %u, call %u: work-item %u differs", seed, call, item);
        }
        assert_int_equal(scheduler.gateway.misuse.kind, model.misuse);
        releases += model.releases;
        held_signals += model.held_signals;
        misuses += model.misuse != MISUSE_NONE;
    }
    scheduler_destroy(&scheduler);
    assert_true(releases > 5 * SEQUENCES && held_signals > 5 * SEQUENCES);
    assert_in_range(misuses, SEQUENCES / 20, SEQUENCES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_gateway_agrees_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
