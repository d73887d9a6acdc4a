// Lanes wait in pairs inside two loops, whose lengths differ from lane to lane.
// global=16 local=16
// options: -cl-std=CL3.0
// expect: [sum(sum(1 for k in range(8) if (k + a) % 4 >= b) for a in range(5) for b in range((i + a) % 4 + 1)) for i in range(16)]
__attribute__((intel_reqd_sub_group_size(8)))
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0), votes = 0;
    for (int a = 0; a < in[5]; a++) {
        if (me % 8 < 3) named_barrier_sync(me % 8, 2);
        for (int b = 0; b <= (me + a) % 4; b++) {
            votes += sub_group_ballot_bit_count(sub_group_ballot(1));
            if (me % 2) named_barrier_sync(8 + me % 8, 2);
        }
    }
    out[me] = votes;
}
