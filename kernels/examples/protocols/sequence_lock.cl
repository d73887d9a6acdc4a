// A sequence lock. The writer makes the version odd while it writes, and a reader tries again
// unless it has seen one even version before and after. The pair must never be torn.
//   heddle --explore sequence_lock.cl --global 2 --local 1 --build-options=-cl-std=CL3.0 \
//       zero:1 zero:2
#include <assert.h>

#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, memory_scope_device)

kernel void publish(global atomic_int *version, global atomic_int *pair) {
    if (get_global_id(0) == 0) {
        atomic_store_explicit(version, 1, memory_order_relaxed);
        FENCE(memory_order_release);
        atomic_store_explicit(pair, 7, memory_order_relaxed);
        atomic_store_explicit(pair + 1, -7, memory_order_relaxed);
        atomic_store_explicit(version, 2, memory_order_release);
        return;
    }
    int before, first, second;
    do {
        before = atomic_load_explicit(version, memory_order_acquire);
        first = atomic_load_explicit(pair, memory_order_relaxed);
        second = atomic_load_explicit(pair + 1, memory_order_relaxed);
        FENCE(memory_order_acquire);
    } while (before % 2 || atomic_load_explicit(version, memory_order_relaxed) != before);
    assert(first + second == 0);
}
