// Positions past 2^31 in a slice of a very long array, in rows and scattered, through a variable too.
// global=64 local=32
// expect: [i + (i * 37) % 64 + i * 5 % 8 for i in range(64)]
kernel void test(global int *out, global const int *in) {
    uint start = in[3] * 1000000000U, i = get_global_id(0);
    global const int *whole = in - start, *wholes[2] = {whole, whole};
    local int tile[8];
    if (get_local_id(0) < 8) tile[get_local_id(0)] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *before = tile - 5000000000L;
    out[i] = whole[start + i] + wholes[in[1]][start + in[i] * 37 % 64] + before[5000000000L + in[i] * 5 % 8];
}
