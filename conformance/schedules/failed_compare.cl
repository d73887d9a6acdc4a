// A compare-and-exchange that fails has only the order of its failure.
// global=2 local=1
// options: -cl-std=CL3.0
// report: data race
kernel void test(global int *out, global const int *in) {
    global atomic_int *state = (global atomic_int *)out;
    int seen = 0;
    if (atomic_compare_exchange_strong_explicit(state, &seen, 1, memory_order_acquire,
                                                memory_order_relaxed)) {
        out[1] = 5; // here
        atomic_store_explicit(state, 2, memory_order_release);
    } else if (seen == 2) {
        out[2] = out[1]; // here
    }
}
