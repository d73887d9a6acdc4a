// Many work-groups go through the same states. The last then leaves a pair waiting in its sixth round.
// global=2560 local=64
// report: work-item 62 waits on named barrier 31
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0), rounds = get_global_id(0) == 2559 ? 5 : in[8];
    for (int round = 0; round < rounds; round++)
        named_barrier_sync(me / 2, 2); // here
}
