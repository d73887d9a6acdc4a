// A stale read would show this too, but a switch is the simpler cause, and no order would cure it.
// global=2 local=1
// options: -cl-std=CL3.0
// report: was held before line 8
kernel void test(global int *out, global const int *in) {
    global atomic_int *total = (global atomic_int *)out, *finished = total + 1;
    int old = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, old + 1, memory_order_relaxed);
    if (atomic_fetch_add(finished, 1) == 1 && atomic_load(total) != 2) __builtin_trap(); // here
}
