// A spin that lacks its volatile is reported, though it calls a function that stays a call.
// global=8 local=8
// report: deadlock
#define STIR x = x * 5 + (x >> 3); x ^= x << 7;

__attribute__((noinline)) uint stirred(uint x) {
    STIR STIR STIR STIR STIR STIR STIR STIR STIR STIR
    return x;
}

kernel void test(global int *out, global const int *in) {
    out[1] = stirred(in[get_global_id(0)]);
    while (!stirred(out[0])) {} // here
}
