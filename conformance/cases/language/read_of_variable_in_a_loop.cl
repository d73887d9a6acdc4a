// As read_before_own_write, for a program's variable and in each iteration of a loop.
// global=128 local=128
// options: -cl-std=CL3.0
// expect: [0, 1, 2]
global int total;
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    for (int i = 0; i < in[3]; i++) {
        int before = 0;
        if (me == 0) before = total;
        if (me == 0) total = i + 1;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (me == 0) out[i] = before;
    }
}
