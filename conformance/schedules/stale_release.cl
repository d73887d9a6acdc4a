// An acquire takes over only what the write that it reads has released.
// global=2 local=1
// options: -cl-std=CL3.0
// report: data race
kernel void test(global int *out, global const int *in) {
    global atomic_int *ready = (global atomic_int *)out, *hint = ready + 1;
    if (get_global_id(0) == 0) {
        out[2] = 5; // here
        atomic_store_explicit(ready, 1, memory_order_release);
        atomic_store_explicit(hint, 1, memory_order_relaxed);
    } else if (atomic_load_explicit(hint, memory_order_relaxed)) {
        out[3] = atomic_load_explicit(ready, memory_order_acquire);
        out[4] = out[2]; // here
    }
}
