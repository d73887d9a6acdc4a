// Time runs out inside a call, in a kernel that never returns.
// global=8 local=8
// flags: --timeout 0.2
// report: timeout
#define STIR x = x * 5 + (x >> 3); x ^= x << 7;

__attribute__((noinline)) uint stirred(uint x, int bits) {
    for (; bits != 7; bits += 2) { STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR } // here
    return x;
}

kernel void test(global int *out, global const int *in) {
    for (uint x = in[get_global_id(0)];;)
        out[get_global_id(0)] = x = stirred(x, in[1]) + stirred(x, in[2]); // here
}
