// The first lane waits for a later work-group. Its neighbours' ballot waits with it.
// global=2048 local=16
// options: -cl-std=CL3.0
// expect: [1] * 128 + [8] * 2048
__attribute__((intel_reqd_sub_group_size(8)))
kernel void test(global int *out, global const int *in) {
    int group = get_group_id(0);
    if (get_local_id(0) == 0) {
        while (group < 127 && !atomic_or(out + group + 1, 0)) {}
        atomic_xchg(out + group, 1);
    }
    out[128 + get_global_id(0)] = sub_group_ballot_bit_count(sub_group_ballot(1));
}
