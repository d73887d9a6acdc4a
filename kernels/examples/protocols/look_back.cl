// A single-pass scan. Each work-group publishes its own sum, looks back until it meets a whole
// prefix, and then publishes its own prefix. Tickets keep it from waiting for one that has not begun.
//   heddle --explore look_back.cl --global 12 --local 4 --build-options=-cl-std=CL3.0 \
//       zero:1 zero:3 zero:3 zero:3 fill:12:1
#include <assert.h>

enum { NOTHING, SUM, PREFIX };

kernel void scan(global atomic_int *tickets, global atomic_int *states, global int *sums,
                 global int *prefixes, global int *values) {
    bool leads = get_local_id(0) == 0;
    int tile = leads ? atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed) : 0;
    tile = work_group_broadcast(tile, 0);
    int i = tile * get_local_size(0) + get_local_id(0);
    int within = work_group_scan_inclusive_add(values[i]);
    int sum = work_group_broadcast(within, get_local_size(0) - 1), before = 0;
    if (leads) {
        sums[tile] = sum;
        atomic_store_explicit(states + tile, SUM, memory_order_release);
        for (int other = tile - 1, state = SUM; other >= 0 && state == SUM; other--) {
            while (!(state = atomic_load_explicit(states + other, memory_order_acquire))) {}
            before += state == SUM ? sums[other] : prefixes[other];
        }
        prefixes[tile] = before + sum;
        atomic_store_explicit(states + tile, PREFIX, memory_order_release);
    }
    values[i] = work_group_broadcast(before, 0) + within;
    assert(values[i] == i + 1);
}
