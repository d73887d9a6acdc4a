// Lane 5 polls a flag that is never set, and gives up late. A shuffle that reads it still waits.
// global=8 local=8
// options: -cl-std=CL3.0
// expect: [400000] * 8
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0), tries = 0;
    volatile global const int *flag = in;
    while (me == 5 && !*flag && tries < 100 * in[4000]) tries++;
    out[me] = sub_group_shuffle(tries, 5);
}
