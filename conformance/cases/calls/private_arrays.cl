// A function that stays a call takes private arrays, some of them twice, from divergent code.
// global=80 local=40
// expect: [(i + 7) * 2**(i % 3) * 9 + 1 + (2 if i % 2 else 7) * 2**(i % 3) for i in range(80)]
#define FOUR(k) ONE(k) ONE(k + 1) ONE(k + 2) ONE(k + 3)
#define ONE(k) to[k] = a[k] + b[k];

__attribute__((noinline)) void add(int *to, const int *a, const int *b) { FOUR(0) FOUR(4) }

kernel void test(global int *out, global const int *in) {
    int me = get_global_id(0), x[8], y[8];
    for (int k = 0; k < 8; k++) {
        x[k] = in[me] + k;
        y[k] = 1;
    }
    for (int round = 0; round < me % 3; round++)
        add(x, x, x);
    if (me % 2)
        add(y, y, y);
    else
        for (int k = 0; k < 6; k++)
            y[k % 2 * 4 + 3] += k % 2 * 2;
    for (int round = 0; round < me % 3; round++)
        add(y, y, y);
    out[me] = 9 * x[7] + y[7] + 1;
}
