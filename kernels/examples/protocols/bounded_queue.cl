// A bounded queue for any number of producers and consumers. Each takes a ticket for a slot, whose
// turn is even while it may be filled and odd while it may be emptied.
//   heddle --explore bounded_queue.cl --global 2 --local 1 --build-options=-cl-std=CL3.0 \
//       zero:2 zero:2 zero:2
#include <assert.h>

enum { HEAD, TAIL, SLOTS = 2, ITEMS = 3 };

void put(global atomic_int *ends, global atomic_int *turns, global int *slots, int item) {
    int ticket = atomic_fetch_add_explicit(ends + TAIL, 1, memory_order_relaxed);
    int slot = ticket % SLOTS, turn = ticket / SLOTS * 2;
    while (atomic_load_explicit(turns + slot, memory_order_acquire) != turn) {}
    slots[slot] = item;
    atomic_store_explicit(turns + slot, turn + 1, memory_order_release);
}

int get(global atomic_int *ends, global atomic_int *turns, global int *slots) {
    int ticket = atomic_fetch_add_explicit(ends + HEAD, 1, memory_order_relaxed);
    int slot = ticket % SLOTS, turn = ticket / SLOTS * 2 + 1;
    while (atomic_load_explicit(turns + slot, memory_order_acquire) != turn) {}
    int item = slots[slot];
    atomic_store_explicit(turns + slot, turn + 1, memory_order_release);
    return item;
}

kernel void pass_on(global atomic_int *ends, global atomic_int *turns, global int *slots) {
    for (int i = 1; i <= ITEMS; i++)
        if (get_global_id(0) % 2 == 0)
            put(ends, turns, slots, i);
        else
            assert(get(ends, turns, slots) > 0);
}
