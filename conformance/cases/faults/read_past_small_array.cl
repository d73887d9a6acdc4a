// A read just past an array gives some value. The code that depends on it still runs.
// global=1 local=1
// expect: [1, 2, 3]
// report: out of bounds
constant int table[2] = {1, 2};

kernel void test(global int *out, global const int *in) {
    int pair[2] = {in[0], in[1]}, sum = 0;
    for (int i = 0; i <= 2; i++)
        sum += pair[i] + table[i]; // here
    out[0] = 1;
    if (sum > in[3])
        out[1] = in[2];
    else
        out[1] = 2;
    out[2] = 3;
}
