// A barrier moves only the views of the memory that it names.
// global=2 local=2
// options: -cl-std=CL3.0
// report: read 0 at line 9
kernel void test(global int *out, global const int *in) {
    global atomic_int *flag = (global atomic_int *)out;
    if (get_local_id(0) == 0) atomic_store_explicit(flag, 1, memory_order_relaxed);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!atomic_load_explicit(flag, memory_order_relaxed)) __builtin_trap(); // here
}
