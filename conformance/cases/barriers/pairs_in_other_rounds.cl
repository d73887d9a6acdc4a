// Pairs wait at one call in different rounds, and are released in changing company.
// global=256 local=32
// expect: [sum(range(i % 32 // 2 % 5, 12)) for i in range(256)]
kernel void test(global int *out, global const int *in) {
    int me = get_local_id(0), pair = me / 2, sum = 0;
    if (me % 2) {
        for (int round = 0; round < in[12]; round++) {
            named_barrier_sync(pair, 2);
            sum += round >= pair % 5 ? in[round] : 0;
        }
    } else {
        for (int time = 0; time < in[16]; time++)
            if (time >= pair % 5 && time < pair % 5 + 12)
                named_barrier_sync(pair, 2);
        for (int round = pair % 5; round < 12; round++)
            sum += round;
    }
    out[get_global_id(0)] = sum;
}
