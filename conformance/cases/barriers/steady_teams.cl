// Teams that the compiler can work out: of 24 by count, of every third by members, and of 4.
// global=192 local=96
// expect: [i // 24 * 24 + (i + 1) % 24 + 1000 * (i // 96 * 96 + (i + 3) % 96) + 10**6 * (i ^ 3) for i in range(192)]
kernel void test(global int *out, global const int *in) {
    local int box[3][96];
    int me = get_local_id(0), value = in[get_global_id(0)];
    named_barrier_register(10 + me % 3, true);
    box[0][me] = value;
    named_barrier_sync(me / 24, 24);
    int sum = box[0][me / 24 * 24 + (me + 1) % 24];
    box[1][me] = value;
    named_barrier_arrive(10 + me % 3);
    box[2][me] = value;
    named_barrier_wait(10 + me % 3);
    named_barrier_sync(20 + me / 4, 4);
    out[get_global_id(0)] = sum + 1000 * box[1][(me + 3) % 96] + 1000000 * box[2][me ^ 3];
}
