// Work-items 0 and 8 wait for 15, which stands at a ballot. Only its own ballot must lose a lane.
// global=16 local=16
// options: -cl-std=CL3.0
// expect: [255] * 8 + [1] + [254] * 7
__attribute__((intel_reqd_sub_group_size(8)))
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    named_barrier_register(0, me % 8 == 0 || me == 15);
    if (me % 8 == 0) named_barrier_sync(0);
    out[me] = sub_group_ballot(1).x;
    if (me == 15) named_barrier_arrive(0);
}
