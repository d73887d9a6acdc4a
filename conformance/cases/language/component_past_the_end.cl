// The fourth component of a 3-vector, and a hole in a shuffle, have some value and erase no code.
// global=1 local=1
// expect: [1, 2, 3, 7, 5, 6, 7, 8]
kernel void test(global int *out, global const int *in) {
    int3 v = vload3(0, in + 1);
    v.hi.y = 9;
    vstore3(v, 0, out);
    out[3] = (v.odd.y & 0) | 7;
    int4 w = __builtin_shufflevector((int4)in[5], (int4)in[6], 0, -1, 4, 5);
    out[4] = w.x;
    out[5] = w.z;
    if (v.hi.y > 0)
        out[6] = in[7];
    else
        out[6] = 7;
    if (w.y > 0)
        out[7] = in[8];
    else
        out[7] = 8;
}
