// Barriers, collectives and async copies that not all the required work-items reach.
#include "prelude.h"

KERNEL(in_two_branches) {
    if (ME < 10)
        barrier(LOCAL); // barrier divergence: 10 of the 64
    else
        barrier(LOCAL); // barrier divergence
}

KERNEL(in_a_ragged_loop) {
    for (int i = ME; i < 100; i += 64)
        barrier(LOCAL); // barrier divergence: 36 of the 64
}

KERNEL(in_different_iterations) {
    for (int i = 0; i < in[2]; i++)
        if ((ME + i) % 2)
            barrier(LOCAL); // barrier divergence: different iterations
}

// global=128
KERNEL(whole_groups_differ) {
    if (GROUP)
        barrier(LOCAL);
    else
        for (int i = 0; i < in[3]; i++)
            barrier(GLOBAL);
}

// global=100
KERNEL(in_a_smaller_last_group) {
    barrier(LOCAL);
    out[ID] = work_group_reduce_add(ME) + sub_group_reduce_add(ME);
}

KERNEL(sub_group_collective) {
    if (ME % 2)
        out[ID] = sub_group_reduce_add(ME); // barrier divergence: of sub-group 0
}

KERNEL(one_whole_sub_group) {
    if (get_sub_group_id() == 0) {
        sub_group_barrier(LOCAL);
        out[ID] = sub_group_reduce_add(ME);
    }
}

KERNEL(non_uniform_functions) {
    if (ME % 2)
        out[ID] = sub_group_non_uniform_reduce_add(ME) + sub_group_ballot(1).x;
}

KERNEL(work_group_collective) {
    if (get_sub_group_id() == 0 && get_num_sub_groups() > 1 || ME == 0)
        out[ID] = work_group_broadcast(ME, 0); // barrier divergence: of work-group 0
}

KERNEL(split_barrier) {
    if (ME < 40) {
        intel_work_group_barrier_arrive(LOCAL); // barrier divergence: 40 of the 64
        intel_work_group_barrier_wait(LOCAL);
    }
}

KERNEL(named_barriers_may_diverge) {
    named_barrier_register(1, ME < 40);
    if (ME < 7)
        named_barrier_sync(1);
    else if (ME < 30)
        named_barrier_sync(1);
}

KERNEL(copy_by_one) {
    local int tile[64];
    event_t done = 0;
    if (ME == 0)
        done = async_work_group_copy(tile, in, 64, 0); // barrier divergence: 1 of the 64
    wait_group_events(1, &done); // barrier divergence
}

KERNEL(copy_of_different_things) {
    local int tile[64];
    event_t done = async_work_group_copy(tile, in + ME, 64, 0); // barrier divergence: sources
    wait_group_events(1, &done);
}

KERNEL(copy_never_waited_for) {
    local int tile[64];
    async_work_group_copy(tile, in, 64, 0); // unfinished copy
}

KERNEL(copies_in_turn) {
    local int tiles[2][64];
    event_t next = async_work_group_copy(tiles[0], in, 64, 0);
    int sum = 0;
    for (int i = 0; i < 5; i++) {
        wait_group_events(1, &next);
        next = async_work_group_copy(tiles[(i + 1) % 2], in + 64 * i, 32, 0);
        async_work_group_copy(tiles[(i + 1) % 2] + 32, in, 32, next);
        sum += tiles[i % 2][63 - ME];
        barrier(LOCAL);
    }
    wait_group_events(1, &next);
    tiles[0][ME] = sum;
    barrier(LOCAL);
    event_t both[2] = {async_work_group_copy(out, tiles[0], 64, 0),
                       async_work_group_strided_copy(out + 64, tiles[0], 64, 2, 0)};
    out[65 + 2 * ME] = sum;
    wait_group_events(2, both);
}

KERNEL(different_flags) {
    for (int round = 0; round < 2; round++)
        barrier(in[round] ? LOCAL : GLOBAL);
    barrier(ME < 63 ? LOCAL : GLOBAL); // barrier divergence: different flags
}

KERNEL(different_sources) {
    out[ME] = sub_group_broadcast(in[ME], get_sub_group_id()) + work_group_broadcast(in[ME], in[3]);
    out[ME] += sub_group_broadcast(in[ME], ME % 2); // barrier divergence: different sources
    out[ME] += work_group_broadcast(in[ME], get_sub_group_id()); // barrier divergence
    if (ME % 2)
        out[ME] += sub_group_non_uniform_broadcast(in[ME], ME % 4); // barrier divergence
}

KERNEL(different_events) {
    local int first[64], second[64];
    event_t events[] = {async_work_group_copy(first, in, 64, 0),
                        async_work_group_copy(second, in, 64, 0)};
    wait_group_events(1, &events[ME % 2]); // barrier divergence: different events
    wait_group_events(2, events);
}
