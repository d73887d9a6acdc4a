// Lane 0 waits for a signal that comes only after a shuffle that reads it.
// global=8 local=8
// options: -cl-std=CL3.0
// report: deadlock
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    if (me == 0) named_barrier_sync(0, 2); // here
    out[me] = sub_group_shuffle(in[me], 0); // here
    if (me == 1) named_barrier_arrive(0, 2);
}
