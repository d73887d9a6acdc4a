// Each of two work-groups raises its flag, and takes the job only if the other's is down.
#include <assert.h>

kernel void take_job(global atomic_int *flags, global atomic_int *takers) {
    int me = get_global_id(0), other = 1 - me;
    atomic_store_explicit(&flags[me], 1, memory_order_release);
    if (!atomic_load_explicit(&flags[other], memory_order_acquire))
        assert(atomic_fetch_add(takers, 1) == 0);
}
