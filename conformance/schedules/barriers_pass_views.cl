// Relaxed accesses that barriers of each kind order.
// global=3 local=3
// options: -cl-std=CL3.0
// expect: [1, 1, 1]
#define SET(i) atomic_store_explicit(words + i, 1, memory_order_relaxed)
#define EXPECT(i) if (!atomic_load_explicit(words + i, memory_order_relaxed)) __builtin_trap()
kernel void test(global int *out, global const int *in) {
    global atomic_int *words = (global atomic_int *)out;
    int me = get_local_id(0);
    if (me == 0) SET(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    EXPECT(0);
    named_barrier_register(1, true);
    if (me == 1) SET(1);
    named_barrier_arrive(1);
    named_barrier_wait(1);
    EXPECT(1);
    if (me == 2) {
        SET(2);
        named_barrier_leave(1);
    } else {
        named_barrier_sync(1);
        EXPECT(2);
    }
}
