/* The scheduler's choices and the divergence table, driven by hand as an engine would. */
#include "device/progress/turns.h"

#include <cmocka.h>

enum { WIDTH = 8, ALL = 0xff, EVEN = 0x55, ODD = 0xaa };

static struct work_group group;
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
    group = (struct work_group){0};
    assert_true(scheduler_create(&group.scheduler, 4, 64));
    static const struct ir_module module = {.width = WIDTH};
    scheduler_reset(&group.scheduler, &module, 2);
    scheduler_admit(&group.scheduler, 0, ALL);
    scheduler_admit(&group.scheduler, 1, ALL);
    scheduler_defer(&group.scheduler, (struct entry){ALL, 0, 1});
    group.scheduler.listener.hear = record;
    event_count = 0;
    turns = turns_from_seed(1);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scheduler_destroy(&group.scheduler);
    return 0;
}

static void expect_next(uint32_t sub_group, uint64_t lanes, uint32_t next)
{
    struct entry entry;
    assert_true(scheduler_take(&group.scheduler, &entry));
    assert_int_equal(entry.sub_group, sub_group);
    assert_int_equal(entry.lanes, lanes);
    assert_int_equal(entry.next, next);
}

static void expect_round_end(enum round_end end)
{
    struct entry entry;
    assert_false(scheduler_take(&group.scheduler, &entry));
    assert_int_equal(scheduler_round_end(&group.scheduler), end);
}

static void finish(uint32_t sub_group, uint64_t lanes)
{
    assert_true(scheduler_return(&group.scheduler, (struct entry){lanes, 99, sub_group}));
}

static bool counted_sync(uint32_t at, uint64_t lanes, const uint64_t *ids, const uint64_t *counts)
{
    struct ir_op varying = {.code = IR_LANE}, *operands[] = {&varying, &varying};
    struct ir_op op = {.code = IR_COUNTED_SYNC, .id = at, .operands = operands};
    return scheduler_call(&group.scheduler, (struct entry){lanes, at + 1, 0}, &op,
                          (const uint64_t *[]){ids, counts});
}

static const uint64_t zeros[WIDTH], eights[WIDTH] = {8, 8, 8, 8, 8, 8, 8, 8};

static void the_lowest_pointer_runs_first_and_entries_merge(void **state)
{
    (void)state;
    scheduler_split(&group.scheduler, 5, (struct entry){EVEN, 20, 0}, (struct entry){ODD, 10, 0});
    expect_next(0, ODD, 10);
    assert_int_equal(scheduler_rival(&group.scheduler, 0), 20);
    scheduler_defer(&group.scheduler, (struct entry){ODD, 30, 0});
    expect_next(0, EVEN, 20);
    scheduler_defer(&group.scheduler, (struct entry){EVEN, 30, 0});
    assert_int_equal(events[event_count - 1].kind, CORE_MERGE);
    expect_next(0, ALL, 30);
    assert_int_equal(scheduler_rival(&group.scheduler, 0), NOWHERE);
}

static void a_stall_switches_to_the_other_branch(void **state)
{
    (void)state;
    scheduler_split(&group.scheduler, 5, (struct entry){EVEN, 10, 0}, (struct entry){ODD, 20, 0});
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
    assert_int_equal(table_find(&group.scheduler.table, 2), 4);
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
    scheduler_defer(&group.scheduler, (struct entry){ODD, 20, 0});
    turn_give_up(&turns, &group, (struct entry){EVEN, 10, 0}, false);
    expect_next(0, ODD, 20);
    finish(0, ODD);
    expect_next(1, ALL, 0);
    finish(1, ALL);
    expect_round_end(ROUND_RESTING);
    turns_wake(&turns, &group, 0, 2 * WIDTH, false);
    expect_next(0, EVEN, 10);
    finish(0, EVEN);
    expect_round_end(ROUND_FINISHED);
}

static void a_useful_loop_keeps_its_sub_group_together_but_not_for_ever(void **state)
{
    (void)state;
    expect_next(1, ALL, 0);
    finish(1, ALL);
    scheduler_defer(&group.scheduler, (struct entry){ODD, 20, 0});
    for (uint32_t left = turns.tolerance; left; left--) {
        turn_give_up(&turns, &group, (struct entry){EVEN, 10, 0}, true);
        expect_round_end(ROUND_RESTING);
        turns_wake(&turns, &group, 0, 2 * WIDTH, true);
        expect_next(0, EVEN, 10);
    }
    turn_give_up(&turns, &group, (struct entry){EVEN, 10, 0}, true);
    expect_next(0, ODD, 20);
}

static void lanes_that_spin_in_step_are_split_and_merge_again(void **state)
{
    (void)state;
    expect_next(1, ALL, 0);
    finish(1, ALL);
    turn_give_up(&turns, &group, (struct entry){ALL, 10, 0}, false);
    unsigned whole = 0, parts = 0;
    for (unsigned round = 0; round < 100; round++) {
        turns_wake(&turns, &group, 0, 2 * WIDTH, true);
        for (struct entry entry; scheduler_take(&group.scheduler, &entry);) {
            *(entry.lanes == ALL ? &whole : &parts) += 1;
            turn_give_up(&turns, &group, entry, false);
        }
        assert_int_equal(group.scheduler.table.counts[0], 1);
    }
    assert_true(parts > 10 && whole > parts);
}

static int32_t next_length(bool restless)
{
    turn_start(&turns, &turns.current, restless);
    return turns.current.length;
}

static void waste_turns(void)
{
    next_length(true);
    for (unsigned i = 0; i < 20; i++)
        assert_false(turn_end(&turns, &turns.current, true));
}

static void turns_shrink_while_nothing_changes_and_grow_back(void **state)
{
    (void)state;
    int32_t first = next_length(false);
    waste_turns();
    assert_in_range(next_length(false), 1, 4);
    for (unsigned i = 0; i < 20; i++) {
        turn_note_changes(&turns, &turns.current, (uint32_t)turns.current.length);
        assert_true(turn_end(&turns, &turns.current, false));
    }
    assert_true(first > 500 && next_length(false) > 500);
}

static void turns_grow_while_all_is_quiet_but_stay_finite(void **state)
{
    (void)state;
    waste_turns();
    turns.quiet_rotations = 400;
    assert_in_range(next_length(true), 50, 200);
    turns.quiet_rotations = UINT64_MAX;
    assert_in_range(next_length(true), 500, 2000);
}

/* The lanes of each entry that runs, in a spin of 64 rounds. */
static void spin(uint64_t seed, uint64_t schedule[64])
{
    turns = turns_from_seed(seed);
    for (unsigned round = 0; round < 64; round++) {
        turns_wake(&turns, &group, 0, 2 * WIDTH, true);
        schedule[round] = 0;
        for (struct entry entry; scheduler_take(&group.scheduler, &entry);) {
            schedule[round] |= entry.lanes << entry.sub_group * WIDTH;
            turn_give_up(&turns, &group, entry, false);
        }
    }
}

static void a_seed_repeats_a_schedule(void **state)
{
    (void)state;
    uint64_t first[64], other[64], replayed[64];
    spin(1, first);
    spin(2, first);
    spin(3, other);
    spin(2, replayed);
    assert_memory_not_equal(first, other, sizeof(first));
    assert_memory_equal(first, replayed, sizeof(first));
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
        FRESH(turns_grow_while_all_is_quiet_but_stay_finite),
        FRESH(a_seed_repeats_a_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
