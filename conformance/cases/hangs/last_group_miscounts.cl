// The same stops with another count are a misuse, however often the right count has come before.
// global=2560 local=64
// report: barrier misuse
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    for (int round = 0; round < in[8]; round++)
        named_barrier_sync(in[me % 2], 32 + (get_global_id(0) == 2559 && round == 6)); // here
}
