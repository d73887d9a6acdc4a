/* The scheduler's choices and the divergence table, driven by hand as an engine would. */
#include "device/core/scheduler.h"

#include <cmocka.h>

enum { WIDTH = 8, ALL = 0xff, EVEN = 0x55, ODD = 0xaa };

static struct scheduler scheduler;
static struct turns turns;
static struct core_event events[32];
static unsigned event_count;

static void record(void *context, const struct core_event *event)
{
    (void)context;
    if (event_count < COUNT_OF(events))
        events[event_count++] = *event;
}

/* Two sub-groups, of which the first is running. */
static int set_up(void **state)
{
    (void)state;
    assert_true(scheduler_create(&scheduler, 4, 64));
    static const struct ir_module module = {.width = WIDTH};
    scheduler_reset(&scheduler, &module, 2);
    scheduler_admit(&scheduler, 0, ALL);
    scheduler_admit(&scheduler, 1, ALL);
    scheduler_defer(&scheduler, (struct entry){ALL, 0, 1});
    scheduler.listener.hear = record;
    event_count = 0;
    turns = turns_from_seed(1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scheduler_destroy(&scheduler);
    return 0;
}

static void expect_next(uint32_t sub_group, uint64_t lanes, uint32_t next)
{
    struct entry entry;
    assert_true(scheduler_take(&scheduler, &entry));
    assert_int_equal(entry.sub_group, sub_group);
    assert_int_equal(entry.lanes, lanes);
    assert_int_equal(entry.next, next);
}

static void expect_round_end(enum round_end end)
{
    struct entry entry;
    assert_false(scheduler_take(&scheduler, &entry));
    assert_int_equal(scheduler_round_end(&scheduler), end);
}

static void finish(uint32_t sub_group, uint64_t lanes)
{
    assert_true(scheduler_return(&scheduler, (struct entry){lanes, 99, sub_group}));
}

static bool counted_sync(uint32_t at, uint64_t lanes, const uint64_t *ids, const uint64_t *counts)
{
    struct ir_op varying = {.code = IR_LANE}, *operands[] = {&varying, &varying};
    struct ir_op op = {.code = IR_COUNTED_SYNC, .id = at, .operands = operands};
    return scheduler_call(&scheduler, (struct entry){lanes, at + 1, 0}, &op,
                          (const uint64_t *[]){ids, counts});
}

static const uint64_t zeros[WIDTH], eights[WIDTH] = {8, 8, 8, 8, 8, 8, 8, 8};

static void the_lowest_pointer_runs_first_and_entries_merge(void **state)
{
    (void)state;
    scheduler_split(&scheduler, 5, (struct entry){EVEN, 20, 0}, (struct entry){ODD, 10, 0});
    expect_next(0, ODD, 10);
    assert_int_equal(scheduler_rival(&scheduler, 0), 20);
    scheduler_defer(&scheduler, (struct entry){ODD, 30, 0});
    expect_next(0, EVEN, 20);
    scheduler_defer(&scheduler, (struct entry){EVEN, 30, 0});
    assert_int_equal(events[event_count - 1].kind, CORE_MERGE);
    expect_next(0, ALL, 30);
    assert_int_equal(scheduler_rival(&scheduler, 0), NOWHERE);
}

static void a_stall_switches_to_the_other_branch(void **state)
{
    (void)state;
    scheduler_split(&scheduler, 5, (struct entry){EVEN, 10, 0}, (struct entry){ODD, 20, 0});
    expect_next(0, EVEN, 10);
    assert_true(counted_sync(12, EVEN, zeros, eights));
    expect_next(0, ODD, 20);
    assert_true(counted_sync(22, ODD, zeros, eights));
    expect_next(0, EVEN, 13);

    static const enum core_event_kind story[] = {CORE_SPLIT,   CORE_SWITCH, CORE_SIGNAL,
                                                 CORE_STALL,   CORE_SWITCH, CORE_SIGNAL,
                                                 CORE_RELEASE, CORE_SWITCH};
    assert_int_equal(event_count, COUNT_OF(story));
    for (unsigned i = 0; i < COUNT_OF(story); i++)
        assert_int_equal(events[i].kind, story[i]);
}

static void a_stalled_sub_group_gives_way_and_a_deadlock_is_seen(void **state)
{
    (void)state;
    assert_true(counted_sync(3, EVEN, zeros, eights));
    finish(0, ODD);
    expect_next(1, ALL, 0);
    finish(1, ALL);
    expect_round_end(ROUND_DEADLOCK);
    assert_int_equal(table_find(&scheduler.table, 2), 4);
}

static void lanes_of_one_call_may_name_different_barriers(void **state)
{
    (void)state;
    static const uint64_t ids[] = {0, 1, 0, 1, 2, 2, 2, 2}, counts[] = {2, 3, 2, 3, 1, 2, 2, 1};
    assert_true(counted_sync(3, ALL, ids, counts));
    expect_next(0, 0xf5, 4);
}

static void a_spinner_is_passed_over_until_the_next_round(void **state)
{
    (void)state;
    scheduler_defer(&scheduler, (struct entry){ODD, 20, 0});
    scheduler_give_up(&scheduler, &turns, (struct entry){EVEN, 10, 0}, false);
    expect_next(0, ODD, 20);
    finish(0, ODD);
    expect_next(1, ALL, 0);
    finish(1, ALL);
    expect_round_end(ROUND_RESTING);
    scheduler_start_round(&scheduler, NULL);
    expect_next(0, EVEN, 10);
    finish(0, EVEN);
    expect_round_end(ROUND_FINISHED);
}

static void a_useful_loop_keeps_its_sub_group_together_but_not_for_ever(void **state)
{
    (void)state;
    expect_next(1, ALL, 0);
    finish(1, ALL);
    scheduler_defer(&scheduler, (struct entry){ODD, 20, 0});
    for (uint32_t left = turns.tolerance; left; left--) {
        scheduler_give_up(&scheduler, &turns, (struct entry){EVEN, 10, 0}, true);
        expect_round_end(ROUND_RESTING);
        scheduler_start_round(&scheduler, &turns);
        expect_next(0, EVEN, 10);
    }
    scheduler_give_up(&scheduler, &turns, (struct entry){EVEN, 10, 0}, true);
    expect_next(0, ODD, 20);
}

static void lanes_that_spin_in_step_are_split_and_merge_again(void **state)
{
    (void)state;
    expect_next(1, ALL, 0);
    finish(1, ALL);
    scheduler_give_up(&scheduler, &turns, (struct entry){ALL, 10, 0}, false);
    unsigned whole = 0, parts = 0;
    for (unsigned round = 0; round < 100; round++) {
        scheduler_start_round(&scheduler, &turns);
        for (struct entry entry; scheduler_take(&scheduler, &entry);) {
            *(entry.lanes == ALL ? &whole : &parts) += 1;
            scheduler_give_up(&scheduler, &turns, entry, false);
        }
        assert_int_equal(scheduler.table.counts[0], 1);
    }
    assert_true(parts > 10 && whole > parts);
}

static void turns_shrink_while_nothing_changes_and_grow_back(void **state)
{
    (void)state;
    int32_t first = turns_draw(&turns, false);
    for (unsigned i = 0; i < 20; i++)
        assert_false(turns_judge(&turns, turns_draw(&turns, true), 0));
    assert_in_range(turns_draw(&turns, false), 1, 4);
    for (unsigned i = 0; i < 20; i++) {
        int32_t length = turns_draw(&turns, false);
        assert_true(turns_judge(&turns, length, (uint32_t)length));
    }
    assert_true(first > 500 && turns_draw(&turns, false) > 500);
}

static void turns_grow_in_a_lull_but_stay_finite(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 20; i++)
        turns_judge(&turns, turns_draw(&turns, true), 0);
    turns.lull = 400;
    assert_in_range(turns_draw(&turns, true), 50, 200);
    turns.lull = UINT64_MAX;
    assert_in_range(turns_draw(&turns, true), 500, 2000);
}

int main(void)
{
#define FRESH(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        FRESH(the_lowest_pointer_runs_first_and_entries_merge),
        FRESH(a_stall_switches_to_the_other_branch),
        FRESH(a_stalled_sub_group_gives_way_and_a_deadlock_is_seen),
        FRESH(lanes_of_one_call_may_name_different_barriers),
        FRESH(a_spinner_is_passed_over_until_the_next_round),
        FRESH(a_useful_loop_keeps_its_sub_group_together_but_not_for_ever),
        FRESH(lanes_that_spin_in_step_are_split_and_merge_again),
        FRESH(turns_shrink_while_nothing_changes_and_grow_back),
        FRESH(turns_grow_in_a_lull_but_stay_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
