// A lock's holder reads a lane that waits for the lock.
// global=8 local=8
// options: -cl-std=CL3.0
// report: deadlock
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    while (atomic_cmpxchg(out, 0, 1)) {} // here
    out[1 + me] = sub_group_shuffle_xor(in[me], 1); // here
    atomic_xchg(out, 0);
}
