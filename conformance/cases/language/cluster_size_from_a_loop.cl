// The size of a cluster is a constant only once the loop is unrolled.
// global=8 local=8
// options: -cl-std=CL3.0
// expect: [1 + 2 + 4 + 8] * 8
kernel void test(global int *out, global const int *in) {
    for (int size = 1; size <= 8; size *= 2)
        out[get_local_id(0)] += sub_group_clustered_reduce_add(in[1], size);
}
