// The even lanes are held up for whole iterations. No ballot sees lanes of two iterations.
// global=8 local=8
// options: -cl-std=CL3.0
// expect: [sum(1 << k for k in range(8) if (k + i // 8) % 3 == 0) * ((i % 8 + i // 8) % 3 == 0) for i in range(96)]
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0);
    volatile global const int *cells = in;
    for (int lap = 0; lap < in[12]; lap++) {
        if ((me + lap) % 3 == 0) out[8 * lap + me] = sub_group_ballot(1).x;
        for (int place = 0; me % 2 == 0 && cells[place] != 3000; place++) {}
    }
}
