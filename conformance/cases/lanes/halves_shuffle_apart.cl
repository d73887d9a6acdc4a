// The low half shuffles within itself and then frees the high half, which does the same.
// global=8 local=8
// options: -cl-std=CL3.0
// expect: [1, 0, 3, 2, 5, 4, 7, 6, 1]
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    while (me >= 4 && !atomic_or(out + 8, 0)) {}
    out[me] = sub_group_shuffle_xor(in[me], 1);
    if (me == 0) atomic_xchg(out + 8, 1);
}
