// An integer with few bits set is exact in a half's digits, and still too large for one.
// global=32 local=32
// expect: [1, 1, 1] * 32
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global int *out, global const int *in) {
    int me = get_global_id(0);
    uint high = ~in[me] & 0x80000000u;
    out[3 * me] = isinf((float)(half)high);
    out[3 * me + 1] = isnan((half)high - (half)(in[1] << 20));
    out[3 * me + 2] = isinf((float)(half)(float)(~in[me] & 0x100000));
}
