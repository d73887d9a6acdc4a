// Lane 0 waits for a signal that follows the ballot, so the ballot goes on without it.
// global=8 local=8
// options: -cl-std=CL3.0
// expect: [1] + [254] * 7
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    if (me == 0) named_barrier_sync(0, 2);
    out[me] = sub_group_ballot(1).x;
    if (me == 7) named_barrier_arrive(0, 2);
}
