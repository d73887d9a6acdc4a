// No atomic's value is used, but a plain read after the barrier tells whose exchange came last.
// global=4 local=4
// report: trap
kernel void test(global int *out, global const int *in) {
    local int winner;
    atomic_xchg(&winner, get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (winner != 3) __builtin_trap(); // here
}
