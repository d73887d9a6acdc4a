// A loop that nothing can end is reported, though its function asks not to be inlined.
// global=8 local=8
// report: deadlock
#define STIR x = x * 5 + (x >> 3); x ^= x << 7;

__attribute__((noinline)) uint stirred(uint x) {
    while (x == 5) {} // here
    STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR
    return x;
}

kernel void test(global int *out, global const int *in) {
    out[get_global_id(0)] = stirred(in[9]) + stirred(in[get_global_id(0)]);
}
