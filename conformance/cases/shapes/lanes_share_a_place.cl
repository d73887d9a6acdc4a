// Of each two or four lanes that share an element, one writes it.
// global=64 local=64
// expect: [2 * i + i % 2 for i in range(32)] + [0] * 32 + [4 * i + i % 4 for i in range(16)]
kernel void test(global int *out, global const int *in) {
    local int box[16];
    int me = get_local_id(0);
    if (in[me] % 2 == me / 2 % 2)
        out[me / 2] = me;
    if (in[me] % 4 == me / 4 % 4)
        box[me / 4] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 16)
        out[64 + me] = box[me];
}
