// A report from a function that stays a call in vector code names the call too.
// global=8 local=8
// report: out of bounds
#define STIR x = x * 5 + (x >> 3); x ^= x << 7;

__attribute__((noinline)) uint stirred(global const int *in, int i) {
    uint x = in[i]; // here
    STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR
    return x;
}

kernel void test(global int *out, global const int *in) {
    int me = get_global_id(0);
    out[me] = stirred(in, me);
    out[8 + me] = stirred(in, 4090 + me); // here
}
