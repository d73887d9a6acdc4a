// With no local size given, such a kernel gets work-groups that are long in the second dimension.
// global=12,320
// expect: [i + i // 320 for i in range(3840)]
kernel void test(global int *out, global const int *in) {
    int row = get_global_id(0), place = row * in[320] + get_global_id(1);
    out[place] = in[place] + in[row];
}
