// One lane searches through memory with atomics for a long time. That is no spin.
// global=8 local=8 words=400000
// options: -cl-std=CL3.0
// expect: [255] * 8
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0), place = 0;
    volatile global const int *cells = in;
    while (me == 3 && cells[place] != 399999) place++;
    out[me] = sub_group_ballot(place >= 0).x;
}
