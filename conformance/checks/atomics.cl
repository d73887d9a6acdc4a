// Races around atomics, fences and locks, within and across work-groups.
#include "prelude.h"

#define FLAG(i) ((global atomic_int *)out + (i))
#define LOCK(word) while (atomic_cmpxchg(word, 0, 1) != 0) {}
#define UNLOCK(word) (mem_fence(LOCAL | GLOBAL), atomic_xchg(word, 0))

// global=256
KERNEL(one_lock) {
    LOCK(&out[0]);
    out[2]++;
    UNLOCK(&out[0]);
}

// global=128
KERNEL(two_locks) {
    LOCK(&out[GROUP]);
    out[2]++; // data race: offset 8
    UNLOCK(&out[GROUP]);
}

KERNEL(after_the_unlock) {
    LOCK(&out[0]);
    int count = out[2]; // data race
    UNLOCK(&out[0]);
    out[2] = count + ME; // data race
}

KERNEL(local_lock_for_global_data) {
    local int lock, total;
    if (ME == 0)
        lock = total = 0;
    barrier(LOCAL);
    LOCK(&lock);
    out[0] += total++;
    UNLOCK(&lock);
}

KERNEL(plain_read_of_a_counter) {
    atomic_inc(&out[0]); // data race
    out[1 + ME] = out[0]; // data race
}

KERNEL(cleared_without_a_barrier) {
    if (ME == 0)
        out[0] = 0; // data race
    atomic_inc(&out[0]); // data race
}

// global=128
KERNEL(lucky_order) {
    if (ID == 0)
        out[1] = 1; // data race
    atomic_inc(&out[0]);
    if (ID == 127)
        out[2] = out[1]; // data race
}

// global=4032
KERNEL(slots_from_a_counter) {
    out[1 + atomic_inc(&out[0])] = ID;
}

// global=3968
KERNEL(last_group_sums) {
    local bool is_last;
    out[64 + ID] = ID;
    barrier(GLOBAL);
    if (ME == 0)
        is_last = atomic_inc(&out[0]) == get_num_groups(0) - 1;
    barrier(LOCAL | GLOBAL);
    for (int i = ME; is_last && i < get_global_size(0); i += 64)
        atomic_add(&out[1], out[64 + i]);
}

// global=256
KERNEL(last_group_sums_too_soon) {
    local bool is_last;
    out[64 + ID] = ID; // data race
    if (ME == 0)
        is_last = atomic_inc(&out[0]) == get_num_groups(0) - 1; // data race: needs mem_fence
    barrier(LOCAL | GLOBAL);
    if (is_last)
        atomic_add(&out[1], out[64 + (ID + 64) % 256]); // data race
}

// The first work-item waits for the last, and takes its message.
#define MESSAGE(release, acquire)            \
    if (ID == get_global_size(0) - 1) {      \
        out[1] = 1;                          \
        release;                             \
    } else if (ID == 0) {                    \
        acquire;                             \
        out[2] = out[1];                     \
    }
#define STORE(order, scope) atomic_store_explicit(FLAG(0), 1, memory_order_##order, memory_scope_##scope)
#define SPIN(order, scope) while (!atomic_load_explicit(FLAG(0), memory_order_##order, memory_scope_##scope)) {}
#define FENCE(flags, order, scope) atomic_work_item_fence(flags, memory_order_##order, memory_scope_##scope)
#define VOLATILE_FLAG (*(volatile global int *)out)

// global=128
KERNEL(release_and_acquire) {
    MESSAGE(STORE(release, device), SPIN(acquire, device))
}

// global=128
KERNEL(relaxed_store) {
    MESSAGE(STORE(relaxed, device), SPIN(acquire, device)) // data race: is relaxed; it needs release
}

// global=128
KERNEL(relaxed_load) {
    MESSAGE(STORE(release, device), SPIN(relaxed, device)) // data race: is relaxed; it needs acquire
}

KERNEL(group_scope_within_a_group) {
    MESSAGE(STORE(release, work_group), SPIN(acquire, device))
}

// global=128
KERNEL(group_scope_release) {
    MESSAGE(STORE(release, work_group), SPIN(acquire, device)) // data race
}

// global=128
KERNEL(group_scope_acquire) {
    MESSAGE(STORE(release, device), SPIN(acquire, work_group)) // data race: it needs device scope
}

// global=128
KERNEL(fences) {
    MESSAGE(FENCE(GLOBAL, release, device); STORE(relaxed, device),
            SPIN(relaxed, device); FENCE(GLOBAL, acquire, device))
}

// global=128
KERNEL(fence_before_the_spin) {
    MESSAGE(STORE(release, device), FENCE(GLOBAL, acquire, device); SPIN(relaxed, device)) // data race
}

// global=128
KERNEL(fence_of_the_wrong_memory) {
    MESSAGE(mem_fence(LOCAL); STORE(relaxed, device), SPIN(acquire, device)) // data race: lacks CLK_GLOBAL
}

// global=128
KERNEL(volatile_with_fences) {
    MESSAGE(mem_fence(GLOBAL); VOLATILE_FLAG = 1, while (!VOLATILE_FLAG) {} mem_fence(GLOBAL))
}

// global=128
KERNEL(volatile_without_fences) {
    MESSAGE(VOLATILE_FLAG = 1, while (!VOLATILE_FLAG) {}) // data race
}

// global=128
KERNEL(release_sequence) {
    if (ID == 70)
        while (atomic_fetch_add_explicit(FLAG(0), 0, memory_order_relaxed) != 1) {}
    if (ID == 70)
        atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed);
    MESSAGE(STORE(release, device), while (atomic_load(FLAG(0)) != 2) {})
}

// global=128
KERNEL(barriers_at_device_scope) {
    out[64 + ID] = ID;
    work_group_barrier(GLOBAL, memory_scope_device);
    if (ME == 0) {
        atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed);
        while (atomic_load_explicit(FLAG(0), memory_order_relaxed) < 2) {}
    }
    work_group_barrier(GLOBAL, memory_scope_device);
    out[256 + ID] = out[64 + 127 - ID];
}

// global=1024
KERNEL(grid_barrier_in_a_loop) {
    for (int round = 0; round < 4; round++) {
        out[1024 * (1 + round % 2) + ID] = out[1024 * (2 - round % 2) + 1023 - ID] + 1;
        barrier(GLOBAL);
        if (ME == 0) {
            atomic_inc(&out[0]);
            while (atomic_add(&out[0], 0) < get_num_groups(0) * (round + 1)) {}
        }
        barrier(GLOBAL);
    }
}

// global=256
KERNEL(each_fences_and_one_counts) {
    local bool is_last;
    out[64 + ID] = ID;
    mem_fence(GLOBAL);
    barrier(LOCAL);
    if (ME == 0)
        is_last = atomic_inc(&out[0]) == get_num_groups(0) - 1;
    barrier(LOCAL);
    if (is_last)
        atomic_add(&out[1], out[64 + (ID + 64) % 256]);
}

// global=256
KERNEL(unlock_without_a_fence) {
    LOCK(&out[0]);
    out[2]++; // data race
    out[3] = out[2] + out[4];
    out[4] = ID;
    atomic_xchg(&out[0], 0); // data race: needs mem_fence(CLK_GLOBAL_MEM_FENCE) before it
}

// global=256
KERNEL(unlock_by_a_volatile_store) {
    LOCK(&out[0]);
    out[2]++;
    mem_fence(GLOBAL);
    VOLATILE_FLAG = 0;
}

// global=128
KERNEL(only_the_writer_fences) {
    MESSAGE(mem_fence(GLOBAL); VOLATILE_FLAG = 1, while (!VOLATILE_FLAG) {})
}

// Both stores come before the first poll.
// global=192
KERNEL(flag_that_is_polled_later) {
    if (ME == 0 && GROUP < 2)
        VOLATILE_FLAG = 1 + GROUP;
    for (bool done = GROUP < 2; !done;)
        if (VOLATILE_FLAG)
            done = true;
}

// global=128
KERNEL(one_polls_for_its_group) {
    local int seen;
    if (ID == 127)
        VOLATILE_FLAG = 1;
    do {
        barrier(LOCAL);
        if (ME == 0)
            seen = VOLATILE_FLAG;
        barrier(LOCAL);
    } while (!seen);
}

KERNEL(lockstep_beside_an_atomic) {
    volatile local int sums[64];
    sums[ME] = ME;
    barrier(LOCAL);
    for (int step = 32; step && ME < step; step /= 2)
        if (sums[ME + step] > 0) // data race: local variable 'sums'
            sums[ME] += 1; // data race
    if (ME == 0)
        atomic_add(out, sums[0]);
}

// global=128
KERNEL(group_scope_counter_each) {
    atomic_fetch_add_explicit(FLAG(GROUP), 1, memory_order_relaxed, memory_scope_work_group);
}

// global=128
KERNEL(group_scope_counter_shared) {
    atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed, memory_scope_work_group); // data race: needs device scope
}

// global=1048576
KERNEL(million_count_and_the_last_clears) {
    atomic_add(&out[1], 1);
    mem_fence(GLOBAL);
    if (atomic_inc(&out[0]) == get_global_size(0) - 1) {
        out[2] = out[1];
        out[0] = 0;
    }
}

// global=1048576
KERNEL(million_count_in_two_teams) {
    if (ID == 0)
        out[2] = 1; // data race
    mem_fence(GLOBAL);
    if (atomic_inc(&out[ID % 2]) >= 0 && ID == get_global_size(0) - 1)
        out[3] = out[2]; // data race
}

// global=131072
KERNEL(long_queues_for_two_locks) {
    LOCK(&out[ID % 2]);
    out[2 + ID % 2]++;
    if (ID == 0 || ID == get_global_size(0) - 1)
        out[4] = ID; // data race
    UNLOCK(&out[ID % 2]);
}
// global=32768
KERNEL(many_locks) {
    int which = ID * 2654435761u >> 22;
    LOCK(&out[which]);
    out[1024 + which]++;
    UNLOCK(&out[which]);
    if (ID == 32000 || ID == 32767)
        out[4000] = ID; // data race
}

void hand_over(global int *out, memory_order gives, memory_order takes) {
    if (get_global_id(0) == 64) {
        out[1] = 5; // data race: needs release
        atomic_store_explicit(FLAG(0), 1, gives); // data race
    } else if (get_global_id(0) == 0) {
        while (!atomic_load_explicit(FLAG(0), takes)) {}
        out[2] = out[1]; // data race
    }
}

// global=128
KERNEL(computed_order_that_is_too_weak) {
    hand_over(out, in[memory_order_relaxed], memory_order_acquire);
}

// global=128
KERNEL(computed_orders_that_serve) {
    hand_over(out, in[memory_order_release], in[memory_order_acquire]);
}

// global=128
KERNEL(computed_scopes) {
    atomic_fetch_add_explicit(FLAG(0), 1, memory_order_relaxed, in[memory_scope_device]);
    atomic_fetch_add_explicit(FLAG(1), 1, memory_order_relaxed, in[memory_scope_work_group]); // data race: needs device scope
}

KERNEL(computed_flags) {
    out[ME] = 1;
    barrier(in[GLOBAL]);
    out[64 + ME] = out[63 - ME]; // data race
    barrier(in[LOCAL]);
    out[128 + ME] = out[127 - ME]; // data race: lacks CLK_GLOBAL_MEM_FENCE
}
