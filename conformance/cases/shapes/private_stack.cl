// Each lane counts the ways to climb its stairs by backtracking, which then runs a lane at a time.
// global=48 local=48
// expect: [[1, 1, 2, 3, 5, 8, 13, 21, 34, 55][i % 10] for i in range(48)]
kernel void test(global int *out, global const int *in) {
    int left[16], depth = 0, ways = 0;
    left[0] = in[get_global_id(0)] % 10;
    while (depth >= 0) {
        int stairs = left[depth--];
        ways += stairs < 2;
        if (stairs >= 2) {
            left[++depth] = stairs - 1;
            left[++depth] = stairs - 2;
        }
    }
    out[get_global_id(0)] = ways;
}
