// Many short steps, or one product, take a pointer gigabytes back. A uint index returns.
// global=8 local=8
// expect: [2 * i for i in range(8)]
kernel void test(global int *out, global const int *in) {
    uint me = get_global_id(0), rows = 600000 * in[1];
    global const int *walked = in, *jumped = in - 0x80000000L * in[1];
    for (uint row = 0; row < rows; row++)
        walked -= 4096;
    out[me] = walked[rows * 4096 + me] + jumped[0x80000000u * in[1] + me];
}
