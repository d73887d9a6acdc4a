// A ticket lock, which work-items enter in the order in which they asked.
//   heddle --explore ticket_lock.cl --global 3 --local 1 --build-options=-cl-std=CL3.0 \
//       zero:2 zero:1
#include <assert.h>

kernel void count(global atomic_int *lock, global int *total) {
    global atomic_int *next = lock, *serving = lock + 1;
    int ticket = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    while (atomic_load_explicit(serving, memory_order_acquire) != ticket) {}
    assert(*total == ticket);
    *total += 1;
    atomic_store_explicit(serving, ticket + 1, memory_order_release);
}
